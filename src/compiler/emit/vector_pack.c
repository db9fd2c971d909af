/* Runs a loop in batches, so that lanes hold like iterations. A first pass sifts a batch: it runs
 * the light iterations where they lie, and lists the heavy ones in `picks`. Those are sorted by
 * their inner trip counts if that pays, and a second pass runs the whole body on them. The few that
 * are far longer than the rest run as scalars. */
#include "compiler/analysis/exact.h"
#include "compiler/emit/vector.h"

const char *lane_distance(const struct vectoriser *v, struct copy copy, int lane)
{
    return v->variance.is_packed
               ? TEXT(v->out, "(i64)picks[pick + %d]", copy.vector * v->lanes + lane)
               : TEXT(v->out, "%d", lane);
}

/* A slow body has no latency to hide, and fewer lanes wait less for their longest. */
static int packed_vectors(const struct lanes *lanes)
{
    return lanes->packing->is_slow ? 1 : lanes->vectors;
}

static void write_picking(struct vectoriser *v, const char *trip, int heavy)
{
    const struct packing *packing = v->layout->packing;
    struct copy copy = {.mask = heavy};
    const char *mask = mask_name(v, heavy, copy);
    put(v->out, "if (yoke_any(%s)) {", mask);
    vector_list(v, packing->inner, packing->guard ? heavy : 0);
    copy.mask = packing->guard ? heavy : 0;
    const char *trips = packing->trips ? vector_value(v, packing->trips, copy) : NULL;
    for (int lane = 0; lane < v->lanes; lane++) {
        if (trips)
            put(v->out, "keys[picked] = %s[%d];", trips, lane);
        put(v->out, "picks[picked] = %s - batch + %d; picked += %s;", trip, lane,
            mask_lane(v, mask, lane));
    }
    put(v->out, "}");
}

static void write_sifting(struct printer *printer, struct stmt *loop, const char *trip)
{
    const struct packing *packing = loop->lanes->packing;
    put(printer->out, "{");
    struct vectoriser v = vector_start(printer, loop, NULL, 1);
    put(v.out, "for (; batch_end - %s >= %d; %s += %d) {", trip, v.lanes, trip, v.lanes);
    vector_declare(&v);
    vector_list(&v, packing->lead, 0);
    int heavy = vector_narrow(&v, 0, packing->guard);
    write_picking(&v, trip, heavy);
    if (packing->guard) {
        int light = vector_narrow(&v, 0, NULL);
        const char *mask = mask_name(&v, light, (struct copy){0});
        put(v.out, "%s &= ~%s;", mask, mask_name(&v, heavy, (struct copy){0}));
        put(v.out, "if (yoke_any(%s)) {", mask);
        v.skipped = packing->heavy;
        vector_list(&v, loop->body, light);
        put(v.out, "}");
    }
    put(v.out, "}");
    vector_finish(&v);
    put(v.out, "}");
    put(v.out,
        "for (; %s < batch_end; %s++, picked++) picks[picked] = %s - batch, keys[picked] = 0;",
        trip, trip, trip);
}

/* The last vector is filled up with copies of one iteration. Those load and store in step with it,
 * so only a sum could tell, or a store that loads its own address. */
static bool minds_copies(struct kernel *kernel, struct stmt *loop)
{
    access_list all = all_accesses(kernel, loop->body);
    for (int i = 0; i < all.count; i++)
        if (all.items[i].writes && expr_has_op(all.items[i].offset, OP_LOAD))
            return true;
    return loop->lanes->sums.count;
}

static void write_picked(struct printer *printer, struct stmt *loop)
{
    put(printer->out, "if (picked > loners) {");
    struct vectoriser v = vector_start(printer, loop, NULL, packed_vectors(loop->lanes));
    int width = v.lanes * v.vectors;
    v.variance.is_packed = true;
    put(v.out,
        "for (int spare = 0; spare < %d; spare++) picks[picked + spare] = picks[picked - 1];",
        width);
    put(v.out, "for (int pick = loners; pick < picked; pick += %d) {", width);
    vector_declare(&v);
    vector_list(&v, loop->body,
                minds_copies(printer->kernel, loop) ? vector_first(&v, "picked - pick") : 0);
    put(v.out, "}");
    vector_finish(&v);
    put(v.out, "}");
}

/* Which iterations these are depends on the batch, so they must give the same bits as in lanes. */
static void write_loners(struct printer *printer, struct stmt *loop, int width)
{
    int slowness = loop->lanes->packing->is_slow ? width / 2 : loop->lanes->vectors;
    put(printer->out, "loners = pays ? yoke_count_loners(keys, picked, %d, %d) : 0;", width,
        slowness);
    put(printer->out, "for (int pick = 0; pick < loners; pick++) {");
    put(printer->out, "const i64 %s = %s;", variable_name(printer, loop->variable),
        scalar_counter_at(printer, loop, "(batch + picks[pick])"));
    scalar_list(printer, loop->body);
    put(printer->out, "}");
}

void vector_pack(struct printer *printer, struct stmt *loop)
{
    struct writer *out = printer->out;
    const struct packing *packing = loop->lanes->packing;
    const char *name = variable_name(printer, loop->variable), *trip = TEXT(out, "%s_trip", name);
    int width = packed_vectors(loop->lanes) *
                vector_lanes(((struct vector_target *)printer->context)->isa, loop->lanes);
    put(out, "for (int pays = 1; pays && %s_trips - %s > %d;) {", name, trip, width);
    put(out,
        "const u64 batch = %s, batch_end = %s_trips - batch < YOKE_BATCH ? %s_trips : batch + "
        "YOKE_BATCH;",
        trip, name, name);
    put(out, "u16 picks[YOKE_BATCH + %d];", width);
    put(out, "i32 keys[YOKE_BATCH + 1];");
    put(out, "int picked = 0, loners = 0;");
    write_sifting(printer, loop, trip);
    put(out, "pays = %s;",
        packing->trips
            ? TEXT(out, "yoke_sort_picks(picks, keys, picked, %d, %d)", width, packing->least_waste)
            : "0");
    if (packing->trips && !inexact_call(printer->kernel))
        write_loners(printer, loop, width);
    if (packing->guard)
        put(out, "pays |= picked < (batch_end - batch) / 4 * 3;");
    else
        put(out, "if (!pays) { %s = batch; break; }", trip);
    write_picked(printer, loop);
    put(out, "}");
}
