/* Writes generated C, indenting by its braces. */
#ifndef YOKE_EMIT_WRITER_H
#define YOKE_EMIT_WRITER_H

#include "compiler/ir/print.h"
#include "compiler/ir/query.h"

struct writer {
    struct arena *arena;
    LIST(const char *) lines;
    int depth;
};

/* A line that ends in { indents what follows, and one that starts with } ends that. */
void put(struct writer *writer, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Formats a piece of a line. */
#define TEXT(writer, ...) arena_format((writer)->arena, __VA_ARGS__)

const char *writer_text(const struct writer *writer);

#endif
