/* Translates the instructions that use memory or its addresses. */
#include "translate/emitter.h"

#include <inttypes.h>

#define STORABLE "b8 b16 b32 b64 u8 u16 u32 u64 s8 s16 s32 s64 f32 f64"
#define SCOPES "cta cluster gpu sys"
#define ORDERS "relaxed acquire release acq_rel"
#define CACHE_HINTS                                                                                \
    "weak nc ca cg cs lu cv wb wt L1::evict_normal L1::evict_first L1::evict_last "                \
    "L1::no_allocate L2::64B L2::128B L2::256B"

/* A named parameter's bounds are checked here, once, rather than as the kernel runs. */
static const char *parameter_pointer(struct emitter *emitter, const struct symbol *symbol,
                                     uint64_t offset, uint32_t bytes, int access)
{
    if (offset > symbol->bytes || bytes > symbol->bytes - offset)
        REJECT(emitter, "the access is outside '%s'", symbol->name);
    if (access & ACCESS_WRITE && symbol->is_formal && emitter->function->is_kernel)
        REJECT(emitter, "a kernel cannot change its parameter '%s'", symbol->name);
    return FORMAT(emitter, "%s + %" PRIu64, parameter_storage(emitter, symbol), offset);
}

static const char *window_of(enum space space)
{
    if (space == SPACE_SHARED)
        return "SHARED_WINDOW";
    return space == SPACE_LOCAL || space == SPACE_PARAM ? "LOCAL_WINDOW" : "0";
}

static const char *checked_pointer(struct emitter *emitter, enum space space,
                                   const struct operand *address, uint32_t bytes, int access)
{
    const struct operand *base = address->parts.items[0];
    const struct symbol *symbol = base->symbol;
    bool is_variable = symbol && symbol->kind == SYMBOL_VARIABLE;
    if (is_variable && space && space != symbol->space)
        REJECT(emitter, "'%s' is in another space", symbol->name);
    if (is_variable && space == SPACE_PARAM)
        return parameter_pointer(emitter, symbol, address->offset, bytes, access);
    if (is_variable)
        space = symbol->space;
    bool is_short = space == SPACE_SHARED || (symbol && !is_variable && symbol->type.bits == 32);
    struct type type = symbol && symbol->type.bits == 32 && !is_variable ? U32 : U64;
    return FORMAT(emitter, "%s(t, %d, (u%d)(%s + %#" PRIx64 "UL), %u, %d, %d)",
                  space <= SPACE_CONST ? "locate" : "t->block->services.locate", space,
                  is_short ? 32 : 64, read_operand(emitter, base, type), address->offset, bytes,
                  access, emitter->instruction->line);
}

/* Declares `p`, the host's pointer to the `count` elements that operand `index` addresses. */
static void bind_pointer(struct emitter *emitter, int index, int count, int access)
{
    const struct operand *address = operand_at(emitter, index);
    if (address->kind != OPERAND_ADDRESS)
        REJECT(emitter, "'%s' needs an address", emitter->instruction->opcode);
    need_type(emitter, emitter->type, STORABLE);
    if (take(emitter, "volatile " ORDERS))
        access |= ACCESS_STRONG;
    take_all(emitter, SCOPES " " CACHE_HINTS);
    const char *type = c_type(emitter, emitter->type);
    put(emitter, "%s *p = (%s *)(%s); ", type, type,
        checked_pointer(emitter, take_space(emitter), address, count * emitter->type.bits / 8,
                        access));
}

static int take_element_count(struct emitter *emitter, const struct operand *values)
{
    const char *vector = take(emitter, "v2 v4");
    int count = vector ? vector[1] - '0' : 1;
    if (count != (values->kind == OPERAND_VECTOR ? values->parts.count : 1))
        REJECT(emitter, "'%s' moves %d values", emitter->instruction->opcode, count);
    need_operands(emitter, 2);
    return count;
}

static const struct operand *element(const struct operand *values, int index)
{
    return values->kind == OPERAND_VECTOR ? values->parts.items[index] : values;
}

void emit_load(struct emitter *emitter)
{
    const struct operand *values = operand_at(emitter, 0);
    int count = take_element_count(emitter, values);
    bind_pointer(emitter, 1, count, ACCESS_READ);
    for (int i = 0; i < count; i++)
        write_operand(emitter, element(values, i), emitter->type, FORMAT(emitter, "p[%d]", i));
}

void emit_store(struct emitter *emitter)
{
    const struct operand *values = operand_at(emitter, 1);
    int count = take_element_count(emitter, values);
    bind_pointer(emitter, 0, count, ACCESS_WRITE);
    for (int i = 0; i < count; i++)
        put(emitter, "p[%d] = %s; ", i, read_operand(emitter, element(values, i), emitter->type));
}

/* What memory holds next, if it held `a`. */
static const char *take_update(struct emitter *emitter)
{
    static const struct {
        const char *name, *types, *c;
    } UPDATES[] = {
        {"add", "u32 s32 u64 f64", "a + b"},
        /* In global memory, though not in shared, this one flushes subnormals. */
        {"add", "f32", "add_atomically(a, b, in_shared)"},
        {"and", "b32 b64", "a & b"},
        {"or", "b32 b64", "a | b"},
        {"xor", "b32 b64", "a ^ b"},
        {"exch", "b32 b64", "b"},
        {"cas", "b16 b32 b64", "a == b ? c : a"},
        {"min", "u32 s32 u64 s64", "a < b ? a : b"},
        {"max", "u32 s32 u64 s64", "a > b ? a : b"},
        {"inc", "u32", "a >= b ? 0 : a + 1"},
        {"dec", "u32", "a == 0 || a > b ? b : a - 1"},
    };
    for (int i = 0; i < COUNT(UPDATES); i++)
        if (type_is_in(emitter, emitter->type, UPDATES[i].types) && take(emitter, UPDATES[i].name))
            return UPDATES[i].c;
    reject_unknown(emitter);
}

/* Two devices may run at once and share memory, so the host's update is atomic too. */
void emit_atomic(struct emitter *emitter)
{
    int address = same_text(emitter->name, "atom"), inputs = has_modifier(emitter, "cas") ? 2 : 1;
    const char *update = take_update(emitter), *type = c_type(emitter, emitter->type);
    need_operands(emitter, address + 1 + inputs);
    put(emitter, "bool in_shared = %d; ", has_modifier(emitter, "shared shared::cta"));
    bind_pointer(emitter, address, 1, ACCESS_WRITE | ACCESS_STRONG);
    for (int i = 0; i < inputs; i++)
        put(emitter, "%s %c = %s; ", type, 'b' + i, input(emitter, address + 1 + i, emitter->type));
    put(emitter,
        "%s a = *p, next; do next = %s; while (!__atomic_compare_exchange(p, &a, &next, false, "
        "__ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)); ",
        type, update);
    if (address)
        write_operand(emitter, operand_at(emitter, 0), emitter->type, "a");
}

static enum space take_named_space(struct emitter *emitter)
{
    enum space space = take_space(emitter);
    if (!space)
        reject_unknown(emitter);
    need_operands(emitter, 2);
    return space;
}

void emit_address_conversion(struct emitter *emitter)
{
    need_type(emitter, emitter->type, "u64");
    const char *window = window_of(take_named_space(emitter));
    const char *value = FORMAT(emitter, "%s %c %s", input(emitter, 1, U64),
                               take(emitter, "to") ? '-' : '+', window);
    write_operand(emitter, operand_at(emitter, 0), U64, value);
}

void emit_space_test(struct emitter *emitter)
{
    enum space space = take_named_space(emitter);
    if (space == SPACE_CONST || space == SPACE_PARAM)
        reject_unknown(emitter);
    write_operand(emitter, operand_at(emitter, 0), PREDICATE,
                  FORMAT(emitter, "space_of(%s) == %d", input(emitter, 1, U64), space));
}

void emit_fence(struct emitter *emitter)
{
    take_all(emitter, "gl sc " SCOPES " " ORDERS);
    need_operands(emitter, 0);
    put(emitter, "__atomic_thread_fence(__ATOMIC_SEQ_CST); ");
}
