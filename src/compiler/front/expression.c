/* Lowers C expressions: their effects become statements, and what is left is pure. */
#include "compiler/front/lower.h"

static struct value number(struct expr *expr)
{
    return (struct value){.number = expr};
}

struct expr *lower_constant(struct lowering *lower, CXCursor cursor)
{
    enum type type = number_type(lower, clang.getCursorType(cursor));
    CXEvalResult result = clang.Cursor_Evaluate(cursor);
    if (!result)
        return NULL;
    struct expr *constant = NULL;
    if (clang.EvalResult_getKind(result) == CXEval_Float && type_is_float(type))
        constant = ir_real(lower->kernel, type, clang.EvalResult_getAsDouble(result));
    else if (clang.EvalResult_getKind(result) == CXEval_Int && !type_is_float(type))
        constant = ir_integer(lower->kernel, type, clang.EvalResult_getAsLongLong(result));
    clang.EvalResult_dispose(result);
    return constant;
}

struct expr *lower_number(struct lowering *lower, CXCursor expression)
{
    struct expr *value = lower_value(lower, expression).number;
    if (!value)
        refuse(lower, "it chooses between pointers, or turns one into a number, at line %d",
               lower->line);
    return value;
}

static struct expr *truth_of(struct lowering *lower, struct value value)
{
    if (value.number)
        return ir_cast(lower->kernel, TYPE_TRUTH, value.number);
    if (!value.target.array)
        return ir_integer(lower->kernel, TYPE_TRUTH, value.target.kind != PLACE_NULL);
    if (value.target.array->rows)
        refuse(lower, "it tests a pointer that it reads from '%s'", value.target.array->name);
    const char *source = arena_format(lower->arena, "%s != 0", value.target.array->source);
    return ir_cast(lower->kernel, TYPE_TRUTH, capture(lower, "present", source, TYPE_I32));
}

struct expr *lower_condition(struct lowering *lower, CXCursor expression)
{
    return truth_of(lower, lower_value(lower, expression));
}

struct value cast_pointer(struct lowering *lower, struct value value, CXType pointee)
{
    if (value.number && value.number->op == OP_CONSTANT && value.number->integer == 0)
        return (struct value){.target.kind = PLACE_NULL};
    if (value.number)
        refuse(lower, "it turns a number into a pointer");
    if (value.target.kind == PLACE_NULL ||
        clang.equalTypes(clang.getUnqualifiedType(pointee),
                         clang.getUnqualifiedType(value.target.type))) {
        value.target.type = clang.isVolatileQualifiedType(pointee) ? pointee : value.target.type;
        return value;
    }
    if (value.target.kind != PLACE_MEMORY)
        refuse(lower, "it views the private variable '%s' as another type", value.target.path);
    value.target.type = pointee;
    value.target.path = NULL;
    return value;
}

static struct value lower_cast(struct lowering *lower, CXCursor cast)
{
    CXType type = cursor_type(cast);

    struct value value = lower_value(lower, cursor_last_child(cast));
    if (type_is_array(type)) /* an array parameter, which is already a pointer */
        return value;
    if (type.kind == CXType_Pointer)
        return cast_pointer(lower, value, clang.getCanonicalType(clang.getPointeeType(type)));
    if (type.kind == CXType_Bool)
        value.number = truth_of(lower, value);
    if (!value.number)
        refuse(lower, "it turns a pointer into a number");
    return number(convert(lower, value.number, type));
}

/* C's usual arithmetic conversions. libclang does not show those of a compound assignment. */
static enum type common_type(enum type a, enum type b)
{
    enum type larger = MAX(a, b);
    return MAX(larger, TYPE_I32);
}

static struct expr *arithmetic(struct lowering *lower, enum op op, struct expr *left,
                               struct expr *right)
{
    bool shift = op == OP_SHIFT_LEFT || op == OP_SHIFT_RIGHT;
    enum type type = common_type(left->type, shift ? left->type : right->type);
    struct expr *result = ir_binary(lower->kernel, op, ir_cast(lower->kernel, type, left),
                                    ir_cast(lower->kernel, type, right));
    return result->type == TYPE_TRUTH ? ir_cast(lower->kernel, TYPE_I32, result) : result;
}

static struct expr *compare_pointers(struct lowering *lower, enum op op, struct value left,
                                     struct value right)
{
    struct kernel *kernel = lower->kernel;
    if (left.target.kind == PLACE_NULL || right.target.kind == PLACE_NULL)
        return arithmetic(lower, op, truth_of(lower, left), truth_of(lower, right));
    if (!left.target.array || left.target.array != right.target.array || left.target.array->rows)
        refuse(lower, "it compares pointers into different arrays");
    struct expr *result = arithmetic(lower, op, left.target.offset, right.target.offset);
    return op == OP_SUBTRACT ? ir_binary(kernel, OP_DIVIDE, result, place_bytes(lower, left.target))
                             : result;
}

static struct value operate(struct lowering *lower, enum op op, struct value left,
                            struct value right)
{
    struct kernel *kernel = lower->kernel;
    if (left.number && right.number)
        return number(arithmetic(lower, op, left.number, right.number));
    if (!left.number && !right.number)
        return number(compare_pointers(lower, op, left, right));
    if (op != OP_ADD && op != OP_SUBTRACT)
        refuse(lower, "it compares a pointer with a number");
    struct expr *elements = ir_cast(kernel, TYPE_I64, left.number ? left.number : right.number);
    return pointer_add(lower, left.number ? right : left,
                       op == OP_ADD ? elements : ir_unary(kernel, OP_NEGATE, elements));
}

static enum op op_of(enum CXBinaryOperatorKind kind)
{
    switch (kind) {
    case CXBinaryOperator_Mul:
    case CXBinaryOperator_MulAssign:
        return OP_MULTIPLY;
    case CXBinaryOperator_Div:
    case CXBinaryOperator_DivAssign:
        return OP_DIVIDE;
    case CXBinaryOperator_Rem:
    case CXBinaryOperator_RemAssign:
        return OP_REMAINDER;
    case CXBinaryOperator_Add:
    case CXBinaryOperator_AddAssign:
        return OP_ADD;
    case CXBinaryOperator_Sub:
    case CXBinaryOperator_SubAssign:
        return OP_SUBTRACT;
    case CXBinaryOperator_Shl:
    case CXBinaryOperator_ShlAssign:
        return OP_SHIFT_LEFT;
    case CXBinaryOperator_Shr:
    case CXBinaryOperator_ShrAssign:
        return OP_SHIFT_RIGHT;
    case CXBinaryOperator_And:
    case CXBinaryOperator_AndAssign:
        return OP_BIT_AND;
    case CXBinaryOperator_Xor:
    case CXBinaryOperator_XorAssign:
        return OP_BIT_XOR;
    case CXBinaryOperator_Or:
    case CXBinaryOperator_OrAssign:
        return OP_BIT_OR;
    case CXBinaryOperator_LT:
    case CXBinaryOperator_GT:
        return OP_LESS;
    case CXBinaryOperator_LE:
    case CXBinaryOperator_GE:
        return OP_LESS_EQUAL;
    case CXBinaryOperator_EQ:
        return OP_EQUAL;
    default:
        return OP_NOT_EQUAL;
    }
}

static struct value kept(struct lowering *lower, struct value value)
{
    if (value.number)
        value.number = in_temporary(lower, value.number);
    else if (value.target.kind == PLACE_MEMORY)
        value.target.offset = in_temporary(lower, value.target.offset);
    return value;
}

/* The value is made only if `wanted`, so that `s += x` stays one statement that analysis knows. */
static struct value lower_modification(struct lowering *lower, CXCursor expression, bool wanted)
{
    cursor_list parts = cursor_children(lower->arena, expression);
    enum CXUnaryOperatorKind unary = clang.getCursorUnaryOperatorKind(expression);
    struct stmt **begin = lower->tail;
    struct place place = lower_place(lower, parts.items[0]);
    struct operand left = operand_since(lower, begin, (struct value){.target = place});
    if (place.type.kind == CXType_Record && !wanted) {
        struct place from = lower_place(lower, parts.items[1]);
        check_order(lower, left, operand_since(lower, left.end, (struct value){.target = from}));
        place_copy(lower, place, from);
        return (struct value){0};
    }
    struct value after = parts.count == 2 ? lower_value(lower, parts.items[1])
                                          : number(ir_integer(lower->kernel, TYPE_I32, 1));
    struct operand right = operand_since(lower, left.end, after);
    check_order(lower, left, right);
    if (!cursor_is_binary(expression, CXBinaryOperator_Assign)) {
        struct value before = place_read(lower, place);
        check_order(lower, operand_since(lower, lower->tail, before), right);
        bool rises = unary == CXUnaryOperator_PostInc || unary == CXUnaryOperator_PreInc;
        enum op op = parts.count == 2 ? op_of(clang.getCursorBinaryOperatorKind(expression))
                     : rises          ? OP_ADD
                                      : OP_SUBTRACT;
        after = operate(lower, op, before, after);
        if (wanted && (unary == CXUnaryOperator_PostInc || unary == CXUnaryOperator_PostDec)) {
            before = kept(lower, before);
            place_write(lower, place, after);
            return before;
        }
    }
    if (wanted && after.number)
        after.number = convert(lower, after.number, place.type);
    if (wanted)
        after = kept(lower, after);
    place_write(lower, place, after);
    return after;
}

static struct value lower_binary(struct lowering *lower, CXCursor expression)
{
    cursor_list parts = cursor_children(lower->arena, expression);
    enum CXBinaryOperatorKind kind = clang.getCursorBinaryOperatorKind(expression);
    if (kind == CXBinaryOperator_Comma) {
        lower_effects(lower, parts.items[0]);
        return lower_value(lower, parts.items[1]);
    }
    if (kind == CXBinaryOperator_LAnd || kind == CXBinaryOperator_LOr) {
        struct expr *truth =
            lower_logical(lower, kind == CXBinaryOperator_LAnd, parts.items[0], parts.items[1]);
        return number(ir_cast(lower->kernel, TYPE_I32, truth));
    }
    struct value sides[2];
    lower_operands(lower, parts, sides);
    struct value left = sides[0], right = sides[1];
    if (kind == CXBinaryOperator_GT || kind == CXBinaryOperator_GE)
        return operate(lower, op_of(kind), right, left);
    return operate(lower, op_of(kind), left, right);
}

static struct value lower_unary(struct lowering *lower, CXCursor expression)
{
    struct kernel *kernel = lower->kernel;
    CXCursor operand = cursor_last_child(expression);
    switch (clang.getCursorUnaryOperatorKind(expression)) {
    case CXUnaryOperator_AddrOf:
        return place_address(lower, lower_place(lower, operand));
    case CXUnaryOperator_Deref:
        return place_read(lower, lower_place(lower, expression));
    case CXUnaryOperator_Plus:
    case CXUnaryOperator_Extension:
        return lower_value(lower, operand);
    case CXUnaryOperator_Minus:
        return number(ir_unary(kernel, OP_NEGATE, lower_number(lower, operand)));
    case CXUnaryOperator_Not:
        return number(ir_unary(kernel, OP_COMPLEMENT, lower_number(lower, operand)));
    case CXUnaryOperator_LNot:
        return number(
            ir_cast(kernel, TYPE_I32, ir_unary(kernel, OP_NOT, lower_condition(lower, operand))));
    default:
        refuse(lower, "it computes with complex numbers");
    }
}

static bool jumps(CXCursor cursor, void *unused)
{
    (void)unused;
    return cursor.kind == CXCursor_BreakStmt || cursor.kind == CXCursor_ContinueStmt ||
           cursor.kind == CXCursor_ReturnStmt;
}

/* GNU's ({ ... }), as in the usual MIN and MAX macros. */
static struct value lower_block_value(struct lowering *lower, CXCursor expression)
{
    cursor_list parts = cursor_children(lower->arena, cursor_last_child(expression));
    if (!parts.count || !clang.isExpression(parts.items[parts.count - 1].kind) ||
        cursor_any(expression, jumps, NULL))
        refuse(lower, "it has statements inside an expression, at line %d", lower->line);
    for (int i = 0; i + 1 < parts.count; i++)
        lower_statement(lower, parts.items[i]);
    return kept(lower, lower_value(lower, parts.items[parts.count - 1]));
}

static struct value lower_known(struct lowering *lower, CXCursor expression)
{
    struct expr *constant = lower_constant(lower, expression);
    if (!constant)
        refuse(lower, "it takes the size of a variable-length array, at line %d", lower->line);
    return number(constant);
}

static struct value dispatch(struct lowering *lower, CXCursor expression)
{
    if (cursor_modifies(expression))
        return lower_modification(lower, expression, true);
    if (expression.kind == CXCursor_CStyleCastExpr || cursor_is_conversion(expression))
        return lower_cast(lower, expression);
    switch (expression.kind) {
    case CXCursor_IntegerLiteral:
    case CXCursor_FloatingLiteral:
    case CXCursor_CharacterLiteral:
    case CXCursor_UnaryExpr: /* sizeof and _Alignof */
        return lower_known(lower, expression);
    case CXCursor_ParenExpr:
        return lower_value(lower, cursor_last_child(expression));
    case CXCursor_DeclRefExpr:
        if (clang.Cursor_isNull(cursor_variable(expression)))
            return lower_known(lower, expression);
        return place_read(lower, lower_place(lower, expression));
    case CXCursor_ArraySubscriptExpr:
    case CXCursor_MemberRefExpr:
        return place_read(lower, lower_place(lower, expression));
    case CXCursor_UnaryOperator:
        return lower_unary(lower, expression);
    case CXCursor_BinaryOperator:
        return lower_binary(lower, expression);
    case CXCursor_ConditionalOperator:
        return number(lower_conditional(lower, expression));
    case CXCursor_CallExpr:
        return lower_call(lower, expression);
    case CXCursor_StmtExpr:
        return lower_block_value(lower, expression);
    default:
        refuse(lower, "it has an expression that yoke does not lift, at line %d", lower->line);
    }
}

struct value lower_value(struct lowering *lower, CXCursor expression)
{
    enter(lower);
    struct value value = dispatch(lower, expression);
    leave(lower);
    return value;
}

void lower_effects(struct lowering *lower, CXCursor expression)
{
    enter(lower);
    bool is_void = clang.getCursorType(expression).kind == CXType_Void;
    if (expression.kind == CXCursor_ParenExpr ||
        (expression.kind == CXCursor_CStyleCastExpr && is_void) ||
        clang.getCursorUnaryOperatorKind(expression) == CXUnaryOperator_Extension) {
        lower_effects(lower, cursor_last_child(expression));
    } else if (expression.kind == CXCursor_StmtExpr && is_void &&
               !cursor_any(expression, jumps, NULL)) {
        lower_statement(lower, cursor_last_child(expression));
    } else if (expression.kind == CXCursor_ConditionalOperator && is_void) {
        lower_if(lower, cursor_children(lower->arena, expression));
    } else if (cursor_is_binary(expression, CXBinaryOperator_Comma)) {
        lower_effects(lower, cursor_children(lower->arena, expression).items[0]);
        lower_effects(lower, cursor_last_child(expression));
    } else if (cursor_modifies(expression)) {
        lower_modification(lower, expression, false);
    } else if (!lower_fatal(lower, expression)) {
        lower_value(lower, expression);
    }
    leave(lower);
}
