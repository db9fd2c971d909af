/* The first thread's stack. Watched code does not announce accesses to its own variables. */
#ifndef YOKE_RUNTIME_STACK_H
#define YOKE_RUNTIME_STACK_H

#include "memory/form.h"

/* Whether the caller is that thread, and on that stack as a coroutine is not. */
bool runs_on_first_stack(void);

/* To be called only where that holds. */
bool is_on_stack(struct interval bytes);

#endif
