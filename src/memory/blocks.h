/* Cuts a range of iterations of collapsed loops into rectangles. */
#ifndef YOKE_MEMORY_BLOCKS_H
#define YOKE_MEMORY_BLOCKS_H

#include <stdbool.h>
#include <yoke/call.h>

/* Takes the largest rectangle from the front of `range`. Returns false if it is empty. */
static inline bool take_block(struct yoke_range *range, const long *counts, int dimensions,
                              struct yoke_block *block)
{
    if (range->begin >= range->end)
        return false;
    long position = range->begin, left = range->end - range->begin, taken = 1;
    bool whole = true; /* every dimension inside this one is taken in full */
    for (int d = dimensions - 1; d >= 0; d--) {
        long at = d ? position % counts[d] : position;
        long count = !whole ? 1 : counts[d] - at < left ? counts[d] - at : left;
        block->begin[d] = at;
        block->end[d] = at + count;
        taken *= count;
        whole &= count == counts[d];
        if (d) {
            position /= counts[d];
            left /= counts[d];
        }
    }
    range->begin += taken;
    return true;
}

#endif
