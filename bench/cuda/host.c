/* Stands in for the benchmark programs' loops when they are built with -DBY_HAND. It runs the
 * kernels in the module that KERNELS names, and at exit prints their time on standard error.
 *
 * It uses the driver API, which the software GPU also has. Only the kernels are timed, so the
 * copies are as simple as can be. */
#include <cuda.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

struct body;

struct array {
    const void *host;
    size_t bytes;
    bool written;
};

struct job {
    const char *kernel;
    int width, height; /* in threads */
    int numbers[3];    /* the kernel's first parameters, up to a 0 */
    struct array arrays[4];
};

static double kernel_s;

#define MUST(call) must(call, #call)

static void must(CUresult result, const char *call)
{
    if (result == CUDA_SUCCESS)
        return;
    fprintf(stderr, "%s failed with error %d\n", call, result);
    exit(1);
}

static void print_time(void)
{
    fprintf(stderr, "%.6f\n", kernel_s);
}

static CUfunction find_kernel(const char *name)
{
    static CUmodule module;
    if (!module) {
        CUdevice device;
        CUcontext context;
        MUST(cuInit(0));
        MUST(cuDeviceGet(&device, 0));
        MUST(cuDevicePrimaryCtxRetain(&context, device));
        MUST(cuCtxSetCurrent(context));
        MUST(cuModuleLoad(&module, getenv("KERNELS")));
        atexit(print_time);
    }
    CUfunction function;
    MUST(cuModuleGetFunction(&function, module, name));
    return function;
}

static void launch_timed(CUfunction function, int width, int height, void **parameters)
{
    unsigned across = height > 1 ? 32 : 128, down = height > 1 ? 8 : 1;
    CUevent start, stop;
    float milliseconds;
    MUST(cuEventCreate(&start, CU_EVENT_DEFAULT));
    MUST(cuEventCreate(&stop, CU_EVENT_DEFAULT));
    MUST(cuEventRecord(start, NULL));
    MUST(cuLaunchKernel(function, (width - 1) / across + 1, (height - 1) / down + 1, 1, across,
                        down, 1, 0, NULL, parameters, NULL));
    MUST(cuEventRecord(stop, NULL));
    MUST(cuEventSynchronize(stop));
    MUST(cuEventElapsedTime(&milliseconds, start, stop));
    MUST(cuEventDestroy(start));
    MUST(cuEventDestroy(stop));
    kernel_s += milliseconds / 1e3;
}

static void run(struct job job)
{
    CUfunction function = find_kernel(job.kernel);
    CUdeviceptr buffers[4];
    void *parameters[7];
    int count = 0, arrays = 0;
    for (; count < 3 && job.numbers[count]; count++)
        parameters[count] = &job.numbers[count];
    for (; arrays < 4 && job.arrays[arrays].host; arrays++) {
        MUST(cuMemAlloc(&buffers[arrays], job.arrays[arrays].bytes));
        MUST(cuMemcpyHtoD(buffers[arrays], job.arrays[arrays].host, job.arrays[arrays].bytes));
        parameters[count++] = &buffers[arrays];
    }
    launch_timed(function, job.width, job.height, parameters);
    for (int i = 0; i < arrays; i++) {
        if (job.arrays[i].written)
            MUST(cuMemcpyDtoH((void *)job.arrays[i].host, buffers[i], job.arrays[i].bytes));
        MUST(cuMemFree(buffers[i]));
    }
}

void accelerate(int n, const struct body *bodies, float *ax, float *ay, float *az)
{
    size_t bytes = sizeof(float) * n;
    run((struct job){
        "accelerate",
        n,
        1,
        {n},
        {{bodies, 4 * bytes, false}, {ax, bytes, true}, {ay, bytes, true}, {az, bytes, true}}});
}

void draw(int width, int height, int most, int *image)
{
    run((struct job){"draw",
                     width,
                     height,
                     {width, height, most},
                     {{image, sizeof(int) * width * height, true}}});
}

void multiply(int n, const double *a, const double *b, double *c)
{
    size_t bytes = sizeof(double) * n * n;
    run((struct job){
        "multiply", n, n, {n}, {{a, bytes, false}, {b, bytes, false}, {c, bytes, true}}});
}

void smooth(int n, const double *from, double *to)
{
    size_t bytes = sizeof(double) * n * n;
    run((struct job){"smooth", n, n, {n}, {{from, bytes, false}, {to, bytes, true}}});
}
