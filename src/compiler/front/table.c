/* Reads constant tables of integers, such as a lattice's directions, as the program is compiled.
 * What they index is then known: `a[x + dx[q]]` is contiguous, and `t[opposite[q]]` a variable. */
#include "compiler/front/lower.h"

/* Its initialiser; the null cursor if it is no such table. */
static CXCursor entries_of(CXCursor variable)
{
    CXCursor definition = clang.getCursorDefinition(variable);
    CXType type = cursor_type(definition);
    if (definition.kind != CXCursor_VarDecl || type.kind != CXType_ConstantArray ||
        !type_is_constant(type) || !clang.Cursor_hasVarDeclGlobalStorage(definition) ||
        clang.Cursor_hasAttrs(definition))
        return clang.getNullCursor();
    while (type_is_array(type) && !clang.isVolatileQualifiedType(type))
        type = clang.getArrayElementType(type);
    return type.kind >= CXType_Char_U && type.kind <= CXType_LongLong &&
                   !clang.isVolatileQualifiedType(type)
               ? clang.Cursor_getVarDeclInitializer(definition)
               : clang.getNullCursor();
}

/* A designator has no type of its own, so a list with one is left alone, as is one that omits its
 * inner braces. */
static bool lists_in_order(cursor_list items, CXType element)
{
    for (int i = 0; i < items.count; i++)
        if (cursor_type(items.items[i]).kind == CXType_Void ||
            type_is_array(element) != (items.items[i].kind == CXCursor_InitListExpr))
            return false;
    return true;
}

struct expr *table_entry(struct lowering *lower, struct place place, enum type type)
{
    if (place.offset->op != OP_CONSTANT || place.declaration.kind != CXCursor_VarDecl ||
        type_is_float(type))
        return NULL;
    CXCursor entry = entries_of(place.declaration);
    CXType part = cursor_type(place.declaration);
    int64_t offset = place.offset->integer;
    while (type_is_array(part) && entry.kind == CXCursor_InitListExpr) {
        part = clang.getArrayElementType(part);
        cursor_list items = cursor_children(lower->arena, entry);
        long long bytes = clang.Type_getSizeOf(part);
        if (offset < 0 || bytes <= 0 || offset / bytes >= items.count ||
            !lists_in_order(items, part))
            return NULL;
        entry = items.items[offset / bytes];
        offset %= bytes;
    }
    if (type_is_array(part) || clang.Cursor_isNull(entry) || offset ||
        number_type(lower, part) != type || cursor_type(entry).kind < CXType_Char_U ||
        cursor_type(entry).kind > CXType_LongLong)
        return NULL;
    struct expr *value = lower_constant(lower, entry);
    return value ? ir_cast(lower->kernel, type, value) : NULL;
}

bool indexes_table(CXCursor cursor, void *counter)
{
    if (cursor.kind != CXCursor_ArraySubscriptExpr ||
        !cursor_is_variable(cursor_last_child(cursor), *(CXCursor *)counter))
        return false;
    while (cursor.kind == CXCursor_ArraySubscriptExpr)
        cursor = cursor_bare(cursor_first_child(cursor));
    CXCursor table = cursor_variable(cursor);
    return !clang.Cursor_isNull(table) && !clang.Cursor_isNull(entries_of(table));
}
