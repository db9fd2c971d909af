/* Copies boxes of bytes between the host and any devices, in pieces that fit the wire.
 *
 * An upload reads the host's bytes when it is called, and a download writes them when the program
 * next waits. So any copy first waits for the downloads into the host's bytes that it touches. */
#include "remote/client/driver/client.h"

#include <stdlib.h>

/* A download that blocks is collected this often, so that few of the worker's buffers take turns.
 */
enum { PIECES_PER_ROUND = 16 };

/* Rows on the host, if `context` is null. */
struct side {
    CUcontext context;
    struct rows rows;
};

CUresult host_settle(uint64_t address, uint64_t bytes)
{
    CUresult first = CUDA_SUCCESS;
    for (CUcontext context = contexts; context; context = context->next) {
        CUresult error = link_collect(&context->link, address, bytes);
        first = first ? first : error;
    }
    return first;
}

/* A piece is some whole rows, or a part of one. */
struct cursor {
    uint64_t row, column, width, count;
};

static bool next_piece(const struct rows *whole, struct cursor *at)
{
    if ((at->column += at->width) == whole->width) {
        at->column = 0;
        at->row += at->count;
    }
    at->width = MIN(whole->width - at->column, MOST_PIECE_BYTES);
    bool are_rows_whole = whole->width && whole->width <= MOST_PIECE_BYTES;
    at->count = MIN(whole->count - at->row, are_rows_whole ? MOST_PIECE_BYTES / whole->width : 1);
    return at->row < whole->count;
}

static struct rows piece_of(const struct rows *whole, const struct cursor *at)
{
    return (struct rows){whole->address + at->row * whole->pitch + at->column, whole->pitch,
                         at->width, at->count};
}

static CUresult upload(struct queue queue, const struct rows *to, const struct rows *from)
{
    for (struct cursor at = {0}; next_piece(to, &at);)
        TRY(CALL(&queue.context->link, upload, &(struct cargo){.sent = piece_of(from, &at)},
                 piece_of(to, &at), queue.handle));
    return CUDA_SUCCESS;
}

static CUresult download(struct queue queue, const struct rows *to, const struct rows *from,
                         bool blocks)
{
    struct link *link = &queue.context->link;
    CUresult error = CUDA_SUCCESS;
    int pieces = 0;
    for (struct cursor at = {0}; !error && next_piece(to, &at);) {
        error = link_download(link, piece_of(to, &at), piece_of(from, &at), queue.handle);
        if (!error && blocks && ++pieces % PIECES_PER_ROUND == 0)
            error = link_collect(link, to->address, rows_span(to));
    }
    CUresult last = blocks ? link_collect(link, to->address, rows_span(to)) : CUDA_SUCCESS;
    return error ? error : last;
}

/* The queue for a copy that touches this context's memory. */
static struct queue queue_in(CUcontext context, struct queue given)
{
    return context == given.context ? given : (struct queue){context, 0};
}

/* Between two workers, the bytes pass through this process. */
static CUresult relay(struct queue queue, const struct side *to, const struct side *from)
{
    char *buffer = malloc(MOST_PIECE_BYTES);
    CUresult error = buffer ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
    for (struct cursor at = {0}; !error && next_piece(&to->rows, &at);) {
        struct rows here = {(uintptr_t)buffer, at.width, at.width, at.count};
        struct rows source = piece_of(&from->rows, &at), target = piece_of(&to->rows, &at);
        if (!(error = download(queue_in(from->context, queue), &here, &source, true)))
            error = upload(queue_in(to->context, queue), &target, &here);
    }
    free(buffer);
    return error;
}

static CUresult copy_on_host(const struct rows *to, const struct rows *from)
{
    for (uint64_t i = 0; i < to->count; i++)
        memmove(pointer_at((int64_t)(to->address + i * to->pitch)),
                pointer_at((int64_t)(from->address + i * from->pitch)), to->width);
    return CUDA_SUCCESS;
}

static CUresult move(struct queue queue, const struct side *to, const struct side *from,
                     bool blocks)
{
    if (!to->context && !from->context)
        return copy_on_host(&to->rows, &from->rows);
    if (!to->context)
        return download(queue_in(from->context, queue), &to->rows, &from->rows,
                        blocks || !is_pinned(to->rows.address, NULL));
    struct queue target = queue_in(to->context, queue);
    if (!from->context)
        TRY(upload(target, &to->rows, &from->rows));
    else if (from->context != to->context)
        TRY(relay(queue, to, from));
    else
        TRY(CALL(&target.context->link, copy, NULL, to->rows, from->rows.address, from->rows.pitch,
                 target.handle));
    bool stays_in_stream = from->context == queue.context && to->context == queue.context;
    return blocks && !stays_in_stream ? queue_wait(target, false) : CUDA_SUCCESS;
}

static CUresult find_side(const struct place *place, const struct box *box, uint64_t slice,
                          struct side *side)
{
    side->rows = (struct rows){place->address + slice * place->height * place->pitch, place->pitch,
                               box->width, box->height};
    uint64_t span = rows_span(&side->rows);
    REQUIRE(span && place->address);
    side->context = device_memory_at(side->rows.address, span, NULL);
    if (side->context)
        return place->type == CU_MEMORYTYPE_HOST ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
    REQUIRE(place->type == CU_MEMORYTYPE_HOST || place->type == CU_MEMORYTYPE_UNIFIED);
    REQUIRE(!device_memory_at(side->rows.address, 1, NULL));
    return host_settle(side->rows.address, span);
}

/* Joins slices, and then rows, that follow each other with no gap on both sides. */
static CUresult simplify(struct box *box)
{
    struct place *to = &box->to, *from = &box->from;
    REQUIRE(box->depth == 1 || MIN(to->height, from->height) >= box->height);
    if (to->height == box->height && from->height == box->height) {
        REQUIRE(!__builtin_mul_overflow(box->height, box->depth, &box->height));
        box->depth = 1;
    }
    if (box->depth == 1 && to->pitch == box->width && from->pitch == box->width) {
        REQUIRE(!__builtin_mul_overflow(box->width, box->height, &box->width));
        box->height = 1;
    }
    return CUDA_SUCCESS;
}

CUresult copy_box(struct box box, CUstream stream, bool blocks)
{
    struct queue queue;
    TRY(queue_of(stream, &queue));
    if (box.to.type == CU_MEMORYTYPE_ARRAY || box.from.type == CU_MEMORYTYPE_ARRAY)
        return refuse("a copy of a CUDA Array");
    if (!box.width || !box.height || !box.depth)
        return CUDA_SUCCESS;
    TRY(simplify(&box));
    for (uint64_t slice = 0; slice < box.depth; slice++) {
        struct side to, from;
        TRY(find_side(&box.to, &box, slice, &to));
        TRY(find_side(&box.from, &box, slice, &from));
        /* What the stream's own worker does not do alone, the host puts in order by waiting. */
        bool is_foreign = (!to.context && !from.context) ||
                          (to.context && to.context != queue.context) ||
                          (from.context && from.context != queue.context);
        if (is_foreign)
            TRY(queue_wait(queue, false));
        TRY(move(queue, &to, &from, blocks || is_foreign));
    }
    return CUDA_SUCCESS;
}

CUresult fill_rows(struct rows rows, uint32_t value, uint32_t value_bytes, CUstream stream)
{
    struct queue queue;
    TRY(queue_of(stream, &queue));
    if (!rows.width || !rows.count)
        return CUDA_SUCCESS;
    REQUIRE(!__builtin_mul_overflow(rows.width, value_bytes, &rows.width));
    CUcontext context = device_memory_at(rows.address, rows_span(&rows), NULL);
    REQUIRE(context && rows.address % value_bytes == 0);
    struct queue target = queue_in(context, queue);
    if (context != queue.context)
        TRY(queue_wait(queue, false));
    TRY(CALL(&context->link, fill, NULL, rows, value, value_bytes, target.handle));
    return context == queue.context ? CUDA_SUCCESS : queue_wait(target, false);
}
