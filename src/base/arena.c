#include "base/arena.h"

#include "base/status.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_BYTES = 1 << 16 };

struct arena_block {
    struct arena_block *next;
    size_t used, capacity;
    alignas(max_align_t) char bytes[];
};

void *arena_allocate(struct arena *arena, size_t bytes)
{
    bytes = (bytes + alignof(max_align_t) - 1) / alignof(max_align_t) * alignof(max_align_t);
    struct arena_block *block = arena->blocks;
    if (!block || block->capacity - block->used < bytes) {
        size_t capacity = bytes > BLOCK_BYTES ? bytes : BLOCK_BYTES;
        block = calloc(1, sizeof *block + capacity);
        if (!block) {
            say("out of memory");
            exit(EXIT_FAILURE);
        }
        block->capacity = capacity;
        block->next = arena->blocks;
        arena->blocks = block;
    }
    block->used += bytes;
    return block->bytes + block->used - bytes;
}

char *arena_copy(struct arena *arena, const char *text, size_t length)
{
    return memcpy(arena_allocate(arena, length + 1), text, length);
}

char *arena_vformat(struct arena *arena, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    char probe[1];
    size_t bytes = (size_t)vsnprintf(probe, sizeof probe, format, again) + 1;
    va_end(again);
    char *text = arena_allocate(arena, bytes);
    vsnprintf(text, bytes, format, arguments);
    return text;
}

char *arena_format(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}

/* The capacity is the next power of two, so it need not be stored. */
void *arena_grow(struct arena *arena, void *items, int count, size_t item_bytes)
{
    if (count & (count - 1))
        return items;
    void *larger = arena_allocate(arena, item_bytes * (count ? 2 * (size_t)count : 1));
    return count ? memcpy(larger, items, item_bytes * count) : larger;
}

void arena_free(struct arena *arena)
{
    while (arena->blocks) {
        struct arena_block *next = arena->blocks->next;
        free(arena->blocks);
        arena->blocks = next;
    }
}
