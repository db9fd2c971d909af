#include "compiler/analysis/analyse.h"

#include "compiler/analysis/closed.h"
#include "compiler/analysis/counted.h"
#include "compiler/analysis/exact.h"
#include "compiler/analysis/fatal.h"
#include "compiler/analysis/layout.h"
#include "compiler/analysis/liveness.h"
#include "compiler/analysis/order.h"
#include "compiler/analysis/polynomial.h"
#include "compiler/analysis/promote.h"
#include "compiler/analysis/reduction.h"
#include "compiler/analysis/shape.h"

/* OpenCL promises a kernel 1,024 bytes of parameters, and the block takes some of them. */
enum { MOST_GPU_WORDS = 128 - 2 * YOKE_MAX_DIMENSIONS - 1 };

static int loop_depth(const struct stmt *list)
{
    int deepest = 0;
    for (; list; list = list->next) {
        int body = loop_depth(list->body) + stmt_is_loop(list), other = loop_depth(list->other);
        deepest = MAX(deepest, MAX(body, other));
    }
    return deepest;
}

static bool is_updated_by_call(struct kernel *kernel, const struct variable *sum)
{
    expr_list all = all_exprs(kernel, kernel->body);
    for (int i = 0; i < all.count; i++)
        if (all.items[i]->op == OP_CALL && expr_uses(all.items[i], sum))
            return true;
    return false;
}

/* Each of these returns why the loop stays on the host, or null. */

static const char *check_scalars(struct kernel *kernel)
{
    for (int i = 0; i < kernel->sums.count; i++) {
        struct variable *sum = kernel->sums.items[i];
        if (sum->unless_reduced &&
            (sum->reduction = reduction_in(kernel->body, sum)) == REDUCE_NONE)
            return sum->unless_reduced;
        if (!only_reduces(kernel->body, sum, sum->reduction))
            return arena_format(kernel->arena,
                                "it does more with '%s' than its reduction's operator does",
                                sum->name);
        sum->skips_nan = (sum->reduction == REDUCE_MIN || sum->reduction == REDUCE_MAX) &&
                         is_updated_by_call(kernel, sum);
    }
    for (int i = 0; i < kernel->variables.count; i++) {
        const struct variable *variable = kernel->variables.items[i];
        if (variable->kind == VARIABLE_LOCAL && variable->reduction == REDUCE_NONE &&
            set_has(&kernel->body->live_before, variable))
            return arena_format(kernel->arena,
                                "'%s' may carry a value from one iteration to the next",
                                variable->name);
    }
    return NULL;
}

static const char *check_memory(struct site *site)
{
    struct kernel *kernel = site->kernel;
    const char *reason = check_fatal_paths(kernel);
    if (reason || (reason = choose_order(site)))
        return reason;
    access_list all = all_accesses(kernel, kernel->body);
    for (int i = 0; i < all.count; i++)
        for (int a = 0; a < kernel->arrays.count && all.items[i].writes; a++)
            if (kernel->arrays.items[a]->rows &&
                kernel->arrays.items[a]->rows->holder == all.items[i].array &&
                all.items[i].type == TYPE_U8)
                return arena_format(kernel->arena, "it may overwrite the pointers in '%s'",
                                    all.items[i].array->name);

    return NULL;
}

static const char *prepare(struct site *site)
{
    struct kernel *kernel = site->kernel;
    if (loop_depth(kernel->body) > YOKE_MAX_DEPTH)
        return arena_format(kernel->arena, "its loops nest more than %d deep", YOKE_MAX_DEPTH);
    find_counted_loops(kernel);
    if (kernel_is_too_large(kernel))
        return arena_format(kernel->arena, "it has more than %d variables", MAX_VARIABLES);
    prune(kernel);
    const char *reason = check_scalars(kernel);
    if (reason)
        return reason;

    if (kernel->exact && !make_sums_exact(kernel))
        return "with those for its exact sums, it has too many arrays or variables";
    find_closed_forms(kernel);
    site->shape = shape_of(kernel);
    if (site->shape->too_large)
        return arena_format(
            kernel->arena,
            "it has more than %d accesses, branches or arguments, or subscripts too long to follow",
            YOKE_MAX_ACCESSES);
    linearise_addresses(kernel);
    if ((reason = check_memory(site)))
        return reason;

    if (!kernel->ordered)
        promote_elements(kernel, site->shape);
    prune(kernel);
    choose_layout(kernel);
    return NULL;
}

static void leave_on_host(struct site *site, const char *reason)
{
    site->level = LEVEL_HOST;
    site->kernel = NULL;
    site->reason = reason;
}

static const char *why_only_vector(const struct site *site)
{
    struct kernel *kernel = site->kernel;
    if (site->in_team && site->team_limit)
        return site->team_limit;
    if (site->is_simd)
        return "it runs on its caller's thread";
    if (site->home_limit)
        return site->home_limit;
    if (kernel->exact && inexact_call(kernel))
        return arena_format(kernel->arena, "under -fyoke-exact it takes '%s' from the host's libm",
                            inexact_call(kernel));
    if (site->shape->unbounded)
        return arena_format(kernel->arena, "data decides which part of '%s' it reads",
                            site->shape->unbounded->name);
    if (2 * kernel->arrays.count + site->shape->scalars.count > MOST_GPU_WORDS)
        return "it has more arguments than a GPU kernel takes";
    return NULL;
}

static const char *describe_lanes(const struct lanes *lanes)
{
    if (lanes->packing)
        return lanes->packing->guard ? ", packed by its guard" : ", packed by its inner trip count";
    return lanes->straight       ? ", in runs where its indexes are linear"
           : lanes->has_in_order ? ", summed in their order"
           : lanes->stages       ? ", on staged copies"
                                 : "";
}

static const char *describe_layout(struct kernel *kernel)
{
    stmt_list all = all_stmts(kernel, kernel->body);
    for (int i = 0; i < all.count; i++) {
        const struct stmt *loop = all.items[i];
        if (loop->in_tile)
            return arena_format(kernel->arena, "register tiles across '%s' and '%s'%s",
                                loop->variable->name, loop->body->variable->name,
                                describe_lanes(loop->body->lanes));
        if (loop->lanes)
            return arena_format(kernel->arena, "vector lanes across '%s'%s", loop->variable->name,
                                describe_lanes(loop->lanes));
    }
    return kernel->ordered ? "iterations in their order, and vectors left to cc"
                           : "vectors left to cc";
}

static void set_level(struct site *site)
{
    site->in_team &= !site->region || !site->region->dissolved;
    const char *limit = why_only_vector(site), *layout = describe_layout(site->kernel);
    site->level = limit ? LEVEL_VECTOR : LEVEL_ANYWHERE;
    site->reason = limit ? arena_format(site->kernel->arena, "%s; %s", limit, layout) : layout;
    if (site->in_team && site->team_refusal)
        leave_on_host(site, site->team_refusal);
}

void analyse_sites(site_list sites)
{
    for (int i = 0; i < sites.count; i++) {
        struct site *site = sites.items[i];
        const char *reason = site->kernel ? prepare(site) : NULL;
        if (reason)
            leave_on_host(site, reason);
        if (site->region)
            site->region->dissolved = site->region->only_loops;
    }
    for (int i = 0; i < sites.count; i++)
        if (sites.items[i]->region && !sites.items[i]->kernel)
            sites.items[i]->region->dissolved = false;
    for (int i = 0; i < sites.count; i++)
        if (sites.items[i]->kernel)
            set_level(sites.items[i]);
    const struct site *lifted = NULL;
    for (int i = 0; i < sites.count; i++) {
        struct site *site = sites.items[i];
        if (lifted && site->directive.offset < lifted->end.offset) {
            site->kernel = NULL;
            site->level = lifted->level;
            site->reason = arena_format(lifted->kernel->arena, "it is part of the loop at line %d",
                                        lifted->line);
        }
        lifted = site->kernel ? site : lifted;
    }
}
