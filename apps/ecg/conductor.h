/* The body as a volume conductor, by boundary elements: linear on each triangle, and matched at the
 * nodes. It turns the potentials that sources would give in free space into those in the body. */
#ifndef YOKE_ECG_CONDUCTOR_H
#define YOKE_ECG_CONDUCTOR_H

#include "ecg/body.h"
#include "ecg/loops.h"

enum { MOST_NODES = 10000, TILE = 32 };

struct conductor {
    const struct body *body;
    int size; /* the boundaries' nodes, of which the torso's are the first */
    struct points
        points;      /* those, and then the nodes of the heart's surface; a TILE more may be read */
    double *factors; /* the system's, as LAPACK leaves them */
    int *pivots;
    double *heart_weights, *heart_scales; /* null until conductor_see_heart */
};

/* `blur` is the radius in mm over which a dipole is spread, for nodes inside the body. */
bool conductor_build(struct arena *arena, const struct body *body, double blur,
                     struct conductor *conductor, struct yoke_status *status);

/* `mixes`[count][size] gives sums of the nodes' potentials. Turns each into the sum of free-space
 * potentials that equals it. */
void conductor_transfer(const struct conductor *conductor, int count, double *mixes);

void conductor_see_heart(struct arena *arena, struct conductor *conductor);

/* Turns `values`[point][step] from free space into the body, up to a constant for each step. The
 * heart's points are there only after conductor_see_heart. */
void conductor_solve(const struct conductor *conductor, int steps, double *values);

#endif
