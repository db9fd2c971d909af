/* Narrows the counters' ranges by a guard or a loop's condition. What cannot be expressed so
 * leaves the context inexact. */
#include "base/common.h"
#include "memory/form.h"

static void require_natural(struct context *context, const struct form *form)
{
    struct interval range;
    if (!form_range(form, context, &range)) {
        context->exact = false;
        return;
    }
    context->empty |= range.high < 0;
    if (range.low >= 0 || context->empty)
        return;

    /* Each counter may give up only what the others, at their best, have to spare. */
    int counters = 0;
    for (int k = 0; k < context->depth; k++) {
        struct interval *trips = &context->counters[k].trips;
        int64_t stride = form->strides[k];
        counters += stride && trips->low < trips->high;
        if (stride > 0)
            trips->low = MAX(trips->low, trips->high - range.high / stride);
        else if (stride < 0)
            trips->high = MIN(trips->high, trips->low + range.high / -stride);
    }
    context->exact &= counters <= 1 && form->rest.low == form->rest.high;
    if (counters > 1 && context->constraint_count < MAX_CONSTRAINTS)
        context->constraints[context->constraint_count++] = *form;
}

/* left + margin <= right */
void assume_at_most(struct evaluation *evaluation, struct context *context, int left, int right,
                    int margin)
{
    const struct yoke_term *small = &evaluation->terms[left], *large = &evaluation->terms[right];
    if (context->empty || evaluation->invalid)
        return;
    if (small->op == YOKE_TERM_MAX || large->op == YOKE_TERM_MIN) {
        for (int i = 0; i < 2; i++)
            assume_at_most(evaluation, context,
                           small->op == YOKE_TERM_MAX ? small->operands[i] : left,
                           small->op == YOKE_TERM_MAX ? right : large->operands[i], margin);
        return;
    }
    struct form low = evaluate(evaluation, context, left),
                high = evaluate(evaluation, context, right);
    struct form gap = form_sum(&high, &low, -1), spare = form_between(margin, margin);
    gap = form_sum(&gap, &spare, -1);
    require_natural(context, &gap);
}

/* `i != 0` narrows a range only at one of its ends. */
static void assume_unequal(struct evaluation *evaluation, struct context *context, int left,
                           int right)
{
    struct form a = evaluate(evaluation, context, left), b = evaluate(evaluation, context, right);
    struct form difference = form_sum(&a, &b, -1);
    struct interval gap;
    if (!form_range(&difference, context, &gap) || (gap.low < 0 && gap.high > 0))
        context->exact = false;
    else if (gap.low == 0)
        assume_at_most(evaluation, context, right, left, 1);
    else if (gap.high == 0)
        assume_at_most(evaluation, context, left, right, 1);
}

/* A choice with the wrong constant on one side, as && and || make, must take the other. */
static bool assume_choice(struct evaluation *evaluation, struct context *context,
                          const struct yoke_term *term, bool truth)
{
    for (int side = 1; side <= 2; side++) {
        const struct yoke_term *fixed = &evaluation->terms[term->operands[side]];
        if (fixed->op == YOKE_TERM_CONSTANT && (fixed->value != 0) != truth) {
            assume(evaluation, context, term->operands[0], side == 2);
            assume(evaluation, context, term->operands[3 - side], truth);
            return true;
        }
    }
    return false;
}

void assume(struct evaluation *evaluation, struct context *context, int index, bool truth)
{
    const struct yoke_term *term = &evaluation->terms[index];
    int left = term->operands[0], right = term->operands[1];
    if (context->empty)
        return;
    if (term->op == YOKE_TERM_NOT) {
        assume(evaluation, context, left, !truth);
    } else if (term->op == YOKE_TERM_LESS) {
        assume_at_most(evaluation, context, truth ? left : right, truth ? right : left, truth);
    } else if (term->op == YOKE_TERM_EQUAL && truth) {
        assume_at_most(evaluation, context, left, right, 0);
        assume_at_most(evaluation, context, right, left, 0);
    } else if (term->op == YOKE_TERM_EQUAL) {
        assume_unequal(evaluation, context, left, right);
    } else if (term->op != YOKE_TERM_SELECT || !assume_choice(evaluation, context, term, truth)) {
        struct form value = evaluate(evaluation, context, index);
        context->exact &= form_is_constant(&value);
        context->empty |= form_is_constant(&value) && (value.rest.low != 0) != truth;
    }
}
