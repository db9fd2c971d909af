/* Writes the C that reads and writes operands. */
#include "translate/emitter.h"

#include <inttypes.h>

static const struct {
    const char *name, *value;
} SPECIALS[] = {
    {"%tid.x", "t->tid[0]"},
    {"%tid.y", "t->tid[1]"},
    {"%tid.z", "t->tid[2]"},
    {"%ntid.x", "t->block->ntid[0]"},
    {"%ntid.y", "t->block->ntid[1]"},
    {"%ntid.z", "t->block->ntid[2]"},
    {"%ctaid.x", "t->block->ctaid[0]"},
    {"%ctaid.y", "t->block->ctaid[1]"},
    {"%ctaid.z", "t->block->ctaid[2]"},
    {"%nctaid.x", "t->block->nctaid[0]"},
    {"%nctaid.y", "t->block->nctaid[1]"},
    {"%nctaid.z", "t->block->nctaid[2]"},
    {"%dynamic_smem_size", "t->block->dynamic_bytes"},
    {"%laneid", "lane_of(t)"},
    {"%warpid", "(t->index / WARP_SIZE)"},
    {"%lanemask_eq", "(1U << lane_of(t))"},
    {"%lanemask_lt", "((1U << lane_of(t)) - 1)"},
    {"%lanemask_le", "((2U << lane_of(t)) - 1)"},
    {"%lanemask_gt", "(~1U << lane_of(t))"},
    {"%lanemask_ge", "(~0U << lane_of(t))"},
    {"%globaltimer", "t->block->services.nanoseconds()"},
    {"WARP_SZ", "WARP_SIZE"},
};

const char *c_type(struct emitter *emitter, struct type type)
{
    if (!type.kind)
        reject_unknown(emitter);
    if (type.kind == 'p')
        return "bool";
    return FORMAT(emitter, "%c%d", type.kind == 'b' ? 'u' : type.kind, type.bits);
}

void need_operands(struct emitter *emitter, int count)
{
    if (emitter->instruction->operands.count != count)
        REJECT(emitter, "'%s' takes %d operands", emitter->instruction->opcode, count);
}

const struct operand *operand_at(struct emitter *emitter, int index)
{
    if (index >= emitter->instruction->operands.count)
        REJECT(emitter, "'%s' lacks an operand", emitter->instruction->opcode);
    return emitter->instruction->operands.items[index];
}

/* Only loads, stores and conversions may use a register wider than their type. */
static void check_register(struct emitter *emitter, const struct symbol *symbol, struct type type)
{
    struct type own = symbol->type;
    bool may_be_wider = own.kind != 'f' && own.kind != 'p' && type.kind != 'p' &&
                        is_one_of(emitter->name, "ld ldu st cvt");
    if (own.bits != type.bits && !(may_be_wider && own.bits > type.bits))
        REJECT(emitter, "'%s' has the wrong type for '%s'", symbol->name,
               emitter->instruction->opcode);
}

/* A register that one stretch sets and then uses need not be kept while the thread waits. */
static const char *use_register(struct emitter *emitter, struct symbol *symbol, struct type type,
                                bool overwrites)
{
    check_register(emitter, symbol, type);
    if (!symbol->stretch) {
        symbol->stretch = emitter->stretch;
        symbol->outlives = !overwrites;
    }
    symbol->outlives |= symbol->stretch != emitter->stretch;
    return FORMAT(emitter, "v%d", symbol->id);
}

static const char *from_bits(struct emitter *emitter, const char *bits, struct type type)
{
    if (type.kind == 'f')
        return FORMAT(emitter, "f%d_of(%s)", type.bits, bits);
    return FORMAT(emitter, "(%s)%s", c_type(emitter, type), bits);
}

static const char *reinterpret(struct emitter *emitter, const char *value, struct type from,
                               struct type to)
{
    if (from.kind == 'f' && to.kind == 'f')
        return value;
    if (from.kind == 'f')
        value = FORMAT(emitter, "bits_of_f%d(%s)", from.bits, value);
    return from_bits(emitter, value, to);
}

static const char *read_number(struct emitter *emitter, const struct operand *operand,
                               struct type type)
{
    const char *bits = FORMAT(emitter, "%#" PRIx64 "UL", operand->bits);
    struct type own = {'f', operand->kind == OPERAND_FLOAT ? 32 : 64};
    if (operand->kind != OPERAND_INTEGER && type.kind == 'f')
        return FORMAT(emitter, "(f%d)%s", type.bits, from_bits(emitter, bits, own));
    if (operand->kind == OPERAND_INTEGER ? type.kind == 'f' : own.bits != type.bits)
        REJECT(emitter, "a number has the wrong type for '%s'", emitter->instruction->opcode);
    return from_bits(emitter, bits, type);
}

static const char *address_of(struct emitter *emitter, const struct symbol *symbol)
{
    if (symbol->space == SPACE_GLOBAL || symbol->space == SPACE_CONST)
        return FORMAT(emitter, "t->block->globals[%u]", symbol->place);
    if (symbol->space == SPACE_SHARED)
        return FORMAT(emitter, "%#xUL", symbol->place << SHARED_SHIFT);
    if (symbol->space != SPACE_LOCAL && !symbol->is_addressed)
        REJECT(emitter, "cannot take the address of '%s'", symbol->name);
    return FORMAT(emitter, "base + %uUL", symbol->local_offset);
}

static const char *read_symbol(struct emitter *emitter, const struct operand *operand,
                               struct type type)
{
    struct symbol *symbol = operand->symbol;
    if (symbol->kind == SYMBOL_REGISTER)
        return reinterpret(emitter, use_register(emitter, symbol, type, false), symbol->type, type);
    const char *address = address_of(emitter, symbol);
    return from_bits(emitter, FORMAT(emitter, "(%s + %#" PRIx64 "UL)", address, operand->offset),
                     type);
}

static const char *read_special(struct emitter *emitter, const char *name, struct type type)
{
    for (int i = 0; i < COUNT(SPECIALS); i++)
        if (same_text(name, SPECIALS[i].name))
            return from_bits(emitter, SPECIALS[i].value, type);
    REJECT(emitter, "unknown name '%s'", name);
}

const char *read_operand(struct emitter *emitter, const struct operand *operand, struct type type)
{
    if (operand->negated && (type.kind != 'p' || operand->kind != OPERAND_SYMBOL))
        REJECT(emitter, "only a predicate can be negated");
    switch (operand->kind) {
    case OPERAND_SYMBOL:
        return FORMAT(emitter, "%s%s", operand->negated ? "!" : "",
                      read_symbol(emitter, operand, type));
    case OPERAND_NAME:
        return read_special(emitter, operand->name, type);
    case OPERAND_INTEGER:
    case OPERAND_FLOAT:
    case OPERAND_DOUBLE:
        return read_number(emitter, operand, type);
    default:
        REJECT(emitter, "'%s' needs a single value here", emitter->instruction->opcode);
    }
}

const char *input(struct emitter *emitter, int index, struct type type)
{
    return read_operand(emitter, operand_at(emitter, index), type);
}

const char *flushed(struct emitter *emitter, const char *value, struct type type, bool flushes)
{
    return flushes && type.kind == 'f' ? FORMAT(emitter, "flush_f%d(%s)", type.bits, value) : value;
}

void write_operand(struct emitter *emitter, const struct operand *operand, struct type type,
                   const char *value)
{
    value = FORMAT(emitter, "(%s)(%s)", c_type(emitter, type), value);
    if (operand->kind == OPERAND_NAME && same_text(operand->name, "_")) {
        put(emitter, "(void)%s; ", value);
        return;
    }
    struct symbol *symbol = operand->symbol;
    if (!symbol || symbol->kind != SYMBOL_REGISTER || operand->negated)
        REJECT(emitter, "'%s' needs a register for its result", emitter->instruction->opcode);
    const char *name = use_register(emitter, symbol, type, !emitter->instruction->guard);
    put(emitter, "%s = %s; ", name, reinterpret(emitter, value, type, symbol->type));
}

void write_pair(struct emitter *emitter, struct type type, const char *first, const char *second)
{
    const struct operand *result = operand_at(emitter, 0);
    bool is_pair = result->kind == OPERAND_PAIR;
    write_operand(emitter, is_pair ? result->parts.items[0] : result, type, first);
    if (is_pair)
        write_operand(emitter, result->parts.items[1], PREDICATE, second);
}

const char *parameter_storage(struct emitter *emitter, const struct symbol *symbol)
{
    if (symbol->is_formal && emitter->function->is_kernel)
        return FORMAT(emitter, "(char *)t->block->parameters + %u", symbol->place);
    return FORMAT(emitter, "v%d", symbol->id);
}
