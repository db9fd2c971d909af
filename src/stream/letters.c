#include "stream/letters.h"

typedef bool column_test(const struct graph *graph, int column, uint64_t nodes);

static struct column pack(const struct graph *graph, struct heading heading, column_test *travels)
{
    const struct work *work = &heading.work;
    size_t bytes = sizeof heading + (size_t)work->count * sizeof *work->skipped + 1024;
    for (int c = 0; c < graph->column_count; c++)
        bytes += travels(graph, c, work->nodes) ? value_room(work->columns[c].used) : 0;
    struct column letter = {0};
    column_reserve(&letter, bytes);
    column_put(&letter, &heading, sizeof heading);
    column_put(&letter, work->skipped, (size_t)work->count * sizeof *work->skipped);
    for (int c = 0; c < graph->column_count; c++)
        if (travels(graph, c, work->nodes))
            column_put(&letter, work->columns[c].bytes, work->columns[c].used);
    return letter;
}

/* Returns the last value that it has read. */
static const struct value *unpack(const struct graph *graph, const struct column *letter,
                                  column_test *travels, struct work *work)
{
    const struct value *value = value_next(column_first(letter));
    memcpy(work->skipped, value->data, value->bytes);
    for (int c = 0; c < graph->column_count; c++)
        if (travels(graph, c, work->nodes))
            work->columns[c] = value_view(value = value_next(value));
    return value;
}

struct column task_letter(const struct graph *graph, long id, const struct work *work)
{
    return pack(graph, (struct heading){LETTER_TASK, id, *work, 0}, column_enters);
}

struct work *task_from(const struct graph *graph, const struct column *letter)
{
    const struct work *sent = &heading_of(letter)->work;
    struct work *work = work_new(graph, sent->nodes, sent->count);
    work->limit_s = sent->limit_s;
    unpack(graph, letter, column_enters, work);
    return work;
}

struct column result_letter(const struct graph *graph, long id, const struct work *work)
{
    struct column letter =
        pack(graph, (struct heading){LETTER_RESULT, id, *work, 0}, column_leaves);
    column_put(&letter, work->seconds, (size_t)graph->node_count * sizeof *work->seconds);
    column_put(&letter, work->bytes, (size_t)graph->column_count * sizeof *work->bytes);
    return letter;
}

void result_from(const struct graph *graph, const struct column *letter, struct work *work)
{
    const struct work *sent = &heading_of(letter)->work;
    const struct value *seconds = value_next(unpack(graph, letter, column_leaves, work)),
                       *bytes = value_next(seconds);
    memcpy(work->seconds, seconds->data, seconds->bytes);
    memcpy(work->bytes, bytes->data, bytes->bytes);
    work->done = sent->done;
    work->exits = sent->exits;
    work->exit_status = sent->exit_status;
}
