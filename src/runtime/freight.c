#include "runtime/freight.h"

#include "base/clock.h"
#include "base/common.h"
#include "base/status.h"
#include "runtime/cluster.h"
#include "runtime/shipment.h"

#include <stdlib.h>

/* A shorter run is copied twice in less time than a message of its own takes. */
enum { LEAST_PARCEL_BYTES = 16 << 10 };

/* Of the move's first bytes. What may change is packed, since its changes are found against that
 * copy. */
static int64_t parcel_bytes(const struct move *move)
{
    bool is_long_run = move->direction == MOVE_IN && !move->box.step_count &&
                       move->box.width >= LEAST_PARCEL_BYTES;
    return is_long_run ? move->box.width - move->box.width % YOKE_MESSAGE_UNIT : 0;
}

/* Returns false if nothing of the move is packed. */
static bool packed_part(const struct move *move, struct box *box)
{
    *box = move->box;
    box->address += parcel_bytes(move);
    box->width -= parcel_bytes(move);
    return (move->direction & MOVE_IN) && box->width;
}

size_t freight_packed_bytes(const struct footprint *footprint)
{
    int64_t bytes = footprint_bytes(footprint, MOVE_IN);
    for (int i = 0; i < footprint->count; i++)
        bytes -= parcel_bytes(&footprint->moves[i]);
    return (size_t)bytes;
}

void freight_pack(const struct footprint *footprint, char *packed)
{
    struct box box;
    for (int i = 0; i < footprint->count; i++) {
        if (packed_part(&footprint->moves[i], &box)) {
            box_gather(&box, 0, packed);
            packed += box_bytes(&box);
        }
    }
}

static void add_parcel(struct freight *freight, struct yoke_parcel *parcel)
{
    freight->parcels = (struct yoke_parcel **)reserve_or_end(
        (void *)freight->parcels, &freight->capacity, freight->count + 1, sizeof(void *));
    freight->parcels[freight->count++] = parcel;
}

void freight_send(struct freight *freight, const struct yoke_transport *transport, int rank,
                  const struct footprint *footprint)
{
    for (const struct move *move = footprint->moves; move < footprint->moves + footprint->count;
         move++)
        if (parcel_bytes(move))
            add_parcel(freight, transport->start_parcel(rank, pointer_at(move->box.address),
                                                        (size_t)parcel_bytes(move), true));
}

void freight_land(const struct footprint *footprint, const char *packed, const char *results)
{
    struct box box;
    for (int i = 0; i < footprint->count; i++) {
        const struct move *move = &footprint->moves[i];
        results += shipment_land(move, packed, results);
        packed += packed_part(move, &box) ? box_bytes(&box) : 0;
    }
}

bool freight_has_arrived(struct freight *freight, const struct yoke_transport *transport)
{
    while (freight->count && transport->has_arrived(freight->parcels[freight->count - 1]))
        freight->count--;
    return !freight->count;
}

static void await(struct freight *freight, const struct yoke_transport *transport)
{
    for (double start_s = freight->count ? clock_seconds() : 0;
         !freight_has_arrived(freight, transport);)
        pause_since(start_s);
}

void freight_receive(const struct yoke_transport *transport, const struct footprint *footprint,
                     const char *packed, const int64_t *shifts)
{
    static struct freight freight;
    struct box box;
    for (const struct move *move = footprint->moves; move < footprint->moves + footprint->count;
         move++) {
        if (parcel_bytes(move))
            add_parcel(&freight, transport->start_parcel(
                                     0, pointer_at(move->box.address + shifts[move->span]),
                                     (size_t)parcel_bytes(move), false));
        if (packed_part(move, &box)) {
            box_scatter(&box, shifts[move->span], packed);
            packed += box_bytes(&box);
        }
    }
    await(&freight, transport);
}

void freight_discard(const struct yoke_transport *transport, const struct footprint *footprint)
{
    struct freight freight = {0};
    struct scratch sink = {0};
    for (int i = 0; i < footprint->count; i++) {
        size_t bytes = (size_t)parcel_bytes(&footprint->moves[i]);
        if (bytes)
            add_parcel(&freight,
                       transport->start_parcel(0, cluster_reserve(&sink, bytes), bytes, false));
        await(&freight, transport);
    }
    free((void *)freight.parcels);
    free(sink.bytes);
}
