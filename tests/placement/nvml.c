/* A mock of NVML: the software GPU's eight devices, wired as a DGX-1 is.
 *
 * MOCK_NVML is "switch" for NVSwitches instead, or "broken". MOCK_CORES has a core for GPUs 0 to
 * 3 and one for the rest; without it the cores are unknown. */
#include "base/common.h"

#include <stdio.h>
#include <stdlib.h>

#pragma GCC visibility push(default)
#include "topology/nvml_abi.h"
#pragma GCC visibility pop

enum { GPUS = 8, LANES = 6, INVALID = 2, UNSUPPORTED = 3, NO_DRIVER = 9 };

static struct nvml_device {
    int peers[LANES];
} devices[GPUS] = {{{1, 2, 3, 3, 4, 4}}, {{0, 2, 2, 3, 5, 5}}, {{0, 1, 1, 3, 3, 6}},
                   {{0, 0, 1, 2, 2, 7}}, {{0, 0, 5, 6, 7, 7}}, {{1, 1, 4, 6, 6, 7}},
                   {{2, 4, 5, 5, 7, 7}}, {{3, 4, 4, 5, 6, 6}}};

static bool mode_is(const char *name)
{
    const char *mode = getenv("MOCK_NVML");
    return mode && same_text(mode, name);
}

int nvmlInit_v2(void)
{
    return mode_is("broken") ? NO_DRIVER : 0;
}

int nvmlShutdown(void)
{
    return 0;
}

const char *nvmlErrorString(int result)
{
    return result == NO_DRIVER ? "Driver Not Loaded" : "Unknown Error";
}

int nvmlDeviceGetCount_v2(unsigned *count)
{
    *count = GPUS;
    return 0;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, struct nvml_device **device)
{
    *device = &devices[index];
    return 0;
}

int nvmlDeviceGetName(struct nvml_device *device, char *name, unsigned capacity)
{
    snprintf(name, capacity, "Mock %td", device - devices);
    return 0;
}

int nvmlDeviceGetUUID(struct nvml_device *device, char *uuid, unsigned capacity)
{
    snprintf(uuid, capacity, "GPU-%02tx796f6b-6527-7320-736f-667420475055", device - devices);
    return 0;
}

int nvmlDeviceGetPciInfo_v3(struct nvml_device *device, struct nvml_pci *pci)
{
    *pci = (struct nvml_pci){.bus = 1 + (device - devices)};
    return 0;
}

int nvmlDeviceGetCpuAffinity(struct nvml_device *device, unsigned words, unsigned long *cpus)
{
    char *cores = getenv("MOCK_CORES");
    if (!cores)
        return UNSUPPORTED;
    unsigned long first = strtoul(cores, &cores, 10),
                  core = device - devices < GPUS / 2 ? first : strtoul(cores, NULL, 10);
    memset(cpus, 0, words * sizeof *cpus);
    cpus[core / 64] = 1UL << core % 64;
    return 0;
}

int nvmlDeviceGetTopologyCommonAncestor(struct nvml_device *a, struct nvml_device *b, int *level)
{
    *level = (a - devices) / 4 == (b - devices) / 4 ? NVML_HOST_BRIDGE : NVML_SYSTEM;
    return 0;
}

int nvmlDeviceGetNvLinkState(struct nvml_device *device, unsigned link, int *is_active)
{
    (void)device;
    *is_active = link < LANES;
    return link <= LANES ? 0 : INVALID;
}

int nvmlDeviceGetNvLinkVersion(struct nvml_device *device, unsigned link, unsigned *version)
{
    (void)device, (void)link;
    *version = mode_is("switch") ? NVML_LINK_5 : 2;
    return 0;
}

int nvmlDeviceGetNvLinkRemotePciInfo_v2(struct nvml_device *device, unsigned link,
                                        struct nvml_pci *pci)
{
    return mode_is("switch") ? UNSUPPORTED
                             : nvmlDeviceGetPciInfo_v3(&devices[device->peers[link]], pci);
}

int nvmlDeviceGetNvLinkRemoteDeviceType(struct nvml_device *device, unsigned link, int *type)
{
    (void)device, (void)link;
    *type = mode_is("switch") ? NVML_END_SWITCH : 0;
    return 0;
}
