/* What the files of the residency tests offer each other. */
#ifndef YOKE_TESTS_STEPS_H
#define YOKE_TESTS_STEPS_H

#include <stddef.h>

#ifndef SIDE
#define SIDE 24
#endif
enum { CELLS = SIDE * SIDE * SIDE };

/* steps.c, which yoke builds */
void diffuse(int side, const double *from, double *to);
void scale(double *values, int count, double factor);
double corner_of(const double *cube);

/* plain.c, which plain cc builds */
double plain_sum(const double *values, int count);
void plain_bump(double *values, int count);
void plain_call(void (*function)(double *values, int count, double factor), double *values);

#endif
