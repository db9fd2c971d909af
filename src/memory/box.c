#include "memory/box.h"

#include "base/common.h"

#include <stdlib.h>

struct box box_of_interval(struct interval bytes)
{
    return (struct box){.address = bytes.low, .width = bytes.high - bytes.low + 1};
}

struct interval box_hull(const struct box *box)
{
    int64_t last = box->address + box->width - 1;
    for (int i = 0; i < box->step_count; i++)
        last += box->steps[i].stride * (box->steps[i].count - 1);
    return (struct interval){box->address, last};
}

int64_t box_bytes(const struct box *box)
{
    int64_t bytes = box->width;
    for (int i = 0; i < box->step_count; i++)
        if (__builtin_mul_overflow(bytes, box->steps[i].count, &bytes) || bytes > FORM_LIMIT)
            return FORM_LIMIT;
    return bytes;
}

static void remove_step(struct box *box, int index)
{
    memmove(&box->steps[index], &box->steps[index + 1],
            (size_t)(--box->step_count - index) * sizeof box->steps[0]);
}

/* Joins what touches, leaving the same bytes. */
static void simplify(struct box *box)
{
    while (box->step_count && box->steps[0].stride <= box->width) {
        box->width += box->steps[0].stride * (box->steps[0].count - 1);
        remove_step(box, 0);
    }
    for (int i = 0; i + 1 < box->step_count;) {
        struct box_step *fine = &box->steps[i], *coarse = fine + 1;
        if (coarse->stride % fine->stride || coarse->stride / fine->stride > fine->count) {
            i++;
            continue;
        }
        fine->count += coarse->stride / fine->stride * (coarse->count - 1);
        remove_step(box, i + 1);
    }
}

void box_repeat(struct box *box, int64_t stride, int64_t count)
{
    if (!stride || count == 1)
        return;
    box->address += MIN(stride, 0) * (count - 1);
    int at = box->step_count++;
    for (; at > 0 && box->steps[at - 1].stride > labs(stride); at--)
        box->steps[at] = box->steps[at - 1];
    box->steps[at] = (struct box_step){labs(stride), count};
    simplify(box);
}

void box_fill_gaps(struct box *box)
{
    while (box->step_count && box->steps[0].stride - box->width <= box->width / 4) {
        box->width += box->steps[0].stride * (box->steps[0].count - 1);
        remove_step(box, 0);
    }
}

struct box box_coarsened(const struct box *box)
{
    enum { MOST_RUNS = 64, SMALL_GAP = 256 };
    struct box coarse = *box;
    while (coarse.step_count > 1 || (coarse.step_count && (coarse.steps[0].count > MOST_RUNS ||
                                                           coarse.steps[0].stride - coarse.width <=
                                                               MAX(coarse.width, SMALL_GAP)))) {
        coarse.width += coarse.steps[0].stride * (coarse.steps[0].count - 1);
        remove_step(&coarse, 0);
    }
    return coarse;
}

static bool same_steps(const struct box *a, const struct box *b)
{
    return a->step_count == b->step_count &&
           memcmp(a->steps, b->steps, (size_t)a->step_count * sizeof a->steps[0]) == 0;
}

bool box_contains(const struct box *outer, const struct box *inner)
{
    int64_t end = outer->step_count ? inner->address + inner->width : box_hull(inner).high + 1;
    return (!outer->step_count || same_steps(outer, inner)) && outer->address <= inner->address &&
           end <= outer->address + outer->width;
}

bool box_absorb(struct box *box, const struct box *more)
{
    if (box_contains(box, more) || box_contains(more, box)) {
        *box = box_contains(box, more) ? *box : *more;
        return true;
    }
    if (!same_steps(box, more))
        return false;
    int64_t start = MIN(box->address, more->address), distance = labs(box->address - more->address);
    int64_t end = MAX(box->address + box->width, more->address + more->width);
    struct box_step *coarsest = box->step_count ? &box->steps[box->step_count - 1] : NULL;
    if (end - start <= box->width + more->width)
        box->width = end - start;
    else if (coarsest && box->width == more->width && distance % coarsest->stride == 0 &&
             distance / coarsest->stride <= coarsest->count)
        coarsest->count += distance / coarsest->stride;
    else
        return false;
    box->address = start;
    simplify(box);
    return true;
}

bool box_part(const struct box *box, int64_t parts, int64_t index, struct box *part)
{
    *part = *box;
    struct box_step *coarsest = box->step_count ? &part->steps[box->step_count - 1] : NULL;
    int64_t *count = coarsest ? &coarsest->count : &part->width,
            size = ceiling_divide(*count, parts);
    part->address += index * size * (coarsest ? coarsest->stride : 1);
    *count = MIN(size, *count - index * size);
    return *count > 0;
}

int64_t box_run(const struct box *box, int64_t run)
{
    int64_t address = box->address;
    for (int i = 0; i + 1 < box->step_count; i++) {
        address += run % box->steps[i].count * box->steps[i].stride;
        run /= box->steps[i].count;
    }
    return address + (box->step_count ? run * box->steps[box->step_count - 1].stride : 0);
}

static char *run_pointer(const struct box *box, int64_t run, int64_t shift)
{
    return pointer_at(box_run(box, run) + shift);
}

void box_gather(const struct box *box, int64_t shift, char *packed)
{
    for (int64_t run = 0, runs = box_bytes(box) / box->width; run < runs; run++)
        memcpy(packed + run * box->width, run_pointer(box, run, shift), (size_t)box->width);
}

void box_scatter(const struct box *box, int64_t shift, const char *packed)
{
    for (int64_t run = 0, runs = box_bytes(box) / box->width; run < runs; run++)
        memcpy(run_pointer(box, run, shift), packed + run * box->width, (size_t)box->width);
}

void box_fill(const struct box *box, struct interval within, int64_t shift)
{
    if (!box->step_count) {
        int64_t low = MAX(box->address, within.low),
                end = MIN(box->address + box->width, within.high + 1);
        if (low < end)
            memcpy(pointer_at(low), pointer_at(low + shift), (size_t)(end - low));
        return;
    }
    struct box slice = *box;
    struct box_step step = slice.steps[--slice.step_count];
    int64_t first = MAX(ceiling_divide(within.low - box_hull(&slice).high, step.stride), 0);
    int64_t last = MIN(floor_divide(within.high - box->address, step.stride), step.count - 1);
    for (int64_t i = first; i <= last; i++) {
        slice.address = box->address + i * step.stride;
        box_fill(&slice, within, shift);
    }
}

static void write_changes(volatile char *home, const char *before, const char *after, int64_t bytes)
{
    enum { STRETCH = 32 };
    for (int64_t start = 0; start < bytes; start += STRETCH) {
        if (start + STRETCH <= bytes && memcmp(before + start, after + start, STRETCH) == 0)
            continue;
        for (int64_t i = start; i < MIN(start + STRETCH, bytes); i++)
            if (before[i] != after[i])
                home[i] = after[i];
    }
}

void box_scatter_changes(const struct box *box, const char *before, const char *after)
{
    for (int64_t run = 0, runs = box_bytes(box) / box->width; run < runs; run++)
        write_changes(run_pointer(box, run, 0), before + run * box->width, after + run * box->width,
                      box->width);
}
