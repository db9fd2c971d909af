/* Which of a watched launch's data can stay on the workers, and getting it there. */
#include "base/common.h"
#include "memory/blocks.h"
#include "runtime/indexes.h"
#include "runtime/keeper.h"
#include "runtime/lodgings.h"
#include "runtime/probe.h"
#include "runtime/stay.h"

/* Watched code does not announce accesses to named numbers and pointers. None is larger than the
 * first of these, so whatever is sure to span the second is something else. */
enum { LARGEST_SCALAR = 32, LEAST_STAYING_BYTES = 64 };

/* The runs of a box, once it is coarsened. */
struct runs {
    struct box box;
    int64_t next, count;
};

static struct runs runs_of(const struct box *box)
{
    struct box coarse = box_coarsened(box);
    return (struct runs){coarse, 0, coarse.step_count ? coarse.steps[0].count : 1};
}

static bool take_run(struct runs *runs, struct interval *run)
{
    run->low = box_run(&runs->box, runs->next);
    run->high = run->low + runs->box.width - 1;
    return runs->next++ < runs->count;
}

static int64_t visit_box(const struct box *box, bool writes, bool fetches)
{
    int64_t away = 0;
    struct runs runs = runs_of(box);
    for (struct interval run; take_run(&runs, &run);) {
        if (fetches)
            away += keeper_touch(run, writes);
        for (struct stretch part; !fetches && stretches_take(&keeper_ledger()->away, &run, &part);)
            away += interval_bytes(part.bytes);
    }
    return away;
}

/* With nothing on the workers, index arrays are not worth reading. */
int64_t stay_visit_home(const struct launch *launch, struct yoke_range range, bool fetches)
{
    const struct iterations *all = &launch->iterations;
    const struct yoke_shape *shape = &all->loop->shape;
    index_reader *reader = keeper_ledger()->copied.count ? fetch_indexes : NULL;
    int64_t away = 0;
    for (struct yoke_block block; take_block(&range, all->counts, all->loop->dimensions, &block);) {
        struct nest nest;
        bool known = nest_evaluate(&nest, shape, all->arguments, &block, reader) &&
                     (!reader || nest_leaves_indexes(&nest));
        struct box everything = box_of_interval(ALL_MEMORY);
        away += known ? 0 : visit_box(&everything, true, fetches);
        for (const struct reach *reach = nest.reaches;
             known && reach < nest.reaches + nest.reach_count; reach++) {
            struct box box = move_of(reach, false).box;
            if (reach->access->kind <= YOKE_ACCESS_WRITE)
                away += visit_box(&box, reach->access->kind == YOKE_ACCESS_WRITE, fetches);
        }
        nest_free(&nest);
    }
    return away;
}

static uint64_t bit(int span)
{
    return UINT64_C(1) << span;
}

static uint64_t speculative_spans(const struct footprint *footprint)
{
    uint64_t spans = 0;
    for (int i = 0; i < footprint->count; i++)
        spans |= footprint->moves[i].speculative ? bit(footprint->moves[i].span) : 0;
    return spans;
}

static uint64_t row_spans(const struct stay *stay)
{
    const struct yoke_shape *shape = &stay->shared.launch->iterations.loop->shape;
    uint64_t spans = 0;
    for (int i = 0; i < shape->array_count; i++)
        spans |= shape->arrays[i].spacing ? bit(stay->shared.survey.spans.of_array[i]) : 0;
    return spans;
}

/* A small write may be to a named number, that a speculative read merely passes over. So may rows
 * that are short or far apart. */
static uint64_t spans_that_must_travel(const struct stay *stay)
{
    const struct launch *launch = stay->shared.launch;
    const struct yoke_shape *shape = &launch->iterations.loop->shape;
    uint64_t spans = launch->travelling, speculative = speculative_spans(&stay->whole),
             rows = row_spans(stay), gapped = 0;
    for (int i = 0; i < shape->array_count; i++)
        spans |= shape->arrays[i].flags & YOKE_ARRAY_FRESH
                     ? bit(stay->shared.survey.spans.of_array[i])
                     : 0;
    for (const struct move *move = stay->whole.moves; move < stay->whole.moves + stay->whole.count;
         move++) {
        int64_t hull_bytes = interval_bytes(box_hull(&move->box));
        if (move->direction == MOVE_CHANGES)
            spans |= bit(move->span);
        if (move->direction == MOVE_OUT && hull_bytes < LEAST_STAYING_BYTES)
            spans |= speculative & bit(move->span);
        if (move->box.width < LEAST_STAYING_BYTES || hull_bytes > 2 * box_bytes(&move->box))
            spans |= rows & bit(move->span);
        gapped |= move->box.step_count ? bit(move->span) : 0;
    }
    for (int span = 0; span < YOKE_MAX_ARRAYS; span++) {
        struct interval hull = stay->whole.hulls[span];
        if (!(spans & bit(span)) &&
            (hull.high - hull.low < LEAST_STAYING_BYTES - 1 || !keeper_can_watch(hull) ||
             (((speculative | gapped) & bit(span)) && !lodgings_hold(hull) && !is_readable(hull))))
            spans |= bit(span);
    }
    return spans;
}

/* A byte can have only one owner, and that holds for the gaps in a write too. */
static uint64_t contested_spans(const struct stay *stay)
{
    struct stretches written = {0}; /* tagged with the device */
    uint64_t spans = 0;
    for (int d = 0; d < stay->count; d++) {
        const struct footprint *part = &stay->parts[d];
        for (const struct move *move = part->moves; move < part->moves + part->count; move++) {
            struct interval hull = part->hulls[move->span], whole = stay->whole.hulls[move->span];
            if (move->direction == MOVE_CHANGES || hull.low < whole.low || hull.high > whole.high)
                spans |= bit(move->span);
            struct runs runs = runs_of(&move->box);
            for (struct interval run; move->direction == MOVE_OUT && take_run(&runs, &run);) {
                struct interval rest = run;
                for (struct stretch other; stretches_take(&written, &rest, &other);)
                    spans |= other.tag != d ? bit(move->span) : 0;
                stretches_add(&written, run, d);
            }
        }
    }
    stretches_free(&written);
    return spans;
}

void stay_choose_spans(struct stay *stay)
{
    stay->stays.spans = ~(spans_that_must_travel(stay) | contested_spans(stay));
    for (int d = 0; d < stay->count; d++) {
        const struct footprint *part = &stay->parts[d];
        for (const struct move *move = part->moves; move < part->moves + part->count; move++) {
            struct runs runs = runs_of(&move->box);
            bool overwrites =
                move->direction == MOVE_OUT && box_bytes(&runs.box) == box_bytes(&move->box);
            for (struct interval run;
                 (stay->stays.spans & bit(move->span)) && !overwrites && take_run(&runs, &run);)
                stretches_add(&stay->needs[d], run, 0);
        }
    }
}

/* A speculative read may really be of nothing but a named number, at which its pointer points. */
static void distrust_scalars(const struct stay *stay)
{
    const struct iterations *all = &stay->shared.launch->iterations;
    uint64_t doubtful = speculative_spans(&stay->whole) & stay->stays.spans;
    for (int i = 0; i < all->loop->shape.array_count; i++) {
        int64_t base = all->arguments[i].integer;
        const struct yoke_array *array = &all->loop->shape.arrays[i];
        if ((doubtful & bit(stay->shared.survey.spans.of_array[i])) && array->extent < 0 &&
            !array->spacing && base > 0 && base < FORM_LIMIT)
            keeper_distrust((struct interval){base - LARGEST_SCALAR, base + LARGEST_SCALAR - 1});
    }
}

/* Making one lodging may replace another, so they are looked up afterwards. */
static bool lodge(struct stay *stay)
{
    for (int span = 0; span < YOKE_MAX_ARRAYS; span++)
        if ((stay->stays.spans & bit(span)) && !keeper_lodge(stay->whole.hulls[span]))
            return false;
    for (int span = 0; span < YOKE_MAX_ARRAYS; span++)
        if (stay->stays.spans & bit(span))
            stay->stays.of_span[span] = lodging_at(stay->whole.hulls[span].low, &(int64_t){0});
    for (int d = HOME + 1; d < stay->count; d++)
        if (range_length(stay->portions[d].range) && !lodgings_reserve(d - 1, &stay->stays))
            return false;
    return true;
}

bool stay_settle_in(struct stay *stay)
{
    if (!lodge(stay))
        return false;
    for (const struct move *move = stay->whole.moves; move < stay->whole.moves + stay->whole.count;
         move++) {
        if (!(stay->stays.spans & bit(move->span)))
            visit_box(&move->box, move->direction & MOVE_OUT, true);
        else if (move->direction == MOVE_OUT && !keeper_expect(&move->box))
            return false;
    }
    distrust_scalars(stay);
    bool supplied =
        keeper_supply(stay->needs, stay->count, stay->shared.launch->iterations.loop->number);
    for (int d = HOME + 1; d < stay->count; d++)
        supplied &= !range_length(stay->portions[d].range) || !worker_at(d - 1)->lost;
    return supplied;
}

void stay_note_writes(const struct stay *stay, int device, const struct footprint *footprint,
                      bool failed)
{
    for (const struct move *move = footprint->moves; move < footprint->moves + footprint->count;
         move++) {
        struct runs runs = runs_of(&move->box);
        bool counts = (move->direction & MOVE_OUT) && (stay->stays.spans & bit(move->span));
        for (struct interval run; counts && take_run(&runs, &run);) {
            if (failed)
                keeper_spoil(device - 1, run);
            else
                keeper_note_write(device - 1, run, stay->shared.launch->iterations.loop->number);
        }
    }
}
