/* Loads, before a loop, what every one of its trips would load. The launch has proved that no trip
 * writes what another reads, which cc cannot know. */
#include "compiler/emit/vector.h"

const char *vector_invariant(const struct vectoriser *v, const struct expr *expr)
{
    for (int i = 0; i < v->invariants.count; i++)
        if (v->invariants.items[i] == expr)
            return TEXT(v->out, "invariant%d", i);
    return NULL;
}

static void declare_in(struct vectoriser *v, struct expr *expr, const struct variable_set *changing)
{
    enum { MOST_INVARIANTS = 64 };
    if (expr_uses_any(expr, changing)) {
        for (int i = 0; i < expr->operand_count && expr->op != OP_LOAD &&
                        (expr_varies(&v->variance, expr) & BY_LANE);
             i++)
            declare_in(v, expr->operands[i], changing);
    } else if (expr_has_op(expr, OP_LOAD) && v->invariants.count < MOST_INVARIANTS) {
        put(v->out, "const %s invariant%d = %s;", type_name(expr->type), v->invariants.count,
            scalar_expr(v->printer, expr));
        PUSH(v->out->arena, v->invariants, expr);
    }
}

void vector_declare_invariants(struct vectoriser *v)
{
    if (v->printer->kernel->ordered || list_has_loop(v->loop->body))
        return;
    struct variable_set changing = assigned_in(v->loop->body);
    set_add(&changing, v->loop->variable);
    for (const struct stmt *stmt = v->loop->body; stmt; stmt = stmt->next)
        if (stmt->kind != STMT_IF)
            declare_in(v, stmt->value, &changing);
}
