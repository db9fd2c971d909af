/* A set of ranges of addresses that do not overlap. A zeroed one is empty. */
#ifndef YOKE_REMOTE_WIRE_RANGES_H
#define YOKE_REMOTE_WIRE_RANGES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct range {
    uint64_t start, bytes;
    uint32_t owner; /* as its user pleases */
};

struct ranges {
    struct range *items; /* in order */
    size_t count, capacity;
};

/* It fails if the range is empty, meets another, or there is no memory. */
bool ranges_add(struct ranges *ranges, struct range range);
void ranges_remove(struct ranges *ranges, const struct range *range);
void ranges_remove_owned(struct ranges *ranges, uint32_t owner);
void ranges_free(struct ranges *ranges);

/* The one that holds all of these bytes, and the first that holds any. Null if there is none. */
const struct range *ranges_holding(const struct ranges *ranges, uint64_t start, uint64_t bytes);
const struct range *ranges_meeting(const struct ranges *ranges, uint64_t start, uint64_t bytes);

#endif
