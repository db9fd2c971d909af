/* The libm functions that a lifted loop may call. */
#ifndef YOKE_IR_MATH_H
#define YOKE_IR_MATH_H

#include <stdbool.h>

struct math_function {
    const char *name; /* of the double form; the float form ends in f */
    int arity;
    bool exact;     /* IEEE 754 fixes its result; otherwise libraries differ by a few ulp */
    int mvec_glibc; /* libmvec has it from glibc 2.N on x86-64; 0 if never */
    int round_mode; /* the immediate of x86's vector rounding instructions; 0 if none */
};

const struct math_function *math_find(const char *name);

#endif
