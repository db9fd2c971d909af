/* Memory that is kept from task to task, since fresh pages cost more than filling them does. */
#ifndef YOKE_RUNTIME_SCRATCH_H
#define YOKE_RUNTIME_SCRATCH_H

#include <stddef.h>

struct scratch {
    char *bytes;
    size_t capacity;
};

/* Loses the contents. Aligned as a window is. Returns null if memory ran out. */
char *scratch_reserve(struct scratch *scratch, size_t bytes);

#endif
