#include "stream/column.h"

#include "base/status.h"

#include <stdlib.h>

enum { LEAST_CAPACITY = 256, WORTH_AN_EXCHANGE = 4096 };

void column_reserve(struct column *column, size_t more)
{
    if (column->bytes && more <= column->capacity - column->used)
        return;
    column->capacity = MAX(2 * column->used + more, (size_t)LEAST_CAPACITY);
    column->bytes = grow_or_end(column->bytes, column->capacity, 1);
}

void *column_put(struct column *column, const void *from, size_t bytes)
{
    size_t room = value_room(MIN(bytes, SIZE_MAX / 4)); /* so that a negative length runs out */
    column_reserve(column, room);
    struct value *value = (struct value *)(column->bytes + column->used);
    column->used += room;
    memset(column->bytes + column->used - sizeof *value, 0, sizeof *value);
    *value = (struct value){.bytes = bytes};
    return from ? memcpy(value->data, from, bytes) : value->data;
}

void column_append(struct column *column, const void *values, size_t bytes)
{
    if (!bytes)
        return;
    column_reserve(column, bytes);
    memcpy(column->bytes + column->used, values, bytes);
    column->used += bytes;
}

/* What is more than half empty is copied, since the bound on memory counts only what is used. */
void column_move(struct column *column, struct column *from)
{
    if (!column->used && from->used >= MAX(from->capacity / 2, (size_t)WORTH_AN_EXCHANGE)) {
        struct column empty = *column;
        *column = *from;
        *from = empty;
    } else {
        column_append(column, from->bytes, from->used);
        from->used = 0;
    }
}

struct column column_slice(const struct column *column, int first, int count)
{
    const struct value *begin = column_first(column), *end;
    while (first--)
        begin = value_next(begin);
    for (end = begin; count--;)
        end = value_next(end);
    return (struct column){(char *)begin, (size_t)((const char *)end - (const char *)begin), 0};
}

void column_free(struct column *column)
{
    if (column->capacity)
        free(column->bytes);
    *column = (struct column){0};
}

void *zeroed(size_t count, size_t item_bytes)
{
    return memset(grow_or_end(NULL, count, MAX(item_bytes, 1U)), 0, count * item_bytes);
}
