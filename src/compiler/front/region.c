/* Finds whether a `parallel` region holds worksharing loops and nothing else, so that it can go. */
#include "compiler/front/lower.h"

struct survey {
    const struct source *source;
    const struct construct *constructs; /* one for each directive */
};

bool construct_is_worksharing(const struct construct *construct)
{
    const struct clause *bind = directive_clause(construct->directive, "bind");
    if (!same_text(construct->directive->name, "loop"))
        return starts_with(construct->directive->name, "for");
    return bind ? same_text(bind->value, "parallel")
                : construct->outer && same_text(construct->outer->directive->name, "parallel");
}

static const struct construct *construct_before(const struct survey *survey, CXCursor statement)
{
    int index = source_directive_from(survey->source, cursor_begin(statement)) - 1;
    return index >= 0 && cursor_encloses(statement, survey->constructs[index].statement)
               ? &survey->constructs[index]
               : NULL;
}

struct mention {
    struct arena *arena;
    const struct directive *parallel;
    const char *clauses;
};

/* Without the region, such a name would mean the original and not each thread's copy, or would hide
 * what a clause meant. A literal would be one object for all threads. */
static bool needs_region(CXCursor cursor, void *context)
{
    const struct mention *mention = context;
    if (cursor.kind != CXCursor_DeclRefExpr && cursor.kind != CXCursor_VarDecl)
        return cursor.kind == CXCursor_CompoundLiteralExpr;
    const char *name = cursor_name(mention->arena, cursor);
    for (int i = 0; i < mention->parallel->clauses.count; i++) {
        const struct clause *clause = &mention->parallel->clauses.items[i];
        if ((cursor.kind == CXCursor_VarDecl || is_one_of(clause->name, mention->clauses)) &&
            text_has_word(clause->value, name))
            return true;
    }
    return false;
}

static bool loop_needs_region(const struct survey *survey, const struct construct *parallel,
                              const struct construct *loop)
{
    struct mention mention = {survey->source->arena, parallel->directive, "reduction"};
    for (CXCursor at = loop->statement;
         at.kind == CXCursor_ForStmt || at.kind == CXCursor_CompoundStmt;
         at = cursor_last_child(at)) {
        cursor_list parts = cursor_children(survey->source->arena, at);
        for (int i = 0; at.kind == CXCursor_ForStmt && i + 1 < parts.count; i++)
            if (cursor_any(parts.items[i], needs_region, &mention))
                return true;
    }
    return false;
}

static bool declares_plain_scalars(const struct survey *survey, const struct function *function,
                                   CXCursor statement)
{
    cursor_list variables = cursor_children(survey->source->arena, statement);
    for (int i = 0; i < variables.count; i++) {
        CXType type = cursor_type(variables.items[i]);
        if (type_is_array(type) || type.kind == CXType_Record)
            return false;
        if (cursor_list_has(function->escaping, variables.items[i]))
            return false;
    }
    return cursor_is_pure(statement);
}

static bool holds_only_loops(const struct survey *survey, const struct function *function,
                             const struct construct *parallel, CXCursor statement)
{
    const struct construct *construct = construct_before(survey, statement);
    if (construct && construct != parallel)
        return construct->outer == parallel && construct_is_worksharing(construct) &&
               !loop_needs_region(survey, parallel, construct);
    if (statement.kind == CXCursor_DeclStmt)
        return declares_plain_scalars(survey, function, statement) &&
               !cursor_any(statement, needs_region,
                           &(struct mention){survey->source->arena, parallel->directive,
                                             "private firstprivate reduction"});
    if (statement.kind != CXCursor_CompoundStmt)
        return statement.kind == CXCursor_NullStmt;
    cursor_list parts = cursor_children(survey->source->arena, statement);
    for (int i = 0; i < parts.count; i++)
        if (!holds_only_loops(survey, function, parallel, parts.items[i]))
            return false;
    return true;
}

void make_region(const struct source *source, const struct function *function,
                 const struct construct *constructs, struct construct *parallel)
{
    const struct survey *survey = &(struct survey){source, constructs};
    const struct directive *directive = parallel->directive;
    struct region *region = parallel->region = NEW(survey->source->arena, struct region);
    region->directive = source_spot(survey->source, directive->start);
    region->after_directive = source_spot(survey->source, directive->end);
    region->only_loops = same_text(directive->name, "parallel") &&
                         holds_only_loops(survey, function, parallel, parallel->statement);
    for (int i = 0; i < directive->clauses.count; i++) {
        const struct clause *clause = &directive->clauses.items[i];
        /* Merging turns any true value into 1, even in a variable that no loop uses. */
        region->only_loops &= !is_one_of(clause->modifier, "&& ||");
        region->only_loops &=
            is_one_of(clause->name,
                      "private firstprivate shared reduction num_threads if proc_bind") ||
            (same_text(clause->name, "default") && is_one_of(clause->value, "shared none"));
    }

    /* Launches follow one another anyway, so a barrier between them adds nothing. */
    const struct construct *end = constructs + source->directives.count;
    for (const struct construct *inner = parallel + 1;
         inner < end && inner->directive->start < cursor_end(parallel->statement); inner++)
        region->only_loops &=
            !inner->directive->standalone || directive_is(inner->directive, "barrier");
}
