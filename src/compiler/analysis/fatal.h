/* Checks that an iteration which ends the program will do so again when the host runs it as
 * written, after a kernel has run it up to that point. */
#ifndef YOKE_ANALYSIS_FATAL_H
#define YOKE_ANALYSIS_FATAL_H

#include "compiler/ir/query.h"

/* Why it might not, or null. Addresses must have been linearised. */
const char *check_fatal_paths(struct kernel *kernel);

#endif
