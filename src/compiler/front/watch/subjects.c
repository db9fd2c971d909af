/* Decides which of a file's functions get watched copies, and writes the script for them. */
#include "compiler/front/watch/watch.h"

#include <stdlib.h>

enum { DEEPEST_CALL = 24 };

struct subject *subject_of(struct watcher *watcher, CXCursor function)
{
    CXCursor definition = clang.getCursorDefinition(function);
    struct function *found = definition.kind == CXCursor_FunctionDecl
                                 ? function_at(watcher->functions, cursor_begin(definition))
                                 : NULL;
    if (!found || !clang.equalCursors(found->cursor, definition) ||
        source_line_at(watcher->source, cursor_begin(definition))->system)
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

static struct insertion insertion_at(struct watcher *watcher, size_t offset, const char *text)
{
    struct insertion insertion = {.spot = source_spot(watcher->source, offset)};
    add_text(watcher, &insertion.pieces, text);
    return insertion;
}

static void add_body(struct watcher *watcher, struct insertion *insertion, edit_list edits,
                     size_t begin, size_t end)
{
    add_source(watcher, &insertion->pieces, begin, begin);
    add_edited(watcher, &insertion->pieces, edits, begin, end);
}

static void write_root(struct watcher *watcher, script *all, const struct subject *subject)
{
    size_t end = cursor_end(subject->function->cursor) - 1;
    const char *expected = subject->has_statics && subject->needs_twin
                               ? "&yoke_may_watch && yoke_may_watch && yoke_is_expected()"
                               : "0";
    const char *starts = subject->is_root
                             ? "&yoke_may_watch && yoke_may_watch && "
                               "!__atomic_load_n(&yoke_is_idle, 0) && yoke_start_watching()"
                             : "0";
    struct insertion copy = insertion_at(
        watcher, subject->split,
        SAY(watcher, " int yoke_expected = %s; if (yoke_expected || (%s)) {", expected, starts));
    for (int i = 0; i < subject->labels.count; i++)
        add_text(watcher, &copy.pieces, SAY(watcher, " __label__ %s;", subject->labels.items[i]));
    add_text(watcher, &copy.pieces,
             SAY(watcher,
                 " const char *yoke_end __attribute__((cleanup(yoke_stop_watching))) = "
                 "yoke_expected ? 0 : %s; {",
                 place_at(watcher, end)));
    add_body(watcher, &copy, subject->root_edits, subject->split, end);
    add_text(watcher, &copy.pieces, "} } else {");
    PUSH(watcher->arena, *all, copy);
    PUSH(watcher->arena, *all, insertion_at(watcher, end, "}"));
}

static void add_header(struct watcher *watcher, piece_list *pieces, CXCursor function)
{
    const struct source *source = watcher->source;
    size_t name = location_offset(clang.getCursorLocation(function));
    for (size_t at = cursor_begin(function); (at = source_skip_blanks(source, at)) < name;
         at = source_step(source, at)) {
        const char *word =
            arena_copy(watcher->arena, source->text + at, source_step(source, at) - at);
        if (!is_one_of(word, "static extern"))
            add_text(watcher, pieces, SAY(watcher, is_word_character(*word) ? " %s " : "%s", word));
    }
    add_text(watcher, pieces, " yoke_watched_");
    PUSH(watcher->arena, *pieces,
         {.begin = name, .end = cursor_begin(cursor_last_child(function))});
}

static void add_forwarding(struct watcher *watcher, piece_list *pieces, CXCursor function)
{
    bool is_void = clang.getCanonicalType(clang.getCursorResultType(function)).kind == CXType_Void;
    add_text(watcher, pieces,
             SAY(watcher, "{ yoke_expect(); %s %s(", is_void ? "" : "return",
                 cursor_name(watcher->arena, function)));
    for (int i = 0; i < clang.Cursor_getNumArguments(function); i++)
        add_text(watcher, pieces,
                 SAY(watcher, "%s%s", i ? ", " : "",
                     cursor_name(watcher->arena, clang.Cursor_getArgument(function, (unsigned)i))));
    add_text(watcher, pieces, "); }");
}

static void write_twin(struct watcher *watcher, script *all, const struct subject *subject)
{
    const struct source *source = watcher->source;
    CXCursor function = subject->function->cursor;
    if (subject->needs_declaration) {
        size_t at = cursor_end(clang.getCanonicalCursor(function));
        while ((at = source_skip_blanks(source, at)) < source->length && source->text[at] != ';')
            at = source_step(source, at);
        PUSH(watcher->arena, *all,
             insertion_at(watcher, at + 1,
                          SAY(watcher, " static __typeof__(%s) %s;",
                              cursor_name(watcher->arena, function), twin_name(watcher, subject))));
    }
    struct insertion twin = insertion_at(
        watcher, cursor_end(function),
        SAY(watcher, "\n%s\nstatic", source_spot(source, cursor_begin(function)).marker));
    twin.respellings = subject->respellings;
    add_header(watcher, &twin.pieces, function);
    if (subject->has_statics)
        add_forwarding(watcher, &twin.pieces, function);
    else
        add_body(watcher, &twin, subject->edits, cursor_begin(cursor_last_child(function)),
                 cursor_end(function));
    PUSH(watcher->arena, *all, twin);
}

/* An alias gives this file's own function, even if another object's takes its name. */
static void write_list(struct watcher *watcher, script *all)
{
    struct insertion list = insertion_at(watcher, watcher->source->length, "\n");
    piece_list items = {0};
    for (const struct subject *subject = watcher->subjects;
         subject < watcher->subjects + watcher->functions.count; subject++) {
        if (!subject->is_listed)
            continue;
        const char *name = cursor_name(watcher->arena, subject->function->cursor),
                   *own = SAY(watcher, "yoke_own_%s", name);
        add_text(watcher, &list.pieces,
                 SAY(watcher, "static __typeof__(%s) %s __attribute__((alias(\"%s\")));\n", name,
                     own, name));
        add_text(watcher, &items,
                 SAY(watcher, "{(void *)%s, (void *)%s},\n", own,
                     subject->needs_twin ? twin_name(watcher, subject) : own));
    }
    add_text(watcher, &list.pieces, "static const struct yoke_twin yoke_twin_items[] = {\n");
    for (int i = 0; i < items.count; i++)
        PUSH(watcher->arena, list.pieces, items.items[i]);
    add_text(watcher, &list.pieces,
             SAY(watcher,
                 "};\nstatic struct yoke_twins yoke_twin_list = {yoke_twin_items, %d, 0};\n"
                 "__attribute__((constructor)) static void yoke_load(void) { if (yoke_list_twins) "
                 "yoke_list_twins(&yoke_twin_list); }\n"
                 "__attribute__((destructor)) static void yoke_unload(void) { if "
                 "(yoke_unlist_twins) yoke_unlist_twins(&yoke_twin_list); }\n",
                 items.count));
    if (items.count)
        PUSH(watcher->arena, *all, list);
}

static int by_offset(const void *a, const void *b)
{
    const struct insertion *left = a, *right = b;
    return (left->spot.offset > right->spot.offset) - (left->spot.offset < right->spot.offset);
}

script watch_file(struct watcher *watcher, cursor_list top)
{
    script all = {0};
    watcher->subjects = NEW_ARRAY(watcher->arena, struct subject, watcher->functions.count);
    for (int i = 0; i < watcher->functions.count; i++)
        watcher->subjects[i].function = &watcher->functions.items[i];
    if (!read_declarations(watcher))
        return all;
    for (int i = 0; i < top.count; i++)
        if (!source_line_at(watcher->source, cursor_begin(top.items[i]))->system)
            cursor_any(top.items[i], count_reference, watcher);
    for (int i = 0; i < watcher->functions.count; i++)
        if (subject_of(watcher, watcher->functions.items[i].cursor))
            examine(watcher, &watcher->subjects[i]);
    mark_twins(watcher);
    for (const struct subject *subject = watcher->subjects;
         subject < watcher->subjects + watcher->functions.count; subject++) {
        if (subject->is_root || (subject->has_statics && subject->needs_twin))
            write_root(watcher, &all, subject);
        if (subject->needs_twin)
            write_twin(watcher, &all, subject);
    }
    write_list(watcher, &all);
    if (all.count)
        qsort(all.items, (size_t)all.count, sizeof *all.items, by_offset);
    return all;
}
