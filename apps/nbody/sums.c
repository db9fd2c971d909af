#include "nbody/sums.h"

#include <math.h>

struct triple {
    double x, y, z;
};

static inline struct triple triple_at(const struct vectors *vectors, int i)
{
    return (struct triple){vectors->along[0][i], vectors->along[1][i], vectors->along[2][i]};
}

static inline void store(const struct vectors *vectors, int i, struct triple value)
{
    vectors->along[0][i] = value.x;
    vectors->along[1][i] = value.y;
    vectors->along[2][i] = value.z;
}

static inline struct triple minus(struct triple a, struct triple b)
{
    return (struct triple){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline struct triple plus_times(struct triple a, double factor, struct triple b)
{
    return (struct triple){a.x + factor * b.x, a.y + factor * b.y, a.z + factor * b.z};
}

static inline double dot(struct triple a, struct triple b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

/* A square root and a division in double precision would take longer than all the rest of a pair.
 * So 1/r starts from a guess in single precision, whose square errs by e < 2^-21. Multiplying by
 * the series of (1 - e)^(-1/2) or (1 - e)^(-3/2) up to e² then leaves only rounding. */
struct pair {
    struct triple offset;
    double square, guess;
};

static inline struct pair pair_of(struct triple here, struct triple there, double softening_squared)
{
    struct triple offset = minus(there, here);
    double square = dot(offset, offset) + softening_squared;
    return (struct pair){offset, square, 1 / sqrtf((float)square)};
}

static inline double inverse_distance(struct pair pair)
{
    double e = 1 - pair.square * (pair.guess * pair.guess);
    return pair.guess + pair.guess * e * (0.5 + 0.375 * e);
}

static inline struct triple add_pull(struct triple sum, double mass, struct pair pair)
{
    double guess_squared = pair.guess * pair.guess, e = 1 - pair.square * guess_squared;
    return plus_times(sum, mass * pair.guess * guess_squared * (1 + e * (1.5 + 1.875 * e)),
                      pair.offset);
}

/* The guess is long in coming, so the forces' loops ask for it one source ahead. */
void sum_directly(int count, int massive, const double *mass, struct vectors position,
                  double softening_squared, struct vectors acceleration)
{
#pragma omp parallel for
    for (int i = 0; i < count; i++) {
        struct triple here = triple_at(&position, i), sum = {0, 0, 0};
        struct pair pair = pair_of(here, triple_at(&position, 0), softening_squared);
        for (int j = 0; j < massive; j++) {
            struct pair next = pair_of(here, triple_at(&position, j + 1), softening_squared);
            sum = add_pull(sum, mass[j], pair);
            pair = next;
        }
        store(&acceleration, i, sum);
    }
}

void sum_earlier_potentials(int count, const double *mass, struct vectors position,
                            double softening_squared, double *depth)
{
    int packs = packs_for(count);
#pragma yoke cost(pack + 1)
#pragma omp parallel for schedule(dynamic, 4)
    for (int pack = 0; pack < packs; pack++) {
        for (int lane = 0; lane < PACK; lane++) {
            int i = pack * PACK + lane;
            struct triple here = triple_at(&position, i);
            double sum = 0;
            for (int j = 0; j < (pack + 1) * PACK; j++) {
                double term = mass[j] * inverse_distance(pair_of(here, triple_at(&position, j),
                                                                 softening_squared));
                sum += j < i ? term : 0;
            }
            depth[i] = sum;
        }
    }
}

static inline struct triple position_of(const struct source *source)
{
    return (struct triple){source->position[0], source->position[1], source->position[2]};
}

void sum_lists(struct batch batch, struct vectors acceleration)
{
#pragma yoke cost(batch.end[pack] - batch.begin[pack])
#pragma omp parallel for schedule(dynamic, 4)
    for (int pack = 0; pack < batch.packs; pack++) {
#pragma omp simd
        for (int lane = 0; lane < PACK; lane++) {
            struct triple here = triple_at(&batch.position, pack * PACK + lane), sum = {0, 0, 0};
            struct pair pair = {{0, 0, 0}, 0, 0};
            double mass = 0;
            for (int k = batch.begin[pack]; k < batch.end[pack]; k++) {
                const struct source *source = &batch.sources[batch.listed[k]];
                struct pair next = pair_of(here, position_of(source), batch.softening_squared);
                sum = add_pull(sum, mass, pair);
                pair = next;
                mass = source->mass;
            }
            store(&acceleration, pack * PACK + lane, add_pull(sum, mass, pair));
        }
    }
}

void sum_list_potentials(struct batch batch, double *depth)
{
#pragma yoke cost(batch.end[pack] - batch.begin[pack])
#pragma omp parallel for schedule(dynamic, 4)
    for (int pack = 0; pack < batch.packs; pack++) {
#pragma omp simd
        for (int lane = 0; lane < PACK; lane++) {
            int i = pack * PACK + lane, self = batch.self[i];
            struct triple here = triple_at(&batch.position, i);
            double sum = 0;
            for (int k = batch.begin[pack]; k < batch.end[pack]; k++) {
                const struct source *source = &batch.sources[batch.listed[k]];
                struct pair pair = pair_of(here, position_of(source), batch.softening_squared);
                double term = source->mass * inverse_distance(pair);
                sum += batch.listed[k] != self ? term : 0;
            }
            depth[i] = sum;
        }
    }
}

void for_each_on_threads(int count, void (*work)(void *context, int index), void *context)
{
#pragma omp parallel for schedule(dynamic)
    for (int index = 0; index < count; index++)
        work(context, index);
}

void predict_bodies(struct forecast forecast, int count)
{
#pragma omp parallel for
    for (int i = 0; i < count; i++)
        predict_body(&forecast, i);
}

/* Sums over every `stride`th source from `first` on, into place `at` of the pulls. */
static inline void sum_pulls_on(const struct encounter *encounter, int target, int first,
                                int stride, int sources, const struct pulls *pulls, int at)
{
    struct triple here = triple_at(&encounter->targets.position, target);
    struct triple velocity = triple_at(&encounter->targets.velocity, target);
    struct triple acceleration = {0, 0, 0}, jerk = {0, 0, 0};
    struct pair pair =
        pair_of(here, triple_at(&encounter->sources.position, first), encounter->softening_squared);
    for (int n = 0; n < sources; n++) {
        int j = first + n * stride;
        struct pair next = pair_of(here, triple_at(&encounter->sources.position, j + stride),
                                   encounter->softening_squared);
        struct triple drift = minus(triple_at(&encounter->sources.velocity, j), velocity);
        double inverse = inverse_distance(pair), inverse_square = inverse * inverse;
        double strength = encounter->mass[j] * inverse * inverse_square;
        double closing = -3 * dot(pair.offset, drift) * inverse_square;
        acceleration = plus_times(acceleration, strength, pair.offset);
        jerk = plus_times(jerk, strength, plus_times(drift, closing, pair.offset));
        pair = next;
    }
    store(&pulls->acceleration, at, acceleration);
    store(&pulls->jerk, at, jerk);
}

void sum_pulls(struct encounter encounter, struct pulls pulls)
{
#pragma omp parallel for
    for (int i = 0; i < encounter.count; i++)
        sum_pulls_on(&encounter, i, 0, 1, encounter.source_packs * PACK, &pulls, i);
}

void sum_partial_pulls(struct encounter encounter, struct pulls parts)
{
#pragma omp parallel for
    for (int i = 0; i < encounter.count; i++)
        for (int lane = 0; lane < PACK; lane++)
            sum_pulls_on(&encounter, i, lane, PACK, encounter.source_packs, &parts,
                         i * PACK + lane);
}
