#include "memory/mirror.h"

static void cover(struct mirror *mirror, int span, struct interval hull)
{
    struct window *window = &mirror->windows[span];
    if (hull.low > hull.high ||
        (window->address <= hull.low && hull.high < window->address + window->bytes))
        return;
    window->address = hull.low - hull.low % WINDOW_ALIGNMENT;
    window->bytes = hull.high + 1 - window->address;
    for (int i = mirror->held_count - 1; i >= 0; i--)
        if (mirror->held[i].span == span)
            mirror->held[i] = mirror->held[--mirror->held_count];
}

static bool holds(const struct mirror *mirror, const struct move *move)
{
    for (int i = 0; i < mirror->held_count; i++)
        if (mirror->held[i].span == move->span && box_contains(&mirror->held[i].box, &move->box))
            return true;
    return false;
}

void mirror_admit(struct mirror *mirror, struct footprint *footprint)
{
    for (int span = 0; footprint->count && span < YOKE_MAX_ARRAYS; span++)
        cover(mirror, span, footprint->hulls[span]);
    int kept = 0;
    for (int i = 0; i < footprint->count; i++) {
        struct move move = footprint->moves[i];
        if (move.direction == MOVE_IN && holds(mirror, &move))
            continue;
        if (move.direction == MOVE_IN && mirror->held_count < MOST_HELD)
            mirror->held[mirror->held_count++] = move;
        footprint->moves[kept++] = move;
    }
    footprint->count = kept;
}
