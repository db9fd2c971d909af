/* Walks a function's statements, and has its lifted loops launch as watched ones. */
#include "compiler/front/watch/watch.h"

static size_t past_header(const struct source *source, CXCursor loop)
{
    size_t at = source_step(source, cursor_begin(loop));
    for (int depth = 0; loop.kind != CXCursor_DoStmt;) {
        at = source_skip_blanks(source, at);
        depth += (source->text[at] == '(') - (source->text[at] == ')');
        at = source_step(source, at);
        if (!depth)
            break;
    }
    return at;
}

static void add_part(struct watcher *watcher, piece_list *pieces, CXCursor part,
                     const char *if_absent)
{
    if (clang.Cursor_isNull(part))
        add_text(watcher, pieces, if_absent);
    else
        add_source(watcher, pieces, cursor_begin(part), cursor_end(part));
}

/* Announcements would slow a loop severalfold. So once nothing is resident, one that launches
 * nothing finishes in a plain copy of itself: its *tail*. */
static struct edit tail_of(struct watcher *watcher, CXCursor loop, struct for_parts parts)
{
    size_t start = past_header(watcher->source, loop);
    struct edit tail = {start, start, 0, {0}};
    add_text(watcher, &tail.pieces, " if (!yoke_resident) { do {");
    add_source(watcher, &tail.pieces, start, statement_end(watcher->source, parts.body));
    add_text(watcher, &tail.pieces, "} while ((void)(");
    add_part(watcher, &tail.pieces, parts.advance, "0");
    add_text(watcher, &tail.pieces, "), (");
    add_part(watcher, &tail.pieces, parts.condition, "1");
    add_text(watcher, &tail.pieces, ")); break; } else ");
    add_source(watcher, &tail.pieces, start, start);
    return tail;
}

static struct for_parts parts_of_loop(struct watcher *watcher, CXCursor loop)
{
    if (loop.kind == CXCursor_ForStmt)
        return for_parts(watcher->source, loop);
    CXCursor none = clang.getNullCursor(), first = cursor_first_child(loop),
             last = cursor_last_child(loop);
    return loop.kind == CXCursor_DoStmt ? (struct for_parts){none, last, none, first}
                                        : (struct for_parts){none, first, none, last};
}

/* Each declarator is evaluated in turn. `opaque` is left to the caller. */
static struct effects watch_declarators(struct watcher *watcher, CXCursor statement)
{
    int kept = watcher->subject->edits.count, tails = watcher->tails.count;
    struct effects effects = {0};
    cursor_list parts = cursor_children(watcher->arena, statement);
    for (int i = 0; i < parts.count; i++)
        if (!variable_is_global(parts.items[i]) && parts.items[i].kind != CXCursor_StaticAssert)
            join_in_order(&effects, watch_parts(watcher, parts.items[i]));
    if (effects.opaque) {
        watcher->subject->edits.count = kept;
        watcher->tails.count = tails;
    }
    return effects;
}

static struct effects watch_loop(struct watcher *watcher, CXCursor loop)
{
    struct for_parts parts = parts_of_loop(watcher, loop);
    int order = next_order(watcher);
    struct effects start = {0}, rest = {0};
    if (!clang.Cursor_isNull(parts.start))
        start = parts.start.kind == CXCursor_DeclStmt ? watch_declarators(watcher, parts.start)
                                                      : watch_full(watcher, parts.start);
    int tails = watcher->tails.count;
    size_t oldest_entry = watcher->oldest_entry;
    watcher->oldest_entry = SIZE_MAX;
    CXCursor repeated[] = {parts.condition, parts.advance, parts.body};
    for (int i = 0; i < COUNT(repeated); i++)
        if (!clang.Cursor_isNull(repeated[i]))
            join_in_order(&rest, watch_statement(watcher, repeated[i]));
    watcher->subject->is_root |= rest.is_loud && cursor_begin(loop) >= watcher->subject->split;
    if (rest.is_edited && !rest.is_loud && watcher->oldest_entry > cursor_begin(loop)) {
        watcher->tails.count = tails;
        PUSH(watcher->arena, watcher->tails, tail_of(watcher, loop, parts));
    }
    watcher->oldest_entry = MIN(watcher->oldest_entry, oldest_entry);
    if (start.opaque) {
        add_edit(watcher, cursor_begin(loop), order,
                 SAY(watcher, "{ %s; ", settling(watcher, cursor_begin(loop), start.opaque)));
        add_edit(watcher, statement_end(watcher->source, loop), next_order(watcher), "}");
        start = SETTLES;
    }
    join_in_order(&start, rest);
    return start;
}

static struct effects watch_plain(struct watcher *watcher, CXCursor statement)
{
    struct effects effects = {0};
    int order = next_order(watcher);
    if (clang.isExpression(statement.kind))
        return watch_full(watcher, statement);
    if (cursor_is_loop(statement))
        return watch_loop(watcher, statement);
    if (statement.kind == CXCursor_DeclStmt) {
        if (!(effects = watch_declarators(watcher, statement)).opaque)
            return effects;
        add_edit(watcher, cursor_begin(statement), order,
                 SAY(watcher, " %s; ", settling(watcher, cursor_begin(statement), effects.opaque)));
        return SETTLES;
    }
    size_t outer_switch = watcher->switch_begin;
    bool is_case = statement.kind == CXCursor_CaseStmt || statement.kind == CXCursor_DefaultStmt;
    if (is_case || statement.kind == CXCursor_LabelStmt)
        watcher->oldest_entry = is_case ? MIN(watcher->oldest_entry, outer_switch) : 0;
    if (statement.kind == CXCursor_SwitchStmt)
        watcher->switch_begin = cursor_begin(statement);
    cursor_list parts = cursor_children(watcher->arena, statement);
    for (int i = is_case ? parts.count - 1 : 0; i < parts.count; i++)
        if (clang.isStatement(parts.items[i].kind) || clang.isExpression(parts.items[i].kind))
            join_in_order(&effects, watch_statement(watcher, parts.items[i]));
    watcher->switch_begin = outer_switch;
    return effects;
}

/* libclang does not see clauses, so one that might use memory cannot announce it. */
static bool may_use_memory(const char *clause)
{
    return clause && (strpbrk(clause, "[.*") || strstr(clause, "->"));
}

/* Returns false if the loop's header or its clauses are opaque. */
static bool watch_site(struct watcher *watcher, const struct construct *construct,
                       const struct site *site)
{
    struct edit edit = {site->directive.offset, site->end.offset, next_order(watcher), {0}};
    if (may_use_memory(site->threads) || may_use_memory(site->condition) ||
        may_use_memory(site->chunk))
        return false;
    add_text(watcher, &edit.pieces, "{");
    for (int i = 0; i < construct->bounds.count; i++) {
        const char *bound = watched_text(watcher, construct->bounds.items[i]);
        if (!bound)
            return false;
        add_text(watcher, &edit.pieces, SAY(watcher, " (void)(%s);", bound));
    }
    PUSH(watcher->arena, edit.pieces,
         {.site = site, .place = place_at(watcher, site->directive.offset)});
    add_text(watcher, &edit.pieces, "}");
    PUSH(watcher->arena, watcher->subject->edits, edit);
    watcher->subject->has_site = true;
    return true;
}

/* The outermost directive of a statement that changes how it runs, or -1. */
static int governing_directive(const struct watcher *watcher, CXCursor statement)
{
    const struct source *source = watcher->source;
    size_t begin = cursor_begin(statement);
    int found = -1;
    for (int i = source_directive_from(source, begin) - 1;
         i >= 0 && source_skip_blanks(source, source->directives.items[i].end) == begin; i--)
        if (!source->directives.items[i].standalone && !is_transparent(&watcher->constructs[i]))
            found = i;
    return found;
}

struct effects watch_statement(struct watcher *watcher, CXCursor statement)
{
    int index = governing_directive(watcher, statement);
    if (index < 0)
        return watch_plain(watcher, statement);
    const struct construct *construct = &watcher->constructs[index];
    const struct site *site = watcher->sites[index];
    struct effects effects = SETTLES;
    if (site && site->kernel && !site->in_team && watch_site(watcher, construct, site)) {
        effects.is_loud = !site->is_simd;
        return effects;
    }
    size_t start = construct->directive->start;
    const char *cause =
        site && site->kernel
            ? "the loop runs in a team, or its header is one that yoke cannot watch"
            : SAY(watcher, "it reaches '#pragma omp %s'", construct->directive->name);
    add_edit(watcher, start, next_order(watcher),
             SAY(watcher, "{ %s;\n%s\n", settling(watcher, start, cause),
                 source_spot(watcher->source, start).marker));
    add_edit(watcher, statement_end(watcher->source, statement), next_order(watcher), "}");
    return effects;
}

static void copy_edits(struct arena *arena, edit_list *to, edit_list from, int first)
{
    for (int i = first; i < from.count; i++)
        PUSH(arena, *to, from.items[i]);
}

/* Plain code calls a root with nothing resident, so the statements that only set up for its first
 * launch need no second copy, which cc would have to compile. */
struct effects watch_body(struct watcher *watcher, CXCursor body)
{
    struct subject *subject = watcher->subject;
    struct effects effects = {0};
    int first_edit = 0, first_tail = 0;
    cursor_list parts = cursor_children(watcher->arena, body);
    for (int i = 0; i < parts.count; i++) {
        if (!clang.isStatement(parts.items[i].kind) && !clang.isExpression(parts.items[i].kind))
            continue;
        join_in_order(&effects, watch_statement(watcher, parts.items[i]));
        if (effects.is_loud || effects.recurses || effects.uses_stream || subject->has_statics ||
            subject->labels.count || i + 1 == parts.count)
            continue;
        subject->split = statement_end(watcher->source, parts.items[i]);
        first_edit = subject->edits.count;
        first_tail = watcher->tails.count;
    }
    copy_edits(watcher->arena, &subject->root_edits, subject->edits, first_edit);
    copy_edits(watcher->arena, &subject->root_edits, watcher->tails, first_tail);
    copy_edits(watcher->arena, &subject->edits, watcher->tails, 0);
    return effects;
}
