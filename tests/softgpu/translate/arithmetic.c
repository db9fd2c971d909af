/* Translates the instructions that compute one value from others, by a table. */
#include "translate/emitter.h"

#define UNSIGNED "u16 u32 u64"
#define SIGNED "s16 s32 s64"
#define INTEGERS UNSIGNED " " SIGNED
#define WORDS "u32 u64 s32 s64"
#define NARROW "u16 u32 s16 s32"
#define BITS "b16 b32 b64"
#define FLOATS "f32 f64"

/* In a shape, the first letter is the result's type and the rest are those of the inputs a to d:
 * T the opcode's type, W twice as wide, S or I the opcode's second type, u u32, p a predicate.
 * In C, $T and $W are those types, $U is T unsigned, $N is T's width, $F is "f" for f32, and
 * $C is whether the carry is to be kept. */
struct rule {
    const char *name, *modifier, *second_modifier, *types, *shape, *c;
};

static const struct rule INTEGER_RULES[] = {
    {"add", "cc", 0, WORDS, "TTT", "add_carry(t, $N, ($U)a, ($U)b, 0, 1)"},
    {"add", "sat", 0, "s32", "TTT", "clamp((s64)a + b, INT32_MIN, INT32_MAX)"},
    {"add", 0, 0, INTEGERS, "TTT", "a + b"},
    {"addc", 0, 0, WORDS, "TTT", "add_carry(t, $N, ($U)a, ($U)b, t->carry, $C)"},
    {"sub", "cc", 0, WORDS, "TTT", "subtract_borrow(t, ($U)a, ($U)b, 0, 1)"},
    {"sub", "sat", 0, "s32", "TTT", "clamp((s64)a - b, INT32_MIN, INT32_MAX)"},
    {"sub", 0, 0, INTEGERS, "TTT", "a - b"},
    {"subc", 0, 0, WORDS, "TTT", "subtract_borrow(t, ($U)a, ($U)b, t->carry, $C)"},
    {"mul", "lo", 0, INTEGERS, "TTT", "a * b"},
    {"mul", "hi", 0, INTEGERS, "TTT", "($W)a * b >> $N"},
    {"mul", "wide", 0, NARROW, "WTT", "($W)a * b"},
    {"mad", "lo", "cc", WORDS, "TTTT", "add_carry(t, $N, ($U)(a * b), ($U)c, 0, 1)"},
    {"mad", "hi", "cc", WORDS, "TTTT", "add_carry(t, $N, ($U)(($W)a * b >> $N), ($U)c, 0, 1)"},
    {"mad", "hi", "sat", "s32", "TTTT", "clamp(((s64)a * b >> 32) + c, INT32_MIN, INT32_MAX)"},
    {"mad", "lo", 0, INTEGERS, "TTTT", "a * b + c"},
    {"mad", "hi", 0, INTEGERS, "TTTT", "(($W)a * b >> $N) + c"},
    {"mad", "wide", 0, NARROW, "WTTW", "($W)a * b + c"},
    {"madc", "lo", 0, WORDS, "TTTT", "add_carry(t, $N, ($U)(a * b), ($U)c, t->carry, $C)"},
    {"madc", "hi", 0, WORDS, "TTTT",
     "add_carry(t, $N, ($U)(($W)a * b >> $N), ($U)c, t->carry, $C)"},
    {"mul24", "lo", 0, "u32 s32", "TTT", "(a << 8 >> 8) * (b << 8 >> 8)"},
    {"mul24", "hi", 0, "u32 s32", "TTT", "($W)(a << 8 >> 8) * (b << 8 >> 8) >> 16"},
    {"mad24", "lo", 0, "u32 s32", "TTTT", "(a << 8 >> 8) * (b << 8 >> 8) + c"},
    {"dp4a", 0, 0, "u32 s32", "TTIT",
     "c + dot_product(a, 8, ($T)-1 < 0, b, (__typeof__(b))-1 < 0)"},
    {"dp2a", "lo", 0, "u32 s32", "TTIT",
     "c + dot_product(a, 16, ($T)-1 < 0, b, (__typeof__(b))-1 < 0)"},
    {"dp2a", "hi", 0, "u32 s32", "TTIT",
     "c + dot_product(a, 16, ($T)-1 < 0, b >> 16, (__typeof__(b))-1 < 0)"},
    {"sad", 0, 0, INTEGERS, "TTTT", "c + (a < b ? b - a : a - b)"},
    /* PTX leaves the result of dividing by zero open, but it does not trap. */
    {"div", 0, 0, UNSIGNED, "TTT", "b ? a / b : POISON_WORD"},
    {"div", 0, 0, SIGNED, "TTT", "!b ? POISON_WORD : b == -1 ? -a : a / b"},
    {"rem", 0, 0, UNSIGNED, "TTT", "b ? a % b : POISON_WORD"},
    {"rem", 0, 0, SIGNED, "TTT", "!b ? POISON_WORD : b == -1 ? 0 : a % b"},
    {"abs", 0, 0, SIGNED, "TT", "a < 0 ? -a : a"},
    {"neg", 0, 0, SIGNED, "TT", "-a"},
    {"min", 0, 0, INTEGERS, "TTT", "a < b ? a : b"},
    {"max", 0, 0, INTEGERS, "TTT", "a > b ? a : b"},
    {"and", 0, 0, BITS " pred", "TTT", "a & b"},
    {"or", 0, 0, BITS " pred", "TTT", "a | b"},
    {"xor", 0, 0, BITS " pred", "TTT", "a ^ b"},
    {"not", 0, 0, BITS, "TT", "~a"},
    {"not", 0, 0, "pred", "TT", "!a"},
    {"cnot", 0, 0, BITS, "TT", "!a"},
    {"lop3", 0, 0, "b32", "TTTTT", "look_up_bits(a, b, c, d)"},
    {"shl", 0, 0, BITS, "TTu", "b < $N ? a << b : 0"},
    {"shr", 0, 0, BITS " " UNSIGNED, "TTu", "b < $N ? a >> b : 0"},
    {"shr", 0, 0, SIGNED, "TTu", "a >> (b < $N ? b : $N - 1)"},
    {"shf", "l", "wrap", "b32", "TTTu", "((u64)b << 32 | a) << (c & 31) >> 32"},
    {"shf", "l", "clamp", "b32", "TTTu", "((u64)b << 32 | a) << (c < 32 ? c : 32) >> 32"},
    {"shf", "r", "wrap", "b32", "TTTu", "((u64)b << 32 | a) >> (c & 31)"},
    {"shf", "r", "clamp", "b32", "TTTu", "((u64)b << 32 | a) >> (c < 32 ? c : 32)"},
    {"popc", 0, 0, "b32 b64", "uT", "__builtin_popcountll(a)"},
    {"clz", 0, 0, "b32 b64", "uT", "$N - 1 - highest_bit(a)"},
    {"bfind", "shiftamt", 0, WORDS, "uT",
     "(a < 0 ? ~a : a) ? $N - 1 - highest_bit(a < 0 ? ~a : a) : -1"},
    {"bfind", 0, 0, WORDS, "uT", "highest_bit(a < 0 ? ~a : a)"},
    {"brev", 0, 0, "b32 b64", "TT", "reverse_bits(a) >> (64 - $N)"},
    {"bfe", 0, 0, "u32 u64", "TTuu", "unsigned_field(a, b, c)"},
    {"bfe", 0, 0, "s32 s64", "TTuu", "signed_field(a, b, c)"},
    {"bfi", 0, 0, "b32 b64", "TTTuu", "insert_field(a, b, c, d)"},
    {"prmt", 0, 0, "b32", "TTTT", "permute_bytes(a, b, c)"},
    /* Each thread runs alone between waits, which is a divergence that PTX allows. */
    {"activemask", 0, 0, "b32", "T", "1U << lane_of(t)"},
};

/* These pass bits through, so a NaN keeps its payload. */
static const struct rule COPYING_RULES[] = {
    {"selp", 0, 0, BITS " " INTEGERS " " FLOATS, "TTTp", "c ? a : b"},
    {"slct", "ftz", 0, BITS " " INTEGERS " " FLOATS, "TTTS", "flush_f32(c) >= 0 ? a : b"},
    {"slct", 0, 0, BITS " " INTEGERS " " FLOATS, "TTTS", "c >= 0 ? a : b"},
    {"copysign", 0, 0, FLOATS, "TTT", "__builtin_copysign$F(b, a)"},
    {"testp", "finite", 0, FLOATS, "pT", "__builtin_isfinite(a)"},
    {"testp", "infinite", 0, FLOATS, "pT", "__builtin_isinf(a)"},
    {"testp", "number", 0, FLOATS, "pT", "a == a"},
    {"testp", "notanumber", 0, FLOATS, "pT", "a != a"},
    {"testp", "normal", 0, FLOATS, "pT", "__builtin_isnormal(a) || a == 0"},
    {"testp", "subnormal", 0, FLOATS, "pT", "flush_$T(a) == 0 && a != 0"},
};

/* An approximation gives the nearest value, which is within every documented bound. */
static const struct rule FLOAT_RULES[] = {
    {"abs", 0, 0, FLOATS, "TT", "__builtin_fabs$F(a)"},
    {"neg", 0, 0, FLOATS, "TT", "-a"},
    {"min", "NaN", 0, "f32", "TTT", "a != a || b != b ? a + b : least(a, b)"},
    {"max", "NaN", 0, "f32", "TTT", "a != a || b != b ? a + b : greatest(a, b)"},
    {"min", 0, 0, FLOATS, "TTT", "least(a, b)"},
    {"max", 0, 0, FLOATS, "TTT", "greatest(a, b)"},
    {"div", "approx", 0, "f32", "TTT", "__builtin_fabsf(b) > 0x1p126f ? a * (1 / b * 0) : a / b"},
    {"div", "full", 0, "f32", "TTT", "a / b"},
    {"rcp", "approx", 0, "f32", "TT", "1 / a"},
    {"rcp", "approx", "ftz", "f64", "TT", "upper_half(1 / upper_half(a))"},
    {"sqrt", "approx", 0, "f32", "TT", "__builtin_sqrtf(a)"},
    {"rsqrt", "approx", "ftz", "f64", "TT", "upper_half(1 / __builtin_sqrt(upper_half(a)))"},
    {"rsqrt", "approx", 0, FLOATS, "TT", "1 / __builtin_sqrt(a)"},
    {"ex2", "approx", 0, "f32", "TT", "__builtin_exp2(a)"},
    {"lg2", "approx", 0, "f32", "TT", "__builtin_log2(a)"},
    {"sin", "approx", 0, "f32", "TT", "__builtin_sin(a)"},
    {"cos", "approx", 0, "f32", "TT", "__builtin_cos(a)"},
    {"tanh", "approx", 0, "f32", "TT", "__builtin_tanh(a)"},
};

/* IEEE operations. In a directed rounding the library computes them, from `inputs`. */
static const struct {
    struct rule nearest;
    enum operation operation;
    const char *inputs;
} ROUNDED_RULES[] = {
    {{"add", 0, 0, FLOATS, "TTT", "a + b"}, OPERATION_ADD, "a, b, 0"},
    {{"sub", 0, 0, FLOATS, "TTT", "a - b"}, OPERATION_ADD, "a, -b, 0"},
    {{"mul", 0, 0, FLOATS, "TTT", "a * b"}, OPERATION_MULTIPLY, "a, b, 0"},
    {{"fma", 0, 0, FLOATS, "TTTT", "__builtin_fma$F(a, b, c)"}, OPERATION_FMA, "a, b, c"},
    {{"mad", 0, 0, FLOATS, "TTTT", "__builtin_fma$F(a, b, c)"}, OPERATION_FMA, "a, b, c"},
    {{"div", 0, 0, FLOATS, "TTT", "a / b"}, OPERATION_DIVIDE, "a, b, 0"},
    {{"rcp", 0, 0, FLOATS, "TT", "1 / a"}, OPERATION_DIVIDE, "1, a, 0"},
    {{"sqrt", 0, 0, FLOATS, "TT", "__builtin_sqrt$F(a)"}, OPERATION_ROOT, "a, 0, 0"},
};

static bool matches(struct emitter *emitter, const struct rule *rule)
{
    return same_text(rule->name, emitter->name) &&
           type_is_in(emitter, emitter->type, rule->types) &&
           (!rule->modifier || has_modifier(emitter, rule->modifier)) &&
           (!rule->second_modifier || has_modifier(emitter, rule->second_modifier));
}

static const struct rule *find_rule(struct emitter *emitter, const struct rule *rules, int count)
{
    for (int i = 0; i < count; i++)
        if (matches(emitter, &rules[i]))
            return &rules[i];
    return NULL;
}

static struct type type_for(struct emitter *emitter, char letter)
{
    switch (letter) {
    case 'W':
        return (struct type){emitter->type.kind, 2 * emitter->type.bits};
    case 'U':
        return (struct type){'u', emitter->type.bits};
    case 'S':
        need_type(emitter, emitter->source_type, "s32 f32");
        return emitter->source_type;
    case 'I':
        need_type(emitter, emitter->source_type, "u32 s32");
        return emitter->source_type;
    case 'u':
        return U32;
    case 'p':
        return PREDICATE;
    default:
        return emitter->type;
    }
}

static const char *expand(struct emitter *emitter, const char *c)
{
    const char *mark = strchr(c, '$'), *value;
    if (!mark)
        return c;
    if (mark[1] == 'N')
        value = FORMAT(emitter, "%d", emitter->type.bits);
    else if (mark[1] == 'F')
        value = emitter->type.bits == 32 ? "f" : "";
    else if (mark[1] == 'C')
        value = take(emitter, "cc") ? "true" : "false";
    else
        value = c_type(emitter, type_for(emitter, mark[1]));
    return FORMAT(emitter, "%.*s%s%s", (int)(mark - c), c, value, expand(emitter, mark + 2));
}

static void bind_inputs(struct emitter *emitter, const struct rule *rule, bool flushes)
{
    if (rule->modifier)
        take(emitter, rule->modifier);
    if (rule->second_modifier)
        take(emitter, rule->second_modifier);
    need_operands(emitter, (int)strlen(rule->shape));
    for (int i = 1; rule->shape[i]; i++) {
        struct type type = type_for(emitter, rule->shape[i]);
        put(emitter, "%s %c = %s; ", c_type(emitter, type), 'a' + i - 1,
            flushed(emitter, input(emitter, i, type), type, flushes));
    }
}

const char *finished_float(struct emitter *emitter, const char *value, bool flushes)
{
    value = flushed(emitter, value, emitter->type, flushes);
    if (take(emitter, "sat"))
        return FORMAT(emitter, "saturate((f%d)(%s))", emitter->type.bits, value);
    return emitter->type.bits == 32 ? FORMAT(emitter, "canonical(%s)", value) : value;
}

static void emit_float(struct emitter *emitter, const struct rule *rule, const char *c)
{
    bool flushes = take(emitter, "ftz");
    bind_inputs(emitter, rule, flushes);
    write_operand(emitter, operand_at(emitter, 0), emitter->type,
                  finished_float(emitter, expand(emitter, c), flushes));
}

static void emit_rounded(struct emitter *emitter)
{
    for (int i = 0; i < COUNT(ROUNDED_RULES); i++) {
        const struct rule *rule = &ROUNDED_RULES[i].nearest;
        if (!matches(emitter, rule))
            continue;
        int rounding = take_rounding(emitter, "");
        if (rounding < 0 && !is_one_of(rule->name, "add sub mul"))
            break;
        emit_float(emitter, rule,
                   rounding <= ROUND_NEAREST
                       ? rule->c
                       : FORMAT(emitter, "t->block->services.compute(%d, %d, $N, %s)",
                                ROUNDED_RULES[i].operation, rounding, ROUNDED_RULES[i].inputs));
        return;
    }
    reject_unknown(emitter);
}

void emit_arithmetic(struct emitter *emitter)
{
    const struct rule *rule;
    if ((rule = find_rule(emitter, INTEGER_RULES, COUNT(INTEGER_RULES))) ||
        (rule = find_rule(emitter, COPYING_RULES, COUNT(COPYING_RULES)))) {
        bind_inputs(emitter, rule, false);
        write_operand(emitter, operand_at(emitter, 0), type_for(emitter, rule->shape[0]),
                      expand(emitter, rule->c));
    } else if ((rule = find_rule(emitter, FLOAT_RULES, COUNT(FLOAT_RULES)))) {
        emit_float(emitter, rule, rule->c);
    } else {
        emit_rounded(emitter);
    }
}
