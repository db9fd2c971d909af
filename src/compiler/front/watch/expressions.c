/* Has an expression announce each access to memory that a launch could reach.
 *
 * Named numbers and pointers, and all automatic variables, need no announcement: the runtime never
 * leaves those elsewhere. */
#include "compiler/front/watch/watch.h"

void join_in_order(struct effects *effects, struct effects more)
{
    effects->announces |= more.announces;
    effects->is_edited |= more.is_edited;
    effects->writes |= more.writes;
    effects->disturbs |= more.disturbs;
    effects->is_loud |= more.is_loud;
    effects->recurses |= more.recurses;
    effects->uses_stream |= more.uses_stream;
    effects->opaque = effects->opaque ? effects->opaque : more.opaque;
}

/* A launch could come between an announcement and its access. And where C leaves the order open,
 * an edit could change the one that cc takes. */
void join_in_no_order(struct effects *effects, struct effects more)
{
    if ((effects->announces && more.disturbs) || (effects->disturbs && more.announces))
        more.opaque = "it uses memory and calls a function, in an order that C leaves open";
    join_in_order(effects, more);
}

static bool is_vector(CXType type)
{
    return type.kind == CXType_Vector || type.kind == CXType_ExtVector;
}

/* The struct or the array of which an lvalue is a part; the null cursor if there is none. */
static CXCursor whole_of(struct watcher *watcher, CXCursor lvalue)
{
    bool is_member = lvalue.kind == CXCursor_MemberRefExpr;
    cursor_list parts = is_member || lvalue.kind == CXCursor_ArraySubscriptExpr
                            ? cursor_children(watcher->arena, lvalue)
                            : (cursor_list){0};
    for (int i = 0; i < parts.count; i++) {
        CXCursor part = cursor_bare(parts.items[i]);
        if (is_member ? cursor_type(part).kind == CXType_Record : cursor_decays(parts.items[i]))
            return part;
    }
    return clang.getNullCursor();
}

static CXCursor outermost_of(struct watcher *watcher, CXCursor lvalue)
{
    lvalue = cursor_bare(lvalue);
    for (CXCursor whole; !clang.Cursor_isNull(whole = whole_of(watcher, lvalue));)
        lvalue = whole;
    return lvalue;
}

/* The struct that a call or an assignment yields is a temporary. */
bool is_in_shared_memory(struct watcher *watcher, CXCursor lvalue)
{
    CXCursor outermost = outermost_of(watcher, lvalue), variable = cursor_variable(outermost);
    CXType type = cursor_type(outermost);
    if (!clang.Cursor_isNull(variable))
        return variable_is_global(variable) && !type_is_constant(type) &&
               (type.kind == CXType_Record || type_is_array(type) || is_vector(type));
    return outermost.kind == CXCursor_MemberRefExpr ||
           outermost.kind == CXCursor_ArraySubscriptExpr ||
           outermost.kind == CXCursor_GenericSelectionExpr ||
           clang.getCursorUnaryOperatorKind(outermost) == CXUnaryOperator_Deref;
}

/* A pointer to such a member would not mean all that the member does. */
static bool has_odd_member(struct watcher *watcher, CXCursor lvalue)
{
    for (; !clang.Cursor_isNull(lvalue); lvalue = whole_of(watcher, lvalue)) {
        if (lvalue.kind != CXCursor_MemberRefExpr)
            continue;
        CXCursor field = clang.getCursorReferenced(lvalue),
                 record = clang.getCursorSemanticParent(field);
        long long alignment = clang.Type_getAlignOf(clang.getCursorType(field));
        CXType base = clang.getCursorType(cursor_first_child(lvalue));
        base =
            clang.getCanonicalType(base).kind == CXType_Pointer ? clang.getPointeeType(base) : base;
        while (clang.Cursor_isAnonymousRecordDecl(record) && record.kind == CXCursor_StructDecl)
            record = clang.getCursorSemanticParent(record);
        long long given = clang.Type_getAlignOf(base);
        if (record.kind != CXCursor_StructDecl || clang.Cursor_isBitField(field) ||
            (alignment > 0 && (clang.Cursor_getOffsetOfField(field) % (8 * alignment) ||
                               (given > 0 && given < alignment))))
            return true;
    }
    return false;
}

static bool is_literal(CXCursor cursor, void *unused)
{
    (void)unused;
    return cursor.kind == CXCursor_CompoundLiteralExpr;
}

static const char ANNOUNCEMENT_OPENS[] = "(*__extension__({ __auto_type yoke_at = &(";

/* This is yoke_reach written out, since to inline that takes cc long at -O0. */
static const char *announcement_closes(struct watcher *watcher, CXCursor lvalue, enum use use)
{
    return SAY(watcher,
               "); if (__builtin_expect(yoke_resident, 0)) "
               "yoke_touch(yoke_at, sizeof *yoke_at, %d, %s); yoke_at; }))",
               use == USE_WRITE, place_at(watcher, cursor_begin(lvalue)));
}

static bool is_unshared(struct watcher *watcher, CXCursor variable)
{
    return !clang.Cursor_isNull(variable) &&
           !cursor_list_has(watcher->subject->function->escaping, variable) &&
           (!variable_is_global(variable) ||
            (cursor_encloses(watcher->subject->function->cursor, variable) &&
             clang.Cursor_getStorageClass(variable) == CX_SC_Static));
}

/* The effects of the access alone. */
static struct effects judge_access(struct watcher *watcher, CXCursor lvalue, enum use use)
{
    CXType type = cursor_type(lvalue);
    struct effects effects = {0};
    if (use == USE_ADDRESS || type_is_array(type) || type.kind == CXType_Void ||
        type.kind == CXType_FunctionProto || type.kind == CXType_FunctionNoProto)
        return effects;
    CXCursor variable = cursor_variable(outermost_of(watcher, lvalue));
    bool is_own = is_unshared(watcher, variable);
    effects.announces = effects.is_edited = is_in_shared_memory(watcher, lvalue);
    effects.writes =
        use == USE_WRITE && (effects.announces || (!is_own && variable_is_global(variable)));
    if ((clang.isVolatileQualifiedType(type) || type.kind == CXType_Atomic) &&
        !(is_own && lvalue.kind == CXCursor_DeclRefExpr && !variable_is_global(variable)))
        effects.opaque = "it uses a volatile or atomic object";
    else if (effects.announces && has_odd_member(watcher, lvalue))
        effects.opaque = "it uses a bit-field, or a member of a union or of a packed struct";
    else if (effects.announces && cursor_any(lvalue, is_literal, NULL))
        effects.opaque = "it finds an address by way of a compound literal";
    return effects;
}

/* Those of finding its address. */
static struct effects watch_address(struct watcher *watcher, CXCursor lvalue, enum use use)
{
    struct effects effects = {0};
    cursor_list parts = cursor_children(watcher->arena, lvalue);
    for (int i = 0; i < parts.count; i++) {
        CXType type = cursor_type(parts.items[i]);
        enum use own = is_vector(type) ? use : type.kind == CXType_Record ? USE_ADDRESS : USE_READ;
        join_in_no_order(&effects, watch_expression(watcher, parts.items[i], own));
    }
    return effects;
}

/* An element of a vector has no address, so the whole vector is announced. */
static struct effects watch_lvalue(struct watcher *watcher, CXCursor lvalue, enum use use)
{
    int order = next_order(watcher);
    struct effects effects = watch_address(watcher, lvalue, use);
    if (lvalue.kind == CXCursor_ArraySubscriptExpr &&
        is_vector(cursor_type(cursor_first_child(lvalue))))
        return effects;
    struct effects access = judge_access(watcher, lvalue, use);
    if (access.announces)
        enclose(watcher, lvalue, order, ANNOUNCEMENT_OPENS,
                announcement_closes(watcher, lvalue, use));
    join_in_order(&effects, access);
    return effects;
}

/* Whether a call could change this part of an address. */
static bool is_unsteady(CXCursor cursor, void *context)
{
    CXCursor variable =
        cursor.kind == CXCursor_DeclRefExpr ? cursor_variable(cursor) : clang.getNullCursor();
    CXType type = cursor_type(cursor);
    if (clang.Cursor_isNull(variable) || variable_is_array(variable) ||
        type.kind == CXType_Record || clang.isConstQualifiedType(type))
        return false;
    return variable_is_global(variable) || !is_unshared(context, variable);
}

static bool loads(CXCursor cursor, void *lvalue)
{
    bool is_lvalue = cursor.kind == CXCursor_MemberRefExpr ||
                     cursor.kind == CXCursor_ArraySubscriptExpr ||
                     clang.getCursorUnaryOperatorKind(cursor) == CXUnaryOperator_Deref;
    return is_lvalue && !clang.equalCursors(cursor, *(CXCursor *)lvalue) &&
           cursor_type(cursor).kind != CXType_Record && !type_is_array(cursor_type(cursor));
}

/* In `sums[k] = dot(a, b)` the call cannot change the address, so it may as well come first. */
static struct effects watch_assignment(struct watcher *watcher, CXCursor assignment,
                                       CXCursor target, CXCursor value)
{
    int order = next_order(watcher), kept = watcher->subject->edits.count;
    struct effects left = watch_expression(watcher, target, USE_WRITE);
    int left_count = watcher->subject->edits.count - kept;
    struct effects right = watch_expression(watcher, value, USE_READ);
    CXCursor lvalue = cursor_bare(target);
    if (!right.disturbs || left_count != 2 || left.opaque || !cursor_is_pure(target) ||
        cursor_any(lvalue, loads, &lvalue) || is_vector(cursor_type(cursor_first_child(lvalue))) ||
        cursor_any(target, is_unsteady, watcher) || cursor_any(value, is_literal, NULL)) {
        join_in_no_order(&left, right);
        return left;
    }
    struct edit *edits = watcher->subject->edits.items + kept;
    edits[0] = (struct edit){cursor_begin(assignment), cursor_begin(value), order, {0}};
    edits[1] =
        (struct edit){cursor_end(assignment), cursor_end(assignment), next_order(watcher), {0}};
    add_text(watcher, &edits[0].pieces, "__extension__({ __auto_type yoke_value = (");
    add_text(watcher, &edits[1].pieces,
             SAY(watcher, "); %s%s%s%.*s yoke_value; })", ANNOUNCEMENT_OPENS,
                 cursor_text(watcher->source, target),
                 announcement_closes(watcher, lvalue, USE_WRITE),
                 (int)(cursor_begin(value) - cursor_end(target)),
                 watcher->source->text + cursor_end(target)));
    join_in_order(&left, right);
    return left;
}

struct effects watch_parts(struct watcher *watcher, CXCursor cursor)
{
    struct effects effects = {0};
    cursor_list parts = cursor_children(watcher->arena, cursor);
    for (int i = 0; i < parts.count; i++) {
        CXCursor part = parts.items[i];
        if (clang.isExpression(part.kind))
            join_in_no_order(&effects, watch_expression(watcher, part, USE_READ));
        else if (clang.isDeclaration(part.kind))
            join_in_no_order(&effects, watch_parts(watcher, part));
    }
    return effects;
}

static struct effects watch_in_order(struct watcher *watcher, cursor_list parts)
{
    struct effects effects = {0};
    for (int i = 0; i < parts.count; i++)
        join_in_order(&effects, watch_full(watcher, parts.items[i]));
    return effects;
}

static bool is_constant(CXCursor expression)
{
    CXEvalResult result = clang.Cursor_Evaluate(expression);
    if (result)
        clang.EvalResult_dispose(result);
    return result;
}

/* A designator has no type. */
static struct effects watch_unexposed(struct watcher *watcher, CXCursor expression)
{
    const char *text = watcher->source->text + cursor_begin(expression),
               *word = next_word(watcher->arena, &text);
    bool is_designated = cursor_type(expression).kind == CXType_Void &&
                         strchr(".[", watcher->source->text[cursor_begin(expression)]);
    if (is_designated || is_one_of(word, "__builtin_va_arg __builtin_offsetof") ||
        clang.Cursor_isNull(cursor_first_child(expression)))
        return same_text(word, "__builtin_offsetof") && is_constant(expression)
                   ? (struct effects){0}
                   : watch_parts(watcher, expression);
    return (struct effects){.opaque = "it has an expression that yoke does not follow"};
}

static struct effects watch_operator(struct watcher *watcher, CXCursor expression, enum use use)
{
    cursor_list parts = cursor_children(watcher->arena, expression);
    enum CXUnaryOperatorKind unary = clang.getCursorUnaryOperatorKind(expression);
    if (cursor_modifies(expression))
        return parts.count == 2
                   ? watch_assignment(watcher, expression, parts.items[0], parts.items[1])
                   : watch_expression(watcher, parts.items[0], USE_WRITE);
    if (unary == CXUnaryOperator_Deref)
        return watch_lvalue(watcher, expression, use);
    if (unary == CXUnaryOperator_AddrOf)
        return watch_expression(watcher, parts.items[0], USE_ADDRESS);
    if (unary == CXUnaryOperator_Extension || unary == CXUnaryOperator_Real ||
        unary == CXUnaryOperator_Imag)
        return watch_expression(watcher, parts.items[0], use);
    if (cursor_is_binary(expression, CXBinaryOperator_Comma) ||
        cursor_is_binary(expression, CXBinaryOperator_LAnd) ||
        cursor_is_binary(expression, CXBinaryOperator_LOr))
        return watch_in_order(watcher, parts);
    return watch_parts(watcher, expression);
}

struct effects watch_expression(struct watcher *watcher, CXCursor expression, enum use use)
{
    if (expression.kind == CXCursor_ParenExpr || cursor_is_conversion(expression))
        return watch_expression(watcher, cursor_last_child(expression), use);
    switch (expression.kind) {
    case CXCursor_DeclRefExpr:
        if (clang.Cursor_isNull(cursor_variable(expression)))
            return (struct effects){0};
        return watch_lvalue(watcher, expression, use);
    case CXCursor_MemberRefExpr:
    case CXCursor_ArraySubscriptExpr:
        return watch_lvalue(watcher, expression, use);
    case CXCursor_UnaryOperator:
    case CXCursor_BinaryOperator:
    case CXCursor_CompoundAssignOperator:
        return watch_operator(watcher, expression, use);
    case CXCursor_ConditionalOperator:
        return watch_in_order(watcher, cursor_children(watcher->arena, expression));
    case CXCursor_CallExpr:
        return watch_call(watcher, expression);
    case CXCursor_StmtExpr:
        return watch_statement(watcher, cursor_last_child(expression));
    case CXCursor_UnaryExpr: /* sizeof and _Alignof */
        return is_constant(expression) ? (struct effects){0} : watch_parts(watcher, expression);
    case CXCursor_UnexposedExpr:
        return watch_unexposed(watcher, expression);
    case CXCursor_GenericSelectionExpr:
        if (use != USE_READ)
            return (struct effects){.opaque = "it assigns to a _Generic, or takes its address"};
        return watch_parts(watcher, expression);
    default:
        return watch_parts(watcher, expression);
    }
}

struct effects watch_full(struct watcher *watcher, CXCursor expression)
{
    int order = next_order(watcher), kept = watcher->subject->edits.count,
        tails = watcher->tails.count;
    struct effects effects = watch_expression(watcher, expression, USE_READ);
    if (!effects.opaque)
        return effects;
    watcher->subject->edits.count = kept;
    watcher->tails.count = tails;
    enclose(watcher, expression, order,
            SAY(watcher, "(%s, ", settling(watcher, cursor_begin(expression), effects.opaque)),
            ")");
    return SETTLES;
}
