#include "memory/footprint.h"

#include "base/common.h"
#include "memory/blocks.h"

#include <stdlib.h>

/* More than any process can address. */
static const int64_t LARGEST_HULL = INT64_C(1) << 46;

static const struct interval NOTHING = {FORM_LIMIT, -FORM_LIMIT};

static struct interval joined(struct interval a, struct interval b)
{
    return (struct interval){MIN(a.low, b.low), MAX(a.high, b.high)};
}

static bool moves_data(const struct reach *reach)
{
    return reach->access->kind == YOKE_ACCESS_READ || reach->access->kind == YOKE_ACCESS_WRITE;
}

static bool is_aligned(const struct reach *reach)
{
    int64_t bits = reach->address.known ? reach->address.rest.low : reach->hull.low;
    for (int k = 0; k < YOKE_MAX_DEPTH && reach->address.known; k++)
        bits |= reach->address.strides[k];
    return bits % reach->access->bytes == 0;
}

struct spans spans_of(const struct nest *nest)
{
    struct spans spans = {.aligned = true};
    struct interval hulls[YOKE_MAX_ARRAYS];
    int count = nest->shape->array_count;
    for (int i = 0; i < YOKE_MAX_ARRAYS; i++) {
        spans.of_array[i] = (unsigned char)i;
        hulls[i] = NOTHING;
    }
    for (int i = 0; i < nest->reach_count; i++) {
        const struct reach *reach = &nest->reaches[i];
        if (moves_data(reach)) {
            hulls[reach->access->argument] = joined(hulls[reach->access->argument], reach->hull);
            spans.aligned &= is_aligned(reach);
        }
    }
    for (int a = 0; a < count; a++) {
        for (int b = 0; b < a; b++) {
            int kept = MIN(spans.of_array[a], spans.of_array[b]),
                gone = MAX(spans.of_array[a], spans.of_array[b]);
            for (int i = 0; i < count && intervals_meet(hulls[a], hulls[b]); i++)
                spans.of_array[i] =
                    spans.of_array[i] == gone ? (unsigned char)kept : spans.of_array[i];
        }
    }
    return spans;
}

struct move move_of(const struct reach *reach, bool declared)
{
    const struct form *address = &reach->address;
    bool regular = address->known && !reach->clipped;
    bool exact = regular && reach->context->exact && address->rest.low == address->rest.high;
    struct move move = {.box = box_of_interval(reach->hull), .speculative = !exact && !declared};
    if (regular) {
        struct box box = box_of_interval(
            (struct interval){address->rest.low, address->rest.high + reach->access->bytes - 1});
        for (int k = 0; k < reach->context->depth; k++) {
            struct interval trips = reach->context->counters[k].trips;
            box.address += address->strides[k] * trips.low;
            box_repeat(&box, address->strides[k], trips.high - trips.low + 1);
        }
        bool overlaps_itself = box_bytes(&box) > move.box.width;
        move.box = overlaps_itself ? move.box : box;
        exact &= !overlaps_itself;
    }
    move.direction = reach->access->kind == YOKE_ACCESS_READ ? MOVE_IN
                     : exact                                 ? MOVE_OUT
                                                             : MOVE_CHANGES;
    if (move.direction == MOVE_IN)
        box_fill_gaps(&move.box);
    return move;
}

static void remove_move(struct footprint *footprint, int index)
{
    footprint->moves[index] = footprint->moves[--footprint->count];
}

/* A box that has grown may now reach one that it did not before. */
static void add_move(struct footprint *footprint, struct move move)
{
    for (int i = 0; i < footprint->count; i++) {
        const struct move *old = &footprint->moves[i];
        bool sure = (!old->speculative && box_contains(&old->box, &move.box)) ||
                    (!move.speculative && box_contains(&move.box, &old->box));
        if (old->span != move.span || old->direction != move.direction ||
            !box_absorb(&move.box, &old->box))
            continue;
        move.speculative = !sure && (move.speculative || old->speculative);
        remove_move(footprint, i);
        i = -1;
    }
    footprint->moves[footprint->count++] = move;
}

static bool add_block(struct footprint *footprint, const struct iterations *iterations,
                      const struct spans *spans, const struct yoke_block *block)
{
    const struct yoke_shape *shape = &iterations->loop->shape;
    struct nest nest;
    bool ok = nest_evaluate(&nest, shape, iterations->arguments, block, iterations->reader);
    for (int i = 0; i < nest.reach_count && ok; i++) {
        const struct reach *reach = &nest.reaches[i];
        if (!moves_data(reach))
            continue;
        int span = spans->of_array[reach->access->argument];
        struct interval hull = footprint->hulls[span] = joined(footprint->hulls[span], reach->hull);
        if (!(ok = hull.low > 0 && hull.high - hull.low < LARGEST_HULL))
            break;
        struct move move = move_of(reach, shape->arrays[reach->access->argument].extent >= 0);
        move.span = span;
        /* What lies between rows is not the program's. */
        move.speculative |= shape->arrays[reach->access->argument].spacing != 0;
        add_move(footprint, move);
    }
    nest_free(&nest);
    return ok;
}

/* Changes are found against what was sent, which must be one snapshot: two boxes that overlap,
 * copied while other devices write, would disagree. So such a span moves as a single box. */
static void settle_span(struct footprint *footprint, int span)
{
    struct move whole = {
        .box = box_of_interval(footprint->hulls[span]), .span = span, .direction = MOVE_IN};
    const struct move *changes = NULL;
    int64_t read_bytes = 0;
    for (int i = 0; i < footprint->count; i++) {
        const struct move *move = &footprint->moves[i];
        if (move->span != span)
            continue;
        whole.speculative |= move->speculative;
        changes = move->direction == MOVE_CHANGES ? move : changes;
        read_bytes += move->direction == MOVE_IN ? box_bytes(&move->box) : 0;
    }
    if (!changes && read_bytes <= whole.box.width)
        return;
    if (changes) {
        bool covers = true;
        for (int i = 0; i < footprint->count; i++)
            covers &= footprint->moves[i].span != span ||
                      box_contains(&changes->box, &footprint->moves[i].box);
        whole.direction = MOVE_CHANGES;
        whole.box = covers && changes->box.step_count <= 1 ? changes->box : whole.box;
    }
    for (int i = footprint->count - 1; i >= 0; i--)
        if (footprint->moves[i].span == span &&
            (changes || footprint->moves[i].direction == MOVE_IN))
            remove_move(footprint, i);
    footprint->moves[footprint->count++] = whole;
}

bool footprint_of(struct footprint *footprint, const struct iterations *iterations,
                  const struct spans *spans)
{
    const struct yoke_loop *loop = iterations->loop;
    size_t most_moves = (size_t)(2 * loop->dimensions - 1) * (size_t)loop->shape.access_count;
    footprint->count = 0;
    footprint->moves = malloc((most_moves + 1) * sizeof(struct move));
    for (int i = 0; i < YOKE_MAX_ARRAYS; i++)
        footprint->hulls[i] = NOTHING;
    bool ok = footprint->moves;
    struct yoke_range left = iterations->range;
    for (struct yoke_block block; ok && loop->shape.array_count &&
                                  take_block(&left, iterations->counts, loop->dimensions, &block);)
        ok = add_block(footprint, iterations, spans, &block);
    for (int span = 0; ok && span < loop->shape.array_count; span++)
        if (footprint->hulls[span].low <= footprint->hulls[span].high)
            settle_span(footprint, span);
    return ok;
}

void footprint_keep(struct footprint *footprint, uint64_t spans)
{
    for (int i = footprint->count - 1; i >= 0; i--)
        if (!(spans >> footprint->moves[i].span & 1))
            remove_move(footprint, i);
    for (int span = 0; span < YOKE_MAX_ARRAYS; span++)
        if (!(spans >> span & 1))
            footprint->hulls[span] = NOTHING;
}

void footprint_free(struct footprint *footprint)
{
    free(footprint->moves);
    footprint->moves = NULL;
    footprint->count = 0;
}

int64_t footprint_bytes(const struct footprint *footprint, enum direction direction)
{
    int64_t bytes = 0;
    for (int i = 0; i < footprint->count; i++)
        if (footprint->moves[i].direction & direction)
            bytes += box_bytes(&footprint->moves[i].box);
    return bytes;
}
