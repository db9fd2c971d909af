/* The IR as text, for people: `-fyoke-emit` writes it. */
#ifndef YOKE_IR_PRINT_H
#define YOKE_IR_PRINT_H

#include "compiler/ir/ir.h"

/* C's spelling of a unary or binary operator. */
const char *op_symbol(enum op op);

void kernel_print(const struct kernel *kernel, FILE *out);

/* As a C string literal. */
const char *quoted(struct arena *arena, const char *text, size_t length);

#endif
