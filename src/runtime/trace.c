/* Writes the timeline in the Trace Event Format, which Perfetto opens: a process for each rank, and
 * a thread for each of its devices. */
#include "runtime/json.h"
#include "runtime/report.h"

#include <limits.h>

static bool write_event(FILE *file, const char *before, json_t *event)
{
    bool written = fputs(before, file) != EOF &&
                   json.json_dumpf(event, file, JSON_COMPACT | JSON_REAL_PRECISION(13)) == 0;
    json.json_delete(event);
    return written;
}

static json_t *naming(const char *what, const struct device_record *device, const char *name)
{
    return json.json_pack("{ss ss si si s{so}}", "ph", "M", "name", what, "pid", device->rank + 1,
                          "tid", device->rank * 1000 + device->device + 1, "args", "name",
                          json_text(name));
}

bool write_trace(FILE *file, struct record *record, double wall_s)
{
    char name[PATH_MAX];
    bool written = write_event(file, "{\"displayTimeUnit\":\"ms\",\"otherData\":",
                               json.json_pack("{si sf}", "format", 1, "wall_s", wall_s));
    const char *before = ",\"traceEvents\":[\n";
    for (int i = 0; i < record->device_count; i++, before = ",\n") {
        const struct device_record *device = &record->devices[i];
        snprintf(name, sizeof name, "rank %d", device->rank);
        written &= write_event(file, before, naming("process_name", device, name));
        snprintf(name, sizeof name, "%s: %s", device->kind, device->name);
        written &= write_event(file, ",\n", naming("thread_name", device, name));
    }
    const struct entry *entry = NULL;
    for (const struct span_record *span = record->spans; span < record->spans + record->span_count;
         span++) {
        if ((!entry || entry->hash != span->loop) && !(entry = registry_find_entry(span->loop)))
            continue;
        snprintf(name, sizeof name, "%s:%d", entry->file, entry->line);
        written &= write_event(
            file, before,
            json.json_pack("{ss so si si sf sf s{sI sb}}", "ph", "X", "name", json_text(name),
                           "pid", span->rank + 1, "tid", span->rank * 1000 + span->device + 1, "ts",
                           1e6 * span->start_s, "dur", 1e6 * (span->end_s - span->start_s), "args",
                           "iterations", (json_int_t)span->iterations, "joined", span->is_joined));
        before = ",\n";
    }
    return written && fprintf(file, "%s]}", before[1] == '\n' ? "" : before) > 0;
}
