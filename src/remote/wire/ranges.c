#include "remote/wire/ranges.h"

#include <stdlib.h>
#include <string.h>

static size_t first_ending_after(const struct ranges *ranges, uint64_t address)
{
    size_t low = 0, high = ranges->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (ranges->items[middle].start + ranges->items[middle].bytes <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct range *ranges_meeting(const struct ranges *ranges, uint64_t start, uint64_t bytes)
{
    size_t index = first_ending_after(ranges, start);
    if (index == ranges->count || !bytes)
        return NULL;
    const struct range *range = &ranges->items[index];
    return range->start <= start || range->start - start < bytes ? range : NULL;
}

const struct range *ranges_holding(const struct ranges *ranges, uint64_t start, uint64_t bytes)
{
    const struct range *range = ranges_meeting(ranges, start, 1);
    return range && bytes && bytes <= range->start + range->bytes - start ? range : NULL;
}

bool ranges_add(struct ranges *ranges, struct range range)
{
    if (range.start + range.bytes <= range.start ||
        ranges_meeting(ranges, range.start, range.bytes))
        return false;
    if (ranges->count == ranges->capacity) {
        size_t capacity = 2 * ranges->capacity + 16;
        struct range *items = reallocarray(ranges->items, capacity, sizeof range);
        if (!items)
            return false;
        *ranges = (struct ranges){items, ranges->count, capacity};
    }
    size_t index = first_ending_after(ranges, range.start);
    memmove(&ranges->items[index + 1], &ranges->items[index],
            (ranges->count++ - index) * sizeof range);
    ranges->items[index] = range;
    return true;
}

void ranges_remove(struct ranges *ranges, const struct range *range)
{
    size_t index = range - ranges->items;
    memmove(&ranges->items[index], range + 1, (--ranges->count - index) * sizeof *range);
}

void ranges_remove_owned(struct ranges *ranges, uint32_t owner)
{
    size_t kept = 0;
    for (size_t i = 0; i < ranges->count; i++)
        if (ranges->items[i].owner != owner)
            ranges->items[kept++] = ranges->items[i];
    ranges->count = kept;
}

void ranges_free(struct ranges *ranges)
{
    free(ranges->items);
    *ranges = (struct ranges){0};
}
