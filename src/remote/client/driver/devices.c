/* Finds the servers' GPUs, numbers them by load, and answers questions about them. */
#include "remote/client/driver/client.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_DEVICES = MOST_SERVERS * MOST_GPUS };

static struct address servers[MOST_SERVERS];
static struct key key;
static bool has_key;

static struct device {
    struct gpu gpu;
    int server;
    struct channel *spare; /* the connection that listed it, until a context takes it */
} *devices;
static int device_count;
static _Atomic CUresult state = CUDA_ERROR_NOT_INITIALIZED;

static void hang_up(struct channel *channel)
{
    if (channel)
        channel_close(channel);
    free(channel);
}

/* Returns how many GPUs the server has, and 0 on failure. The caller frees the list. */
static int call_server(int server, int gpu, struct channel **channel, struct gpu **gpus)
{
    struct yoke_status status = {"out of memory"};
    size_t bytes = 0;
    *gpus = (*channel = malloc(sizeof **channel))
                ? dial(*channel, &servers[server], has_key ? &key : NULL, PURPOSE_WORK, gpu, &bytes,
                       &status)
                : NULL;
    size_t count = bytes / sizeof **gpus;
    if (*gpus && count && count <= MOST_GPUS)
        return (int)count;
    say("%s", *gpus ? "a GPU server lists no GPU" : status.message);
    if (*gpus)
        channel_close(*channel);
    free(*channel);
    return 0;
}

/* The program's memory is not the server's, whatever the card could do for a local one. */
static void adjust(struct gpu *gpu)
{
#define ATTRIBUTE(name) CU_DEVICE_ATTRIBUTE_##name
    static const int ABSENT[] = {
        ATTRIBUTE(CAN_MAP_HOST_MEMORY),
        ATTRIBUTE(MANAGED_MEMORY),
        ATTRIBUTE(CONCURRENT_MANAGED_ACCESS),
        ATTRIBUTE(PAGEABLE_MEMORY_ACCESS),
        ATTRIBUTE(PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES),
        ATTRIBUTE(DIRECT_MANAGED_MEM_ACCESS_FROM_HOST),
        ATTRIBUTE(CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM),
        ATTRIBUTE(HOST_NATIVE_ATOMIC_SUPPORTED),
        ATTRIBUTE(INTEGRATED),
        ATTRIBUTE(VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED),
        ATTRIBUTE(MEMORY_POOLS_SUPPORTED),
        ATTRIBUTE(IPC_EVENT_SUPPORTED),
        ATTRIBUTE(GPU_DIRECT_RDMA_SUPPORTED),
        ATTRIBUTE(CLUSTER_LAUNCH),
    };
    for (int i = 0; i < COUNT(ABSENT); i++)
        gpu->attributes[ABSENT[i]] = 0;
    gpu->name[sizeof gpu->name - 1] = '\0';
}

/* Devices stay in order of load, and among equals in the order in which they came. */
static void add_devices(int server)
{
    struct channel *channel;
    struct gpu *gpus;
    int count = call_server(server, LEAST_LOADED, &channel, &gpus);
    for (int i = 0; i < count; i++) {
        int at = device_count++;
        for (; at && devices[at - 1].gpu.load > gpus[i].load; at--)
            devices[at] = devices[at - 1];
        devices[at] = (struct device){gpus[i], server, i ? NULL : channel};
        adjust(&devices[at].gpu);
    }
    free(gpus);
}

/* By its place in the list, or by the start of its UUID. */
static bool is_named(int device, const char *word, int length)
{
    char number[16], uuid[48] = "GPU-", *end = uuid + strlen(uuid);
    for (int i = 0; i < 16; i++)
        end += sprintf(end, "%s%02x", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "",
                       (unsigned char)devices[device].gpu.uuid[i]);
    return (snprintf(number, sizeof number, "%d", device) == length &&
            strncmp(number, word, length) == 0) ||
           (length > (int)strlen("GPU-") && strncmp(uuid, word, length) == 0);
}

/* As in CUDA, the list ends at the first word that names no device. */
static void keep_visible(const char *list)
{
    int chosen[MOST_DEVICES], count = 0;
    bool is_chosen[MOST_DEVICES] = {false};
    for (const char *word = list; *word; word += *word == ',') {
        int length = (int)strcspn(word, ","), device = 0;
        while (device < device_count && (is_chosen[device] || !is_named(device, word, length)))
            device++;
        if (device == device_count)
            break;
        is_chosen[chosen[count++] = device] = true;
        word += length;
    }
    struct device *kept = calloc(count + 1, sizeof *kept);
    for (int i = 0; i < count && kept; i++)
        kept[i] = devices[chosen[i]];
    for (int device = 0; device < device_count; device++)
        if (!is_chosen[device] || !kept)
            hang_up(devices[device].spare);
    if (!count && *list)
        say("CUDA_VISIBLE_DEVICES=%s leaves none of the servers' %d GPUs", list, device_count);
    free(devices);
    devices = kept;
    device_count = kept ? count : 0;
}

/* A child cannot use its parent's contexts, and must not keep their workers alive. */
static void disown(void)
{
    state = CUDA_ERROR_NOT_INITIALIZED;
    for (int i = 0; i < device_count; i++)
        if (devices[i].spare)
            channel_disown(devices[i].spare);
    device_count = 0;
    contexts_disown();
}

static const char *variable(const char *name)
{
    const char *text = getenv(name);
    return text && *text ? text : NULL;
}

static void initialise(void)
{
    struct yoke_status status = {"out of memory"};
    int count = addresses_read(servers, variable(SERVER_VARIABLE), &status);
    has_key = variable(KEY_VARIABLE);
    if (!count || (has_key && !key_file_read(&key, variable(KEY_VARIABLE), NULL, &status)) ||
        !(devices = calloc((size_t)count * MOST_GPUS, sizeof *devices))) {
        say("%s", status.message);
        count = 0;
    }
    for (int i = 0; i < count; i++)
        add_devices(i);
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    if (visible && device_count)
        keep_visible(visible);
    /* An idle connection would count as load, so only the likeliest to be used is kept. */
    for (int i = 1; i < device_count; i++) {
        hang_up(devices[i].spare);
        devices[i].spare = NULL;
    }
    pthread_atfork(NULL, NULL, disown);
    state = device_count ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult check_device(CUdevice device)
{
    TRY(state);
    return device >= 0 && device < device_count ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

const struct gpu *gpu_of(CUdevice device)
{
    return &devices[device].gpu;
}

CUresult device_connect(CUdevice device, struct link *link)
{
    struct device *chosen = &devices[device];
    struct channel *channel = chosen->spare;
    struct gpu *gpus = NULL;
    bool ok = channel || call_server(chosen->server, chosen->gpu.number, &channel, &gpus);
    free(gpus);
    chosen->spare = NULL;
    if (ok)
        link_open(link, channel, servers[chosen->server].text);
    return ok ? CUDA_SUCCESS : LINK_BROKEN;
}

EXPORT CUresult cuInit(unsigned Flags)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    REQUIRE(!Flags);
    pthread_once(&once, initialise);
    return state;
}

EXPORT CUresult cuDeviceGetCount(int *count)
{
    TRY(state);
    REQUIRE(count);
    *count = device_count;
    return CUDA_SUCCESS;
}

static CUresult check_question(const void *answer, CUdevice device)
{
    TRY(check_device(device));
    return answer ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

EXPORT CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    TRY(check_question(device, ordinal));
    *device = ordinal;
    return CUDA_SUCCESS;
}

EXPORT CUresult cuDeviceGetName(char *name, int len, CUdevice dev)
{
    TRY(check_question(len > 0 ? name : NULL, dev));
    snprintf(name, len, "%s", gpu_of(dev)->name);
    return CUDA_SUCCESS;
}

EXPORT CUresult cuDeviceGetUuid(CUuuid *uuid, CUdevice dev)
{
    TRY(check_question(uuid, dev));
    memcpy(uuid->bytes, gpu_of(dev)->uuid, sizeof uuid->bytes);
    return CUDA_SUCCESS;
}

EXPORT CUresult cuDeviceTotalMem(size_t *bytes, CUdevice dev)
{
    TRY(check_question(bytes, dev));
    *bytes = gpu_of(dev)->memory_bytes;
    return CUDA_SUCCESS;
}

EXPORT CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev)
{
    TRY(check_question(attrib > 0 && (int)attrib < MOST_ATTRIBUTES ? pi : NULL, dev));
    *pi = gpu_of(dev)->attributes[attrib];
    return CUDA_SUCCESS;
}

EXPORT CUresult cuDeviceComputeCapability(int *major, int *minor, CUdevice dev)
{
    TRY(cuDeviceGetAttribute(major, ATTRIBUTE(COMPUTE_CAPABILITY_MAJOR), dev));
    return cuDeviceGetAttribute(minor, ATTRIBUTE(COMPUTE_CAPABILITY_MINOR), dev);
}

EXPORT CUresult cuDeviceGetPCIBusId(char *pciBusId, int len, CUdevice dev)
{
    TRY(check_question(len > 0 ? pciBusId : NULL, dev));
    const int32_t *attributes = gpu_of(dev)->attributes;
    snprintf(pciBusId, len, "%04X:%02X:%02X.0", attributes[ATTRIBUTE(PCI_DOMAIN_ID)],
             attributes[ATTRIBUTE(PCI_BUS_ID)], attributes[ATTRIBUTE(PCI_DEVICE_ID)]);
    return CUDA_SUCCESS;
}

/* Each context is in a process of its own, so no kernel can reach another's memory. */
EXPORT CUresult cuDeviceCanAccessPeer(int *canAccessPeer, CUdevice dev, CUdevice peerDev)
{
    TRY(check_device(peerDev));
    TRY(check_question(canAccessPeer, dev));
    *canAccessPeer = 0;
    return CUDA_SUCCESS;
}
