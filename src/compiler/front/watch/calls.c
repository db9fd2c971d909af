/* Has a call go to the callee's twin: by name where this file has it, and else by asking the
 * runtime, which settles if there is none. */
#include "compiler/front/watch/watch.h"

static const struct effects UNKNOWN = {.is_loud = true};

const char *twin_name(struct watcher *watcher, const struct subject *subject)
{
    return SAY(watcher, "yoke_watched_%s", cursor_name(watcher->arena, subject->function->cursor));
}

static struct effects watch_arguments(struct watcher *watcher, CXCursor call)
{
    struct effects effects = {0};
    for (int i = 0; i < clang.Cursor_getNumArguments(call); i++)
        join_in_no_order(
            &effects,
            watch_expression(watcher, clang.Cursor_getArgument(call, (unsigned)i), USE_READ));
    return effects;
}

/* All that the arguments announce has happened by the time of the call. */
static struct effects after_call(struct effects arguments, struct effects callee)
{
    arguments.announces = false;
    join_in_order(&arguments, (struct effects){.is_edited = callee.is_edited,
                                               .writes = callee.writes,
                                               .disturbs = callee.writes || callee.is_loud,
                                               .is_loud = callee.is_loud,
                                               .recurses = callee.recurses,
                                               .uses_stream = callee.uses_stream});
    return arguments;
}

static struct effects watch_indirect(struct watcher *watcher, CXCursor call, const char *cause,
                                     struct effects known)
{
    int order = next_order(watcher);
    CXCursor callee = cursor_first_child(call);
    struct effects effects = watch_expression(watcher, callee, USE_READ), arguments;
    enclose(watcher, callee, order, "__extension__({ __auto_type yoke_function = &*(",
            SAY(watcher,
                "); __atomic_load_n(&yoke_is_idle, 0) ? yoke_function : "
                "(__typeof__(yoke_function))yoke_callee((void *)yoke_function, %s, %s); })",
                place_at(watcher, cursor_begin(call)), as_literal(watcher, cause)));
    join_in_no_order(&effects, arguments = watch_arguments(watcher, call));
    if (arguments.is_loud || arguments.recurses)
        effects.opaque = "it passes the result of one call that may run loops to another";
    return after_call(effects, (struct effects){.is_edited = true,
                                                .writes = true,
                                                .is_loud = known.is_loud,
                                                .recurses = known.recurses,
                                                .uses_stream = known.uses_stream});
}

static bool is_at_file_scope(CXCursor declaration, CXCursor user)
{
    return clang.getCursorLexicalParent(declaration).kind == CXCursor_TranslationUnit &&
           cursor_begin(declaration) < cursor_end(declaration) &&
           cursor_end(declaration) <= cursor_begin(user);
}

bool refer_to_twin(struct watcher *watcher, struct subject *callee, CXCursor name)
{
    struct subject *caller = watcher->subject;
    CXCursor definition = callee->function->cursor, user = caller->function->cursor;
    bool follows = cursor_end(definition) > cursor_begin(user);
    if (!callee->may_have_twin ||
        (follows && !is_at_file_scope(clang.getCanonicalCursor(definition), user)))
        return false;
    callee->needs_declaration |= follows;
    PUSH(watcher->arena, caller->callees, callee);
    add_edit(watcher, cursor_begin(name), next_order(watcher), " yoke_watched_");
    return true;
}

static struct effects opaque_call(struct watcher *watcher, const char *name, const char *why)
{
    return (struct effects){.opaque = SAY(watcher, "it calls '%s', %s", name, why)};
}

static struct effects watch_own_call(struct watcher *watcher, CXCursor call, struct subject *callee,
                                     const char *name)
{
    const char *cause = "which yoke cannot watch";
    if (!examine(watcher, callee))
        return opaque_call(watcher, name, cause);
    struct effects effects = callee->state == OPEN ? SETTLES : callee->effects;
    effects.recurses |= callee->state == OPEN;
    int order = next_order(watcher);
    CXCursor named = cursor_bare(cursor_first_child(call));
    if (is_inert(callee) || refer_to_twin(watcher, callee, named)) {
        struct effects arguments = watch_arguments(watcher, call);
        /* Recursion has no loop to which to give a tail. */
        if (callee->state == EXAMINED && effects.recurses && !effects.is_loud &&
            !arguments.is_loud && !arguments.recurses &&
            !clang.Cursor_hasAttrs(callee->function->cursor))
            enclose(watcher, named, order, SAY(watcher, "(!yoke_resident ? %s :", name), ")");
        return after_call(arguments, effects);
    }
    if (!callee->may_have_twin || clang.Cursor_isFunctionInlined(callee->function->cursor))
        return opaque_call(watcher, name, cause);
    callee->is_listed = true;
    return watch_indirect(watcher, call, SAY(watcher, "it calls '%s', %s", name, cause), effects);
}

/* An implicit declaration is no more than the name in its first call. */
static bool is_implicit(struct watcher *watcher, CXCursor declaration)
{
    size_t begin = cursor_begin(declaration);
    return cursor_end(declaration) <= source_step(watcher->source, begin);
}

struct effects watch_call(struct watcher *watcher, CXCursor call)
{
    CXCursor named = cursor_bare(cursor_first_child(call));
    CXCursor callee = named.kind == CXCursor_DeclRefExpr ? clang.getCursorReferenced(named)
                                                         : clang.getNullCursor();
    if (callee.kind != CXCursor_FunctionDecl)
        return watch_indirect(watcher, call,
                              "it calls, through a pointer, a function that has no watched copy",
                              UNKNOWN);
    const char *name = cursor_name(watcher->arena, callee), *cause = "which has no watched copy";
    struct subject *subject = subject_of(watcher, callee);
    if (subject &&
        !function_is_replaceable(watcher->source, watcher->options, subject->function->cursor))
        return watch_own_call(watcher, call, subject, name);
    struct effects effects = {0};
    bool is_library =
        !subject && (starts_with(name, "__builtin_") || cursor_is_system(watcher->source, callee) ||
                     cursor_is_system(watcher->source, clang.getCanonicalCursor(callee)));
    if (is_library && watch_library_call(watcher, call, name, &effects))
        return after_call(effects, (struct effects){.writes = effects.writes});

    if (is_library || starts_with(name, "__") || is_implicit(watcher, callee) ||
        (subject && clang.Cursor_isFunctionInlined(subject->function->cursor)))
        return opaque_call(watcher, name, "whose accesses yoke does not know");
    return watch_indirect(watcher, call, SAY(watcher, "it calls '%s', %s", name, cause), UNKNOWN);
}
