/* A picture in the form in which it is measured. */
#ifndef YOKE_APPS_VIDEO_PLANES_H
#define YOKE_APPS_VIDEO_PLANES_H

#include <stdbool.h>
#include <stdint.h>

/* Samples deeper than 8 bits take two bytes, and are aligned. */
struct plane {
    const uint8_t *samples;
    long stride; /* in bytes */
    int width, height;
};

struct picture {
    struct plane planes[3];
    int plane_count, depth;
    bool is_full;
};

#endif
