#include "simulator/loads.h"

#include "base/common.h"

#include <math.h>

const char *const LOAD_NAMES[] = {"triangular", "heavy-tailed", "drifting peak", "sparse rows"};

static double uniform(uint64_t *random)
{
    return ((double)(next_random(random) >> 11) + 0.5) / 0x1p53;
}

static double entry_of(enum load_kind kind, uint64_t *random)
{
    if (kind == HEAVY_TAILED) /* Pareto's, cut off at about 100 times the mean */
        return fmin(pow(uniform(random), -1 / 1.2), 400);
    return kind == SPARSE_ROWS ? 1 + floor(-8 * log(uniform(random))) : 1;
}

/* Sparse rows come in bands whose density differs up to 30 times. */
static double factor_of(enum load_kind kind, int block, int launch)
{
    double place = (block + 0.5) / BLOCKS, off = (place - 0.2 - 0.01 * launch) / 0.05;
    uint64_t band = (uint64_t)block / 100;
    return kind == TRIANGULAR      ? place
           : kind == DRIFTING_PEAK ? 1 + 40 * exp(-off * off)
           : kind == SPARSE_ROWS   ? pow(30, uniform(&band))
                                   : 1;
}

static double table_before(const struct truth *truth, long at)
{
    long periods = at / PERIOD;
    return (double)periods * truth->table_sums[PERIOD] + truth->table_sums[at % PERIOD];
}

static long block_size(const struct truth *truth)
{
    return truth->iterations / BLOCKS + 1;
}

static double before(const struct truth *truth, long at)
{
    long block = at / block_size(truth);
    return truth->block_sums[block] +
           truth->factors[block] *
               (table_before(truth, at) - table_before(truth, block * block_size(truth)));
}

void truth_make(struct truth *truth, enum load_kind kind, long iterations, int launch)
{
    if (launch && kind != DRIFTING_PEAK)
        return;
    uint64_t random = 1;
    truth->iterations = iterations;
    truth->table_sums[0] = truth->block_sums[0] = 0;
    for (int i = 0; i < PERIOD && !launch; i++)
        truth->table_sums[i + 1] = truth->table_sums[i] + entry_of(kind, &random);
    for (int b = 0; b < BLOCKS; b++) {
        truth->factors[b] = factor_of(kind, b, launch);
        truth->block_sums[b + 1] =
            truth->block_sums[b] +
            truth->factors[b] * (table_before(truth, (b + 1) * block_size(truth)) -
                                 table_before(truth, b * block_size(truth)));
    }
}

double truth_of(const struct truth *truth, struct yoke_range range)
{
    return (before(truth, range.end) - before(truth, range.begin)) /
           before(truth, truth->iterations) * (double)truth->iterations;
}
