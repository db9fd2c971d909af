#include "compiler/analysis/hoist.h"

#include "compiler/analysis/liveness.h"

static bool hoist_in(struct kernel *kernel, struct stmt **link, bool in_lanes)
{
    bool changed = false;
    for (struct stmt *stmt; (stmt = *link); link = &stmt->next) {
        changed |= hoist_in(kernel, &stmt->body, in_lanes || stmt->lanes);
        changed |= hoist_in(kernel, &stmt->other, in_lanes);
        struct expr *limit =
            in_lanes && stmt->kind == STMT_FOR && stmt->value ? for_limit(stmt) : NULL;
        if (!limit || !expr_has_op(limit, OP_LOAD) ||
            kernel->variables.count + 1 >= MAX_VARIABLES ||
            expr_may_read(kernel, limit, types_stored_in(kernel, stmt->body)))
            continue;
        struct variable *held = new_variable(kernel, "limit", limit->type, VARIABLE_LOCAL);
        struct expr *operands[3] = {stmt->value->operands[0], stmt->value->operands[1]};
        operands[!stmt->descends] = ir_variable(kernel, held);
        stmt->value = ir_rebuild(kernel, stmt->value, operands);
        *link = new_assign(kernel, stmt->line, held, limit);
        (*link)->next = stmt;
        changed = true;
    }
    return changed;
}

void hoist_limits(struct kernel *kernel)
{
    if (hoist_in(kernel, &kernel->body, false))
        prune(kernel);
}
