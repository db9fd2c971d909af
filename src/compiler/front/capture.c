/* Turns what lies outside the loop into the arguments of its launch. */
#include "compiler/front/lower.h"

#include <yoke/shape.h>

struct expr *capture(struct lowering *lower, const char *name, const char *source, enum type type)
{
    return ir_variable(lower->kernel, find_argument(lower->kernel, name, source, type));
}

struct array *capture_array(struct lowering *lower, const char *name, const char *source,
                            CXType element)
{
    struct kernel *kernel = lower->kernel;
    for (int i = 0; i < kernel->arrays.count; i++)
        if (same_text(kernel->arrays.items[i]->source, source))
            return kernel->arrays.items[i];
    if (kernel->arrays.count == YOKE_MAX_ARRAYS)
        refuse(lower, "it uses more than %d arrays", YOKE_MAX_ARRAYS);
    struct array *array = NEW(lower->arena, struct array);
    *array = (struct array){.id = kernel->arrays.count, .name = name, .source = source};
    while (type_is_array(element))
        element = pointee_of(element);
    array->element_bytes = (int)MIN(MAX(clang.Type_getSizeOf(element), 0), INT32_MAX);
    PUSH(lower->arena, kernel->arrays, array);
    return array;
}

struct value place_address(struct lowering *lower, struct place place)
{
    if (place.kind != PLACE_CAPTURED)
        return (struct value){.target = place};
    if (variable_is_copied(lower, cursor_name(lower->arena, place.declaration)))
        bind_to_thread(lower, place.path, true);
    place.array =
        capture_array(lower, place.path, arena_format(lower->arena, "&%s", place.path), place.type);

    place.array->per_thread = variable_is_per_thread(lower, place.declaration);
    /* A struct's last array may run on past its declared size. */
    if (place.type.kind != CXType_IncompleteArray && !strchr(place.path, '.'))
        place.array->extent =
            find_argument(lower->kernel, "extent",
                          arena_format(lower->arena, "sizeof(%s)", place.path), TYPE_I64);
    place.kind = PLACE_MEMORY;
    place.offset = ir_integer(lower->kernel, TYPE_I64, 0);
    return (struct value){.target = place};
}

struct expr *read_captured(struct lowering *lower, struct place place, enum type type)
{
    if (clang.isConstQualifiedType(place.type) && place.declaration.kind == CXCursor_VarDecl &&
        !strchr(place.path, '.')) {
        struct expr *constant = lower_constant(lower, place.declaration);
        if (constant)
            return constant;
    }
    struct variable *argument = find_argument(lower->kernel, place.path, place.path, type);
    if (variable_escapes(lower, place.declaration))
        argument->address = arena_format(lower->arena, "&%s", argument->source);
    return ir_variable(lower->kernel, argument);
}
