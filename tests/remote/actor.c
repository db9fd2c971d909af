/* A client that plays one part in a scene: actor PART [NUMBER]... It prints its device's name once
 * it is in place, and exits with 1 at the first CUDA error. */
#include "base/clock.h"
#include "remote/gpu.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static uint64_t numbers[4];

static void say_ready(void)
{
    char name[128];
    MUST(cuDeviceGetName(name, sizeof name, 0));
    puts(name);
    fflush(stdout);
}

static CUdeviceptr new_sheet(struct timesheet sheet)
{
    CUdeviceptr address = gpu_allocate(sizeof sheet);
    MUST(cuMemcpyHtoD(address, &sheet, sizeof sheet));
    return address;
}

static struct timesheet spin_and_read(CUdeviceptr address, uint64_t microseconds, uint64_t count)
{
    struct timesheet sheet;
    for (uint64_t i = 0; i < count; i++)
        MUST(launch_spin(address, 1000 * microseconds));
    MUST(cuMemcpyDtoH(&sheet, address, sizeof sheet));
    return sheet;
}

/* MIB: it takes that much memory, and ends. */
static void take(void)
{
    MUST(cuMemsetD8Async(gpu_allocate(numbers[0] << 20), 0xa5, numbers[0] << 20, NULL));
    MUST(cuCtxSynchronize());
    say_ready();
}

/* MIB: it keeps the memory until it is killed. */
static void hold(void)
{
    take();
    pause();
}

/* It adds and checks until the file "enough" exists. */
static void count(void)
{
    CUdeviceptr total = gpu_allocate(4);
    uint32_t rounds = 0, seen = 0;
    MUST(cuMemcpyHtoD(total, &seen, sizeof seen));
    do {
        MUST(launch_add(total, 1, NULL));
        MUST(cuMemcpyDtoH(&seen, total, sizeof seen));
        MUST(seen == ++rounds ? CUDA_SUCCESS : CUDA_ERROR_UNKNOWN);
        if (rounds == 1)
            say_ready();
    } while (usleep(100000), access("enough", F_OK) != 0);
}

/* It ends with 0 only if its kernel's stray write is told. */
static void stray(void)
{
    MUST(launch_add(1 << 12, 1, NULL));
    exit(cuCtxSynchronize() != CUDA_ERROR_ILLEGAL_ADDRESS);
}

/* MIB: it holds memory, and waits for a kernel of 1000 s. */
static void run_away(void)
{
    CUdeviceptr sheet = gpu_allocate(numbers[0] << 20);
    MUST(launch_spin(sheet, 1000000000000));
    say_ready();
    MUST(cuCtxSynchronize());
}

/* It prints the device's time. */
static void tell_time(void)
{
    printf("%" PRIu64 "\n", spin_and_read(new_sheet((struct timesheet){0}), 0, 1).ended);
}

/* MICROSECONDS BURST START END: runs kernels of that length, and waits after each burst. It prints
 * the seconds that they ran between those times of the device. */
static void compete(void)
{
    struct timesheet sheet = {numbers[2], numbers[3], 0, 0};
    for (CUdeviceptr address = new_sheet(sheet); sheet.ended < sheet.window_end;)
        sheet = spin_and_read(address, numbers[0], numbers[1]);
    printf("%.6f\n", 1e-9 * (double)sheet.busy);
}

/* MICROSECONDS BURST BURSTS: prints the seconds that so many kernels take. */
static void race(void)
{
    CUdeviceptr address = new_sheet((struct timesheet){0});
    spin_and_read(address, numbers[0], 2);
    double start_s = clock_seconds();
    for (uint64_t i = 0; i < numbers[2]; i++)
        spin_and_read(address, numbers[0], numbers[1]);
    printf("%.6f\n", clock_seconds() - start_s);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } PARTS[] = {{"take", take},   {"hold", hold},         {"count", count},
                 {"stray", stray}, {"run-away", run_away}, {"time", tell_time},
                 {"race", race},   {"compete", compete}};
    for (int i = 2; i < argc && i - 2 < COUNT(numbers); i++)
        numbers[i - 2] = strtoull(argv[i], NULL, 10);
    for (int i = 0; i < COUNT(PARTS) && argc > 1; i++) {
        if (same_text(argv[1], PARTS[i].name)) {
            gpu_open();
            PARTS[i].play();
            return EXIT_SUCCESS;
        }
    }
    return 2;
}
