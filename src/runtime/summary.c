/* One line on who did the work. A device's part of a loop is its part of the iterations, and
 * loops count by their time. */
#include "base/common.h"
#include "runtime/guest.h"
#include "runtime/ranks.h"
#include "runtime/registry.h"
#include "runtime/report.h"
#include "runtime/runtime.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_NAMED = 8 };

static void credit_devices(const struct record *record, uint64_t loop, double seconds,
                           double *credits)
{
    const struct share_record *end = record->shares + record->share_count;
    double iterations = 0;
    for (const struct share_record *share = record->shares; share < end; share++)
        iterations += share->loop == loop ? (double)share->iterations : 0;
    for (const struct share_record *share = record->shares; share < end; share++)
        if (share->loop == loop && share->iterations)
            credits[record_find_device(record, share->rank, share->device)] +=
                seconds * (double)share->iterations / iterations;
}

static void name_devices(FILE *line, const struct record *record, const double *credits,
                         double total_s)
{
    int named = 0, unnamed = 0, idle = 0, crowded = 0;
    double unnamed_s = 0;
    for (int i = 0; i < record->device_count; i++) {
        const struct device_record *device = &record->devices[i];
        if (credits[i] > 0 && named < MOST_NAMED) {
            fprintf(line, "%s rank %d %s %.0f%%", named++ ? "," : ":", device->rank, device->kind,
                    100 * credits[i] / total_s);
        } else if (credits[i] > 0) {
            unnamed++;
            unnamed_s += credits[i];
        } else {
            bool has_no_core = device->rank && device->device == CPU_DEVICE &&
                               !ranks_worker(device->rank - 1)->threads;
            ++*(has_no_core ? &crowded : &idle);
        }
    }
    if (unnamed)
        fprintf(line, ", %d more devices %.0f%%", unnamed, 100 * unnamed_s / total_s);
    if (crowded)
        fprintf(line, "; %d rank%s had no core to spare", crowded, crowded == 1 ? "" : "s");
    if (idle)
        fprintf(line, "; %d device%s would not have paid", idle, idle == 1 ? "" : "s");
}

void print_summary(const struct record *record, double wall_s)
{
    double *credits = calloc((size_t)record->device_count + 1, sizeof *credits), total_s = 0;
    char text[1024] = "";
    FILE *line = credits ? fmemopen(text, sizeof text - 1, "w") : NULL;
    int loops = 0;
    long declined = 0;
    const struct entry *entry;
    for (int number = 1; line && (entry = registry_entry(number)); number++) {
        struct notes totals = registry_totals(number);
        loops += totals.launches > totals.declined;
        declined += totals.declined;
        total_s += totals.seconds;
        credit_devices(record, entry->hash, totals.seconds, credits);
    }
    if (line) {
        if (guest.summarise && guest.summarise(line)) {
            fprintf(line, "; the run took %.3f s", wall_s);
        } else if (loops) {
            fprintf(line, "%d loop%s took %.3f s of %.3f s", loops, loops == 1 ? "" : "s", total_s,
                    wall_s);
            name_devices(line, record, credits, total_s);
        } else {
            fprintf(line, "no lifted loop ran, so rank 0's cpu did all the work in %.3f s%s",
                    wall_s, declined ? "" : "; 'yoke explain' tells why");
        }
        if (declined)
            fprintf(line, "; %ld launch%s ran as written, and --report tells why", declined,
                    declined == 1 ? "" : "es");
        fclose(line);
        say("%s", text);
    }
    free(credits);
}
