/* Headings, sentences and tables, written once for both a terminal and a page. All text stays
 * text: markup is escaped, and control codes are replaced. */
#ifndef YOKE_REPORT_RUN_DOCUMENT_H
#define YOKE_REPORT_RUN_DOCUMENT_H

#include "base/arena.h"

#include <stdbool.h>
#include <stdio.h>

struct document {
    struct arena *arena;
    FILE *file;
    bool is_page; /* HTML; a chart may then write its own markup to `file` */
};

/* Colours are numbered from 0, and those past the palette are grey. */
enum { NO_COLOUR = -1, PALETTE = 8, COLOUR_PLAIN = -2, COLOUR_PALE = -3 };

/* The class of page.css that sets --c to it. */
const char *colour_class(int colour);

/* What stands out on a page, and is one line in a terminal. */
struct figure {
    const char *label, *value;
};

void document_open(struct document *document, const char *title);
void document_close(struct document *document);
void document_heading(struct document *document, const char *text);
void document_subheading(struct document *document, int colour, const char *text);
void document_figures(struct document *document, const struct figure *figures, int count);
void document_sentence(struct document *document, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* On a page only: a colour's swatch, and then the text. */
void document_label(struct document *document, int colour, const char *text);

struct cell {
    const char *text; /* null for a bar */
    int colour;
    double part;
};

struct table {
    struct document *document;
    const char
        *alignments; /* a letter for each column: l, r, or b for bars, which only a page has */
    LIST(struct cell) cells; /* row by row, the headers first */
};

/* Takes a header for each column. Then add the cells, and write it. */
struct table table_of(struct document *document, const char *alignments, ...);
void table_add(struct table *table, const char *text);
void table_add_coloured(struct table *table, int colour, const char *text);
void table_add_bar(struct table *table, int colour, double part);
void table_write(const struct table *table);

#endif
