#include "compiler/front/cursor.h"

bool cursor_list_has(cursor_list list, CXCursor cursor)
{
    for (int i = 0; i < list.count; i++)
        if (clang.equalCursors(list.items[i], cursor))
            return true;
    return false;
}

void cursor_list_add(struct arena *arena, cursor_list *list, CXCursor cursor)
{
    if (!cursor_list_has(*list, cursor))
        PUSH(arena, *list, cursor);
}

struct collection {
    struct arena *arena;
    cursor_list list;
};

static enum CXChildVisitResult collect(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    struct collection *collection = data;
    PUSH(collection->arena, collection->list, cursor);
    return CXChildVisit_Continue;
}

cursor_list cursor_children(struct arena *arena, CXCursor cursor)
{
    struct collection collection = {.arena = arena};
    clang.visitChildren(cursor, collect, &collection);
    return collection.list;
}

static enum CXVisitorResult collect_field(CXCursor field, CXClientData data)
{
    collect(field, field, data);
    return CXVisit_Continue;
}

cursor_list fields_of(struct arena *arena, CXType record)
{
    struct collection collection = {.arena = arena};
    clang.Type_visitFields(record, collect_field, &collection);
    return collection.list;
}

static enum CXChildVisitResult keep_first(CXCursor cursor, CXCursor parent, CXClientData first)
{
    (void)parent;
    *(CXCursor *)first = cursor;
    return CXChildVisit_Break;
}

CXCursor cursor_first_child(CXCursor cursor)
{
    CXCursor first = clang.getNullCursor();
    clang.visitChildren(cursor, keep_first, &first);
    return first;
}

static enum CXChildVisitResult keep_last(CXCursor cursor, CXCursor parent, CXClientData last)
{
    (void)parent;
    *(CXCursor *)last = cursor;
    return CXChildVisit_Continue;
}

CXCursor cursor_last_child(CXCursor cursor)
{
    CXCursor last = clang.getNullCursor();
    clang.visitChildren(cursor, keep_last, &last);
    return last;
}

struct search {
    bool (*test)(CXCursor cursor, void *context);
    void *context;
};

static enum CXChildVisitResult try_cursor(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    struct search *search = data;
    return search->test(cursor, search->context) ? CXChildVisit_Break : CXChildVisit_Recurse;
}

bool cursor_any(CXCursor cursor, bool (*test)(CXCursor cursor, void *context), void *context)
{
    struct search search = {test, context};
    return test(cursor, context) || clang.visitChildren(cursor, try_cursor, &search);
}

size_t location_offset(CXSourceLocation location)
{
    unsigned offset;
    clang.getExpansionLocation(location, NULL, NULL, NULL, &offset);
    return offset;
}

size_t cursor_begin(CXCursor cursor)
{
    return location_offset(clang.getRangeStart(clang.getCursorExtent(cursor)));
}

size_t cursor_end(CXCursor cursor)
{
    return location_offset(clang.getRangeEnd(clang.getCursorExtent(cursor)));
}

size_t statement_end(const struct source *source, CXCursor statement)
{
    size_t end = cursor_end(statement);
    for (;; statement = cursor_last_child(statement)) {
        switch (statement.kind) {
        case CXCursor_CompoundStmt:
        case CXCursor_NullStmt:
        case CXCursor_DeclStmt:
            return end;
        case CXCursor_ForStmt:
        case CXCursor_WhileStmt:
        case CXCursor_IfStmt:
        case CXCursor_SwitchStmt:
        case CXCursor_LabelStmt:
        case CXCursor_CaseStmt:
        case CXCursor_DefaultStmt:
            continue;
        default: {
            size_t next = source_skip_blanks(source, end);
            return source->text[next] == ';' ? next + 1 : end;
        }
        }
    }
}

bool cursor_encloses(CXCursor outer, CXCursor inner)
{
    return cursor_begin(outer) <= cursor_begin(inner) && cursor_end(inner) <= cursor_end(outer);
}

bool cursor_is_system(const struct source *source, CXCursor cursor)
{
    return source_line_at(source, cursor_begin(cursor))->system;
}

const char *take_string(struct arena *arena, CXString string)
{
    const char *copy = arena_format(arena, "%s", clang.getCString(string));
    clang.disposeString(string);
    return copy;
}

const char *cursor_name(struct arena *arena, CXCursor cursor)
{
    return take_string(arena, clang.getCursorSpelling(cursor));
}

const char *type_spelling(struct arena *arena, CXType type)
{
    return take_string(arena, clang.getTypeSpelling(type));
}

const char *cursor_text(const struct source *source, CXCursor cursor)
{
    size_t begin = cursor_begin(cursor), end = cursor_end(cursor);
    return arena_copy(source->arena, source->text + begin, end > begin ? end - begin : 0);
}

bool cursor_is_conversion(CXCursor cursor)
{
    if (cursor.kind != CXCursor_UnexposedExpr)
        return false;
    CXCursor child = cursor_last_child(cursor);
    return clang.isExpression(child.kind) &&
           clang.equalRanges(clang.getCursorExtent(child), clang.getCursorExtent(cursor));
}

CXCursor cursor_bare(CXCursor cursor)
{
    while (cursor.kind == CXCursor_ParenExpr || cursor_is_conversion(cursor))
        cursor = cursor_last_child(cursor);
    return cursor;
}

CXCursor cursor_variable(CXCursor cursor)
{
    cursor = cursor_bare(cursor);
    if (cursor.kind != CXCursor_DeclRefExpr)
        return clang.getNullCursor();
    CXCursor declaration = clang.getCursorReferenced(cursor);
    if (declaration.kind != CXCursor_VarDecl && declaration.kind != CXCursor_ParmDecl)
        return clang.getNullCursor();
    return clang.getCanonicalCursor(declaration);
}

bool cursor_is_variable(CXCursor cursor, CXCursor variable)
{
    return clang.equalCursors(cursor_variable(cursor), variable);
}

static bool names_variable(CXCursor cursor, void *variable)
{
    return cursor.kind == CXCursor_DeclRefExpr && cursor_is_variable(cursor, *(CXCursor *)variable);
}

bool cursor_mentions(CXCursor cursor, CXCursor variable)
{
    return cursor_any(cursor, names_variable, &variable);
}

bool cursor_is_binary(CXCursor cursor, enum CXBinaryOperatorKind kind)
{
    return clang.getCursorBinaryOperatorKind(cursor) == kind;
}

bool cursor_is_loop(CXCursor cursor)
{
    return cursor.kind == CXCursor_ForStmt || cursor.kind == CXCursor_WhileStmt ||
           cursor.kind == CXCursor_DoStmt;
}

bool cursor_modifies(CXCursor cursor)
{
    enum CXUnaryOperatorKind unary = clang.getCursorUnaryOperatorKind(cursor);
    return cursor.kind == CXCursor_CompoundAssignOperator ||
           cursor_is_binary(cursor, CXBinaryOperator_Assign) ||
           (unary >= CXUnaryOperator_PostInc && unary <= CXUnaryOperator_PreDec);
}

static bool has_effect(CXCursor cursor, void *unused)
{
    (void)unused;
    return cursor_modifies(cursor) || cursor.kind == CXCursor_CallExpr ||
           cursor.kind == CXCursor_StmtExpr ||
           (cursor.kind == CXCursor_UnexposedExpr && !cursor_is_conversion(cursor)) ||
           clang.isVolatileQualifiedType(cursor_type(cursor));
}

bool cursor_is_pure(CXCursor cursor)
{
    return !cursor_any(cursor, has_effect, NULL);
}

CXType cursor_type(CXCursor cursor)
{
    return clang.getCanonicalType(clang.getCursorType(cursor));
}

bool cursor_is_pointer(CXCursor cursor)
{
    CXType type = cursor_type(cursor);
    return type.kind == CXType_Pointer || type_is_array(type);
}

bool type_is_array(CXType type)
{
    enum CXTypeKind kind = clang.getCanonicalType(type).kind;
    return kind == CXType_ConstantArray || kind == CXType_VariableArray ||
           kind == CXType_IncompleteArray;
}

bool type_is_constant(CXType type)
{
    for (type = clang.getCanonicalType(type);
         !clang.isConstQualifiedType(type) && type_is_array(type);)
        type = clang.getArrayElementType(type);
    return clang.isConstQualifiedType(type);
}

bool variable_is_array(CXCursor variable)
{
    return variable.kind == CXCursor_VarDecl && type_is_array(clang.getCursorType(variable));
}

bool variable_is_global(CXCursor variable)
{
    return clang.Cursor_hasVarDeclGlobalStorage(variable) == 1;
}

bool cursor_decays(CXCursor cursor)
{
    CXCursor conversion = clang.getNullCursor();
    for (; cursor.kind == CXCursor_ParenExpr || cursor_is_conversion(cursor);
         cursor = cursor_last_child(cursor))
        conversion = cursor.kind == CXCursor_ParenExpr ? conversion : cursor;
    return !clang.Cursor_isNull(conversion) && type_is_array(clang.getCursorType(cursor)) &&
           !type_is_array(clang.getCursorType(conversion));
}

/* libclang lists only the parts that are there, so each is placed by the semicolons before it. */
struct for_parts for_parts(const struct source *source, CXCursor loop)
{
    cursor_list children = cursor_children(source->arena, loop);
    CXCursor parts[3] = {clang.getNullCursor(), clang.getNullCursor(), clang.getNullCursor()};
    size_t at = cursor_begin(loop);
    int part = 0;
    for (int i = 0; i + 1 < children.count; i++) {
        for (; (at = source_skip_blanks(source, at)) < cursor_begin(children.items[i]); at++)
            part += source->text[at] == ';';
        parts[MIN(part, 2)] = children.items[i];
        at = cursor_end(children.items[i]);
        part += children.items[i].kind == CXCursor_DeclStmt;
    }
    return (struct for_parts){parts[0], parts[1], parts[2], cursor_last_child(loop)};
}
