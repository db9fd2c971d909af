/* Writes the script that puts the watched copies, and the list of them, into the file's text. */
#include "compiler/front/watch/watch.h"

#include <stdlib.h>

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

script write_script(struct watcher *watcher)
{
    script all = {0};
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
