/* Lowers memset and memcpy to loops over elements. */
#include "compiler/front/lower.h"

struct transfer {
    struct value to, from; /* `from` is memset's number, or a pointer */
    struct expr *bytes;
};

static bool is_multiple(const struct expr *expr, long size)
{
    if (expr->op == OP_MULTIPLY)
        return is_multiple(expr->operands[0], size) || is_multiple(expr->operands[1], size);
    if (expr->op == OP_CAST && !type_is_float(expr->operands[0]->type))
        return is_multiple(expr->operands[0], size);
    return size == 1 || (expr->op == OP_CONSTANT && expr->integer % size == 0);
}

/* An array of arrays counts as an array of their elements. */
static struct value flattened(struct lowering *lower, struct value pointer)
{
    while (!pointer.number && type_is_array(pointer.target.type))
        pointer.target.type =
            clang.getCanonicalType(clang.getArrayElementType(pointer.target.type));
    if (!pointer.number && pointer.target.kind == PLACE_NULL)
        refuse(lower, "it passes a null pointer to memset or memcpy");
    return pointer;
}

static bool is_number(CXType type)
{
    return (type.kind >= CXType_Char_U && type.kind <= CXType_LongLong &&
            type.kind != CXType_UInt128) ||
           type.kind == CXType_Float || type.kind == CXType_Double;
}

/* Whether it can go number by number, as the code around it does, and not byte by byte. */
static bool goes_by_elements(struct lowering *lower, const struct transfer *transfer)
{
    CXType type = transfer->to.target.type;
    const struct expr *filling = transfer->from.number;
    if (!is_number(type) || !is_multiple(transfer->bytes, type_bytes(number_type(lower, type))))
        return false;
    if (filling)
        return filling->op == OP_CONSTANT && !filling->integer;
    return is_number(transfer->from.target.type) &&
           number_type(lower, transfer->from.target.type) == number_type(lower, type);
}

/* Whether the bytes all lie in numbers of one type, as those of a struct's member may not. */
static bool is_uniform(struct value pointer, CXCursor argument, const struct expr *bytes)
{
    if (pointer.number || pointer.target.kind != PLACE_PRIVATE || !pointer.target.member)
        return true;
    CXType type = clang.getCursorType(argument);
    return bytes->integer <= clang.Type_getSizeOf(type_is_array(type) ? type : pointer.target.type);
}

static void transfer_private(struct lowering *lower, const struct transfer *transfer,
                             cursor_list arguments)
{
    if (transfer->bytes->op != OP_CONSTANT || !goes_by_elements(lower, transfer) ||
        !is_uniform(transfer->to, arguments.items[0], transfer->bytes) ||
        !is_uniform(transfer->from, arguments.items[1], transfer->bytes))
        refuse(lower, "it uses memset or memcpy on a private object, other than to clear or copy a "
                      "fixed count of numbers");
    uint64_t count = (uint64_t)transfer->bytes->integer /
                     type_bytes(number_type(lower, transfer->to.target.type));
    for (uint64_t i = 0; i < count; i++) {
        struct expr *index = ir_integer(lower->kernel, TYPE_I64, (int64_t)i);
        enter(lower);
        place_write(lower, pointer_add(lower, transfer->to, index).target,
                    transfer->from.number
                        ? transfer->from
                        : place_read(lower, pointer_add(lower, transfer->from, index).target));
        leave(lower);
    }
}

static void transfer_memory(struct lowering *lower, const struct transfer *transfer)
{
    struct kernel *kernel = lower->kernel;
    enum type type =
        goes_by_elements(lower, transfer) ? number_type(lower, transfer->to.target.type) : TYPE_U8;
    struct variable *counter = new_variable(kernel, "element", TYPE_I64, VARIABLE_LOCAL);
    struct expr *index = ir_variable(kernel, counter),
                *size = ir_integer(kernel, TYPE_I64, type_bytes(type));
    struct expr *step = ir_binary(kernel, OP_MULTIPLY, index, size);
    struct expr *count = in_temporary(
        lower, ir_binary(kernel, OP_DIVIDE, ir_cast(kernel, TYPE_I64, transfer->bytes), size));

    struct stmt *store = new_stmt(kernel, STMT_STORE, lower->line),
                *loop = new_stmt(kernel, STMT_LOOP, lower->line);
    store->array = transfer->to.target.array;
    store->offset = ir_binary(kernel, OP_ADD, transfer->to.target.offset, step);
    store->value = transfer->from.number
                       ? in_temporary(lower, ir_cast(kernel, type, transfer->from.number))
                       : ir_load(kernel, type, transfer->from.target.array,
                                 ir_binary(kernel, OP_ADD, transfer->from.target.offset, step));
    store->next = new_assign(kernel, lower->line, counter,
                             ir_binary(kernel, OP_ADD, index, ir_integer(kernel, TYPE_I64, 1)));
    loop->body = new_if(kernel, lower->line, ir_binary(kernel, OP_LESS_EQUAL, count, index),
                        new_stmt(kernel, STMT_BREAK, lower->line));
    loop->body->next = store;
    append(lower, new_assign(kernel, lower->line, counter, ir_integer(kernel, TYPE_I64, 0)));
    append(lower, loop);
}

bool lower_bytes(struct lowering *lower, CXCursor call, const char *name, struct value *result)
{
    if (!is_one_of(name, "memset memcpy") || clang.Cursor_getNumArguments(call) != 3)
        return false;
    cursor_list arguments = {0};
    for (unsigned i = 0; i < 3; i++) {
        CXCursor argument = clang.Cursor_getArgument(call, i);
        bool is_pointer = i == 0 || (i == 1 && same_text(name, "memcpy"));
        PUSH(lower->arena, arguments,
             is_pointer && cursor_is_conversion(argument) ? cursor_last_child(argument) : argument);
    }
    struct value values[3];
    lower_operands(lower, arguments, values);
    if (values[0].number || !values[2].number ||
        same_text(name, "memcpy") == (values[1].number != NULL))
        refuse(lower, "it gives '%s' a number for a pointer", name);
    /* The copy may overwrite what either address was computed from. */
    for (int i = 0; i < 2; i++)
        if (!values[i].number && values[i].target.kind == PLACE_MEMORY)
            values[i].target.offset = in_temporary(lower, values[i].target.offset);
    lower->kernel->aliases_freely = true;
    struct transfer transfer = {flattened(lower, values[0]), flattened(lower, values[1]),
                                values[2].number};
    if (transfer.to.target.kind == PLACE_MEMORY &&
        (transfer.from.number || transfer.from.target.kind == PLACE_MEMORY))
        transfer_memory(lower, &transfer);
    else
        transfer_private(lower, &transfer, arguments);
    *result = values[0];
    return true;
}
