/* The streams of a run: each one's graph, where its stages ran, and what held it back. A field that
 * is absent, or of another type, reads as empty. */
#include "base/common.h"
#include "report/run/sections.h"

/* Of a long list, only the first few. */
enum { MOST_LISTED = 32 };

static const char *text_in(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static double number_in(const json_t *object, const char *key)
{
    const json_t *number = json_object_get(object, key);
    return json_is_number(number) ? json_number_value(number) : -1;
}

static const char *list_text(struct arena *arena, const json_t *list)
{
    const char *text = "";
    for (size_t i = 0; i < MIN(json_array_size(list), (size_t)MOST_LISTED); i++) {
        const json_t *item = json_array_get(list, i);
        text = arena_format(arena, "%s%s%s", text, i ? ", " : "",
                            json_is_string(item) ? json_string_value(item)
                                                 : count_text(arena, json_number_value(item)));
    }
    return json_array_size(list) > MOST_LISTED
               ? arena_format(arena, "%s and %zu more", text, json_array_size(list) - MOST_LISTED)
               : text;
}

static const char *place_text(struct arena *arena, const char *ranks, const json_t *owner)
{
    const char *fused = text_in(owner, "fused_with");
    return *fused ? arena_format(arena, "%s, fused with %s", ranks, fused) : ranks;
}

static void write_graph(struct document *document, const json_t *stream)
{
    struct arena *arena = document->arena;
    struct table table = table_of(document, "llllrrrb", "Stage", "Kind", "After", "Ranks", "Items",
                                  "Each", "Load", "");
    size_t i;
    const json_t *stage;
    json_array_foreach(json_object_get(stream, "stages"), i, stage)
    {
        const json_t *gpu = json_object_get(json_object_get(stage, "needs"), "gpu");
        table_add_coloured(&table, (int)i, text_in(stage, "name"));
        table_add(&table, arena_format(arena, "%s%s", text_in(stage, "kind"),
                                       json_is_true(gpu) ? ", needs a gpu" : ""));
        table_add(&table, list_text(arena, json_object_get(stage, "after")));
        table_add(&table,
                  place_text(arena, list_text(arena, json_object_get(stage, "ranks")), stage));
        table_add(&table, count_text(arena, number_in(stage, "items")));
        table_add(&table, seconds_text(arena, part_of(number_in(stage, "busy_s"),
                                                      number_in(stage, "items"))));
        table_add(&table, percent_text(arena, number_in(stage, "load")));
        table_add_bar(&table, (int)i, number_in(stage, "load"));
    }
    table_write(&table);
}

static void write_notes(struct document *document, const json_t *stream, const json_t *stage)
{
    struct arena *arena = document->arena;
    const char *name = text_in(stage, "name");
    if (same_text(name, text_in(stream, "bottleneck")))
        document_sentence(
            document, "The bottleneck is %s: it kept %s busy for %s of the time.", name,
            same_text(text_in(stage, "kind"), "replicated") ? "its slots" : "its one thread",
            percent_text(arena, number_in(stage, "load")));
    if (number_in(stage, "from_journal") > 0)
        document_sentence(document, "%s results of %s came from the journal.",
                          count_text(arena, number_in(stage, "from_journal")), name);
    if (number_in(stage, "repeated") > 0)
        document_sentence(document, "%s items of %s ran again after a rank was lost.",
                          count_text(arena, number_in(stage, "repeated")), name);
}

static void write_shares(struct document *document, const json_t *stream)
{
    struct arena *arena = document->arena;
    struct table table =
        table_of(document, "lrrrrb", "Stage", "Rank", "Items", "Busy", "Of the cost", "");
    size_t i, j, rows = 0;
    const json_t *stage, *share;
    json_array_foreach(json_object_get(stream, "stages"), i, stage)
    {
        double cost = 0;
        if (!same_text(text_in(stage, "kind"), "replicated"))
            continue;
        json_array_foreach(json_object_get(stage, "shares"), j, share) cost +=
            number_in(share, "cost");
        json_array_foreach(json_object_get(stage, "shares"), j, share)
        {
            table_add_coloured(&table, (int)i, text_in(stage, "name"));
            table_add(&table, count_text(arena, number_in(share, "rank")));
            table_add(&table, count_text(arena, number_in(share, "items")));
            table_add(&table, seconds_text(arena, number_in(share, "busy_s")));
            table_add(&table, percent_text(arena, part_of(number_in(share, "cost"), cost)));
            table_add_bar(&table, (int)i, part_of(number_in(share, "cost"), cost));
            rows++;
        }
    }
    if (rows)
        table_write(&table);
}

static void write_ranks(struct document *document, const json_t *stream)
{
    struct arena *arena = document->arena;
    struct table table =
        table_of(document, "rlrrrrl", "Rank", "Host", "Slots", "GPUs", "Memory", "Link", "");
    size_t i;
    const json_t *rank;
    json_array_foreach(json_object_get(stream, "ranks"), i, rank)
    {
        double speed = number_in(rank, "link_bytes_per_s");
        table_add(&table, count_text(arena, number_in(rank, "rank")));
        table_add(&table, text_in(rank, "host"));
        table_add(&table, count_text(arena, number_in(rank, "slots")));
        table_add(&table, count_text(arena, number_in(rank, "gpus")));
        table_add(&table, bytes_text(arena, number_in(rank, "memory")));
        table_add(&table, speed > 0 ? arena_format(arena, "%s/s", bytes_text(arena, speed)) : "");
        table_add(&table, json_is_true(json_object_get(rank, "lost")) ? "lost" : "");
    }
    table_write(&table);
}

/* The first mapping, at time 0, is no change. */
static void write_changes(struct document *document, const json_t *stream)
{
    struct arena *arena = document->arena;
    struct table table = table_of(document, "rlrl", "Remapped at", "Stage", "After items", "To");
    size_t i, rows = 0;
    const json_t *change;
    json_array_foreach(json_object_get(stream, "mappings"), i, change)
    {
        double ranks = number_in(change, "ranks");
        if (number_in(change, "at_s") <= 0)
            continue;
        table_add(&table, seconds_text(arena, number_in(change, "at_s")));
        table_add(&table, text_in(change, "stage"));
        table_add(&table, count_text(arena, number_in(change, "item")));
        table_add(&table, place_text(arena,
                                     arena_format(arena, "%s rank%s", count_text(arena, ranks),
                                                  ranks == 1 ? "" : "s"),
                                     change));
        rows++;
    }
    if (rows)
        table_write(&table);
}

void write_streams(struct document *document, const struct run *run)
{
    struct arena *arena = document->arena;
    size_t i, j;
    const json_t *stream, *stage;
    json_array_foreach(json_object_get(run->root, "streams"), i, stream)
    {
        document_heading(document,
                         arena_format(arena, "Stream %s: %s items in %s", text_in(stream, "name"),
                                      count_text(arena, number_in(stream, "items")),
                                      seconds_text(arena, number_in(stream, "seconds"))));
        write_graph(document, stream);
        json_array_foreach(json_object_get(stream, "stages"), j, stage)
            write_notes(document, stream, stage);
        write_shares(document, stream);
        write_ranks(document, stream);
        write_changes(document, stream);
    }
}
