/* Writes IR as plain C, which with a few typedefs is also CUDA and OpenCL C.
 *
 * An array is a pointer to bytes. In CUDA it is an integer: given a pointer and a variable stride,
 * CUDA 13.0's optimiser can put a store at the wrong address.
 * A counter is held in an i64, which suits addresses, and is
 * converted to its own type where it is used as a value. */
#ifndef YOKE_EMIT_SCALAR_H
#define YOKE_EMIT_SCALAR_H

#include "compiler/emit/writer.h"

enum dialect { DIALECT_C, DIALECT_CUDA, DIALECT_OPENCL };

struct printer {
    struct writer *out;
    struct kernel *kernel;
    enum dialect dialect;
    const char *file; /* quoted, for #line; null writes none */

    /* If set, it may write a statement in its own way, and returns whether it did. */
    bool (*override)(struct printer *printer, struct stmt *stmt);
    void *context;
};

const char *variable_name(const struct printer *printer, const struct variable *variable);
const char *array_name(const struct printer *printer, const struct array *array);

/* One node, given its operands' text. A load's operand is its offset. */
const char *scalar_node(const struct printer *printer, const struct expr *expr,
                        const char *const *operands);
const char *scalar_expr(const struct printer *printer, const struct expr *expr);
const char *scalar_element(const struct printer *printer, enum type type, const struct array *array,
                           const char *offset);

void scalar_line_mark(const struct printer *printer, int line);
void scalar_list(struct printer *printer, struct stmt *list);

/* Declares a FOR's `NAME_start`, an i64, and `NAME_trips`, a u64. A dimension's come from
 * `begin0`, `end0` and so on. `first` and `limit` are the text of those parts. */
void scalar_range(const struct printer *printer, const struct stmt *loop, const char *first,
                  const char *limit);
void scalar_own_range(const struct printer *printer, const struct stmt *loop);

/* The counter's value on a trip. */
const char *scalar_counter_at(const struct printer *printer, const struct stmt *loop,
                              const char *trip);

/* The test that keeps a FOR going, given the text of its limit. */
const char *scalar_staying(const struct printer *printer, const struct stmt *loop,
                           const char *counter, const char *limit);

/* Declares the locals that the kernel uses, other than its reductions. */
void scalar_declare_locals(const struct printer *printer);

/* For a CPU: declares the arrays and the scalars, from a launch's `arguments`. */
void scalar_declare_arguments(const struct printer *printer);

/* The arguments that the kernel uses. */
struct variable_set used_variables(struct kernel *kernel);

/* The member of `union yoke_value` that holds a type. */
const char *value_member(enum type type);

#endif
