/* Finds whether a function can have a watched copy at all. */
#include "compiler/front/watch/watch.h"

enum { DEEPEST = 200 };

bool is_transparent(const struct construct *construct)
{
    const struct directive *directive = construct->directive;
    return construct->region ? construct->region->dissolved
                             : same_text(directive->name, "target") &&
                                   (directive->standalone || directive_clause(directive, "data"));
}

/* One such as `flush` belongs to no statement, before which to settle. */
static bool has_loose_directive(const struct watcher *watcher, CXCursor function)
{
    const struct source *source = watcher->source;
    for (int i = source_directive_from(source, cursor_begin(function));
         i < source_directive_from(source, cursor_end(function)); i++) {
        const struct construct *construct = &watcher->constructs[i], *outer = construct->outer;
        bool is_loose = clang.Cursor_isNull(construct->statement) && !is_transparent(construct);
        for (; outer && is_loose; outer = outer->outer)
            is_loose = !outer->region && is_transparent(outer);
        if (is_loose)
            return true;
    }
    return false;
}

/* These cannot stand twice, name the function, or run code that nothing calls. */
static bool has_odd_word(const struct watcher *watcher, size_t at, size_t end)
{
    const struct source *source = watcher->source;
    for (; (at = source_skip_blanks(source, at)) < end; at = source_step(source, at)) {
        char word[32] = "";
        size_t length = source_step(source, at) - at;
        if (length >= 3 && length < sizeof word &&
            is_one_of(memcpy(word, source->text + at, length),
                      "asm __asm __asm__ __label__ setjmp _setjmp sigsetjmp __sigsetjmp "
                      "__builtin_setjmp vfork getcontext swapcontext "
                      "__builtin_FUNCTION __builtin_return_address __builtin_frame_address "
                      "__builtin_va_arg_pack musttail"))
            return true;
    }
    return false;
}

static bool is_cleanup(CXCursor cursor, void *source)
{
    const char *text = ((const struct source *)source)->text + cursor_begin(cursor);
    return clang.isAttribute(cursor.kind) &&
           (starts_with(text, "cleanup") || starts_with(text, "__cleanup") ||
            starts_with(text, "gnu::"));
}

static bool is_static_variable(CXCursor cursor)
{
    return cursor.kind == CXCursor_VarDecl && clang.Cursor_getStorageClass(cursor) == CX_SC_Static;
}

/* gcc's name for a function is plainer than clang's. */
static void respell(struct watcher *watcher, struct subject *subject, CXCursor literal)
{
    size_t begin = cursor_begin(literal);
    const char *text =
        watcher->options->from_gcc
            ? as_literal(watcher, cursor_name(watcher->arena, subject->function->cursor))
            : cursor_name(watcher->arena, literal);
    if (!subject->respellings.count ||
        subject->respellings.items[subject->respellings.count - 1].begin < begin)
        PUSH(watcher->arena, subject->respellings,
             {begin, source_step(watcher->source, begin), text});
}

/* `statement` is the one at the top of the body that holds the cursor. */
static bool visit(struct watcher *watcher, struct subject *subject, CXCursor cursor,
                  CXCursor statement, int depth)
{
    cursor_list parts = cursor_children(watcher->arena, cursor);
    if (depth > DEEPEST || cursor.kind == CXCursor_AddrLabelExpr ||
        cursor.kind == CXCursor_BlockExpr || is_cleanup(cursor, (void *)watcher->source) ||
        (cursor.kind == CXCursor_CompoundStmt && block_gap(watcher->source, cursor, parts)) ||
        (cursor.kind == CXCursor_NullStmt && watcher->source->text[cursor_begin(cursor)] != ';'))
        return false;
    if (is_static_variable(cursor)) {
        subject->split = statement_end(watcher->source, statement);
        subject->has_statics = true;
        subject->labels.count = 0;
    }
    if (cursor.kind == CXCursor_LabelStmt && cursor_begin(cursor) >= subject->split)
        PUSH(watcher->arena, subject->labels, cursor_name(watcher->arena, cursor));
    if (cursor.kind == CXCursor_StringLiteral &&
        starts_with(watcher->source->text + cursor_begin(cursor), "__"))
        respell(watcher, subject, cursor);
    for (int i = 0; i < parts.count; i++)
        if (!visit(watcher, subject, parts.items[i], depth ? statement : parts.items[i], depth + 1))
            return false;
    return true;
}

void survey_subject(struct watcher *watcher, struct subject *subject)
{
    CXCursor function = subject->function->cursor, body = cursor_last_child(function);
    const struct source *source = watcher->source;
    subject->split = cursor_begin(body) + 1;
    subject->may_have_twin = !odd_attribute(source, function) &&
                             !same_text(cursor_name(watcher->arena, function), "main") &&
                             !memchr(source->text + cursor_begin(function), '{',
                                     cursor_begin(body) - cursor_begin(function));
    subject->is_watchable = !subject->function->problem && body.kind == CXCursor_CompoundStmt &&
                            !has_loose_directive(watcher, function) &&
                            !has_odd_word(watcher, cursor_begin(function), cursor_end(function)) &&
                            visit(watcher, subject, body, body, 0);
    subject->may_have_twin &= subject->is_watchable;
    find_escaping(watcher->arena, subject->function);
}
