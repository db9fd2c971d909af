#include "memory/stretches.h"

#include "base/common.h"
#include "base/status.h"

#include <stdlib.h>

/* The first stretch that ends at or after an address. */
static int first_reaching(const struct stretches *set, int64_t address)
{
    int low = 0;
    for (int high = set->count; low < high;) {
        int middle = (low + high) / 2;
        if (set->items[middle].bytes.high < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Empties `bytes`, and puts `filling` there unless it is null. */
static void replace(struct stretches *set, struct interval bytes, const struct stretch *filling)
{
    int from = first_reaching(set, bytes.low - 1), to = from, count = 0;
    while (to < set->count && set->items[to].bytes.low <= bytes.high + 1)
        to++;
    struct stretch parts[3], none = {{0, -1}, 0};
    struct stretch before = from < to ? set->items[from] : none,
                   after = from < to ? set->items[to - 1] : none;
    before.bytes.high = MIN(before.bytes.high, bytes.low - 1);
    after.bytes.low = MAX(after.bytes.low, bytes.high + 1);
    const struct stretch *candidates[] = {&before, filling ? filling : &none, &after};
    for (int i = 0; i < COUNT(candidates); i++) {
        const struct stretch *next = candidates[i];
        if (next->bytes.low > next->bytes.high)
            continue;
        if (count && filling && parts[count - 1].tag == next->tag)
            parts[count - 1].bytes.high = next->bytes.high;
        else
            parts[count++] = *next;
    }
    if (!count && from == to)
        return;
    set->items = reserve_or_end(set->items, &set->capacity, set->count + count, sizeof *set->items);
    memmove(set->items + from + count, set->items + to, (size_t)(set->count - to) * sizeof *parts);
    memcpy(set->items + from, parts, (size_t)count * sizeof *parts);
    set->count += count - (to - from);
}

void stretches_add(struct stretches *set, struct interval bytes, int64_t tag)
{
    replace(set, bytes, &(struct stretch){bytes, tag});
}

void stretches_remove(struct stretches *set, struct interval bytes)
{
    replace(set, bytes, NULL);
}

void stretches_free(struct stretches *set)
{
    free(set->items);
    *set = (struct stretches){0};
}

bool stretches_take(const struct stretches *set, struct interval *rest, struct stretch *found)
{
    int at = first_reaching(set, rest->low);
    if (rest->low > rest->high || at == set->count || set->items[at].bytes.low > rest->high)
        return false;
    *found = set->items[at];
    found->bytes.low = MAX(found->bytes.low, rest->low);
    found->bytes.high = MIN(found->bytes.high, rest->high);
    rest->low = found->bytes.high + 1;
    return true;
}

bool stretches_take_gap(const struct stretches *set, struct interval *rest, struct interval *gap)
{
    do {
        struct stretch next;
        *gap = *rest;
        if (stretches_take(set, rest, &next))
            gap->high = next.bytes.low - 1;
        else
            rest->low = rest->high + 1;
    } while (gap->low > gap->high && rest->low <= rest->high);
    return gap->low <= gap->high;
}

bool stretches_meet(const struct stretches *set, struct interval bytes)
{
    return stretches_take(set, &bytes, &(struct stretch){0});
}

int64_t stretches_bytes(const struct stretches *set)
{
    int64_t bytes = 0;
    for (int i = 0; i < set->count; i++)
        bytes += interval_bytes(set->items[i].bytes);
    return bytes;
}
