/* Kernels that use each part of the machine, checked against formulas. */
#include "test/harness.h"

#include <fenv.h>

/* Runs over zeroed ints. */
static int *results_of(CUfunction kernel, int blocks, int threads, int number, int count)
{
    size_t bytes = count * sizeof(int);
    CUdeviceptr data = upload(arena_allocate(&scratch, bytes), bytes);
    OK(run(kernel, blocks, threads, data, number));
    return download(data, bytes);
}

static void tree_reduction_sums_each_block(void **state)
{
    (void)state;
    CUfunction kernel = kernel_with_body("__shared__ int parts[128];",
                                         "int own = threadIdx.x; parts[own] = t;"
                                         "for (int half = n; half; half /= 2) {"
                                         "    __syncthreads();"
                                         "    if (own < half) parts[own] += parts[own + half];"
                                         "}"
                                         "if (!own) data[blockIdx.x] = parts[0];");
    int *sums = results_of(kernel, 5, 128, 64, 5);
    for (int block = 0; block < 5; block++)
        assert_int_equal(sums[block], 128 * 128 * block + 127 * 64);
}

static void shuffles_read_the_documented_lanes(void **state)
{
    (void)state;
    CUfunction kernel =
        kernel_with_body("", "data[5 * t] = __shfl_up_sync(~0u, t, 3, n);"
                             "data[5 * t + 1] = __shfl_down_sync(~0u, t, 3, n);"
                             "data[5 * t + 2] = __shfl_xor_sync(~0u, t, 5, n);"
                             "data[5 * t + 3] = __shfl_sync(~0u, t, 10, n);"
                             "data[5 * t + 4] = 2 * __shfl_xor_sync(~0u, t + 0.5, 1);");
    for (int width = 8; width <= 32; width *= 2) {
        int *got = results_of(kernel, 1, 64, width, 5 * 64);
        for (int t = 0; t < 64; t++) {
            int lane = t % width;
            int expected[] = {lane >= 3 ? t - 3 : t, lane + 3 < width ? t + 3 : t, t ^ 5,
                              t - lane + 10 % width, 2 * (t ^ 1) + 1};
            assert_memory_equal(got + 5 * t, expected, sizeof expected);
        }
    }
}

static void votes_and_counting_barriers_see_their_own_threads(void **state)
{
    (void)state;
    CUfunction kernel = kernel_with_body(
        "", "int *own = data + 7 * t;"
            "own[0] = __ballot_sync(t % 32 < 16 ? 0xffff : 0xffff0000, t % 2);"
            "own[1] = __all_sync(~0u, t < n); own[2] = __any_sync(~0u, t == n);"
            "own[3] = __uni_sync(~0u, t > n); own[4] = __syncthreads_count(t < n);"
            "own[5] = __syncthreads_and(t < n); own[6] = __syncthreads_or(t == n);");
    int *got = results_of(kernel, 1, 64, 40, 7 * 64);
    assert_memory_equal(got, ((int[]){0xaaaa, 1, 0, 1, 40, 0, 1}), sizeof(int[7]));
    assert_memory_equal(got + 7 * 63, ((unsigned[]){0xaaaa0000, 0, 1, 0, 40, 0, 1}),
                        sizeof(int[7]));
}

static void barrier_does_not_wait_for_threads_that_ended(void **state)
{
    (void)state;
    CUfunction kernel = kernel_with_body("", "if (t >= n) return; *data = __syncthreads_count(1);");
    assert_int_equal(*results_of(kernel, 1, 100, 37, 1), 37);
}

static void atomics_count_every_thread(void **state)
{
    (void)state;
    CUfunction kernel = kernel_with_body(
        "__shared__ int own;",
        "if (!threadIdx.x) own = 0; __syncthreads(); atomicAdd(&own, 1); __syncthreads();"
        "if (!threadIdx.x) atomicAdd(data, own);"
        "atomicMax(data + 1, t); atomicMin(data + 2, -t); atomicOr(data + 3, 1 << t % 20);"
        "atomicXor(data + 4, t); atomicInc((unsigned *)data + 5, 6);"
        "atomicDec((unsigned *)data + 6, 6); atomicAdd((float *)data + 7, 0.5f);"
        "atomicAdd((double *)data + 4, 0.25);"
        "for (int old = 0, seen; (seen = atomicCAS(data + 10, old, old + 2)) != old;) old = seen;"
        "atomicAdd(data + 12, atomicExch(data + 11, 1));");
    int *got = results_of(kernel, 3, 50, 0, 13);
    assert_memory_equal(got, ((int[]){150, 149, -149, 0xfffff, 1, 150 % 7, 7 - 150 % 7}),
                        sizeof(int[7]));
    assert_memory_equal(got + 7, &(float){75}, sizeof(float));
    assert_memory_equal(got + 8, &(double){37.5}, sizeof(double));
    assert_memory_equal(got + 10, ((int[]){300, 1, 149}), sizeof(int[3]));
}

static void local_arrays_are_private_across_a_barrier(void **state)
{
    (void)state;
    CUfunction kernel = kernel_with_body("", "int a[50]; for (int i = 0; i < n; i++) a[i] = i * t;"
                                             "__syncthreads(); data[t] = a[t % n];");
    int *got = results_of(kernel, 2, 40, 50, 80);
    for (int t = 0; t < 80; t++)
        assert_int_equal(got[t], t % 50 * t);
}

static void calls_pass_structures_and_recurse(void **state)
{
    (void)state;
    CUfunction kernel = kernel_with_body(
        "struct box { double scale; int v[3]; };"
        "__device__ __noinline__ box bump(box b, char at) { b.v[at] += b.scale; return b; }"
        "__device__ __noinline__ int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }",
        "box b = bump({10.5, {1, 2, 3}}, t); data[t] = b.v[0] + 100 * b.v[2] + 10000 * fib(n);");
    assert_memory_equal(results_of(kernel, 1, 3, 10, 3), ((int[]){550311, 550301, 551301}),
                        sizeof(int[3]));
}

static void barrier_works_inside_nested_calls(void **state)
{
    (void)state;
    CUfunction kernel =
        kernel_with_body("__shared__ int a[64];"
                         "__device__ __noinline__ int rotate(int value, int times) {"
                         "    if (!times) return value;"
                         "    a[threadIdx.x] = value; __syncthreads();"
                         "    int next = a[(threadIdx.x + 1) % 64]; __syncthreads();"
                         "    return rotate(next, times - 1) ^ value << 8 * times; }",
                         "data[t] = rotate(t, n);");
    int *got = results_of(kernel, 1, 64, 2, 64);
    for (int t = 0; t < 64; t++)
        assert_int_equal(got[t], (t + 2) % 64 ^ (t + 1) % 64 << 8 ^ t << 16);
}

static void generic_pointers_reach_every_space(void **state)
{
    (void)state;
    CUfunction kernel = kernel_with_body(
        "__shared__ int in_block; __device__ int in_module = 30, *pointer = &in_module, zero[9];"
        "__constant__ int table[] = {4, 40};"
        "__device__ __noinline__ int load(const int *p) { return *p + __isShared(p); }",
        "int own = 10; in_block = 20;"
        "const int *all[] = {&own, &in_block, pointer, table + 1, zero + 8};"
        "for (int i = 0; i < n; i++) data[i] = load(all[i]);");
    assert_memory_equal(results_of(kernel, 1, 1, 5, 5), ((int[]){10, 21, 30, 40, 0}),
                        sizeof(int[5]));
}

static void launch_has_three_dimensions_and_dynamic_shared_memory(void **state)
{
    (void)state;
    const char *source =
        "struct scales { int of[4]; };"
        "extern \"C\" __global__ void probe(char pick, scales s, int4 *out) {"
        "    extern __shared__ int4 cells[];"
        "    int own = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;"
        "    int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;"
        "    cells[23 - own] = make_int4(threadIdx.y, threadIdx.z, blockIdx.z, s.of[pick]);"
        "    __syncthreads(); out[block * 24 + own] = cells[own]; }";
    CUfunction kernel = kernel_of(load_module(compile_cuda(source)), "probe");
    CUdeviceptr out = allocate(sizeof(int[30 * 24][4]));
    void *parameters[] = {&(char){2}, (int[]){5, 6, 7, 8}, &out};
    OK(cuLaunchKernel(kernel, 3, 2, 5, 2, 3, 4, sizeof(int[24][4]), NULL, parameters, NULL));
    int(*got)[4] = download(out, sizeof(int[30 * 24][4]));
    for (int i = 0; i < 30 * 24; i++) {
        int writer = 23 - i % 24;
        assert_memory_equal(got[i], ((int[]){writer / 2 % 3, writer / 6, i / 24 / 6, 7}),
                            sizeof got[i]);
    }
}

static void kernel_neither_sees_nor_changes_the_callers_float_state(void **state)
{
    (void)state;
    CUfunction kernel = kernel_with_body("", "*(float *)data = 1.0f / n;");
    CUdeviceptr data = allocate(sizeof(float));
    fesetround(FE_DOWNWARD);
    feclearexcept(FE_ALL_EXCEPT);
    CUresult result = run(kernel, 1, 1, data, 3);
    int rounding = fegetround(), raised = fetestexcept(FE_ALL_EXCEPT);
    fesetround(FE_TONEAREST);
    OK(result);
    assert_int_equal(int_at(data), 0x3eaaaaab);
    assert_int_equal(rounding, FE_DOWNWARD);
    assert_int_equal(raised, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_GPU(tree_reduction_sums_each_block),
        ON_GPU(shuffles_read_the_documented_lanes),
        ON_GPU(votes_and_counting_barriers_see_their_own_threads),
        ON_GPU(barrier_does_not_wait_for_threads_that_ended),
        ON_GPU(atomics_count_every_thread),
        ON_GPU(local_arrays_are_private_across_a_barrier),
        ON_GPU(calls_pass_structures_and_recurse),
        ON_GPU(barrier_works_inside_nested_calls),
        ON_GPU(generic_pointers_reach_every_space),
        ON_GPU(launch_has_three_dimensions_and_dynamic_shared_memory),
        ON_GPU(kernel_neither_sees_nor_changes_the_callers_float_state),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
