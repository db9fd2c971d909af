/* Lowers break, continue and return. The IR can leave a loop and nothing else, so any other jump
 * sets its frame's `skipped`, and what follows it goes under the right condition afterwards. */
#include "compiler/front/lower.h"

static bool may_skip(const struct stmt *stmt, const struct variable *skipped)
{
    struct variable_set assigned = assigned_in(stmt->body), other = assigned_in(stmt->other);
    return stmt->variable == skipped || set_has(&assigned, skipped) || set_has(&other, skipped);
}

static bool always_skips(const struct stmt *list, const struct variable *skipped)
{
    for (; list; list = list->next)
        if (list->variable == skipped ||
            (list->kind == STMT_IF && always_skips(list->body, skipped) &&
             always_skips(list->other, skipped)))
            return true;
    return false;
}

static struct stmt **end_of(struct stmt **list)
{
    while (*list)
        list = &(*list)->next;
    return list;
}

/* A jump inside a loop has left that loop by a BREAK, so loops are not entered. */
static void structure_skips(struct lowering *lower, struct stmt *stmt, struct variable *skipped)
{
    struct kernel *kernel = lower->kernel;
    while (stmt && !may_skip(stmt, skipped))
        stmt = stmt->next;
    if (!stmt)
        return;
    enter(lower);
    struct stmt *rest = stmt->next;
    stmt->next = NULL;
    bool is_if = stmt->kind == STMT_IF, body_skips = is_if && always_skips(stmt->body, skipped);
    if (body_skips || (is_if && always_skips(stmt->other, skipped))) {
        *end_of(body_skips ? &stmt->other : &stmt->body) = rest;
    } else if (rest && stmt->kind != STMT_ASSIGN) {
        struct expr *going = ir_unary(kernel, OP_NOT, ir_variable(kernel, skipped));
        stmt->next = new_if(kernel, rest->line, going, rest);
        structure_skips(lower, rest, skipped);
    }
    if (is_if) {
        structure_skips(lower, stmt->body, skipped);
        structure_skips(lower, stmt->other, skipped);
    }
    leave(lower);
}

void open_frame(struct lowering *lower, struct frame *frame, enum frame_kind kind)
{
    *frame = (struct frame){kind, lower->frame, lower->tail, NULL};
    lower->frame = frame;
}

void close_frame(struct lowering *lower)
{
    const struct frame *frame = lower->frame;
    lower->frame = frame->outer;
    if (!frame->skipped)
        return;
    structure_skips(lower, *frame->start, frame->skipped);
    struct stmt *reset = new_assign(lower->kernel, lower->line, frame->skipped,
                                    ir_integer(lower->kernel, TYPE_TRUTH, 0));
    reset->next = *frame->start;
    *frame->start = reset;
    lower->tail = end_of(frame->start);
}

/* `in_loop` tells whether a loop lies between here and there. */
static struct frame *nearest(const struct lowering *lower, enum frame_kind kind, bool *in_loop)
{
    struct frame *frame = lower->frame;
    for (*in_loop = false; frame && frame->kind != kind; frame = frame->outer)
        *in_loop |= frame->kind == FRAME_LOOP;
    return frame;
}

void lower_jump(struct lowering *lower, CXCursor jump)
{
    struct kernel *kernel = lower->kernel;
    enum frame_kind kind = jump.kind == CXCursor_ReturnStmt  ? FRAME_CALL
                           : jump.kind == CXCursor_BreakStmt ? FRAME_SWITCH
                                                             : FRAME_LOOP;
    bool in_loop;
    struct frame *frame = nearest(lower, kind, &in_loop);
    if (kind != FRAME_SWITCH || !in_loop) {
        if (!frame)
            refuse(lower, "it jumps out of the loop at line %d", lower->line);
        CXCursor value = cursor_last_child(jump);
        if (!clang_Cursor_isNull(value) && lower->inlining->result.type.kind == CXType_Void)
            lower_effects(lower, value);
        else if (!clang_Cursor_isNull(value))
            initialise(lower, lower->inlining->result, value);
        if (!frame->skipped)
            frame->skipped = new_variable(kernel, "skipped", TYPE_TRUTH, VARIABLE_LOCAL);
        append(lower,
               new_assign(kernel, lower->line, frame->skipped, ir_integer(kernel, TYPE_TRUTH, 1)));
    }
    if (in_loop)
        append(lower, new_stmt(kernel, STMT_BREAK, lower->line));
}

/* A return from inside the loop must also leave the function's loop around it. */
void close_loop(struct lowering *lower, struct stmt *loop)
{
    struct kernel *kernel = lower->kernel;
    bool in_loop;
    const struct frame *call = nearest(lower, FRAME_CALL, &in_loop);
    lower->tail = &loop->next;
    if (call && in_loop && call->skipped && may_skip(loop, call->skipped))
        append(lower, new_if(kernel, loop->line, ir_variable(kernel, call->skipped),
                             new_stmt(kernel, STMT_BREAK, loop->line)));
}
