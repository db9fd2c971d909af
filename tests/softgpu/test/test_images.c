/* The files that nvcc writes. $NVCC names it. */
#include "base/files.h"
#include "base/process.h"
#include "test/harness.h"

#include <stdlib.h>

static const char SOURCE[] = "extern \"C\" __global__ void square(int *data, int n)"
                             "{ data[threadIdx.x] = threadIdx.x * threadIdx.x + n; }";

static const char *built_by_nvcc(const char *flags)
{
    const char *source = scratch_path("square.cu"), *image = scratch_path("square.image");
    assert_true(file_write(source, SOURCE, strlen(SOURCE)));
    struct command command = {.arena = &scratch};
    command_add(&command, getenv("NVCC") ? getenv("NVCC") : "nvcc", source, "-o", image, NULL);
    command_add_split(&command, flags);
    assert_int_equal(command_run(&command), 0);
    return image;
}

static void assert_squares(CUmodule module)
{
    CUfunction absent;
    CUdeviceptr data = allocate(sizeof(int[4]));
    OK(run(kernel_of(module, "square"), 1, 4, data, 1));
    assert_memory_equal(download(data, sizeof(int[4])), ((int[]){1, 2, 5, 10}), sizeof(int[4]));
    assert_int_equal(cuModuleGetFunction(&absent, module, "cube"), CUDA_ERROR_NOT_FOUND);
    OK(cuModuleUnload(module));
    assert_int_equal(cuModuleGetFunction(&absent, module, "square"), CUDA_ERROR_INVALID_HANDLE);
}

static void assert_refused(const char *path, CUresult error, const char *cause)
{
    CUmodule module;
    capture_errors();
    CUresult result = cuModuleLoad(&module, path);
    assert_contains(captured_errors(), cause);
    assert_int_equal(result, error);
}

static void fatbin_loads_from_a_file_or_memory_unless_cut_short(void **state)
{
    (void)state;
    const char *path = built_by_nvcc("--no-compress -fatbin -lineinfo -arch=sm_90");
    CUmodule module;
    OK(cuModuleLoad(&module, path));
    assert_squares(module);
    size_t bytes;
    char *image = file_read(path, &bytes);
    assert_squares(load_module(image));
    assert_true(file_write(path, image, bytes - 1));
    free(image);
    assert_refused(path, CUDA_ERROR_INVALID_IMAGE, "damaged");
}

static void machine_code_and_compressed_ptx_are_refused(void **state)
{
    (void)state;
    assert_refused(built_by_nvcc("-cubin -arch=sm_90"), CUDA_ERROR_NO_BINARY_FOR_GPU, "cubin");
    assert_refused(built_by_nvcc("-fatbin -arch=compute_90"), CUDA_ERROR_NO_BINARY_FOR_GPU,
                   "--no-compress");
}

static void other_files_are_refused(void **state)
{
    (void)state;
    const char *path = scratch_path("image"), *newer = ".version 99.0";
    assert_refused(path, CUDA_ERROR_FILE_NOT_FOUND, "cannot read");
    assert_true(file_write(path, SOURCE, strlen(SOURCE)));
    assert_refused(path, CUDA_ERROR_INVALID_IMAGE, "neither PTX nor a fatbin");
    assert_true(file_write(path, newer, strlen(newer)));
    assert_refused(path, CUDA_ERROR_UNSUPPORTED_PTX_VERSION, "too new");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_GPU(fatbin_loads_from_a_file_or_memory_unless_cut_short),
        ON_GPU(machine_code_and_compressed_ptx_are_refused),
        ON_GPU(other_files_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
