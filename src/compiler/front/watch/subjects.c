/* Decides which of a file's functions get watched copies. */
#include "compiler/front/watch/watch.h"

enum { DEEPEST_CALL = 24 };

struct subject *subject_of(struct watcher *watcher, CXCursor function)
{
    CXCursor definition = clang.getCursorDefinition(function);
    struct function *found = definition.kind == CXCursor_FunctionDecl
                                 ? function_at(watcher->functions, cursor_begin(definition))
                                 : NULL;
    if (!found || !clang.equalCursors(found->cursor, definition) ||
        cursor_is_system(watcher->source, definition))
        return NULL;
    return &watcher->subjects[found - watcher->functions.items];
}

bool is_inert(const struct subject *subject)
{
    return subject->state == EXAMINED && subject->is_watchable && !subject->effects.is_edited;
}

/* The sizes in its parameters are evaluated before any edit could be. */
static bool parameters_use_memory(struct watcher *watcher, CXCursor function)
{
    struct effects effects = {0};
    for (int i = 0; i < clang.Cursor_getNumArguments(function); i++)
        join_in_order(&effects,
                      watch_parts(watcher, clang.Cursor_getArgument(function, (unsigned)i)));
    watcher->subject->edits.count = 0;
    return effects.is_edited || effects.opaque;
}

static bool is_block_value(CXCursor cursor, void *unused)
{
    (void)unused;
    return cursor.kind == CXCursor_StmtExpr;
}

/* Whether a call is sure to reach the place where the function's own watched copy starts, having
 * done nothing that needs watching. Only one that may launch something is worth the test there. */
static bool can_be_entered(struct watcher *watcher, const struct subject *subject)
{
    CXCursor function = subject->function->cursor;
    bool can = subject->effects.is_loud && !clang.Cursor_isVariadic(function) &&
               !function_is_replaceable(watcher->source, watcher->options, function);
    cursor_list statements = cursor_children(watcher->arena, cursor_last_child(function));
    for (int i = 0; i < statements.count && cursor_begin(statements.items[i]) < subject->split; i++)
        can &= statements.items[i].kind == CXCursor_DeclStmt &&
               !cursor_any(statements.items[i], is_block_value, NULL);
    for (int i = 0; i < subject->edits.count; i++)
        can &= subject->edits.items[i].offset >= subject->split;
    for (int i = 0; i < clang.Cursor_getNumArguments(function); i++)
        can &= *cursor_name(watcher->arena, clang.Cursor_getArgument(function, (unsigned)i)) != 0;
    return can;
}

bool examine(struct watcher *watcher, struct subject *subject)
{
    if (subject->state != UNSEEN || watcher->depth == DEEPEST_CALL)
        return subject->state != UNSEEN;
    struct watcher own = *watcher;
    own.subject = subject;
    own.tails = (edit_list){0};
    own.depth++;
    subject->state = OPEN;
    subject->effects = SETTLES;
    if (!subject->is_for_device)
        survey_subject(&own, subject);
    if (subject->is_watchable) {
        bool is_blind = parameters_use_memory(&own, subject->function->cursor);
        bool is_fit = subject->may_have_twin && !is_blind;
        subject->may_have_twin = is_fit && !subject->has_statics;
        subject->effects = watch_body(&own, cursor_last_child(subject->function->cursor));
        subject->effects.is_edited |= is_blind;
        subject->may_have_twin |= is_fit && can_be_entered(&own, subject);
    }
    subject->state = EXAMINED;
    return true;
}

static bool count_reference(CXCursor cursor, void *context)
{
    bool is_call = cursor.kind == CXCursor_CallExpr;
    CXCursor name = is_call ? cursor_bare(cursor_first_child(cursor)) : cursor;
    CXCursor referenced =
        name.kind == CXCursor_DeclRefExpr ? clang.getCursorReferenced(name) : clang.getNullCursor();
    struct subject *subject =
        referenced.kind == CXCursor_FunctionDecl ? subject_of(context, referenced) : NULL;
    if (subject)
        ++*(is_call ? &subject->calls : &subject->references);
    return false;
}

/* An offloading compiler would build their twins for its device. Returns false if the file has
 * variants of functions, which a call to a twin would miss. */
static bool read_declarations(struct watcher *watcher)
{
    const struct source *source = watcher->source;
    int function = 0, open = 0;
    for (int i = 0; i < source->directives.count; i++) {
        const struct directive *directive = &source->directives.items[i];
        const struct clause *target = directive_clause(directive, "target");
        if (directive_clause(directive, "variant"))
            return false;
        for (; function < watcher->functions.count &&
               cursor_begin(watcher->functions.items[function].cursor) < directive->start;
             function++)
            watcher->subjects[function].is_for_device = open > 0;
        if (target && !*target->value && is_one_of(directive->name, "declare begin end"))
            open += same_text(directive->name, "end")
                        ? -1
                        : directive->clauses.count == 1 || same_text(directive->name, "begin");
    }
    return true;
}

/* The list keeps every function in it from a linker that collects garbage. */
static bool deserves_listing(const struct watcher *watcher, const struct subject *subject)
{
    CXCursor function = subject->function->cursor;
    bool is_external = clang.getCursorLinkage(function) == CXLinkage_External;
    if ((is_external && clang.Cursor_isFunctionInlined(function)) ||
        odd_attribute(watcher->source, function) ||
        (watcher->options->collects_garbage && !subject->has_site))
        return false;
    return (subject->may_have_twin ||
            (is_inert(subject) && !same_text(cursor_name(watcher->arena, function), "main"))) &&
           (subject->is_listed || is_external || subject->references > subject->calls);
}

static void mark_twins(struct watcher *watcher)
{
    LIST(struct subject *) users = {0};
    for (struct subject *subject = watcher->subjects;
         subject < watcher->subjects + watcher->functions.count; subject++) {
        subject->is_listed = subject->state == EXAMINED && deserves_listing(watcher, subject);
        subject->needs_twin = subject->is_listed && !is_inert(subject);
        if (subject->is_root || subject->needs_twin)
            PUSH(watcher->arena, users, subject);
    }
    while (users.count) {
        const struct subject *user = users.items[--users.count];
        for (int i = 0; i < user->callees.count; i++) {
            struct subject *callee = user->callees.items[i];
            if (!callee->needs_twin)
                PUSH(watcher->arena, users, callee);
            callee->needs_twin = true;
        }
    }
}

script watch_file(struct watcher *watcher, cursor_list top)
{
    watcher->subjects = NEW_ARRAY(watcher->arena, struct subject, watcher->functions.count);
    for (int i = 0; i < watcher->functions.count; i++)
        watcher->subjects[i].function = &watcher->functions.items[i];
    if (!read_declarations(watcher))
        return (script){0};
    for (int i = 0; i < top.count; i++)
        if (!cursor_is_system(watcher->source, top.items[i]))
            cursor_any(top.items[i], count_reference, watcher);
    for (int i = 0; i < watcher->functions.count; i++)
        if (subject_of(watcher, watcher->functions.items[i].cursor))
            examine(watcher, &watcher->subjects[i]);
    mark_twins(watcher);
    return write_script(watcher);
}
