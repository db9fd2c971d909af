/* Checks `#pragma yoke` lines, and gives each `cost` to the loop directive after it. */
#ifndef YOKE_FRONT_COST_PRAGMA_H
#define YOKE_FRONT_COST_PRAGMA_H

#include "compiler/front/source.h"

/* Returns false, having said why in cc's format, if one is misused. */
bool attach_costs(struct source *source);

#endif
