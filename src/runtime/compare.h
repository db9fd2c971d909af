/* Compares two results of one access or one reduction, within what the contract allows. Pure. */
#ifndef YOKE_RUNTIME_COMPARE_H
#define YOKE_RUNTIME_COMPARE_H

#include <stdbool.h>
#include <stddef.h>

struct number_kind {
    int bytes;
    bool is_real;
};

/* 0 for an integer, or for a real that is not finite. */
double magnitude_at(const void *number, struct number_kind kind);

/* `flags` are the loop's. Rounding errors are weighed against `scale`, the largest magnitude in the
 * same array, since a value that is small by cancellation has errors of its neighbours' size. */
bool numbers_agree(const void *a, const void *b, struct number_kind kind, unsigned flags,
                   double scale);

void print_number(char *text, size_t capacity, const void *number, struct number_kind kind);

#endif
