#include "runtime/record.h"

#include "backends/cpu/cpu.h"
#include "base/common.h"
#include "runtime/gpus.h"
#include "runtime/ranks.h"
#include "runtime/runtime.h"
#include "runtime/share.h"
#include "runtime/timeline.h"

#include <stdio.h>
#include <stdlib.h>

/* Of all ranks together. */
enum { MOST_SPANS = 1 << 20 };

void record_add_device(struct record *record, struct device_record device)
{
    struct device_record *grown =
        realloc(record->devices, ((size_t)record->device_count + 1) * sizeof *grown);
    if (grown) {
        record->devices = grown;
        grown[record->device_count++] = device;
    }
}

void record_add_share(struct record *record, struct share_record share)
{
    if (!share.iterations && !share.bytes && !share.excuse)
        return;
    struct share_record *grown =
        realloc(record->shares, ((size_t)record->share_count + 1) * sizeof *grown);
    if (grown) {
        record->shares = grown;
        grown[record->share_count++] = share;
    }
}

void record_add_spans(struct record *record, const struct span_record *spans, int count)
{
    struct span_record *grown =
        count ? realloc(record->spans, ((size_t)record->span_count + (size_t)count) * sizeof *grown)
              : NULL;
    if (grown) {
        memcpy(grown + record->span_count, spans, (size_t)count * sizeof *spans);
        record->spans = grown;
        record->span_count = timeline_thin(grown, record->span_count + count, MOST_SPANS);
    }
}

static enum excuse excuse_of(const struct sharing *sharing, int index)
{
    const struct pairing *pairing = &sharing->pairings[index];
    if (pairing->tally.iterations)
        return NO_EXCUSE;
    if (sharing->is_unproved)
        return UNPROVED;
    if (pairing->readiness != READY && index < ranks_count() && !worker_at(index)->threads)
        return NO_CORE;
    return pairing->readiness == READY   ? WOULD_NOT_PAY
           : pairing->readiness == NEVER ? CANNOT_RUN
                                         : NOT_READY;
}

static void add_devices(struct record *record)
{
    struct device_record cpu = {runtime.rank, CPU_DEVICE, "cpu", ""};
    bool used = runtime.settings.use_cpu;
    for (int i = 0; i < record->share_count; i++)
        used |= record->shares[i].device == CPU_DEVICE && record->shares[i].iterations;
    cpu_name(cpu.name, sizeof cpu.name);
    if (used)
        record_add_device(record, cpu);
    for (int i = 0; i < gpus_count(); i++) {
        struct device_record gpu = {runtime.rank, gpus_worker(i)->device, "", ""};
        snprintf(gpu.kind, sizeof gpu.kind, "%s", gpus_offer(i)->backend->name);
        snprintf(gpu.name, sizeof gpu.name, "%s", gpus_offer(i)->info.name);
        record_add_device(record, gpu);
    }
}

void record_own(struct record *record)
{
    const struct entry *entry;
    for (int number = 1; (entry = registry_entry(number)); number++) {
        struct tally cpu = registry_totals(number).cpu;
        record_add_share(record,
                         (struct share_record){entry->hash, runtime.rank, CPU_DEVICE,
                                               cpu.iterations, 0, cpu.busy_s, 0, NO_EXCUSE});
        for (int i = 0; entry->sharing && i < worker_count(); i++) {
            struct tally tally = entry->sharing->pairings[i].tally;
            record_add_share(
                record, (struct share_record){entry->hash, runtime.rank, worker_at(i)->device,
                                              i < ranks_count() ? 0 : tally.iterations, tally.bytes,
                                              tally.busy_s, i < ranks_count() ? i + 1 : 0,
                                              excuse_of(entry->sharing, i)});
        }
    }
    add_devices(record);
    timeline_record(record);
}

int record_find_device(const struct record *record, int rank, int device)
{
    for (int i = 0; i < record->device_count; i++)
        if (record->devices[i].rank == rank && record->devices[i].device == device)
            return i;
    return 0;
}

/* A device of a rank that got nothing has that rank's excuse. */
const char *record_why_unused(const struct record *record, const struct entry *entry, int index)
{
    static const char *const EXCUSES[] = {
        [TOO_BRIEF] = "its launches were too brief to repay sending any part away",
        [UNPROVED] = "its data could not be bounded, or shown safe to divide between memories",
        [NOT_READY] = "the loop was over too soon to repay building its kernel there",
        [CANNOT_RUN] = "the device failed, or lacks the room or the arithmetic for the loop",
        [NO_CORE] = "its rank had no core to spare, and no GPU ready",
        [WOULD_NOT_PAY] = "it was predicted to save less time than moving the data would take"};
    const struct device_record *device = &record->devices[index];
    enum excuse own = NO_EXCUSE, ranks = NO_EXCUSE;
    for (const struct share_record *share = record->shares;
         share < record->shares + record->share_count; share++) {
        bool is_own =
            !share->peer && share->rank == device->rank && share->device == device->device;
        if (share->loop != entry->hash)
            continue;
        if (is_own && share->iterations)
            return NULL;
        own = is_own ? share->excuse : own;
        ranks = share->peer && share->peer == device->rank ? share->excuse : ranks;
    }
    struct notes totals = registry_totals(entry->number);
    if (totals.declined == totals.launches)
        return "every launch ran as written";
    if (!entry->is_mobile)
        return "the loop can use only rank 0's threads; 'yoke explain' tells why";
    if (device->device == CPU_DEVICE && entry->sharing && !ranks)
        return "its rank's GPUs were to do all of that rank's work";
    return EXCUSES[ranks ? ranks : own ? own : TOO_BRIEF];
}

void record_free(struct record *record)
{
    free(record->devices);
    free(record->shares);
    free(record->spans);
}
