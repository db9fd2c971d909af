/* Device memory: allocations within the quota, and the fills and copies that stay on the device. */
#include "remote/wire/ranges.h"
#include "remote/worker/worker.h"

/* The driver aligns each allocation to this, so none costs less. */
enum { GRAIN_BYTES = 512, MOST_ALLOCATIONS = 1 << 18 };

/* A variable's owner is its module, and an allocation's is 0. */
static struct ranges memory;
static struct cost fill_cost, copy_cost;

bool memory_holds(const struct rows *rows)
{
    return ranges_holding(&memory, rows->address, rows_span(rows));
}

void variable_add(uint32_t module, uint64_t address, uint64_t bytes)
{
    ranges_add(&memory, (struct range){address, bytes, module});
}

void variables_remove(uint32_t module)
{
    ranges_remove_owned(&memory, module);
}

SERVE(memory_info)
{
    size_t free_bytes = 0, total_bytes = 0;
    struct verdict verdict = errand_verdict((struct errand){.kind = ERRAND_RESERVE});
    CUresult error = cuda.cuMemGetInfo(&free_bytes, &total_bytes);
    exchange->answer.values[0] = MIN(free_bytes, verdict.free_bytes);
    exchange->answer.values[1] = MIN(total_bytes, verdict.quota_bytes);
    return error;
}

/* CUDA does not promise that new memory is free of its last user's data. */
static CUresult wipe(CUdeviceptr address, uint64_t bytes)
{
    static CUstream stream;
    static CUevent wiped;
    CUresult error = CUDA_SUCCESS;
    if ((!stream &&
         (error = cuda.cuStreamCreateWithPriority(&stream, CU_STREAM_NON_BLOCKING, 0))) ||
        (!wiped && (error = cuda.cuEventCreate(&wiped, CU_EVENT_DISABLE_TIMING))))
        return error;
    turn_begin_work(stream, &fill_cost, (double)bytes);
    error = turn_end_work(cuda.cuMemsetD8Async(address, 0, bytes, stream));
    return error || (error = cuda.cuEventRecord(wiped, stream)) ? error : turn_await(wiped);
}

/* The whole of its last grain is wiped too, though only the bytes asked for may be copied. */
SERVE(allocate)
{
    uint64_t charge = roundup(request->bytes, GRAIN_BYTES);
    if (!request->bytes)
        return CUDA_ERROR_INVALID_VALUE;
    if (charge < request->bytes || memory.count >= MOST_ALLOCATIONS || !quota_reserve(charge))
        return CUDA_ERROR_OUT_OF_MEMORY;
    CUdeviceptr address = 0;
    CUresult error = cuda.cuMemAlloc(&address, charge);
    if (!error && !(error = wipe(address, charge)) &&
        !ranges_add(&memory, (struct range){address, request->bytes, 0}))
        error = CUDA_ERROR_OUT_OF_MEMORY;
    if (!error)
        exchange->answer.values[0] = address;
    else if (!address || !cuda.cuMemFree(address))
        quota_return(charge);
    return error;
}

/* Freeing waits for the device, as it does in CUDA, and programs count on that. */
SERVE(release)
{
    const struct range *range = ranges_holding(&memory, request->address, 1);
    if (!range || range->start != request->address || range->owner)
        return CUDA_ERROR_INVALID_VALUE;
    turn_drain();
    downloads_deliver_finished();
    output_deliver();
    CUresult error = cuda.cuMemFree(range->start);
    if (error)
        return error;
    quota_return(roundup(range->bytes, GRAIN_BYTES));
    ranges_remove(&memory, range);
    return CUDA_SUCCESS;
}

/* The heap of kernels' malloc and the buffer of their printf count against the quota. */
SERVE(limit)
{
    static uint64_t charged[CU_LIMIT_MALLOC_HEAP_SIZE + 1];
    size_t value = 0;
    if (request->which >= CU_LIMIT_MAX)
        return CUDA_ERROR_UNSUPPORTED_LIMIT;
    if (!request->sets) {
        CUresult error = cuda.cuCtxGetLimit(&value, request->which);
        exchange->answer.values[0] = value;
        return error;
    }
    /* The others include the cache's policy, which would reach other tenants. */
    if (request->which > CU_LIMIT_MALLOC_HEAP_SIZE)
        return CUDA_ERROR_UNSUPPORTED_LIMIT;
    uint64_t charge = request->which == CU_LIMIT_STACK_SIZE ? 0 : request->value;
    uint64_t before = charged[request->which], most = MAX(before, charge);
    if (!quota_reserve(most - before))
        return CUDA_ERROR_OUT_OF_MEMORY;
    turn_drain();
    CUresult error = cuda.cuCtxSetLimit(request->which, request->value);
    charged[request->which] = error ? before : charge;
    quota_return(most - charged[request->which]);
    return error;
}

static CUresult fill(const struct rows *to, uint32_t value, uint32_t value_bytes, CUstream stream)
{
    size_t count = to->width / value_bytes;
    if (to->count == 1)
        return value_bytes == 1   ? cuda.cuMemsetD8Async(to->address, value, count, stream)
               : value_bytes == 2 ? cuda.cuMemsetD16Async(to->address, value, count, stream)
                                  : cuda.cuMemsetD32Async(to->address, value, count, stream);
    if (value_bytes == 1)
        return cuda.cuMemsetD2D8Async(to->address, to->pitch, value, count, to->count, stream);
    return value_bytes == 2
               ? cuda.cuMemsetD2D16Async(to->address, to->pitch, value, count, to->count, stream)
               : cuda.cuMemsetD2D32Async(to->address, to->pitch, value, count, to->count, stream);
}

SERVE(fill)
{
    const struct rows *to = &request->to;
    uint32_t bytes = request->value_bytes;
    CUstream stream;
    if (!stream_find(request->stream, &stream))
        return CUDA_ERROR_INVALID_HANDLE;
    if (!memory_holds(to) || (bytes != 1 && bytes != 2 && bytes != 4) || to->width % bytes)
        return CUDA_ERROR_INVALID_VALUE;
    turn_begin_work(stream, &fill_cost, (double)(to->width * to->count));
    return turn_end_work(fill(to, request->value, bytes, stream));
}

CUresult copy_rows(const struct rows *to, CUmemorytype to_type, uint64_t from, uint64_t from_pitch,
                   CUmemorytype from_type, CUstream stream)
{
    void *to_host = pointer_at((int64_t)to->address), *from_host = pointer_at((int64_t)from);
    if (to->count == 1 && to_type == CU_MEMORYTYPE_HOST)
        return cuda.cuMemcpyDtoHAsync(to_host, from, to->width, stream);
    if (to->count == 1)
        return from_type == CU_MEMORYTYPE_HOST
                   ? cuda.cuMemcpyHtoDAsync(to->address, from_host, to->width, stream)
                   : cuda.cuMemcpyDtoDAsync(to->address, from, to->width, stream);
    CUDA_MEMCPY2D box = {.srcMemoryType = from_type,
                         .srcHost = from_host,
                         .srcDevice = from,
                         .srcPitch = from_pitch,
                         .dstMemoryType = to_type,
                         .dstHost = to_host,
                         .dstDevice = to->address,
                         .dstPitch = to->pitch,
                         .WidthInBytes = to->width,
                         .Height = to->count};
    return cuda.cuMemcpy2DAsync(&box, stream);
}

SERVE(copy)
{
    const struct rows *to = &request->to;
    const struct rows from = {request->from, request->from_pitch, to->width, to->count};
    CUstream stream;
    if (!stream_find(request->stream, &stream))
        return CUDA_ERROR_INVALID_HANDLE;
    if (!memory_holds(to) || !memory_holds(&from))
        return CUDA_ERROR_INVALID_VALUE;
    turn_begin_work(stream, &copy_cost, (double)(to->width * to->count));
    return turn_end_work(copy_rows(to, CU_MEMORYTYPE_DEVICE, from.address, from.pitch,
                                   CU_MEMORYTYPE_DEVICE, stream));
}
