/* Preprocessed text: its line markers and its OpenMP directives. Knows nothing of libclang. */
#ifndef YOKE_FRONT_SOURCE_H
#define YOKE_FRONT_SOURCE_H

#include "compiler/front/directive.h"
#include "compiler/ir/site.h"

struct source_line {
    size_t offset;
    const char *file; /* as the marker quotes it */
    int number;
    bool system;
};

struct source {
    struct arena *arena;
    const char *text;
    size_t length;

    /* The same text with pragmas and system headers' function bodies blanked, for libclang. */
    char *plain;

    long code_tokens;     /* inside braces, outside system headers */
    bool has_weak_pragma; /* libclang does not see which function it names */
    LIST(struct source_line) lines;
    LIST(struct directive) directives; /* in order, outside system headers */
    LIST(int) threadprivates;          /* the indexes of those directives */
};

/* `text` ends in a null byte. */
void source_read(struct source *source, struct arena *arena, const char *text, size_t length);

const struct source_line *source_line_at(const struct source *source, size_t offset);
struct spot source_spot(const struct source *source, size_t offset);
const char *source_file_name(const struct source *source, size_t offset);

/* The first token at or after `offset`, past blanks and lines that start with #. */
size_t source_skip_blanks(const struct source *source, size_t offset);

/* One past the word, the literal or else the character at `offset`. */
size_t source_step(const struct source *source, size_t offset);

/* The directive that governs the statement at `offset`, or null. */
const struct directive *source_directive_before(const struct source *source, size_t offset);

/* The index of the first directive that starts at or after `offset`. */
int source_directive_from(const struct source *source, size_t offset);

#endif
