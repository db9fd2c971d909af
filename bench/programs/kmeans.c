/* k-means: each point finds its nearest centre, and one thread then moves the centres. */
#include "bench.h"

#include <math.h>
#include <string.h>

static int assign(int n, int k, int size, const float *points, const float *centres, int *owner)
{
    int changes = 0;
#pragma omp parallel for reduction(+ : changes)
    for (int i = 0; i < n; i++) {
        float least = INFINITY;
        int nearest = 0;
        for (int c = 0; c < k; c++) {
            float distance = 0;
            for (int d = 0; d < size; d++) {
                float gap = points[i * size + d] - centres[c * size + d];
                distance += gap * gap;
            }
            if (distance < least) {
                least = distance;
                nearest = c;
            }
        }
        changes += owner[i] != nearest;
        owner[i] = nearest;
    }
    return changes;
}

static void move(int n, int k, int size, const float *points, const int *owner, float *centres)
{
    int *members = allocate(k, sizeof *members);
    memset(centres, 0, sizeof *centres * k * size);
    for (int i = 0; i < n; i++) {
        members[owner[i]]++;
        for (int d = 0; d < size; d++)
            centres[owner[i] * size + d] += points[i * size + d];
    }
    for (int i = 0; i < k * size; i++)
        centres[i] /= (float)(members[i / size] ? members[i / size] : 1);
    free(members);
}

int main(int argc, char **argv)
{
    const int size = size_or(24, argc, argv), n = 50000, k = 64, rounds = 16;
    uint64_t seed = 1;
    float *points = random_floats((size_t)n * size, 0, 1, &seed),
          *centres = random_floats((size_t)k * size, 0, 1, &seed);
    int *owner = allocate(n, sizeof *owner);
    for (int i = 0; i < rounds && assign(n, k, size, points, centres, owner); i++)
        move(n, k, size, points, owner, centres);
    print_checksum(owner, n * sizeof *owner);
    free(points);
    free(centres);
    free(owner);
    return 0;
}
