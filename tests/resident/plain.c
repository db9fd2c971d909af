#include "steps.h"

double plain_sum(const double *values, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += values[i];
    return sum;
}

void plain_bump(double *values, int count)
{
    for (int i = 0; i < count; i += 5)
        values[i]++;
}

void plain_call(void (*function)(double *values, int count, double factor), double *values)
{
    function(values, CELLS, 0.5);
    values[CELLS - 1] += values[CELLS - 2];
}
