#include "compiler/front/attributes.h"

const char *odd_attribute(const struct source *source, CXCursor declaration)
{
    cursor_list parts = cursor_children(source->arena, declaration);
    for (int i = 0; i < parts.count; i++) {
        const char *text = source->text + cursor_begin(parts.items[i]);
        if (!clang.isAttribute(parts.items[i].kind))
            continue;
        text += starts_with(text, "__") ? 2 : 0;
        char *word = arena_format(source->arena, "%s", next_word(source->arena, &text));
        if (ends_with(word, "__"))
            word[strlen(word) - 2] = '\0';
        if (!is_one_of(
                word,
                "always_inline noinline flatten const pure hot cold unused used nonnull nothrow "
                "leaf visibility warn_unused_result artificial"))
            return word;
    }
    return NULL;
}

static bool is_weak(CXCursor cursor, void *source)
{
    const char *text = ((const struct source *)source)->text + cursor_begin(cursor);
    return clang.isAttribute(cursor.kind) &&
           (starts_with(text, "weak") || starts_with(text, "__weak"));
}

bool function_is_replaceable(const struct source *source, const struct front_options *options,
                             CXCursor definition)
{
    if (clang.getCursorLinkage(definition) != CXLinkage_External)
        return false;
    return source->has_weak_pragma ||
           (clang.Cursor_hasAttrs(definition) && cursor_any(definition, is_weak, (void *)source)) ||
           (options->interposable &&
            clang.getCursorVisibility(definition) == CXVisibility_Default &&
            !clang.Cursor_isFunctionInlined(definition));
}
