/* Brings decoded images into the form in which they are measured. */
#ifndef YOKE_APPS_VIDEO_PICTURE_H
#define YOKE_APPS_VIDEO_PICTURE_H

#include "video/model.h"
#include "video/planes.h"

#include <libavutil/frame.h>

enum { SCALER_RECIPE = 8 };

/* A bicubic one, or null. It takes the width, height, format and whether the range is full: first
 * of the source, then of the result. */
struct SwsContext *scaler_new(const int recipe[SCALER_RECIPE]);

/* A zeroed one is ready for use. */
struct converter {
    struct SwsContext *scaler;
    int recipe[SCALER_RECIPE]; /* what the scaler was made for */
    AVFrame *scaled, *turned;
};

bool image_is_full(const AVFrame *image);

/* A clip's own form, as near as can be measured, and as it is stored. */
struct layout layout_alone(const struct look *look);

/* The reference's size, range and subsampling, at the greater depth. */
struct layout layout_of_pair(const struct look looks[SIDES], bool crops, bool ignores_turns);

/* Whether the sizes differ as by rounding odd ones to even. */
bool sizes_nearly_agree(const struct look looks[SIDES], bool ignores_turns);

/* The picture is valid until the image or the converter is used again. */
bool convert(struct converter *converter, const AVFrame *image, const struct look *look,
             const struct layout *layout, struct picture *picture, struct yoke_status *status);
void converter_free(struct converter *converter);

#endif
