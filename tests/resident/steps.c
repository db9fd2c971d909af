#include "steps.h"

void diffuse(int side, const double *from, double *to)
{
    static int calls;
    const int plane = side * side, bias = calls++ % 2;
#pragma omp parallel for
    for (int z = 1; z < side - 1; z++)
        for (int y = 1; y < side - 1; y++)
            for (int x = 1; x < side - 1; x++) {
                int at = z * plane + y * side + x;
                to[at] = (bias + 2 * from[at] + from[at - 1] + from[at + 1] + from[at - side] +
                          from[at + side] + from[at - plane] + from[at + plane]) /
                         8;
            }
}

void scale(double *values, int count, double factor)
{
#pragma omp parallel for
    for (int i = 0; i < count; i++)
        values[i] = values[i] * factor + i % 3;
}

double corner_of(const double *cube)
{
    return cube[CELLS - SIDE * SIDE - SIDE - 2];
}
