#include "compiler/analysis/reduction.h"

#include "compiler/ir/math.h"

static bool joins(enum reduction reduction, enum op op)
{
    switch (reduction) {
    case REDUCE_ADD:
        return op == OP_ADD || op == OP_SUBTRACT;
    case REDUCE_MULTIPLY:
        return op == OP_MULTIPLY;
    case REDUCE_BIT_AND:
        return op == OP_BIT_AND;
    case REDUCE_BIT_OR:
        return op == OP_BIT_OR;
    case REDUCE_BIT_XOR:
        return op == OP_BIT_XOR;
    case REDUCE_AND:
        return op == OP_AND;
    case REDUCE_OR:
        return op == OP_OR;
    default:
        return false;
    }
}

/* Integers may pass through any type as wide as their own, since the arithmetic is modular. */
static bool keeps_sum(const struct expr *expr, const struct variable *variable, bool logical)
{
    if (logical)
        return expr->op == OP_CAST
                   ? expr->operands[0]->type == TYPE_TRUTH ||
                         type_holds(expr->type, expr->operands[0]->type)
                   : expr->op == OP_NOT_EQUAL && expr->operands[1]->op == OP_CONSTANT &&
                         !expr->operands[1]->integer && expr->operands[1]->real == 0;
    return expr->op == OP_CAST && type_is_float(expr->type) == type_is_float(variable->type) &&
           type_bytes(expr->type) >= type_bytes(variable->type);
}

/* Whether `expr` is the variable, joined with terms that do not use it. */
static bool accumulates(const struct expr *expr, const struct variable *variable,
                        enum reduction reduction)
{
    if (keeps_sum(expr, variable, reduction == REDUCE_AND || reduction == REDUCE_OR))
        return accumulates(expr->operands[0], variable, reduction);
    if (!joins(reduction, expr->op))
        return expr->variable == variable;
    int own = expr->op != OP_SUBTRACT && expr_uses(expr->operands[1], variable);
    return !expr_uses(expr->operands[!own], variable) &&
           accumulates(expr->operands[own], variable, reduction);
}

/* Converting an extreme must keep its order. */
static bool is_candidate(struct expr *expr, const struct variable *variable)
{
    return !expr_uses(expr, variable) &&
           (type_holds(variable->type, expr->type) ||
            (type_is_float(variable->type) && type_is_float(expr->type)));
}

static struct expr *unrounded(struct expr *expr)
{
    expr = expr_unwidened(expr);
    bool rounds =
        expr->op == OP_CAST && type_is_float(expr->type) && type_is_float(expr->operands[0]->type);
    return rounds ? expr_unwidened(expr->operands[0]) : expr;
}

/* Whether `condition ? yes : no` is the lesser or the greater of the variable and something else.
 * A null `no` stands for the variable. */
static bool picks(const struct expr *condition, struct expr *yes, struct expr *no,
                  const struct variable *variable, enum reduction reduction)
{
    if (condition->op != OP_LESS && condition->op != OP_LESS_EQUAL)
        return false;
    struct expr *taken = unrounded(condition->operands[reduction == REDUCE_MAX]);
    struct expr *left = unrounded(condition->operands[reduction != REDUCE_MAX]);
    if (!expr_equal(taken, unrounded(yes)) ||
        (no ? !expr_equal(left, unrounded(no)) : left->variable != variable))
        return false;
    return taken->variable == variable
               ? is_candidate(left, variable)
               : left->variable == variable && is_candidate(taken, variable);
}

static bool keeps_extreme(struct expr *value, const struct variable *variable,
                          enum reduction reduction)
{
    if (value->op == OP_CAST &&
        type_is_float(value->type) == type_is_float(value->operands[0]->type))
        value = value->operands[0];
    if (value->op == OP_SELECT)
        return picks(value->operands[0], value->operands[1], value->operands[2], variable,
                     reduction);
    if (value->function != math_find(reduction == REDUCE_MIN ? "fmin" : "fmax") ||
        !type_is_float(variable->type))
        return false;
    int own = expr_uses(value->operands[1], variable);
    return expr_unwidened(value->operands[own])->variable == variable &&
           !expr_uses(value->operands[!own], variable);
}

static bool is_update(struct expr *value, const struct variable *variable, enum reduction reduction)
{
    if (reduction == REDUCE_MIN || reduction == REDUCE_MAX)
        return keeps_extreme(value, variable, reduction);

    /* `found = 1` and `all = 0` */
    if (value->op == OP_CONSTANT && !type_is_float(value->type))
        return reduction == REDUCE_OR
                   ? value->integer == 1
                   : !value->integer && (reduction == REDUCE_AND || reduction == REDUCE_BIT_AND);
    return accumulates(value, variable, reduction);
}

/* `if (x > most) most = x;` */
static bool is_guarded_extreme(const struct stmt *stmt, const struct variable *variable,
                               enum reduction reduction)
{
    const struct stmt *only = stmt->body;
    if (stmt->kind != STMT_IF || stmt->other || !only || only->next || only->variable != variable ||
        (reduction != REDUCE_MIN && reduction != REDUCE_MAX))
        return false;
    const struct expr *condition = stmt->value;
    if (condition->op == OP_AND) {
        int own = expr_uses(condition->operands[1], variable);
        if (expr_uses(condition->operands[!own], variable))
            return false;
        condition = condition->operands[own];
    }
    struct expr *value = only->value;
    if (value->op == OP_CAST && type_holds(value->type, expr_unwidened(value->operands[0])->type))
        value = value->operands[0];
    return picks(condition, value, NULL, variable, reduction);
}

bool only_reduces(struct stmt *list, const struct variable *variable, enum reduction reduction)
{
    for (; list; list = list->next) {
        if (is_guarded_extreme(list, variable, reduction))
            continue;
        if (list->variable == variable) {
            if (!is_update(list->value, variable, reduction))
                return false;
            continue;
        }
        for (int i = 0; i < COUNT(list->exprs); i++)
            if (list->exprs[i] && expr_uses(list->exprs[i], variable))
                return false;
        if (!only_reduces(list->body, variable, reduction) ||
            !only_reduces(list->other, variable, reduction))
            return false;
    }
    return true;
}

/* && and || are left out: merging turns any true value into 1, even after no iteration. */
enum reduction reduction_in(struct stmt *list, const struct variable *variable)
{
    for (enum reduction reduction = REDUCE_ADD; reduction <= REDUCE_MAX; reduction++)
        if (reduction != REDUCE_AND && reduction != REDUCE_OR &&
            only_reduces(list, variable, reduction))
            return reduction;
    return REDUCE_NONE;
}

struct expr *added_term(const struct stmt *assign)
{
    const struct expr *value = assign->value;
    if (value->op != OP_ADD && value->op != OP_SUBTRACT)
        return NULL;
    int own = value->op == OP_ADD && value->operands[1]->variable == assign->variable;
    struct expr *term = value->operands[!own];
    return value->operands[own]->variable == assign->variable && !expr_uses(term, assign->variable)
               ? term
               : NULL;
}

bool adds_once(struct kernel *kernel, struct stmt *list, const struct variable *variable)
{
    stmt_list all = all_stmts(kernel, list);
    int updates = 0;
    for (int i = 0; i < all.count; i++) {
        const struct stmt *stmt = all.items[i];
        struct variable_set inner = assigned_in(stmt_is_loop(stmt) ? stmt->body : NULL);
        if (set_has(&inner, variable) || (stmt->variable == variable && !added_term(stmt)))
            return false;
        updates += stmt->variable == variable;
    }
    return updates == 1 && only_reduces(list, variable, REDUCE_ADD);
}
