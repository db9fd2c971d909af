/* Finds the address and the stride of each array that stands for a table's rows. */
#ifndef YOKE_RUNTIME_ROWS_H
#define YOKE_RUNTIME_ROWS_H

#include "runtime/probe.h"

/* Sets those arguments. The call has at least one iteration. */
enum obstacle find_rows(const struct yoke_call *call, int threads);

#endif
