/* The code that nvcc adds to a program registers its modules, kernels and variables here before
 * main. The prototypes are those of crt/host_runtime.h, which only C++ can include. */
#include "base/status.h"
#include "remote/client/runtime/runtime.h"

#include <pthread.h>
#include <stdlib.h>
#include <uthash.h>

/* What a module, a kernel or a variable is in one context. */
struct instance {
    struct instance *next;
    unsigned long long context;
    void *handle;
    CUdeviceptr address;
    size_t bytes;
};

struct binary {
    const void *image;
    struct instance *instances;
};

/* A kernel or a variable, under the address of its stand-in on the host. */
struct entry {
    const void *stand_in;
    struct binary *binary;
    const char *name;
    bool is_kernel;
    struct instance *instances;
    UT_hash_handle hh;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct entry *entries;

/* Registration has no way to fail. */
static void *must(void *memory)
{
    if (!memory) {
        say("out of memory");
        abort();
    }
    return memory;
}

static struct entry *entry_at(const void *stand_in)
{
    struct entry *entry;
    HASH_FIND_PTR(entries, &stand_in, entry);
    return entry;
}

/* A template's kernel is registered by each file that uses it, and any of them will do. */
static void add(void **binary, const void *stand_in, const char *name, bool is_kernel)
{
    pthread_mutex_lock(&lock);
    if (!entry_at(stand_in)) {
        struct entry *entry = must(malloc(sizeof *entry));
        *entry = (struct entry){.stand_in = stand_in,
                                .binary = (struct binary *)binary,
                                .name = name,
                                .is_kernel = is_kernel};
        HASH_ADD_PTR(entries, stand_in, entry);
    }
    pthread_mutex_unlock(&lock);
}

static void free_instances(struct instance *instance)
{
    for (struct instance *next; instance; instance = next) {
        next = instance->next;
        free(instance);
    }
}

static struct instance *instance_in(struct instance *instance, unsigned long long context)
{
    while (instance && instance->context != context)
        instance = instance->next;
    return instance;
}

static struct instance *keep(struct instance **list, struct instance instance)
{
    instance.next = *list;
    return *list = memcpy(must(malloc(sizeof instance)), &instance, sizeof instance);
}

static CUresult instantiate(struct entry *entry, unsigned long long context)
{
    CUresult error;
    const struct instance *module = instance_in(entry->binary->instances, context);
    struct instance made = {.context = context};
    if (!module) {
        if ((error = cuModuleLoadData((CUmodule *)&made.handle, entry->binary->image)))
            return error;
        module = keep(&entry->binary->instances, made);
    }
    error = entry->is_kernel
                ? cuModuleGetFunction((CUfunction *)&made.handle, module->handle, entry->name)
                : cuModuleGetGlobal(&made.address, &made.bytes, module->handle, entry->name);
    if (!error)
        keep(&entry->instances, made);
    return error;
}

static int find(const void *stand_in, bool is_kernel, struct instance *found)
{
    unsigned long long context;
    int error = cuCtxGetId(NULL, &context);
    if (error && ((error = enter()) || (error = cuCtxGetId(NULL, &context))))
        return error;
    pthread_mutex_lock(&lock);
    struct entry *entry = entry_at(stand_in);
    if (!entry || entry->is_kernel != is_kernel)
        error = is_kernel ? cudaErrorInvalidDeviceFunction : cudaErrorInvalidSymbol;
    else if (instance_in(entry->instances, context) || !(error = instantiate(entry, context)))
        *found = *instance_in(entry->instances, context);
    pthread_mutex_unlock(&lock);
    return error;
}

int find_function(const void *kernel, CUfunction *function)
{
    struct instance instance = {0};
    int error = find(kernel, true, &instance);
    *function = instance.handle;
    return error;
}

int find_variable(const void *symbol, CUdeviceptr *address, size_t *bytes)
{
    struct instance instance = {0};
    int error = find(symbol, false, &instance);
    *address = instance.address;
    *bytes = instance.bytes;
    return error;
}

/* A launch's arguments may themselves launch, so configurations nest. */
static _Thread_local struct {
    struct configuration {
        dim3 grid, block;
        size_t shared_bytes;
        cudaStream_t stream;
    } items[16];
    int depth;
} pushed;

// NOLINTBEGIN(bugprone-reserved-identifier)
EXPORT void **__cudaRegisterFatBinary(void *wrapper)
{
    struct binary *binary = must(calloc(1, sizeof *binary));
    binary->image = wrapper;
    return (void **)binary;
}

/* A module is loaded when it is first used, so nothing is left to do. */
EXPORT void __cudaRegisterFatBinaryEnd(void **binary)
{
    (void)binary;
}

/* Its modules stay on the server until their contexts end. */
EXPORT void __cudaUnregisterFatBinary(void **handle)
{
    struct binary *binary = (struct binary *)handle;
    struct entry *entry, *next;
    pthread_mutex_lock(&lock);
    HASH_ITER(hh, entries, entry, next)
    {
        if (entry->binary == binary) {
            HASH_DEL(entries, entry); // NOLINT(clang-analyzer-unix.Malloc)
            free_instances(entry->instances);
            free(entry);
        }
    }
    pthread_mutex_unlock(&lock);
    free_instances(binary->instances);
    free(binary);
}

/* These two are passed more, which tells nothing that the driver does not know. */
EXPORT void __cudaRegisterFunction(void **binary, const char *stand_in, char *unused,
                                   const char *name)
{
    (void)unused;
    add(binary, stand_in, name, true);
}

EXPORT void __cudaRegisterVar(void **binary, char *stand_in, char *unused, const char *name)
{
    (void)unused;
    add(binary, stand_in, name, false);
}

/* Kernels may use such a variable among themselves. */
EXPORT void __cudaRegisterManagedVar(void)
{
}

/* The host is about to touch a __managed__ variable, and would follow a null pointer. */
EXPORT char __cudaInitModule(void)
{
    say_refusal("a __managed__ variable");
    exit(EXIT_FAILURE);
}

EXPORT cudaError_t __cudaGetKernel(cudaKernel_t *kernel, const void *stand_in)
{
    *kernel = (cudaKernel_t)stand_in;
    return cudaSuccess;
}

EXPORT unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                            cudaStream_t stream)
{
    TRY(pushed.depth < COUNT(pushed.items) ? cudaSuccess : cudaErrorInvalidConfiguration);
    pushed.items[pushed.depth++] = (struct configuration){grid, block, shared_bytes, stream};
    return cudaSuccess;
}

EXPORT cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes,
                                              cudaStream_t *stream)
{
    TRY(pushed.depth ? cudaSuccess : cudaErrorMissingConfiguration);
    const struct configuration *top = &pushed.items[--pushed.depth];
    *grid = top->grid;
    *block = top->block;
    *shared_bytes = top->shared_bytes;
    *stream = top->stream;
    return cudaSuccess;
}
// NOLINTEND(bugprone-reserved-identifier)
