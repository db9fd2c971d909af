#include "compiler/analysis/layout.h"

#include "compiler/analysis/cost.h"
#include "compiler/analysis/dependence.h"
#include "compiler/analysis/exact.h"
#include "compiler/analysis/hoist.h"
#include "compiler/analysis/liveness.h"
#include "compiler/analysis/packing.h"
#include "compiler/analysis/recurrence.h"
#include "compiler/analysis/reduction.h"
#include "compiler/analysis/stage.h"
#include "compiler/analysis/straighten.h"

enum { TILE_ROWS = 4 };

/* Returns false if the loop carries anything but sums. */
static bool find_sums(struct kernel *kernel, struct stmt *loop, struct lanes *lanes)
{
    struct variable_set assigned = assigned_in(loop->body);
    for (int i = 0; i < kernel->variables.count; i++) {
        struct variable *variable = kernel->variables.items[i];
        if (!loop_carries(loop, &assigned, variable))
            continue;
        enum reduction reduction = variable->reduction;
        if (reduction == REDUCE_NONE && variable->type != TYPE_TRUTH &&
            (!type_is_float(variable->type) || set_has(&loop->reorderable, variable) ||
             kernel->fast_math))
            reduction = reduction_in(loop->body, variable);
        if (reduction != REDUCE_NONE) {
            PUSH(kernel->arena, lanes->sums, {variable, reduction});
        } else if (type_is_float(variable->type) && adds_once(kernel, loop->body, variable)) {
            set_add(&lanes->in_order, variable);
            lanes->has_in_order = true;
        } else {
            return false;
        }
    }
    return true;
}

static bool may_fill_lanes(struct kernel *kernel, struct stmt *loop, struct lanes *lanes)
{
    if (loop->kind != STMT_FOR || !loop->body || list_breaks(loop->body) ||
        (loop->value && loop->step->op != OP_CONSTANT) || !find_sums(kernel, loop, lanes))
        return false;
    if (loop->value && expr_has_op(loop->value, OP_LOAD) &&
        (!lanes->has_in_order || types_stored_in(kernel, loop->body)))
        return false;
    return !predict_dependence(kernel, loop);
}

static bool is_parallel(struct kernel *kernel, struct stmt *loop)
{
    struct lanes lanes = {0};
    return may_fill_lanes(kernel, loop, &lanes) && !lanes.has_in_order;
}

static void clear_lanes(struct kernel *kernel, struct stmt *list)
{
    stmt_list all = all_stmts(kernel, list);
    for (int i = 0; i < all.count; i++)
        all.items[i]->lanes = NULL;
}

/* cc packs bytes and shorts closer than lanes of one width can, so such a loop is left to it. */
static bool suits_cc(struct kernel *kernel, const struct variance *variance)
{
    access_list all = all_accesses(kernel, variance->loop->body);
    bool narrow = false;
    for (int i = 0; i < all.count; i++) {
        enum pattern pattern = pattern_of(variance, all.items[i].offset, all.items[i].type);
        if (pattern == PATTERN_SCATTERED && !all.items[i].offset->stable)
            return false;
        narrow |= pattern != PATTERN_UNIFORM && type_bytes(all.items[i].type) < 4;
    }
    expr_list exprs = all_exprs(kernel, variance->loop->body);
    for (int i = 0; i < exprs.count; i++)
        narrow &= !type_is_float(exprs.items[i]->type);
    return narrow && !variance->diverges && !list_has_loop(variance->loop->body);
}

/* Independent vectors hide the latency of a chain: a sum, or whatever an inner loop carries. */
static int vectors_for(struct kernel *kernel, const struct stmt *loop, const struct lanes *lanes)
{
    int size = all_exprs(kernel, loop->body).count;
    struct variance variance = variance_of(kernel, loop, NULL, lanes);
    if (size <= 200 && has_only_recurrences(kernel, &variance))
        return 3;
    if (list_has_loop(loop->body))
        return size > 600 ? 1 : 2;
    if (size > 60 || lanes->has_in_order)
        return 1;
    return lanes->sums.count == 1 && size < 30 ? 4 : 2;
}

/* Whether each lane walks through a row of its own, once. Rows a power of two apart compete for one
 * set of the cache, which holds about eight: too few to write them as well. */
static bool lanes_walk_rows(struct kernel *kernel, const struct stmt *loop, bool writing)
{
    for (const struct stmt *inner = loop->body; inner; inner = inner->next) {
        access_list all = all_accesses(
            kernel, inner->kind == STMT_FOR && !list_has_loop(inner->body) ? inner->body : NULL);
        for (int i = 0; i < all.count; i++)
            if (all.items[i].writes == writing &&
                !jumps_with(kernel, all.items[i].offset, inner->variable) &&
                expr_uses(all.items[i].offset, inner->variable) &&
                expr_uses(all.items[i].offset, loop->variable) &&
                jumps_with(kernel, all.items[i].offset, loop->variable))
                return true;
    }
    return false;
}

/* In an ordered loop nothing is proved, so only an inner loop that writes nothing, or one under
 * `simd`, may fill lanes. */
static bool may_not_reorder(struct kernel *kernel, struct stmt *loop)
{
    access_list all = all_accesses(kernel, loop->body);
    bool writes = false;
    for (int i = 0; i < all.count; i++)
        writes |= all.items[i].writes;
    return (writes && !loop->is_simd) || loop->dimension >= 0;
}

/* Trips outside the runs are scalar, so straightening must gain enough to risk that. */
static bool prefers_straight(struct kernel *kernel, struct stmt *loop, struct lanes *lanes,
                             double *cost, double otherwise)
{
    struct straight *straight = inexact_call(kernel) ? NULL : straighten(kernel, loop);
    if (!straight)
        return false;
    struct variance variance = variance_of(kernel, &straight->loop, NULL, lanes);
    int widest_bytes;
    double straight_cost = vector_cost(&variance, &widest_bytes);
    if (straight_cost > otherwise / 2)
        return false;
    lanes->straight = straight;
    lanes->widest_bytes = widest_bytes;
    *cost = straight_cost;
    return true;
}

static double choose_in_list(struct kernel *kernel, struct stmt *list);

/* Returns the cost of the best way to run the statement. */
static double choose(struct kernel *kernel, struct stmt *stmt)
{
    double scalar = scalar_cost(kernel, stmt, choose_in_list(kernel, stmt->body),
                                choose_in_list(kernel, stmt->other));
    struct lanes lanes = {.rows = 1};
    if (!may_fill_lanes(kernel, stmt, &lanes) || stmt->step->op != OP_CONSTANT ||
        (kernel->ordered && may_not_reorder(kernel, stmt)))
        return scalar;
    struct variance variance = variance_of(kernel, stmt, NULL, &lanes);
    double vector = vector_cost(&variance, &lanes.widest_bytes);
    bool stays = suits_cc(kernel, &variance);
    if (prefers_straight(kernel, stmt, &lanes, &vector, MIN(vector, scalar)))
        stays = false;
    if (stays)
        return MIN(vector, scalar);
    struct stmt *in_lanes = lanes.straight ? &lanes.straight->loop : stmt;
    if (vector >= scalar || lanes_walk_rows(kernel, in_lanes, true))
        return scalar;
    clear_lanes(kernel, stmt->body);
    lanes.vectors = vectors_for(kernel, in_lanes, &lanes);
    if (lanes_walk_rows(kernel, in_lanes, false)) {
        lanes.vectors = 1;
        lanes.widest_bytes = 8;
    }
    stmt->lanes = in_lanes->lanes = NEW(kernel->arena, struct lanes);
    *stmt->lanes = lanes;
    return vector;
}

static double choose_in_list(struct kernel *kernel, struct stmt *list)
{
    double cost = 0;
    for (; list; list = list->next)
        cost += choose(kernel, list);
    return cost;
}

/* A tile pays when an inner loop loads vectors that all its rows can share. */
static bool rows_share_loads(struct kernel *kernel, const struct variance *variance)
{
    stmt_list stmts = all_stmts(kernel, variance->loop->body);
    for (int s = 0; s < stmts.count; s++) {
        access_list all =
            all_accesses(kernel, stmt_is_loop(stmts.items[s]) ? stmts.items[s]->body : NULL);
        for (int i = 0; i < all.count; i++)
            if (!all.items[i].writes && expr_varies(variance, all.items[i].offset) == BY_LANE)
                return true;
    }
    return false;
}

static void try_tile(struct kernel *kernel, struct stmt *rows)
{
    struct stmt *loop = rows->body;
    if (kernel->ordered || !loop || loop->next || !loop->lanes || loop->lanes->straight ||
        loop->lanes->has_in_order || !is_parallel(kernel, rows) ||
        expr_uses(loop->first, rows->variable) || expr_may_trap(loop->first) ||
        (loop->value && (expr_uses(loop->value, rows->variable) || expr_may_trap(loop->value))) ||
        all_exprs(kernel, loop->body).count > 200)
        return;
    struct variance variance = variance_of(kernel, loop, rows, loop->lanes);
    if (variance.diverges || !rows_share_loads(kernel, &variance))
        return;
    rows->in_tile = true;
    loop->lanes->rows = TILE_ROWS;
}

/* A perfectly nested loop with the same bounds everywhere is as good as one more dimension. */
static void choose_grid(struct kernel *kernel)
{
    struct variable_set counters = assigned_in(kernel->body);
    for (struct stmt *loop = kernel->body; loop && !loop->next; loop = loop->body) {
        if (loop->dimension < 0 &&
            (!is_parallel(kernel, loop) || !loop->value->stable || !loop->first->stable ||
             expr_uses_any(loop->first, &counters) || expr_uses_any(for_limit(loop), &counters)))
            return;
        loop->in_grid = true;
    }
}

void choose_layout(struct kernel *kernel)
{
    choose_in_list(kernel, kernel->body);
    choose_grid(kernel);
    stmt_list all = all_stmts(kernel, kernel->body);
    for (int i = 0; i < all.count; i++)
        try_tile(kernel, all.items[i]);
    hoist_limits(kernel);
    for (int i = 0; i < all.count; i++) {
        struct lanes *lanes = all.items[i]->lanes;
        if (!lanes || lanes->straight)
            continue;
        if (lanes->rows == 1 && !lanes->has_in_order)
            lanes->packing = find_packing(kernel, all.items[i]);
        if (!lanes->packing && !kernel->ordered)
            find_stages(kernel, all.items[i], lanes->rows > 1 ? all.items[i - 1] : NULL);
    }
}

const struct stmt *fastest_in_grid(struct kernel *kernel)
{
    access_list all = all_accesses(kernel, kernel->body);
    const struct stmt *fastest = NULL;
    int least = INT32_MAX;
    for (const struct stmt *loop = kernel->body; loop && loop->in_grid; loop = loop->body) {
        int scattered = 0;
        for (int i = 0; i < all.count; i++)
            scattered += jumps_with(kernel, all.items[i].offset, loop->variable);
        if (scattered <= least) {
            least = scattered;
            fastest = loop;
        }
    }
    return fastest;
}
