/* Questions about a stream's variables: their types, their places, and the order of their uses. */
#include "compiler/front/stream/model.h"

enum layout layout_of(CXCursor variable)
{
    CXType type = cursor_type(variable);
    if (type_is_array(type))
        return variable_is_array(variable) && type.kind != CXType_VariableArray ? LAYOUT_ARRAY
                                                                                : LAYOUT_POINTER;
    return type.kind == CXType_Pointer  ? LAYOUT_POINTER
           : type.kind == CXType_Record ? LAYOUT_RECORD
                                        : LAYOUT_SCALAR;
}

CXType element_of(CXCursor variable)
{
    CXType type = cursor_type(variable);
    return type_is_array(type) ? clang.getArrayElementType(type) : clang.getPointeeType(type);
}

const char *pointer_in(struct arena *arena, CXType type)
{
    type = clang.getCanonicalType(type);
    if (type.kind == CXType_Atomic)
        return pointer_in(arena, clang.Type_getValueType(type));
    if (type_is_array(type)) {
        const char *inner = pointer_in(arena, clang.getArrayElementType(type));
        return inner ? arena_format(arena, "[0]%s", inner) : NULL;
    }
    cursor_list fields = type.kind == CXType_Record ? fields_of(arena, type) : (cursor_list){0};
    for (int i = 0; i < fields.count; i++) {
        const char *inner = pointer_in(arena, cursor_type(fields.items[i]));
        const char *name = cursor_name(arena, fields.items[i]);
        if (inner)
            return *name && !strchr(name, ' ') ? arena_format(arena, ".%s%s", name, inner) : inner;
    }
    return type.kind == CXType_Pointer ? "" : NULL;
}

bool is_in_loop(const struct stream *stream, CXCursor variable)
{
    return !variable_is_global(variable) && cursor_encloses(stream->loop, variable);
}

bool is_per_item(const struct stream *stream, CXCursor variable)
{
    return !variable_is_global(variable) && cursor_encloses(stream->body, variable);
}

static bool takes_address(CXCursor code, void *variable)
{
    return clang.getCursorUnaryOperatorKind(code) == CXUnaryOperator_AddrOf &&
           cursor_is_variable(cursor_first_child(code), *(CXCursor *)variable);
}

bool has_address_taken(const struct stream *stream, CXCursor variable)
{
    return cursor_any(stream->function, takes_address, &variable);
}

bool declares(const struct part *part, CXCursor variable)
{
    for (int i = 0; !clang.Cursor_isNull(variable) && i < part->statements.count; i++)
        if (cursor_encloses(part->statements.items[i], variable))
            return true;
    return false;
}

const struct use *first_overlap(const struct effects *effects, const struct use *use,
                                enum deed deed)
{
    EACH_USE (at, effects)
        if (at->deed >= deed && uses_overlap(at, use))
            return at;
    return NULL;
}

const struct use *first_use(const struct effects *effects, CXCursor variable, bool beyond,
                            enum deed deed)
{
    EACH_USE (at, effects)
        if (at->deed >= deed && at->is_beyond == beyond &&
            clang.equalCursors(at->variable, variable))
            return at;
    return NULL;
}

bool is_exposed(const struct effects *effects, const struct use *use, bool strictly)
{
    if (use->deed >= (strictly ? WRITES : MAY_WRITE))
        return false;
    for (const struct use *at = effects->uses.items; at < use; at++) {
        if (at->deed == READS || !clang.equalCursors(at->variable, use->variable))
            continue;
        bool covers = at->is_whole ? use->at < at->until : !strictly && uses_overlap(at, use);
        if (covers)
            return false;
    }
    return true;
}

const struct use *first_exposed(const struct effects *effects, CXCursor variable, bool beyond,
                                bool strictly)
{
    EACH_USE (at, effects)
        if (at->is_beyond == beyond && clang.equalCursors(at->variable, variable) &&
            is_exposed(effects, at, strictly))
            return at;
    return NULL;
}

bool always_assigns(const struct effects *effects, CXCursor variable)
{
    EACH_USE (at, effects)
        if (at->is_whole && at->until == SIZE_MAX && clang.equalCursors(at->variable, variable))
            return true;
    return false;
}
