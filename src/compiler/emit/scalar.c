#include "compiler/emit/scalar.h"

#include "compiler/ir/math.h"
#include "compiler/ir/print.h"

#include <ctype.h>
#include <math.h>

/* The user's name, with a suffix that keeps it from every keyword and from every other name. */
static const char *identifier(const struct printer *printer, const char *name, const char *kind,
                              int id)
{
    char *text = TEXT(printer->out, "%s%.40s_%s%d", isalpha((unsigned char)*name) ? "" : "v", name,
                      kind, id);
    for (char *at = text; *at; at++)
        if (!isascii(*at) || !isalnum(*at))
            *at = '_';
    return text;
}

const char *variable_name(const struct printer *printer, const struct variable *variable)
{
    return identifier(printer, variable->name, "v", variable->id);
}

const char *array_name(const struct printer *printer, const struct array *array)
{
    return identifier(printer, array->name, "a", array->id);
}

const char *value_member(enum type type)
{
    return type_is_float(type) ? type_name(type) : "integer";
}

static const char *real_constant(const struct printer *printer, const struct expr *expr)
{
    bool single = expr->type == TYPE_F32;
    if (isfinite(expr->real))
        return TEXT(printer->out, signbit(expr->real) ? "(%a%s)" : "%a%s", expr->real,
                    single ? "f" : "");
    union yoke_value bits = {0};
    if (single)
        bits.f32 = (float)expr->real;
    else
        bits.f64 = expr->real;
    return TEXT(printer->out, "yoke_%s_from_bits(%#lxUL)", type_name(expr->type),
                (unsigned long)bits.integer);
}

static const char *constant(const struct printer *printer, const struct expr *expr)
{
    if (type_is_float(expr->type))
        return real_constant(printer, expr);
    if (expr->integer == INT64_MIN || (expr->type == TYPE_U64 && expr->integer < 0))
        return TEXT(printer->out, "((%s)%#lxUL)", type_name(expr->type),
                    (unsigned long)expr->integer);
    const char *suffix = expr->type == TYPE_I64   ? "L"
                         : expr->type == TYPE_U64 ? "UL"
                         : expr->type == TYPE_U32 ? "U"
                                                  : "";
    if (type_bytes(expr->type) < 4 || expr->integer < 0)
        return TEXT(printer->out, "((%s)%ld%s)", type_name(expr->type), expr->integer, suffix);
    return TEXT(printer->out, "%ld%s", expr->integer, suffix);
}

static const char *call(const struct printer *printer, const struct expr *expr,
                        const char *const *operands)
{
    const char *name = expr->function->name, *suffix = expr->type == TYPE_F32 ? "f" : "";
    const char *text =
        is_one_of(name, "fmin fmax")
            ? TEXT(printer->out, "yoke_%s_%s(", name, type_name(expr->type))
        : printer->dialect == DIALECT_C    ? TEXT(printer->out, "__builtin_%s%s(", name, suffix)
        : printer->dialect == DIALECT_CUDA ? TEXT(printer->out, "%s%s(", name, suffix)
                                           : TEXT(printer->out, "%s(", name);
    for (int i = 0; i < expr->operand_count; i++)
        text = TEXT(printer->out, "%s%s%s", text, operands[i],
                    i + 1 < expr->operand_count ? ", " : ")");
    return text;
}

const char *scalar_element(const struct printer *printer, enum type type, const struct array *array,
                           const char *offset)
{
    if (printer->dialect == DIALECT_CUDA)
        return TEXT(printer->out, "*(%s *)__cvta_global_to_generic(%s + %s)", type_name(type),
                    array_name(printer, array), offset);
    return TEXT(printer->out, "*(%s%s *)(%s + %s)",
                printer->dialect == DIALECT_OPENCL ? "__global " : "", type_name(type),
                array_name(printer, array), offset);
}

/* cc is given -fwrapv. A GPU's compiler has no such flag, and a partial sum may overflow. */
static bool needs_unsigned(const struct printer *printer, const struct expr *expr)
{
    bool overflows = expr->op == OP_ADD || expr->op == OP_SUBTRACT || expr->op == OP_MULTIPLY ||
                     expr->op == OP_SHIFT_LEFT;
    return printer->dialect != DIALECT_C && overflows &&
           (expr->type == TYPE_I32 || expr->type == TYPE_I64) &&
           (!expr->stable || printer->kernel->signed_wraps);
}

const char *scalar_node(const struct printer *printer, const struct expr *expr,
                        const char *const *operands)
{
    struct writer *out = printer->out;
    const char *type = type_name(expr->type);
    switch (expr->op) {
    case OP_CONSTANT:
        return constant(printer, expr);
    case OP_VARIABLE:
        if (expr->variable->kind == VARIABLE_COUNTER && expr->type != TYPE_I64)
            return TEXT(out, "((%s)%s)", type, variable_name(printer, expr->variable));
        return variable_name(printer, expr->variable);
    case OP_LOAD:
        return TEXT(out, "(%s)", scalar_element(printer, expr->type, expr->array, operands[0]));
    case OP_CALL:
        return call(printer, expr, operands);
    case OP_CAST:
        return TEXT(out, "((%s)%s)", type, operands[0]);
    case OP_SELECT:
        return TEXT(out, "(%s ? %s : %s)", operands[0], operands[1], operands[2]);
    default:
        if (expr->operand_count == 1)
            return TEXT(out, "(%s%s)", op_symbol(expr->op), operands[0]);
        if (needs_unsigned(printer, expr))
            return TEXT(out, "((%s)((u%s)%s %s %s))", type, type + 1, operands[0],
                        op_symbol(expr->op), operands[1]);
        return TEXT(out, "(%s %s %s)", operands[0], op_symbol(expr->op), operands[1]);
    }
}

const char *scalar_expr(const struct printer *printer, const struct expr *expr)
{
    const struct variable *converted = expr->op == OP_CAST ? expr->operands[0]->variable : NULL;
    if (converted && converted->kind == VARIABLE_COUNTER && expr->type == TYPE_I64)
        return variable_name(printer, converted);
    const char *operands[3] = {0};
    for (int i = 0; i < expr->operand_count; i++)
        operands[i] = scalar_expr(printer, expr->operands[i]);
    return scalar_node(printer, expr, operands);
}

const char *scalar_staying(const struct printer *printer, const struct stmt *loop,
                           const char *counter, const char *limit)
{
    enum type compared = for_limit(loop)->type;
    if (type_holds(compared, loop->variable->type) && type_holds(TYPE_I64, compared))
        compared = TYPE_I64;
    return TEXT(printer->out, "(%s)%s %s%s %s", type_name(compared), counter,
                loop->descends ? ">" : "<", loop->value->op == OP_LESS ? "" : "=", limit);
}

void scalar_range(const struct printer *printer, const struct stmt *loop, const char *first,
                  const char *limit)
{
    struct writer *out = printer->out;
    const char *name = variable_name(printer, loop->variable),
               *step = scalar_expr(printer, loop->step);
    if (loop->dimension >= 0) {
        put(out, "const i64 %s_start = (i64)((u64)(i64)%s + (u64)begin%d * %s);", name, first,
            loop->dimension, step);
        put(out, "const u64 %s_trips = end%d - begin%d;", name, loop->dimension, loop->dimension);
        return;
    }
    const char *type = type_name(for_limit(loop)->type), *sign = loop->descends ? "-" : "";
    put(out, "const i64 %s_start = %s;", name, first);
    put(out, "const u64 %s_trips = %s ? (%s((u64)%s - (u64)(%s)%s_start)%s) / (u64)%s%s + 1 : 0;",
        name, scalar_staying(printer, loop, TEXT(out, "%s_start", name), limit), sign, limit, type,
        name, loop->value->op == OP_LESS ? " - 1" : "", sign, step);
}

void scalar_own_range(const struct printer *printer, const struct stmt *loop)
{
    scalar_range(printer, loop, scalar_expr(printer, loop->first),
                 loop->value ? scalar_expr(printer, for_limit(loop)) : NULL);
}

const char *scalar_counter_at(const struct printer *printer, const struct stmt *loop,
                              const char *trip)
{
    const char *name = variable_name(printer, loop->variable);
    if (loop->step->op == OP_CONSTANT && loop->step->integer == 1)
        return TEXT(printer->out, "%s_start + (i64)%s", name, trip);
    return TEXT(printer->out, "%s_start + (i64)%s * %s", name, trip,
                scalar_expr(printer, loop->step));
}

static void write_for(struct printer *printer, struct stmt *loop)
{
    struct writer *out = printer->out;
    const char *name = variable_name(printer, loop->variable);
    if (loop->dimension >= 0) {
        scalar_own_range(printer, loop);
        put(out, "for (u64 %s_trip = 0; %s_trip < %s_trips; %s_trip++) {", name, name, name, name);
        put(out, "const i64 %s = %s;", name,
            scalar_counter_at(printer, loop, TEXT(out, "%s_trip", name)));
    } else {
        put(out, "for (i64 %s = %s; %s; %s += %s) {", name, scalar_expr(printer, loop->first),
            scalar_staying(printer, loop, name, scalar_expr(printer, for_limit(loop))), name,
            scalar_expr(printer, loop->step));
    }
    scalar_list(printer, loop->body);
    put(out, "}");
}

static struct expr *without_element(struct kernel *kernel, struct expr *expr,
                                    const struct stmt *store, struct variable *old)
{
    struct expr *operands[3] = {0};
    if (expr->op == OP_LOAD && expr->array == store->array && expr->type == old->type &&
        expr_equal(expr->operands[0], store->offset))
        return ir_variable(kernel, old);
    for (int i = 0; i < expr->operand_count; i++)
        operands[i] = without_element(kernel, expr->operands[i], store, old);
    return ir_rebuild(kernel, expr, operands);
}

/* Only CPU kernels have these. Adding an integer is one instruction; all else is tried until no
 * other thread has come between. */
static void write_atomic(struct printer *printer, const struct stmt *store)
{
    struct writer *out = printer->out;
    struct variable *old = NEW(out->arena, struct variable);
    *old = (struct variable){.id = MAX_VARIABLES, .name = "old", .type = store->value->type};
    struct expr *value = without_element(printer->kernel, store->value, store, old);
    const char *name = variable_name(printer, old), *type = type_name(old->type);
    put(out, "{");
    put(out, "%s *element = &%s, %s, fresh;", type,
        scalar_element(printer, old->type, store->array, scalar_expr(printer, store->offset)),
        name);
    if (!type_is_float(old->type) && (value->op == OP_ADD || value->op == OP_SUBTRACT) &&
        value->operands[0]->variable == old && !expr_uses(value->operands[1], old)) {
        put(out, "__atomic_fetch_%s(element, %s, __ATOMIC_RELAXED);",
            value->op == OP_ADD ? "add" : "sub", scalar_expr(printer, value->operands[1]));
    } else {
        put(out, "__atomic_load(element, &%s, __ATOMIC_RELAXED);", name);
        put(out, "do fresh = %s;", scalar_expr(printer, value));
        put(out,
            "while (!__atomic_compare_exchange(element, &%s, &fresh, 1, __ATOMIC_RELAXED, "
            "__ATOMIC_RELAXED));",
            name);
    }
    put(out, "}");
}

static void write_stmt(struct printer *printer, struct stmt *stmt)
{
    struct writer *out = printer->out;
    switch (stmt->kind) {
    case STMT_ASSIGN:
        put(out, "%s = %s;", variable_name(printer, stmt->variable),
            scalar_expr(printer, stmt->value));
        break;
    case STMT_STORE:
        if (stmt->is_atomic)
            write_atomic(printer, stmt);
        else
            put(out, "%s = %s;",
                scalar_element(printer, stmt->value->type, stmt->array,
                               scalar_expr(printer, stmt->offset)),
                scalar_expr(printer, stmt->value));
        break;
    case STMT_IF:
    case STMT_LOOP:
        put(out, "%s {",
            stmt->value ? TEXT(out, "if (%s)", scalar_expr(printer, stmt->value)) : "for (;;)");
        scalar_list(printer, stmt->body);
        if (stmt->other)
            put(out, "} else {");
        scalar_list(printer, stmt->other);
        put(out, "}");
        break;
    case STMT_FOR:
        write_for(printer, stmt);
        break;
    case STMT_BREAK:
        put(out, "break;");
        break;
    }
}

void scalar_line_mark(const struct printer *printer, int line)
{
    if (printer->file && line > 0)
        put(printer->out, "#line %d %s", line, printer->file);
}

void scalar_list(struct printer *printer, struct stmt *list)
{
    for (; list; list = list->next) {
        scalar_line_mark(printer, list->line);
        if (!printer->override || !printer->override(printer, list))
            write_stmt(printer, list);
    }
}

struct variable_set used_variables(struct kernel *kernel)
{
    struct variable_set used = assigned_in(kernel->body);
    expr_list all = all_exprs(kernel, kernel->body);
    for (int i = 0; i < all.count; i++)
        if (all.items[i]->variable)
            set_add(&used, all.items[i]->variable);
    return used;
}

void scalar_declare_locals(const struct printer *printer)
{
    struct variable_set used = used_variables(printer->kernel);
    for (int i = 0; i < printer->kernel->variables.count; i++) {
        const struct variable *variable = printer->kernel->variables.items[i];
        if (variable->kind == VARIABLE_LOCAL && variable->reduction == REDUCE_NONE &&
            set_has(&used, variable))
            put(printer->out, "%s %s = 0;", type_name(variable->type),
                variable_name(printer, variable));
    }
}

void scalar_declare_arguments(const struct printer *printer)
{
    struct kernel *kernel = printer->kernel;
    struct variable_set used = used_variables(kernel);
    for (int i = 0; i < kernel->arrays.count; i++)
        put(printer->out, "char *const %s = arguments[%d].pointer;",
            array_name(printer, kernel->arrays.items[i]), i);
    for (int i = 0; i < kernel->variables.count; i++) {
        const struct variable *variable = kernel->variables.items[i];
        if (variable->kind == VARIABLE_ARGUMENT && set_has(&used, variable))
            put(printer->out, "const %s %s = arguments[%d].%s;", type_name(variable->type),
                variable_name(printer, variable), variable->slot, value_member(variable->type));
    }
}
