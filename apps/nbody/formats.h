/* Where bodies come from and go to. */
#ifndef YOKE_NBODY_FORMATS_H
#define YOKE_NBODY_FORMATS_H

#include "nbody/bodies.h"

#include <stdio.h>

enum format { NBABEL, CSV, TIPSY, SVG, NO_FORMAT };

/* formats.c. Output goes by its extension, and input by its contents; "-" is standard input. */
enum format format_of(const char *path);
bool rows_read(const char *path, bool is_softened, struct rows *rows, struct yoke_status *status);
bool bodies_write(const char *path, const struct bodies *bodies, double time, double softening,
                  struct yoke_status *status);

/* Puts "cannot read 'NAME': " before the message, and returns false. */
bool blame_input(const char *name, struct yoke_status *status);

/* table.c: NBabel's text, and CSV. */
bool table_read(FILE *file, const char *name, struct rows *rows, struct yoke_status *status);
void table_write(FILE *file, enum format format, const struct bodies *bodies);

/* tipsy.c. Messages leave the file's name to the caller. */
bool is_tipsy(FILE *file);
bool tipsy_read(FILE *file, struct rows *rows, struct yoke_status *status);
bool tipsy_can_hold(const struct bodies *bodies, struct yoke_status *status);
void tipsy_write(FILE *file, const struct bodies *bodies, double time, double softening);

/* plummer.c: a Plummer sphere of equal masses at rest, with M = 1 and E near -1/4 if G = 1. */
void plummer_rows(int count, uint64_t seed, double gravity, struct rows *rows);

#endif
