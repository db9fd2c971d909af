/* The few steps that all of lowering shares. */
#include "compiler/front/lower.h"

enum { DEEPEST = 400, MOST_NODES = 20000 };

_Noreturn void refuse(struct lowering *lower, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    lower->site->reason = arena_vformat(lower->arena, format, arguments);
    va_end(arguments);
    if (lower->inlining)
        lower->site->reason = arena_format(
            lower->arena, "in '%s', %s",
            cursor_name(lower->arena, lower->inlining->function->cursor), lower->site->reason);
    longjmp(lower->refused, 1);
}

void enter(struct lowering *lower)
{
    if (++lower->depth > DEEPEST)
        refuse(lower, "it nests more than %d deep", DEEPEST);
    if (++lower->nodes > MOST_NODES || kernel_is_too_large(lower->kernel))
        refuse(lower, "it has more than %d operations or %d variables", MOST_NODES, MAX_VARIABLES);
}

void leave(struct lowering *lower)
{
    lower->depth--;
}

void append(struct lowering *lower, struct stmt *stmt)
{
    for (int i = 0; i < COUNT(stmt->exprs); i++)
        if (stmt->exprs[i] && stmt->exprs[i]->size > MOST_NODES)
            refuse(lower, "it has more than %d operations", MOST_NODES);
    *lower->tail = stmt;
    lower->tail = &stmt->next;
}

struct expr *in_temporary(struct lowering *lower, struct expr *value)
{
    if (value->op == OP_CONSTANT)
        return value;
    struct variable *temporary = new_variable(lower->kernel, "t", value->type, VARIABLE_LOCAL);
    append(lower, new_assign(lower->kernel, lower->line, temporary, value));
    return ir_variable(lower->kernel, temporary);
}

struct function *function_at(function_list functions, size_t offset)
{
    int low = 0;
    for (int high = functions.count; low < high;) {
        int middle = (low + high) / 2;
        if (cursor_end(functions.items[middle].cursor) <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low < functions.count && cursor_begin(functions.items[low].cursor) <= offset
               ? &functions.items[low]
               : NULL;
}
