/* Lowers &&, || and ?:, whose later operands C may skip. They stay expressions when evaluating
 * them anyway is safe and cheap, and otherwise become an IF. */
#include "compiler/front/lower.h"
#include "compiler/ir/math.h"

struct arm {
    struct stmt *effects, **tail;
    struct expr *value;
};

static void lower_arm(struct lowering *lower, struct arm *arm, CXCursor expression, bool as_truth)
{
    struct stmt **outer = lower->tail;
    arm->effects = NULL;
    lower->tail = &arm->effects;
    arm->value = as_truth ? lower_condition(lower, expression) : lower_number(lower, expression);
    arm->tail = lower->tail;
    lower->tail = outer;
}

static bool contains(const struct expr *whole, const struct expr *part)
{
    for (int i = 0; i < whole->operand_count && whole->size > part->size; i++)
        if (contains(whole->operands[i], part))
            return true;
    return expr_equal(whole, part);
}

/* What the condition has already evaluated is free, as in `a[i] > m ? a[i] : m`. */
static bool is_free(const struct expr *expr, const struct expr *condition)
{
    if (expr->op == OP_LOAD || expr_divides_unsafely(expr) ||
        (expr->op == OP_CALL && !expr->function->exact))
        return contains(condition, expr);
    for (int i = 0; i < expr->operand_count; i++)
        if (!is_free(expr->operands[i], condition))
            return false;
    return true;
}

static struct expr *branch(struct lowering *lower, struct expr *condition, struct arm *yes,
                           struct arm *no)
{
    struct variable *result =
        new_variable(lower->kernel, "choice", yes->value->type, VARIABLE_LOCAL);
    *yes->tail = new_assign(lower->kernel, lower->line, result, yes->value);
    *no->tail = new_assign(lower->kernel, lower->line, result, no->value);
    struct stmt *choice = new_if(lower->kernel, lower->line, condition, yes->effects);
    choice->other = no->effects;
    append(lower, choice);
    return ir_variable(lower->kernel, result);
}

/* In `all = all && a[i]`, which operands are skipped already depends on the thread count. */
static bool tests_reduction(const struct expr *condition)
{
    const struct variable *variable =
        condition->op == OP_NOT_EQUAL ? condition->operands[0]->variable : NULL;
    return variable && variable->reduction != REDUCE_NONE;
}

struct expr *lower_logical(struct lowering *lower, bool is_and, CXCursor left, CXCursor right)
{
    struct expr *condition = lower_condition(lower, left);
    struct arm rest,
        skip = {.tail = &skip.effects, .value = ir_integer(lower->kernel, TYPE_TRUTH, !is_and)};
    lower_arm(lower, &rest, right, true);
    bool for_reduction = tests_reduction(condition) && !expr_has_op(rest.value, OP_DIVIDE) &&
                         !expr_has_op(rest.value, OP_REMAINDER);
    if (!rest.effects && (for_reduction || is_free(rest.value, condition)))
        return ir_binary(lower->kernel, is_and ? OP_AND : OP_OR, condition, rest.value);
    return is_and ? branch(lower, condition, &rest, &skip) : branch(lower, condition, &skip, &rest);
}

struct expr *lower_conditional(struct lowering *lower, CXCursor expression)
{
    cursor_list parts = cursor_children(lower->arena, expression);
    struct expr *condition = lower_condition(lower, parts.items[0]);
    struct arm yes, no;
    lower_arm(lower, &yes, parts.items[1], false);
    lower_arm(lower, &no, parts.items[2], false);
    yes.value = convert(lower, yes.value, clang.getCursorType(expression));
    no.value = convert(lower, no.value, clang.getCursorType(expression));
    if (!yes.effects && !no.effects && is_free(yes.value, condition) &&
        is_free(no.value, condition))
        return ir_select(lower->kernel, condition, yes.value, no.value);
    return branch(lower, condition, &yes, &no);
}
