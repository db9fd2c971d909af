/* Failures, and yoke's messages on standard error. */
#ifndef YOKE_BASE_STATUS_H
#define YOKE_BASE_STATUS_H

#include <stdbool.h>
#include <stddef.h>
#include <yoke/status.h>

enum { EXIT_MISUSE = 2 };

/* Fills `status` and returns false. */
bool status_fail(struct yoke_status *status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* One line, after "yoke: ". It bypasses the program's `stderr`, whose state is not ours. */
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* As reallocarray, for small tables without which a run cannot go on: running out ends it. */
void *grow_or_end(void *items, size_t count, size_t item_bytes) __attribute__((returns_nonnull));

/* Likewise makes room for `count` items in a list that has room for `*capacity`, and some spare. */
void *reserve_or_end(void *items, int *capacity, int count, size_t item_bytes);

/* Likewise extends a table of `*count` items with zeroed ones, until it has one at `index`. */
void *extend_or_end(void *items, int *count, int index, size_t item_bytes)
    __attribute__((returns_nonnull));

#endif
