#include "compiler/analysis/variance.h"

unsigned variable_varies(const struct variance *variance, const struct variable *variable)
{
    return (set_has(&variance->by_lane, variable) ? BY_LANE : 0) |
           (set_has(&variance->by_row, variable) ? BY_ROW : 0);
}

unsigned expr_varies(const struct variance *variance, const struct expr *expr)
{
    unsigned varies = expr->variable ? variable_varies(variance, expr->variable) : 0;
    for (int i = 0; i < expr->operand_count; i++)
        varies |= expr_varies(variance, expr->operands[i]);
    return varies;
}

static bool breaks_apart(const struct variance *variance, const struct stmt *list)
{
    for (; list; list = list->next)
        if (list->kind == STMT_IF && stmt_breaks(list) &&
            (expr_varies(variance, list->value) || breaks_apart(variance, list->body) ||
             breaks_apart(variance, list->other)))
            return true;
    return false;
}

bool stmt_diverges(const struct variance *variance, const struct stmt *stmt)
{
    if (stmt->kind != STMT_IF && !stmt_is_loop(stmt))
        return false;
    return (stmt->value && expr_varies(variance, stmt->value)) ||
           (stmt_is_loop(stmt) && breaks_apart(variance, stmt->body));
}

void add_kept(const struct variance *variance, const struct stmt *stmt, const struct stmt *list,
              struct variable_set *kept)
{
    if (stmt_diverges(variance, stmt))
        set_join(kept,
                 list == stmt->body && stmt->other ? &stmt->other->live_before : &stmt->live_after);
}

static bool mark(struct variance *variance, const struct variable *variable, unsigned varies)
{
    unsigned before = variable_varies(variance, variable);
    if (varies & BY_LANE)
        set_add(&variance->by_lane, variable);
    if (varies & BY_ROW)
        set_add(&variance->by_row, variable);
    return varies & ~before;
}

static bool spread(struct variance *variance, const struct stmt *list,
                   const struct variable_set *kept)
{
    bool changed = false;
    for (const struct stmt *stmt = list; stmt; stmt = stmt->next) {
        if (stmt->kind == STMT_ASSIGN && !set_has(&variance->in_order, stmt->variable))
            changed |= mark(variance, stmt->variable,
                            expr_varies(variance, stmt->value) |
                                (set_has(kept, stmt->variable) ? BY_LANE : 0));
        if (stmt->kind == STMT_FOR)
            changed |= mark(variance, stmt->variable,
                            expr_varies(variance, stmt->first) | expr_varies(variance, stmt->step));
        variance->diverges |= stmt_diverges(variance, stmt);
        const struct stmt *lists[] = {stmt->body, stmt->other};
        for (int i = 0; i < COUNT(lists); i++) {
            if (!lists[i])
                continue;
            struct variable_set inner = *kept;
            add_kept(variance, stmt, lists[i], &inner);
            changed |= spread(variance, lists[i], &inner);
        }
    }
    return changed;
}

struct variance variance_of(const struct kernel *kernel, const struct stmt *loop,
                            const struct stmt *rows, const struct lanes *lanes)
{
    struct variance variance = {.kernel = kernel, .loop = loop, .in_order = lanes->in_order};
    mark(&variance, loop->variable, BY_LANE);
    if (rows)
        mark(&variance, rows->variable, BY_ROW);
    for (int i = 0; i < lanes->sums.count; i++)
        mark(&variance, lanes->sums.items[i].variable, rows ? BY_LANE | BY_ROW : BY_LANE);
    while (spread(&variance, loop->body, &(struct variable_set){0}))
        ;
    return variance;
}

enum pattern pattern_of(const struct variance *variance, struct expr *offset, enum type type)
{
    if (!(expr_varies(variance, offset) & BY_LANE))
        return PATTERN_UNIFORM;
    const struct stmt *loop = variance->loop;
    struct variable_set others = variance->by_lane;
    set_remove(&others, loop->variable);
    struct polynomial polynomial = polynomial_of(variance->kernel, offset), stride;
    if (variance->is_packed || expr_uses_any(offset, &others) ||
        !polynomial_stride(&polynomial, loop->variable, &stride) || stride.count != 1 ||
        stride.monomials[0].count)
        return PATTERN_SCATTERED;
    uint64_t bytes = (uint64_t)stride.monomials[0].coefficient * (uint64_t)loop->step->integer;
    return bytes == (uint64_t)type_bytes(type) ? PATTERN_CONTIGUOUS : PATTERN_SCATTERED;
}
