#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool status_fail(struct yoke_status *status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(status->message, sizeof status->message, format, arguments);
    va_end(arguments);
    return false;
}

void say(const char *format, ...)
{
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    dprintf(STDERR_FILENO, "yoke: %s\n", message);
}

void *grow_or_end(void *items, size_t count, size_t item_bytes)
{
    items = reallocarray(items, count ? count : 1, item_bytes);
    if (!items) {
        say("out of memory");
        abort();
    }
    return items;
}

void *reserve_or_end(void *items, int *capacity, int count, size_t item_bytes)
{
    if (count <= *capacity)
        return items;
    *capacity = count + count / 2 + 8;
    return grow_or_end(items, (size_t)*capacity, item_bytes);
}

void *extend_or_end(void *items, int *count, int index, size_t item_bytes)
{
    if (items && index < *count)
        return items;
    char *grown = grow_or_end(items, (size_t)index + 1, item_bytes);
    memset(grown + (size_t)*count * item_bytes, 0, (size_t)(index + 1 - *count) * item_bytes);
    *count = index + 1;
    return grown;
}
