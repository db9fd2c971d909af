#include "runtime/check.h"

#include "base/common.h"
#include "base/status.h"
#include "memory/blocks.h"
#include "memory/mirror.h"
#include "runtime/compare.h"
#include "runtime/indexes.h"
#include "runtime/probe.h"
#include "runtime/registry.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

/* Each is said once of a loop. A *doubt* is a difference that the contract allows, though it is
 * larger than usual. */
enum news { UNCHECKED = 1, DOUBT = 2, DIFFERENCE = 4 };

struct yoke_check {
    struct iterations iterations; /* on the program's memory */
    struct spans spans;
    /* By span, and null for one that is only read. Others' parts may change the rest of a box, so
     * in a team `before` tells which bytes the kernel wrote. */
    char *after[YOKE_MAX_ARRAYS], *before[YOKE_MAX_ARRAYS];
    int64_t starts[YOKE_MAX_ARRAYS]; /* the address that each stands for */
    union yoke_value sums[YOKE_MAX_SUMS], arguments[YOKE_MAX_ARGUMENTS];
};

static atomic_long checked, unchecked, differing;

static bool is_new(const struct yoke_loop *loop, enum news news)
{
    return !(atomic_fetch_or(&registry_entry(loop->number)->told, news) & news);
}

void check_declined(const struct yoke_loop *loop, const char *why)
{
    unchecked++;
    if (is_new(loop, UNCHECKED))
        say("%s:%d: not checked, and run as written: %s", loop->file, loop->line, why);
}

static void free_check(struct yoke_check *check)
{
    for (int span = 0; check && span < YOKE_MAX_ARRAYS; span++) {
        free(check->after[span]);
        free(check->before[span]);
    }
    free(check);
}

static bool copy_span(struct yoke_check *check, const struct footprint *footprint, int span,
                      char **copy)
{
    struct interval hull = footprint->hulls[span];
    int64_t start = check->starts[span] = hull.low - hull.low % WINDOW_ALIGNMENT;
    *copy = aligned_alloc(WINDOW_ALIGNMENT,
                          (size_t)ceiling_divide(hull.high + 1 - start, WINDOW_ALIGNMENT) *
                              WINDOW_ALIGNMENT);
    for (const struct move *move = footprint->moves;
         *copy && move < footprint->moves + footprint->count; move++) {
        if (move->span != span)
            continue;
        if (move->speculative && !is_readable(box_hull(&move->box)))
            return false;
        for (int64_t run = 0, runs = box_bytes(&move->box) / move->box.width; run < runs; run++) {
            struct box row = {.address = box_run(&move->box, run), .width = move->box.width};
            box_gather(&row, 0, *copy + (row.address - start));
        }
    }
    return *copy;
}

static bool writes_memory(const struct yoke_shape *shape)
{
    for (int i = 0; i < shape->access_count; i++)
        if (shape->accesses[i].kind == YOKE_ACCESS_WRITE)
            return true;
    return false;
}

static bool copy_written(struct yoke_check *check, bool in_team)
{
    const struct iterations *iterations = &check->iterations;
    const struct yoke_shape *shape = &iterations->loop->shape;
    struct yoke_block block = whole_block(iterations->counts, iterations->loop->dimensions);
    struct nest nest;
    bool ok = nest_evaluate(&nest, shape, iterations->arguments, &block, iterations->reader) &&
              nest_leaves_indexes(&nest);
    if (ok)
        check->spans = spans_of(&nest);
    nest_free(&nest);

    struct footprint footprint = {0};
    ok = ok && footprint_of(&footprint, iterations, &check->spans);
    for (int i = 0; i < footprint.count && ok; i++) {
        int span = footprint.moves[i].span;
        if (shape->arrays[span].flags & YOKE_ARRAY_TERMS)
            continue;
        if ((footprint.moves[i].direction & MOVE_OUT) && !check->after[span])
            ok = copy_span(check, &footprint, span, &check->after[span]);
        if (ok && in_team && footprint.moves[i].direction == MOVE_CHANGES) {
            size_t bytes = (size_t)(footprint.hulls[span].high + 1 - check->starts[span]);
            check->before[span] = malloc(bytes);
            ok = check->before[span];
            if (ok)
                memcpy(check->before[span], check->after[span], bytes);
        }
    }
    footprint_free(&footprint);
    for (int i = 0; i < shape->array_count && ok; i++) {
        int span = check->spans.of_array[i];
        if (check->after[span])
            check->arguments[i].integer += (intptr_t)check->after[span] - check->starts[span];
    }
    return ok;
}

struct yoke_check *check_on_copy(struct launch *launch, bool in_team)
{
    const struct yoke_loop *loop = launch->iterations.loop;
    if (loop->flags & YOKE_LOOP_ATOMIC) {
        check_declined(loop, "its threads update the same elements");
        return NULL;
    }
    struct yoke_check *check = calloc(1, sizeof *check);
    if (check) {
        check->iterations = launch->iterations;
        check->iterations.reader = read_indexes;
        memcpy(check->arguments, launch->iterations.arguments,
               (size_t)loop->argument_count * sizeof *check->arguments);
        memcpy(check->sums, launch->sums, (size_t)loop->sum_count * sizeof *check->sums);
    }
    if (!check || (writes_memory(&loop->shape) && !copy_written(check, in_team))) {
        free_check(check);
        check_declined(loop, "what it writes could not be copied");
        return NULL;
    }
    launch->iterations.arguments = check->arguments;
    launch->sums = check->sums;
    return check;
}

static void tell(const struct yoke_loop *loop, enum news news, const char *what,
                 const void *written, const void *lifted, struct number_kind kind)
{
    differing += news == DIFFERENCE;
    if (!is_new(loop, news))
        return;
    char as_written[32], by_yoke[32];
    print_number(as_written, sizeof as_written, written, kind);
    print_number(by_yoke, sizeof by_yoke, lifted, kind);
    say("%s:%d: %s: %s is %s as written, but %s by yoke; %s", loop->file, loop->line,
        news == DOUBT ? "note" : "error", what, as_written, by_yoke,
        news == DOUBT ? "the order of a sum, or the last bits of libm, can do that"
                      : "look for a race on what this loop uses, and if there is none, report a "
                        "fault in yoke");
}

/* The address of an element of a box. */
static const char *element_at(const struct box *box, int64_t bytes, int64_t index)
{
    int64_t in_run = box->width / bytes;
    return pointer_at(box_run(box, index / in_run) + index % in_run * bytes);
}

/* Returns false at the first difference. */
static bool compare_write(const struct yoke_check *check, const struct reach *write)
{
    const struct yoke_loop *loop = check->iterations.loop;
    int array = write->access->argument, span = check->spans.of_array[array];
    if (!check->after[span] || (loop->shape.arrays[array].flags & YOKE_ARRAY_SCRATCH))
        return true;
    struct move move = move_of(write, true);
    struct number_kind kind = {write->access->bytes, write->access->is_real};
    int64_t count = box_bytes(&move.box) / move.box.width * (move.box.width / kind.bytes);
    double scale = 0;
    for (int64_t i = 0; i < count && (loop->flags & YOKE_LOOP_INEXACT); i++) {
        double magnitude = magnitude_at(element_at(&move.box, kind.bytes, i), kind);
        scale = MAX(scale, magnitude);
    }
    for (int64_t i = 0; i < count; i++) {
        const char *written = element_at(&move.box, kind.bytes, i);
        int64_t at = (intptr_t)written - check->starts[span];
        const char *lifted = check->after[span] + at;
        if ((check->before[span] && move.direction == MOVE_CHANGES &&
             memcmp(check->before[span] + at, lifted, (size_t)kind.bytes) == 0) ||
            numbers_agree(written, lifted, kind, loop->flags, scale))
            continue;
        const struct yoke_array *about = &loop->shape.arrays[array];
        char what[128];
        snprintf(what, sizeof what,
                 about->flags & YOKE_ARRAY_FRESH ? "'%.80s'" : "'%.80s' at index %ld", about->name,
                 floor_divide((intptr_t)written - check->iterations.arguments[array].integer,
                              about->element_bytes));
        tell(loop, loop->flags & YOKE_LOOP_INEXACT ? DOUBT : DIFFERENCE, what, written, lifted,
             kind);
        return false;
    }
    return true;
}

static bool compare_arrays(const struct yoke_check *check)
{
    const struct iterations *all = &check->iterations;
    struct yoke_range left = all->range;
    bool same = true;
    for (struct yoke_block block;
         same && take_block(&left, all->counts, all->loop->dimensions, &block);) {
        struct nest nest;
        bool known = nest_evaluate(&nest, &all->loop->shape, all->arguments, &block, all->reader);
        for (int i = 0; known && same && i < nest.reach_count; i++)
            same = nest.reaches[i].access->kind != YOKE_ACCESS_WRITE ||
                   compare_write(check, &nest.reaches[i]);
        nest_free(&nest);
    }
    return same;
}

static void compare_sums(const struct yoke_check *check, const union yoke_value *written)
{
    const struct yoke_loop *loop = check->iterations.loop;
    for (int i = 0; i < loop->sum_count; i++) {
        const struct yoke_sum *sum = &loop->sums[i];
        struct number_kind kind = {sum->real_bytes ? sum->real_bytes : (int)sizeof(long),
                                   sum->real_bytes};
        unsigned flags =
            loop->flags | YOKE_LOOP_EITHER_ZERO |
            (kind.is_real && (loop->flags & YOKE_LOOP_FLOAT_SUM) ? YOKE_LOOP_INEXACT : 0);
        char what[128];
        snprintf(what, sizeof what, "'%.80s'", sum->name);
        if (!sum->is_shared && !numbers_agree(&written[i], &check->sums[i], kind, flags,
                                              magnitude_at(&written[i], kind)))
            tell(loop, flags & YOKE_LOOP_INEXACT ? DOUBT : DIFFERENCE, what, &written[i],
                 &check->sums[i], kind);
    }
}

void check_compare(struct yoke_call *call)
{
    if (compare_arrays(call->check))
        compare_sums(call->check, call->sums);
    checked++;
    free_check(call->check);
    call->check = NULL;
}

bool check_conclude(void)
{
    char rest[64] = "";
    if (unchecked)
        snprintf(rest, sizeof rest, "; %ld could not be checked", (long)unchecked);
    if (differing)
        say("check failed: %ld of %ld comparisons differed%s", (long)differing, (long)checked,
            rest);
    else
        say("check passed: %ld comparison%s with the loops as written%s", (long)checked,
            checked == 1 ? "" : "s", rest);
    return !differing;
}
