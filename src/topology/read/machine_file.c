/* Finds which tools a text came from, and joins what they tell. */
#include "topology/read/files.h"
#include "topology/read/matrix.h"
#include "topology/read/readers.h"
#include "topology/read/saved.h"

static const char UNKNOWN[] =
    "it has no topology; give the output of nvidia-smi topo -m, p2pBandwidthLatencyTest, "
    "nvbandwidth or rocm-smi --showtopo, hwloc's or NCCL's XML, or a square matrix";

static bool read_plain(const struct text *text, enum metric metric, struct machine *machine,
                       struct yoke_status *status)
{
    struct matrix matrix;
    if (!matrix_read(text, MOST_GPUS, UNKNOWN, &matrix, status))
        return false;
    for (enum metric named = METRIC_COUNT; named-- > 0;)
        if (strcasestr(matrix.title, METRIC_NAMES[named]))
            metric = named;
    double scale = metric == METRIC_BANDWIDTH && strcasestr(matrix.title, "MB/s") ? 1e-3
                   : metric == METRIC_LATENCY && strcasestr(matrix.title, "(ns)") ? 1e-3
                                                                                  : 1;
    for (int from = 0; from < matrix.size; from++)
        for (int to = 0; to < matrix.size; to++)
            machine_give(machine, metric, from, to, scale * matrix.values[from * matrix.size + to]);
    return machine_declare(machine, arena_format(text->arena, "a %s matrix", METRIC_NAMES[metric]),
                           matrix.size, status);
}

static bool read_any(const struct text *text, enum metric plain, struct machine *machine,
                     struct yoke_status *status)
{
    const char *hwloc = strstr(text->all, "<topology"), *nccl = strstr(text->all, "<system");
    struct document document;
    if (is_json(text))
        return read_saved(text, machine, status);
    if (is_monitoring(text))
        return status_fail(status, "it is traffic, which goes to 'yoke place --traffic'");
    if (hwloc || nccl)
        return xml_read(text, hwloc ? hwloc : nccl, &document, status) &&
               (hwloc ? read_hwloc : read_nccl)(&document, machine, status);
    return read_nvidia_smi(text, machine, status) && read_rocm_smi(text, machine, status) &&
           read_measurements(text, machine, status) &&
           (machine->gpus || read_plain(text, plain, machine, status));
}

static void join_cards(struct card *card, const struct card *news)
{
    if (*news->name)
        memcpy(card->name, news->name, sizeof card->name);
    if (*news->uuid)
        memcpy(card->uuid, news->uuid, sizeof card->uuid);
    if (news->address)
        card->address = news->address;
    if (CPU_COUNT(&news->cores))
        card->cores = news->cores;
}

static void join_channels(struct channel *channel, const struct channel *news)
{
    /* A PCI tree does not show that an NVLink is absent. */
    bool is_direct = channel->link.route && channel->link.route <= ROUTE_XGMI;
    if (news->link.route && (news->link.route <= ROUTE_XGMI || !is_direct))
        channel->link = news->link;
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        if (news->certainty[metric] < channel->certainty[metric])
            continue;
        channel->values[metric] = news->values[metric];
        channel->certainty[metric] = news->certainty[metric];
    }
}

bool machine_read(const struct text *text, enum metric plain, struct machine *machine,
                  struct yoke_status *status)
{
    struct machine *news = NEW(text->arena, struct machine);
    if (!read_any(text, plain, news, status) ||
        !machine_declare(machine, news->sources, news->gpus, status))
        return false;
    machine->vendor = news->vendor ? news->vendor : machine->vendor;
    for (int from = 0; from < news->gpus; from++) {
        join_cards(&machine->cards[from], &news->cards[from]);
        for (int to = 0; to < news->gpus; to++)
            join_channels(&machine->channels[from][to], &news->channels[from][to]);
    }
    return true;
}
