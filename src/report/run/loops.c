/* The loops of a run: all side by side, and then each with its devices. */
#include "base/common.h"
#include "report/run/sections.h"

#include <stdlib.h>

void write_time(struct document *document, const struct run *run)
{
    struct arena *arena = document->arena;
    if (!run->loops.count && json_object_get(run->root, "streams"))
        return;
    document_heading(document, "Where the time went");
    if (!run->loops.count) {
        document_sentence(document, "No lifted loop ran; 'yoke explain' tells why.");
        return;
    }
    struct table table = table_of(document, "lrrbrrrr", "Loop", "Time", "Of the run", "",
                                  "Launches", "Each", "Moved", "Prediction error");
    for (int i = 0; i < run->loops.count; i++) {
        const struct run_loop *loop = run->by_time[i];
        double part = part_of(loop->seconds, run->wall_s);
        table_add_coloured(&table, i, loop->place);
        table_add(&table, seconds_text(arena, loop->seconds));
        table_add(&table, percent_text(arena, part));
        table_add_bar(&table, i, part);
        table_add(&table, count_text(arena, loop->launches));
        table_add(&table, seconds_text(arena, part_of(loop->seconds,
                                                      loop->launches - MAX(loop->as_written, 0))));
        table_add(&table, bytes_text(arena, loop->bytes));
        table_add(&table, percent_text(arena, loop->prediction_error));
    }
    double part = part_of(run->outside_s, run->wall_s);
    table_add_coloured(&table, COLOUR_PALE, "outside lifted loops");
    table_add(&table, seconds_text(arena, run->outside_s));
    table_add(&table, percent_text(arena, part));
    table_add_bar(&table, COLOUR_PALE, part);
    for (int i = 0; i < 4; i++)
        table_add(&table, "");
    table_write(&table);
    if (*run->folder)
        document_sentence(document, "The files are in %s", run->folder);
}

static void write_shares(struct document *document, const struct run *run,
                         const struct run_loop *loop)
{
    struct arena *arena = document->arena;
    struct table table = table_of(document, "lrrbrrbr", "Device", "Iterations", "Share", "", "Busy",
                                  "Idle", "Busy part", "Moved");
    for (int i = 0; i < loop->shares.count; i++) {
        const struct run_share *share = &loop->shares.items[i];
        double part = part_of(share->iterations, loop->iterations);
        table_add(&table, run->devices.items[share->device].label);
        table_add(&table, count_text(arena, share->iterations));
        table_add(&table, percent_text(arena, part));
        table_add_bar(&table, loop->standing, part);
        table_add(&table, seconds_text(arena, share->busy_s));
        table_add(&table, seconds_text(arena, share->idle_s));
        table_add_bar(&table, COLOUR_PLAIN, part_of(share->busy_s, share->busy_s + share->idle_s));
        table_add(&table, bytes_text(arena, share->bytes));
    }
    if (loop->shares.count)
        table_write(&table);
}

static void write_prediction(struct document *document, const struct run_loop *loop)
{
    static const char *const PREDICTORS[][2] = {
        {"even", "taken to be even"},
        {"shape", "predicted from the loop's bounds and guards"},
        {"pragma", "predicted by its cost pragma"},
        {"history", "predicted from earlier launches"}};
    if (!loop->predictor)
        return;
    const char *how = arena_format(document->arena, "predicted by '%s'", loop->predictor);
    for (int i = 0; i < COUNT(PREDICTORS); i++)
        how = same_text(loop->predictor, PREDICTORS[i][0]) ? PREDICTORS[i][1] : how;
    if (loop->prediction_error < 0)
        document_sentence(document, "Load %s.", how);
    else
        document_sentence(document, "Load %s; the prediction error was %s.", how,
                          percent_text(document->arena, loop->prediction_error));
}

static int by_reason(const void *a, const void *b)
{
    const struct run_unused *one = a, *other = b;
    int order = strcmp(one->reason, other->reason);
    return order ? order : one->device - other->device;
}

/* A sentence for each reason, since a thousand ranks may have the same. */
static void write_unused(struct document *document, const struct run *run,
                         const struct run_loop *loop)
{
    enum { MOST_NAMED = 4 };
    struct arena *arena = document->arena;
    int count = loop->unused.count;
    if (!count)
        return;
    struct run_unused *unused = NEW_ARRAY(arena, struct run_unused, count);
    qsort(memcpy(unused, loop->unused.items, count * sizeof *unused), (size_t)count, sizeof *unused,
          by_reason);
    for (int first = 0, end = 0; first < count; first = end) {
        const char *names = "";
        for (; end < count && same_text(unused[end].reason, unused[first].reason); end++)
            if (end - first < MOST_NAMED)
                names = arena_format(arena, "%s%s%s", names, end > first ? ", " : "",
                                     run->devices.items[unused[end].device].label);
        if (end - first > MOST_NAMED)
            names = arena_format(arena, "%s and %d more", names, end - first - MOST_NAMED);
        document_sentence(document, "Unused: %s: %s.", names, unused[first].reason);
    }
}

void write_loops(struct document *document, const struct run *run)
{
    struct arena *arena = document->arena;
    if (run->loops.count && document->is_page)
        document_heading(document, "Who ran each loop");
    for (int i = 0; i < run->loops.count; i++) {
        const struct run_loop *loop = run->by_time[i];
        document_subheading(document, i,
                            arena_format(arena, "%s: %s in %s launch%s", loop->place,
                                         seconds_text(arena, loop->seconds),
                                         count_text(arena, loop->launches),
                                         loop->launches == 1 ? "" : "es"));
        write_shares(document, run, loop);
        write_prediction(document, loop);
        write_unused(document, run, loop);
        if (loop->as_written > 0)
            document_sentence(
                document, "%s ran as written: %s.", count_text(arena, loop->as_written),
                loop->as_written_reason ? loop->as_written_reason : "no reason given");
    }
}
