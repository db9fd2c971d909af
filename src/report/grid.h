/* A square matrix, shown as a table or drawn as a heat map. */
#ifndef YOKE_REPORT_GRID_H
#define YOKE_REPORT_GRID_H

#include <stdio.h>

struct grid {
    const char *title;
    const char *noun; /* rows and columns are named by this and their number */
    int size;
    const char **cells;   /* size by size */
    const double *shades; /* likewise, from 0 to 1, or below 0 for a blank; only for drawing */
};

/* table.c */
void grid_print(FILE *file, const struct grid *grid);

/* heatmap.c: one SVG picture of them all. Any bytes are safe in the texts. */
void grids_draw(FILE *file, const char *title, const char *caption, const struct grid *grids,
                int count);

#endif
