/* A plain square matrix of numbers, with or without a title, a header row and row names. */
#ifndef YOKE_TOPOLOGY_READ_MATRIX_H
#define YOKE_TOPOLOGY_READ_MATRIX_H

#include "topology/read/text.h"

struct matrix {
    int size;
    double *values;
    const char *title; /* all the text above the numbers */
};

/* `absent` is the message for a text with no rows of numbers. */
bool matrix_read(const struct text *text, int most, const char *absent, struct matrix *matrix,
                 struct yoke_status *status);

#endif
