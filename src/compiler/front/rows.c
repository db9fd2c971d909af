/* Lowers a pointer that each iteration reads from a table, as in `double **a; a[i][j]`. Rows cut
 * from one block are evenly spaced, as are those of one size from a fresh heap. So the rows count
 * as one array whose stride the launch finds, and checks. */
#include "compiler/front/lower.h"

/* An offset as `index * spacing + rest`, where only the index varies. */
struct entry {
    struct expr *index, *rest;
    int64_t spacing;
};

static bool take_apart(struct lowering *lower, struct expr *offset, struct entry *entry)
{
    if (expr_is_invariant(offset)) {
        entry->rest = ir_binary(lower->kernel, OP_ADD, entry->rest, offset);
        return true;
    }
    if (offset->op == OP_ADD)
        return take_apart(lower, offset->operands[0], entry) &&
               take_apart(lower, offset->operands[1], entry);
    if (offset->op != OP_MULTIPLY || offset->operands[1]->op != OP_CONSTANT)
        return false;
    struct expr *index = offset->operands[0];
    bool agrees = !entry->index || entry->spacing == offset->operands[1]->integer;
    entry->index = entry->index ? ir_binary(lower->kernel, OP_ADD, entry->index, index) : index;
    entry->spacing = offset->operands[1]->integer;
    return agrees && entry->spacing > 0 && entry->spacing <= INT32_MAX;
}

struct value read_row_pointer(struct lowering *lower, struct place place, struct place target)
{
    struct kernel *kernel = lower->kernel;
    struct entry entry = {.rest = ir_integer(kernel, TYPE_I64, 0)};
    struct place first = place;
    const char *table = NULL;
    if (take_apart(lower, place.offset, &entry) && entry.index) {
        first.offset = entry.rest;
        table = host_address(lower, first);
    }
    if (!table)
        refuse(lower, "it follows pointers that it reads from '%s', other than one level of rows",
               place.array->name);

    /* The launch fills in the address, so this text only has to tell arrays apart. */
    const char *key = arena_format(lower->arena, "%s + %ld", table, entry.spacing);
    const char *name = place.member
                           ? arena_format(lower->arena, "%s[].%s", place.array->name, place.member)
                           : place.array->name;
    target.array = capture_array(lower, name, key, target.type);
    if (!target.array->rows) {
        target.array->rows = NEW(lower->arena, struct rows);
        *target.array->rows =
            (struct rows){capture(lower, "table", table, TYPE_U64)->variable,
                          new_variable(kernel, "stride", TYPE_I64, VARIABLE_ARGUMENT), place.array,
                          (int)entry.spacing};
    }
    target.offset = ir_binary(kernel, OP_MULTIPLY, entry.index,
                              ir_variable(kernel, target.array->rows->stride));
    return (struct value){.target = target};
}
