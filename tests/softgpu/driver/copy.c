/* Checks and queues copies. Pinned memory is read and written when the copy runs, which is late.
 * Pageable memory is read at the call, and a copy into it ends before the call returns. */
#include "driver/copy.h"

#include <inttypes.h>
#include <stdlib.h>

enum memory { MEMORY_DEVICE, MEMORY_PINNED, MEMORY_PAGEABLE };

/* A checked place, in the host's addresses. */
struct side {
    enum memory memory;
    const void *allocation;
    char *start;
    size_t pitch, slice;
};

struct transfer {
    struct work work;
    struct side from, to;
    size_t width, height, depth;
    char staged[];
};

struct fill {
    struct work work;
    struct side to;
    size_t width, height, value_bytes;
    uint32_t value;
};

static CUresult check_layout(const struct copy *copy, const struct place *place)
{
    bool has_slices = copy->depth > 1 || place->z;
    bool has_rows = has_slices || copy->height > 1 || place->y;
    if (place->pitch > MOST_PITCH)
        return MISUSE(CUDA_ERROR_INVALID_VALUE, "a pitch of %zu is too wide", place->pitch);
    if ((place->pitch || has_rows) &&
        (place->x > place->pitch || copy->width > place->pitch - place->x))
        return MISUSE(CUDA_ERROR_INVALID_VALUE, "a pitch of %zu cannot hold %zu bytes from %zu",
                      place->pitch, copy->width, place->x);
    if ((place->height || has_slices) &&
        (place->y > place->height || copy->height > place->height - place->y))
        return MISUSE(CUDA_ERROR_INVALID_VALUE, "a height of %zu cannot hold %zu rows from %zu",
                      place->height, copy->height, place->y);
    return CUDA_SUCCESS;
}

/* How far a byte of the box is from the place's address. A long double cannot overflow here, and
 * is exact for any distance that fits in memory. */
static long double distance(const struct place *place, size_t x, size_t y, size_t z)
{
    long double row = ((long double)place->z + z) * place->height + place->y + y;
    return row * place->pitch + place->x + x;
}

static CUresult find_on_device(const struct place *place, struct side *side, uint64_t *room)
{
    const struct region *region = region_at(place->device);
    if (!region)
        return MISUSE(CUDA_ERROR_INVALID_VALUE, "%#llx is in no allocation", place->device);
    if (place->context && place->context != region_context(region))
        return MISUSE(CUDA_ERROR_INVALID_VALUE, "%#llx is of another context", place->device);
    uint64_t offset = place->device - region->address;
    *side = (struct side){MEMORY_DEVICE, region, region->host + offset, 0, 0};
    *room = region->bytes - offset;
    return CUDA_SUCCESS;
}

static CUresult find_on_host(uint64_t address, struct side *side, uint64_t *room)
{
    if (!address || (address & WINDOW_MASK) == GLOBAL_WINDOW)
        return MISUSE(CUDA_ERROR_INVALID_VALUE, "%#" PRIx64 " is not a host address", address);
    const struct pinned *pinned = pinned_at(address);
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    *side = (struct side){pinned ? MEMORY_PINNED : MEMORY_PAGEABLE, pinned, (char *)address, 0, 0};
    *room = pinned ? (uintptr_t)pinned->start + pinned->bytes - address : PTRDIFF_MAX;
    return CUDA_SUCCESS;
}

static CUresult find(const struct place *place, struct side *side, uint64_t *room)
{
    switch (place->type) {
    case CU_MEMORYTYPE_HOST:
        return find_on_host((uintptr_t)place->host, side, room);
    case CU_MEMORYTYPE_DEVICE:
        return find_on_device(place, side, room);
    case CU_MEMORYTYPE_UNIFIED:
        return (place->device & WINDOW_MASK) == GLOBAL_WINDOW
                   ? find_on_device(place, side, room)
                   : find_on_host(place->device, side, room);
    default:
        return MISUSE(CUDA_ERROR_INVALID_VALUE, "memory type %d is not supported", place->type);
    }
}

static CUresult resolve(const struct copy *copy, const struct place *place, struct side *side)
{
    uint64_t room;
    CUresult error = check_layout(copy, place);
    if (error || (error = find(place, side, &room)))
        return error;
    long double end = distance(place, copy->width, copy->height - 1, copy->depth - 1);
    if (end > room)
        return MISUSE(CUDA_ERROR_INVALID_VALUE, "it spans %.0Lf bytes where %" PRIu64 " are left",
                      end, room);
    side->start += (size_t)distance(place, 0, 0, 0);
    side->pitch = place->pitch;
    side->slice = place->pitch * place->height;
    return CUDA_SUCCESS;
}

static void move_box(const struct transfer *box, const struct side *from, const struct side *to)
{
    for (size_t z = 0; z < box->depth; z++)
        for (size_t y = 0; y < box->height; y++)
            memmove(to->start + z * to->slice + y * to->pitch,
                    from->start + z * from->slice + y * from->pitch, box->width);
}

static CUresult run_transfer(struct work *work)
{
    const struct transfer *transfer = (struct transfer *)work;
    move_box(transfer, &transfer->from, &transfer->to);
    return CUDA_SUCCESS;
}

static void stage(struct transfer *transfer)
{
    struct side staging = {MEMORY_PINNED, NULL, transfer->staged, transfer->width,
                           transfer->width * transfer->height};
    move_box(transfer, &transfer->from, &staging);
    transfer->from = staging;
}

static void note_copy(const struct side *from, const struct side *to, size_t bytes)
{
    static const char *const NAMES[] = {"none", "pinned", "pageable"};
    const char *direction = from->memory ? (to->memory ? "HtoH" : "HtoD")
                            : to->memory ? "DtoH"
                            : region_context(from->allocation) == region_context(to->allocation)
                                ? "DtoD"
                                : "peer";
    note(" bytes=%zu direction=%s host=%s", bytes, direction, NAMES[MAX(from->memory, to->memory)]);
}

static CUresult queue_transfer(const struct copy *copy, struct side from, struct side to,
                               CUstream stream, bool blocks)
{
    size_t bytes = copy->width * copy->height * copy->depth;
    bool stages = from.memory == MEMORY_PAGEABLE && to.memory == MEMORY_DEVICE;
    bool on_host = from.memory != MEMORY_DEVICE && to.memory != MEMORY_DEVICE;
    bool pins = from.memory == MEMORY_PINNED || to.memory == MEMORY_PINNED;
    note_copy(&from, &to, bytes);
    if (blocks && stages && stream_finish(stream))
        return stream->context->fault;
    struct transfer *transfer = malloc(sizeof *transfer + (stages ? bytes : 0));
    if (!transfer)
        return CUDA_ERROR_OUT_OF_MEMORY;
    *transfer = (struct transfer){{.run = run_transfer, .uses = {from.allocation, to.allocation}},
                                  from,
                                  to,
                                  copy->width,
                                  copy->height,
                                  copy->depth};
    if (stages)
        stage(transfer);
    struct mark mark = queue_add(stream, &transfer->work);
    bool waits = on_host || to.memory == MEMORY_PAGEABLE || (blocks && pins);
    return waits ? queue_finish_mark(mark) : CUDA_SUCCESS;
}

CUresult copy_start(const struct copy *copy, CUstream stream, bool blocks)
{
    struct side from, to;
    CUresult error = stream_resolve(&stream);
    if (error || !copy->width || !copy->height || !copy->depth)
        return error;
    if ((error = resolve(copy, &copy->from, &from)) || (error = resolve(copy, &copy->to, &to)))
        return error;
    return queue_transfer(copy, from, to, stream, blocks);
}

static CUresult run_fill(struct work *work)
{
    const struct fill *fill = (struct fill *)work;
    for (size_t y = 0; y < fill->height; y++) {
        char *row = fill->to.start + y * fill->to.pitch;
        if (fill->value_bytes == 1)
            memset(row, (int)fill->value, fill->width);
        else
            for (size_t x = 0; x < fill->width; x += fill->value_bytes)
                memcpy(row + x, &fill->value, fill->value_bytes);
    }
    return CUDA_SUCCESS;
}

CUresult fill_start(struct place to, uint32_t value, size_t value_bytes, size_t width,
                    size_t height, CUstream stream)
{
    struct copy box = {.to = to, width * value_bytes, height, 1};
    struct side side;
    CUresult error = stream_resolve(&stream);
    if (error || !width || !height || (error = resolve(&box, &box.to, &side)))
        return error;
    if (to.device % value_bytes || to.pitch % value_bytes)
        return MISUSE(CUDA_ERROR_INVALID_VALUE, "the rows are not aligned to their values");
    note(" bytes=%zu", box.width * height);
    struct fill *fill = must(malloc(sizeof *fill));
    *fill = (struct fill){
        {.run = run_fill, .uses = {side.allocation}}, side, box.width, height, value_bytes, value};
    queue_add(stream, &fill->work);
    return CUDA_SUCCESS;
}
