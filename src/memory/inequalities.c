#include "memory/inequalities.h"

#include <stdlib.h>
#include <string.h>

int64_t greatest_divisor(int64_t a, int64_t b)
{
    while (b) {
        int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return labs(a);
}

/* Dividing through and rounding the constant down uses the fact that the unknowns are integers. */
void inequalities_add(struct inequalities *system, const struct inequality *row)
{
    struct inequality reduced = *row;
    int64_t divisor = 0;
    for (int k = 0; k < MAX_UNKNOWNS; k++)
        divisor = greatest_divisor(divisor, row->factors[k]);
    if (!divisor && row->constant >= 0)
        return;
    for (int k = 0; k < MAX_UNKNOWNS && divisor > 1; k++)
        reduced.factors[k] /= divisor;
    reduced.constant = divisor ? floor_divide(row->constant, divisor) : -1;
    for (int i = 0; i < system->count; i++) {
        struct inequality *old = &system->rows[i];
        if (memcmp(old->factors, reduced.factors, sizeof reduced.factors) == 0) {
            old->constant = old->constant < reduced.constant ? old->constant : reduced.constant;
            return;
        }
    }
    if (system->count < MAX_INEQUALITIES)
        system->rows[system->count++] = reduced;
}

static bool blend(int64_t a, int64_t a_weight, int64_t b, int64_t b_weight, int64_t *result)
{
    __int128 sum = (__int128)a * a_weight + (__int128)b * b_weight;
    *result = (int64_t)sum;
    return -FORM_LIMIT <= sum && sum <= FORM_LIMIT;
}

static void eliminate(struct inequalities *system, int unknown)
{
    struct inequalities old = *system;
    system->count = 0;
    for (int i = 0; i < old.count; i++) {
        const struct inequality *lower = &old.rows[i];
        if (!lower->factors[unknown])
            inequalities_add(system, lower);
        for (int j = 0; j < old.count && lower->factors[unknown] > 0; j++) {
            const struct inequality *upper = &old.rows[j];
            int64_t up = -upper->factors[unknown], down = lower->factors[unknown];
            struct inequality joined;
            bool fits =
                up > 0 && blend(lower->constant, up, upper->constant, down, &joined.constant);
            for (int k = 0; k < MAX_UNKNOWNS && fits; k++)
                fits = blend(lower->factors[k], up, upper->factors[k], down, &joined.factors[k]);
            if (fits)
                inequalities_add(system, &joined);
        }
    }
}

/* The unknown whose elimination makes the fewest rows, or -1 if none is left. */
static int cheapest_unknown(const struct inequalities *system)
{
    int best = -1, least = INT32_MAX;
    for (int k = 0; k < MAX_UNKNOWNS; k++) {
        int lower = 0, upper = 0;
        for (int i = 0; i < system->count; i++) {
            lower += system->rows[i].factors[k] > 0;
            upper += system->rows[i].factors[k] < 0;
        }
        if (lower + upper && lower * upper < least) {
            least = lower * upper;
            best = k;
        }
    }
    return best;
}

/* Only a contradiction is kept without unknowns. */
bool inequalities_may_hold(struct inequalities *system)
{
    for (int unknown; (unknown = cheapest_unknown(system)) >= 0;)
        eliminate(system, unknown);
    return system->count == 0;
}
