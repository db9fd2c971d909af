#include "compiler/analysis/cost.h"

#include "compiler/analysis/liveness.h"
#include "compiler/ir/math.h"

enum { VECTOR_BYTES = 32, CACHE_LINE_BYTES = 64, UNKNOWN_TRIPS = 64, WINDOW_TRIPS = 3 };

/* A chain of floating-point operations idles the processor for about this many instructions. */
static const double CHAIN_COST = 10, MISS_COST = 4, DIVERGENCE_FACTOR = 1.3;

/* Moving one lane in or out of a vector, which only one or two of the processor's ports can do. */
static const double SCATTERED_COST = 2.5, DIVERGENT_WASTE = 2;

/* A sum that keeps its order is often over a short list, whose last trips are scalar anyway. So
 * lanes must save this much of each trip. */
static const double IN_ORDER_MARGIN = 14;

/* A vector's cost is `fixed + lanes * per_lane`. With no variance, all is scalar and fixed. */
struct meter {
    const struct variance *variance;
    double fixed, per_lane;
    double waste; /* lanes that do the work of `per_lane`, for each one that needs it */
    int widest_bytes;
    bool has_chain;
};

bool jumps_with(const struct kernel *kernel, struct expr *offset, const struct variable *counter)
{
    struct polynomial polynomial = polynomial_of(kernel, offset), stride;
    if (!polynomial_stride(&polynomial, counter, &stride))
        return true;
    int64_t bytes = stride.count ? stride.monomials[0].coefficient : 0;
    return stride.count > 1 || (stride.count && stride.monomials[0].count) ||
           bytes >= CACHE_LINE_BYTES || bytes <= -CACHE_LINE_BYTES;
}

/* One that goes from -r to r is most likely a filter's window. */
static double trips_of(const struct kernel *kernel, const struct stmt *loop)
{
    if (loop->trips || !loop->value)
        return loop->trips ? (double)MIN(loop->trips, 4L * UNKNOWN_TRIPS) : UNKNOWN_TRIPS;
    struct polynomial ends = polynomial_of(kernel, loop->first),
                      limit = polynomial_of(kernel, for_limit(loop));
    bool is_window = ends.count && polynomial_add(&ends, &limit, 1) &&
                     (!ends.count || (ends.count == 1 && !ends.monomials[0].count));
    return is_window ? WINDOW_TRIPS : UNKNOWN_TRIPS;
}

static void measure_expr(struct meter *meter, struct expr *expr, double times);

static void measure_access(struct meter *meter, struct expr *offset, enum type type, double times)
{
    const struct variance *variance = meter->variance;
    if (!variance) {
        if (!offset->stable)
            measure_expr(meter, offset, times / 2);
        meter->fixed += times;
        return;
    }
    struct polynomial polynomial = polynomial_of(variance->kernel, offset);
    for (int m = 0; m < polynomial.count; m++) {
        for (int f = 0; f < polynomial.monomials[m].count; f++) {
            struct expr *factor = polynomial.monomials[m].factors[f];
            bool is_hoisted = factor->stable && !expr_varies(variance, factor);
            if (!is_hoisted && factor->variable != variance->loop->variable)
                measure_expr(meter, factor, times);
        }
    }
    if (pattern_of(variance, offset, type) == PATTERN_SCATTERED)
        meter->per_lane += SCATTERED_COST * times * meter->waste;
    else
        meter->fixed += times;
}

static void measure_expr(struct meter *meter, struct expr *expr, double times)
{
    bool in_lanes = meter->variance && (expr_varies(meter->variance, expr) & BY_LANE);
    if (in_lanes && expr->type != TYPE_TRUTH)
        meter->widest_bytes = MAX(meter->widest_bytes, type_bytes(expr->type));
    if (expr->op == OP_LOAD) {
        measure_access(meter, expr->operands[0], expr->type, times);
        return;
    }
    for (int i = 0; i < expr->operand_count; i++)
        measure_expr(meter, expr->operands[i], times);

    double cost = expr->op == OP_DIVIDE || expr->op == OP_REMAINDER ? 10 : expr->operand_count > 0;
    bool lane_by_lane = expr_divides_unsafely(expr);
    if (expr->op == OP_CALL) {
        const char *name = expr->function->name;
        bool simple = is_one_of(name, "fabs fmin fmax copysign") || expr->function->round_mode;
        cost = simple ? 2 : same_text(name, "sqrt") ? 12 : 40;
        lane_by_lane = cost > 12 && !expr->function->mvec_glibc;
    }
    if (expr->op == OP_MULTIPLY && in_lanes && type_bytes(expr->type) == 8 &&
        !type_is_float(expr->type))
        cost = 7; /* before AVX-512 it is built from 32-bit products */
    if (in_lanes && lane_by_lane)
        meter->per_lane += (cost + SCATTERED_COST) * times * meter->waste;
    else
        meter->fixed += cost * times;
}

static void measure_own(struct meter *meter, const struct stmt *stmt, double times)
{
    if (stmt->kind == STMT_STORE)
        measure_access(meter, stmt->offset, stmt->value->type, times);
    if (stmt->value)
        measure_expr(meter, stmt->value, times);
    if (meter->variance && stmt->variable && set_has(&meter->variance->in_order, stmt->variable)) {
        meter->per_lane += times;
        meter->has_chain = true;
    }
    if (stmt->kind == STMT_FOR && meter->variance) {
        measure_expr(meter, stmt->first, 0);
        measure_expr(meter, stmt->step, 0);
    }
    if (meter->variance && stmt->variable && stmt->variable->type != TYPE_TRUTH &&
        variable_varies(meter->variance, stmt->variable))
        meter->widest_bytes = MAX(meter->widest_bytes, type_bytes(stmt->variable->type));
    if (meter->variance && stmt->kind == STMT_STORE)
        meter->widest_bytes = MAX(meter->widest_bytes, type_bytes(stmt->value->type));
}

static int count_misses(const struct kernel *kernel, const struct stmt *loop)
{
    if (loop->kind != STMT_FOR || list_has_loop(loop->body))
        return 0;
    access_list all = all_accesses((struct kernel *)kernel, loop->body);
    int misses = 0;
    for (int i = 0; i < all.count; i++)
        misses += jumps_with(kernel, all.items[i].offset, loop->variable);
    return misses;
}

static void measure_list(struct meter *meter, const struct stmt *list, double times)
{
    for (; list; list = list->next) {
        double inner = stmt_is_loop(list) ? times * trips_of(meter->variance->kernel, list) : times;
        double waste = meter->waste;
        if (stmt_diverges(meter->variance, list)) {
            meter->waste = stmt_is_loop(list) ? DIVERGENT_WASTE : waste;
            inner *= stmt_is_loop(list) ? DIVERGENCE_FACTOR : 1;
            meter->fixed += 2 * inner;
        }
        meter->fixed += MISS_COST * inner * count_misses(meter->variance->kernel, list);
        measure_own(meter, list, inner);
        measure_list(meter, list->body, inner);
        measure_list(meter, list->other, inner);
        meter->waste = waste;
    }
}

double vector_cost(const struct variance *variance, int *widest_bytes)
{
    const struct stmt *loop = variance->loop;
    struct meter meter = {.variance = variance, .fixed = 1, .waste = 1, .widest_bytes = 4};
    measure_list(&meter, loop->body, 1);
    meter.per_lane += MISS_COST * count_misses(variance->kernel, loop);
    *widest_bytes = meter.widest_bytes;
    int lanes = VECTOR_BYTES / meter.widest_bytes;
    double trips = trips_of(variance->kernel, loop);
    if (trips < lanes)
        return 1e300;
    double trip = meter.fixed / lanes + meter.per_lane;
    return trips * (meter.has_chain ? IN_ORDER_MARGIN + MAX(trip, CHAIN_COST) : trip);
}

double lane_cost(const struct variance *variance, const struct stmt *list)
{
    struct meter meter = {.variance = variance, .fixed = 1, .waste = 1};
    measure_list(&meter, list, 1);
    return meter.fixed * variance->loop->lanes->widest_bytes / VECTOR_BYTES + meter.per_lane;
}

static bool has_chain(struct kernel *kernel, const struct stmt *loop)
{
    struct variable_set assigned = assigned_in(loop->body);
    for (int i = 0; i < kernel->variables.count; i++)
        if (type_is_float(kernel->variables.items[i]->type) &&
            loop_carries(loop, &assigned, kernel->variables.items[i]))
            return true;
    return false;
}

double scalar_cost(struct kernel *kernel, const struct stmt *stmt, double body, double other)
{
    struct meter meter = {0};
    measure_own(&meter, stmt, 1);
    if (!stmt_is_loop(stmt)) /* an IF takes one side, and may be mispredicted */
        return meter.fixed + (stmt->kind == STMT_IF ? 2 + 0.6 * (body + other) : 0);
    double pass = meter.fixed + body + 1 + MISS_COST * count_misses(kernel, stmt);
    return trips_of(kernel, stmt) * (has_chain(kernel, stmt) ? MAX(pass, CHAIN_COST) : pass);
}
