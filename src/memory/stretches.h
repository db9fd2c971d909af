/* A set of bytes, as sorted intervals that each carry a tag. */
#ifndef YOKE_MEMORY_STRETCHES_H
#define YOKE_MEMORY_STRETCHES_H

#include "memory/form.h"

struct stretch {
    struct interval bytes;
    int64_t tag;
};

/* A zeroed one is empty. Neighbours that touch have different tags. */
struct stretches {
    struct stretch *items;
    int count, capacity;
};

void stretches_add(struct stretches *set, struct interval bytes, int64_t tag);
void stretches_remove(struct stretches *set, struct interval bytes);
void stretches_free(struct stretches *set);

/* Takes the first stretch that meets `rest`, cut to fit it, and moves `rest` past that. */
bool stretches_take(const struct stretches *set, struct interval *rest, struct stretch *found);
/* Likewise the first bytes of `rest` that the set lacks. */
bool stretches_take_gap(const struct stretches *set, struct interval *rest, struct interval *gap);

bool stretches_meet(const struct stretches *set, struct interval bytes);
int64_t stretches_bytes(const struct stretches *set);

#define ALL_MEMORY ((struct interval){-FORM_LIMIT, FORM_LIMIT})

#endif
