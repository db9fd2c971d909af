/* Molecular dynamics: a drop of Lennard-Jones atoms, with a list of each one's neighbours. */
#include "bench.h"

enum { MOST_NEIGHBOURS = 128 };
static const double CUTOFF = 2.5, SKIN = 0.3, SPACING = 1.06, STEP = 0.002;

struct triple {
    double x, y, z;
};

static void list_neighbours(int n, const struct triple *at, int *counts, int *lists)
{
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        int count = 0;
        for (int j = 0; j < n; j++) {
            double dx = at[i].x - at[j].x, dy = at[i].y - at[j].y, dz = at[i].z - at[j].z;
            if (dx * dx + dy * dy + dz * dz < (CUTOFF + SKIN) * (CUTOFF + SKIN) && j != i &&
                count < MOST_NEIGHBOURS)
                lists[i * MOST_NEIGHBOURS + count++] = j;
        }
        counts[i] = count;
    }
}

static void kick(int n, const struct triple *at, const int *counts, const int *lists,
                 struct triple *speed)
{
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        double fx = 0, fy = 0, fz = 0;
        for (int k = 0; k < counts[i]; k++) {
            int j = lists[i * MOST_NEIGHBOURS + k];
            double dx = at[i].x - at[j].x, dy = at[i].y - at[j].y, dz = at[i].z - at[j].z;
            double squared = dx * dx + dy * dy + dz * dz;
            if (squared < CUTOFF * CUTOFF) {
                double second = 1 / squared, sixth = second * second * second;
                double force = 48 * sixth * (sixth - 0.5) * second;
                fx += dx * force;
                fy += dy * force;
                fz += dz * force;
            }
        }
        speed[i].x += STEP * fx;
        speed[i].y += STEP * fy;
        speed[i].z += STEP * fz;
    }
}

static void drift(int n, const struct triple *speed, struct triple *at)
{
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        at[i].x += STEP * speed[i].x;
        at[i].y += STEP * speed[i].y;
        at[i].z += STEP * speed[i].z;
    }
}

int main(int argc, char **argv)
{
    const int side = size_or(16, argc, argv), n = side * side * side, steps = 400;
    struct triple *at = allocate(n, sizeof *at), *speed = allocate(n, sizeof *speed);
    int *counts = allocate(n, sizeof *counts),
        *lists = allocate((size_t)n * MOST_NEIGHBOURS, sizeof *lists);
    uint64_t seed = 1;
    for (int i = 0; i < n; i++) {
        int x = i % side, y = i / side % side, z = i / side / side;
        at[i] = (struct triple){SPACING * x, SPACING * y, SPACING * z};
        speed[i].x = 3 * next_fraction(&seed) - 1.5;
        speed[i].y = 3 * next_fraction(&seed) - 1.5;
        speed[i].z = 3 * next_fraction(&seed) - 1.5;
    }
    for (int step = 0; step < steps; step++) {
        if (step % 50 == 0)
            list_neighbours(n, at, counts, lists);
        kick(n, at, counts, lists, speed);
        drift(n, speed, at);
    }
    print_checksum(at, n * sizeof *at);
    free(at);
    free(speed);
    free(counts);
    free(lists);
    return 0;
}
