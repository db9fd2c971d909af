/* Memory that is freed all at once. For yoke's commands only: running out ends the process. */
#ifndef YOKE_BASE_ARENA_H
#define YOKE_BASE_ARENA_H

#include <stdarg.h>
#include <stddef.h>

struct arena {
    struct arena_block *blocks;
};

/* Zeroed. */
void *arena_allocate(struct arena *arena, size_t bytes) __attribute__((returns_nonnull));
char *arena_copy(struct arena *arena, const char *text, size_t length);
char *arena_format(struct arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
char *arena_vformat(struct arena *arena, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));
void arena_free(struct arena *arena);

#define NEW(arena, type) ((type *)arena_allocate(arena, sizeof(type)))
#define NEW_ARRAY(arena, type, count) ((type *)arena_allocate(arena, sizeof(type) * (count)))

/* A growing array. A zeroed one is empty, and items move as it grows. */
#define LIST(type)                                                                                 \
    struct {                                                                                       \
        __typeof__(type) *items;                                                                   \
        int count;                                                                                 \
    }
#define PUSH(arena, list, ...)                                                                     \
    do {                                                                                           \
        __typeof__(*(list).items) pushed = __VA_ARGS__;                                            \
        (list).items = (__typeof__((list).items))arena_grow(                                       \
            arena, (void *)(list).items, (list).count, sizeof(__typeof__(pushed)));                \
        (list).items[(list).count++] = pushed;                                                     \
    } while (0)

/* Makes room for one more item. */
void *arena_grow(struct arena *arena, void *items, int count, size_t item_bytes)
    __attribute__((returns_nonnull));

#endif
