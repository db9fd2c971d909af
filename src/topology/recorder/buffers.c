/* How large a buffer is, and whether it is on a GPU. CUDA is asked only if the program has loaded
 * it. */
#include "topology/recorder/recorder.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>

/* From <cuda.h>, which the recorder is built without. */
enum { POINTER_MEMORY_TYPE = 2, MEMORY_TYPE_DEVICE = 2 };
struct driver {
    int (*pointer_attribute)(void *value, int attribute, unsigned long long pointer);
    int (*current_device)(int *device);
    int (*device_count)(int *count);
};

static const struct driver *_Atomic driver;
static atomic_int own_device = -1;

static int count_loads(struct dl_phdr_info *info, size_t size, void *loads)
{
    (void)size;
    *(unsigned long long *)loads = info->dlpi_adds;
    return 1;
}

static void bind_driver(void)
{
    static struct driver found;
    void *library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
        return;
    *(void **)&found.pointer_attribute = dlsym(library, "cuPointerGetAttribute");
    *(void **)&found.current_device = dlsym(library, "cuCtxGetDevice");
    *(void **)&found.device_count = dlsym(library, "cuDeviceGetCount");
    if (found.pointer_attribute && found.current_device && found.device_count)
        driver = &found;
}

/* Looking for the library searches folders, so that is done only after something has been loaded.
 */
static const struct driver *find_driver(void)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static _Atomic unsigned long long loads_seen;
    unsigned long long loads = 0;
    if (driver || (dl_iterate_phdr(count_loads, &loads), loads == loads_seen))
        return driver;
    pthread_mutex_lock(&lock);
    if (!driver)
        bind_driver();
    loads_seen = loads;
    pthread_mutex_unlock(&lock);
    return driver;
}

static void note_device(const struct driver *cuda)
{
    int device;
    if (cuda->current_device(&device) == 0 && device != own_device)
        own_device = device;
}

struct payload payload_of(const void *buffer, MPI_Count count, MPI_Datatype type)
{
    MPI_Count size = 0, start = 0, extent;
    if (count > 0)
        PMPI_Type_size_x(type, &size);
    struct payload payload = {(uint64_t)(MAX(count, 0) * MAX(size, 0)), false};
    const struct driver *cuda = find_driver();
    if (!cuda)
        return payload;
    if (buffer == MPI_BOTTOM && count > 0) /* then the type holds the addresses */
        PMPI_Type_get_true_extent_x(type, &start, &extent);
    unsigned memory = 0;
    note_device(cuda);
    payload.in_gpu_memory =
        cuda->pointer_attribute(&memory, POINTER_MEMORY_TYPE, (uintptr_t)buffer + start) == 0 &&
        memory == MEMORY_TYPE_DEVICE;
    return payload;
}

void find_device(int *device, int *devices)
{
    const struct driver *cuda = find_driver();
    if (cuda)
        note_device(cuda);
    if (!cuda || cuda->device_count(devices) != 0)
        *devices = 0;
    *device = own_device;
}
