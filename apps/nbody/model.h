/* All that, with the bodies, decides a run's result. */
#ifndef YOKE_NBODY_MODEL_H
#define YOKE_NBODY_MODEL_H

enum method { DIRECT, TREE, HERMITE, METHODS };

struct model {
    enum method method;
    double dt; /* for HERMITE the longest step, after which all bodies are level again */
    double softening, theta, eta;
    double gravity; /* the constant G */
};

#endif
