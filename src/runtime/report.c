#include "runtime/report.h"

#include "base/clock.h"
#include "base/common.h"
#include "base/library.h"
#include "runtime/guest.h"
#include "runtime/pulls.h"
#include "runtime/registry.h"
#include "runtime/runtime.h"

#include <errno.h>
#include <jansson.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { REPORT_FORMAT = 1 };

#define JSON_CALLS(X)                                                                              \
    X(json_pack) X(json_string) X(json_array) X(json_array_append_new) X(json_dumpf) X(json_delete)
#define SYMBOL(name) {LIBRARY_NAME(name), (void *)&json.name},

static struct {
    JSON_CALLS(LIBRARY_POINTER)
} json;

bool report_check_path(bool writes)
{
    const char *path = runtime.settings.report;
    char folder[PATH_MAX];
    memcpy(folder, path, sizeof folder);
    struct stat about;
    if (!writes || !*path)
        return true;
    if (stat(path, &about) == 0 && S_ISDIR(about.st_mode))
        errno = EISDIR;
    else if (access(path, W_OK) == 0 ||
             (errno == ENOENT && access(dirname(folder), W_OK | X_OK) == 0))
        return true;
    return status_fail(&runtime.complaint, "cannot write the report '%.400s': %s", path,
                       strerror(errno));
}

/* JSON is UTF-8, which a file's name need not be. */
static json_t *text(const char *bytes)
{
    json_t *string = json.json_string(bytes);
    return string ? string : json.json_string("(not UTF-8)");
}

static json_t *loop_object(const struct record *record, const struct entry *entry,
                           const struct notes *totals)
{
    json_t *shares = json.json_array();
    json_int_t bytes = 0;
    for (const struct share_record *share = record->shares;
         share < record->shares + record->share_count; share++) {
        bytes += share->loop == entry->hash ? share->bytes : 0;
        if (share->loop == entry->hash && share->iterations)
            json.json_array_append_new(
                shares, json.json_pack("{si sI sf}", "device", record_device_of(record, share),
                                       "iterations", (json_int_t)share->iterations, "busy_s",
                                       share->busy_s));
    }
    return json.json_pack("{so si sI sf sI so sI so?}", "file", text(entry->file), "line",
                          entry->line, "launches", (json_int_t)totals->launches, "seconds",
                          totals->seconds, "bytes_moved", bytes, "shares", shares, "as_written",
                          (json_int_t)totals->declined, "as_written_reason",
                          totals->declined ? text(totals->why_declined) : NULL);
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
            pulls, json.json_pack("{so sI so sI sI}", "file", text(file + 1), "line",
                                  (json_int_t)line, "cause", text(pull->cause), "times",
                                  (json_int_t)pull->times, "bytes", (json_int_t)pull->bytes));
    }
    return pulls;
}

static json_t *report_object(const struct record *record, double wall_s)
{
    json_t *devices = json.json_array(), *loops = json.json_array();
    for (int i = 0; i < record->device_count; i++) {
        const struct device_record *device = &record->devices[i];
        json.json_array_append_new(devices, json.json_pack("{si si ss so}", "id", i, "rank",
                                                           device->rank, "kind", device->kind,
                                                           "name", text(device->name)));
    }
    const struct entry *entry;
    double outside_s = wall_s;
    for (int number = 1; (entry = registry_entry(number)); number++) {
        struct notes totals = registry_totals(number);
        outside_s -= totals.seconds;
        if (totals.launches || has_shares(record, entry->hash))
            json.json_array_append_new(loops, loop_object(record, entry, &totals));
    }
    return json.json_pack("{si sf sf so so so so*}", "format", REPORT_FORMAT, "wall_s", wall_s,
                          "outside_s", MAX(outside_s, 0), "devices", devices, "loops", loops,
                          "pulls", pulls_array(), "streams", guest.report ? guest.report() : NULL);
}

static bool write_report(const struct record *record, double wall_s, struct yoke_status *status)
{
    static const struct library_symbol SYMBOLS[] = {JSON_CALLS(SYMBOL)};
    if (!library_load((const char *[]){"libjansson.so.4", NULL}, false, SYMBOLS, COUNT(SYMBOLS),
                      status))
        return false;
    FILE *file = fopen(runtime.settings.report, "we");
    if (!file)
        return status_fail(status, "%s", strerror(errno));
    json_t *report = report_object(record, wall_s);
    bool written = json.json_dumpf(report, file, JSON_INDENT(2) | JSON_REAL_PRECISION(6)) == 0 &&
                   fputc('\n', file) != EOF;
    json.json_delete(report);
    return (fclose(file) == 0 && written) || status_fail(status, "%s", strerror(errno));
}

bool report_run(const struct record *record)
{
    double wall_s = clock_seconds() - runtime.start_s;
    struct yoke_status status;
    fflush(NULL); /* the program's output comes first */
    if (runtime.settings.summary)
        print_summary(record, wall_s);
    if (!*runtime.settings.report || write_report(record, wall_s, &status))
        return true;
    say("cannot write the report '%s': %s", runtime.settings.report, status.message);
    return false;
}
