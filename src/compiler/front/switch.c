/* Lowers a switch to a chain of IFs. Cases that fall into one another form a *run*, and exactly
 * one run is taken, so that analysis sees what every path assigns. */
#include "compiler/front/lower.h"

/* The statements from one group of labels to the next. */
struct arm {
    struct expr *matches;
    bool is_default, ends_run;
    cursor_list statements;
};

struct choice {
    struct expr *value;
    LIST(struct arm) arms;
};

static struct expr *either(struct lowering *lower, struct expr *a, struct expr *b)
{
    return a ? in_temporary(lower, ir_binary(lower->kernel, OP_OR, a, b)) : b;
}

/* A label has a value, or GNU's two that bound a range, and then its statement. */
static struct expr *label_matches(struct lowering *lower, struct expr *value, cursor_list parts)
{
    struct kernel *kernel = lower->kernel;
    struct expr *low = lower_constant(lower, parts.items[0]);
    struct expr *high = lower_constant(lower, parts.items[parts.count - 2]);
    if (!low || !high)
        refuse(lower, "libclang cannot evaluate a label of the switch at line %d", lower->line);
    low = ir_cast(kernel, value->type, low);
    high = ir_cast(kernel, value->type, high);
    if (parts.count == 2)
        return ir_binary(kernel, OP_EQUAL, value, low);
    return ir_binary(kernel, OP_AND, ir_binary(kernel, OP_LESS_EQUAL, low, value),
                     ir_binary(kernel, OP_LESS_EQUAL, value, high));
}

static bool is_label(CXCursor statement)
{
    return statement.kind == CXCursor_CaseStmt || statement.kind == CXCursor_DefaultStmt;
}

static bool always_jumps(CXCursor statement)
{
    while (statement.kind == CXCursor_CompoundStmt)
        statement = cursor_last_child(statement);
    return statement.kind == CXCursor_BreakStmt || statement.kind == CXCursor_ContinueStmt ||
           statement.kind == CXCursor_ReturnStmt;
}

static void add_statement(struct lowering *lower, struct choice *choice, CXCursor statement)
{
    if (is_label(statement))
        PUSH(lower->arena, choice->arms, {.matches = NULL});
    if (!choice->arms.count)
        refuse(lower, "the switch at line %d has code before its first label", lower->line);
    struct arm *arm = &choice->arms.items[choice->arms.count - 1];
    for (; is_label(statement); statement = cursor_last_child(statement)) {
        enter(lower);
        arm->is_default |= statement.kind == CXCursor_DefaultStmt;
        if (statement.kind == CXCursor_CaseStmt) {
            struct expr *matches =
                label_matches(lower, choice->value, cursor_children(lower->arena, statement));
            arm->matches = either(lower, arm->matches, matches);
        }
        leave(lower);
    }
    PUSH(lower->arena, arm->statements, statement);
    arm->ends_run = always_jumps(statement);
}

/* Each arm's `matches` becomes whether its run is entered there or earlier. */
static void join_matches(struct lowering *lower, struct choice *choice)
{
    struct kernel *kernel = lower->kernel;
    struct expr *any = NULL, *earlier = NULL;
    for (int i = 0; i < choice->arms.count; i++)
        if (choice->arms.items[i].matches)
            any = either(lower, any, choice->arms.items[i].matches);
    for (int i = 0; i < choice->arms.count; i++) {
        struct arm *arm = &choice->arms.items[i];
        if (arm->is_default)
            arm->matches =
                either(lower, arm->matches,
                       any ? ir_unary(kernel, OP_NOT, any) : ir_integer(kernel, TYPE_TRUTH, 1));
        arm->matches = either(lower, earlier, arm->matches);
        arm->ends_run |= i + 1 == choice->arms.count;
        earlier = arm->ends_run ? NULL : arm->matches;
    }
}

static void lower_run(struct lowering *lower, const struct arm *first, const struct arm *last)
{
    for (const struct arm *arm = first; arm <= last; arm++) {
        struct stmt *guard =
            arm < last ? new_if(lower->kernel, lower->line, arm->matches, NULL) : NULL;
        if (guard) {
            append(lower, guard);
            lower->tail = &guard->body;
        }
        for (int i = 0; i < arm->statements.count; i++)
            lower_statement(lower, arm->statements.items[i]);
        lower->tail = guard ? &guard->next : lower->tail;
    }
}

static void lower_runs(struct lowering *lower, const struct choice *choice)
{
    const struct arm *end = choice->arms.items + choice->arms.count, *otherwise[2] = {NULL, NULL};
    int depth = lower->depth;
    for (const struct arm *first = choice->arms.items, *last; first < end; first = last + 1) {
        bool is_default = first->is_default;
        for (last = first; !last->ends_run;)
            is_default |= (++last)->is_default;
        if (is_default) {
            otherwise[0] = first;
            otherwise[1] = last;
            continue;
        }
        enter(lower);
        struct stmt *branch = new_if(lower->kernel, lower->line, last->matches, NULL);
        append(lower, branch);
        lower->tail = &branch->body;
        lower_run(lower, first, last);
        lower->tail = &branch->other;
    }
    if (otherwise[0])
        lower_run(lower, otherwise[0], otherwise[1]);
    lower->depth = depth;
}

void lower_switch(struct lowering *lower, CXCursor statement)
{
    cursor_list parts = cursor_children(lower->arena, statement), body = {0};
    struct choice choice = {.value = in_temporary(lower, lower_number(lower, parts.items[0]))};
    if (parts.items[1].kind == CXCursor_CompoundStmt) {
        body = cursor_children(lower->arena, parts.items[1]);
        check_block(lower, parts.items[1], body);
    } else {
        PUSH(lower->arena, body, parts.items[1]);
    }
    for (int i = 0; i < body.count; i++)
        add_statement(lower, &choice, body.items[i]);
    if (!choice.arms.count)
        return;
    join_matches(lower, &choice);

    struct frame frame;
    open_frame(lower, &frame, FRAME_SWITCH);
    lower_runs(lower, &choice);
    for (lower->tail = frame.start; *lower->tail;)
        lower->tail = &(*lower->tail)->next;
    close_frame(lower);
}
