/* Loops that end the program. The arguments are which loop, and the index of its bad value. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 30, COLUMNS = 50, N = ROWS * COLUMNS };

static int values[N], results[N];

static void give_up(const char *why, int where)
{
    fprintf(stderr, "%s at %d\n", why, where);
    exit(7);
}

static int share_of(int value, int where)
{
    for (int tries = 0; tries < 3; tries++)
        if (value + tries == 1)
            give_up("no share", where);
    return 1000 / value;
}

static void asserts(void)
{
#pragma omp parallel for
    for (int i = N - 1; i >= 0; i--) {
        assert(values[i] != 0);
        values[i] += 1000 / values[i];
    }
}

static void prints(void)
{
#pragma omp parallel for collapse(2)
    for (int row = 0; row < ROWS; row++) {
        for (int column = 0; column < COLUMNS; column++) {
            int i = row * COLUMNS + column;
            results[i] = values[i] - 2;
            if (results[i] < 0) {
                printf("row %d, column %d gave %d\n", row, column, results[i]);
                exit(row);
            }
        }
    }
}

static void in_a_team(void)
{
#pragma omp for
    for (int i = 0; i < N; i++)
        results[i] += share_of(values[i], i);
}

/* Run again, the bad iteration would pass. */
static void changes_its_input(void)
{
#pragma omp parallel for
    for (int i = 0; i < N; i++)
        if (++values[i] == 1)
            give_up("one", i);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    long which = strtol(argv[1], NULL, 10), bad = strtol(argv[2], NULL, 10), sum = 0;
    for (int i = 0; i < N; i++)
        values[i] = i == bad ? 0 : 2 + i % 9;
    if (which == 2) {
#pragma omp parallel
        in_a_team();
    } else {
        (which == 0 ? asserts : which == 1 ? prints : changes_its_input)();
    }
    for (int i = 0; i < N; i++)
        sum += (long)i * (values[i] + results[i]);
    printf("%ld\n", sum);
    return 0;
}
