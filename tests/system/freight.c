/* A loop whose data is long runs of odd lengths, of which one may change. The program has it, and
 * so has a library that only rank 0 loads. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 100003, TABLE = 5001, LAUNCHES = 4 };

typedef void step_of(const float *in, const float *table, float *out, int *marks);

void STEP(const float *in, const float *table, float *out, int *marks)
{
#pragma omp parallel for
    for (int i = 0; i < N; i++) {
        out[i] = in[i] / FACTOR + in[i + 1] / 2 + table[i % TABLE];
        if (out[i] > 40)
            marks[i] += i;
    }
}

#ifndef LIBRARY
int main(int argc, char **argv)
{
    static float values[2][N + 1], table[TABLE];
    static int marks[N];
    void *library = argc > 1 ? dlopen(argv[1], RTLD_NOW) : NULL;
    if (!library)
        return 1;
    step_of *steps[] = {(step_of *)dlsym(library, "loaded"), STEP};
    for (int launch = 0; launch < LAUNCHES; launch++) {
        for (int i = 0; i < TABLE; i++)
            table[i] = (float)((i + launch) % 61);
        steps[launch % 2](values[launch % 2], table, values[!(launch % 2)], marks);
    }
    double sum = 0;
    for (int i = 0; i < N; i++)
        sum += (double)values[0][i] * (i % 7 + 1) + marks[i];
    return printf("%a\n", sum) < 0;
}
#endif
