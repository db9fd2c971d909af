#include "stream/graph.h"

#include "stream/column.h"

#include <stdio.h>
#include <stdlib.h>

struct builder {
    struct graph *graph;
    int latest[YOKE_MAX_FIELDS]; /* each field's column, or NONE */
    uint64_t skippers;           /* in the segment so far */
    bool overflows;
};

static char *copy_name(const char *name, int number)
{
    size_t bytes = strlen(name) + sizeof ":-2147483648";
    char *copy = zeroed(bytes, 1);
    snprintf(copy, bytes, number ? "%s:%d" : "%s", name, number);
    return copy;
}

static int add_column(struct builder *builder, int writer)
{
    struct graph *graph = builder->graph;
    builder->overflows |= graph->column_count == MAX_COLUMNS;
    graph->column_count += !builder->overflows;
    graph->columns[graph->column_count - 1] = (struct edge){writer, 0};
    return graph->column_count - 1;
}

static void write_field(struct builder *builder, int number, int field)
{
    builder->latest[field] = add_column(builder, number);
    builder->graph->nodes[number].out[field] = (short)builder->latest[field];
}

static void wait_for(struct graph *graph, struct node *node, uint64_t others)
{
    node->after |= others;
    EACH_BIT (other, others & graph->members[node->segment])
        node->after |= graph->nodes[other].after;
}

static int add_node(struct builder *builder, struct yoke_stage stage)
{
    struct graph *graph = builder->graph;
    int number = graph->node_count++, segment = graph->segment_count - 1;
    struct node *node = &graph->nodes[number];
    *node =
        (struct node){.stage = stage, .segment = segment, .together = BIT(number), .brood = NONE};
    node->stage.needs.cores = MAX(stage.needs.cores, 1);
    node->stage.needs.gpu = stage.needs.gpu != 0;
    wait_for(graph, node, BIT(graph->heads[segment]) | builder->skippers);
    if (stage.flags & YOKE_YIELDS)
        wait_for(graph, node, graph->members[segment]);
    graph->members[segment] |= BIT(number);
    builder->skippers |= stage.flags & YOKE_SKIPS ? BIT(number) : 0;
    return number;
}

static void start_segment(struct builder *builder, int head)
{
    struct graph *graph = builder->graph;
    graph->heads[graph->segment_count++] = head;
    builder->skippers = 0;
    for (int field = 0; field < YOKE_MAX_FIELDS; field++)
        builder->latest[field] = NONE;
    EACH_BIT (field, graph->nodes[head].stage.out)
        write_field(builder, head, (int)field);
}

static bool connect_inputs(struct builder *builder, int number, struct yoke_status *status)
{
    struct graph *graph = builder->graph;
    struct node *node = &graph->nodes[number];
    EACH_BIT (field, node->stage.in) {
        if (builder->latest[field] == NONE && node->segment)
            return status_fail(status, "stage '%.99s' takes field %d, which '%.99s' does not yield",
                               node->stage.name, (int)field,
                               graph->nodes[graph->heads[node->segment]].stage.name);
        if (builder->latest[field] == NONE) {
            graph->nodes[0].stage.out |= BIT(field);
            write_field(builder, 0, (int)field);
        }
        struct edge *edge = &graph->columns[builder->latest[field]];
        node->in[field] = (short)builder->latest[field];
        edge->readers |= BIT(number);
        wait_for(graph, node, BIT(edge->writer));
    }
    return true;
}

static void add_unpacker(struct builder *builder, int parent)
{
    struct graph *graph = builder->graph;
    struct yoke_stage stage = graph->nodes[parent].stage;
    int number = add_node(builder, (struct yoke_stage){.name = copy_name(stage.name, 0),
                                                       .flags = YOKE_YIELDS,
                                                       .in = BIT(0),
                                                       .out = stage.out});
    int brood = graph->nodes[parent].brood = add_column(builder, parent);
    graph->columns[brood].readers = BIT(number);
    graph->nodes[number].in[0] = (short)brood;
    graph->nodes[number].unpacks = true;
    start_segment(builder, number);
}

static const char *flaw_of(const struct yoke_stage *stage, const struct node *before)
{
    bool replicates = stage->flags & YOKE_REPLICATE;
    if (!stage->run)
        return "has no function to run";
    if (stage->flags >= 2 * YOKE_YIELDS)
        return "has a flag that this yoke does not know";
    if (!replicates && (stage->needs.gpu || stage->needs.cores || stage->needs.memory ||
                        stage->cost || stage->fatal))
        return "has needs, a cost or a 'fatal', which only a replicated stage may";
    if (stage->needs.cores < 0)
        return "needs fewer than no cores";
    if ((stage->flags & YOKE_JOINED) &&
        (replicates || is_replicated(before) || (before->stage.flags & YOKE_YIELDS)))
        return "is joined, which only a serial stage after a serial one that does not yield may be";
    return NULL;
}

static bool add_stage(struct builder *builder, struct yoke_stage stage, int index,
                      struct yoke_status *status)
{
    struct graph *graph = builder->graph;
    const char *flaw = flaw_of(&stage, &graph->nodes[graph->node_count - 1]);
    stage.name = stage.name ? copy_name(stage.name, 0) : copy_name("stage", index + 1);
    int number = add_node(builder, stage), leader = number - 1;
    if (flaw)
        return status_fail(status, "stage '%.99s' %s", stage.name, flaw);
    if (!connect_inputs(builder, number, status))
        return false;
    if (stage.flags & YOKE_JOINED) {
        while (!graph->nodes[leader].together)
            leader--;
        graph->nodes[leader].together |= BIT(number);
        graph->nodes[number].together = 0;
    }
    if (!(stage.flags & YOKE_YIELDS))
        EACH_BIT (field, stage.out)
            write_field(builder, number, (int)field);
    else if (stage.flags & YOKE_REPLICATE)
        add_unpacker(builder, number);
    else
        start_segment(builder, number);
    return !builder->overflows ||
           status_fail(status, "its stages have more than %d outputs in all", MAX_COLUMNS);
}

struct graph *graph_new(const struct yoke_stream *stream, struct yoke_status *status)
{
    struct graph *graph = zeroed(1, sizeof *graph);
    struct builder builder = {.graph = graph};
    graph->name = copy_name(stream->name ? stream->name : "stream", stream->line);
    graph->nodes[graph->node_count++] = (struct node){
        .stage = {.name = copy_name("source", 0), .flags = YOKE_YIELDS}, .brood = NONE};
    start_segment(&builder, 0);
    bool built = (stream->stage_count >= 1 && stream->stage_count <= YOKE_MAX_STAGES) ||
                 status_fail(status, "it has %d stages, but may have from 1 to %d",
                             stream->stage_count, YOKE_MAX_STAGES);
    for (int i = 0; built && i < stream->stage_count; i++)
        built = add_stage(&builder, stream->stages[i], i, status);
    if (built)
        return graph;
    struct yoke_status cause = *status;
    status_fail(status, "%.99s: %.400s", graph->name, cause.message);
    graph_free(graph);
    return NULL;
}

void graph_free(struct graph *graph)
{
    for (int i = 0; i < graph->node_count; i++)
        free((char *)graph->nodes[i].stage.name);
    free(graph->name);
    free(graph);
}

bool column_leaves(const struct graph *graph, int column, uint64_t nodes)
{
    const struct edge *edge = &graph->columns[column];
    const struct node *writer = &graph->nodes[edge->writer];
    return (BIT(edge->writer) & nodes) && (edge->readers & ~nodes) &&
           (!(writer->stage.flags & YOKE_YIELDS) || column == writer->brood);
}
