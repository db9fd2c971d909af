/* Writes conversions between the types of lanes. */
#include "compiler/emit/vector.h"

const char *vector_carrier(const struct vectoriser *v, enum type type)
{
    int bytes = v->lanes * type_bytes(type);
    return bytes == 4 ? "f32" : bytes == 8 ? "f64" : vector_type(v, type);
}

/* x86's one instruction for a change of width; null if there is none. */
static const char *instruction_for(const struct vectoriser *v, enum type to, enum type from)
{
    static const struct {
        enum type to, from;
        const char *name;
    } REAL[] = {{TYPE_F64, TYPE_F32, "vcvtps2pd"},
                {TYPE_F64, TYPE_I32, "vcvtdq2pd"},
                {TYPE_F32, TYPE_F64, "vcvtpd2ps"},
                {TYPE_I32, TYPE_F64, "vcvttpd2dq"}};
    static const char WIDTHS[] = {[1] = 'b', [2] = 'w', [4] = 'd', [8] = 'q'};
    const struct isa *isa = v->target->isa;
    for (int i = 0; i < COUNT(REAL) && isa->widens; i++)
        if (REAL[i].to == to && REAL[i].from == from)
            return REAL[i].name;
    int source = type_bytes(from), target = type_bytes(to);
    if (type_is_float(to) || type_is_float(from) || source == target ||
        !(target > source ? isa->widens : isa->narrows))
        return NULL;
    const char *extension = target < source ? "" : type_is_signed(from) ? "sx" : "zx";
    return TEXT(v->out, "vpmov%s%c%c", extension, WIDTHS[source], WIDTHS[target]);
}

const char *vector_convert(struct vectoriser *v, enum type to, enum type from, const char *value)
{
    if (to == from)
        return value;
    int source = type_bytes(from), target = type_bytes(to);

    /* Narrow integers go through i32, which cc converts well. */
    if (type_is_float(to) != type_is_float(from) && MIN(source, target) < 4)
        return vector_convert(v, to, TYPE_I32, vector_convert(v, TYPE_I32, from, value));
    const char *instruction = instruction_for(v, to, from);
    if (instruction)
        return vector_temporary(v, to,
                                TEXT(v->out, "yoke_convert(%s, %s, %s, %s, %s, %s)", instruction,
                                     vector_type(v, to), vector_carrier(v, to),
                                     vector_type(v, from), vector_carrier(v, from), value));
    if (v->target->isa->halves && source == 8 && target == 4 && !type_is_float(to) &&
        !type_is_float(from))
        return vector_temporary(v, to,
                                TEXT(v->out, "yoke_low_halves(%s, %s)", vector_type(v, to), value));
    /* gcc converts lane by lane if the width more than doubles or halves. */
    if (target > 2 * source || 2 * target < source) {
        enum type between = type_signed_of_bytes(target > source ? 2 * source : source / 2);
        return vector_convert(v, to, between, vector_convert(v, between, from, value));
    }
    return vector_temporary(
        v, to, TEXT(v->out, "__builtin_convertvector(%s, %s)", value, vector_type(v, to)));
}
