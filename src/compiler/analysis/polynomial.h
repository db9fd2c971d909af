/* Offsets as sums of products, which shows their strides.
 *
 * Kernels compute an address from this form, in 64 bits. That differs from the source if, say,
 * an unsigned subscript wraps, so the shape marks such terms for the launch to check. */
#ifndef YOKE_ANALYSIS_POLYNOMIAL_H
#define YOKE_ANALYSIS_POLYNOMIAL_H

#include "compiler/ir/query.h"

enum { MOST_FACTORS = 5, MOST_MONOMIALS = 32 };

struct monomial {
    int64_t coefficient;
    int count;
    struct expr *factors[MOST_FACTORS]; /* integers of any type, which are not sums or products */
};

struct polynomial {
    int count;
    struct monomial monomials[MOST_MONOMIALS];
};

/* Whether a polynomial looks inside this node, and whether its value could wrap around. */
bool is_linear(const struct kernel *kernel, const struct expr *expr);
bool may_wrap(const struct kernel *kernel, const struct expr *expr);

struct polynomial polynomial_of(const struct kernel *kernel, struct expr *expr);
struct expr *polynomial_expr(struct kernel *kernel, const struct polynomial *polynomial); /* i64 */

/* Adds `scale` times `more`. Returns false if the result would be too long. */
bool polynomial_add(struct polynomial *sum, const struct polynomial *more, int64_t scale);
bool polynomial_equal(const struct polynomial *a, const struct polynomial *b);

/* What `counter` is multiplied by. Returns false if it also appears in any other way. */
bool polynomial_stride(const struct polynomial *polynomial, const struct variable *counter,
                       struct polynomial *stride);

/* Rewrites every offset in this form, and loop bounds in their closed forms where those are
 * stable. The variables that served only to compute them are then dead. */
void linearise_addresses(struct kernel *kernel);

#endif
