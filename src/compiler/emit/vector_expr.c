/* Writes expressions in lanes. */
#include "compiler/emit/vector.h"
#include "compiler/ir/print.h"

static enum type lane_type(const struct vectoriser *v, enum type type)
{
    return type == TYPE_TRUTH ? type_signed_of_bytes(v->layout->widest_bytes) : type;
}

const char *vector_type(const struct vectoriser *v, enum type type)
{
    return TEXT(v->out, "%sx%d", type_name(lane_type(v, type)), v->lanes);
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

/* Paths never part inside a tile, so masks have no rows. */
const char *mask_name(const struct vectoriser *v, int mask, struct copy copy)
{
    return TEXT(v->out, "mask%d_%d", mask, copy.vector);
}

const char *row_value(const struct vectoriser *v, const struct expr *expr, int row)
{
    if (!expr_varies(&v->variance, expr))
        return scalar_expr(v->printer, expr);
    if (expr->variable)
        return TEXT(v->out, "((%s)%s)", type_name(expr->type),
                    vector_name(v, expr->variable, (struct copy){.row = row}));
    const char *operands[3] = {0};
    for (int i = 0; i < expr->operand_count; i++)
        operands[i] = row_value(v, expr->operands[i], row);
    return scalar_node(v->printer, expr, operands);
}

static const char *converted(struct vectoriser *v, enum type to, enum type from, const char *value)
{
    int source = type_bytes(lane_type(v, from)), target = type_bytes(lane_type(v, to));
    if (lane_type(v, to) == lane_type(v, from))
        return value;
    const struct isa *isa = v->target->isa;
    if (from == TYPE_F32 && to == TYPE_F64 && isa->widens && v->lanes * target == isa->bytes)
        return vector_temporary(v, to,
                                TEXT(v->out, "yoke_widen(%s, %s)", vector_type(v, to), value));
    /* gcc converts lane by lane if the width more than doubles or halves. */
    if (target > 2 * source || 2 * target < source) {
        enum type between = type_signed_of_bytes(target > source ? 2 * source : source / 2);
        return converted(v, to, between, converted(v, between, from, value));
    }
    return vector_temporary(
        v, to, TEXT(v->out, "__builtin_convertvector(%s, %s)", value, vector_type(v, to)));
}

static const char *repeated(struct vectoriser *v, enum type type, const char *scalar)
{
    const char *name = TEXT(v->out, "t%d", ++v->names), *list = name;
    put(v->out, "%s %s = %s%s;", type_name(lane_type(v, type)), name, type == TYPE_TRUTH ? "-" : "",
        scalar);
    for (int lane = 1; lane < v->lanes; lane++)
        list = TEXT(v->out, "%s, %s", list, name);
    return vector_temporary(v, type, TEXT(v->out, "{%s}", list));
}

const char *vector_blend(struct vectoriser *v, enum type type, const char *mask, const char *yes,
                         const char *no)
{
    int bytes = type_bytes(lane_type(v, type));
    mask = converted(v, type_signed_of_bytes(bytes), TYPE_TRUTH, mask);
    bool native = v->target->isa->blends && bytes >= 4 && bytes * v->lanes >= 16;
    return vector_temporary(
        v, type, TEXT(v->out, "yoke_blend%s(%s, %s, %s)", native ? "" : "_bits", mask, yes, no));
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
    const char *first = repeated(v, type, vector_name(v, v->loop->variable, copy));
    return vector_temporary(v, type,
                            TEXT(v->out, "%s + (%s){%s}", first, vector_type(v, type), steps));
}

/* Narrow integers go through i32, which cc converts well. */
static const char *cast(struct vectoriser *v, enum type to, enum type from, const char *value)
{
    if (from == TYPE_TRUTH) {
        enum type whole = type_is_float(to) ? TYPE_I32 : to;
        value = vector_temporary(v, whole, TEXT(v->out, "-%s", converted(v, whole, from, value)));
        from = whole;
    }
    if (type_is_float(to) != type_is_float(from) && MIN(type_bytes(to), type_bytes(from)) < 4) {
        value = converted(v, TYPE_I32, from, value);
        from = TYPE_I32;
    }
    return converted(v, to, from, value);
}

static const char *binary(struct vectoriser *v, struct expr *expr, const char *left,
                          const char *right, struct copy copy)
{
    enum type type = expr->operands[0]->type;
    if (expr_divides_unsafely(expr) && copy.mask)
        right = vector_blend(v, type, mask_name(v, copy.mask, copy), right, repeated(v, type, "1"));
    const char *symbol = expr->op == OP_AND ? "&" : expr->op == OP_OR ? "|" : op_symbol(expr->op);
    const char *text = TEXT(v->out, "%s %s %s", left, symbol, right);
    if (expr->type != TYPE_TRUTH || type == TYPE_TRUTH)
        return vector_temporary(v, expr->type, text);
    enum type own = type_signed_of_bytes(type_bytes(type));
    return converted(v, TYPE_TRUTH, own,
                     vector_temporary(v, own, TEXT(v->out, "(%s)(%s)", vector_type(v, own), text)));
}

const char *vector_value(struct vectoriser *v, struct expr *expr, struct copy copy)
{
    if (!(expr_varies(&v->variance, expr) & BY_LANE))
        return repeated(v, expr->type, row_value(v, expr, copy.row));
    if (expr->variable == v->loop->variable)
        return counter_lanes(v, expr->type, copy);
    if (expr->variable)
        return vector_name(v, expr->variable, copy);
    if (expr->op == OP_LOAD)
        return vector_load(v, expr, copy);

    const char *operands[3] = {0};
    for (int i = 0; i < expr->operand_count; i++)
        operands[i] = vector_value(v, expr->operands[i], copy);
    switch (expr->op) {
    case OP_CALL:
        return vector_call(v, expr, operands);
    case OP_CAST:
        return cast(v, expr->type, expr->operands[0]->type, operands[0]);
    case OP_SELECT:
        return vector_blend(v, expr->type, operands[0], operands[1], operands[2]);
    case OP_NEGATE:
    case OP_COMPLEMENT:
    case OP_NOT:
        return vector_temporary(
            v, expr->type, TEXT(v->out, "%s%s", expr->op == OP_NEGATE ? "-" : "~", operands[0]));
    default:
        return binary(v, expr, operands[0], operands[1], copy);
    }
}
