/* The electric potential of point charges on a grid: ordinary OpenMP C. */
#include <math.h>
#include <stdio.h>

enum { CHARGES = 3000, SIDE = 512 };

static struct charge {
    float x, y, z, strength;
} charges[CHARGES];
static float potential[SIDE][SIDE];

int main(void)
{
    for (int k = 0; k < CHARGES; k++) {
        float turn = (float)k * 2.4F, radius = sqrtf((float)k / CHARGES);
        charges[k] =
            (struct charge){radius * cosf(turn), radius * sinf(turn), 0.05F, k % 3 ? 1 : -2};
    }

#pragma omp parallel for
    for (int row = 0; row < SIDE; row++) {
        for (int column = 0; column < SIDE; column++) {
            float x = 2.0F * (float)column / SIDE - 1, y = 2.0F * (float)row / SIDE - 1, sum = 0;
            for (int k = 0; k < CHARGES; k++) {
                float dx = charges[k].x - x, dy = charges[k].y - y, dz = charges[k].z;
                sum += charges[k].strength / sqrtf(dx * dx + dy * dy + dz * dz);
            }
            potential[row][column] = sum;
        }
    }

    double energy = 0;
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++)
            energy += (double)potential[row][column] * potential[row][column];
    printf("sum of squares %.17g\n", energy);
    return 0;
}
