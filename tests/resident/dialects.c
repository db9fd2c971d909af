/* Old and odd C around a loop of time steps. Its watched copy must build, and mean the same. */
#include "steps.h"

#include <stdio.h>
#include <stdlib.h>

typedef double pair __attribute__((vector_size(16)));

struct __attribute__((packed)) tight {
    char tag;
    double value;
};

struct mixed {
    struct {
        unsigned low : 3, high : 29;
    };
    float rest;
};

struct wrapped {
    double cells[2];
};

double *values;
static double odd(int at), even(int at);

static double odd(int at) // NOLINT(misc-no-recursion)
{
    return at < 200 ? values[at] : even(at / 3) + 1;
}

static double even(int at) // NOLINT(misc-no-recursion)
{
    scale(values, CELLS, 0.5);
    return values[at] * 2 + (at < 200 ? 0 : (double)printf("%a\n", odd(at - 1)));
}

static struct wrapped wrap(const double *first)
{
    return *(const struct wrapped *)first;
}

static double (*choose(int step))(int)
{
    return step % 2 ? odd : even;
}

static const char *own_name(void)
{
    return values[1] < 0 ? "" : __func__;
}

static void release(double **block)
{
    printf("%a\n", (*block)[CELLS - 2]);
}

static void with_cleanup(void)
{
    double *block __attribute__((cleanup(release))) = values;
    scale(block, CELLS, 0.5);
}

static double rows_of(int columns, double (*grid)[columns], const int *count)
{
    double(*again)[*count] = grid;
    return again[CELLS / columns - 1][columns - 1];
}

static void unrolled(int count)
{
    double *to = values + CELLS - 60;
    int rounds = (count + 1) / 2;
    switch (count % 2) {
    case 0:
        do {
            *to++ += 1;
            __attribute__((fallthrough));
        case 1:
            *to++ += 2;
        } while (--rounds > 0);
    }
#pragma GCC unroll 2
    for (int i = 0; i < count; i++)
        if (i % 2)
            values[CELLS - 1 - i]--;
        else
            continue;
}

int main(void)
{
    int step = 0, side = SIDE;
    values = (double *)calloc(CELLS, sizeof *values);
again:
    for (int round = 0; round < 2; round++) {
        double *last = values + CELLS - 2;
        scale(values, CELLS, 0.5);
        printf("%a %s\n", (*(pair *)last)[1], own_name());
        scale(values, CELLS, 0.5);
        printf("%a\n", wrap(last).cells[1]);
        scale(values, CELLS, 0.5);
        printf("%a\n", choose(round)(CELLS - 1));
        scale(values, CELLS, 0.5);
        printf("%d %d\n", ((struct mixed *)last)->high > 9, ((struct tight *)last)->value > 1);
        with_cleanup();
        scale(values, CELLS, 0.5);
        printf("%a\n", rows_of(side, (double(*)[side])values, &side));
        scale(values, CELLS, 0.5);
        printf("%a\n", _Generic(last[0], double: last[1], default: 0.0) + (last[0] ?: 1));
        scale(values, CELLS, 0.5);
        printf("%a\n", __real__ * (double _Complex *)last + (double[]){last[1], 2}[round]);
        scale(values, CELLS, 0.5);
        unrolled(7 + round);
        if (step++ == 1)
            goto again;
        if (step > 3)
            goto done;
    }
done:
    printf("%a\n", plain_sum(values, CELLS));
    free(values);
    return 0;
}
