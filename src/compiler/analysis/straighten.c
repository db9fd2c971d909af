#include "compiler/analysis/straighten.h"

#include "compiler/analysis/polynomial.h"

/* Past these, runs would be too short to pay. */
enum { STEEPEST = 4, LEAST_DIVISOR = 16 };

enum { MOST_PREMISES = 64 };

/* Sums of a few values within this cannot overflow. */
static const int64_t FAR = INT64_C(1) << 60;

struct straightener {
    struct kernel *kernel;
    const struct stmt *loop;
    struct variable_set moving;          /* what the body assigns, and the loop's counter */
    LIST(const struct stmt *) enclosing; /* the inner FORs around this point that have a range */
    LIST(struct premise) premises;       /* all that were ever tried, each after those it uses */
};

/* A bit for each premise. */
typedef uint64_t premise_set;

static struct expr *wide(struct straightener *s, struct expr *expr)
{
    return ir_cast(s->kernel, TYPE_I64, expr);
}

static struct expr *number(struct straightener *s, int64_t value)
{
    return ir_integer(s->kernel, TYPE_I64, value);
}

static bool is_fixed(const struct straightener *s, const struct expr *expr)
{
    return expr->stable && !expr_uses_any(expr, &s->moving) && !expr_may_trap(expr);
}

static bool has_range(const struct straightener *s, const struct stmt *inner)
{
    return inner->kind == STMT_FOR && inner->value && !list_breaks(inner->body) &&
           is_fixed(s, inner->first) && is_fixed(s, for_limit(inner));
}

static bool constant_stride(const struct polynomial *form, const struct variable *counter,
                            int64_t *factor)
{
    struct polynomial stride;
    if (!polynomial_stride(form, counter, &stride) || stride.count > 1 ||
        (stride.count && stride.monomials[0].count))
        return false;
    *factor = stride.count ? stride.monomials[0].coefficient : 0;
    return *factor >= -STEEPEST && *factor <= STEEPEST;
}

/* Fills in a premise's `low`, `high` and `slope`. Returns false if the value is not linear. */
static bool find_span(struct straightener *s, struct expr *value, struct premise *premise)
{
    struct kernel *kernel = s->kernel;
    struct polynomial form = polynomial_of(kernel, value);
    int64_t factor;
    if (!constant_stride(&form, s->loop->variable, &factor))
        return false;
    premise->slope = factor * s->loop->step->integer;
    premise->low = premise->high = polynomial_expr(kernel, &form);
    for (int i = 0; i < s->enclosing.count; i++) {
        const struct stmt *inner = s->enclosing.items[i];
        if (!constant_stride(&form, inner->variable, &factor))
            return false;
        int64_t short_of = inner->value->op != OP_LESS ? 0 : inner->descends ? 1 : -1;
        struct expr *ends[] = {
            wide(s, inner->first),
            ir_binary(kernel, OP_ADD, wide(s, for_limit(inner)), number(s, short_of))};
        bool falls = inner->descends != (factor < 0);
        premise->low = expr_replace(kernel, premise->low, inner->variable, ends[falls]);
        premise->high = expr_replace(kernel, premise->high, inner->variable, ends[!falls]);
    }
    return is_fixed(s, expr_replace(kernel, premise->low, s->loop->variable, number(s, 0)));
}

static bool same_premise(const struct premise *a, const struct premise *b)
{
    return a->kind == b->kind && a->slope == b->slope && a->least == b->least &&
           a->most == b->most && expr_equal(a->low, b->low) && expr_equal(a->high, b->high) &&
           (!a->divisor || expr_equal(a->divisor, b->divisor));
}

/* Returns null if it cannot be checked. */
static struct premise *assume(struct straightener *s, struct expr *value, struct premise premise,
                              premise_set *needs)
{
    if (!find_span(s, value, &premise))
        return NULL;
    int at = 0;
    while (at < s->premises.count && !same_premise(&s->premises.items[at], &premise))
        at++;
    if (at == MOST_PREMISES)
        return NULL;
    if (at == s->premises.count)
        PUSH(s->kernel->arena, s->premises, premise);
    *needs |= UINT64_C(1) << at;
    return &s->premises.items[at];
}

static bool assume_within(struct straightener *s, struct expr *value, int64_t least, int64_t most,
                          premise_set *needs)
{
    return assume(s, value, (struct premise){PREMISE_WITHIN, .least = least, .most = most}, needs);
}

static bool assume_in_type(struct straightener *s, struct expr *value, premise_set *needs)
{
    bool is_signed = type_is_signed(value->type);
    int64_t past = type_bytes(value->type) == 8 ? FAR : INT64_C(1) << (32 - is_signed);
    return assume_within(s, value, is_signed ? -past : 0, past - 1, needs);
}

static bool assume_unwrapped(struct straightener *s, struct expr *value, premise_set *needs)
{
    if (!is_linear(s->kernel, value))
        return true;
    for (int i = 0; i < value->operand_count; i++)
        if (!assume_unwrapped(s, value->operands[i], needs))
            return false;
    return !may_wrap(s->kernel, value) || assume_in_type(s, value, needs);
}

/* That an integer has the value of its polynomial. */
static bool assume_exact(struct straightener *s, struct expr *value, premise_set *needs)
{
    return value->stable && type_bytes(value->type) >= 4 && value->type != TYPE_TRUTH &&
           assume_unwrapped(s, value, needs) &&
           (type_bytes(value->type) < 8 || assume_in_type(s, value, needs));
}

static bool assume_truth(struct straightener *s, struct expr *test, bool holds, premise_set *needs)
{
    struct expr *left = test->operands[0], *right = test->operands[1];
    if (test->op == OP_NOT)
        return assume_truth(s, left, !holds, needs);
    if (test->op == (holds ? OP_AND : OP_OR))
        return assume_truth(s, left, holds, needs) && assume_truth(s, right, holds, needs);
    bool orders = test->op == OP_LESS || test->op == OP_LESS_EQUAL;
    if ((!orders && test->op != (holds ? OP_NOT_EQUAL : OP_EQUAL)) ||
        !assume_exact(s, left, needs) || !assume_exact(s, right, needs))
        return false;
    struct expr *gap = ir_binary(s->kernel, OP_SUBTRACT, wide(s, right), wide(s, left));
    int64_t least = test->op == OP_LESS;
    return !orders ? assume(s, gap, (struct premise){.kind = PREMISE_NOT_ZERO}, needs) != NULL
           : holds ? assume_within(s, gap, least, 2 * FAR, needs)
                   : assume_within(s, gap, -2 * FAR, least - 1, needs);
}

/* `a / n`, `a % n` or `a & (n - 1)`, for as long as the quotient stays. */
static struct expr *without_division(struct straightener *s, struct expr *expr, premise_set *needs)
{
    struct kernel *kernel = s->kernel;
    struct expr *dividend = expr->operands[0], *right = expr->operands[1];
    bool masks = expr->op == OP_BIT_AND;
    if (!is_fixed(s, right) || !assume_exact(s, dividend, needs) ||
        kernel->variables.count + 1 >= MAX_VARIABLES)
        return NULL;
    struct expr *divisor = ir_binary(kernel, OP_ADD, wide(s, right), number(s, masks));
    if (divisor->op == OP_CONSTANT && divisor->integer < LEAST_DIVISOR)
        return NULL;
    struct premise *premise = assume(
        s, dividend,
        (struct premise){masks ? PREMISE_HIGH_BITS : PREMISE_QUOTIENT, .divisor = divisor}, needs);
    if (!premise)
        return NULL;
    if (!premise->quotient)
        premise->quotient = new_variable(kernel, "quotient", TYPE_I64, VARIABLE_COUNTER);
    struct expr *quotient = ir_variable(kernel, premise->quotient);
    if (expr->op == OP_DIVIDE)
        return ir_cast(kernel, expr->type, quotient);
    if (!premise->multiple)
        premise->multiple = new_variable(kernel, "multiple", TYPE_I64, VARIABLE_COUNTER);
    return ir_binary(kernel, OP_SUBTRACT, dividend,
                     ir_cast(kernel, expr->type, ir_variable(kernel, premise->multiple)));
}

/* The usual side is one that moves with the counter, and of two such the simpler. */
static int usual_side(const struct straightener *s, const struct expr *select)
{
    const struct expr *yes = select->operands[1], *no = select->operands[2];
    bool moves[] = {expr_uses(yes, s->loop->variable), expr_uses(no, s->loop->variable)};
    if (moves[0] != moves[1])
        return moves[0] ? 1 : 2;
    return !moves[0] || yes->size == no->size ? 0 : yes->size < no->size ? 1 : 2;
}

static struct expr *straight_expr(struct straightener *s, struct expr *expr, bool in_offset,
                                  premise_set *needs)
{
    if (!expr_uses(expr, s->loop->variable))
        return expr;
    struct expr *operands[3] = {0}, *straight = NULL;
    premise_set each[3] = {0}, all = 0;
    for (int i = 0; i < expr->operand_count; i++) {
        operands[i] =
            straight_expr(s, expr->operands[i], in_offset || expr->op == OP_LOAD, &each[i]);
        all |= each[i];
    }
    struct expr *copy = ir_rebuild(s->kernel, expr, operands);
    copy->stable &= expr->stable;
    premise_set with = all;
    int side = copy->stable && in_offset && copy->op == OP_SELECT ? usual_side(s, copy) : 0;
    if (side) {
        with = each[0] | each[side];
        straight = assume_truth(s, operands[0], side == 1, &with) ? operands[side] : NULL;
    } else if (copy->stable && (copy->op == OP_DIVIDE || copy->op == OP_REMAINDER ||
                                (copy->op == OP_BIT_AND && in_offset))) {
        straight = without_division(s, copy, &with);
    }
    *needs |= straight ? with : all;
    return straight ? straight : copy;
}

/* The copies keep their liveness, since they use the same locals. */
static struct stmt *straight_list(struct straightener *s, const struct stmt *list,
                                  premise_set *needs)
{
    struct stmt *first = NULL, **link = &first;
    for (; list; list = list->next, link = &(*link)->next) {
        struct stmt *copy = *link = NEW(s->kernel->arena, struct stmt);
        *copy = *list;
        copy->lanes = NULL;
        for (int i = 0; i < COUNT(copy->exprs) && copy->kind != STMT_FOR; i++)
            if (copy->exprs[i])
                copy->exprs[i] =
                    straight_expr(s, copy->exprs[i], &copy->exprs[i] == &copy->offset, needs);
        int depth = s->enclosing.count;
        if (has_range(s, list))
            PUSH(s->kernel->arena, s->enclosing, list);
        copy->body = straight_list(s, list->body, needs);
        copy->other = straight_list(s, list->other, needs);
        s->enclosing.count = depth;
    }
    return first;
}

struct straight *straighten(struct kernel *kernel, struct stmt *loop)
{
    if (loop->step->integer < -STEEPEST || loop->step->integer > STEEPEST)
        return NULL;
    struct straightener s = {.kernel = kernel, .loop = loop, .moving = assigned_in(loop->body)};
    set_add(&s.moving, loop->variable);
    premise_set needs = 0;
    struct stmt *body = straight_list(&s, loop->body, &needs);
    if (!needs)
        return NULL;
    struct straight *straight = NEW(kernel->arena, struct straight);
    straight->loop = *loop;
    straight->loop.body = body;
    for (int i = 0; i < s.premises.count; i++)
        if (needs >> i & 1)
            PUSH(kernel->arena, straight->premises, s.premises.items[i]);
    return straight;
}
