/* OpenMP's data-sharing rules: which variables an iteration has to itself. */
#include "compiler/front/lower.h"

/* The variable in which an lvalue lies, or the null cursor if a pointer leads to it. */
static CXCursor root_of(struct arena *arena, CXCursor lvalue)
{
    for (;;) {
        lvalue = cursor_bare(lvalue);
        if (lvalue.kind != CXCursor_MemberRefExpr && lvalue.kind != CXCursor_ArraySubscriptExpr)
            return cursor_variable(lvalue);
        cursor_list parts = cursor_children(arena, lvalue);
        if (!parts.count)
            return clang.getNullCursor();
        lvalue = cursor_bare(parts.items[0]);
        CXType type = cursor_type(lvalue);
        bool parameter = cursor_variable(lvalue).kind == CXCursor_ParmDecl;
        if (type.kind != CXType_Record && (!type_is_array(type) || parameter))
            return clang.getNullCursor();
    }
}

static void add_root(struct arena *arena, cursor_list *list, CXCursor operation)
{
    CXCursor root = root_of(arena, cursor_children(arena, operation).items[0]);
    if (!clang.Cursor_isNull(root))
        cursor_list_add(arena, list, root);
}

static bool note_modified(CXCursor cursor, void *context)
{
    struct lowering *lower = context;
    if (cursor_modifies(cursor))
        add_root(lower->arena, &lower->modified, cursor);
    return lower->modified.count > MAX_VARIABLES;
}

void find_modified(struct lowering *lower, CXCursor code)
{
    if (cursor_any(code, note_modified, lower))
        refuse(lower, "it has more than %d variables", MAX_VARIABLES);
}

struct survey {
    struct arena *arena;
    struct function *function;
};

static bool note_escaping(CXCursor cursor, void *context)
{
    struct survey *survey = context;
    if (clang.getCursorUnaryOperatorKind(cursor) == CXUnaryOperator_AddrOf)
        add_root(survey->arena, &survey->function->escaping, cursor);
    survey->function->has_goto |= cursor.kind == CXCursor_LabelStmt;
    return false;
}

void find_escaping(struct arena *arena, struct function *function)
{
    if (!function->surveyed)
        cursor_any(function->cursor, note_escaping, &(struct survey){arena, function});
    function->surveyed = true;
}

bool variable_is_modified(const struct lowering *lower, CXCursor declaration)
{
    return cursor_list_has(lower->modified, declaration);
}

bool variable_is_addressed(const struct lowering *lower, CXCursor declaration)
{
    return cursor_list_has(lower->function->escaping, declaration) ||
           cursor_list_has(lower->addressed, declaration);
}

bool variable_escapes(const struct lowering *lower, CXCursor declaration)
{
    if (clang.Cursor_getStorageClass(declaration) == CX_SC_Register)
        return false;
    return variable_is_global(declaration) || variable_is_addressed(lower, declaration) ||
           cursor_type(declaration).kind == CXType_Record;
}

bool construct_copies(const struct construct *construct, const char *name)
{
    static const char *const CLAUSES[] = {"private", "firstprivate", "lastprivate", "reduction"};
    for (int i = 0; construct && i < COUNT(CLAUSES); i++)
        if (directive_lists(construct->directive, CLAUSES[i], name))
            return true;
    return false;
}

bool variable_is_copied(const struct lowering *lower, const char *name)
{
    return construct_copies(lower->construct, name) || construct_copies(lower->parallel, name);
}

static void add_region_clause(struct lowering *lower, const char *clause)
{
    lower->site->region_clauses =
        arena_format(lower->arena, "%s %s", lower->site->region_clauses, clause);
}

struct variable *new_sum(struct lowering *lower, const char *name, enum type type,
                         enum reduction reduction)
{
    if (lower->kernel->sums.count == YOKE_MAX_SUMS)
        refuse(lower, "it has more than %d reductions", YOKE_MAX_SUMS);
    struct variable *sum = new_variable(lower->kernel, name, type, VARIABLE_LOCAL);
    sum->reduction = reduction;
    sum->source = name;
    PUSH(lower->arena, lower->kernel->sums, sum);
    return sum;
}

static struct variable *bind_sum(struct lowering *lower, CXCursor declaration, const char *name,
                                 enum reduction reduction)
{
    struct variable *sum =
        new_sum(lower, name, number_type(lower, clang.getCursorType(declaration)), reduction);
    PUSH(lower->arena, lower->bindings, {declaration, .variable = sum});
    return sum;
}

static enum reduction reduction_named(struct lowering *lower, const char *symbol)
{
    for (enum reduction reduction = REDUCE_ADD; reduction <= REDUCE_MAX; reduction++)
        if (same_text(same_text(symbol, "-") ? "+" : symbol, reduction_symbol(reduction)))
            return reduction;
    refuse(lower, "it has the reduction '%s', which is not one of OpenMP's plain ones", symbol);
}

static bool is_plain_number(CXCursor declaration)
{
    enum CXTypeKind kind = cursor_type(declaration).kind;
    return kind >= CXType_Char_U && kind <= CXType_Double;
}

/* Analysis finds its operator, or refuses the loop for the reason given. */
static struct variable *infer_sum(struct lowering *lower, CXCursor declaration, const char *name,
                                  const char *otherwise)
{
    struct variable *sum = bind_sum(lower, declaration, name, REDUCE_ADD);
    sum->unless_reduced = otherwise;
    return sum;
}

/* A shared number that the loop changes under a guard. */
static bool bind_guarded(struct lowering *lower, CXCursor declaration, const char *name)
{
    if (!lower->guard || !is_plain_number(declaration) ||
        directive_is(lower->construct->directive, "target"))
        return false;
    struct variable *sum =
        infer_sum(lower, declaration, name,
                  arena_format(lower->arena,
                               "it does more with the shared '%s' than accumulate into it", name));
    sum->guard = guard_in_force(lower);
    return true;
}

/* Whether a variable belongs to each thread of the team that meets a `for` directive. */
static bool belongs_to_thread(const struct lowering *lower, CXCursor declaration, const char *name)
{
    if (!lower->site->in_team || lower->site->forks)
        return false;
    bool automatic = !variable_is_global(declaration);
    if (!lower->parallel)
        return automatic;
    return construct_copies(lower->parallel, name) ||
           (automatic && cursor_encloses(lower->parallel->statement, declaration));
}

static bool is_reduced_array(const struct lowering *lower, CXCursor declaration, const char *name)
{
    CXType type = cursor_type(declaration);
    return (type_is_array(type) || type.kind == CXType_Pointer) &&
           (directive_lists(lower->construct->directive, "reduction", name) ||
            (lower->parallel && directive_lists(lower->parallel->directive, "reduction", name)));
}

static bool decide(struct lowering *lower, CXCursor declaration)
{
    const char *name = cursor_name(lower->arena, declaration);
    const struct directive *own = lower->construct->directive;
    if (cursor_encloses(lower->body, declaration))
        return true;
    bool is_threadprivate = variable_is_threadprivate(lower, declaration);
    if (is_threadprivate || variable_is_spilled(lower, declaration) ||
        is_reduced_array(lower, declaration, name)) {
        bind_to_thread(lower, name, !is_threadprivate);
        return false;
    }

    const struct clause *reduction = directive_lists(own, "reduction", name);
    if (!reduction && !construct_copies(lower->construct, name) && lower->parallel &&
        !cursor_encloses(lower->parallel->statement, declaration) &&
        (reduction = directive_lists(lower->parallel->directive, "reduction", name)))
        add_region_clause(
            lower, arena_format(lower->arena, "reduction(%s: %s)", reduction->modifier, name));
    if (reduction) {
        bind_sum(lower, declaration, name, reduction_named(lower, reduction->modifier));
        return true;
    }

    if (directive_lists(own, "private", name))
        return true;
    if (!variable_is_modified(lower, declaration))
        return false;
    if (construct_copies(lower->construct, name))
        return true;
    if (!belongs_to_thread(lower, declaration, name))
        return bind_guarded(lower, declaration, name);
    CXCursor scope = lower->parallel ? lower->parallel->statement : lower->function->cursor;
    if (variable_is_array(declaration) && !variable_is_copied(lower, name))
        return false;
    bool escapes = variable_escapes(lower, declaration);
    if (escapes || variable_is_reused(lower, declaration, scope)) {
        const char *reason = arena_format(
            lower->arena, "each thread may go on to use the value that it leaves in '%s'", name);
        if (escapes || !is_plain_number(declaration))
            refuse(lower, "%s", reason);
        if (lower->site->region)
            lower->site->region->only_loops = false;
        return infer_sum(lower, declaration, name, reason);
    }
    add_region_clause(lower, arena_format(lower->arena, "private(%s)", name));
    return true;
}

bool variable_is_private(struct lowering *lower, CXCursor declaration)
{
    for (int i = 0; i < lower->sharings.count; i++)
        if (clang.equalCursors(lower->sharings.items[i].declaration, declaration))
            return lower->sharings.items[i].is_private;
    bool is_private = decide(lower, declaration);
    PUSH(lower->arena, lower->sharings, {declaration, is_private});
    return is_private;
}
