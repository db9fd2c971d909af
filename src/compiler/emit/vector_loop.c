/* Cuts a loop's iterations into interleaved vectors, and the ends that fill none. */
#include "compiler/emit/vector.h"
#include "compiler/ir/math.h"

enum { LEAST_ALIGNED_VECTORS = 16, MOST_ALIGNED_NODES = 300, MOST_UNROLLED_NODES = 20 };

int vector_lanes(const struct isa *isa, const struct lanes *lanes)
{
    return isa->bytes / lanes->widest_bytes;
}

struct vectoriser vector_start(struct printer *printer, const struct stmt *loop,
                               const struct stmt *row_loop, int vectors)
{
    const struct vector_target *target = printer->context;
    struct vectoriser v = {.printer = printer,
                           .out = printer->out,
                           .target = target,
                           .loop = loop,
                           .row_loop = row_loop,
                           .layout = loop->lanes,
                           .variance = variance_of(printer->kernel, loop, row_loop, loop->lanes),
                           .lanes = vector_lanes(target->isa, loop->lanes),
                           .rows = row_loop ? loop->lanes->rows : 1,
                           .vectors = vectors};
    v.widened = mask_widened(&v);
    for (int i = 0; i < v.layout->sums.count; i++) {
        struct lane_sum sum = v.layout->sums.items[i];
        struct expr *identity = reduction_identity(printer->kernel, sum.reduction, sum.variable);
        EACH_COPY (&v, copy, 0) {
            const char *lanes = vector_value(&v, identity, copy);
            put(v.out, "%s %s = %s;", vector_type(&v, sum.variable->type),
                vector_name(&v, sum.variable, copy), lanes);
        }
    }
    return v;
}

void vector_finish(struct vectoriser *v)
{
    struct kernel *kernel = v->printer->kernel;
    for (int i = 0; i < v->layout->sums.count; i++) {
        struct lane_sum sum = v->layout->sums.items[i];
        struct variable *part = NEW(kernel->arena, struct variable);
        *part = (struct variable){.id = MAX_VARIABLES, .name = "part", .type = sum.variable->type};
        struct expr *merged = reduction_merge(
            kernel, sum.reduction, ir_variable(kernel, sum.variable), ir_variable(kernel, part));
        EACH_COPY (v, copy, 0) {
            const char *lanes = vector_name(v, sum.variable, copy);
            put(v->out, "YOKE_EACH_LANE(%s) {", lanes);
            put(v->out, "%s %s = %s[lane];", type_name(part->type), variable_name(v->printer, part),
                lanes);
            put(v->out, "%s = %s;", variable_name(v->printer, sum.variable),
                scalar_expr(v->printer, merged));
            put(v->out, "}");
        }
    }
}

static void write_vectors(struct printer *printer, const struct stmt *loop, int vectors)
{
    const char *name = variable_name(printer, loop->variable);
    int width =
        vectors * vector_lanes(((struct vector_target *)printer->context)->isa, loop->lanes);
    put(printer->out, "if (%s_end - %s_trip >= %d) {", name, name, width);
    struct vectoriser v = vector_start(printer, loop, NULL, vectors);
    vector_declare_invariants(&v);
    put(v.out, "for (; %s_trip <= %s_end - %d; %s_trip += %d) {", name, name, width, name, width);
    vector_body(&v);
    put(v.out, "}");
    vector_finish(&v);
    put(v.out, "}");
}

/* The store to align, in a body that is short enough for memory to be its limit. Where results
 * depend on which iterations share a vector, they must not also depend on an address. */
static const struct stmt *store_to_align(struct kernel *kernel, struct stmt *loop)
{
    expr_list all = all_exprs(kernel, loop->body);
    bool suits =
        !loop->lanes->sums.count && !list_has_loop(loop->body) && all.count <= MOST_ALIGNED_NODES;
    for (int i = 0; i < all.count; i++)
        suits &= all.items[i]->op != OP_CALL || all.items[i]->function->exact;
    struct variance variance = variance_of(kernel, loop, NULL, loop->lanes);
    for (const struct stmt *stmt = loop->body; stmt && suits; stmt = stmt->next)
        if (stmt->kind == STMT_STORE && stmt->offset->stable &&
            pattern_of(&variance, stmt->offset, stmt->value->type) == PATTERN_CONTIGUOUS)
            return stmt;
    return NULL;
}

void vector_declare_counter(struct printer *printer, const struct stmt *loop)
{
    const char *name = variable_name(printer, loop->variable);
    put(printer->out, "const i64 %s = %s;", name,
        scalar_counter_at(printer, loop, TEXT(printer->out, "%s_trip", name)));
}

/* Whether the trips that fill no vector can run as one under a mask, at about its usual cost. On
 * AMD's processors, a masked store of AVX2 costs more than a few short scalar trips. */
static bool masks_its_ends(struct printer *printer, struct stmt *loop)
{
    const struct isa *isa = ((struct vector_target *)printer->context)->isa;
    struct variance variance = variance_of(printer->kernel, loop, NULL, loop->lanes);
    access_list all = all_accesses(printer->kernel, loop->body);
    for (int i = 0; i < all.count; i++) {
        enum pattern pattern = pattern_of(&variance, all.items[i].offset, all.items[i].type);
        if (pattern == PATTERN_SCATTERED ||
            (pattern == PATTERN_CONTIGUOUS && !vector_masks_natively(isa, all.items[i].type)))
            return false;
    }
    return isa->has_bit_masks ||
           (isa->least_masked_bytes && !store_to_align(printer->kernel, loop));
}

void vector_end(struct printer *printer, struct stmt *loop)
{
    const char *name = variable_name(printer, loop->variable);
    put(printer->out, "if (%s_trip < %s_end) {", name, name);
    if (masks_its_ends(printer, loop)) {
        struct vectoriser v = vector_start(printer, loop, NULL, 1);
        put(v.out, "for (; %s_trip < %s_end; %s_trip += %d) {", name, name, name, v.lanes);
        vector_declare(&v);
        vector_list(&v, loop->body, vector_first(&v, TEXT(v.out, "%s_end - %s_trip", name, name)));
        put(v.out, "}");
        vector_finish(&v);
        put(v.out, "%s_trip = %s_end;", name, name);
    } else {
        if (loop->lanes->vectors > 1 || loop->lanes->rows > 1)
            write_vectors(printer, loop, 1);
        put(printer->out, "for (; %s_trip < %s_end; %s_trip++) {", name, name, name);
        vector_declare_counter(printer, loop);
        scalar_list(printer, loop->body);
        put(printer->out, "}");
    }
    put(printer->out, "}");
}

/* A wide store that straddles two cache lines slows a stream by about a tenth. So this brings
 * `NAME_end` forward to the first trip whose store is aligned. */
static void write_aligning_end(struct printer *printer, struct stmt *loop, const struct stmt *store)
{
    const struct isa *isa = ((struct vector_target *)printer->context)->isa;
    const char *name = variable_name(printer, loop->variable);
    int lanes = vector_lanes(isa, loop->lanes), bytes = type_bytes(store->value->type);
    put(printer->out, "if (%s_trips - %s_trip >= %d) {", name, name, LEAST_ALIGNED_VECTORS * lanes);
    vector_declare_counter(printer, loop);
    put(printer->out, "const u64 early = -(u64)(%s + %s) %% %d / %d;",
        array_name(printer, store->array), scalar_expr(printer, store->offset), lanes * bytes,
        bytes);
    put(printer->out, "if (early) %s_end = %s_trip + early;", name, name);
    put(printer->out, "}");
}

/* Bypassing the cache spares reading each line before it is written, unless the loop reads it
 * anyway. Only a whole register can go that way. */
static bool may_stream(struct kernel *kernel, const struct stmt *loop, const struct stmt *store)
{
    access_list all = all_accesses(kernel, kernel->body);
    for (int i = 0; i < all.count; i++)
        if (all.items[i].array == store->array &&
            (!all.items[i].writes || all.items[i].stmt != store))
            return false;
    return type_bytes(store->value->type) == loop->lanes->widest_bytes;
}

void vector_trips(struct printer *printer, struct stmt *loop)
{
    struct vector_target *target = printer->context;
    const struct stmt *store = target->isa->streams ? store_to_align(printer->kernel, loop) : NULL;
    const char *name = variable_name(printer, loop->variable);
    target->streamed = store && may_stream(printer->kernel, loop, store) ? store : NULL;
    if (target->streamed)
        put(printer->out, "written += (%s_trips - %s_trip) * %d;", name, name,
            type_bytes(store->value->type));
    put(printer->out, store ? "while (%s_trip < %s_trips) {" : "if (%s_trip < %s_trips) {", name,
        name);
    put(printer->out, "u64 %s_end = %s_trips;", name, name);
    if (store)
        write_aligning_end(printer, loop, store);
    write_vectors(printer, loop, loop->lanes->vectors);
    vector_end(printer, loop);
    put(printer->out, "}");
}

/* Where packing stops paying, it is tried again a few batches on. */
static void write_packed(struct printer *printer, struct stmt *loop)
{
    const char *name = variable_name(printer, loop->variable);
    put(printer->out, "for (const u64 %s_all = %s_trips; %s_trip < %s_all;) {", name, name, name,
        name);
    vector_pack(printer, loop);
    put(printer->out, "{");
    put(printer->out,
        "const u64 %s_trips = %s_all - %s_trip > 3 * YOKE_BATCH ? %s_trip + 3 * YOKE_BATCH : "
        "%s_all;",
        name, name, name, name, name);
    vector_trips(printer, loop);
    put(printer->out, "}");
    put(printer->out, "}");
}

/* As over a row of a sparse matrix, where the loop's own instructions are a third of all. */
static bool is_short_list(struct kernel *kernel, struct stmt *loop)
{
    return loop->kind == STMT_FOR && loop->value && !loop->first->stable && loop->body &&
           !loop->body->next && loop->body->kind == STMT_ASSIGN &&
           all_exprs(kernel, loop->body).count <= MOST_UNROLLED_NODES;
}

bool vector_override(struct printer *printer, struct stmt *stmt)
{
    if (!stmt->lanes && !stmt->in_tile) {
        if (is_short_list(printer->kernel, stmt))
            put(printer->out, "_Pragma(\"GCC unroll 2\")");
        return false;
    }
    put(printer->out, "{");
    scalar_own_range(printer, stmt);
    if (stmt->in_tile) {
        vector_tiles(printer, stmt);
    } else {
        put(printer->out, "u64 %s_trip = 0;", variable_name(printer, stmt->variable));
        (stmt->lanes->straight  ? vector_runs
         : stmt->lanes->packing ? write_packed
                                : vector_trips)(printer, stmt);
    }
    put(printer->out, "}");
    return true;
}
