#include "compiler/analysis/closed.h"

enum { LARGEST_DEFINITION = 160, LARGEST_INDEX = 48 };

/* `known` has a closed form, or null, for each variable. */

static struct expr *close_node(struct kernel *kernel, struct expr **known, struct expr *expr)
{
    struct expr *operands[3] = {0};
    bool opaque = type_is_float(expr->type) || expr->op == OP_LOAD;
    for (int i = 0; i < expr->operand_count; i++) {
        operands[i] = expr->operands[i]->closed;
        opaque |= type_is_float(operands[i]->type);
    }
    if (expr->op == OP_VARIABLE && expr->variable->kind == VARIABLE_LOCAL && !opaque)
        return known[expr->variable->id] ? known[expr->variable->id] : ir_any(kernel, expr->type);
    if (expr->op == OP_LOAD && !type_is_float(expr->type) && type_bytes(expr->type) >= 4 &&
        operands[0] && operands[0]->size <= LARGEST_INDEX)
        return ir_rebuild(kernel, &(struct expr){OP_ANY, expr->type, 1, .array = expr->array},
                          operands);
    if (opaque)
        return ir_any(kernel, expr->type);
    if (expr->op == OP_SHIFT_LEFT) { /* as a product it is linear in its left side */
        struct expr *factor =
            ir_binary(kernel, OP_SHIFT_LEFT, ir_integer(kernel, expr->type, 1), operands[1]);
        return ir_binary(kernel, OP_MULTIPLY, operands[0], factor);
    }
    return ir_rebuild(kernel, expr, operands);
}

static struct expr *annotate(struct kernel *kernel, struct expr **known, const struct expr *expr)
{
    struct expr *operands[3] = {0};
    for (int i = 0; i < expr->operand_count; i++)
        operands[i] = annotate(kernel, known, expr->operands[i]);
    struct expr *copy = ir_rebuild(kernel, expr, operands);
    copy->closed = close_node(kernel, known, copy);
    return copy;
}

static struct expr *if_small(struct expr *definition)
{
    return definition->size <= LARGEST_DEFINITION ? definition : NULL;
}

static void forget_assigned(struct kernel *kernel, struct expr **known, const struct stmt *list)
{
    struct variable_set assigned = assigned_in(list);
    for (int i = 0; i < kernel->variables.count; i++)
        if (set_has(&assigned, kernel->variables.items[i]))
            known[i] = NULL;
}

static void walk(struct kernel *kernel, struct expr **known, struct stmt *list);

static struct expr **copy_of(struct kernel *kernel, struct expr **known)
{
    struct expr **copy = NEW_ARRAY(kernel->arena, struct expr *, kernel->variables.count);
    for (int i = 0; i < kernel->variables.count; i++)
        copy[i] = known[i];
    return copy;
}

static void walk_branches(struct kernel *kernel, struct expr **known, struct stmt *choice)
{
    struct expr **other = copy_of(kernel, known);
    walk(kernel, known, choice->body);
    walk(kernel, other, choice->other);
    for (int i = 0; i < kernel->variables.count; i++) {
        if (known[i] == other[i])
            continue;
        enum type type = kernel->variables.items[i]->type;
        struct expr *either =
            ir_select(kernel, choice->value->closed, known[i] ? known[i] : ir_any(kernel, type),
                      other[i] ? other[i] : ir_any(kernel, type));

        /* Kernels may evaluate a stable form, which would lift a division out of its guard. */
        if (either->op == OP_SELECT && expr_may_trap(either))
            either->stable = false;
        known[i] = if_small(either);
    }
}

static bool is_own_or_counter(struct expr *value, const struct variable *variable,
                              const struct stmt *loop)
{
    if (value->op == OP_SELECT)
        return is_own_or_counter(value->operands[1], variable, loop) &&
               is_own_or_counter(value->operands[2], variable, loop);
    return value->variable == variable || value->variable == loop->variable;
}

/* A search leaves its result as it was, or at one of its counter's values: `if (...) best = k`. So
 * `a[best]` has bounds, and this gives them; null for any other variable. */
static struct expr *after_search(struct kernel *kernel, struct stmt *loop, stmt_list body,
                                 const struct variable *variable, struct expr *before)
{
    if (!before || loop->kind != STMT_FOR || !loop->value || loop->descends ||
        loop->value->op != OP_LESS || variable->type != for_limit(loop)->type)
        return NULL;
    struct expr *first = loop->first->closed, *limit = for_limit(loop)->closed;
    for (int i = 0; i < body.count; i++)
        if (body.items[i]->variable == variable &&
            !is_own_or_counter(body.items[i]->value, variable, loop))
            return NULL;
    if (!first->stable || !limit->stable || first->type != limit->type ||
        loop->variable->type != limit->type)
        return NULL;
    enum type natural = type_bytes(limit->type) == 8 ? TYPE_U64 : TYPE_U32;
    struct expr *trips = ir_cast(kernel, natural, ir_binary(kernel, OP_SUBTRACT, limit, first));
    struct expr *trip = ir_binary(kernel, OP_REMAINDER, ir_any(kernel, natural), trips);
    return if_small(
        ir_select(kernel, ir_any(kernel, TYPE_TRUTH), before,
                  ir_binary(kernel, OP_ADD, first, ir_cast(kernel, limit->type, trip))));
}

static void walk_loop(struct kernel *kernel, struct expr **known, struct expr **before,
                      struct stmt *loop)
{
    walk(kernel, known, loop->body);
    struct variable_set assigned = assigned_in(loop->body);
    stmt_list body = all_stmts(kernel, loop->body);
    for (int i = 0; i < kernel->variables.count; i++)
        if (set_has(&assigned, kernel->variables.items[i]))
            known[i] = after_search(kernel, loop, body, kernel->variables.items[i], before[i]);
}

static void walk(struct kernel *kernel, struct expr **known, struct stmt *list)
{
    for (struct stmt *stmt = list; stmt; stmt = stmt->next) {
        struct expr *first = stmt->first ? annotate(kernel, known, stmt->first) : NULL;
        struct expr **before = stmt_is_loop(stmt) ? copy_of(kernel, known) : NULL;
        if (before)
            forget_assigned(kernel, known, stmt->body);
        for (int i = 0; i < COUNT(stmt->exprs); i++)
            if (stmt->exprs[i])
                stmt->exprs[i] = annotate(kernel, known, stmt->exprs[i]);
        stmt->first = first;

        if (stmt->kind == STMT_ASSIGN) {
            known[stmt->variable->id] = if_small(stmt->value->closed);
        } else if (stmt->kind == STMT_IF) {
            walk_branches(kernel, known, stmt);
        } else if (before) {
            walk_loop(kernel, known, before, stmt);
        }
    }
}

void find_closed_forms(struct kernel *kernel)
{
    walk(kernel, NEW_ARRAY(kernel->arena, struct expr *, kernel->variables.count), kernel->body);
}
