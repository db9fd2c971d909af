/* The loops that do nearly all the arithmetic. They take plain arrays, and call only sqrt. */
#ifndef YOKE_ECG_LOOPS_H
#define YOKE_ECG_LOOPS_H

#include "ecg/pulse.h"

enum {
    CHANNELS = 8, /* the independent leads: V1 to V6, I and II */
    SPAN = 4,     /* maps that share a list of dipoles, and so the work on each one's distances */
};

struct points {
    int count;
    float *x, *y, *z;
    float *blur; /* of nodes: added to each squared distance, since a dipole is not a point */
};

struct dipole {
    float x, y, z;
    float moment[3][SPAN];
};

/* `transfer`[node][CHANNELS] is what each lead shows of a unit free-space potential at a node. Sets
 * `fields`[CHANNELS][3][cell] to what it shows of a unit dipole in each cell. */
void find_lead_fields(const struct points *cells, const struct points *nodes, const float *transfer,
                      float *fields);

/* Sets `leads`[CHANNELS][block * length + sample] from pulses `first`[block] to `end`[block], where
 * `weights`[cell][CHANNELS] is what each lead shows of 1 mV in a cell. */
void sum_leads(int blocks, int length, const int *first, const int *end, const struct pulse *pulses,
               const float *weights, float *leads);

/* Sets `potentials`[span][SPAN][node] to the free-space potential of dipoles `first`[span] up to
 * `first`[span + 1]. The nodes are shared out in tiles of `width`, which divides their count. */
void sum_dipoles(int spans, int width, const int *first, const struct dipole *dipoles,
                 const struct points *nodes, float *potentials);

/* Solves in place for each step's column of `values`[node][step], given `factors`[node][node]: a
 * lower triangle, and an upper one whose diagonal is 1. */
void substitute(int nodes, int steps, const double *factors, double *values);

/* Adds `weights`[row][node] times `values`[node][step] to `sums`[row][step]. */
void add_weighted(int rows, int nodes, int steps, const double *weights, const double *values,
                  double *sums);

#endif
