/* Loops whose copies are known exactly. The first argument picks one. */
#include <stdio.h>
#include <string.h>

enum { LONG = 5000000, TABLE = 100000, SIDE = 24 };

static float stream[LONG], table[TABLE], volume[SIDE][SIDE][SIDE];

/* 20 MB each way. */
static float long_stream(void)
{
#pragma omp parallel for
    for (int i = 0; i < LONG; i++)
        stream[i] += (float)(i % 1000);
    return stream[LONG - 1];
}

/* Every iteration reads all 400,000 bytes of the table. */
static float common_table(void)
{
    float sum = 0;
    for (int launch = 1; launch <= 2; launch++) {
        for (int j = 0; j < TABLE; j++)
            table[j] = (float)launch;
#pragma omp parallel for reduction(+ : sum)
        for (int i = 0; i < 16; i++)
            for (int j = 0; j < TABLE; j++)
                sum += table[j];
    }
    return sum;
}

/* It writes 10 by 7 runs of 20 bytes. */
static float inner_box(void)
{
#pragma omp parallel for
    for (int z = 1; z < 11; z++)
        for (int y = 2; y < 9; y++)
            for (int x = 3; x < 8; x++)
                volume[z][y][x] = (float)(100 * z + 10 * y + x);
    return volume[10][8][7] + volume[10][8][8];
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    printf("%.0f\n", strcmp(argv[1], "stream") == 0  ? long_stream()
                     : strcmp(argv[1], "table") == 0 ? common_table()
                                                     : inner_box());
    return 0;
}
