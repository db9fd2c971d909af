#include "runtime/shipment.h"

#include "runtime/probe.h"

bool shipment_footprint(const struct task *task, struct yoke_range range,
                        struct footprint *footprint)
{
    struct iterations iterations = task->launch->iterations;
    iterations.range = range;
    bool known = footprint_of(footprint, &iterations, task->spans);
    if (known && task->stays)
        footprint_keep(footprint, ~task->stays->spans);
    return known;
}

bool shipment_admit(struct mirror *mirror, struct footprint *footprint)
{
    mirror_admit(mirror, footprint);
    for (int i = 0; i < footprint->count; i++)
        if (footprint->moves[i].speculative && !is_readable(box_hull(&footprint->moves[i].box)))
            return false;
    return true;
}

long shipment_bytes(const struct footprint *footprint)
{
    return footprint_bytes(footprint, MOVE_IN) + footprint_bytes(footprint, MOVE_OUT);
}

void shipment_pack(const struct footprint *footprint, char *sent)
{
    for (int i = 0; i < footprint->count; i++) {
        const struct move *move = &footprint->moves[i];
        if (move->direction & MOVE_IN) {
            box_gather(&move->box, 0, sent);
            sent += box_bytes(&move->box);
        }
    }
}

int64_t shipment_land(const struct move *move, const char *sent, const char *received)
{
    if (move->direction == MOVE_OUT)
        box_scatter(&move->box, 0, received);
    else if (move->direction == MOVE_CHANGES)
        box_scatter_changes(&move->box, sent, received);
    return move->direction & MOVE_OUT ? box_bytes(&move->box) : 0;
}

void shipment_unpack(const struct footprint *footprint, const char *sent, const char *received)
{
    for (int i = 0; i < footprint->count; i++) {
        const struct move *move = &footprint->moves[i];
        received += shipment_land(move, sent, received);
        sent += move->direction & MOVE_IN ? box_bytes(&move->box) : 0;
    }
}
