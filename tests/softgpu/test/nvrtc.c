/* Compiles the tests' CUDA source to PTX. */
#include "test/harness.h"

#include <nvrtc.h>

const char *compile_cuda(const char *source)
{
    const char *options[] = {"--gpu-architecture=compute_90",
                             "--fmad=false",
                             "--prec-div=true",
                             "--prec-sqrt=true",
                             "--ftz=false",
                             "--disable-warnings"};
    nvrtcProgram program;
    assert_int_equal(nvrtcCreateProgram(&program, source, "test.cu", 0, NULL, NULL), NVRTC_SUCCESS);
    bool failed = nvrtcCompileProgram(program, COUNT(options), options) != NVRTC_SUCCESS;
    size_t bytes = 0;
    (failed ? nvrtcGetProgramLogSize : nvrtcGetPTXSize)(program, &bytes);
    char *text = arena_allocate(&scratch, bytes + 1);
    (failed ? nvrtcGetProgramLog : nvrtcGetPTX)(program, text);
    nvrtcDestroyProgram(&program);
    if (failed)
        fail_msg("%s", text);
    return text;
}

CUfunction kernel_with_body(const char *declarations, const char *body)
{
    const char *source = arena_format(&scratch,
                                      "%s extern \"C\" __global__ void probe(int *data, int n)"
                                      "{ int t = blockIdx.x * blockDim.x + threadIdx.x; %s }",
                                      declarations, body);
    return kernel_of(load_module(compile_cuda(source)), "probe");
}
