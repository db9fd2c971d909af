#include "compiler/analysis/counted.h"

/* `if (!condition) break;` gives the condition. */
static struct expr *staying_condition(struct kernel *kernel, const struct stmt *stmt)
{
    if (!stmt || stmt->kind != STMT_IF || stmt->other || !stmt->body ||
        stmt->body->kind != STMT_BREAK)
        return NULL;
    struct expr *exit = stmt->value;
    if ((exit->op == OP_LESS || exit->op == OP_LESS_EQUAL) &&
        !type_is_float(exit->operands[0]->type))
        return ir_binary(kernel, exit->op == OP_LESS ? OP_LESS_EQUAL : OP_LESS, exit->operands[1],
                         exit->operands[0]);
    return ir_unary(kernel, OP_NOT, exit);
}

static struct variable *integer_variable(const struct expr *expr)
{
    if (expr->op == OP_CAST && !type_is_float(expr->type) &&
        type_bytes(expr->type) >= type_bytes(expr->operands[0]->type))
        expr = expr->operands[0];
    bool fits = expr->op == OP_VARIABLE && expr->type >= TYPE_I32 && expr->type <= TYPE_U64;
    return fits && expr->variable->kind == VARIABLE_LOCAL ? expr->variable : NULL;
}

/* The one assignment to `variable` in the loop, if every iteration that ends makes it. */
static struct stmt *only_update(struct kernel *kernel, struct stmt *loop, struct variable *variable)
{
    stmt_list all = all_stmts(kernel, loop->body);
    int count = 0;
    for (int i = 0; i < all.count; i++)
        count += all.items[i]->variable == variable;
    for (struct stmt *stmt = loop->body; stmt && count == 1; stmt = stmt->next)
        if (stmt->variable == variable)
            return stmt;
    return NULL;
}

/* From `v = v + step` or `v = v - step`: the step as an i64, taken in the variable's own width. */
static struct expr *step_of(struct kernel *kernel, const struct variable *variable,
                            const struct stmt *update)
{
    enum type narrow = type_signed_of_bytes(type_bytes(variable->type));
    struct expr *sum = update->value->op == OP_CAST ? update->value->operands[0] : update->value;
    if ((sum->op != OP_ADD && sum->op != OP_SUBTRACT) || type_is_float(sum->type))
        return NULL;
    int own = sum->op == OP_ADD && integer_variable(sum->operands[1]) == variable;
    if (integer_variable(sum->operands[own]) != variable)
        return NULL;

    struct expr *step = ir_cast(kernel, TYPE_I64, ir_cast(kernel, narrow, sum->operands[!own]));
    return sum->op == OP_ADD ? step : ir_unary(kernel, OP_NEGATE, step);
}

static void rename_before(struct kernel *kernel, struct stmt *list, const struct stmt *stop,
                          struct variable *old, struct expr *counter)
{
    for (; list != stop; list = list->next) {
        for (int i = 0; i < COUNT(list->exprs); i++)
            if (list->exprs[i])
                list->exprs[i] = expr_replace(kernel, list->exprs[i], old, counter);
        rename_before(kernel, list->body, NULL, old, counter);
        rename_before(kernel, list->other, NULL, old, counter);
    }
}

/* `side` is the operand of the comparison at `*exit` that may be the counter. */
static bool try_counter(struct kernel *kernel, struct stmt *loop, struct stmt **exit, int side)
{
    struct expr *condition = staying_condition(kernel, *exit);
    if (condition->op != OP_LESS && condition->op != OP_LESS_EQUAL)
        return false;
    struct variable *variable = integer_variable(condition->operands[side]);
    struct stmt *update = variable ? only_update(kernel, loop, variable) : NULL;
    if (!variable || !update)
        return false;
    struct expr *step = step_of(kernel, variable, update), *limit = condition->operands[!side];
    struct variable_set assigned = assigned_in(loop->body);
    if (!step || variable->reduction != REDUCE_NONE || expr_uses_any(step, &assigned) ||
        expr_may_trap(step) || expr_uses_any(limit, &assigned) ||
        (exit != &loop->body && expr_may_trap(limit)) ||
        (step->op == OP_CONSTANT && (side ? step->integer >= 0 : step->integer <= 0)))
        return false;

    loop->kind = STMT_FOR;
    loop->variable = new_variable(kernel, variable->name, variable->type, VARIABLE_COUNTER);
    struct expr *counter = ir_variable(kernel, loop->variable);
    loop->first = ir_variable(kernel, variable);
    loop->step = step;
    loop->update = update;
    loop->descends = side;
    loop->never_wraps =
        update->value->op != OP_CAST && type_is_signed(variable->type) && !kernel->signed_wraps;
    loop->value = expr_replace(kernel, condition, variable, counter);
    *exit = (*exit)->next;
    rename_before(kernel, loop->body, update->next, variable, counter);
    return true;
}

/* The tests that open a loop have no effects, so any of them may go first. */
static void try_loop(struct kernel *kernel, struct stmt *loop, const struct stmt *previous)
{
    struct stmt **exit = &loop->body;
    while (staying_condition(kernel, *exit) && !try_counter(kernel, loop, exit, 0) &&
           !try_counter(kernel, loop, exit, 1))
        exit = &(*exit)->next;
    if (loop->kind != STMT_FOR)
        return;
    if (previous && previous->variable == loop->first->variable &&
        !expr_uses(previous->value, previous->variable))
        loop->first = previous->value;
    for_estimate_trips(loop, for_limit(loop));
}

static void search(struct kernel *kernel, struct stmt *stmt)
{
    for (struct stmt *previous = NULL; stmt && !kernel_is_too_large(kernel);
         previous = stmt, stmt = stmt->next) {
        if (stmt->kind == STMT_LOOP)
            try_loop(kernel, stmt, previous);
        search(kernel, stmt->body);
        search(kernel, stmt->other);
    }
}

void find_counted_loops(struct kernel *kernel)
{
    search(kernel, kernel->body);
}
