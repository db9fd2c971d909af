#include "runtime/report.h"

#include "base/clock.h"
#include "base/common.h"
#include "runtime/gpus.h"
#include "runtime/guest.h"
#include "runtime/json.h"
#include "runtime/pulls.h"
#include "runtime/registry.h"
#include "runtime/runtime.h"
#include "runtime/timeline.h"

#include <errno.h>

#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { REPORT_FORMAT = 1, MOST_SPANS = 4000 };

static bool check_path(const char *path, const char *what)
{
    char folder[PATH_MAX];
    memcpy(folder, path, sizeof folder);
    struct stat about;
    if (!*path)
        return true;
    if (stat(path, &about) == 0 && S_ISDIR(about.st_mode))
        errno = EISDIR;
    else if (access(path, W_OK) == 0 ||
             (errno == ENOENT && access(dirname(folder), W_OK | X_OK) == 0))
        return true;
    return status_fail(&runtime.complaint, "cannot write the %s '%.400s': %s", what, path,
                       strerror(errno));
}

bool report_check_path(bool writes)
{
    return !writes || (check_path(runtime.settings.report, "report") &&
                       check_path(runtime.settings.trace, "trace"));
}

/* The bytes that went to a rank count for the first of its devices that worked. */
static json_t *shares_array(const struct record *record, uint64_t loop, double seconds)
{
    json_t *shares = json.json_array();
    const struct share_record *end = record->shares + record->share_count;
    int rank = 0;
    for (const struct share_record *share = record->shares; share < end; share++) {
        if (share->loop != loop || !share->iterations)
            continue;
        json_int_t bytes = share->bytes;
        for (const struct share_record *sent = record->shares;
             share->rank != rank && sent < end && !sent->rank; sent++)
            bytes += sent->loop == loop && sent->peer == share->rank ? sent->bytes : 0;
        rank = share->rank;
        json.json_array_append_new(
            shares,
            json.json_pack("{si sI sf sf sI}", "device",
                           record_find_device(record, share->rank, share->device), "iterations",
                           (json_int_t)share->iterations, "busy_s", share->busy_s, "idle_s",
                           MAX(seconds - share->busy_s, 0), "bytes", bytes));
    }
    return shares;
}

static json_t *loop_object(const struct record *record, const struct entry *entry,
                           const struct notes *totals)
{
    json_t *unused = json.json_array();
    for (int i = 0; i < record->device_count; i++) {
        const char *reason = record_why_unused(record, entry, i);
        if (reason)
            json.json_array_append_new(unused,
                                       json.json_pack("{si ss}", "device", i, "reason", reason));
    }
    json_int_t bytes = 0;
    for (int i = 0; i < record->share_count; i++)
        bytes += record->shares[i].loop == entry->hash ? record->shares[i].bytes : 0;
    return json.json_pack(
        "{so si sI sf sI so sI so? ss so? so}", "file", json_text(entry->file), "line", entry->line,
        "launches", (json_int_t)totals->launches, "seconds", totals->seconds, "bytes_moved", bytes,
        "shares", shares_array(record, entry->hash, totals->seconds), "as_written",
        (json_int_t)totals->declined, "as_written_reason",
        totals->declined ? json_text(totals->why_declined) : NULL, "predictor",
        totals->predictor ? totals->predictor : "even", "prediction_error",
        totals->predictions ? json.json_pack("f", totals->errors / (double)totals->predictions)
                            : NULL,
        "unused", unused);
}

static json_t *timeline_object(struct record *record)
{
    record->span_count = timeline_thin(record->spans, record->span_count, MOST_SPANS);
    json_t *spans = json.json_array();
    bool complete = true;
    const struct entry *entry;
    for (int number = 1, index = 0; (entry = registry_entry(number)); number++) {
        if (!registry_totals(number).launches)
            continue;
        for (const struct span_record *span = record->spans;
             span < record->spans + record->span_count; span++) {
            complete &= !span->is_joined;
            if (span->loop == entry->hash)
                json.json_array_append_new(
                    spans, json.json_pack("{si si sf sf sI}", "device",
                                          record_find_device(record, span->rank, span->device),
                                          "loop", index, "start_s", span->start_s, "seconds",
                                          span->end_s - span->start_s, "iterations",
                                          (json_int_t)span->iterations));
        }
        index++;
    }
    return json.json_pack("{sb so}", "complete", complete, "spans", spans);
}

/* A loop in a stage of a stream may have run only on other ranks. */
static bool has_shares(const struct record *record, uint64_t loop)
{
    for (int i = 0; i < record->share_count; i++)
        if (record->shares[i].loop == loop && record->shares[i].iterations)
            return true;
    return false;
}

static json_t *pulls_array(void)
{
    json_t *pulls = json.json_array();
    const struct pull *pull;
    for (int i = 0; (pull = pull_at(i)); i++) {
        char *file;
        long line = strtol(pull->place, &file, 10);
        json.json_array_append_new(
            pulls, json.json_pack("{so sI so sI sI}", "file", json_text(file + 1), "line",
                                  (json_int_t)line, "cause", json_text(pull->cause), "times",
                                  (json_int_t)pull->times, "bytes", (json_int_t)pull->bytes));
    }
    return pulls;
}

static json_t *report_object(struct record *record, double wall_s)
{
    json_t *devices = json.json_array(), *loops = json.json_array();
    for (int i = 0; i < record->device_count; i++) {
        const struct device_record *device = &record->devices[i];
        json.json_array_append_new(devices, json.json_pack("{si si ss so}", "id", i, "rank",
                                                           device->rank, "kind", device->kind,
                                                           "name", json_text(device->name)));
    }
    const struct entry *entry;
    double outside_s = wall_s;
    for (int number = 1; (entry = registry_entry(number)); number++) {
        struct notes totals = registry_totals(number);
        outside_s -= totals.seconds;
        if (totals.launches || has_shares(record, entry->hash))
            json.json_array_append_new(loops, loop_object(record, entry, &totals));
    }
    return json.json_pack(
        "{si sf sf ss sb so so so so* so}", "format", REPORT_FORMAT, "wall_s", wall_s, "outside_s",
        MAX(outside_s, 0), "schedule", SCHEDULE_NAMES[runtime.settings.schedule], "gpus_sought",
        gpus_search_is_over(), "devices", devices, "loops", loops, "pulls", pulls_array(),
        "streams", guest.report ? guest.report() : NULL, "timeline", timeline_object(record));
}

static bool write_report(FILE *file, struct record *record, double wall_s)
{
    json_t *report = report_object(record, wall_s);
    bool written = json.json_dumpf(report, file, JSON_INDENT(2) | JSON_REAL_PRECISION(8)) == 0;
    json.json_delete(report);
    return written;
}

static bool write_file(const char *path, const char *what,
                       bool (*write)(FILE *, struct record *, double), struct record *record,
                       double wall_s)
{
    struct yoke_status status;
    if (!*path)
        return true;
    if (json_start(&status)) {
        FILE *file = fopen(path, "we");
        bool written = file && write(file, record, wall_s) && fputc('\n', file) != EOF;
        if (file && fclose(file) == 0 && written)
            return true;
        status_fail(&status, "%s", strerror(errno));
    }
    say("cannot write the %s '%s': %s", what, path, status.message);
    return false;
}

/* The trace comes first, since the report thins the timeline. */
bool report_run(struct record *record)
{
    double wall_s = clock_seconds() - runtime.start_s;
    fflush(NULL); /* the program's output comes first */
    if (runtime.settings.summary)
        print_summary(record, wall_s);
    bool traced = write_file(runtime.settings.trace, "trace", write_trace, record, wall_s);
    return write_file(runtime.settings.report, "report", write_report, record, wall_s) && traced;
}
