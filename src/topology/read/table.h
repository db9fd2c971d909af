/* A square table as GPU tools print it: a heading, a row of GPU numbers, and a row for each GPU. */
#ifndef YOKE_TOPOLOGY_READ_TABLE_H
#define YOKE_TOPOLOGY_READ_TABLE_H

#include "topology/machine.h"
#include "topology/read/text.h"

struct table {
    int size;
    int lines[MOST_GPUS];
    char **cells[MOST_GPUS];
};

/* `heading` is an index in the text's lines. */
bool table_read(const struct text *text, int heading, struct table *table,
                struct yoke_status *status);

/* N/A reads as 0, and a range such as 50-200 as its upper end. */
bool table_amount(const struct table *table, int row, int column, double *amount,
                  struct yoke_status *status);

#endif
