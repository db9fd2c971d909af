/* Lowers `atomic` and `critical` updates of a shared number. Such a number becomes a reduction,
 * whose result the host adds to it under the same directive. An atomic update of an element stays
 * one. */
#include "compiler/front/lower.h"

bool is_guard(const struct directive *directive)
{
    if (same_text(directive->name, "critical"))
        return true;
    bool updates = same_text(directive->name, "atomic");
    for (int i = 0; i < directive->clauses.count; i++)
        updates &= is_one_of(directive->clauses.items[i].name, "update relaxed hint");
    return updates;
}

static const char *guard_text(struct lowering *lower)
{
    const struct directive *guard = lower->guard;
    if (same_text(guard->name, "atomic"))
        return "atomic";
    const char *text = "critical";
    for (int i = 0; i < guard->clauses.count; i++)
        text = arena_format(lower->arena, "%s %s", text, guard->clauses.items[i].text);
    return text;
}

void lower_guarded(struct lowering *lower, const struct directive *guard, CXCursor statement)
{
    if (lower->guard)
        refuse(lower, "it nests 'atomic' or 'critical' at line %d", lower->line);
    struct stmt **start = lower->tail;
    lower->guard = guard;
    lower_statement(lower, statement);
    lower->guard = NULL;
    access_list all = all_accesses(lower->kernel, *start);
    bool has_written = false;
    for (int i = 0; i < all.count; i++) {
        if (!all.items[i].writes)
            continue;
        if (has_written || !same_text(guard->name, "atomic"))
            refuse(lower, "it writes an element of '%s' under '#pragma omp %s'",
                   all.items[i].array->name, guard->name);
        has_written = all.items[i].stmt->is_atomic = true;
    }
}

const char *guard_in_force(struct lowering *lower)
{
    return lower->guard ? guard_text(lower) : NULL;
}

void check_guard(struct lowering *lower, const struct variable *variable)
{
    if (variable->guard && (!lower->guard || !same_text(variable->guard, guard_text(lower))))
        refuse(lower, "it also uses '%s' outside '#pragma omp %s'", variable->name,
               variable->guard);
}
