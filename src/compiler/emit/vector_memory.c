/* Writes loads and stores in lanes. Addresses stay scalar: one for a contiguous vector, and
 * otherwise one for each lane. */
#include "compiler/emit/vector.h"

struct address {
    const struct array *array;
    enum type type;
    struct polynomial offset;
    const char *vectors[MOST_MONOMIALS][MOST_FACTORS]; /* for factors that differ by lane */
};

static struct address *address_of(struct vectoriser *v, const struct array *array,
                                  struct expr *offset, enum type type, struct copy copy)
{
    struct address *address = NEW(v->out->arena, struct address);
    address->array = array;
    address->type = type;
    address->offset = polynomial_of(v->printer->kernel, offset);
    for (int m = 0; m < address->offset.count; m++) {
        for (int f = 0; f < address->offset.monomials[m].count; f++) {
            struct expr *factor = address->offset.monomials[m].factors[f];
            if (factor->variable != v->loop->variable &&
                (expr_varies(&v->variance, factor) & BY_LANE))
                address->vectors[m][f] = vector_value(v, factor, copy);
        }
    }
    return address;
}

static const char *factor_in_lane(struct vectoriser *v, const struct expr *factor,
                                  const char *vector, struct copy copy, int lane)
{
    if (vector && factor->type == TYPE_TRUTH)
        return TEXT(v->out, "(i64)%s", mask_lane(v, vector, lane));
    if (vector)
        return TEXT(v->out, "(i64)%s[%d]", vector, lane);
    if (!factor->variable || factor->variable->kind != VARIABLE_COUNTER)
        return TEXT(v->out, "(i64)%s", row_value(v, factor, copy.row));
    const char *counter = vector_name(v, factor->variable, copy);
    if (factor->variable != v->loop->variable || (!lane && !v->variance.is_packed))
        return counter;
    return TEXT(v->out, "(%s + %s * %s)", counter, lane_distance(v, copy, lane),
                scalar_expr(v->printer, v->loop->step));
}

static const char *element(struct vectoriser *v, const struct address *address, struct copy copy,
                           int lane)
{
    const char *sum = NULL;
    for (int m = 0; m < address->offset.count; m++) {
        const struct monomial *monomial = &address->offset.monomials[m];
        const char *product = scalar_expr(
            v->printer, ir_integer(v->printer->kernel, TYPE_I64, monomial->coefficient));
        for (int f = 0; f < monomial->count; f++)
            product =
                TEXT(v->out, "%s * %s", product,
                     factor_in_lane(v, monomial->factors[f], address->vectors[m][f], copy, lane));
        sum = sum ? TEXT(v->out, "%s + %s", sum, product) : product;
    }
    return scalar_element(v->printer, address->type, address->array,
                          TEXT(v->out, "(%s)", sum ? sum : "0"));
}

static const char *start_of(struct vectoriser *v, const struct address *address, struct copy copy)
{
    return element(v, address, copy, 0) + strlen("*");
}

bool vector_masks_natively(const struct isa *isa, enum type type)
{
    return isa->least_masked_bytes && type_bytes(type) >= isa->least_masked_bytes;
}

/* The arguments that yoke_load_masked and yoke_store_masked share. */
static const char *masked_place(struct vectoriser *v, const struct address *address,
                                struct copy copy)
{
    enum type type = address->type;
    return TEXT(v->out, "%s, %s, %d, %s, %s", vector_type(v, type), vector_carrier(v, type),
                8 * type_bytes(type), start_of(v, address, copy),
                mask_for_width(v, mask_name(v, copy.mask, copy), type));
}

const char *vector_load(struct vectoriser *v, struct expr *load, struct copy copy)
{
    const char *staged = vector_staged(v, load, copy);
    if (staged)
        return staged;
    struct address *address = address_of(v, load->array, load->operands[0], load->type, copy);
    const char *type = vector_type(v, load->type), *mask = mask_name(v, copy.mask, copy),
               *text = NULL;
    if (pattern_of(&v->variance, load->operands[0], load->type) == PATTERN_CONTIGUOUS) {
        const char *start = start_of(v, address, copy);
        text = !copy.mask ? TEXT(v->out, "*(%su *)%s", type, start)
               : vector_masks_natively(v->target->isa, load->type)
                   ? TEXT(v->out, "yoke_load_masked(%s)", masked_place(v, address, copy))
                   : TEXT(v->out, "yoke_load_lanes(%s, %s, %s)", type, start, mask);
        return vector_temporary(v, load->type, text);
    }
    for (int lane = 0; lane < v->lanes; lane++) {
        const char *one = element(v, address, copy, lane);
        if (copy.mask)
            one = TEXT(v->out, "%s ? %s : 0", mask_lane(v, mask, lane), one);
        text = text ? TEXT(v->out, "%s, %s", text, one) : one;
    }
    return vector_temporary(v, load->type, TEXT(v->out, "{%s}", text));
}

void vector_store(struct vectoriser *v, const struct stmt *store, const char *value,
                  struct copy copy)
{
    enum type type = store->value->type;
    struct address *address = address_of(v, store->array, store->offset, type, copy);
    const char *mask = mask_name(v, copy.mask, copy), *start = start_of(v, address, copy);
    if (pattern_of(&v->variance, store->offset, type) != PATTERN_CONTIGUOUS) {
        for (int lane = 0; lane < v->lanes; lane++)
            put(v->out, "%s%s = %s[%d];",
                copy.mask ? TEXT(v->out, "if %s ", mask_lane(v, mask, lane)) : "",
                element(v, address, copy, lane), value, lane);
    } else if (store == v->target->streamed && !copy.mask) {
        put(v->out, "yoke_stream(%s, %s, %s, written);", vector_type(v, type), start, value);
    } else if (!copy.mask) {
        put(v->out, "*(%su *)%s = %s;", vector_type(v, type), start, value);
    } else if (vector_masks_natively(v->target->isa, type)) {
        put(v->out, "yoke_store_masked(%s, %s);", masked_place(v, address, copy), value);
    } else {
        put(v->out, "yoke_store_lanes(%s, %s, %s);", start, mask, value);
    }
}
