/* Monte Carlo with exp and log: the price of an Asian option, with a generator for each path. */
#include "bench.h"

#include <math.h>

static double price(int paths, int days, double strike, double rate, double volatility)
{
    const double drift = (rate - volatility * volatility / 2) / days,
                 spread = volatility / sqrt(days);
    double total = 0;
#pragma omp parallel for reduction(+ : total)
    for (int path = 0; path < paths; path++) {
        uint64_t state = (path + 1) * 0x9e3779b97f4a7c15U;
        double stock = 100, sum = 0;
        for (int day = 0; day < days; day++) {
            double radius = sqrt(-2 * log(1 - next_fraction(&state)));
            double normal = radius * cos(6.283185307179586 * next_fraction(&state));
            stock *= exp(drift + spread * normal);
            sum += stock;
        }
        total += fmax(sum / days - strike, 0);
    }
    return exp(-rate) * total / paths;
}

int main(int argc, char **argv)
{
    printf("%.8g\n", price(size_or(60000, argc, argv), 250, 100, 0.05, 0.2));
    return 0;
}
