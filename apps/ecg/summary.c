/* Tells what a run gave, in words or as JSON. */
#include "ecg/result.h"

#include <jansson.h>

static struct beat first_beat(const struct measures *measures)
{
    return measures->beats.count ? measures->beats.items[0]
                                 : (struct beat){NAN, NAN, NAN, NAN, NAN};
}

const char *measures_line(const struct result *result)
{
    const struct measures *measures = &result->measures;
    struct beat beat = first_beat(measures);
    const struct {
        const char *name;
        double value;
        const char *unit;
    } parts[] = {{"rate", measures->rate, "/min"}, {"PR", beat.pr, " ms"},
                 {"QRS", beat.qrs, " ms"},         {"QT", beat.qt, " ms"},
                 {"QTc", measures->qtc, " ms"},    {"axis", beat.axis, " degrees"}};
    const char *line = "";
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        if (!isnan(parts[i].value))
            line = arena_format(result->arena, "%s%s%s %ld%s", line, *line ? ", " : "",
                                parts[i].name, lround(parts[i].value), parts[i].unit);
    return *line ? line : "no whole beat";
}

static const char *plural(int count)
{
    return count == 1 ? "" : "s";
}

void print_summary(const struct result *result)
{
    const struct model *model = result->model;
    int waves = result->measures.p_onsets.count, beats = result->measures.beats.count;
    printf("%s: %d cells at %g mm, %d boundary nodes, %d ms\n", result->name,
           model->heart.cells.count, model->heart.lattice.spacing, model->conductor.size,
           result->record.whole.samples);
    printf("%d P wave%s, %d beat%s: %s\n", waves, plural(waves), beats, plural(beats),
           measures_line(result));
    if (result->maps.count)
        printf("%d map%s of %d nodes, with up to %d dipoles in one and %.0f on average\n",
               result->maps.count, plural(result->maps.count), result->maps.nodes,
               result->maps.most_dipoles, result->maps.dipoles / result->maps.count);
}

static json_t *whole(double value)
{
    return isnan(value) ? json_null() : json_integer(lround(value));
}

static json_t *beat_json(struct beat beat)
{
    return json_pack("{so so so so so}", "onset_ms", whole(beat.onset), "pr_ms", whole(beat.pr),
                     "qrs_ms", whole(beat.qrs), "qt_ms", whole(beat.qt), "axis_deg",
                     whole(beat.axis));
}

void print_summary_json(const struct result *result)
{
    const struct model *model = result->model;
    const struct measures *measures = &result->measures;
    const struct maps *maps = &result->maps;
    json_t *onsets = json_array(), *beats = json_array(), *first = beat_json(first_beat(measures));
    for (int i = 0; i < measures->p_onsets.count; i++)
        json_array_append_new(onsets, whole(measures->p_onsets.items[i]));
    for (int i = 0; i < measures->beats.count; i++)
        json_array_append_new(beats, beat_json(measures->beats.items[i]));
    json_t *root =
        json_pack("{si so? si sf si si so}", "format", 1, "case", json_string(result->name),
                  "cells", model->heart.cells.count, "spacing_mm", model->heart.lattice.spacing,
                  "boundary_nodes", model->conductor.size, "duration_ms",
                  result->record.whole.samples, "rate_per_min", whole(measures->rate));
    json_object_update_new(root, first);
    json_object_set_new(root, "qtc_ms", whole(measures->qtc));
    json_object_set_new(root, "p_onsets_ms", onsets);
    json_object_set_new(root, "beats", beats);
    if (maps->count)
        json_object_set_new(root, "maps",
                            json_pack("{si si si sI}", "count", maps->count, "nodes", maps->nodes,
                                      "most_dipoles", maps->most_dipoles, "all_dipoles",
                                      (json_int_t)maps->dipoles));
    json_dumpf(root, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    putchar('\n');
    json_decref(root);
}
