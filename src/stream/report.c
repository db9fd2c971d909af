#include "stream/report.h"

#include "runtime/json.h"
#include "runtime/runtime.h"

#include <pthread.h>

enum { MOST_NAMED = 8 };

struct history {
    struct mapping *mapping; /* the latest run's, with the totals of all */
    long runs;
    double wall_s;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct history *histories;
static int history_count;

static bool is_same_stream(const struct mapping *a, const struct mapping *b)
{
    return same_text(a->graph->name, b->graph->name) && a->rank_count == b->rank_count &&
           a->graph->node_count == b->graph->node_count;
}

static void add_totals(struct mapping *mapping, const struct mapping *earlier)
{
    for (int node = 0; node < mapping->graph->node_count; node++) {
        mapping->accounts[node].journalled += earlier->accounts[node].journalled;
        mapping->accounts[node].repeated += earlier->accounts[node].repeated;
        for (int rank = 0; rank < mapping->rank_count; rank++) {
            struct usage *usage = usage_of(mapping, node, rank),
                         *more = usage_of(earlier, node, rank);
            usage->items += more->items;
            usage->busy_s += more->busy_s;
            usage->cost += more->cost;
        }
    }
}

void streams_record(struct mapping *mapping, double wall_s)
{
    if (!runtime.recording) {
        mapping_free(mapping);
        return;
    }
    pthread_mutex_lock(&lock);
    int i = 0;
    while (i < history_count && !is_same_stream(histories[i].mapping, mapping))
        i++;
    histories = extend_or_end(histories, &history_count, i, sizeof *histories);
    if (histories[i].mapping) {
        add_totals(mapping, histories[i].mapping);
        mapping_free(histories[i].mapping);
    }
    histories[i] = (struct history){mapping, histories[i].runs + 1, histories[i].wall_s + wall_s};
    pthread_mutex_unlock(&lock);
}

/* How much of the time it kept busy all that it could use. */
static double pressure_of(const struct history *history, int node)
{
    const struct mapping *mapping = history->mapping;
    double busy_s = 0, lanes = 0;
    for (int rank = 0; rank < mapping->rank_count; rank++) {
        busy_s += usage_of(mapping, node, rank)->busy_s;
        lanes += usage_of(mapping, node, rank)->is_mapped ? mapping_lanes(mapping, node, rank) : 0;
    }
    return busy_s / MAX(lanes, 1) / MAX(history->wall_s, 1e-9);
}

static int bottleneck_of(const struct history *history)
{
    int worst = 0;
    for (int node = 1; node < history->mapping->graph->node_count; node++)
        if (!history->mapping->graph->nodes[node].unpacks &&
            pressure_of(history, node) > pressure_of(history, worst))
            worst = node;
    return worst;
}

static json_t *name_of(const struct graph *graph, int node)
{
    return node == NONE ? NULL : json_text(graph->nodes[node].stage.name);
}

static json_t *direct_inputs(const struct graph *graph, int node)
{
    uint64_t direct = graph->nodes[node].after;
    EACH_BIT (other, graph->nodes[node].after)
        direct &= ~graph->nodes[other].after;
    for (int c = 0; c < graph->column_count; c++)
        direct |= graph->columns[c].readers & BIT(node) ? BIT(graph->columns[c].writer) : 0;
    json_t *names = json.json_array();
    EACH_BIT (other, direct)
        json.json_array_append_new(names, name_of(graph, (int)other));
    return names;
}

static json_t *stage_object(const struct history *history, int number)
{
    const struct mapping *mapping = history->mapping;
    const struct node *node = &mapping->graph->nodes[number];
    const struct account *account = &mapping->accounts[number];
    const struct yoke_needs *needs = &node->stage.needs;
    json_t *shares = json.json_array(), *ranks = json.json_array();
    double busy_s = 0;
    for (int rank = 0; rank < mapping->rank_count; rank++) {
        const struct usage *usage = usage_of(mapping, number, rank);
        busy_s += usage->busy_s;
        if (is_replicated(node) ? usage->is_mapped : !rank)
            json.json_array_append_new(ranks, json.json_pack("i", rank));
        if (usage->items)
            json.json_array_append_new(shares,
                                       json.json_pack("{si sI sf sf}", "rank", rank, "items",
                                                      (json_int_t)usage->items, "cost", usage->cost,
                                                      "busy_s", usage->busy_s));
    }
    const char *kind = !number                              ? "source"
                       : is_replicated(node)                ? "replicated"
                       : node->stage.flags & YOKE_UNORDERED ? "unordered"
                                                            : "serial";
    return json.json_pack(
        "{so ss so s{sb si sI} so so? sI sI sI sf sf so}", "name", json_text(node->stage.name),
        "kind", kind, "after", direct_inputs(mapping->graph, number), "needs", "gpu", needs->gpu,
        "cores", MAX(needs->cores, 1), "memory", (json_int_t)needs->memory, "ranks", ranks,
        "fused_with", name_of(mapping->graph, account->fused_with), "items",
        (json_int_t)mapping_items(mapping, number), "from_journal", (json_int_t)account->journalled,
        "repeated", (json_int_t)account->repeated, "busy_s", busy_s, "load",
        pressure_of(history, number), "shares", shares);
}

static json_t *rank_object(const struct means *means, int rank)
{
    return json.json_pack("{si so si si si sI sf sb}", "rank", rank, "host", json_text(means->host),
                          "cores", means->cores, "slots", means->slots, "gpus", means->gpus,
                          "memory", (json_int_t)means->memory, "link_bytes_per_s",
                          means->byte_s ? 1 / means->byte_s : 0, "lost", means->lost);
}

static json_t *stream_object(const struct history *history)
{
    const struct mapping *mapping = history->mapping;
    const struct graph *graph = mapping->graph;
    json_t *stages = json.json_array(), *ranks = json.json_array(), *changes = json.json_array();
    for (int node = 0; node < graph->node_count; node++)
        if (!graph->nodes[node].unpacks)
            json.json_array_append_new(stages, stage_object(history, node));
    for (int rank = 0; rank < mapping->rank_count; rank++)
        json.json_array_append_new(ranks, rank_object(&mapping->means[rank], rank));
    for (long i = MAX(mapping->change_count - MOST_CHANGES, 0); i < mapping->change_count; i++) {
        const struct change *change = &mapping->changes[i % MOST_CHANGES];
        json.json_array_append_new(
            changes,
            json.json_pack("{sf sI so si so?}", "at_s", change->at_s, "item",
                           (json_int_t)change->item, "stage", name_of(graph, change->node), "ranks",
                           change->ranks, "fused_with", name_of(graph, change->fused_with)));
    }
    return json.json_pack("{so sI sI sf so so so so}", "name", json_text(graph->name), "runs",
                          (json_int_t)history->runs, "items", (json_int_t)mapping_items(mapping, 0),
                          "seconds", history->wall_s, "bottleneck",
                          name_of(graph, bottleneck_of(history)), "stages", stages, "ranks", ranks,
                          "mappings", changes);
}

json_t *streams_report(void)
{
    if (!history_count || !json_start(&(struct yoke_status){0}))
        return NULL;
    json_t *streams = json.json_array();
    for (int i = 0; i < history_count; i++)
        json.json_array_append_new(streams, stream_object(&histories[i]));
    return streams;
}

static double replicated_s(const struct mapping *mapping, int rank)
{
    double busy_s = 0;
    for (int node = 0; node < mapping->graph->node_count; node++)
        if (is_replicated(&mapping->graph->nodes[node]))
            busy_s += usage_of(mapping, node, rank)->busy_s;
    return busy_s;
}

/* Of the stream that took longest. */
bool streams_summarise(FILE *line)
{
    if (!history_count)
        return false;
    const struct history *longest = histories;
    for (int i = 1; i < history_count; i++)
        longest = histories[i].wall_s > longest->wall_s ? &histories[i] : longest;
    const struct mapping *mapping = longest->mapping;
    double total_s = 0;
    long journalled = 0;
    for (int rank = 0; rank < mapping->rank_count; rank++)
        total_s += replicated_s(mapping, rank);
    for (int node = 0; node < mapping->graph->node_count; node++)
        journalled += mapping->accounts[node].journalled;
    fprintf(line, "%ld items streamed in %.3f s", mapping_items(mapping, 0), longest->wall_s);
    for (int rank = 0; total_s && rank < MIN(mapping->rank_count, MOST_NAMED); rank++)
        fprintf(line, "%s rank %d %.0f%%", rank ? "," : ":", rank,
                100 * replicated_s(mapping, rank) / total_s);
    if (total_s && mapping->rank_count > MOST_NAMED)
        fprintf(line, ", and %d more", mapping->rank_count - MOST_NAMED);
    if (journalled)
        fprintf(line, "; %ld results came from the journal", journalled);
    fprintf(line, "; the bottleneck was '%s'",
            mapping->graph->nodes[bottleneck_of(longest)].stage.name);
    return true;
}
