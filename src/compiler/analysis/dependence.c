#include "compiler/analysis/dependence.h"

#include "compiler/analysis/polynomial.h"

/* A larger distance is more likely another row than another iteration. */
enum { FARTHEST_NEIGHBOUR = 8 };

struct nest {
    struct kernel *kernel;
    struct stmt *loop;
    struct variable_set counters; /* of the whole kernel */
    struct variable_set steered;  /* inner counters whose bounds move with this loop's */
    bool guards_counter;          /* some IF tests this loop's counter */
};

static bool is_affine(const struct nest *nest, const struct polynomial *offset)
{
    for (int m = 0; m < offset->count; m++) {
        int counters = 0;
        for (int f = 0; f < offset->monomials[m].count; f++) {
            const struct expr *factor = offset->monomials[m].factors[f];
            bool moves = expr_uses_any(factor, &nest->counters);
            if (!factor->stable || (moves && !factor->variable) || (counters += moves) > 1)
                return false;
        }
    }
    return true;
}

static bool are_neighbours(const struct nest *nest, const struct polynomial *written,
                           const struct polynomial *stride, const struct polynomial *other)
{
    const struct expr *step = nest->loop->step;
    uint64_t unit = step->op == OP_CONSTANT ? (uint64_t)step->integer : 0;
    for (int distance = -FARTHEST_NEIGHBOUR;
         distance <= FARTHEST_NEIGHBOUR && unit && stride->count; distance++) {
        struct polynomial moved = *written;
        if (distance && polynomial_add(&moved, stride, (int64_t)(unit * (uint64_t)distance)) &&
            polynomial_equal(&moved, other))
            return true;
    }
    return false;
}

/* A shared-out loop gets the benefit of the doubt, since its author says that it is parallel. An
 * inner one gets it only for what stays put, as a[i][k] does in a[i][j] -= a[i][k] * a[k][j]. */
static bool conflicts(const struct nest *nest, const struct polynomial *written,
                      const struct polynomial *stride, const struct access *other)
{
    struct polynomial offset = polynomial_of(nest->kernel, other->offset), other_stride;
    if (!other->offset->stable || !polynomial_stride(&offset, nest->loop->variable, &other_stride))
        return !other->offset->stable || nest->loop->dimension < 0;
    if (polynomial_equal(stride, &other_stride))
        return are_neighbours(nest, written, stride, &offset);
    struct variable_set inner = assigned_in(nest->loop->body);
    return nest->loop->dimension < 0 && !other->writes &&
           (other_stride.count || expr_uses_any(other->offset, &inner));
}

/* A read of an element that the loop also writes needs no verdict of its own. */
static bool repeats_a_write(const struct access *access, access_list all)
{
    for (int i = 0; i < all.count && !access->writes; i++)
        if (all.items[i].writes && all.items[i].array == access->array &&
            expr_equal(all.items[i].offset, access->offset))
            return true;
    return false;
}

static const char *check_write(const struct nest *nest, const struct access *write, access_list all)
{
    struct arena *arena = nest->kernel->arena;
    const char *name = write->array->name;
    struct polynomial offset = polynomial_of(nest->kernel, write->offset), stride;
    if (!is_affine(nest, &offset) || !polynomial_stride(&offset, nest->loop->variable, &stride))
        return arena_format(
            arena, "line %d writes '%s' at an index that is not linear in the loop counters",
            write->stmt->line, name);
    bool may_differ = nest->loop->dimension >= 0 &&
                      (nest->guards_counter || expr_uses_any(write->offset, &nest->steered));
    if (!stride.count && !may_differ)
        return arena_format(arena,
                            "at line %d, different iterations write the same element of '%s'",
                            write->stmt->line, name);
    for (int i = 0; i < all.count; i++)
        if (all.items[i].array == write->array && !repeats_a_write(&all.items[i], all) &&
            conflicts(nest, &offset, &stride, &all.items[i]))
            return arena_format(arena,
                                "line %d may use an element of '%s' that another iteration writes",
                                all.items[i].stmt->line, name);
    return NULL;
}

static struct nest nest_of(struct kernel *kernel, struct stmt *loop)
{
    struct nest nest = {.kernel = kernel, .loop = loop};
    for (int i = 0; i < kernel->variables.count; i++)
        if (kernel->variables.items[i]->kind == VARIABLE_COUNTER)
            set_add(&nest.counters, kernel->variables.items[i]);
    return nest;
}

bool offset_is_affine(struct kernel *kernel, struct expr *offset)
{
    struct nest nest = nest_of(kernel, NULL);
    struct polynomial polynomial = polynomial_of(kernel, offset);
    return is_affine(&nest, &polynomial);
}

const char *predict_dependence(struct kernel *kernel, struct stmt *loop)
{
    struct nest nest = nest_of(kernel, loop);
    set_add(&nest.steered, loop->variable);
    stmt_list stmts = all_stmts(kernel, loop->body);
    for (int i = 0; i < stmts.count; i++) {
        const struct stmt *stmt = stmts.items[i];
        if (stmt->kind == STMT_FOR && expr_uses_any(stmt->first, &nest.steered))
            set_add(&nest.steered, stmt->variable);
        nest.guards_counter |= stmt->kind == STMT_IF && expr_uses(stmt->value, loop->variable);
    }

    access_list all = all_accesses(kernel, loop->body);
    const char *reason = NULL;
    for (int i = 0; i < all.count && !reason; i++)
        if (all.items[i].writes && !all.items[i].array->is_result)
            reason = check_write(&nest, &all.items[i], all);
    return reason;
}
