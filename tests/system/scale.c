/* One loop whose traffic is known exactly: it reads 8 bytes and writes 4 for each iteration. */
#include <stdio.h>

enum { N = 100000 };

static double from[N];
static float to[N];

int main(void)
{
    for (int i = 0; i < N; i++)
        from[i] = i;
    for (int launch = 0; launch < 3; launch++) {
#pragma omp parallel for
        for (int i = 0; i < N; i++)
            to[i] = (float)(2 * from[i]);
    }
    printf("%.0f\n", to[N - 1]);
    return 0;
}
