/* A file as a user saved or pasted it, made plain: UTF-8, with no BOM, escape codes or CRs. */
#ifndef YOKE_TOPOLOGY_READ_TEXT_H
#define YOKE_TOPOLOGY_READ_TEXT_H

#include "base/arena.h"
#include "base/common.h"
#include "base/status.h"

typedef LIST(char *) word_list;

struct line {
    int number;
    const char *words; /* trimmed, with one space for each run of blanks */
};

struct text {
    struct arena *arena;
    const char *all;
    LIST(struct line) lines; /* those with a letter or a digit */
};

/* "-" is standard input. Messages leave the path to the caller. */
bool text_load(struct arena *arena, const char *path, struct text *text,
               struct yoke_status *status);
bool text_from_bytes(struct arena *arena, const char *bytes, size_t count, struct text *text,
                     struct yoke_status *status);

/* What may part the cells of a tool's table once it has been through an editor or a spreadsheet. */
#define CELL_BREAKS " ,;|\""
word_list text_words(struct arena *arena, const char *line);

/* The range keeps every product and quotient finite. */
static inline bool is_amount(double value)
{
    return value == 0 || (value >= 1e-30 && value <= 1e30);
}

/* Reads a decimal amount that is all of `word`. */
bool read_amount(const char *word, double *amount);

/* The whole number that is all of `word`, or -1. */
int read_index(const char *word);

/* Puts "cannot read 'PATH': " before the message, and returns false. */
bool blame_file(struct yoke_status *status, const char *path);

#endif
