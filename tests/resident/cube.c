/* Steps of a stencil, with the kinds of host code between them that must not bring its data home.
 */
#include "steps.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct solver {
    void (*step)(int side, const double *from, double *to);
    double *now, *next, probes[2];
};

static void advance(struct solver *solver)
{
    double *old = solver->now;
    solver->step(SIDE, solver->now, solver->next);
    solver->now = solver->next;
    solver->next = old;
}

int main(int argc, char **argv)
{
    int steps = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 0;
    struct solver solver = {
        diffuse, calloc(CELLS, sizeof(double)), calloc(CELLS, sizeof(double)), {0, 0}};
    double seconds = 0;
    for (int i = 0; i < CELLS; i++)
        solver.now[i] = i % 17;
    for (int step = 0; step < steps; step++) {
        double start = omp_get_wtime();
        advance(&solver);
        seconds += omp_get_wtime() - start;
        solver.now[CELLS - 3 * SIDE * SIDE + 3 * SIDE / 2] += 1;
        memcpy(solver.probes, solver.now + CELLS - 4 * SIDE * SIDE + SIDE + 1,
               sizeof solver.probes);
        printf("%d %a %a\n", step, corner_of(solver.now), solver.probes[1]);
    }
    printf("%a %d\n", plain_sum(solver.now, CELLS), seconds >= 0);
    free(solver.now);
    free(solver.next);
    return 0;
}
