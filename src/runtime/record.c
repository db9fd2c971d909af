#include "runtime/record.h"

#include "backends/cpu/cpu.h"
#include "runtime/gpus.h"
#include "runtime/ranks.h"
#include "runtime/runtime.h"
#include "runtime/share.h"

#include <stdio.h>
#include <stdlib.h>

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
    if (!share.iterations && !share.bytes)
        return;
    struct share_record *grown =
        realloc(record->shares, ((size_t)record->share_count + 1) * sizeof *grown);
    if (grown) {
        record->shares = grown;
        grown[record->share_count++] = share;
    }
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
        record_add_share(record, (struct share_record){entry->hash, runtime.rank, CPU_DEVICE,
                                                       cpu.iterations, 0, cpu.busy_s});
        for (int i = 0; entry->sharing && i < worker_count(); i++) {
            struct tally tally = entry->sharing->pairings[i].tally;
            record_add_share(record,
                             (struct share_record){entry->hash, runtime.rank, worker_at(i)->device,
                                                   i < ranks_count() ? 0 : tally.iterations,
                                                   tally.bytes, tally.busy_s});
        }
    }
    add_devices(record);
}

int record_device_of(const struct record *record, const struct share_record *share)
{
    for (int i = 0; i < record->device_count; i++)
        if (record->devices[i].rank == share->rank && record->devices[i].device == share->device)
            return i;
    return 0;
}

void record_free(struct record *record)
{
    free(record->devices);
    free(record->shares);
}
