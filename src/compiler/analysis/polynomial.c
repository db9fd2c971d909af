#include "compiler/analysis/polynomial.h"

bool may_wrap(const struct kernel *kernel, const struct expr *expr)
{
    if (type_bytes(expr->type) == 8)
        return false; /* addresses wrap in the same way */
    if (expr->op == OP_CAST)
        return !type_holds(expr->type, expr->operands[0]->type);
    return !type_is_signed(expr->type) || kernel->signed_wraps;
}

bool is_linear(const struct kernel *kernel, const struct expr *expr)
{
    bool converts = expr->op == OP_CAST && expr->operands[0]->type != TYPE_TRUTH &&
                    !type_is_float(expr->operands[0]->type);
    bool combines = expr->op == OP_ADD || expr->op == OP_SUBTRACT || expr->op == OP_MULTIPLY ||
                    expr->op == OP_NEGATE;
    return (converts || combines) && expr->type >= TYPE_I32 && expr->type <= TYPE_U64 &&
           (expr->stable || !may_wrap(kernel, expr));
}

static int power_of(const struct monomial *monomial, const struct expr *factor)
{
    int power = 0;
    for (int i = 0; i < monomial->count; i++)
        power += expr_equal(monomial->factors[i], factor);
    return power;
}

static bool alike(const struct monomial *a, const struct monomial *b)
{
    for (int i = 0; i < a->count && a->count == b->count; i++)
        if (power_of(a, a->factors[i]) != power_of(b, a->factors[i]))
            return false;
    return a->count == b->count;
}

static bool add_monomial(struct polynomial *sum, const struct monomial *more, int64_t scale)
{
    int i = 0;
    while (i < sum->count && !alike(&sum->monomials[i], more))
        i++;
    if (i == MOST_MONOMIALS)
        return false;
    struct monomial *found = &sum->monomials[i];
    if (i == sum->count) {
        sum->count++;
        *found = *more;
        found->coefficient = 0;
    }
    found->coefficient =
        (int64_t)((uint64_t)found->coefficient + (uint64_t)more->coefficient * (uint64_t)scale);
    if (!found->coefficient)
        memmove(found, found + 1, (size_t)(--sum->count - i) * sizeof *found);
    return true;
}

bool polynomial_add(struct polynomial *sum, const struct polynomial *more, int64_t scale)
{
    for (int i = 0; i < more->count; i++)
        if (!add_monomial(sum, &more->monomials[i], scale))
            return false;
    return true;
}

static bool add_product(struct polynomial *sum, const struct polynomial *a,
                        const struct polynomial *b)
{
    for (int i = 0; i < a->count; i++) {
        for (int j = 0; j < b->count; j++) {
            struct monomial product = a->monomials[i];
            const struct monomial *other = &b->monomials[j];
            if (product.count + other->count > MOST_FACTORS)
                return false;
            for (int f = 0; f < other->count; f++)
                product.factors[product.count++] = other->factors[f];
            if (!add_monomial(sum, &product, other->coefficient))
                return false;
        }
    }
    return true;
}

static bool expand(const struct kernel *kernel, struct expr *expr, struct polynomial *result)
{
    struct polynomial left = polynomial_of(kernel, expr->operands[0]);
    if (expr->operand_count == 1)
        return polynomial_add(result, &left, expr->op == OP_NEGATE ? -1 : 1);
    struct polynomial right = polynomial_of(kernel, expr->operands[1]);
    if (expr->op == OP_MULTIPLY)
        return add_product(result, &left, &right);
    *result = left;
    return polynomial_add(result, &right, expr->op == OP_SUBTRACT ? -1 : 1);
}

struct polynomial polynomial_of(const struct kernel *kernel, struct expr *expr)
{
    if (expr->closed && expr->closed->stable)
        expr = expr->closed;
    struct polynomial result = {0};
    if (expr->op == OP_CONSTANT)
        add_monomial(&result, &(struct monomial){.coefficient = expr->integer}, 1);
    else if (!is_linear(kernel, expr) || !expand(kernel, expr, &result))
        result = (struct polynomial){1, {{1, 1, {expr}}}};
    return result;
}

bool polynomial_equal(const struct polynomial *a, const struct polynomial *b)
{
    struct polynomial difference = *a;
    return polynomial_add(&difference, b, -1) && difference.count == 0;
}

bool polynomial_stride(const struct polynomial *polynomial, const struct variable *counter,
                       struct polynomial *stride)
{
    stride->count = 0;
    for (int m = 0; m < polynomial->count; m++) {
        const struct monomial *monomial = &polynomial->monomials[m];
        struct monomial rest = {.coefficient = monomial->coefficient};
        for (int f = 0; f < monomial->count; f++) {
            if (monomial->factors[f]->variable == counter)
                continue;
            if (expr_uses(monomial->factors[f], counter))
                return false;
            rest.factors[rest.count++] = monomial->factors[f];
        }
        if (rest.count < monomial->count - 1)
            return false;
        if (rest.count < monomial->count)
            stride->monomials[stride->count++] = rest;
    }
    return true;
}

static struct expr *linearised(struct kernel *kernel, struct expr *expr);

struct expr *polynomial_expr(struct kernel *kernel, const struct polynomial *polynomial)
{
    struct expr *sum = ir_integer(kernel, TYPE_I64, 0);
    for (int m = 0; m < polynomial->count; m++) {
        const struct monomial *monomial = &polynomial->monomials[m];
        struct expr *product = ir_integer(kernel, TYPE_I64, monomial->coefficient);
        for (int f = 0; f < monomial->count; f++)
            product =
                ir_binary(kernel, OP_MULTIPLY, product,
                          ir_cast(kernel, TYPE_I64, linearised(kernel, monomial->factors[f])));
        sum = ir_binary(kernel, OP_ADD, sum, product);
    }
    return sum;
}

static struct expr *linear_offset(struct kernel *kernel, struct expr *offset)
{
    struct polynomial polynomial = polynomial_of(kernel, offset);
    return polynomial_expr(kernel, &polynomial);
}

static struct expr *linearised(struct kernel *kernel, struct expr *expr)
{
    struct expr *operands[3] = {0};
    for (int i = 0; i < expr->operand_count; i++)
        operands[i] = (expr->op == OP_LOAD ? linear_offset : linearised)(kernel, expr->operands[i]);
    struct expr *copy = ir_rebuild(kernel, expr, operands);
    copy->stable &= expr->stable;
    return copy;
}

void linearise_addresses(struct kernel *kernel)
{
    stmt_list all = all_stmts(kernel, kernel->body);
    for (int s = 0; s < all.count; s++) {
        struct stmt *stmt = all.items[s];
        for (int i = 0; i < COUNT(stmt->exprs); i++) {
            struct expr *expr = stmt->exprs[i];
            if (expr && stmt->kind == STMT_FOR && expr->closed->stable)
                expr = expr->closed;
            if (expr)
                stmt->exprs[i] =
                    (&stmt->exprs[i] == &stmt->offset ? linear_offset : linearised)(kernel, expr);
        }
    }
}
