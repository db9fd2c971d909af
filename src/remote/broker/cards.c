/* Finds the GPUs, and ranks them by load. The broker itself opens no context on them. */
#include "remote/broker/broker.h"
#include "remote/share/driver.h"

#include <stdlib.h>

static bool describe(int number, struct gpu *gpu)
{
    CUdevice device;
    size_t bytes;
    if (cuda.cuDeviceGet(&device, number) || cuda.cuDeviceTotalMem(&bytes, device) ||
        cuda.cuDeviceGetName(gpu->name, sizeof gpu->name - 1, device) ||
        cuda.cuDeviceGetUuid((CUuuid *)gpu->uuid, device))
        return false;
    gpu->number = number;
    gpu->memory_bytes = bytes;
    /* An older driver refuses the newest attributes, which then stay 0. */
    for (int i = 1; i < MIN(MOST_ATTRIBUTES, CU_DEVICE_ATTRIBUTE_MAX); i++)
        cuda.cuDeviceGetAttribute(&gpu->attributes[i], i, device);
    return true;
}

bool cards_find(struct broker *broker, struct yoke_status *status)
{
    struct yoke_status cause;
    if (!driver_load(&cause))
        return status_fail(status, "there is no GPU to serve: %s", cause.message);
    int count = 0;
    if (cuda.cuDeviceGetCount(&count) || !count)
        return status_fail(status, "there is no GPU to serve: the CUDA driver sees none");
    broker->card_count = MIN(count, MOST_GPUS);
    for (int i = 0; i < broker->card_count; i++)
        if (!describe(i, &broker->cards[i].gpu))
            return status_fail(status, "GPU %d does not answer", i);
    return true;
}

/* Clients count too, since one that has just come has not yet done anything. */
static float load_of(const struct card *card)
{
    return (float)(card->meter.recent + (double)card->used_bytes / (double)card->gpu.memory_bytes +
                   0.25 * card->clients);
}

static int compare(const void *left, const void *right, void *first)
{
    const struct gpu *a = left, *b = right;
    if (a->number == *(int *)first || b->number == *(int *)first)
        return a->number == *(int *)first ? -1 : 1;
    return a->load < b->load ? -1 : a->load > b->load ? 1 : a->number - b->number;
}

void cards_list(const struct broker *broker, int first, struct gpu *gpus)
{
    for (int i = 0; i < broker->card_count; i++) {
        gpus[i] = broker->cards[i].gpu;
        gpus[i].load = load_of(&broker->cards[i]);
    }
    qsort_r(gpus, broker->card_count, sizeof *gpus, compare, &first);
}
