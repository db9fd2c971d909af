/* The part of NVIDIA's <nvml.h> that yoke calls. The library comes with the driver, but its header
 * does not. Every call returns 0 on success. */
#ifndef YOKE_TOPOLOGY_NVML_ABI_H
#define YOKE_TOPOLOGY_NVML_ABI_H

struct nvml_device;

struct nvml_pci {
    char short_id[16];
    unsigned domain, bus, device, device_id, subsystem_id;
    char id[32];
};

enum {
    NVML_MOST_LINKS = 36,
    NVML_TEXT_BYTES = 96,
    NVML_END_SWITCH = 2,
    NVML_LINK_1 = 1,
    NVML_LINK_5 = 7
};

/* Levels of a common ancestor. */
enum {
    NVML_SINGLE = 10,
    NVML_MULTIPLE = 20,
    NVML_HOST_BRIDGE = 30,
    NVML_NODE = 40,
    NVML_SYSTEM = 50
};

int nvmlInit_v2(void);
int nvmlShutdown(void);
const char *nvmlErrorString(int result);
int nvmlDeviceGetCount_v2(unsigned *count);
int nvmlDeviceGetHandleByIndex_v2(unsigned index, struct nvml_device **device);
int nvmlDeviceGetName(struct nvml_device *device, char *name, unsigned capacity);
int nvmlDeviceGetUUID(struct nvml_device *device, char *uuid, unsigned capacity);
int nvmlDeviceGetPciInfo_v3(struct nvml_device *device, struct nvml_pci *pci);
int nvmlDeviceGetCpuAffinity(struct nvml_device *device, unsigned words, unsigned long *cpus);
int nvmlDeviceGetTopologyCommonAncestor(struct nvml_device *a, struct nvml_device *b, int *level);
int nvmlDeviceGetNvLinkState(struct nvml_device *device, unsigned link, int *is_active);
int nvmlDeviceGetNvLinkVersion(struct nvml_device *device, unsigned link, unsigned *version);
int nvmlDeviceGetNvLinkRemotePciInfo_v2(struct nvml_device *device, unsigned link,
                                        struct nvml_pci *pci);
int nvmlDeviceGetNvLinkRemoteDeviceType(struct nvml_device *device, unsigned link, int *type);

#endif
