/* Writes what depends on the form of a mask: a bit for each lane, or a vector of 0 and -1. Either
 * takes &, |, ^ and ~. */
#include "compiler/emit/vector.h"

static bool in_bits(const struct vectoriser *v)
{
    return v->target->isa->has_bit_masks;
}

static enum type lane_type(const struct vectoriser *v)
{
    return type_signed_of_bytes(v->layout->widest_bytes);
}

const char *mask_type(const struct vectoriser *v)
{
    return in_bits(v) ? TEXT(v->out, "u%d", v->lanes) : vector_type(v, lane_type(v));
}

/* Paths never part inside a tile, so masks have no rows. */
const char *mask_name(const struct vectoriser *v, int mask, struct copy copy)
{
    return TEXT(v->out, "mask%d_%d", mask, copy.vector);
}

const char *mask_lane(const struct vectoriser *v, const char *mask, int lane)
{
    return TEXT(v->out, in_bits(v) ? "(%s >> %d & 1)" : "(-%s[%d])", mask, lane);
}

const char *mask_repeated(struct vectoriser *v, const char *truth)
{
    const char *all = TEXT(v->out, "-(%s)%s", type_name(lane_type(v)), truth);
    return in_bits(v) ? vector_temporary(v, TYPE_TRUTH, all)
                      : vector_repeated(v, lane_type(v), all);
}

const char *mask_first(struct vectoriser *v, const char *count)
{
    const char *within = TEXT(v->out, "yoke_within(%s, %d)", count, v->lanes), *numbers = "0";
    if (in_bits(v))
        return vector_temporary(v, TYPE_TRUTH, TEXT(v->out, "(1U << %s) - 1", within));
    for (int lane = 1; lane < v->lanes; lane++)
        numbers = TEXT(v->out, "%s, %d", numbers, lane);
    return mask_compare(v, OP_LESS, lane_type(v),
                        vector_temporary(v, lane_type(v), TEXT(v->out, "{%s}", numbers)),
                        vector_repeated(v, lane_type(v), within));
}

/* As AVX-512's builtins name a vector: the kind of its lanes, and its bits. */
static const char *builtin_kind(const struct vectoriser *v, enum type type)
{
    static const char *const KINDS[2][2] = {{"d", "q"}, {"ps", "pd"}};
    return TEXT(v->out, "%s, %d", KINDS[type_is_float(type)][type_bytes(type) == 8],
                8 * type_bytes(type) * v->lanes);
}

static const char *compare_to_bits(struct vectoriser *v, enum op op, enum type type,
                                   const char *left, const char *right)
{
    static const char *const TESTS[] = {[OP_LESS] = "LESS",
                                        [OP_LESS_EQUAL] = "LESS_EQUAL",
                                        [OP_EQUAL] = "EQUAL",
                                        [OP_NOT_EQUAL] = "NOT_EQUAL"};
    if (type_bytes(type) < 4) {
        left = vector_convert(v, TYPE_I32, type, left);
        right = vector_convert(v, TYPE_I32, type, right);
        type = TYPE_I32;
    }
    bool rounds = type_is_float(type) && type_bytes(type) == v->layout->widest_bytes;
    return vector_temporary(v, TYPE_TRUTH,
                            TEXT(v->out, "yoke_compare(%s, %s, %s, %s, YOKE_%s, -1%s)",
                                 type == TYPE_U32 || type == TYPE_U64 ? "ucmp" : "cmp",
                                 builtin_kind(v, type), left, right, TESTS[op],
                                 rounds ? ", YOKE_USUAL_ROUNDING" : ""));
}

const char *mask_compare(struct vectoriser *v, enum op op, enum type type, const char *left,
                         const char *right)
{
    if (type == TYPE_TRUTH) {
        static const char *const FORMS[][2] = {[OP_LESS] = {"~", "&"},
                                               [OP_LESS_EQUAL] = {"~", "|"},
                                               [OP_EQUAL] = {"~", "^"},
                                               [OP_NOT_EQUAL] = {"", "^"}};
        return vector_temporary(
            v, type, TEXT(v->out, "%s%s %s %s", FORMS[op][0], left, FORMS[op][1], right));
    }
    if (in_bits(v))
        return compare_to_bits(v, op, type, left, right);
    enum type own = type_signed_of_bytes(type_bytes(type));
    const char *text =
        TEXT(v->out, "(%s)(%s %s %s)", vector_type(v, own), left, op_symbol(op), right);
    return vector_convert(v, lane_type(v), own, vector_temporary(v, own, text));
}

const char *mask_for_width(struct vectoriser *v, const char *mask, enum type type)
{
    return in_bits(v)
               ? mask
               : vector_convert(v, type_signed_of_bytes(type_bytes(type)), lane_type(v), mask);
}

const char *mask_blend(struct vectoriser *v, enum type type, const char *mask, const char *yes,
                       const char *no)
{
    if (type == TYPE_TRUTH)
        return vector_temporary(v, type,
                                TEXT(v->out, "(%s & %s) | (~%s & %s)", mask, yes, mask, no));
    int bytes = type_bytes(type);
    if (in_bits(v) && bytes >= 4)
        return vector_temporary(
            v, type,
            TEXT(v->out, "yoke_select(%s, %s, %s, %s)", builtin_kind(v, type), mask, yes, no));
    if (in_bits(v))
        mask = vector_convert(v, type_signed_of_bytes(bytes), TYPE_I32,
                              mask_blend(v, TYPE_I32, mask, vector_repeated(v, TYPE_I32, "-1"),
                                         vector_repeated(v, TYPE_I32, "0")));
    mask = mask_for_width(v, mask, type);
    bool native = v->target->isa->blends && bytes >= 4 && bytes * v->lanes >= 16;
    return vector_temporary(
        v, type, TEXT(v->out, "yoke_blend%s(%s, %s, %s)", native ? "" : "_bits", mask, yes, no));
}

const char *mask_as_number(struct vectoriser *v, enum type type, const char *mask)
{
    enum type whole = type_bytes(type) == 8 && !type_is_float(type) ? TYPE_I64 : TYPE_I32;
    const char *ones =
        in_bits(v)
            ? mask_blend(v, whole, mask, vector_repeated(v, whole, "1"),
                         vector_repeated(v, whole, "0"))
            : vector_temporary(v, whole, TEXT(v->out, "-%s", mask_for_width(v, mask, whole)));
    return vector_convert(v, type, whole, ones);
}

struct variable_set mask_widened(const struct vectoriser *v)
{
    struct variable_set widened = {0};
    if (in_bits(v) || lane_type(v) != TYPE_I64)
        return widened;
    stmt_list all = all_stmts(v->printer->kernel, v->loop->body);
    for (int i = 0; i < all.count; i++) {
        if (stmt_is_loop(all.items[i])) {
            struct variable_set assigned = assigned_in(all.items[i]->body);
            set_join(&widened, &assigned);
        }
    }
    for (int i = 0; i < all.count; i++) {
        const struct stmt *stmt = all.items[i];
        if (stmt->variable && (stmt->kind != STMT_ASSIGN || stmt->variable->type != TYPE_I32 ||
                               (expr_varies(&v->variance, stmt->value) & BY_LANE)))
            set_remove(&widened, stmt->variable);
    }
    for (int i = 0; i < v->layout->sums.count; i++)
        set_remove(&widened, v->layout->sums.items[i].variable);
    return widened;
}
