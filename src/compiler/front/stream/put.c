/* Writes the code that copies a value into an item, for the source and for the stages. */
#include "compiler/front/stream/model.h"

bool is_freed_after(const struct stream *stream, int part, CXCursor pointer)
{
    for (int p = part + 1; p < stream->parts.count; p++) {
        const struct part *later = stream->parts.items[p];
        const struct use *freed = first_use(&later->effects, pointer, true, FREES),
                         *set = first_use(&later->effects, pointer, false, WRITES);
        if (freed || set)
            return freed && (!set || freed < set);
    }
    return false;
}

/* Padding holds whatever was on the stack, which would make equal items differ in the journal. */
static const char *clear_padding(struct arena *arena, CXType type, const char *object, int depth)
{
    type = clang.getCanonicalType(type);
    if (type.kind == CXType_ConstantArray) {
        const char *inner =
            clear_padding(arena, clang.getArrayElementType(type),
                          arena_format(arena, "%s[yoke_%d]", object, depth), depth + 1);
        return *inner ? arena_format(
                            arena,
                            "{ long yoke_%d; for (yoke_%d = 0; yoke_%d < %lld; yoke_%d++) { %s} } ",
                            depth, depth, depth, clang.getArraySize(type), depth, inner)
                      : "";
    }
    if (type.kind != CXType_Record || clang.getTypeDeclaration(type).kind != CXCursor_StructDecl)
        return "";
    const char *text = "";
    cursor_list fields = fields_of(arena, type);
    for (int i = 0; i < fields.count; i++) {
        CXCursor field = fields.items[i], next = i + 1 < fields.count ? fields.items[i + 1] : field;
        const char *name = cursor_name(arena, field), *next_name = cursor_name(arena, next);
        long long end = clang.Cursor_getOffsetOfField(field) / 8 +
                        clang.Type_getSizeOf(clang.getCursorType(field));
        bool is_last = i + 1 == fields.count;
        if (clang.Cursor_isBitField(field) || clang.Cursor_isBitField(next) || !*name ||
            !*next_name || strchr(name, ' ') || strchr(next_name, ' ') ||
            clang.Type_getSizeOf(clang.getCursorType(field)) < 0)
            continue;
        const char *member = arena_format(arena, "%s.%s", object, name);
        text = arena_format(arena, "%s%s", text,
                            clear_padding(arena, clang.getCursorType(field), member, depth));
        if (end < (is_last ? clang.Type_getSizeOf(type) : clang.Cursor_getOffsetOfField(next) / 8))
            text = arena_format(
                arena,
                "%s__builtin_memset((char *)(&%s + 1), 0, (char *)(&%s%s%s) - (char *)(&%s + 1)); ",
                text, member, object, is_last ? " + 1" : ".", is_last ? "" : next_name, member);
    }
    return text;
}

const char *put_text(const struct stream *stream, const struct datum *datum, const char *object,
                     const char *first, const char *count)
{
    struct arena *arena = stream->arena;
    CXType type = count ? element_of(datum->variable) : clang.getCursorType(datum->variable);
    const char *start = count ? arena_format(arena, "%s + (%s)", object, first)
                              : arena_format(arena, "&%s", object);
    const char *clearing = clang.Type_getAlignOf(type) > VALUE_ALIGNMENT
                               ? ""
                               : clear_padding(arena, type, "yoke_copy[yoke_at]", 0);
    const char *text = arena_format(arena,
                                    "{ long yoke_count = %s, yoke_at; __typeof__(%s) yoke_copy = "
                                    "yoke_put(yoke_item, %d, (const void *)(%s), "
                                    "yoke_count > 0 ? yoke_count * sizeof *(%s) : 0); ",
                                    count ? count : "1", start, datum->field, start, start);
    if (*clearing)
        text = arena_format(arena, "%sfor (yoke_at = 0; yoke_at < yoke_count; yoke_at++) { %s} ",
                            text, clearing);
    if (datum->first_field >= 0)
        text = arena_format(arena,
                            "%syoke_at = %s; yoke_put(yoke_item, %d, &yoke_at, sizeof yoke_at); ",
                            text, first, datum->first_field);
    return arena_format(arena, "%s}", text);
}
