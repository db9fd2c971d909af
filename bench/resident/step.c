#include "cube.h"

void diffuse(int planes, int side, const double *from, double *to)
{
    const long plane = (long)side * side;
#pragma omp parallel for
    for (int z = 1; z < planes - 1; z++)
        for (int y = 1; y < side - 1; y++)
            for (int x = 1; x < side - 1; x++) {
                long at = z * plane + (long)y * side + x;
                to[at] =
                    0.4 * from[at] + 0.1 * (from[at - 1] + from[at + 1] + from[at - side] +
                                            from[at + side] + from[at - plane] + from[at + plane]);
            }
}
