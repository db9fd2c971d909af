/* A sequence of values, each a run of bytes: one field of consecutive items, or a message. */
#ifndef YOKE_STREAM_COLUMN_H
#define YOKE_STREAM_COLUMN_H

#include "base/common.h"

struct value {
    uint64_t bytes, unused;
    char data[]; /* padded with zeros to a multiple of the header's size */
};

/* A zeroed one is empty. One with no capacity is a view of bytes that something else owns. */
struct column {
    char *bytes;
    size_t used, capacity;
};

static inline size_t value_room(size_t bytes)
{
    return (bytes + 2 * sizeof(struct value) - 1) / sizeof(struct value) * sizeof(struct value);
}

static inline const struct value *value_next(const struct value *value)
{
    return (const struct value *)((const char *)value + value_room(value->bytes));
}

static inline const struct value *column_first(const struct column *column)
{
    return (const struct value *)column->bytes;
}

/* The values that have been nested in one. */
static inline struct column value_view(const struct value *value)
{
    return (struct column){(char *)value->data, value->bytes, 0};
}

void column_reserve(struct column *column, size_t more);

/* Adds a value, and returns its data. A null `from` leaves that to be written. */
void *column_put(struct column *column, const void *from, size_t bytes);

/* Adds whole values. */
void column_append(struct column *column, const void *values, size_t bytes);

/* Adds those of `from`, and empties that. It may exchange their memory to spare a copy. */
void column_move(struct column *column, struct column *from);

struct column column_slice(const struct column *column, int first, int count); /* a view */
void column_free(struct column *column);

/* As calloc, for what a stream cannot do without. */
void *zeroed(size_t count, size_t item_bytes) __attribute__((returns_nonnull));

#endif
