#include "compiler/emit/handover.h"

#include "compiler/analysis/shape.h"
#include "compiler/emit/scalar.h"

/* A step is taken in the counter's width, where adding the largest unsigned value steps down. */
void declare_bounds(struct writer *out, const struct header *header, int d)
{
    const char *type = type_c_name(header->type), *sign = header->descends ? "-" : "";
    put(out, "%s yoke_first%d = (%s), yoke_limit%d = (%s);", type, d, header->first, d,
        header->limit);
    put(out, "long yoke_step%d = %s(long)(%s)(%s);", d, header->step_is_negated ? "-" : "",
        type_bytes(header->type) == 8 ? "long" : "int", header->step);
    put(out, "long yoke_count%d = yoke_first%d %s%s yoke_limit%d && %syoke_step%d > 0", d, d,
        header->descends ? ">" : "<", header->inclusive ? "=" : "", d, sign, d);
    put(out,
        "    ? (long)((%s((unsigned long)yoke_limit%d - (unsigned long)yoke_first%d)%s) / "
        "(unsigned long)%syoke_step%d + 1) : 0;",
        sign, d, d, header->inclusive ? "" : " - 1", sign, d);
    put(out,
        "%s yoke_last%d = (%s)((unsigned long)yoke_first%d + (unsigned long)(yoke_count%d - 1) * "
        "(unsigned long)yoke_step%d);",
        type, d, type, d, d, d);
}

const char *counter_at(struct writer *out, const struct site *site, int d, const char *trip)
{
    const char *type = type_c_name(site->headers[d].type);
    return TEXT(out,
                "%s %s = (%s)((unsigned long)yoke_first%d + (unsigned long)%s * (unsigned "
                "long)yoke_step%d);",
                type, site->headers[d].counter, type, d, trip, d);
}

static void pass_value(struct writer *out, const char *slot, const struct variable *variable)
{
    if (variable->type == TYPE_F32)
        put(out, "%s.integer = 0;", slot);
    put(out, "%s.%s = (%s)(%s);", slot, value_member(variable->type),
        type_is_float(variable->type) ? type_c_name(variable->type) : "long", variable->source);
}

void pass_arguments(struct writer *out, const struct site *site)
{
    const struct kernel *kernel = site->kernel;
    for (int i = 0; i < kernel->arrays.count; i++)
        if (!kernel->arrays.items[i]->rows)
            put(out, "yoke_arguments[%d].pointer = (void *)(%s);", i,
                kernel->arrays.items[i]->source);
    for (int i = 0; i < site->shape->scalars.count; i++)
        if (site->shape->scalars.items[i]->source)
            pass_value(out, TEXT(out, "yoke_arguments[%d]", site->shape->scalars.items[i]->slot),
                       site->shape->scalars.items[i]);
}

void announce_arguments(struct writer *out, const struct site *site, const char *place)
{
    for (int i = 0; i < site->shape->scalars.count; i++) {
        const struct variable *scalar = site->shape->scalars.items[i];
        if (scalar->address && *scalar->address == '&' && strchr(scalar->address, '.'))
            put(out, "yoke_reach(%s, %d, 0, %s);", scalar->address, type_bytes(scalar->type),
                place);
    }
}

void pass_sums(struct writer *out, const struct kernel *kernel)
{
    for (int i = 0; i < kernel->sums.count; i++) {
        const struct variable *sum = kernel->sums.items[i];
        if (sum->guard)
            put(out, "yoke_clear_sum(&yoke_call, %d);", i);
        else
            pass_value(out, TEXT(out, "yoke_sums[%d]", i), sum);
    }
}

/* Other threads may be updating a shared one too. */
static void take_sum(struct writer *out, const struct variable *sum, int index)
{
    const char *name = sum->source,
               *part = TEXT(out, "(%s)yoke_sums[%d].%s", type_c_name(sum->type), index,
                            value_member(sum->type));
    if (!sum->guard) {
        put(out, "%s = %s;", name, part);
        return;
    }
    if (sum->reduction == REDUCE_ADD)
        put(out, "if (%s != 0)", part); /* -0.0 + 0 has no sign */
    put(out, "#pragma omp %s", sum->guard);
    if (sum->reduction == REDUCE_MIN || sum->reduction == REDUCE_MAX)
        put(out, "if (%s %s %s || (%d && %s != %s)) %s = %s;", part,
            sum->reduction == REDUCE_MIN ? "<" : ">", name, sum->skips_nan, name, name, name, part);
    else
        put(out, "%s %s= %s;", name, reduction_symbol(sum->reduction), part);
}

void take_results(struct writer *out, const struct site *site, const char *if_last)
{
    const struct kernel *kernel = site->kernel;
    for (int i = 0; i < kernel->sums.count; i++)
        take_sum(out, kernel->sums.items[i], i);
    for (int i = 0; i < site->results.count; i++)
        put(out, "%s%s = yoke_result%d;", if_last, site->results.items[i].name, i);
}

/* After the loop has run as written. A part that is not the last leaves no results to compare. */
void follow_up(struct writer *out, const struct site *site, const char *if_last)
{
    put(out, "if (yoke_call.follow_up) {");
    pass_sums(out, site->kernel);
    for (int i = 0; i < site->results.count; i++)
        put(out, "%syoke_result%d = %s;", if_last, i, site->results.items[i].name);
    put(out, "yoke_follow_up(&yoke_call);");
    put(out, "}");
}

void finish_counters(struct writer *out, const struct site *site)
{
    for (int d = 0; d < site->kernel->dimensions; d++)
        if (site->headers[d].lastprivate)
            put(out, "%s = (%s)((unsigned long)yoke_last%d + (unsigned long)yoke_step%d);",
                site->headers[d].counter, type_c_name(site->headers[d].type), d, d);
}
