/* Refuses an expression whose value depends on the order of its operands, as `next(&seed) -
 * next(&seed)` does. That is valid C, and only the host's compiler knows which order it takes. */
#include "compiler/front/lower.h"

struct touch {
    struct variable_set used, assigned;
    uint64_t loaded, stored; /* a bit for each array */
};

static void note_expr(struct touch *touch, const struct expr *expr)
{
    for (int i = 0; i < expr->operand_count; i++)
        note_expr(touch, expr->operands[i]);
    if (expr->variable)
        set_add(&touch->used, expr->variable);
    if (expr->array)
        touch->loaded |= UINT64_C(1) << expr->array->id;
}

/* `end` is the link at which to stop, or null for the whole list. */
static void note_list(struct touch *touch, struct stmt *const *link, struct stmt *const *end)
{
    for (; link != end && *link; link = &(*link)->next) {
        const struct stmt *stmt = *link;
        for (int i = 0; i < COUNT(stmt->exprs); i++)
            if (stmt->exprs[i])
                note_expr(touch, stmt->exprs[i]);
        if (stmt->variable)
            set_add(&touch->assigned, stmt->variable);
        if (stmt->array)
            touch->stored |= UINT64_C(1) << stmt->array->id;
        note_list(touch, &stmt->body, NULL);
        note_list(touch, &stmt->other, NULL);
    }
}

static bool disturbs(const struct touch *writer, const struct touch *other)
{
    uint64_t both = writer->stored & (other->loaded | other->stored);
    for (int i = 0; i < COUNT(writer->assigned.words); i++)
        both |= writer->assigned.words[i] & (other->used.words[i] | other->assigned.words[i]);
    return both;
}

struct operand operand_since(const struct lowering *lower, struct stmt **begin, struct value value)
{
    return (struct operand){begin, lower->tail, value.number ? value.number : value.target.offset};
}

void check_order(struct lowering *lower, struct operand a, struct operand b)
{
    if (!lower->has_inlined || (a.begin == a.end && b.begin == b.end))
        return;
    struct operand operands[] = {a, b};
    struct touch touches[2] = {0};
    for (int i = 0; i < 2; i++) {
        note_list(&touches[i], operands[i].begin, operands[i].end);
        if (operands[i].expr)
            note_expr(&touches[i], operands[i].expr);
    }
    if (disturbs(&touches[0], &touches[1]) || disturbs(&touches[1], &touches[0]))
        refuse(
            lower,
            "at line %d, a call changes what another operand uses, and C leaves their order open",
            lower->line);
    /* Two pointers may turn out to be one. */
    for (int i = 0; i < lower->kernel->arrays.count; i++)
        for (int side = 0; side < 2; side++)
            lower->kernel->arrays.items[i]->apart |=
                (touches[side].stored >> i & 1) && (touches[!side].loaded | touches[!side].stored);
}

void lower_operands(struct lowering *lower, cursor_list cursors, struct value *values)
{
    struct operand *operands = NEW_ARRAY(lower->arena, struct operand, cursors.count);
    for (int i = 0; i < cursors.count; i++) {
        struct stmt **begin = lower->tail;
        values[i] = lower_value(lower, cursors.items[i]);
        operands[i] = operand_since(lower, begin, values[i]);
        for (int earlier = 0; earlier < i; earlier++)
            check_order(lower, operands[earlier], operands[i]);
    }
}
