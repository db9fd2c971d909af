#include "topology/nvml.h"

#include "base/library.h"
#include "topology/nvml_abi.h"

// clang-format off
#define NVML_CALLS(X) \
    X(nvmlInit_v2) X(nvmlShutdown) X(nvmlErrorString) X(nvmlDeviceGetCount_v2) \
    X(nvmlDeviceGetHandleByIndex_v2) X(nvmlDeviceGetName) X(nvmlDeviceGetUUID) \
    X(nvmlDeviceGetPciInfo_v3) X(nvmlDeviceGetCpuAffinity) X(nvmlDeviceGetTopologyCommonAncestor) \
    X(nvmlDeviceGetNvLinkState) X(nvmlDeviceGetNvLinkVersion) X(nvmlDeviceGetNvLinkRemotePciInfo_v2)
// clang-format on
#define SYMBOL(name) {LIBRARY_NAME(name), (void *)&nvml.name},

static struct {
    NVML_CALLS(LIBRARY_POINTER)
    LIBRARY_POINTER(nvmlDeviceGetNvLinkRemoteDeviceType) /* null with an older driver */
} nvml;

static bool load(struct yoke_status *status)
{
    static const char *const FILES[] = {"libnvidia-ml.so.1", NULL};
    static const struct library_symbol SYMBOLS[] = {NVML_CALLS(SYMBOL)},
                                       NEWER[] = {SYMBOL(nvmlDeviceGetNvLinkRemoteDeviceType)};
    library_load(FILES, false, NEWER, COUNT(NEWER), status);
    return library_load(FILES, false, SYMBOLS, COUNT(SYMBOLS), status);
}

static bool check(int result, struct yoke_status *status)
{
    return !result || status_fail(status, "NVML failed: %s", nvml.nvmlErrorString(result));
}

static void describe(struct nvml_device *device, struct card *card)
{
    char text[NVML_TEXT_BYTES];
    struct nvml_pci pci;
    unsigned long cpus[sizeof card->cores / sizeof(unsigned long)] = {0};
    if (!nvml.nvmlDeviceGetName(device, text, sizeof text))
        card_text(card->name, sizeof card->name, text);
    if (!nvml.nvmlDeviceGetUUID(device, text, sizeof text))
        card_text(card->uuid, sizeof card->uuid, text);
    if (!nvml.nvmlDeviceGetPciInfo_v3(device, &pci))
        card->address = pci_address(pci.domain, pci.bus, pci.device);
    if (!nvml.nvmlDeviceGetCpuAffinity(device, COUNT(cpus), cpus))
        memcpy(&card->cores, cpus, sizeof cpus);
}

static void add_lane(struct link *link, struct nvml_device *device, unsigned lane)
{
    unsigned version = 0;
    nvml.nvmlDeviceGetNvLinkVersion(device, lane, &version);
    link->route = ROUTE_NVLINK;
    link->lanes++;
    link->rated += version == NVML_LINK_1 ? 20 : version >= NVML_LINK_5 ? 50 : 25;
}

/* Returns its links to NVSwitches, and notes those to other GPUs. */
static struct link follow_lanes(struct nvml_device *device, int from, struct machine *machine)
{
    struct link switched = {0};
    for (unsigned lane = 0; lane < NVML_MOST_LINKS; lane++) {
        int is_active = 0, end = -1;
        struct nvml_pci pci;
        if (nvml.nvmlDeviceGetNvLinkState(device, lane, &is_active) || !is_active)
            continue;
        if (nvml.nvmlDeviceGetNvLinkRemoteDeviceType)
            nvml.nvmlDeviceGetNvLinkRemoteDeviceType(device, lane, &end);
        if (end == NVML_END_SWITCH)
            add_lane(&switched, device, lane);
        else if (!nvml.nvmlDeviceGetNvLinkRemotePciInfo_v2(device, lane, &pci))
            for (int to = 0; to < machine->gpus; to++)
                if (to != from &&
                    machine->cards[to].address == pci_address(pci.domain, pci.bus, pci.device))
                    add_lane(&machine->channels[from][to].link, device, lane);
    }
    return switched;
}

static enum route route_between(struct nvml_device *a, struct nvml_device *b)
{
    int level;
    if (nvml.nvmlDeviceGetTopologyCommonAncestor(a, b, &level))
        return ROUTE_UNKNOWN;
    return level <= NVML_SINGLE        ? ROUTE_PIX
           : level <= NVML_MULTIPLE    ? ROUTE_PXB
           : level <= NVML_HOST_BRIDGE ? ROUTE_PHB
           : level <= NVML_NODE        ? ROUTE_NODE
                                       : ROUTE_SYS;
}

static bool survey(struct machine *machine, struct yoke_status *status)
{
    struct nvml_device *devices[MOST_GPUS] = {0};
    struct link switched[MOST_GPUS] = {0};
    unsigned count = 0;
    if (!check(nvml.nvmlDeviceGetCount_v2(&count), status))
        return false;
    for (unsigned gpu = 0; gpu < MIN(count, MOST_GPUS); gpu++)
        if (!check(nvml.nvmlDeviceGetHandleByIndex_v2(gpu, &devices[gpu]), status))
            return false;
    if (!machine_declare(machine, "NVML", (int)count, status))
        return false;
    machine->vendor = VENDOR_NVIDIA;
    for (int gpu = 0; gpu < machine->gpus; gpu++)
        describe(devices[gpu], &machine->cards[gpu]);
    for (int gpu = 0; gpu < machine->gpus; gpu++)
        switched[gpu] = follow_lanes(devices[gpu], gpu, machine);
    for (int a = 0; a < machine->gpus; a++) {
        for (int b = 0; b < machine->gpus; b++) {
            struct link *link = &machine->channels[a][b].link;
            if (a != b && !link->route)
                *link = switched[switched[a].rated < switched[b].rated ? a : b];
            if (a != b && !link->route)
                link->route = route_between(devices[a], devices[b]);
        }
    }
    return true;
}

bool nvml_discover(struct machine *machine, struct yoke_status *status)
{
    if (!load(status) || !check(nvml.nvmlInit_v2(), status))
        return false;
    bool ok = survey(machine, status);
    nvml.nvmlShutdown();
    return ok;
}
