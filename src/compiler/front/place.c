/* Lowers lvalues: where an object is, and how to read and write it. */
#include "compiler/front/lower.h"

enum { MOST_PARTS = 64, MOST_COPIED = 8 };

static struct expr *offset_constant(struct lowering *lower, long bytes)
{
    return ir_integer(lower->kernel, TYPE_I64, bytes);
}

static bool is_variable_length(CXType type)
{
    for (; type_is_array(type); type = clang.getArrayElementType(type))
        if (type.kind == CXType_VariableArray)
            return true;
    return false;
}

struct expr *place_bytes(struct lowering *lower, struct place place)
{
    if (is_variable_length(place.type) && place.path)
        return capture(lower, "bytes", arena_format(lower->arena, "sizeof(%s)", place.path),
                       TYPE_I64);
    long long bytes = is_variable_length(place.type) ? -1 : clang.Type_getSizeOf(place.type);
    if (bytes <= 0)
        refuse(lower, "it steps over '%s', whose size is not known before the loop starts",
               type_spelling(lower->arena, place.type));
    return offset_constant(lower, bytes);
}

struct place place_of_variable(struct lowering *lower, CXCursor declaration, CXType type)
{
    const struct inlining *call = lower->inlining;
    bool of_callee = call && cursor_encloses(call->function->cursor, declaration);
    if (call && !of_callee)
        check_visible(lower, declaration);
    bool is_local = of_callee || cursor_encloses(lower->body, declaration);
    struct place place = {
        .kind =
            of_callee || variable_is_private(lower, declaration) ? PLACE_PRIVATE : PLACE_CAPTURED,
        .instance = of_callee ? call->instance : 0,
        .type = clang.getCanonicalType(type),
        .declaration = declaration,
        .path = cursor_name(lower->arena, declaration),
    };
    if (is_local && variable_is_spilled(lower, declaration))
        return scratch_place(lower, place);
    /* It may carry a value from one of the thread's iterations to the next. */
    if (place.kind == PLACE_CAPTURED && place.type.kind != CXType_Pointer &&
        variable_is_threadprivate(lower, declaration))
        return place_address(lower, place).target;
    return place;
}

static _Noreturn void refuse_subscript(struct lowering *lower, struct place place)
{
    wish_to_spill(lower, place);
    refuse(lower, "it indexes the private array '%s' by more than the counters of short loops",
           cursor_name(lower->arena, place.declaration));
}

static struct place moved(struct lowering *lower, struct place place, struct expr *bytes)
{
    if (place.kind == PLACE_MEMORY)
        place.offset = ir_binary(lower->kernel, OP_ADD, place.offset, bytes);
    else if (bytes->op == OP_CONSTANT)
        place.field += bytes->integer;
    else
        refuse_subscript(lower, place);
    return place;
}

struct value pointer_add(struct lowering *lower, struct value pointer, struct expr *elements)
{
    if (pointer.number || pointer.target.kind == PLACE_NULL)
        refuse(lower, "it indexes something that is not an array");
    struct expr *bytes =
        ir_binary(lower->kernel, OP_MULTIPLY, ir_cast(lower->kernel, TYPE_I64, elements),
                  place_bytes(lower, pointer.target));
    return (struct value){.target = moved(lower, pointer.target, bytes)};
}

static struct place member(struct lowering *lower, struct place whole, CXCursor field)
{
    const char *name = cursor_name(lower->arena, field);
    CXCursor record = clang.getCursorSemanticParent(field);
    CXType type = cursor_type(field);
    if (record.kind != CXCursor_StructDecl || clang.Cursor_isBitField(field) ||
        clang.Cursor_isAnonymousRecordDecl(record))
        refuse(lower, "it uses '%s', a bit-field or a member of a union or of an unnamed struct",
               name);
    if (clang.isVolatileQualifiedType(whole.type))
        refuse(lower, "it uses a volatile object");
    long long bytes = clang.Cursor_getOffsetOfField(field) / 8,
              alignment = clang.Type_getAlignOf(type);
    if (bytes < 0 || alignment <= 0 || bytes % alignment ||
        clang.Type_getAlignOf(whole.type) < alignment)
        refuse(lower, "it uses '%s', a member of a packed struct", name);
    struct place part = moved(lower, whole, offset_constant(lower, bytes));
    part.type = type;
    part.member = name;
    part.path =
        whole.kind == PLACE_MEMORY ? NULL : arena_format(lower->arena, "%s.%s", whole.path, name);
    return part;
}

static struct place target_of(struct lowering *lower, struct value pointer)
{
    if (pointer.number || pointer.target.kind == PLACE_NULL)
        refuse(lower, "it follows a pointer that it made from a number");
    return pointer.target;
}

struct place lower_place(struct lowering *lower, CXCursor expression)
{
    cursor_list parts = cursor_children(lower->arena, expression);
    CXCursor variable = cursor_variable(expression);
    struct place place;
    enter(lower);
    if (!clang.Cursor_isNull(variable)) {
        place = place_of_variable(lower, variable, clang.getCursorType(cursor_bare(expression)));
    } else if (expression.kind == CXCursor_ParenExpr || cursor_is_conversion(expression)) {
        place = lower_place(lower, parts.items[0]);
    } else if (expression.kind == CXCursor_ArraySubscriptExpr) {
        struct value sides[2];
        lower_operands(lower, parts, sides);
        int index = !sides[0].number;
        place = pointer_add(lower, sides[!index], sides[index].number).target;
    } else if (expression.kind == CXCursor_CallExpr) {
        place = lower_call(lower, expression).target;
    } else if (expression.kind == CXCursor_CompoundLiteralExpr) {
        place = unnamed_place(lower, expression, "literal");
        initialise(lower, place, cursor_last_child(expression));
    } else if (clang.getCursorUnaryOperatorKind(expression) == CXUnaryOperator_Deref) {
        place = target_of(lower, lower_value(lower, parts.items[0]));
    } else if (expression.kind == CXCursor_MemberRefExpr && parts.count == 1) {
        bool direct = cursor_type(parts.items[0]).kind == CXType_Record;
        place = direct ? lower_place(lower, parts.items[0])
                       : target_of(lower, lower_value(lower, parts.items[0]));
        place = member(lower, place, clang.getCursorReferenced(expression));
    } else {
        refuse(lower, "it uses a struct or array that has no name, at line %d", lower->line);
    }
    leave(lower);
    return place;
}

bool holds_pointer(struct place place)
{
    return place.type.kind == CXType_Pointer ||
           (type_is_array(place.type) && place.kind != PLACE_MEMORY &&
            place.declaration.kind == CXCursor_ParmDecl && !strchr(place.path, '.'));
}

static struct place pointed_at(struct lowering *lower, struct place place)
{
    place.type = pointee_of(place.type);
    if (place.path)
        place.path = arena_format(lower->arena, "%s[0]", place.path);
    return place;
}

struct binding *find_binding(struct lowering *lower, struct place place, enum type type)
{
    long long size = clang.Type_getSizeOf(clang.getCursorType(place.declaration));
    if (place.field && (place.field < 0 || place.field >= size))
        refuse(lower, "it indexes past the end of '%s'",
               cursor_name(lower->arena, place.declaration));
    for (int i = 0; i < lower->bindings.count; i++) {
        struct binding *binding = &lower->bindings.items[i];
        if (binding->field == place.field && binding->instance == place.instance &&
            clang.equalCursors(binding->declaration, place.declaration)) {
            check_guard(lower, binding->variable);
            return binding;
        }
    }
    struct variable *variable = new_variable(lower->kernel, place.path, type, VARIABLE_LOCAL);
    PUSH(lower->arena, lower->bindings,
         {place.declaration, place.instance, place.field, .variable = variable});
    return &lower->bindings.items[lower->bindings.count - 1];
}

/* A null pointer in a captured variable is fine: the loop may never follow it. */
static struct value read_pointer(struct lowering *lower, struct place place)
{
    struct place target = pointed_at(lower, place);
    target.kind = PLACE_MEMORY;
    target.member = NULL;
    if (clang.isVolatileQualifiedType(place.type))
        refuse(lower, "it uses a volatile object");
    if (place.kind == PLACE_MEMORY) {
        const struct variable *pointer = peek(lower, place, TYPE_U64);
        if (!pointer)
            return read_row_pointer(lower, place, target);
        target.array = capture_array(lower, pointer->name, pointer->source, target.type);
        target.offset = offset_constant(lower, 0);
        return (struct value){.target = target};
    }
    if (place.kind == PLACE_CAPTURED) {
        target.array = capture_array(lower, place.path, place.path, target.type);
        target.array->per_thread = variable_is_per_thread(lower, place.declaration);
        target.offset = offset_constant(lower, 0);
        if (variable_escapes(lower, place.declaration))
            capture(lower, place.path, place.path, TYPE_U64)->variable->address =
                arena_format(lower->arena, "&%s", place.path);
        return (struct value){.target = target};
    }
    struct binding *binding = find_binding(lower, place, TYPE_I64);
    if (binding->known)
        return *binding->known;
    if (!binding->array)
        refuse(lower, "the pointer '%s' carries a value from one iteration to the next",
               place.path);
    target.array = binding->array;
    target.offset = ir_variable(lower->kernel, binding->variable);
    target.path = NULL;
    return (struct value){.target = target};
}

struct value place_read(struct lowering *lower, struct place place)
{
    if (holds_pointer(place))
        return read_pointer(lower, place);
    if (type_is_array(place.type))
        return (struct value){.target = pointed_at(lower, place_address(lower, place).target)};
    enum type type = number_type(lower, place.type);
    if (place.kind == PLACE_MEMORY) {
        struct expr *entry = table_entry(lower, place, type);
        if (entry)
            return (struct value){.number = entry};
        struct variable *known =
            place.member && !type_is_float(type) ? peek(lower, place, type) : NULL;
        return (struct value){.number =
                                  known ? ir_variable(lower->kernel, known)
                                        : ir_load(lower->kernel, type, place.array, place.offset)};
    }
    if (place.kind == PLACE_CAPTURED)
        return (struct value){.number = read_captured(lower, place, type)};
    const struct binding *binding = find_binding(lower, place, type);
    return binding->known ? *binding->known
                          : (struct value){.number = ir_variable(lower->kernel, binding->variable)};
}

static void write_pointer(struct lowering *lower, struct place place, struct value value)
{
    if (place.kind != PLACE_PRIVATE)
        refuse(lower, "it stores pointers in '%s'", place.array->name);
    struct binding *binding = find_binding(lower, place, TYPE_I64);
    if (value.number || value.target.kind != PLACE_MEMORY ||
        (binding->array && binding->array != value.target.array))
        refuse(lower, "the pointer '%s' does not always point into the same shared array",
               place.path);
    binding->array = value.target.array;
    append(lower, new_assign(lower->kernel, lower->line, binding->variable, value.target.offset));
}

void place_write(struct lowering *lower, struct place place, struct value value)
{
    if (place.kind == PLACE_CAPTURED)
        refuse(lower,
               "every iteration may write '%s', which the threads share; list it in private() "
               "or reduction() if that is meant",
               place.path);
    if (holds_pointer(place)) {
        write_pointer(lower, place, value);
        return;
    }
    if (!value.number)
        refuse(lower, "it turns a pointer into a number");
    struct expr *number = convert(lower, value.number, place.type);
    if (place.kind == PLACE_PRIVATE) {
        struct variable *variable = find_binding(lower, place, number->type)->variable;
        if (variable->kind == VARIABLE_COUNTER)
            refuse(lower, "it changes its own counter '%s'", variable->name);
        append(lower, new_assign(lower->kernel, lower->line, variable, number));
        return;
    }
    struct stmt *store = new_stmt(lower->kernel, STMT_STORE, lower->line);
    store->array = place.array;
    store->offset = place.offset;
    store->value = number;
    append(lower, store);
}

place_list place_parts(struct lowering *lower, struct place place)
{
    place_list parts = {0};
    if (place.type.kind == CXType_Record) {
        CXCursor record = clang.getTypeDeclaration(place.type);
        cursor_list fields = cursor_children(lower->arena, record);
        for (int i = 0; i < fields.count; i++) {
            if (clang.Cursor_isAnonymousRecordDecl(fields.items[i]))
                refuse(lower, "it uses a struct that has an unnamed member");
            if (fields.items[i].kind == CXCursor_FieldDecl)
                PUSH(lower->arena, parts, member(lower, place, fields.items[i]));
        }
        return parts;
    }
    long long count = clang.getArraySize(place.type);
    if (count < 0 || count > MOST_PARTS) {
        if (place.kind == PLACE_PRIVATE)
            wish_to_spill(lower, place);
        refuse(lower, "it sets up or copies an array that may hold more than %d elements",
               MOST_PARTS);
    }
    struct value first = place_read(lower, place);
    for (int i = 0; i < count; i++)
        PUSH(lower->arena, parts, pointer_add(lower, first, offset_constant(lower, i)).target);
    return parts;
}

/* It keeps the subscripts themselves, since one 64-bit variable would halve a float loop's lanes.
 */
static struct expr *pinned_offset(struct lowering *lower, struct expr *offset)
{
    if (offset->stable)
        return offset;
    if (offset->type != TYPE_I64 ||
        (offset->op != OP_ADD && offset->op != OP_MULTIPLY && offset->op != OP_CAST))
        return in_temporary(lower, offset);
    struct expr *operands[3] = {0};
    for (int i = 0; i < offset->operand_count; i++)
        operands[i] = pinned_offset(lower, offset->operands[i]);
    return ir_rebuild(lower->kernel, offset, operands);
}

/* Copying a member may change what a subscript reads, as in a[a[i].next] = b. */
static struct place pinned(struct lowering *lower, struct place place)
{
    if (place.kind == PLACE_MEMORY)
        place.offset = pinned_offset(lower, place.offset);
    return place;
}

void place_copy(struct lowering *lower, struct place to, struct place from)
{
    enter(lower);
    if (to.kind == PLACE_MEMORY && from.kind == PLACE_MEMORY &&
        clang.getArraySize(to.type) > MOST_COPIED)
        refuse(lower, "it copies a struct that holds a long array, which cc does faster");
    if (to.type.kind == CXType_Record || type_is_array(to.type)) {
        place_list targets = place_parts(lower, pinned(lower, to));
        place_list sources = place_parts(lower, pinned(lower, from));
        for (int i = 0; i < targets.count && i < sources.count; i++)
            place_copy(lower, targets.items[i], sources.items[i]);
    } else {
        place_write(lower, to, place_read(lower, from));
    }
    leave(lower);
}
