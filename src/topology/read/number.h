/* Numbers as spreadsheets write them, with either decimal mark and with thousands grouped. */
#ifndef YOKE_TOPOLOGY_READ_NUMBER_H
#define YOKE_TOPOLOGY_READ_NUMBER_H

#include <stdbool.h>

/* Whether it is meant as a number, even a bad one. */
bool looks_numeric(const char *cell);

/* The decimal mark that the cell proves, '.' or ',', or else 0. */
char proven_mark(const char *cell);

/* Whether it is like 1,234 or 1.234, whose value depends on the mark. */
bool depends_on_mark(const char *cell);

bool read_number(const char *cell, char mark, double *amount);

#endif
