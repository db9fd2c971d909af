#include "topology/chain.h"

#include "topology/nvml.h"
#include "topology/solver/qap.h"

#include <stdlib.h>

struct workspace {
    struct machine machine;
    double flow[MOST_GPUS * MOST_GPUS], price[MOST_GPUS * MOST_GPUS];
};

static void solve(struct workspace *work, const struct yoke_device_info *const *devices, int count,
                  int *order)
{
    int gpus[MOST_GPUS];
    for (int i = 0; i < count; i++) {
        char uuid[UUID_TEXT_BYTES];
        uuid_text(devices[i]->uuid, uuid);
        if ((gpus[i] = machine_find(&work->machine, uuid)) < 0)
            return;
    }
    machine_estimate(&work->machine);
    for (int a = 0; a < count; a++) {
        for (int b = 0; b < count; b++) {
            work->flow[a * count + b] = abs(a - b) == 1;
            work->price[a * count + b] =
                machine_price(&work->machine, METRIC_BANDWIDTH, gpus[a], gpus[b]);
        }
    }
    if (!machine_is_uniform(&work->machine, METRIC_BANDWIDTH, gpus, count))
        qap_solve(&(struct qap){count, count, work->flow, work->price}, order);
}

void chain_gpus(const struct yoke_device_info *const *devices, int count, int *order)
{
    for (int i = 0; i < count; i++)
        order[i] = i;
    struct yoke_status status;
    struct workspace *work = count > 2 && count <= MOST_GPUS ? calloc(1, sizeof *work) : NULL;
    if (work && nvml_discover(&work->machine, &status))
        solve(work, devices, count, order);
    free(work);
}
