#include "memory/form.h"

#include "base/common.h"
#include "memory/inequalities.h"

enum { MOST_STEPS = 1 << 20 };

static const struct form UNKNOWN = {0};

struct form form_between(int64_t low, int64_t high)
{
    return (struct form){.known = -FORM_LIMIT <= low && high <= FORM_LIMIT, .rest = {low, high}};
}

/* a + scale * b, unless that is out of bounds */
static bool add_scaled(int64_t a, int64_t b, int64_t scale, int64_t *sum)
{
    return !__builtin_mul_overflow(b, scale, &b) && !__builtin_add_overflow(a, b, sum) &&
           -FORM_LIMIT <= *sum && *sum <= FORM_LIMIT;
}

static bool widen(struct interval *sum, struct interval more, int64_t scale)
{
    return add_scaled(sum->low, scale < 0 ? more.high : more.low, scale, &sum->low) &&
           add_scaled(sum->high, scale < 0 ? more.low : more.high, scale, &sum->high);
}

struct form form_sum(const struct form *a, const struct form *b, int64_t scale)
{
    struct form sum = *a;
    sum.known = a->known && b->known && widen(&sum.rest, b->rest, scale);
    for (int k = 0; k < YOKE_MAX_DEPTH && sum.known; k++)
        if (b->strides[k])
            sum.known = add_scaled(a->strides[k], b->strides[k], scale, &sum.strides[k]);
    return sum;
}

bool form_is_constant(const struct form *form)
{
    for (int k = 0; k < YOKE_MAX_DEPTH; k++)
        if (form->strides[k])
            return false;
    return form->known && form->rest.low == form->rest.high;
}

bool form_range(const struct form *form, const struct context *context, struct interval *range)
{
    *range = form->rest;
    for (int k = 0; k < context->depth && form->known; k++)
        if (form->strides[k] && !widen(range, context->counters[k].trips, form->strides[k]))
            return false;
    return form->known;
}

/* As form_range, and no wider than the constraints on the same sum of counters allow: under
 * `y + dy >= 0`, neither counter's own range shows that the sum is never negative. */
static bool constrained_range(const struct form *form, const struct context *context,
                              struct interval *range)
{
    if (!form_range(form, context, range))
        return false;
    for (int i = 0; i < context->constraint_count; i++) {
        const struct form *natural = &context->constraints[i];
        bool along = true, against = true;
        for (int k = 0; k < YOKE_MAX_DEPTH; k++) {
            along &= form->strides[k] == natural->strides[k];
            against &= form->strides[k] == -natural->strides[k];
        }
        if (along)
            range->low = MIN(MAX(range->low, form->rest.low - natural->rest.high), range->high);
        if (against)
            range->high = MAX(MIN(range->high, form->rest.high + natural->rest.high), range->low);
    }
    return true;
}

struct interval term_limits(const struct yoke_term *term)
{
    if (term->bits == 64)
        return (struct interval){term->flags & YOKE_TERM_SIGNED ? -FORM_LIMIT : 0, FORM_LIMIT};
    int64_t count = INT64_C(1) << term->bits, low = term->flags & YOKE_TERM_SIGNED ? -count / 2 : 0;
    return (struct interval){low, low + count - 1};
}

static struct form any_of(const struct yoke_term *term)
{
    struct interval limits = term_limits(term);
    return term->bits == 64 ? UNKNOWN : form_between(limits.low, limits.high);
}

static struct form product(struct interval a, struct interval b)
{
    struct interval low = {0, 0}, high = {0, 0};
    if (!widen(&low, a, b.low) || !widen(&high, a, b.high))
        return UNKNOWN;
    return form_between(MIN(low.low, high.low), MAX(low.high, high.high));
}

static struct form quotient(struct interval a, struct interval b)
{
    if (b.low <= 0)
        return UNKNOWN;
    return form_between(a.low / (a.low < 0 ? b.low : b.high),
                        a.high / (a.high < 0 ? b.high : b.low));
}

static int64_t ones_up_to(int64_t value)
{
    return value ? (int64_t)(UINT64_MAX >> __builtin_clzll((uint64_t)value)) : 0;
}

/* Two operands, each with its range if it has one. */
struct pair {
    struct form forms[2];
    struct interval ranges[2];
    bool known[2];
};

static struct form remainder_of(const struct yoke_term *term, const struct pair *pair)
{
    struct interval a = pair->ranges[0], b = pair->ranges[1];
    if (!pair->known[1] || b.low <= 0)
        return UNKNOWN;
    if (!pair->known[0])
        return form_between(term->flags & YOKE_TERM_SIGNED ? 1 - b.high : 0, b.high - 1);
    if (b.low == b.high && a.low >= 0 && a.low / b.low == a.high / b.low) {
        struct form whole = form_between(a.low / b.low, a.low / b.low);
        return form_sum(&pair->forms[0], &whole, -b.low);
    }
    return form_between(a.low < 0 ? 1 - b.high : 0, b.high - 1);
}

static struct form shifted(const struct yoke_term *term, const struct pair *pair)
{
    struct interval a = pair->ranges[0], by = pair->ranges[1];
    if (!pair->known[1] || by.low < 0 || by.high > 61)
        return UNKNOWN;
    if (term->op == YOKE_TERM_SHIFT_LEFT)
        return pair->known[0]
                   ? product(a, (struct interval){INT64_C(1) << by.low, INT64_C(1) << by.high})
                   : UNKNOWN;
    if (pair->known[0])
        return form_between(a.low >> (a.low < 0 ? by.low : by.high),
                            a.high >> (a.high < 0 ? by.high : by.low));
    return term->flags & YOKE_TERM_SIGNED || by.low < 3
               ? UNKNOWN
               : form_between(0, (int64_t)(UINT64_MAX >> by.low));
}

static struct form bitwise(const struct yoke_term *term, const struct pair *pair)
{
    struct interval a = pair->ranges[0], b = pair->ranges[1];
    bool a_natural = pair->known[0] && a.low >= 0, b_natural = pair->known[1] && b.low >= 0;
    if (pair->known[0] && pair->known[1] && a.low == a.high && b.low == b.high) {
        int64_t bits = term->op == YOKE_TERM_BIT_AND  ? a.low & b.low
                       : term->op == YOKE_TERM_BIT_OR ? a.low | b.low
                                                      : a.low ^ b.low;
        return form_between(bits, bits);
    }
    if (term->op == YOKE_TERM_BIT_AND && (a_natural || b_natural))
        return form_between(0,
                            MIN(a_natural ? a.high : FORM_LIMIT, b_natural ? b.high : FORM_LIMIT));
    return a_natural && b_natural ? form_between(0, ones_up_to(a.high | b.high)) : UNKNOWN;
}

/* Those that go by the sign of the operands' difference. */
static struct form compared(const struct yoke_term *term, const struct context *context,
                            const struct pair *pair)
{
    struct form difference = form_sum(&pair->forms[0], &pair->forms[1], -1);
    struct interval gap, a = pair->ranges[0], b = pair->ranges[1];
    if (!form_range(&difference, context, &gap))
        return UNKNOWN;
    if (term->op == YOKE_TERM_LESS)
        return form_between(gap.high < 0, gap.low < 0);
    if (term->op == YOKE_TERM_EQUAL)
        return form_between(!gap.low && !gap.high, gap.low <= 0 && gap.high >= 0);
    bool least = term->op == YOKE_TERM_MIN;
    if (gap.high <= 0 || gap.low >= 0)
        return pair->forms[least != (gap.high <= 0)];
    return least ? form_between(MIN(a.low, b.low), MIN(a.high, b.high))
                 : form_between(MAX(a.low, b.low), MAX(a.high, b.high));
}

static struct form binary(struct evaluation *evaluation, const struct context *context,
                          const struct yoke_term *term)
{
    struct pair pair;
    for (int i = 0; i < 2; i++)
        pair.forms[i] = evaluate(evaluation, context, term->operands[i]);
    if (term->op == YOKE_TERM_ADD || term->op == YOKE_TERM_SUBTRACT)
        return form_sum(&pair.forms[0], &pair.forms[1], term->op == YOKE_TERM_ADD ? 1 : -1);
    for (int i = 0; i < 2; i++) {
        if (term->op == YOKE_TERM_MULTIPLY && form_is_constant(&pair.forms[i]))
            return form_sum(&(struct form){.known = true}, &pair.forms[!i], pair.forms[i].rest.low);
        pair.known[i] = constrained_range(&pair.forms[i], context, &pair.ranges[i]);
    }
    bool known = pair.known[0] && pair.known[1];
    switch (term->op) {
    case YOKE_TERM_MULTIPLY:
        return known ? product(pair.ranges[0], pair.ranges[1]) : UNKNOWN;
    case YOKE_TERM_DIVIDE:
        return known ? quotient(pair.ranges[0], pair.ranges[1]) : UNKNOWN;
    case YOKE_TERM_REMAINDER:
        return remainder_of(term, &pair);
    case YOKE_TERM_SHIFT_LEFT:
    case YOKE_TERM_SHIFT_RIGHT:
        return shifted(term, &pair);
    case YOKE_TERM_BIT_AND:
    case YOKE_TERM_BIT_OR:
    case YOKE_TERM_BIT_XOR:
        return bitwise(term, &pair);
    default:
        return known ? compared(term, context, &pair) : UNKNOWN;
    }
}

/* Each side is evaluated where its condition holds, so `i > 0 ? i - 1 : 0` is never -1. */
static struct form selected(struct evaluation *evaluation, const struct context *context,
                            const struct yoke_term *term)
{
    struct form sides[2];
    struct interval ranges[2];
    bool reached[2], known = true;
    for (int i = 0; i < 2; i++) {
        struct context narrowed = *context;
        assume(evaluation, &narrowed, term->operands[0], i == 0);
        reached[i] = !narrowed.empty;
        sides[i] = reached[i] ? evaluate(evaluation, &narrowed, term->operands[1 + i]) : UNKNOWN;
        known &= constrained_range(&sides[i], &narrowed, &ranges[i]);
    }
    if (!reached[0] || !reached[1])
        return sides[reached[1]];
    return known ? form_between(MIN(ranges[0].low, ranges[1].low),
                                MAX(ranges[0].high, ranges[1].high))
                 : UNKNOWN;
}

/* The scan takes in every aligned element that the address may have, and perhaps others. */
static struct form loaded(struct evaluation *evaluation, const struct context *context,
                          const struct yoke_term *term)
{
    if (!evaluation->reader)
        return UNKNOWN;
    struct form offset = evaluate(evaluation, context, term->operands[0]);
    struct interval at, range;
    int64_t base = evaluation->arguments[term->value].integer, bytes = term->bits == 64 ? 8 : 4;
    int64_t stride = offset.rest.low == offset.rest.high ? 0 : bytes;
    if (!form_range(&offset, context, &at) || base <= 0 || base > FORM_LIMIT)
        return UNKNOWN;
    for (int k = 0; k < context->depth; k++)
        stride = greatest_divisor(stride, offset.strides[k]);
    stride = stride ? stride : bytes;
    int extent = evaluation->arrays[term->value].extent;
    if (extent >= 0) {
        at.low += MAX(ceiling_divide(-at.low, stride), 0) * stride;
        at.high = MIN(at.high, evaluation->arguments[extent].integer - bytes);
    }
    struct scan scan = {base + at.low, stride, (at.high - at.low) / stride + 1, (int)bytes,
                        term->flags & YOKE_TERM_SIGNED};
    if (at.low > at.high || scan.address % bytes || stride % bytes ||
        !evaluation->reader(&scan, &range))
        return UNKNOWN;
    return form_between(range.low, range.high);
}

static struct form unbounded_value(struct evaluation *evaluation, const struct context *context,
                                   const struct yoke_term *term)
{
    struct form form;
    switch (term->op) {
    case YOKE_TERM_CONSTANT:
        return form_between(term->value, term->value);
    case YOKE_TERM_ARGUMENT:
        return form_between(evaluation->arguments[term->value].integer,
                            evaluation->arguments[term->value].integer);
    case YOKE_TERM_COUNTER:
        form = form_between(context->counters[term->value].origin,
                            context->counters[term->value].origin);
        form.strides[term->value] = context->counters[term->value].step;
        return context->counters[term->value].known ? form : UNKNOWN;
    case YOKE_TERM_ANY:
        return UNKNOWN;
    case YOKE_TERM_LOAD:
        return loaded(evaluation, context, term);
    case YOKE_TERM_CAST:
        return evaluate(evaluation, context, term->operands[0]);
    case YOKE_TERM_NOT:
        form = evaluate(evaluation, context, term->operands[0]);
        return form_is_constant(&form) ? form_between(!form.rest.low, !form.rest.low) : UNKNOWN;
    case YOKE_TERM_SELECT:
        return selected(evaluation, context, term);
    default:
        return binary(evaluation, context, term);
    }
}

/* A value that may not fit its type could have wrapped to anything, except in an address: there
 * it either cannot wrap or must not. */
struct form evaluate(struct evaluation *evaluation, const struct context *context, int index)
{
    const struct yoke_term *term = &evaluation->terms[index];
    if (++evaluation->steps > MOST_STEPS) {
        evaluation->invalid = true;
        return UNKNOWN;
    }
    struct form form = unbounded_value(evaluation, context, term);
    if ((term->flags & (YOKE_TERM_EXACT | YOKE_TERM_WRAPS)) == YOKE_TERM_EXACT)
        return form;
    struct interval range, limits = term_limits(term);
    if (form_range(&form, context, &range) && limits.low <= range.low && range.high <= limits.high)
        return form;
    evaluation->invalid |= (term->flags & YOKE_TERM_WRAPS) != 0;
    return any_of(term);
}
