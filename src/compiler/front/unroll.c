/* Unrolls loops with constant bounds. Tiny ones, as over a 3 by 3 window, always are, and so are
 * short ones that go through a constant table. Longer ones
 * are only on a second try, when a private array needs it: that lives in one variable for each
 * element, so its subscripts must be constants. */
#include "compiler/front/lower.h"

enum { MOST_TRIPS = 64, TINY_TRIPS = 5, TINY_COPIES = 27, TINY_TEXT = 250 };

static bool changes_counter(CXCursor cursor, void *counter)
{
    if (!cursor_modifies(cursor) &&
        clang.getCursorUnaryOperatorKind(cursor) != CXUnaryOperator_AddrOf)
        return false;
    return cursor_is_variable(cursor_first_child(cursor), *(CXCursor *)counter);
}

/* Copies of these could be far larger than their text. */
static bool has_own_steps(CXCursor cursor, void *unused)
{
    (void)unused;
    return cursor.kind == CXCursor_WhileStmt || cursor.kind == CXCursor_DoStmt ||
           (cursor.kind == CXCursor_CallExpr &&
            !clang.Cursor_isNull(clang.getCursorDefinition(clang.getCursorReferenced(cursor))));
}

/* The variable that the start sets, or the null cursor. */
static CXCursor counter_of(struct lowering *lower, struct for_parts parts)
{
    if (parts.start.kind == CXCursor_DeclStmt &&
        cursor_children(lower->arena, parts.start).count == 1)
        return clang.getCanonicalCursor(cursor_last_child(parts.start));
    return cursor_is_binary(parts.start, CXBinaryOperator_Assign)
               ? cursor_variable(cursor_first_child(parts.start))
               : clang.getNullCursor();
}

/* The constant that a statement gives the counter, if that is all that it does. */
static struct expr *assigned_by(struct lowering *lower, CXCursor statement, struct place counter)
{
    struct stmt **tail = lower->tail, *only = NULL;
    lower->tail = &only;
    lower_statement(lower, statement);
    lower->tail = tail;
    bool fits = only && !only->next && only->kind == STMT_ASSIGN &&
                only->value->op == OP_CONSTANT &&
                only->variable == find_binding(lower, counter, only->value->type)->variable;
    return fits ? only->value : NULL;
}

static void assume_value(struct lowering *lower, struct place counter, struct expr *number)
{
    struct value *value = number ? NEW(lower->arena, struct value) : NULL;
    if (value)
        value->number = number;
    find_binding(lower, counter, number_type(lower, counter.type))->known = value;
}

/* The counter's value on each trip, and then its last. Empty if they are not a few constants. */
static expr_list values_of(struct lowering *lower, struct for_parts parts, struct place counter,
                           int most)
{
    expr_list values = {0};
    struct stmt **tail = lower->tail, *effects = NULL;
    lower->tail = &effects;
    bool ended = false;
    for (struct expr *value = assigned_by(lower, parts.start, counter);
         value && values.count <= most; value = assigned_by(lower, parts.advance, counter)) {
        PUSH(lower->arena, values, value);
        assume_value(lower, counter, value);
        const struct expr *stays = lower_condition(lower, parts.condition);
        ended = !effects && stays->op == OP_CONSTANT && !stays->integer;
        if (ended || effects || stays->op != OP_CONSTANT)
            break;
    }
    assume_value(lower, counter, NULL);
    lower->tail = tail;
    return ended ? values : (expr_list){0};
}

bool lower_unrolled(struct lowering *lower, struct for_parts parts)
{
    CXCursor variable = counter_of(lower, parts);
    bool is_tiny = cursor_end(parts.body) - cursor_begin(parts.body) <= TINY_TEXT &&
                   !cursor_any(parts.body, has_own_steps, NULL);
    if ((!is_tiny && !lower->attempt.unrolls) || variable.kind != CXCursor_VarDecl ||
        clang.Cursor_isNull(parts.condition) || clang.Cursor_isNull(parts.advance) ||
        cursor_any(parts.body, changes_counter, &variable) ||
        variable_is_addressed(lower, variable))
        return false;
    struct place counter = place_of_variable(lower, variable, clang.getCursorType(variable));
    if (counter.kind != PLACE_PRIVATE || counter.type.kind < CXType_Char_U ||
        counter.type.kind > CXType_LongLong)
        return false;
    int most = lower->attempt.unrolls                             ? MOST_TRIPS
               : cursor_any(parts.body, indexes_table, &variable) ? TINY_COPIES
                                                                  : TINY_TRIPS;
    expr_list values = values_of(lower, parts, counter, most);
    int trips = values.count - 1, copies = MAX(lower->copies, 1);
    if (!values.count || (!lower->attempt.unrolls && copies * trips > TINY_COPIES))
        return false;
    lower->copies = MIN(copies * trips, TINY_COPIES);

    /* The trips stand in a LOOP that runs once, for a `break` to leave. */
    struct stmt **link = lower->tail, *once = open_loop(lower);
    for (int i = 0; i < values.count; i++) {
        place_write(lower, counter, (struct value){.number = values.items[i]});
        assume_value(lower, counter, i + 1 < values.count ? values.items[i] : NULL);
        if (i + 1 < values.count)
            lower_body(lower, parts.body, FRAME_LOOP);
    }
    lower->copies = copies;
    if (list_breaks(once->body)) {
        append(lower, new_stmt(lower->kernel, STMT_BREAK, lower->line));
        close_loop(lower, once);
    } else {
        *link = once->body;
        lower->loops--;
    }
    return true;
}
