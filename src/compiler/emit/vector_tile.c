/* Cuts two nested loops into register tiles, which go down one strip of columns after another. */
#include "compiler/emit/vector.h"

/* Each strip meets this many rows while it is still in the cache. One that is staged stays longer,
 * and has its copying to repay. */
enum { ROWS_PER_STRIP = 64, ROWS_PER_STAGED_STRIP = 256 };

/* With 32 registers, a staged tile is this wide in either precision. */
enum { WIDEST_TILE = 32 };

static int tile_vectors(const struct isa *isa, const struct lanes *lanes)
{
    if (!lanes->stages)
        return lanes->vectors;
    return isa->has_bit_masks ? WIDEST_TILE / vector_lanes(isa, lanes) : 2;
}

/* Whether the last tiles may move back over their neighbours, and drop what they work out twice.
 * That may be nonsense, since its inputs may have changed, so it must not steer anything. */
static bool may_overlap(struct kernel *kernel, struct stmt *loop)
{
    expr_list exprs = all_exprs(kernel, loop->body);
    for (int i = 0; i < exprs.count; i++)
        if (expr_divides_unsafely(exprs.items[i]) && !exprs.items[i]->stable)
            return false;
    stmt_list stmts = all_stmts(kernel, loop->body);
    for (int i = 0; i < stmts.count; i++)
        if (stmt_is_loop(stmts.items[i]) && types_stored_in(kernel, stmts.items[i]->body))
            return false;
    access_list all = all_accesses(kernel, loop->body);
    for (int i = 0; i < all.count; i++)
        if (!all.items[i].offset->stable)
            return false;
    return !loop->lanes->sums.count;
}

/* The tile at `NAME_next` really starts at `NAME_trip`. */
static void write_tile_start(struct writer *out, const char *name, int size)
{
    put(out, "const u64 %s_trip = %s_next < %s_trips - %d ? %s_next : %s_trips - %d;", name, name,
        name, size, name, name, size);
}

static void write_whole_tiles(struct vectoriser *v, const char *row, const char *column,
                              bool overlaps)
{
    struct writer *out = v->out;
    int width = v->lanes * v->vectors,
        strip = v->layout->stages ? ROWS_PER_STAGED_STRIP : ROWS_PER_STRIP;
    const char *names[] = {row, column};
    for (int i = 0; i < 2; i++) {
        int size = i ? width : v->rows;
        put(out, "%s_tiled = %s_trips - (%d && %s_trips >= %d ? 0 : %s_trips %% %d);", names[i],
            names[i], overlaps, names[i], size, names[i], size);
    }
    put(out, "for (u64 top = 0; top < %s_tiled; top += %d) {", row, strip);
    put(out, "for (u64 %s_next = 0; %s_next < %s_tiled; %s_next += %d) {", column, column, column,
        column, width);
    write_tile_start(out, column, width);
    vector_declare_stages(v);
    if (overlaps) {
        v->fresh_lanes = vector_first(v, TEXT(out, "%s_next - %s_trip", column, column));
        v->stale_rows = TEXT(out, "%s_next - %s_trip", row, row);
        for (struct copy copy = {0}; copy.vector < v->vectors; copy.vector++)
            put(out, "%s = ~%s;", mask_name(v, v->fresh_lanes, copy),
                mask_name(v, v->fresh_lanes, copy));
    }
    put(out, "for (u64 %s_next = top; %s_next < %s_tiled && %s_next < top + %d; %s_next += %d) {",
        row, row, row, row, strip, row, v->rows);
    write_tile_start(out, row, v->rows);
    vector_body(v);
    for (int i = 0; i < 3; i++)
        put(out, "}");
}

void vector_tiles(struct printer *printer, struct stmt *rows)
{
    struct writer *out = printer->out;
    struct stmt *loop = rows->body;
    const struct isa *isa = ((struct vector_target *)printer->context)->isa;
    const char *row = variable_name(printer, rows->variable),
               *column = variable_name(printer, loop->variable);
    scalar_own_range(printer, loop);
    put(out, "u64 %s_tiled, %s_tiled;", row, column);
    put(out, "{");
    struct vectoriser v = vector_start(printer, loop, rows, tile_vectors(isa, loop->lanes));
    write_whole_tiles(&v, row, column, may_overlap(printer->kernel, loop));
    vector_finish(&v);
    put(out, "}");

    put(out, "for (u64 %s_trip = 0; %s_trip < %s_trips; %s_trip++) {", row, row, row, row);
    vector_declare_counter(printer, rows);
    put(out, "u64 %s_trip = %s_trip < %s_tiled ? %s_tiled : 0;", column, row, row, column);
    put(out, "const u64 %s_end = %s_trips;", column, column);
    vector_end(printer, loop);
    put(out, "}");
}
