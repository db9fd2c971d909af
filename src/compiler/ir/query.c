#include "compiler/ir/query.h"

#include <math.h>

bool set_join(struct variable_set *set, const struct variable_set *more)
{
    uint64_t added = 0;
    for (int i = 0; i < COUNT(set->words); i++) {
        added |= more->words[i] & ~set->words[i];
        set->words[i] |= more->words[i];
    }
    return added;
}

bool expr_equal(const struct expr *a, const struct expr *b)
{
    if (a->op != b->op || a->op == OP_ANY || a->type != b->type || a->size != b->size ||
        a->integer != b->integer || a->real != b->real || signbit(a->real) != signbit(b->real) ||
        a->variable != b->variable || a->array != b->array || a->function != b->function)
        return false;
    for (int i = 0; i < a->operand_count; i++)
        if (!expr_equal(a->operands[i], b->operands[i]))
            return false;
    return true;
}

bool expr_is_invariant(const struct expr *expr)
{
    for (int i = 0; i < expr->operand_count; i++)
        if (!expr_is_invariant(expr->operands[i]))
            return false;
    return expr->stable && (!expr->variable || expr->variable->kind == VARIABLE_ARGUMENT);
}

bool expr_has_op(const struct expr *expr, enum op op)
{
    for (int i = 0; i < expr->operand_count; i++)
        if (expr_has_op(expr->operands[i], op))
            return true;
    return expr->op == op;
}

bool expr_uses(const struct expr *expr, const struct variable *variable)
{
    for (int i = 0; i < expr->operand_count; i++)
        if (expr_uses(expr->operands[i], variable))
            return true;
    return expr->variable == variable;
}

bool expr_uses_any(const struct expr *expr, const struct variable_set *set)
{
    for (int i = 0; i < expr->operand_count; i++)
        if (expr_uses_any(expr->operands[i], set))
            return true;
    return expr->variable && set_has(set, expr->variable);
}

void expr_add_uses(const struct expr *expr, struct variable_set *set)
{
    for (int i = 0; i < expr->operand_count; i++)
        expr_add_uses(expr->operands[i], set);
    if (expr->variable)
        set_add(set, expr->variable);
}

bool expr_divides_unsafely(const struct expr *expr)
{
    return (expr->op == OP_DIVIDE || expr->op == OP_REMAINDER) && !type_is_float(expr->type) &&
           (expr->operands[1]->op != OP_CONSTANT || expr->operands[1]->integer <= 0);
}

bool expr_may_trap(const struct expr *expr)
{
    for (int i = 0; i < expr->operand_count; i++)
        if (expr_may_trap(expr->operands[i]))
            return true;
    return expr->op == OP_LOAD || expr_divides_unsafely(expr);
}

struct expr *expr_unwidened(struct expr *expr)
{
    while (expr->op == OP_CAST && type_holds(expr->type, expr->operands[0]->type))
        expr = expr->operands[0];
    return expr;
}

struct expr *expr_replace(struct kernel *kernel, struct expr *expr, const struct variable *old,
                          struct expr *replacement)
{
    if (expr->variable == old)
        return replacement;
    struct expr *operands[3] = {0};
    bool changed = false;
    for (int i = 0; i < expr->operand_count; i++) {
        operands[i] = expr_replace(kernel, expr->operands[i], old, replacement);
        changed |= operands[i] != expr->operands[i];
    }
    return changed ? ir_rebuild(kernel, expr, operands) : expr;
}

static void add_stmts(struct kernel *kernel, struct stmt *list, stmt_list *all)
{
    for (; list; list = list->next) {
        PUSH(kernel->arena, *all, list);
        add_stmts(kernel, list->body, all);
        add_stmts(kernel, list->other, all);
    }
}

stmt_list all_stmts(struct kernel *kernel, struct stmt *list)
{
    stmt_list all = {0};
    add_stmts(kernel, list, &all);
    return all;
}

static void add_exprs(struct kernel *kernel, struct expr *expr, expr_list *all)
{
    for (int i = 0; i < expr->operand_count; i++)
        add_exprs(kernel, expr->operands[i], all);
    PUSH(kernel->arena, *all, expr);
}

expr_list all_exprs(struct kernel *kernel, struct stmt *list)
{
    expr_list all = {0};
    stmt_list stmts = all_stmts(kernel, list);
    for (int s = 0; s < stmts.count; s++)
        for (int i = 0; i < COUNT(list->exprs); i++)
            if (stmts.items[s]->exprs[i])
                add_exprs(kernel, stmts.items[s]->exprs[i], &all);
    return all;
}

static void add_loads(struct kernel *kernel, struct stmt *stmt, struct expr *expr, access_list *all)
{
    for (int i = 0; i < expr->operand_count; i++)
        add_loads(kernel, stmt, expr->operands[i], all);
    if (expr->op == OP_LOAD)
        PUSH(kernel->arena, *all, {stmt, expr->array, expr->operands[0], expr->type, false});
}

access_list all_accesses(struct kernel *kernel, struct stmt *list)
{
    access_list all = {0};
    stmt_list stmts = all_stmts(kernel, list);
    for (int s = 0; s < stmts.count; s++) {
        struct stmt *stmt = stmts.items[s];
        for (int i = 0; i < COUNT(stmt->exprs); i++)
            if (stmt->exprs[i])
                add_loads(kernel, stmt, stmt->exprs[i], &all);
        if (stmt->kind == STMT_STORE)
            PUSH(kernel->arena, all, {stmt, stmt->array, stmt->offset, stmt->value->type, true});
    }
    return all;
}

static bool types_may_alias(const struct kernel *kernel, enum type a, enum type b)
{
    return kernel->aliases_freely || type_bytes(a) == 1 || type_bytes(b) == 1 ||
           (type_bytes(a) == type_bytes(b) && type_is_float(a) == type_is_float(b));
}

unsigned types_stored_in(struct kernel *kernel, struct stmt *list)
{
    unsigned stored = 0;
    stmt_list all = all_stmts(kernel, list);
    for (int i = 0; i < all.count; i++)
        stored |= all.items[i]->kind == STMT_STORE ? 1U << all.items[i]->value->type : 0;
    return stored;
}

bool expr_may_read(const struct kernel *kernel, const struct expr *expr, unsigned stored)
{
    for (int i = 0; i < expr->operand_count; i++)
        if (expr_may_read(kernel, expr->operands[i], stored))
            return true;
    for (enum type type = TYPE_I8; expr->op == OP_LOAD && type <= TYPE_F64; type++)
        if ((stored >> type & 1) && types_may_alias(kernel, type, expr->type))
            return true;
    return false;
}

static void add_assigned(const struct stmt *list, struct variable_set *set)
{
    for (; list; list = list->next) {
        if (list->variable)
            set_add(set, list->variable);
        add_assigned(list->body, set);
        add_assigned(list->other, set);
    }
}

struct variable_set assigned_in(const struct stmt *list)
{
    struct variable_set set = {0};
    add_assigned(list, &set);
    return set;
}

bool stmt_is_loop(const struct stmt *stmt)
{
    return stmt->kind == STMT_LOOP || stmt->kind == STMT_FOR;
}

bool stmt_breaks(const struct stmt *stmt)
{
    return stmt->kind == STMT_BREAK ||
           (stmt->kind == STMT_IF && (list_breaks(stmt->body) || list_breaks(stmt->other)));
}

bool list_breaks(const struct stmt *list)
{
    for (; list; list = list->next)
        if (stmt_breaks(list))
            return true;
    return false;
}

bool list_has_loop(const struct stmt *list)
{
    for (; list; list = list->next)
        if (stmt_is_loop(list) || list_has_loop(list->body) || list_has_loop(list->other))
            return true;
    return false;
}

struct expr *for_limit(const struct stmt *loop)
{
    return loop->value->operands[loop->descends ? 0 : 1];
}

void for_estimate_trips(struct stmt *loop, const struct expr *limit)
{
    if (!limit || limit->op != OP_CONSTANT || loop->first->op != OP_CONSTANT ||
        loop->step->op != OP_CONSTANT || !loop->step->integer)
        return;
    double trips =
        ((double)limit->integer - (double)loop->first->integer) / (double)loop->step->integer;
    loop->trips = (long)fmin(fmax(trips, 1), 1e9);
}
