/* Writes expressions in lanes. */
#include "compiler/emit/vector.h"
#include "compiler/ir/print.h"

const char *vector_type(const struct vectoriser *v, enum type type)
{
    return type == TYPE_TRUTH ? mask_type(v) : TEXT(v->out, "%sx%d", type_name(type), v->lanes);
}

enum type vector_held_type(const struct vectoriser *v, const struct variable *variable)
{
    return set_has(&v->widened, variable) ? TYPE_I64 : variable->type;
}

const char *vector_temporary(struct vectoriser *v, enum type type, const char *value)
{
    const char *name = TEXT(v->out, "t%d", ++v->names);
    put(v->out, "%s %s = %s;", vector_type(v, type), name, value);
    return name;
}

const char *vector_name(const struct vectoriser *v, const struct variable *variable,
                        struct copy copy)
{
    const char *name = variable_name(v->printer, variable);
    unsigned varies = variable_varies(&v->variance, variable);
    if (varies & BY_ROW)
        name = TEXT(v->out, "%s_r%d", name, copy.row);
    return varies & BY_LANE ? TEXT(v->out, "%s_%d", name, copy.vector) : name;
}

const char *row_value(const struct vectoriser *v, const struct expr *expr, int row)
{
    if (!expr_varies(&v->variance, expr)) {
        const char *invariant = vector_invariant(v, expr);
        return invariant ? invariant : scalar_expr(v->printer, expr);
    }
    if (expr->variable)
        return TEXT(v->out, "((%s)%s)", type_name(expr->type),
                    vector_name(v, expr->variable, (struct copy){.row = row}));
    const char *operands[3] = {0};
    for (int i = 0; i < expr->operand_count; i++)
        operands[i] = row_value(v, expr->operands[i], row);
    return scalar_node(v->printer, expr, operands);
}

const char *vector_repeated(struct vectoriser *v, enum type type, const char *scalar)
{
    if (type == TYPE_TRUTH)
        return mask_repeated(v, scalar);
    const char *name = TEXT(v->out, "t%d", ++v->names), *list = name;
    put(v->out, "%s %s = %s;", type_name(type), name, scalar);
    for (int lane = 1; lane < v->lanes; lane++)
        list = TEXT(v->out, "%s, %s", list, name);
    return vector_temporary(v, type, TEXT(v->out, "{%s}", list));
}

static const char *counter_lanes(struct vectoriser *v, enum type type, struct copy copy)
{
    struct kernel *kernel = v->printer->kernel;
    const char *steps = "0";
    for (int lane = 1; lane < v->lanes; lane++) {
        int64_t distance = (int64_t)((uint64_t)lane * (uint64_t)v->loop->step->integer);
        steps = TEXT(v->out, "%s, %s", steps,
                     scalar_expr(v->printer, ir_integer(kernel, type, distance)));
    }
    for (int lane = 0; lane < v->lanes && v->variance.is_packed; lane++)
        steps =
            TEXT(v->out, "%s%s(%s)(%s * %s)", lane ? steps : "", lane ? ", " : "", type_name(type),
                 lane_distance(v, copy, lane), scalar_expr(v->printer, v->loop->step));
    const char *first = vector_repeated(v, type, vector_name(v, v->loop->variable, copy));
    return vector_temporary(v, type,
                            TEXT(v->out, "%s + (%s){%s}", first, vector_type(v, type), steps));
}

static const char *binary(struct vectoriser *v, struct expr *expr, const char *left,
                          const char *right, struct copy copy)
{
    enum type type = expr->operands[0]->type;
    if (expr->op >= OP_LESS && expr->op <= OP_NOT_EQUAL)
        return mask_compare(v, expr->op, type, left, right);
    if (expr_divides_unsafely(expr) && copy.mask)
        right = mask_blend(v, type, mask_name(v, copy.mask, copy), right,
                           vector_repeated(v, type, "1"));
    const char *symbol = expr->op == OP_AND ? "&" : expr->op == OP_OR ? "|" : op_symbol(expr->op);
    return vector_temporary(v, expr->type, TEXT(v->out, "%s %s %s", left, symbol, right));
}

const char *vector_value(struct vectoriser *v, struct expr *expr, struct copy copy)
{
    if (!(expr_varies(&v->variance, expr) & BY_LANE))
        return vector_repeated(v, expr->type, row_value(v, expr, copy.row));
    if (expr->variable == v->loop->variable)
        return counter_lanes(v, expr->type, copy);
    if (expr->variable)
        return vector_convert(v, expr->variable->type, vector_held_type(v, expr->variable),
                              vector_name(v, expr->variable, copy));
    if (expr->op == OP_LOAD)
        return vector_load(v, expr, copy);

    const char *operands[3] = {0};
    for (int i = 0; i < expr->operand_count; i++)
        operands[i] = vector_value(v, expr->operands[i], copy);
    switch (expr->op) {
    case OP_CALL:
        return vector_call(v, expr, operands);
    case OP_CAST:
        return expr->operands[0]->type == TYPE_TRUTH
                   ? mask_as_number(v, expr->type, operands[0])
                   : vector_convert(v, expr->type, expr->operands[0]->type, operands[0]);
    case OP_SELECT:
        return mask_blend(v, expr->type, operands[0], operands[1], operands[2]);
    case OP_NEGATE:
    case OP_COMPLEMENT:
    case OP_NOT:
        return vector_temporary(
            v, expr->type, TEXT(v->out, "%s%s", expr->op == OP_NEGATE ? "-" : "~", operands[0]));
    default:
        return binary(v, expr, operands[0], operands[1], copy);
    }
}
