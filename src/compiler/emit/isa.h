/* What the vector emitter needs to know of each instruction set. */
#ifndef YOKE_EMIT_ISA_H
#define YOKE_EMIT_ISA_H

#include <stdbool.h>
#include <yoke/loop.h>

struct isa {
    const char *macro; /* selects its operations in <yoke/lanes.h> */
    const char *flags; /* for cc */
    int bytes;
    int least_sqrt_bytes;   /* the narrowest vector that yoke_sqrt_* takes; 0 if there is none */
    char mvec_letter;       /* in libmvec's names; 0 if libmvec has none for it */
    int least_masked_bytes; /* the narrowest element that it moves under a mask; 0 if none */
    bool has_bit_masks;
    bool rounds, blends, streams, widens, narrows, halves;
};

extern const struct isa ISAS[YOKE_ISA_COUNT];

#endif
