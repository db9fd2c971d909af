/* Cuts a line of a table into cells, and reads a cell as a number. */
#ifndef YOKE_NBODY_CELLS_H
#define YOKE_NBODY_CELLS_H

#include "common/lines.h"

#include <csv.h>

enum { MOST_CELLS = 1024 };

struct cells {
    struct csv_parser parser;
    int count; /* up to the last that is not empty; more than MOST_CELLS are counted, not kept */
    const char *items[MOST_CELLS];
    int seen;
    size_t used;
    char text[2 * LONGEST_LINE + 2];
};

/* For zeroed cells. */
void cells_start(struct cells *cells);
void cells_free(struct cells *cells);

/* A space as the separator stands for any run of blanks. */
void cells_cut(struct cells *cells, const char *line, char separator);

/* Returns "" past the last one. */
const char *cells_at(const struct cells *cells, int index);

/* With a decimal point or comma, and E or Fortran's D before an exponent. NaN is a number here. */
bool cell_number(const char *cell, double *value);

/* Whether it is like 1,234, in which the comma could also mark thousands. */
bool cell_is_ambiguous(const char *cell);

#endif
