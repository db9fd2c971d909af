/* Has the host read an integer or a pointer that is at the same address in every iteration, such as
 * `grid->columns`, and pass it as an argument. Subscripts that use it are then known at launch. */
#include "compiler/front/lower.h"
#include "compiler/ir/print.h"

enum { LONGEST_TEXT = 2000 };

/* C for an invariant expression, in arithmetic that cannot trap or overflow; else null. */
static const char *host_text(struct lowering *lower, const struct expr *expr)
{
    const char *type = type_c_name(expr->type), *operands[2] = {NULL, NULL};
    if (expr->op == OP_CONSTANT)
        return arena_format(lower->arena, "(%s)%#lxUL", type, (unsigned long)expr->integer);
    if (expr->op == OP_VARIABLE)
        return expr->variable->source
                   ? arena_format(lower->arena, "(%s)(%s)", type, expr->variable->source)
                   : NULL;
    if (expr->op != OP_CAST && expr->op != OP_ADD && expr->op != OP_SUBTRACT &&
        expr->op != OP_MULTIPLY)
        return NULL;
    for (int i = 0; i < MIN(expr->operand_count, 2); i++)
        if (!(operands[i] = host_text(lower, expr->operands[i])))
            return NULL;
    if (expr->op == OP_CAST)
        return arena_format(lower->arena, "(%s)%s", type, operands[0]);
    return arena_format(lower->arena, "(%s)((unsigned long)%s %s %s)", type, operands[0],
                        op_symbol(expr->op), operands[1]);
}

const char *host_address(struct lowering *lower, struct place place)
{
    const char *offset = !place.array->rows && expr_is_invariant(place.offset)
                             ? host_text(lower, place.offset)
                             : NULL;
    if (!offset || strlen(offset) + strlen(place.array->source) > LONGEST_TEXT)
        return NULL;
    return arena_format(lower->arena, "(unsigned long)(%s) + %s", place.array->source, offset);
}

/* Whether every iteration comes to the code in hand. */
static bool is_sure(const struct lowering *lower)
{
    const struct frame *frame = lower->frame;
    for (; frame && !frame->skipped && frame->outer; frame = frame->outer)
        continue;
    if (!frame || frame->skipped)
        return false;
    struct stmt **link = frame->start;
    while (*link && link != lower->tail)
        link = &(*link)->next;
    return link == lower->tail;
}

struct variable *peek(struct lowering *lower, struct place place, enum type type)
{
    const char *address = host_address(lower, place);
    if (!address)
        return NULL;
    for (int i = 0; i < lower->kernel->variables.count; i++) {
        struct variable *known = lower->kernel->variables.items[i];
        if (known->address && known->type == type && same_text(known->address, address))
            return known;
    }
    const char *source = arena_format(lower->arena, "(%s)yoke_peek(&yoke_call, %s, %d, %d)",
                                      type_c_name(type), address, type_bytes(type), is_sure(lower));
    const char *name = place.member
                           ? arena_format(lower->arena, "%s->%s", place.array->name, place.member)
                           : arena_format(lower->arena, "%s[]", place.array->name);
    struct variable *variable = capture(lower, name, source, type)->variable;
    variable->address = address;
    return variable;
}
