#include "compiler/analysis/recurrence.h"

#include "compiler/ir/math.h"

enum { MOST_NODES = 64 };

/* It also runs once with no lane active. */
static bool is_harmless(const struct expr *expr)
{
    for (int i = 0; i < expr->operand_count; i++)
        if (!is_harmless(expr->operands[i]))
            return false;
    return expr->op != OP_LOAD && !expr_divides_unsafely(expr) &&
           (expr->op != OP_CALL || expr->function->exact);
}

static bool is_step(const struct variance *variance, const struct stmt *stmt)
{
    if (stmt->kind == STMT_ASSIGN)
        return (variable_varies(variance, stmt->variable) & BY_LANE) && is_harmless(stmt->value);
    return stmt->kind == STMT_IF && stmt->body && stmt->body->kind == STMT_BREAK && !stmt->other &&
           stmt_diverges(variance, stmt) && is_harmless(stmt->value);
}

bool is_recurrence(const struct variance *variance, const struct stmt *loop)
{
    if (!stmt_is_loop(loop) || !list_breaks(loop->body) ||
        (loop->variable && variable_varies(variance, loop->variable)) ||
        (loop->value && expr_varies(variance, loop->value)))
        return false;
    long nodes = 0;
    for (const struct stmt *stmt = loop->body; stmt; stmt = stmt->next)
        if (!is_step(variance, stmt) || (nodes += stmt->value->size) > MOST_NODES)
            return false;
    return true;
}

bool has_only_recurrences(struct kernel *kernel, const struct variance *variance)
{
    stmt_list all = all_stmts(kernel, variance->loop->body);
    for (int i = 0; i < all.count; i++)
        if (stmt_is_loop(all.items[i]) && !is_recurrence(variance, all.items[i]))
            return false;
    return list_has_loop(variance->loop->body);
}
