/* Damages a text at random, for fuzzing. */
#ifndef YOKE_UNIT_MUTATE_H
#define YOKE_UNIT_MUTATE_H

#include <stdint.h>

/* Cuts, repeats and inserts; insertions are single bytes, or words from `pieces`, which ends in
 * null. Returns malloc's memory with no byte to spare, so that a sanitizer sees any overrun. */
char *mutated(uint64_t *random, const char *text, const char *const *pieces);

#endif
