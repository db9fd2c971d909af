/* `force_error BEFORE AFTER DT [SOFTENING]` prints the median and the largest relative error of the
 * accelerations that one short step implies, against plain sums in long double. Both files are
 * NBabel's text. Of many bodies it takes an even sample. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_SAMPLED = 1000 };

struct body {
    double id, mass, position[3], velocity[3];
};

static struct body *read_bodies(const char *path, int *count)
{
    FILE *file = fopen(path, "re");
    struct body *bodies = NULL;
    char line[1024];
    for (*count = 0; file && fgets(line, sizeof line, file);) {
        double values[8];
        char *at = line;
        for (int i = 0; i < 8; i++)
            values[i] = strtod(at, &at);
        if (at == line)
            continue;
        if (!(*count & (*count - 1)) &&
            !(bodies = reallocarray(bodies, 2 * (size_t)*count + 1, sizeof *bodies)))
            abort();
        bodies[(*count)++] = (struct body){values[0],
                                           values[1],
                                           {values[2], values[3], values[4]},
                                           {values[5], values[6], values[7]}};
    }
    if (file)
        fclose(file);
    return bodies;
}

static double error_of(const struct body *before, int count, int i, const struct body *after,
                       double dt, double softening)
{
    long double sum[3] = {0}, miss = 0, size = 0;
    for (int j = 0; j < count; j++) {
        long double offset[3], square = softening * softening;
        for (int k = 0; k < 3; k++) {
            offset[k] = (long double)before[j].position[k] - before[i].position[k];
            square += offset[k] * offset[k];
        }
        long double factor =
            j != i && before[j].mass ? before[j].mass / (square * sqrtl(square)) : 0;
        for (int k = 0; k < 3; k++)
            sum[k] += factor * offset[k];
    }
    for (int k = 0; k < 3; k++) {
        long double difference = (after[i].velocity[k] - before[i].velocity[k]) / dt - sum[k];
        miss += difference * difference;
        size += sum[k] * sum[k];
    }
    return isnan(miss) ? INFINITY : (double)sqrtl(miss / size);
}

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

int main(int argc, char **argv)
{
    int count = 0, count_after = 0, sampled = 0;
    struct body *before = argc >= 4 ? read_bodies(argv[1], &count) : NULL;
    struct body *after = argc >= 4 ? read_bodies(argv[2], &count_after) : NULL;
    double errors[MOST_SAMPLED];
    for (int i = 0; i < count && count == count_after; i += (count - 1) / MOST_SAMPLED + 1)
        errors[sampled++] = error_of(before, count, i, after, strtod(argv[3], NULL),
                                     argc > 4 ? strtod(argv[4], NULL) : 0);
    qsort(errors, sampled, sizeof *errors, ascending);
    if (sampled)
        printf("%.3g %.3g\n", errors[sampled / 2], errors[sampled - 1]);
    else
        fputs("usage: force_error BEFORE AFTER DT [SOFTENING], with the same bodies\n", stderr);
    free(before);
    free(after);
    return !sampled;
}
