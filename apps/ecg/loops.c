#include "ecg/loops.h"

#include <math.h>

void find_lead_fields(const struct points *cells, const struct points *nodes, const float *transfer,
                      float *fields)
{
    long count = cells->count;
#pragma omp parallel for
    for (long cell = 0; cell < count; cell++) {
        float sums[CHANNELS][3] = {{0}};
        for (int node = 0; node < nodes->count; node++) {
            float dx = nodes->x[node] - cells->x[cell];
            float dy = nodes->y[node] - cells->y[cell];
            float dz = nodes->z[node] - cells->z[cell];
            float squared = dx * dx + dy * dy + dz * dz + nodes->blur[node];
            float falloff = 1 / (squared * sqrtf(squared));
            for (int lead = 0; lead < CHANNELS; lead++) {
                sums[lead][0] += dx * falloff * transfer[node * CHANNELS + lead];
                sums[lead][1] += dy * falloff * transfer[node * CHANNELS + lead];
                sums[lead][2] += dz * falloff * transfer[node * CHANNELS + lead];
            }
        }
        for (int lead = 0; lead < CHANNELS; lead++)
            for (int axis = 0; axis < 3; axis++)
                fields[(lead * 3 + axis) * count + cell] = sums[lead][axis];
    }
}

void sum_leads(int blocks, int length, const int *first, const int *end, const struct pulse *pulses,
               const float *weights, float *leads)
{
#pragma yoke cost(end[block] - first[block])
#pragma omp parallel for schedule(dynamic)
    for (int block = 0; block < blocks; block++)
#pragma omp simd
        for (int sample = 0; sample < length; sample++) {
            float sums[CHANNELS] = {0}, time = (float)(block * length + sample);
            for (int p = first[block]; p < end[block]; p++) {
                float height = pulse_at(&pulses[p], time);
                for (int lead = 0; lead < CHANNELS; lead++)
                    sums[lead] += weights[pulses[p].cell * CHANNELS + lead] * height;
            }
            for (int lead = 0; lead < CHANNELS; lead++)
                leads[(lead * blocks + block) * length + sample] = sums[lead];
        }
}

void sum_dipoles(int spans, int width, const int *first, const struct dipole *dipoles,
                 const struct points *nodes, float *potentials)
{
    int tiles = nodes->count / width;
#pragma yoke cost(first[span + 1] - first[span])
#pragma omp parallel for collapse(2) schedule(dynamic)
    for (int span = 0; span < spans; span++)
        for (int tile = 0; tile < tiles; tile++)
#pragma omp simd
            for (int place = 0; place < width; place++) {
                int node = tile * width + place;
                float x = nodes->x[node], y = nodes->y[node], z = nodes->z[node];
                float blur = nodes->blur[node], sums[SPAN] = {0};
                for (int d = first[span]; d < first[span + 1]; d++) {
                    float dx = x - dipoles[d].x, dy = y - dipoles[d].y, dz = z - dipoles[d].z;
                    float squared = dx * dx + dy * dy + dz * dz + blur;
                    float falloff = 1 / (squared * sqrtf(squared));
                    dx *= falloff;
                    dy *= falloff;
                    dz *= falloff;
                    for (int step = 0; step < SPAN; step++)
                        sums[step] += dx * dipoles[d].moment[0][step] +
                                      dy * dipoles[d].moment[1][step] +
                                      dz * dipoles[d].moment[2][step];
                }
                for (int step = 0; step < SPAN; step++)
                    potentials[(span * SPAN + step) * tiles * width + node] = sums[step];
            }
}

void substitute(int nodes, int steps, const double *factors, double *values)
{
#pragma omp parallel for
    for (long step = 0; step < steps; step++) {
        for (long row = 0; row < nodes; row++) {
            double rest = values[row * steps + step];
            for (long known = 0; known < row; known++)
                rest -= factors[row * nodes + known] * values[known * steps + step];
            values[row * steps + step] = rest / factors[row * nodes + row];
        }
        for (long row = nodes - 1; row >= 0; row--) {
            double rest = values[row * steps + step];
            for (long known = row + 1; known < nodes; known++)
                rest -= factors[row * nodes + known] * values[known * steps + step];
            values[row * steps + step] = rest;
        }
    }
}

void add_weighted(int rows, int nodes, int steps, const double *weights, const double *values,
                  double *sums)
{
#pragma omp parallel for
    for (long row = 0; row < rows; row++)
        for (long step = 0; step < steps; step++) {
            double sum = sums[row * steps + step];
            for (long node = 0; node < nodes; node++)
                sum += weights[row * nodes + node] * values[node * steps + step];
            sums[row * steps + step] = sum;
        }
}
