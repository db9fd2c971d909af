/* `peer INPUT OUTPUT STEPS DT THETA` takes leapfrog steps with REBOUND: by its tree, or by its
 * direct sums if THETA is 0. Both files are NBabel's text. */
#include <math.h>
#include <rebound.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    FILE *in = argc == 6 ? fopen(argv[1], "re") : NULL, *out = in ? fopen(argv[2], "we") : NULL;
    if (!out) {
        fputs("usage: peer INPUT OUTPUT STEPS DT THETA\n", stderr);
        return 2;
    }
    struct reb_simulation *simulation = reb_simulation_create();
    double theta = strtod(argv[5], NULL), extent = 0;
    for (struct reb_particle p = {0}; fscanf(in, "%*s %lf %lf %lf %lf %lf %lf %lf", &p.m, &p.x,
                                             &p.y, &p.z, &p.vx, &p.vy, &p.vz) == 7;) {
        reb_simulation_add(simulation, p);
        extent = fmax(extent, fmax(fabs(p.x), fmax(fabs(p.y), fabs(p.z))));
    }
    reb_simulation_set_integrator(simulation, "leapfrog");
    simulation->dt = strtod(argv[4], NULL);
    if (theta > 0) {
        simulation->gravity = REB_GRAVITY_TREE;
        simulation->opening_angle2 = theta * theta;
        simulation->root_size = 2.1 * extent;
    }
    reb_simulation_steps(simulation, strtoul(argv[3], NULL, 10));
    for (size_t i = 0; i < simulation->N; i++) {
        const struct reb_particle *p = &simulation->particles[i];
        fprintf(out, "%zu %.17g %.17g %.17g %.17g %.17g %.17g %.17g\n", i, p->m, p->x, p->y, p->z,
                p->vx, p->vy, p->vz);
    }
    return fclose(out) != 0;
}
