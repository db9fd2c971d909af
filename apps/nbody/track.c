#include "nbody/track.h"

#include <string.h>

struct track track_new(struct arena *arena, int most, int width)
{
    return (struct track){0, 1, most, width, NEW_ARRAY(arena, double, (most + 1) * (1 + width))};
}

double *track_offer(struct track *track, int64_t step, double time, bool is_last)
{
    if (track->count && track_sample(track, track->count - 1)[0] == time)
        return NULL;
    if (!is_last && step % track->stride == 0 && track->count == track->most) {
        track->count /= 2;
        track->stride *= 2;
        for (int i = 1; i < track->count; i++)
            memcpy(track_sample(track, i), track_sample(track, 2 * i),
                   (1 + track->width) * sizeof(double));
    }
    if (!is_last && step % track->stride)
        return NULL;
    double *sample = track_sample(track, track->count++);
    *sample = time;
    return sample + 1;
}
