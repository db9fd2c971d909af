/* Writes a loop's `estimate`: the part of an iteration that decides its guards and its inner trip
 * counts, with a sum of operations in place of the rest. */
#include "compiler/analysis/shape.h"
#include "compiler/emit/emit.h"
#include "compiler/emit/scalar.h"

/* As memory/nest.c guesses. */
enum { UNKNOWN_TRIPS = 32 };

struct estimator {
    struct printer printer;
    struct variable_set unknown, varying; /* the second, from one iteration to the next */
    unsigned stored;                      /* a bit for each type that may have been written */
    bool tells_apart;
    int depth;
};

/* Where the iteration is not `sure` to get to an expression, it must not be able to fault. */
static bool can_evaluate(const struct estimator *e, const struct expr *expr, bool sure)
{
    for (int i = 0; i < expr->operand_count; i++)
        if (!can_evaluate(e, expr->operands[i], sure))
            return false;
    if (expr->op == OP_LOAD && expr_may_read(e->printer.kernel, expr, e->stored))
        return false;
    bool shifts = (expr->op == OP_SHIFT_LEFT || expr->op == OP_SHIFT_RIGHT) &&
                  expr->operands[1]->op != OP_CONSTANT;
    return (sure || (expr->op != OP_LOAD && !expr_divides_unsafely(expr) && !shifts)) &&
           (!expr->variable ||
            (!set_has(&e->unknown, expr->variable) && expr->variable->reduction == REDUCE_NONE));
}

static unsigned operations_in(const struct expr *expr)
{
    unsigned count = expr ? own_operations(expr) : 0;
    for (int i = 0; expr && i < expr->operand_count; i++)
        count += operations_in(expr->operands[i]);
    return count;
}

static void forget(struct estimator *e, struct stmt *list)
{
    struct variable_set assigned = assigned_in(list);
    set_join(&e->unknown, &assigned);
    e->stored |= types_stored_in(e->printer.kernel, list);
}

static void write_list(struct estimator *e, struct stmt *list, bool sure);

/* `times` is how often the list runs, for each run of the code around it. */
static void write_times(struct estimator *e, struct stmt *list, const char *times)
{
    put(e->printer.out, "const f64 times%d = times%d * %s;", e->depth + 1, e->depth, times);
    e->depth++;
    write_list(e, list, false);
    e->depth--;
}

static void write_if(struct estimator *e, struct stmt *choice, bool sure)
{
    struct writer *out = e->printer.out;
    bool known = can_evaluate(e, choice->value, sure),
         varies = expr_uses_any(choice->value, &e->varying);
    struct variable_set before = e->unknown, after = before;
    struct stmt *arms[] = {choice->body, choice->other};
    e->tells_apart |= known && varies && (list_has_loop(arms[0]) || list_has_loop(arms[1]));
    for (int i = 0; i < COUNT(arms); i++) {
        e->unknown = before;
        if (known) {
            put(out, i ? "} else {" : "if (%s) {", scalar_expr(&e->printer, choice->value));
            write_list(e, arms[i], sure);
        } else if (arms[i]) {
            put(out, "{");
            write_times(e, arms[i], "0.5");
            put(out, "}");
            forget(e, arms[i]);
            before = e->unknown; /* this arm has spoilt them for the other too */
        }
        struct variable_set assigned = assigned_in(arms[i]);
        set_join(&after, &e->unknown);
        if (varies)
            set_join(&e->varying, &assigned);
    }
    e->unknown = after;
    if (known)
        put(out, "}");
}

/* The middle trip stands for them all. */
static void write_loop(struct estimator *e, struct stmt *loop, bool sure)
{
    struct printer *printer = &e->printer;
    bool has_first = loop->kind == STMT_FOR && can_evaluate(e, loop->first, sure);
    bool is_counted =
        has_first && can_evaluate(e, for_limit(loop), sure) && can_evaluate(e, loop->step, false);
    forget(e, loop->body);
    put(printer->out, "{");
    if (is_counted) {
        const char *name = variable_name(printer, loop->variable),
                   *step = scalar_expr(printer, loop->step);
        bool varies =
            expr_uses_any(loop->first, &e->varying) || expr_uses_any(for_limit(loop), &e->varying);
        put(printer->out, "const i64 %s_start = %s;", name, scalar_expr(printer, loop->first));
        put(printer->out, "const f64 %s_trips = yoke_trips(%s_start, %s, %s);", name, name,
            scalar_expr(printer, for_limit(loop)), step);
        put(printer->out, "const i64 %s = %s;", name,
            scalar_counter_at(printer, loop, TEXT(printer->out, "(%s_trips / 2)", name)));
        e->tells_apart |= varies;
        set_remove(&e->unknown, loop->variable);
        if (varies)
            set_add(&e->varying, loop->variable);
        write_times(e, loop->body, TEXT(printer->out, "%s_trips", name));
    } else {
        if (loop->variable)
            set_add(&e->unknown, loop->variable);
        write_times(e, loop->body, TEXT(printer->out, "%d", UNKNOWN_TRIPS));
    }
    put(printer->out, "}");
    forget(e, loop->body);
}

static void write_assign(struct estimator *e, const struct stmt *stmt, bool sure)
{
    if (stmt->variable->reduction != REDUCE_NONE || !can_evaluate(e, stmt->value, sure)) {
        set_add(&e->unknown, stmt->variable);
        return;
    }
    put(e->printer.out, "%s = %s;", variable_name(&e->printer, stmt->variable),
        scalar_expr(&e->printer, stmt->value));
    set_remove(&e->unknown, stmt->variable);
    if (expr_uses_any(stmt->value, &e->varying))
        set_add(&e->varying, stmt->variable);
}

static void write_list(struct estimator *e, struct stmt *list, bool sure)
{
    unsigned operations = 1;
    for (; list; list = list->next) {
        operations += operations_in(list->value) + operations_in(list->offset);
        if (list->kind == STMT_ASSIGN)
            write_assign(e, list, sure);
        else if (list->kind == STMT_STORE)
            e->stored |= 1U << list->value->type;
        else if (list->kind == STMT_IF)
            write_if(e, list, sure);
        else if (stmt_is_loop(list))
            write_loop(e, list, sure);
    }
    put(e->printer.out, "cost += times%d * %u;", e->depth, operations);
}

bool write_estimate(struct writer *file, const struct site *site, int index)
{
    struct kernel *kernel = site->kernel;
    if (!site->shape->uneven || site->cost)
        return false;
    struct writer *out = &(struct writer){.arena = file->arena};
    struct estimator e = {.printer = {.out = out, .kernel = kernel, .dialect = DIALECT_C}};
    if (kernel->ordered)
        e.stored = types_stored_in(kernel, kernel->body); /* by earlier iterations */
    put(out,
        "static void estimate%d(const union yoke_value *arguments, const long *counts, struct "
        "yoke_sample *samples, int count) {",
        index);
    scalar_declare_arguments(&e.printer);
    put(out, "for (struct yoke_sample *sample = samples; sample < samples + count; sample++) {");
    put(out, "i64 rest = sample->iteration;");
    for (int d = kernel->dimensions - 1; d > 0; d--)
        put(out, "const i64 begin%d = rest %% counts[%d], end%d = 0; rest /= counts[%d];", d, d, d,
            d);
    put(out, "const i64 begin0 = rest, end0 = 0;");
    struct stmt *body = kernel->body;
    for (int d = 0; d < kernel->dimensions; d++, body = body->body) {
        scalar_own_range(&e.printer, body);
        put(out, "const i64 %s = %s;", variable_name(&e.printer, body->variable),
            scalar_counter_at(&e.printer, body, "0"));
        set_add(&e.varying, body->variable);
    }
    scalar_declare_locals(&e.printer);
    put(out, "f64 cost = 0, times0 = 1;");
    write_list(&e, body, true);
    put(out, "sample->cost = cost;");
    put(out, "}");
    put(out, "}");
    if (e.tells_apart)
        PUSH(file->arena, file->lines, writer_text(out));
    return e.tells_apart;
}
