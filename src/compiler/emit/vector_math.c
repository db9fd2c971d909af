/* Writes libm's functions in lanes: as an instruction, as libmvec's function, or lane by lane. */
#include "compiler/emit/vector.h"
#include "compiler/ir/math.h"

static const char *with_sign(struct vectoriser *v, enum type type, const char *magnitude,
                             const char *sign)
{
    const char *bits = vector_type(v, type_signed_of_bytes(type_bytes(type)));
    const char *rest = type == TYPE_F32 ? "0x7fffffff" : "0x7fffffffffffffffL";
    const char *text = TEXT(v->out, "(%s)%s & %s", bits, magnitude, rest);
    if (sign)
        text = TEXT(v->out, "(%s) | ((%s)%s & ~%s)", text, bits, sign, rest);
    return TEXT(v->out, "(%s)(%s)", vector_type(v, type), text);
}

/* As yoke_fmin and yoke_fmax are for scalars. */
static const char *extreme(struct vectoriser *v, enum type type, const char *symbol, const char *a,
                           const char *b)
{
    enum type bits = type_signed_of_bytes(type_bytes(type));
    const char *first = vector_temporary(
        v, bits,
        TEXT(v->out, "(%s)((%s %s %s) | (%s != %s))", vector_type(v, bits), a, symbol, b, b, b));
    return TEXT(v->out, "yoke_blend_bits(%s, %s, %s)", first, a, b);
}

/* libmvec's names hold the instruction set and the lanes; a half-width vector takes the one below.
 */
static const char *library_call(struct vectoriser *v, const struct expr *call,
                                const char *const *arguments)
{
    const struct math_function *function = call->function;
    int bytes = v->lanes * type_bytes(call->type);
    if (!v->target->isa->mvec_letter || !function->mvec_glibc ||
        v->target->glibc < function->mvec_glibc || bytes < 16)
        return NULL;
    char letter = ISAS[bytes == 16   ? YOKE_ISA_SSE2
                       : bytes == 32 ? YOKE_ISA_AVX2
                                     : YOKE_ISA_AVX512]
                      .mvec_letter;
    const char *name = TEXT(v->out, "_ZGV%cN%d%.*s_%s%s", letter, v->lanes, function->arity, "vv",
                            function->name, call->type == TYPE_F32 ? "f" : "");
    const char *type = vector_type(v, call->type);
    if (function->arity == 1) {
        put(v->out, "extern %s %s(%s) __attribute__((const));", type, name, type);
        return TEXT(v->out, "%s(%s)", name, arguments[0]);
    }
    put(v->out, "extern %s %s(%s, %s) __attribute__((const));", type, name, type, type);
    return TEXT(v->out, "%s(%s, %s)", name, arguments[0], arguments[1]);
}

static const char *lane_by_lane(struct vectoriser *v, const struct expr *call,
                                const char *const *arguments)
{
    const char *result = vector_temporary(v, call->type, "{0}"), *scalars[3] = {0};
    for (int i = 0; i < call->operand_count; i++)
        scalars[i] = TEXT(v->out, "%s[lane]", arguments[i]);
    put(v->out, "YOKE_EACH_LANE(%s) %s[lane] = %s;", result, result,
        scalar_node(v->printer, call, scalars));
    return result;
}

const char *vector_call(struct vectoriser *v, const struct expr *call, const char *const *arguments)
{
    const struct isa *isa = v->target->isa;
    const char *name = call->function->name, *type = type_name(call->type), *text;
    bool fits = isa->least_sqrt_bytes && v->lanes * type_bytes(call->type) >= isa->least_sqrt_bytes;
    if (same_text(name, "sqrt") && fits)
        text = TEXT(v->out, "yoke_sqrt_%s(%s)", type, arguments[0]);
    else if (call->function->round_mode && fits && isa->rounds)
        text =
            TEXT(v->out, "yoke_round_%s(%s, %d)", type, arguments[0], call->function->round_mode);
    else if (is_one_of(name, "fabs copysign"))
        text = with_sign(v, call->type, arguments[0], arguments[1]);
    else if (is_one_of(name, "fmin fmax"))
        text =
            extreme(v, call->type, same_text(name, "fmin") ? "<" : ">", arguments[0], arguments[1]);
    else
        text = library_call(v, call, arguments);
    return text ? vector_temporary(v, call->type, text) : lane_by_lane(v, call, arguments);
}
