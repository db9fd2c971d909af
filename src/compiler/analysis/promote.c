#include "compiler/analysis/promote.h"

static bool is_promotable(struct kernel *kernel, const struct stmt *loop, const struct stmt *store)
{
    struct variable_set assigned = assigned_in(loop->body);
    set_add(&assigned, loop->variable);
    if (!store->offset->stable || expr_uses_any(store->offset, &assigned))
        return false;
    access_list all = all_accesses(kernel, loop->body);
    for (int i = 0; i < all.count; i++)
        if (all.items[i].array == store->array && (all.items[i].type != store->value->type ||
                                                   !expr_equal(all.items[i].offset, store->offset)))
            return false;
    return true;
}

static struct expr *without_loads(struct kernel *kernel, struct expr *expr,
                                  const struct array *array, struct variable *held)
{
    if (expr->op == OP_LOAD && expr->array == array)
        return ir_variable(kernel, held);
    struct expr *operands[3] = {0};
    for (int i = 0; i < expr->operand_count; i++)
        operands[i] = without_loads(kernel, expr->operands[i], array, held);
    return ir_rebuild(kernel, expr, operands);
}

/* `guard` holds the loop, and gains a load before it and a store after it. */
static void promote(struct kernel *kernel, struct stmt *guard, struct stmt *loop,
                    const struct stmt *store)
{
    struct stmt *save = new_stmt(kernel, STMT_STORE, store->line);
    struct variable *held =
        new_variable(kernel, store->array->name, store->value->type, VARIABLE_LOCAL);
    save->array = store->array;
    save->array->apart = true;
    save->offset = store->offset;
    save->value = ir_variable(kernel, held);
    save->next = loop->next;
    loop->next = save;

    struct stmt *load = new_assign(kernel, save->line, held,
                                   ir_load(kernel, held->type, save->array, save->offset));
    load->next = guard->body;
    guard->body = load;

    stmt_list all = all_stmts(kernel, loop->body);
    for (int s = 0; s < all.count; s++) {
        struct stmt *stmt = all.items[s];
        if (stmt->array == save->array)
            *stmt = (struct stmt){STMT_ASSIGN, stmt->next,           stmt->line,
                                  held,        .value = stmt->value, .dimension = -1};
        for (int i = 0; i < COUNT(stmt->exprs); i++)
            if (stmt->exprs[i])
                stmt->exprs[i] = without_loads(kernel, stmt->exprs[i], save->array, held);
    }
}

/* A loop that never runs touches nothing, so the new accesses go under a test of its bounds. */
static void try_loop(struct kernel *kernel, struct shape *shape, struct stmt **link)
{
    struct stmt *loop = *link, *guard = NULL;
    if (loop->kind != STMT_FOR || !loop->value || list_breaks(loop->body) ||
        expr_may_trap(loop->value) || expr_has_op(loop->first, OP_LOAD))
        return;
    for (struct stmt *stmt = loop->body; stmt; stmt = stmt->next) {
        if (stmt->kind != STMT_STORE || kernel->variables.count == MAX_VARIABLES ||
            !is_promotable(kernel, loop, stmt))
            continue;
        if (!guard) {
            *link = guard =
                new_if(kernel, loop->line,
                       expr_replace(kernel, loop->value, loop->variable, loop->first), loop);
            guard->next = loop->next;
            loop->next = NULL;
        }
        shape_note_held(shape, loop, stmt->array);
        promote(kernel, guard, loop, stmt);
    }
}

static void search(struct kernel *kernel, struct shape *shape, struct stmt **link)
{
    for (; *link; link = &(*link)->next) {
        search(kernel, shape, &(*link)->body);
        search(kernel, shape, &(*link)->other);
        try_loop(kernel, shape, link);
    }
}

void promote_elements(struct kernel *kernel, struct shape *shape)
{
    search(kernel, shape, &kernel->body);
}
