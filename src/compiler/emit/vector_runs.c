/* Cuts a loop's trips into runs: long ones in which its straightened twin holds, and those between,
 * which run as scalars. See analysis/straighten.h. */
#include "compiler/emit/vector.h"

static void write_premise(struct printer *printer, const struct premise *premise)
{
    struct writer *out = printer->out;
    const char *span = TEXT(out, "&run, %s, %s, %ld", scalar_expr(printer, premise->low),
                            scalar_expr(printer, premise->high), premise->slope);
    if (premise->kind == PREMISE_WITHIN) {
        put(out, "yoke_keep_within(%s, %ldL, %ldL);", span, premise->least, premise->most);
        return;
    }
    if (premise->kind == PREMISE_NOT_ZERO) {
        put(out, "yoke_keep_from_zero(%s);", span);
        return;
    }
    const char *divisor = scalar_expr(printer, premise->divisor),
               *quotient = variable_name(printer, premise->quotient);
    if (premise->kind == PREMISE_HIGH_BITS)
        put(out, "if (%s & (%s - 1)) run = 0;", divisor, divisor);
    put(out, "const i64 %s = yoke_keep_quotient(%s, %s);", quotient, span, divisor);
    if (premise->multiple)
        put(out, "const i64 %s = %s * %s;", variable_name(printer, premise->multiple), quotient,
            divisor);
}

/* Each failure doubles the scalar trips before the next try, so a loop that never straightens
 * loses nothing. */
void vector_runs(struct printer *printer, struct stmt *loop)
{
    struct writer *out = printer->out;
    struct straight *straight = loop->lanes->straight;
    const char *name = variable_name(printer, loop->variable);
    put(out, "for (u64 detour = 1; %s_trip < %s_trips;) {", name, name);
    put(out, "u64 run = %s_trips - %s_trip;", name, name);
    vector_declare_counter(printer, loop);
    for (int i = 0; i < straight->premises.count; i++)
        write_premise(printer, &straight->premises.items[i]);
    put(out, "if (run >= YOKE_LEAST_RUN) {");
    put(out, "const u64 %s_trips = %s_trip + run;", name, name);
    vector_trips(printer, &straight->loop);
    put(out, "detour = 1;");
    put(out, "continue;");
    put(out, "}");
    put(out, "for (u64 left = detour; left && %s_trip < %s_trips; left--, %s_trip++) {", name, name,
        name);
    vector_declare_counter(printer, loop);
    scalar_list(printer, loop->body);
    put(out, "}");
    put(out, "detour *= 2;");
    put(out, "}");
}
