/* Whether a function's text tells all that a call to it does. */
#ifndef YOKE_FRONT_ATTRIBUTES_H
#define YOKE_FRONT_ATTRIBUTES_H

#include "compiler/front/cursor.h"
#include "compiler/front/front.h"

/* By the linker. */
bool function_is_replaceable(const struct source *source, const struct front_options *options,
                             CXCursor definition);

/* One that may change which code runs or what it computes, as `optimize` does; or null. */
const char *odd_attribute(const struct source *source, CXCursor declaration);

#endif
