#include "compiler/analysis/exact.h"

#include "compiler/ir/math.h"

static void rename_sum(struct kernel *kernel, const struct variable *sum, struct variable *term)
{
    stmt_list all = all_stmts(kernel, kernel->body);
    for (int s = 0; s < all.count; s++) {
        struct stmt *stmt = all.items[s];
        stmt->variable = stmt->variable == sum ? term : stmt->variable;
        for (int i = 0; i < COUNT(stmt->exprs); i++)
            if (stmt->exprs[i])
                stmt->exprs[i] =
                    expr_replace(kernel, stmt->exprs[i], sum, ir_variable(kernel, term));
    }
}

/* The runtime replaces the address, which only has to be the same in every launch. */
static struct array *new_terms(struct kernel *kernel, const struct variable *sum)
{
    struct array *terms = NEW(kernel->arena, struct array);
    *terms =
        (struct array){.id = kernel->arrays.count,
                       .name = sum->name,
                       .source = arena_format(kernel->arena, "%dL << 50", 1 + kernel->arrays.count),
                       .element_bytes = type_bytes(sum->type),
                       .is_result = true,
                       .holds_terms = true};
    PUSH(kernel->arena, kernel->arrays, terms);
    return terms;
}

static void store_terms(struct kernel *kernel, struct variable *sum)
{
    struct variable *term = new_variable(kernel, sum->name, sum->type, VARIABLE_LOCAL);
    struct stmt *loop = kernel->body;
    while (loop->dimension + 1 < kernel->dimensions)
        loop = loop->body;
    rename_sum(kernel, sum, term);
    struct stmt *start =
        new_assign(kernel, loop->line, term, reduction_identity(kernel, sum->reduction, sum));
    struct stmt *store = new_stmt(kernel, STMT_STORE, loop->line), *last = start;
    store->array = sum->terms = new_terms(kernel, sum);
    store->offset = ir_binary(kernel, OP_MULTIPLY, ir_iteration_number(kernel),
                              ir_integer(kernel, TYPE_I64, type_bytes(sum->type)));
    store->value = ir_variable(kernel, term);
    start->next = loop->body;
    loop->body = start;
    while (last->next)
        last = last->next;
    last->next = store;
}

bool make_sums_exact(struct kernel *kernel)
{
    stmt_list all = all_stmts(kernel, kernel->body);
    for (int i = 0; i < all.count; i++)
        all.items[i]->reorderable = (struct variable_set){0};
    for (int i = 0; i < kernel->sums.count; i++) {
        struct variable *sum = kernel->sums.items[i];
        if (!type_is_float(sum->type) ||
            (sum->reduction != REDUCE_ADD && sum->reduction != REDUCE_MULTIPLY))
            continue;
        if (kernel->arrays.count == YOKE_MAX_ARRAYS)
            return false;
        store_terms(kernel, sum);
    }
    return !kernel_is_too_large(kernel);
}

const char *inexact_call(struct kernel *kernel)
{
    expr_list all = all_exprs(kernel, kernel->body);
    for (int i = 0; i < all.count; i++)
        if (all.items[i]->op == OP_CALL && !all.items[i]->function->exact)
            return all.items[i]->function->name;
    return NULL;
}
