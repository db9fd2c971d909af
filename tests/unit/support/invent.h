/* Makes up small launches, of every kind that the compiler can describe. */
#ifndef YOKE_UNIT_INVENT_H
#define YOKE_UNIT_INVENT_H

#include "unit/support/draft.h"

/* The arrays start inside this stretch of addresses, and most accesses stay there. */
enum { FIELD_START = 1 << 20, FIELD_BYTES = 1 << 15 };

void invent_launch(struct draft *draft, uint64_t seed);

#endif
