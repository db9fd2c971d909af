/* Cuts a text into rows of cells, by libcsv, which is loaded on demand. */
#ifndef YOKE_TOPOLOGY_READ_CELLS_H
#define YOKE_TOPOLOGY_READ_CELLS_H

#include "topology/read/text.h"

struct row {
    int line;
    word_list cells; /* up to the last that is not empty */
};

struct sheet {
    char separator;        /* the one that most lines use: , ; | a tab or a space */
    LIST(struct row) rows; /* those that are neither empty nor a # comment */
};

/* Fails early on what cannot be a matrix of at most `most` rows. */
bool sheet_read(const struct text *text, int most, struct sheet *sheet, struct yoke_status *status);

#endif
