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
    *frame = (struct frame){kind, lower->frame, lower->tail, NULL, lower->loops};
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

static struct frame *nearest(const struct lowering *lower, unsigned kinds)
{
    struct frame *frame = lower->frame;
    while (frame && !(frame->kind & kinds))
        frame = frame->outer;
    return frame;
}

static void skip_rest_of(struct lowering *lower, struct frame *frame)
{
    struct kernel *kernel = lower->kernel;
    if (!frame->skipped)
        frame->skipped = new_variable(kernel, "skipped", TYPE_TRUTH, VARIABLE_LOCAL);
    append(lower,
           new_assign(kernel, lower->line, frame->skipped, ir_integer(kernel, TYPE_TRUTH, 1)));
    if (lower->loops > frame->loops)
        append(lower, new_stmt(kernel, STMT_BREAK, lower->line));
}

void lower_jump(struct lowering *lower, CXCursor jump)
{
    struct frame *frame =
        nearest(lower, jump.kind == CXCursor_ReturnStmt  ? FRAME_CALL
                       : jump.kind == CXCursor_BreakStmt ? FRAME_LOOP | FRAME_SWITCH
                                                         : FRAME_LOOP | FRAME_ITERATION);
    if (!frame)
        refuse(lower, "it jumps out of the loop at line %d", lower->line);
    CXCursor value = cursor_last_child(jump);
    if (!clang.Cursor_isNull(value) && lower->inlining->result.type.kind == CXType_Void)
        lower_effects(lower, value);
    else if (!clang.Cursor_isNull(value))
        initialise(lower, lower->inlining->result, value);
    if (jump.kind == CXCursor_BreakStmt && frame->kind == FRAME_LOOP)
        append(lower, new_stmt(lower->kernel, STMT_BREAK, lower->line));
    else
        skip_rest_of(lower, frame);
}

void leave_iteration(struct lowering *lower)
{
    skip_rest_of(lower, nearest(lower, FRAME_ITERATION));
}

struct stmt *open_loop(struct lowering *lower)
{
    struct stmt *loop = new_stmt(lower->kernel, STMT_LOOP, lower->line);
    append(lower, loop);
    lower->tail = &loop->body;
    lower->loops++;
    return loop;
}

/* A jump that has left this loop must also leave the next, if that lies inside its frame. */
void close_loop(struct lowering *lower, struct stmt *loop)
{
    struct kernel *kernel = lower->kernel;
    lower->tail = &loop->next;
    lower->loops--;
    for (const struct frame *frame = lower->frame; frame; frame = frame->outer)
        if (frame->skipped && lower->loops > frame->loops && may_skip(loop, frame->skipped))
            append(lower, new_if(kernel, loop->line, ir_variable(kernel, frame->skipped),
                                 new_stmt(kernel, STMT_BREAK, loop->line)));
}
