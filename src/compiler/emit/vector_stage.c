/* Writes an inner loop that takes some of its vectors from the thread's workspace, where its first
 * pass puts them. One that outgrows its part of that fills it again for each stretch of trips. See
 * analysis/stage.h. */
#include "compiler/emit/vector.h"

bool vector_stages(const struct vectoriser *v, const struct stmt *loop, int mask)
{
    return loop->stage && !mask && loop->stage->serves_rows == (v->row_loop != NULL);
}

void vector_declare_stages(struct vectoriser *v)
{
    for (int i = 0; i < v->layout->stages; i++)
        put(v->out, "int staged%d = 0;", i);
}

/* Where a load's vector lies among those of one trip; with `index` past the last, their bytes. */
static int place_of(const struct vectoriser *v, int index, int vector)
{
    return (index * v->vectors + vector) * v->target->isa->bytes;
}

static const char *slot(struct vectoriser *v, const struct stage *stage, int index, int vector)
{
    return TEXT(v->out, "*(%su *)(slots + %d)", vector_type(v, stage->loads.items[index]->type),
                place_of(v, index, vector));
}

const char *vector_staged(struct vectoriser *v, const struct expr *load, struct copy copy)
{
    for (int i = 0; v->stage && i < v->stage->loads.count; i++)
        if (expr_equal(v->stage->loads.items[i], load))
            return vector_temporary(v, load->type, slot(v, v->stage, i, copy.vector));
    return NULL;
}

static void open_stretch(struct vectoriser *v, const struct stmt *loop, int part, int trip_bytes)
{
    const char *name = variable_name(v->printer, loop->variable);
    put(v->out, "char *slots = workspace + %d;", loop->stage->number * part);
    put(v->out, "for (u64 %s_trip = %s_from; %s_trip < %s_to; %s_trip++, slots += %d) {", name,
        name, name, name, name, trip_bytes);
    vector_declare_counter(v->printer, loop);
}

void vector_open_stage(struct vectoriser *v, const struct stmt *loop)
{
    const struct stage *stage = loop->stage;
    const char *name = variable_name(v->printer, loop->variable);
    int part = YOKE_WORKSPACE_BYTES / v->layout->stages & -v->target->isa->bytes,
        trip_bytes = place_of(v, stage->loads.count, 0), room = part / trip_bytes;
    put(v->out, "{");
    scalar_own_range(v->printer, loop);
    put(v->out, "for (u64 %s_from = 0; %s_from < %s_trips; %s_from += %d) {", name, name, name,
        name, room);
    put(v->out, "const u64 %s_to = %s_trips - %s_from < %d ? %s_trips : %s_from + %d;", name, name,
        name, room, name, name, room);
    put(v->out, "if (!staged%d) {", stage->number);
    open_stretch(v, loop, part, trip_bytes);
    for (int i = 0; i < stage->loads.count; i++) {
        for (struct copy copy = {0}; copy.vector < v->vectors; copy.vector++) {
            const char *value = vector_load(v, stage->loads.items[i], copy);
            put(v->out, "%s = %s;", slot(v, stage, i, copy.vector), value);
        }
    }
    put(v->out, "}");
    put(v->out, "staged%d = %s_trips <= %d;", stage->number, name, room);
    put(v->out, "}");
    open_stretch(v, loop, part, trip_bytes);
    v->stage = stage;
}

void vector_close_stage(struct vectoriser *v)
{
    v->stage = NULL;
    for (int i = 0; i < 3; i++)
        put(v->out, "}");
}
