/* Reads the header of a loop that a directive shares out: OpenMP's canonical loop form. The host
 * evaluates its expressions, so they are kept as text. */
#include "compiler/front/lower.h"

struct reading {
    struct lowering *lower;
    struct header *header;
    CXCursor counter, limit;
};

static bool is_threadprivate(CXCursor cursor, void *lower)
{
    return cursor.kind == CXCursor_DeclRefExpr &&
           variable_is_threadprivate(lower, cursor_variable(cursor));
}

/* The original header is evaluated again if the loop runs as written. */
static const char *bound_text(struct reading *reading, CXCursor bound)
{
    struct lowering *lower = reading->lower;
    if (!cursor_is_pure(bound))
        refuse(
            lower,
            "its header calls a function or has a side effect; compute the bound before the loop");
    for (int i = 0; i < lower->bindings.count; i++)
        if (cursor_mentions(bound, lower->bindings.items[i].declaration))
            refuse(lower, "the bounds of a collapsed loop depend on '%s'",
                   lower->bindings.items[i].variable->name);
    if (type_is_float(number_type(lower, clang.getCursorType(bound))))
        refuse(lower, "its header compares or steps in floating point");
    if (lower->attempt.forks && cursor_any(bound, is_threadprivate, lower))
        refuse(lower, "its header uses a variable of which each thread has its own");
    PUSH(lower->arena, lower->bounds, bound);
    return cursor_text(lower->source, bound);
}

static CXCursor read_start(struct reading *reading, CXCursor start)
{
    struct lowering *lower = reading->lower;
    if (start.kind == CXCursor_DeclStmt) {
        reading->counter = clang.getCanonicalCursor(cursor_last_child(start));
        return clang.Cursor_getVarDeclInitializer(reading->counter);
    }
    if (!cursor_is_binary(start, CXBinaryOperator_Assign))
        return clang.getNullCursor();
    reading->counter = cursor_variable(cursor_children(lower->arena, start).items[0]);
    return cursor_last_child(start);
}

/* Returns the step, or the null cursor for ++ and --. */
static CXCursor read_advance(struct reading *reading, CXCursor advance)
{
    struct lowering *lower = reading->lower;
    cursor_list parts = cursor_children(lower->arena, advance);
    enum CXUnaryOperatorKind unary = clang.getCursorUnaryOperatorKind(advance);
    if (!cursor_modifies(advance) || !cursor_is_variable(parts.items[0], reading->counter))
        refuse(lower, "its header is not in OpenMP's canonical form");
    if (parts.count == 1) {
        reading->header->step_is_negated =
            unary == CXUnaryOperator_PostDec || unary == CXUnaryOperator_PreDec;
        return clang.getNullCursor();
    }
    if (cursor_is_binary(advance, CXBinaryOperator_Assign)) {
        advance = cursor_bare(parts.items[1]);
        parts = cursor_children(lower->arena, advance);
    }
    bool adds = cursor_is_binary(advance, CXBinaryOperator_Add) ||
                cursor_is_binary(advance, CXBinaryOperator_AddAssign);
    reading->header->step_is_negated = cursor_is_binary(advance, CXBinaryOperator_Sub) ||
                                       cursor_is_binary(advance, CXBinaryOperator_SubAssign);
    if ((adds || reading->header->step_is_negated) &&
        cursor_is_variable(parts.items[0], reading->counter))
        return parts.items[1];
    if (!adds || !cursor_is_variable(parts.items[1], reading->counter))
        refuse(lower, "its header is not in OpenMP's canonical form");
    return parts.items[0];
}

static void read_condition(struct reading *reading, CXCursor condition, const struct expr *step)
{
    struct lowering *lower = reading->lower;
    struct header *header = reading->header;
    enum CXBinaryOperatorKind kind = clang.getCursorBinaryOperatorKind(condition);
    bool unequal = kind == CXBinaryOperator_NE;
    if (unequal ? !step : kind < CXBinaryOperator_LT || kind > CXBinaryOperator_GE)
        refuse(lower, "its header is not in OpenMP's canonical form");
    cursor_list parts = cursor_children(lower->arena, condition);
    bool counter_first = cursor_is_variable(parts.items[0], reading->counter);
    reading->limit = parts.items[counter_first];
    header->limit = bound_text(reading, reading->limit);
    header->inclusive = kind == CXBinaryOperator_LE || kind == CXBinaryOperator_GE;
    header->descends =
        unequal ? step->integer < 0
                : counter_first == (kind == CXBinaryOperator_GT || kind == CXBinaryOperator_GE);
    if (unequal && !type_is_signed(header->type) && header->descends)
        refuse(lower, "its unsigned counter may wrap around before it meets its bound");
}

/* The step as an i64, or null if only the host knows it. Adding the largest unsigned value, in the
 * counter's width, is stepping down. */
static struct expr *constant_step(struct reading *reading, CXCursor step)
{
    struct kernel *kernel = reading->lower->kernel;
    struct expr *value = clang.Cursor_isNull(step) ? ir_integer(kernel, TYPE_I64, 1)
                                                   : lower_constant(reading->lower, step);
    if (!value)
        return NULL;
    enum type narrow = type_signed_of_bytes(MAX(type_bytes(reading->header->type), 4));
    value = ir_cast(kernel, TYPE_I64, ir_cast(kernel, narrow, value));
    return reading->header->step_is_negated ? ir_unary(kernel, OP_NEGATE, value) : value;
}

/* Under `simd` or `loop`, the counter keeps its last value even without a clause. */
static void check_counter(struct reading *reading, CXCursor start)
{
    struct lowering *lower = reading->lower;
    const char *name = reading->header->counter;
    const struct directive *directive = lower->construct->directive;
    if (start.kind == CXCursor_DeclStmt)
        return;
    reading->header->lastprivate = directive_lists(directive, "lastprivate", name);
    if ((directive_is(directive, "simd") || directive_is(directive, "loop")) &&
        !reading->header->lastprivate &&
        (variable_escapes(lower, reading->counter) ||
         variable_is_reused(lower, reading->counter, lower->function->cursor)))
        refuse(lower, "later code may use the value that the loop leaves in '%s'", name);
}

struct stmt *lower_header(struct lowering *lower, CXCursor loop, int dimension)
{
    struct kernel *kernel = lower->kernel;
    struct header *header = &lower->site->headers[dimension];
    struct reading reading = {lower, header, clang.getNullCursor(), clang.getNullCursor()};
    struct for_parts parts = for_parts(lower->source, loop);
    CXCursor first = read_start(&reading, parts.start);
    if (clang.Cursor_isNull(first) || clang.Cursor_isNull(reading.counter))
        refuse(lower, "its header is not in OpenMP's canonical form");
    CXType type = clang.getCursorType(reading.counter);
    header->counter = cursor_name(lower->arena, reading.counter);
    if (clang.getCanonicalType(type).kind == CXType_Pointer || type_is_array(type))
        refuse(lower, "its counter '%s' is a pointer", header->counter);
    header->type = number_type(lower, type);
    header->first = bound_text(&reading, first);
    CXCursor step = read_advance(&reading, cursor_bare(parts.advance));
    header->step = clang.Cursor_isNull(step) ? "1" : bound_text(&reading, step);
    check_counter(&reading, parts.start);

    struct stmt *stmt =
        new_stmt(kernel, STMT_FOR, source_line_at(lower->source, cursor_begin(loop))->number);
    stmt->dimension = dimension;
    stmt->variable = new_variable(kernel, header->counter, header->type, VARIABLE_COUNTER);
    stmt->step = constant_step(&reading, step);
    read_condition(&reading, cursor_bare(parts.condition), stmt->step);
    stmt->descends = header->descends;
    if (!stmt->step)
        stmt->step =
            capture(lower, "step", arena_format(lower->arena, "yoke_step%d", dimension), TYPE_I64);
    stmt->first = lower_constant(lower, first);
    if (!stmt->first)
        stmt->first = capture(lower, "first", arena_format(lower->arena, "yoke_first%d", dimension),
                              header->type);
    stmt->first = ir_cast(kernel, header->type, stmt->first);
    for_estimate_trips(stmt, lower_constant(lower, reading.limit));
    PUSH(lower->arena, lower->sharings, {reading.counter, true});
    PUSH(lower->arena, lower->bindings, {reading.counter, .variable = stmt->variable});
    return stmt;
}
