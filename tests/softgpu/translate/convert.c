/* Translates the instructions that take a value to another type: cvt, setp, set and mov. */
#include "translate/emitter.h"

#define NUMBERS "u8 u16 u32 u64 s8 s16 s32 s64 f32 f64"
#define COMPARABLE "b16 b32 b64 u16 u32 u64 s16 s32 s64 f32 f64"

static const char *rounded_to_integer(struct emitter *emitter, const char *value, int rounding)
{
    static const char *const NAMES[] = {[ROUND_NEAREST] = "rint",
                                        [ROUND_ZERO] = "trunc",
                                        [ROUND_DOWN] = "floor",
                                        [ROUND_UP] = "ceil"};
    return FORMAT(emitter, "__builtin_%s(%s)", NAMES[rounding], value);
}

static const char *limits_of(struct emitter *emitter, struct type type)
{
    return type.kind == 's' ? FORMAT(emitter, "INT%d_MIN, INT%d_MAX", type.bits, type.bits)
                            : FORMAT(emitter, "0, UINT%d_MAX", type.bits);
}

/* It always saturates. A NaN gives 0, or only the top bit if either type has 64 bits. */
static const char *float_to_integer(struct emitter *emitter)
{
    struct type to = emitter->type;
    int rounding = take_rounding(emitter, "i");
    if (rounding < 0)
        reject_unknown(emitter);
    take(emitter, "sat");
    bool is_wide = to.bits == 64 || emitter->source_type.bits == 64;
    return FORMAT(emitter, "a != a ? %dUL << %d : clamp_whole(%s, %s)", is_wide, to.bits - 1,
                  rounded_to_integer(emitter, "a", rounding), limits_of(emitter, to));
}

static const char *to_float(struct emitter *emitter)
{
    struct type to = emitter->type, from = emitter->source_type;
    if (from.kind == 'f' && from.bits <= to.bits) {
        int rounding = from.bits == to.bits ? take_rounding(emitter, "i") : -1;
        return rounding < 0 ? "a" : rounded_to_integer(emitter, "a", rounding);
    }
    int rounding = take_rounding(emitter, "");
    if (rounding < 0)
        reject_unknown(emitter);
    if (rounding == ROUND_NEAREST)
        return "a";
    return FORMAT(emitter, "t->block->services.narrow(a, %d, %d)", rounding, to.bits);
}

void emit_convert(struct emitter *emitter)
{
    struct type to = emitter->type, from = emitter->source_type;
    need_type(emitter, to, NUMBERS);
    need_type(emitter, from, NUMBERS);
    need_operands(emitter, 2);
    bool flushes = take(emitter, "ftz");
    put(emitter, "%s a = %s; ", c_type(emitter, from),
        flushed(emitter, input(emitter, 1, from), from, flushes && from.bits == 32));
    const char *value = "a";
    if (to.kind == 'f')
        value = finished_float(emitter, to_float(emitter), flushes && to.bits == 32);
    else if (from.kind == 'f')
        value = float_to_integer(emitter);
    else if (take(emitter, "sat"))
        value = FORMAT(emitter, "clamp(a, %s)", limits_of(emitter, to));
    write_operand(emitter, operand_at(emitter, 0), to, value);
}

static const char *take_comparison(struct emitter *emitter, struct type type)
{
    static const struct {
        const char *name, *kinds, *c;
    } COMPARISONS[] = {{"eq", "busf", "a == b"},        {"ne", "bus", "a != b"},
                       {"ne", "f", "a < b || a > b"},   {"lt", "usf", "a < b"},
                       {"le", "usf", "a <= b"},         {"gt", "usf", "a > b"},
                       {"ge", "usf", "a >= b"},         {"lo", "u", "a < b"},
                       {"ls", "u", "a <= b"},           {"hi", "u", "a > b"},
                       {"hs", "u", "a >= b"},           {"equ", "f", "!(a < b || a > b)"},
                       {"neu", "f", "a != b"},          {"ltu", "f", "!(a >= b)"},
                       {"leu", "f", "!(a > b)"},        {"gtu", "f", "!(a <= b)"},
                       {"geu", "f", "!(a < b)"},        {"num", "f", "a == a && b == b"},
                       {"nan", "f", "a != a || b != b"}};
    for (int i = 0; i < COUNT(COMPARISONS); i++)
        if (strchr(COMPARISONS[i].kinds, type.kind) && take(emitter, COMPARISONS[i].name))
            return COMPARISONS[i].c;
    reject_unknown(emitter);
}

/* Returns the C that follows a truth value to join it with the fourth operand, if there is one. */
static const char *take_joining(struct emitter *emitter)
{
    const char *join = take(emitter, "and or xor");
    need_operands(emitter, join ? 4 : 3);
    if (!join)
        return "";
    put(emitter, "bool c = %s; ", input(emitter, 3, PREDICATE));
    return same_text(join, "and") ? " & c" : same_text(join, "or") ? " | c" : " ^ c";
}

void emit_compare(struct emitter *emitter)
{
    bool is_set = same_text(emitter->name, "set"), flushes = take(emitter, "ftz");
    struct type type = is_set ? emitter->source_type : emitter->type;
    need_type(emitter, type, COMPARABLE);
    const char *joining = take_joining(emitter);
    for (int i = 0; i < 2; i++)
        put(emitter, "%s %c = %s; ", c_type(emitter, type), 'a' + i,
            flushed(emitter, input(emitter, 1 + i, type), type, flushes));
    put(emitter, "bool holds = %s; ", take_comparison(emitter, type));
    if (is_set) {
        need_type(emitter, emitter->type, "u32 s32 f32");
        write_operand(
            emitter, operand_at(emitter, 0), emitter->type,
            FORMAT(emitter, "(holds%s) ? %d : 0", joining, emitter->type.kind == 'f' ? 1 : -1));
    } else {
        write_pair(emitter, PREDICATE, FORMAT(emitter, "holds%s", joining),
                   FORMAT(emitter, "!holds%s", joining));
    }
}

static struct type part_type(struct emitter *emitter, const struct operand *vector)
{
    int count = vector->parts.count;
    need_type(emitter, emitter->type, "b16 b32 b64");
    if ((count != 2 && count != 4) || emitter->type.bits / count < 8)
        REJECT(emitter, "'%s' cannot have %d parts", emitter->instruction->opcode, count);
    return (struct type){'b', emitter->type.bits / count};
}

static const char *packed(struct emitter *emitter, const struct operand *vector)
{
    struct type part = part_type(emitter, vector);
    const char *value = "0";
    for (int i = 0; i < vector->parts.count; i++)
        value = FORMAT(emitter, "%s | (u64)%s << %d", value,
                       read_operand(emitter, vector->parts.items[i], part), i * part.bits);
    return value;
}

static void unpack(struct emitter *emitter, const struct operand *vector, const char *value)
{
    struct type part = part_type(emitter, vector);
    put(emitter, "u64 a = %s; ", value);
    for (int i = 0; i < vector->parts.count; i++)
        write_operand(emitter, vector->parts.items[i], part,
                      FORMAT(emitter, "a >> %d", i * part.bits));
}

void emit_move(struct emitter *emitter)
{
    need_type(emitter, emitter->type, COMPARABLE " pred");
    need_operands(emitter, 2);
    const struct operand *to = operand_at(emitter, 0), *from = operand_at(emitter, 1);
    const char *value = from->kind == OPERAND_VECTOR ? packed(emitter, from)
                                                     : read_operand(emitter, from, emitter->type);
    if (to->kind == OPERAND_VECTOR)
        unpack(emitter, to, value);
    else
        write_operand(emitter, to, emitter->type, value);
}
