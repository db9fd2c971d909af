/* Strided boxes of bytes, and copying them to and from packed form. */
#ifndef YOKE_MEMORY_BOX_H
#define YOKE_MEMORY_BOX_H

#include "memory/form.h"

#include <stddef.h>

struct box_step {
    int64_t stride, count; /* both positive */
};

/* A run of `width` bytes at `address`, repeated by each step, finest first. */
struct box {
    int64_t address, width;
    int step_count;
    struct box_step steps[YOKE_MAX_DEPTH];
};

struct box box_of_interval(struct interval bytes);
struct interval box_hull(const struct box *box);
int64_t box_bytes(const struct box *box);

/* Repeats the box. The stride may be negative or zero. */
void box_repeat(struct box *box, int64_t stride, int64_t count);

/* Takes in gaps that are small beside the runs. For reads, where extra bytes do no harm. */
void box_fill_gaps(struct box *box);

/* A box that covers this one in a few long runs, which do not overlap. */
struct box box_coarsened(const struct box *box);

bool box_contains(const struct box *outer, const struct box *inner);

/* Grows `box` to take in `more`, if their union is exactly a box. */
bool box_absorb(struct box *box, const struct box *more);

/* One of `parts` nearly even parts, cut across the coarsest step. Returns false if it is empty. */
bool box_part(const struct box *box, int64_t parts, int64_t index, struct box *part);

/* The address of run number `run`. */
int64_t box_run(const struct box *box, int64_t run);

/* These reach the box `shift` bytes from where it says it is. */
void box_gather(const struct box *box, int64_t shift, char *packed);
void box_scatter(const struct box *box, int64_t shift, const char *packed);

/* Copies those of the box's bytes that lie `within`, each from `shift` bytes further on. */
void box_fill(const struct box *box, struct interval within, int64_t shift);

/* Writes only the bytes that differ, since other devices may be writing the rest. */
void box_scatter_changes(const struct box *box, const char *before, const char *after);

#endif
