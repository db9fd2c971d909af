/* What the stages hand to each other. Nothing here holds a pointer, so it can go to any rank. */
#ifndef YOKE_APPS_VIDEO_MODEL_H
#define YOKE_APPS_VIDEO_MODEL_H

#include "base/common.h"
#include "base/status.h"

enum side { REFERENCE, DISTORTED, SIDES };

enum {
    PSNR = 1,
    SSIM = 2,
    GSSIM = 4,
    MSSSIM = 8,
    SITI = 16,
    BLOCKINESS = 32,
    BLUR = 64,
    FROZEN = 128,
    BLACK = 256,
    PAIR_METRICS = PSNR | SSIM | GSSIM | MSSSIM,
    LONE_METRICS = SITI | BLOCKINESS | BLUR | FROZEN | BLACK
};

/* What is measured of a frame. Those before V_SI need a reference. Errors are mean squares, and
 * they and V_CHANGE are in units of the largest sample. */
enum measure {
    V_ERROR_Y,
    V_ERROR_ALL,
    V_SSIM_Y,
    V_SSIM_ALL,
    V_GSSIM,
    V_MSSSIM,
    V_SI,
    V_TI,
    V_BLOCKINESS,
    V_BLUR,
    V_CHANGE,
    V_DARK_SHARE,
    MEASURES
};

/* Finds a frame again. A stamp is the frame's timestamp in a clip that can be cut, and its number
 * in any other. Decoding starts at the key frame's. */
struct place {
    int64_t stamp, key;
};

#define NO_STAMP INT64_MIN
#define LAST_STAMP INT64_MAX

enum { THUMB_COLUMNS = 16, THUMB_ROWS = 8, THUMB_CELLS = THUMB_COLUMNS * THUMB_ROWS };

/* A picture's mean brightness in each cell of a grid, from 0 to 4095. */
struct thumbnail {
    int16_t cells[THUMB_CELLS];
    uint64_t hash; /* of the cells before rounding */
};

/* A frame, as the pairing sees it. */
struct sighting {
    struct place place;
    double time_s; /* after the clip's first frame; NaN if it has no timestamp */
    struct thumbnail thumbnail;
};

/* A distorted frame's measures. */
struct score {
    struct place places[SIDES]; /* the reference's stamp is NO_STAMP if it has no partner */
    long numbers[SIDES];        /* from 0; known once the frames are paired */
    double time_s;
    bool is_stale; /* it was measured against another partner, or none */
    double values[MEASURES];
};

/* How a clip's pictures are stored. */
struct look {
    int width, height; /* upright, once `turn` is applied */
    int depth, format; /* the second is an AVPixelFormat */
    int turn;          /* a sum of TURN_* */
    bool is_full, is_interlaced, has_cover;
    double period_s, start_s; /* the second is from the start of the file's first stream */
};

enum { TURN_TRANSPOSE = 1, TURN_MIRROR_X = 2, TURN_MIRROR_Y = 4 };

/* The form in which two clips are compared. */
struct layout {
    int width, height, depth, format;
    bool is_full;
    bool crops;         /* a side of another size is cropped rather than scaled */
    bool ignores_turns; /* the pictures agree as they are stored */
};

/* One row of the result, as far as it is known. A clip with no reference is the DISTORTED side. */
struct job {
    unsigned metrics;
    bool has_reference, can_cut[SIDES];
    struct look looks[SIDES];
    struct layout layout;
    long counts[SIDES], damaged[SIDES]; /* frames */
    bool is_unrelated;
    struct yoke_status error; /* empty if there is none */
};

/* A part of a job: on each side, the frames after one stamp, up to and with another. */
struct piece {
    int64_t after[SIDES], keys[SIDES], until[SIDES];
    double cost_s;
    bool wants_threads; /* there are too few pieces to keep the cores busy */
};

static inline bool job_has_failed(const struct job *job)
{
    return job->error.message[0];
}

static inline enum side first_side(const struct job *job)
{
    return job->has_reference ? REFERENCE : DISTORTED;
}

/* Whether a frame at `time_s` belongs with the later of two of the reference's. Halfway, it does
 * not: a clip of twice the rate shows each frame twice. */
static inline bool is_nearer_later(double time_s, double earlier_s, double later_s)
{
    return time_s - earlier_s > 0.55 * (later_s - earlier_s);
}

#endif
