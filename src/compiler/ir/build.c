/* Makes IR nodes, folding constants as it goes. */
#include "compiler/ir/ir.h"
#include "compiler/ir/math.h"

#include <math.h>

enum { LARGEST_SIZE = 1 << 20 };

struct variable *new_variable(struct kernel *kernel, const char *name, enum type type,
                              enum variable_kind kind)
{
    struct variable *variable = NEW(kernel->arena, struct variable);
    int id = MIN(kernel->variables.count, MAX_VARIABLES - 1);
    *variable = (struct variable){.id = id, .name = name, .type = type, .kind = kind};
    PUSH(kernel->arena, kernel->variables, variable);
    return variable;
}

struct variable *find_argument(struct kernel *kernel, const char *name, const char *source,
                               enum type type)
{
    for (int i = 0; i < kernel->variables.count; i++) {
        struct variable *variable = kernel->variables.items[i];
        if (variable->kind == VARIABLE_ARGUMENT && variable->source &&
            same_text(variable->source, source))
            return variable;
    }
    struct variable *variable = new_variable(kernel, name, type, VARIABLE_ARGUMENT);
    variable->source = source;
    return variable;
}

bool kernel_is_too_large(const struct kernel *kernel)
{
    return kernel->variables.count > MAX_VARIABLES;
}

struct stmt *new_stmt(struct kernel *kernel, enum stmt_kind kind, int line)
{
    struct stmt *stmt = NEW(kernel->arena, struct stmt);
    stmt->kind = kind;
    stmt->line = line;
    stmt->dimension = -1;
    return stmt;
}

struct stmt *new_assign(struct kernel *kernel, int line, struct variable *to, struct expr *value)
{
    struct stmt *stmt = new_stmt(kernel, STMT_ASSIGN, line);
    stmt->variable = to;
    stmt->value = value;
    return stmt;
}

struct stmt *new_if(struct kernel *kernel, int line, struct expr *condition, struct stmt *body)
{
    struct stmt *stmt = new_stmt(kernel, STMT_IF, line);
    stmt->value = condition;
    stmt->body = body;
    return stmt;
}

struct expr *ir_rebuild(struct kernel *kernel, const struct expr *model,
                        struct expr *const *operands)
{
    struct expr *expr = NEW(kernel->arena, struct expr);
    *expr = *model;
    expr->closed = NULL;
    expr->size = 1;
    expr->stable = !type_is_float(expr->type) && expr->op != OP_ANY && expr->op != OP_LOAD &&
                   expr->op != OP_CALL &&
                   (!expr->variable || expr->variable->kind != VARIABLE_LOCAL);
    for (int i = 0; i < expr->operand_count; i++) {
        expr->operands[i] = operands[i];
        expr->size = MIN(expr->size + operands[i]->size, LARGEST_SIZE);
        expr->stable &= operands[i]->stable;
    }
    return expr;
}

static struct expr *node(struct kernel *kernel, struct expr model)
{
    return ir_rebuild(kernel, &model, model.operands);
}

struct expr *ir_integer(struct kernel *kernel, enum type type, int64_t value)
{
    if (type_is_float(type))
        return ir_real(kernel, type, (double)value);
    int spare = 64 - 8 * type_bytes(type);
    uint64_t top = (uint64_t)value << spare;
    value = type_is_signed(type) ? (int64_t)top >> spare : (int64_t)(top >> spare);
    return node(kernel, (struct expr){.op = OP_CONSTANT, .type = type, .integer = value});
}

struct expr *ir_real(struct kernel *kernel, enum type type, double value)
{
    value = type == TYPE_F32 ? (float)value : value;
    return node(kernel, (struct expr){.op = OP_CONSTANT, .type = type, .real = value});
}

struct expr *ir_variable(struct kernel *kernel, struct variable *variable)
{
    return node(kernel,
                (struct expr){.op = OP_VARIABLE, .type = variable->type, .variable = variable});
}

struct expr *ir_any(struct kernel *kernel, enum type type)
{
    return node(kernel, (struct expr){.op = OP_ANY, .type = type});
}

struct expr *ir_load(struct kernel *kernel, enum type type, struct array *array,
                     struct expr *offset)
{
    return node(kernel, (struct expr){OP_LOAD, type, 1, {offset}, .array = array});
}

struct expr *ir_call(struct kernel *kernel, const struct math_function *function,
                     struct expr *const *arguments)
{
    struct expr model = {OP_CALL, arguments[0]->type, function->arity, .function = function};
    return ir_rebuild(kernel, &model, arguments);
}

struct expr *ir_cast(struct kernel *kernel, enum type type, struct expr *value)
{
    if (value->op == OP_CAST && type_holds(value->type, value->operands[0]->type) &&
        !type_is_float(value->type))
        value = value->operands[0];
    if (value->type == type)
        return value;
    if (type == TYPE_TRUTH)
        return ir_binary(kernel, OP_NOT_EQUAL, value, ir_integer(kernel, value->type, 0));
    if (value->op == OP_CONSTANT && type_is_float(value->type) && type_is_float(type))
        return ir_real(kernel, type, value->real);

    /* Going through a double would round a large integer twice. */
    if (value->op == OP_CONSTANT && !type_is_float(value->type) &&
        (!type_is_float(type) || type_bytes(value->type) < 8))
        return ir_integer(kernel, type, value->integer);
    return node(kernel, (struct expr){
                            .op = OP_CAST, .type = type, .operand_count = 1, .operands = {value}});
}

struct expr *ir_unary(struct kernel *kernel, enum op op, struct expr *value)
{
    if (op == OP_NOT && value->op == OP_NOT)
        return value->operands[0];
    if (value->op != OP_CONSTANT)
        return node(
            kernel,
            (struct expr){.op = op, .type = value->type, .operand_count = 1, .operands = {value}});
    if (type_is_float(value->type))
        return ir_real(kernel, value->type, -value->real);
    uint64_t bits = (uint64_t)value->integer;
    bits = op == OP_NEGATE ? 0 - bits : op == OP_COMPLEMENT ? ~bits : !bits;
    return ir_integer(kernel, value->type, (int64_t)bits);
}

/* Division and shifts fold only on small positive operands, where nothing is undefined. */
static bool fold(enum op op, bool is_signed, int64_t left, int64_t right, uint64_t *result)
{
    uint64_t a = (uint64_t)left, b = (uint64_t)right;
    bool less = is_signed ? left < right : a < b;
    switch (op) {
    case OP_ADD:
        *result = a + b;
        return true;
    case OP_SUBTRACT:
        *result = a - b;
        return true;
    case OP_MULTIPLY:
        *result = a * b;
        return true;
    case OP_DIVIDE:
        *result = b ? a / b : 0;
        return left >= 0 && right > 0;
    case OP_REMAINDER:
        *result = b ? a % b : 0;
        return left >= 0 && right > 0;
    case OP_SHIFT_LEFT:
        *result = a << b % 64;
        return b < 64;
    case OP_SHIFT_RIGHT:
        *result = a >> b % 64;
        return left >= 0 && b < 64;
    case OP_BIT_AND:
    case OP_AND:
        *result = a & b;
        return true;
    case OP_BIT_OR:
    case OP_OR:
        *result = a | b;
        return true;
    case OP_BIT_XOR:
        *result = a ^ b;
        return true;
    case OP_LESS:
        *result = less;
        return true;
    case OP_LESS_EQUAL:
        *result = less || a == b;
        return true;
    case OP_EQUAL:
        *result = a == b;
        return true;
    case OP_NOT_EQUAL:
        *result = a != b;
        return true;
    default:
        return false;
    }
}

static bool is_integer(const struct expr *expr, int64_t value)
{
    return expr->op == OP_CONSTANT && !type_is_float(expr->type) && expr->integer == value;
}

struct expr *ir_binary(struct kernel *kernel, enum op op, struct expr *left, struct expr *right)
{
    enum type type = op >= OP_LESS ? TYPE_TRUTH : left->type;
    uint64_t result;
    if (left->op == OP_CONSTANT && right->op == OP_CONSTANT && !type_is_float(left->type) &&
        fold(op, type_is_signed(left->type), left->integer, right->integer, &result))
        return ir_integer(kernel, type, (int64_t)result);
    if (op == OP_ADD || op == OP_MULTIPLY) {
        if (is_integer(left, op == OP_MULTIPLY))
            return right;
        if (is_integer(right, op == OP_MULTIPLY))
            return left;
    }
    return node(kernel, (struct expr){
                            .op = op, .type = type, .operand_count = 2, .operands = {left, right}});
}

struct expr *ir_select(struct kernel *kernel, struct expr *condition, struct expr *yes,
                       struct expr *no)
{
    if (condition->op == OP_CONSTANT)
        return condition->integer ? yes : no;
    return node(kernel, (struct expr){.op = OP_SELECT,
                                      .type = yes->type,
                                      .operand_count = 3,
                                      .operands = {condition, yes, no}});
}

struct expr *ir_iteration_number(struct kernel *kernel)
{
    struct expr *number = ir_integer(kernel, TYPE_I64, 0);
    struct stmt *loop = kernel->body;
    for (int d = 0; d < kernel->dimensions; d++, loop = loop->body) {
        struct expr *distance = ir_binary(
            kernel, OP_SUBTRACT, ir_cast(kernel, TYPE_I64, ir_variable(kernel, loop->variable)),
            ir_cast(kernel, TYPE_I64, loop->first));
        bool is_unit = is_integer(loop->step, 1) || is_integer(loop->step, -1);
        struct expr *trip =
            ir_binary(kernel, is_unit ? OP_MULTIPLY : OP_DIVIDE, distance, loop->step);
        if (d) {
            struct variable *count = find_argument(
                kernel, "count", arena_format(kernel->arena, "yoke_count%d", d), TYPE_I64);
            number = ir_binary(kernel, OP_MULTIPLY, number, ir_variable(kernel, count));
        }
        number = ir_binary(kernel, OP_ADD, number, trip);
    }
    return number;
}

const char *reduction_symbol(enum reduction reduction)
{
    static const char *const SYMBOLS[] = {"", "+", "*", "&", "|", "^", "&&", "||", "min", "max"};
    return SYMBOLS[reduction];
}

struct expr *reduction_identity(struct kernel *kernel, enum reduction reduction,
                                const struct variable *sum)
{
    enum type type = sum->type;
    /* A clause starts each copy at an infinity. With none, a NaN stays until there is a number. */
    if (sum->skips_nan && sum->unless_reduced)
        return ir_real(kernel, type, NAN);
    if (reduction == REDUCE_BIT_AND)
        return ir_integer(kernel, type, -1);
    if (reduction != REDUCE_MIN && reduction != REDUCE_MAX)
        return ir_integer(kernel, type, reduction == REDUCE_MULTIPLY || reduction == REDUCE_AND);
    if (type_is_float(type))
        return ir_real(kernel, type, reduction == REDUCE_MIN ? INFINITY : -INFINITY);
    uint64_t least = type_is_signed(type) ? UINT64_C(1) << (8 * type_bytes(type) - 1) : 0;
    return ir_integer(kernel, type, (int64_t)(reduction == REDUCE_MAX ? least : least - 1));
}

struct expr *reduction_merge(struct kernel *kernel, enum reduction reduction, struct expr *left,
                             struct expr *right)
{
    static const enum op OPS[] = {
        [REDUCE_ADD] = OP_ADD,       [REDUCE_MULTIPLY] = OP_MULTIPLY, [REDUCE_BIT_AND] = OP_BIT_AND,
        [REDUCE_BIT_OR] = OP_BIT_OR, [REDUCE_BIT_XOR] = OP_BIT_XOR,   [REDUCE_AND] = OP_AND,
        [REDUCE_OR] = OP_OR,
    };
    enum type type = left->type;
    if (left->variable && left->variable->skips_nan)
        return node(kernel, (struct expr){
                                OP_CALL,
                                type,
                                2,
                                {left, right},
                                .function = math_find(reduction == REDUCE_MIN ? "fmin" : "fmax")});
    if (reduction == REDUCE_MIN)
        return ir_select(kernel, ir_binary(kernel, OP_LESS, right, left), right, left);
    if (reduction == REDUCE_MAX)
        return ir_select(kernel, ir_binary(kernel, OP_LESS, left, right), right, left);

    /* Partial sums may overflow where the whole does not, so integers merge as unsigned. */
    enum type wide = type_is_float(type) ? type : TYPE_U64;
    if (reduction == REDUCE_AND || reduction == REDUCE_OR)
        wide = TYPE_TRUTH;
    left = ir_cast(kernel, wide, left);
    right = ir_cast(kernel, wide, right);
    return ir_cast(kernel, type, ir_binary(kernel, OPS[reduction], left, right));
}
