#include "remote/gpu.h"

#include <stdio.h>
#include <stdlib.h>

const char KERNELS[] = ".version 7.0\n.target sm_75\n.address_size 64\n"
                       ".visible .global .align 4 .u32 counter;\n"
                       ".visible .entry nothing() { ret; }\n"
                       ".visible .entry add(.param .u64 address, .param .u32 amount) {\n"
                       "  .reg .b64 %at; .reg .b32 %amount;\n"
                       "  ld.param.u64 %at, [address]; ld.param.u32 %amount, [amount];\n"
                       "  red.global.add.u32 [%at], %amount; ret; }\n"
                       ".visible .entry spin(.param .u64 sheet, .param .u64 length) {\n"
                       "  .reg .b64 %at, %start, %goal, %now, %edge, %busy; .reg .pred %early;\n"
                       "  mov.u64 %start, %globaltimer;\n"
                       "  ld.param.u64 %at, [sheet]; ld.param.u64 %goal, [length];\n"
                       "  add.u64 %goal, %goal, %start;\n"
                       "again:\n"
                       "  mov.u64 %now, %globaltimer; setp.lt.u64 %early, %now, %goal;\n"
                       "  @%early bra again;\n"
                       "  st.global.u64 [%at+16], %now;\n"
                       "  ld.global.u64 %edge, [%at]; max.u64 %start, %start, %edge;\n"
                       "  ld.global.u64 %edge, [%at+8]; min.u64 %now, %now, %edge;\n"
                       "  max.u64 %now, %now, %start; sub.u64 %busy, %now, %start;\n"
                       "  red.global.add.u64 [%at+24], %busy; ret; }\n";

static CUfunction nothing, add, spin;

void must_succeed(CUresult result, const char *call)
{
    const char *name = NULL;
    if (!result)
        return;
    cuGetErrorName(result, &name);
    fprintf(stderr, "%s: %s\n", call, name ? name : "unknown error");
    exit(EXIT_FAILURE);
}

void gpu_open(void)
{
    CUcontext context;
    CUmodule module;
    MUST(cuInit(0));
    MUST(cuDevicePrimaryCtxRetain(&context, 0));
    MUST(cuCtxSetCurrent(context));
    MUST(cuModuleLoadData(&module, KERNELS));
    MUST(cuModuleGetFunction(&nothing, module, "nothing"));
    MUST(cuModuleGetFunction(&add, module, "add"));
    MUST(cuModuleGetFunction(&spin, module, "spin"));
}

CUdeviceptr gpu_allocate(size_t bytes)
{
    CUdeviceptr address;
    MUST(cuMemAlloc(&address, bytes));
    return address;
}

CUresult launch_nothing(void)
{
    return cuLaunchKernel(nothing, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL);
}

CUresult launch_add(CUdeviceptr address, uint32_t amount, CUstream stream)
{
    return cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, stream, (void *[]){&address, &amount}, NULL);
}

CUresult launch_spin(CUdeviceptr timesheet, uint64_t nanoseconds)
{
    return cuLaunchKernel(spin, 1, 1, 1, 1, 1, 1, 0, NULL, (void *[]){&timesheet, &nanoseconds},
                          NULL);
}
