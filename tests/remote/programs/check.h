/* What the CUDA programs share. Each checks its own results, and prints "right" at its end. */
#ifndef YOKE_TESTS_REMOTE_CHECK_H
#define YOKE_TESTS_REMOTE_CHECK_H

#include <stdio.h>
#include <stdlib.h>

static inline void expect_equal(long long got, long long wanted, const char *what, int line)
{
    if (got == wanted)
        return;
    fprintf(stderr, "line %d: %s is %lld, not %lld\n", line, what, got, wanted);
    exit(1);
}

#define EQUAL(got, wanted) expect_equal((long long)(got), (long long)(wanted), #got, __LINE__)
#define OK(call) EQUAL(call, 0)

template <typename T> static T *on_device(size_t count, const T *contents = nullptr)
{
    T *memory;
    OK(cudaMalloc(&memory, count * sizeof(T)));
    if (contents)
        OK(cudaMemcpy(memory, contents, count * sizeof(T), cudaMemcpyHostToDevice));
    return memory;
}

template <typename T> static T fetched(const T *device)
{
    T value;
    OK(cudaMemcpy(&value, device, sizeof value, cudaMemcpyDeviceToHost));
    return value;
}

static inline int right()
{
    OK(cudaGetLastError());
    puts("right");
    return 0;
}

#endif
