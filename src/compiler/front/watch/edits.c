/* Collects a function's edits, and applies them to its text. */
#include "compiler/front/watch/watch.h"

#include "compiler/ir/print.h"

#include <stdlib.h>

int next_order(struct watcher *watcher)
{
    return ++watcher->order;
}

void add_text(struct watcher *watcher, piece_list *pieces, const char *text)
{
    PUSH(watcher->arena, *pieces, {.text = text});
}

void add_source(struct watcher *watcher, piece_list *pieces, size_t begin, size_t end)
{
    add_text(watcher, pieces, SAY(watcher, "\n%s\n", source_spot(watcher->source, begin).marker));
    PUSH(watcher->arena, *pieces, {.begin = begin, .end = end});
}

void add_edit(struct watcher *watcher, size_t offset, int order, const char *text)
{
    struct edit edit = {offset, offset, order, {0}};
    add_text(watcher, &edit.pieces, text);
    PUSH(watcher->arena, watcher->subject->edits, edit);
}

void enclose(struct watcher *watcher, CXCursor cursor, int order, const char *before,
             const char *after)
{
    add_edit(watcher, cursor_begin(cursor), order, before);
    add_edit(watcher, cursor_end(cursor), next_order(watcher), after);
}

const char *as_literal(struct watcher *watcher, const char *text)
{
    return quoted(watcher->arena, text, strlen(text));
}

const char *place_at(struct watcher *watcher, size_t offset)
{
    const struct source_line *line = source_line_at(watcher->source, offset);
    const char *file = front_mapped_name(watcher->arena, watcher->options,
                                         source_file_name(watcher->source, offset));
    return as_literal(watcher, SAY(watcher, "%d %s", line->number, file));
}

const char *settling(struct watcher *watcher, size_t offset, const char *cause)
{
    return SAY(watcher, "yoke_settle(%s, %s)", place_at(watcher, offset),
               as_literal(watcher, cause));
}

static int by_place(const void *a, const void *b)
{
    const struct edit *left = a, *right = b;
    return left->offset != right->offset ? (left->offset > right->offset ? 1 : -1)
                                         : left->order - right->order;
}

/* Leaves out the edits before `begin`. */
void add_edited(struct watcher *watcher, piece_list *pieces, edit_list edits, size_t begin,
                size_t end)
{
    if (edits.count)
        qsort(edits.items, (size_t)edits.count, sizeof *edits.items, by_place);
    for (const struct edit *edit = edits.items; edit < edits.items + edits.count; edit++) {
        if (edit->offset < begin)
            continue;
        PUSH(watcher->arena, *pieces, {.begin = begin, .end = edit->offset});
        for (int i = 0; i < edit->pieces.count; i++)
            PUSH(watcher->arena, *pieces, edit->pieces.items[i]);
        begin = edit->resume;
    }
    PUSH(watcher->arena, *pieces, {.begin = begin, .end = end});
}

const char *watched_text(struct watcher *watcher, CXCursor expression)
{
    edit_list kept = watcher->subject->edits;
    piece_list pieces = {0};
    watcher->subject->edits = (edit_list){0};
    const char *text = watch_expression(watcher, expression, USE_READ).opaque ? NULL : "";
    add_edited(watcher, &pieces, watcher->subject->edits, cursor_begin(expression),
               cursor_end(expression));
    watcher->subject->edits = kept;
    for (const struct piece *piece = pieces.items; text && piece < pieces.items + pieces.count;
         piece++)
        text = piece->text ? SAY(watcher, "%s%s", text, piece->text)
                           : SAY(watcher, "%s%.*s", text, (int)(piece->end - piece->begin),
                                 watcher->source->text + piece->begin);
    return text;
}
