/* Makes private objects: variables, parameters, results and compound literals. */
#include "compiler/front/lower.h"

enum { LARGEST_KNOWN = 32 };

static bool is_aggregate(struct place place)
{
    return place.type.kind == CXType_Record || (type_is_array(place.type) && !holds_pointer(place));
}

/* The part that `.name = value` initialises, or `next` if the item has no designator. */
static int designated(struct lowering *lower, place_list parts, CXCursor *item, int next)
{
    cursor_list pieces = cursor_children(lower->arena, *item);
    if (item->kind != CXCursor_UnexposedExpr || pieces.count != 2 ||
        pieces.items[0].kind != CXCursor_MemberRef)
        return next;
    const char *name = cursor_name(lower->arena, pieces.items[0]);
    *item = pieces.items[1];
    for (int i = 0; i < parts.count; i++)
        if (parts.items[i].member && same_text(parts.items[i].member, name))
            return i;
    return parts.count;
}

static void initialise_parts(struct lowering *lower, struct place place, cursor_list items)
{
    place_list parts = place_parts(lower, place);
    if (items.count == 1 && same_text(cursor_text(lower->source, items.items[0]), "0"))
        items.count = 0;
    struct operand *given = NEW_ARRAY(lower->arena, struct operand, parts.count);
    for (int i = 0, next = 0; i < items.count; i++, next++) {
        CXCursor item = items.items[i];
        next = designated(lower, parts, &item, next);
        if (next >= parts.count || given[next].begin)
            refuse(lower, "it initialises a part of '%s' twice, or without inner braces",
                   cursor_name(lower->arena, place.declaration));
        struct stmt **begin = lower->tail;
        initialise(lower, parts.items[next], item);
        given[next] = operand_since(lower, begin, (struct value){0});
        for (int other = 0; other < parts.count; other++)
            if (other != next && given[other].begin)
                check_order(lower, given[other], given[next]);
    }
    for (int i = 0; i < parts.count; i++)
        if (!given[i].begin)
            initialise(lower, parts.items[i], clang.getNullCursor());
}

/* With no initialiser, an object is zeroed: its value is indeterminate anyway, and this shows
 * analysis that nothing comes from an earlier iteration. */
void initialise(struct lowering *lower, struct place place, CXCursor initialiser)
{
    bool listed = initialiser.kind == CXCursor_InitListExpr,
         absent = clang.Cursor_isNull(initialiser);
    enter(lower);
    if (is_aggregate(place) && (listed || absent)) {
        initialise_parts(lower, place,
                         absent ? (cursor_list){0} : cursor_children(lower->arena, initialiser));
    } else if (is_aggregate(place)) {
        CXType given = cursor_type(initialiser);
        if (!clang.equalTypes(clang.getUnqualifiedType(given),
                              clang.getUnqualifiedType(place.type)))
            refuse(lower, "it initialises '%s' with designators or without inner braces",
                   cursor_name(lower->arena, place.declaration));
        place_copy(lower, place, lower_place(lower, initialiser));
    } else if (!absent) {
        place_write(lower, place, lower_value(lower, initialiser));
    } else if (!holds_pointer(place)) {
        place_write(lower, place, (struct value){.number = ir_integer(lower->kernel, TYPE_I32, 0)});
    }
    leave(lower);
}

static bool is_known(struct value value)
{
    const struct expr *expr = value.number ? value.number : value.target.offset;
    return !expr || (expr->size <= LARGEST_KNOWN && expr_is_invariant(expr));
}

/* A variable that never changes stands for its value, if that is the same in every iteration or
 * points at a private object. */
void define(struct lowering *lower, struct place place, CXCursor initialiser)
{
    if (is_aggregate(place) || clang.Cursor_isNull(initialiser) ||
        clang.isVolatileQualifiedType(place.type) ||
        variable_is_modified(lower, place.declaration) ||
        variable_is_addressed(lower, place.declaration)) {
        initialise(lower, place, initialiser);
        return;
    }
    struct value *value = NEW(lower->arena, struct value);
    *value = lower_value(lower, initialiser);
    if (holds_pointer(place))
        *value = cast_pointer(lower, *value, pointee_of(place.type));
    else if (value->number)
        value->number = convert(lower, value->number, place.type);
    bool known = is_known(*value) && holds_pointer(place) == !value->number;
    if (!known)
        place_write(lower, place, *value);
    find_binding(lower, place, value->number ? value->number->type : TYPE_I64)->known =
        known ? value : NULL;
}

/* Each iteration may as well have its own copy of a static constant. */
void lower_declaration(struct lowering *lower, CXCursor declaration)
{
    if (declaration.kind != CXCursor_VarDecl)
        return;
    CXType type = clang.getCursorType(declaration);
    CXCursor initialiser = clang.Cursor_getVarDeclInitializer(declaration);
    if (clang.Cursor_hasAttrs(declaration) ||
        (clang.Cursor_hasVarDeclGlobalStorage(declaration) &&
         (!type_is_constant(type) || clang.Cursor_isNull(initialiser))))
        refuse(lower, "it declares '%s' static, extern or with attributes",
               cursor_name(lower->arena, declaration));
    struct place place = place_of_variable(lower, clang.getCanonicalCursor(declaration), type);
    if (place.kind == PLACE_PRIVATE || !clang.Cursor_isNull(initialiser))
        define(lower, place, initialiser);
}

struct place unnamed_place(struct lowering *lower, CXCursor maker, const char *name)
{
    return (struct place){.kind = PLACE_PRIVATE,
                          .type = cursor_type(maker),
                          .declaration = maker,
                          .instance = ++lower->instances,
                          .path = name};
}
