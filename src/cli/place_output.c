#include "cli/place_output.h"

#include "cli/json_output.h"
#include "topology/cpus.h"

enum { FORMAT = 1 };

static const char *const UNITS[METRIC_COUNT] = {"ns", "us", "bytes * distance"};

static double gain_of(const struct placement *placement)
{
    return placement->default_cost > 0 ? 1 - placement->cost / placement->default_cost : 0;
}

static json_t *integers(const int *values, int count)
{
    json_t *array = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(array, json_integer(values[i]));
    return array;
}

/* A whole cost prints as one. */
static json_t *cost_json(double cost)
{
    return cost < 1e15 && cost == (double)(json_int_t)cost ? json_integer((json_int_t)cost)
                                                           : json_real(cost);
}

static json_t *answer_json(const struct placement *answer, int items)
{
    return json_pack("{si so so so sb}", "format", FORMAT, "map", integers(answer->map, items),
                     "cost", cost_json(answer->cost), "default_cost",
                     cost_json(answer->default_cost), "optimal", answer->is_optimal);
}

void print_assignment(const struct placement *answer, int items, bool as_json)
{
    if (as_json) {
        print_json_fields(answer_json(answer, items));
        return;
    }
    printf(
        "Cost %.15g, %s; in the given order it is %.15g.\nEach item's place, from 0:", answer->cost,
        answer->is_optimal ? "the least possible" : "the least found", answer->default_cost);
    for (int item = 0; item < items; item++)
        printf(" %d", answer->map[item]);
    putchar('\n');
}

/* The GPUs of each node's ranks in order, as in 0,3,2,1; null for a number that no node has. */
static const char **node_lists(struct arena *arena, const struct plan *plan)
{
    const char **lists = NEW_ARRAY(arena, const char *, plan->traffic.ranks);
    for (int rank = 0; rank < plan->traffic.ranks; rank++) {
        const char **list = &lists[plan->request.nodes[rank]];
        *list = arena_format(arena, "%s%s%d", *list ? *list : "", *list ? "," : "",
                             plan->placement.map[rank]);
    }
    return lists;
}

/* Slurm takes one list for all nodes. Null if their maps differ. */
static const char *slurm_flag(struct arena *arena, const struct plan *plan)
{
    const char **lists = node_lists(arena, plan), *first = lists[plan->request.nodes[0]];
    for (int node = 0; node < plan->traffic.ranks; node++)
        if (lists[node] && !same_text(lists[node], first))
            return NULL;
    return arena_format(arena, "--gpu-bind=map_gpu:%s", first);
}

static const char *verdict(struct arena *arena, const struct plan *plan)
{
    const struct placement *placement = &plan->placement;
    if (plan->visible.count == 1)
        return "There is one GPU, so there is nothing to gain.";
    if (placement->is_uniform && !machine_knows_channels(plan->request.machine))
        return "Nothing is known of the channels, so the default stands; save 'yoke topo --measure "
               "--json' and give it as --topology.";
    if (placement->is_uniform)
        return "All channels are alike, so there is nothing to gain.";
    if (gain_of(placement) <= 0)
        return placement->is_optimal ? "The default map is the best, so there is nothing to gain."
                                     : "No map was found that beats the default.";
    return arena_format(arena,
                        "Predicted gain: %.1f%% of the cost of communication within nodes, %s.",
                        100 * gain_of(placement),
                        placement->is_optimal ? "by the best map" : "by the best map found");
}

static void print_map(struct arena *arena, const struct plan *plan)
{
    const int *nodes = plan->request.nodes;
    puts("rank  node  GPU  cores");
    for (int rank = 0; rank < plan->traffic.ranks; rank++) {
        int gpu = plan->placement.map[rank];
        const char *cores = cpus_list(arena, &plan->request.machine->cards[gpu].cores);
        printf("%4d  %4d  %3d  %s\n", rank, nodes[rank], gpu, *cores ? cores : "-");
    }
}

static void print_costs(const struct plan *plan)
{
    static const char *const SUMS[METRIC_COUNT] = {"bytes / bandwidth", "messages * latency",
                                                   "bytes * distance"};
    static const double SECONDS[METRIC_COUNT] = {1e-9, 1e-6, 1};
    const struct placement_request *request = &plan->request;
    enum metric metric = request->metric;
    const char *unit = metric == METRIC_DISTANCE ? "" : " s";
    printf("The sum of %s is %.4g%s, against %.4g%s by default.\n", SUMS[metric],
           plan->placement.cost * SECONDS[metric], unit,
           plan->placement.default_cost * SECONDS[metric], unit);
    printf("The %s is %s %s.\n", METRIC_NAMES[metric],
           machine_is_estimated(request->machine, metric) ? "estimated from" : "from",
           request->machine->sources);
    if (request->gpu_memory_only)
        puts("Only GPU buffers count; '--buffers all' adds the host's.");
    if (metric == METRIC_LATENCY && plan->traffic.lacks_messages)
        puts("A matrix does not count messages, so its numbers stand for them.");
    if (plan->visible.count < request->machine->gpus)
        printf("%s leaves %d of the %d GPUs.\n", plan->visible.variable, plan->visible.count,
               request->machine->gpus);
}

void print_plan(struct arena *arena, const struct plan *plan, bool as_json)
{
    const struct placement_request *request = &plan->request;
    const char *slurm = slurm_flag(arena, plan);
    if (as_json) {
        json_t *root = answer_json(&plan->placement, plan->traffic.ranks);
        json_t *more =
            json_pack("{sf sb ss ss sb ss ss so ss? ss}", "predicted_gain",
                      gain_of(&plan->placement), "uniform", plan->placement.is_uniform, "metric",
                      METRIC_NAMES[request->metric], "unit", UNITS[request->metric], "estimated",
                      machine_is_estimated(request->machine, request->metric), "buffers",
                      request->gpu_memory_only ? "gpu" : "all", "picks", PICK_NAMES[plan->pick],
                      "nodes", integers(request->nodes, plan->traffic.ranks), "srun", slurm,
                      "verdict", verdict(arena, plan));
        json_object_update(root, more);
        json_decref(more);
        print_json_fields(root);
        return;
    }
    print_map(arena, plan);
    printf("\n%s\n", verdict(arena, plan));
    print_costs(plan);
    if (slurm)
        printf("With Slurm alone: srun %s\n", slurm);
    else
        puts(
            "The nodes' maps differ, which srun's --gpu-bind cannot say; use: srun yoke place ...");
}
