/* Lowers calls, and here those to libm and to the builtins behind <math.h>'s macros. */
#include "compiler/front/lower.h"
#include "compiler/ir/math.h"

#include <math.h>

/* A large operand that is used twice is computed once. */
static struct expr *argument(struct lowering *lower, CXCursor call, int index, bool twice)
{
    struct expr *value = lower_number(lower, clang.Cursor_getArgument(call, (unsigned)index));
    return twice && value->size > 16 ? in_temporary(lower, value) : value;
}

static struct expr *lower_math(struct lowering *lower, CXCursor call, const char *name)
{
    const struct math_function *function = math_find(name);
    enum type type = function ? TYPE_F64 : TYPE_F32;
    if (!function && ends_with(name, "f"))
        function = math_find(arena_copy(lower->arena, name, strlen(name) - 1));
    if (!function || clang.Cursor_getNumArguments(call) != function->arity ||
        number_type(lower, clang.getCursorType(call)) != type)
        return NULL;
    struct expr *arguments[3] = {0};
    struct operand operands[3];
    for (int i = 0; i < function->arity; i++) {
        struct stmt **begin = lower->tail;
        arguments[i] = ir_cast(lower->kernel, type, argument(lower, call, i, false));
        operands[i] = operand_since(lower, begin, (struct value){.number = arguments[i]});
        for (int earlier = 0; earlier < i; earlier++)
            check_order(lower, operands[earlier], operands[i]);
    }

    /* cc squares by multiplying, too. */
    if (function == math_find("pow") && arguments[1] && arguments[1]->op == OP_CONSTANT &&
        arguments[1]->real == 2) {
        struct expr *base = in_temporary(lower, arguments[0]);
        return ir_binary(lower->kernel, OP_MULTIPLY, base, base);
    }
    return ir_call(lower->kernel, function, arguments);
}

static struct expr *lower_absolute(struct lowering *lower, CXCursor call)
{
    struct kernel *kernel = lower->kernel;
    struct expr *value = convert(lower, argument(lower, call, 0, true), clang.getCursorType(call));
    struct expr *negative = ir_binary(kernel, OP_LESS, value, ir_integer(kernel, value->type, 0));
    return ir_select(kernel, negative, ir_unary(kernel, OP_NEGATE, value), value);
}

static struct expr *lower_class(struct lowering *lower, CXCursor call, const char *name)
{
    struct kernel *kernel = lower->kernel;
    struct expr *value = argument(lower, call, 0, true);
    if (!type_is_float(value->type))
        return NULL;
    struct expr *infinity = ir_real(kernel, value->type, INFINITY);
    if (same_text(name, "isnan"))
        return ir_binary(kernel, OP_NOT_EQUAL, value, value);
    if (same_text(name, "isfinite"))
        return ir_binary(kernel, OP_LESS, ir_call(kernel, math_find("fabs"), &value), infinity);
    struct expr *above = ir_binary(kernel, OP_EQUAL, value, infinity);
    struct expr *below = ir_binary(kernel, OP_EQUAL, value, ir_unary(kernel, OP_NEGATE, infinity));
    return ir_binary(kernel, OP_SUBTRACT, ir_cast(kernel, TYPE_I32, above),
                     ir_cast(kernel, TYPE_I32, below));
}

static struct expr *lower_library(struct lowering *lower, CXCursor call, const char *name,
                                  bool builtin)
{
    int count = clang.Cursor_getNumArguments(call);
    if (builtin && is_one_of(name, "inf inff huge_val huge_valf nan nanf"))
        return lower_constant(lower, call);
    if (builtin && same_text(name, "expect"))
        return argument(lower, call, 0, false);
    if (builtin && is_one_of(name, "isnan isfinite isinf_sign"))
        return lower_class(lower, call, name);
    if (count == 1 && is_one_of(name, "abs labs llabs"))
        return lower_absolute(lower, call);
    return lower_math(lower, call, name);
}

struct value lower_call(struct lowering *lower, CXCursor call)
{
    CXCursor callee = clang.getCursorReferenced(call);
    if (callee.kind != CXCursor_FunctionDecl)
        refuse(lower, "it calls a function through a pointer");
    const char *name = cursor_name(lower->arena, callee);

    /* A function of the user's that is named like one of libm's is still the user's. */
    CXCursor definition = clang.getCursorDefinition(callee);
    if (!clang.Cursor_isNull(definition) && !cursor_is_system(lower->source, definition))
        return lower_inlined(lower, call, definition);
    bool builtin = starts_with(name, "__builtin_");
    const char *plain = name + (builtin ? strlen("__builtin_") : 0);
    struct value value = {0};
    if (is_one_of(name, "omp_get_thread_num omp_get_num_threads")) {
        const char *source = arena_format(lower->arena, "%s()", name);
        bind_to_thread(lower, source, false);
        lower->kernel->knows_thread = true;
        return (struct value){.number = capture(lower, "thread", source, TYPE_I32)};
    }
    if (lower_bytes(lower, call, plain, &value))
        return value;
    if (!(value.number = lower_library(lower, call, plain, builtin)))
        refuse(lower, "it calls '%s', whose body is not in this file", name);
    value.number = convert(lower, value.number, clang.getCursorType(call));
    return value;
}
