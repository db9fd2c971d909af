/* The metrics of one picture, or of a pair. One that a picture is too small for is NaN. */
#ifndef YOKE_APPS_VIDEO_MEASURE_H
#define YOKE_APPS_VIDEO_MEASURE_H

#include "video/model.h"
#include "video/planes.h"

enum room { ROOM_SUMS, ROOM_FIRST, ROOM_SECOND, ROOM_HALVES, ROOM_LUMA, ROOM_BEFORE, ROOMS };

/* Working memory, and the previous picture of a clip. A zeroed one is ready for use. */
struct meter {
    struct {
        void *start;
        size_t bytes;
    } rooms[ROOMS];
    bool has_before;
};

void meter_free(struct meter *meter);

/* Sets the values before V_SI. The pictures have one layout. */
void measure_pair(struct meter *meter, unsigned metrics, const struct picture *reference,
                  const struct picture *distorted, double values[MEASURES]);

/* Sets the others. Call it on a clip's pictures in their order. */
void measure_alone(struct meter *meter, unsigned metrics, const struct picture *picture,
                   double values[MEASURES]);

void make_thumbnail(struct meter *meter, const struct picture *picture,
                    struct thumbnail *thumbnail);

enum { MSSSIM_SCALES = 5 };

/* How many of them a picture is large enough for. */
int msssim_scales(int width, int height);

#endif
