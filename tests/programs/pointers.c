/* Arrays that the loop reaches through tables of pointers. */
#include "check.h"

enum { ROWS = 41, COLUMNS = 67 };

static double block[2][ROWS][COLUMNS + 3];

static void relax(int rows, int columns, double **from, double **to)
{
#pragma omp parallel for /* anywhere, checked */
    for (int i = 1; i < rows - 1; i++) {
        const double *above = from[i - 1];
        for (int j = 1; j < columns - 1; j++)
            to[i][j] = above[j] + from[i + 1][j] - from[i][j - 1] * from[0][j];
    }
    SHOW(block);
}

static void row_pointers(void)
{
    double *from[ROWS], *to[ROWS];
    for (int i = 0; i < ROWS; i++) {
        from[i] = block[0][i];
        to[i] = block[1][ROWS - 1 - i];
    }
    relax(ROWS, COLUMNS, from, to);
    /* The same table, changed in place. */
    from[20] = block[0][3];
    relax(ROWS, COLUMNS, from, to);
    from[20] = block[0][20];
    relax(ROWS, COLUMNS, to, from);
}

struct channel {
    int gain;
    short *samples;
};

static void structs_with_a_pointer_each(void)
{
    static short samples[ROWS][COLUMNS];
    struct channel channels[ROWS];
    FILL(short, samples, ROWS *COLUMNS);
    for (int i = 0; i < ROWS; i++)
        channels[i] = (struct channel){i % 7, samples[i]};
#pragma omp parallel
    {
        (void)getenv("");
#pragma omp for schedule(dynamic) /* anywhere */
        for (int i = 0; i < ROWS; i++)
            for (int j = 0; j < COLUMNS; j += 2)
                channels[i].samples[j] = (short)(channels[i].samples[j] * channels[i].gain - j);
    }
    SHOW(samples);
}

int main(void)
{
    FILL(double, block, sizeof block / sizeof(double));
    row_pointers();
    structs_with_a_pointer_each();
    return 0;
}
