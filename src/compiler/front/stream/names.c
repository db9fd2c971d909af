/* Finds the variables that a pragma's words name. */
#include "compiler/front/stream/model.h"

CXCursor variable_named(const struct stream *stream, const char *name, size_t at)
{
    for (int i = stream->locals.count - 1; i >= 0; i--) {
        const struct local *local = &stream->locals.items[i];
        if (cursor_begin(local->variable) < at && at < local->scope_end &&
            same_text(cursor_name(stream->arena, local->variable), name))
            return clang.getCanonicalCursor(local->variable);
    }
    const cursor_list *top = &stream->file->top;
    for (int i = 0; i < top->count; i++)
        if (top->items[i].kind == CXCursor_VarDecl && cursor_begin(top->items[i]) < at &&
            same_text(cursor_name(stream->arena, top->items[i]), name))
            return clang.getCanonicalCursor(top->items[i]);
    return clang.getNullCursor();
}

const struct local *local_of(const struct stream *stream, CXCursor variable)
{
    for (int i = 0; i < stream->locals.count; i++)
        if (clang.equalCursors(stream->locals.items[i].variable, variable))
            return &stream->locals.items[i];
    return NULL;
}

const char *next_name(const char *text, const char **at)
{
    const char *end = strchr(*at, '\0');
    while (*at < end) {
        const char *word = *at, *before = word;
        *at = past_token(word, end);
        while (before > text && before[-1] == ' ')
            before--;
        bool is_member = before > text && (before[-1] == '.' ||
                                           (before > text + 1 && starts_with(before - 2, "->")));
        if (is_word_character(*word) && !is_member)
            return word;
    }
    return NULL;
}

cursor_list variables_in(const struct stream *stream, const char *expression, size_t at)
{
    cursor_list variables = {0};
    for (const char *rest = expression, *word; rest && (word = next_name(expression, &rest));) {
        CXCursor variable =
            variable_named(stream, arena_copy(stream->arena, word, (size_t)(rest - word)), at);
        if (!clang.Cursor_isNull(variable))
            cursor_list_add(stream->arena, &variables, variable);
    }
    return variables;
}
