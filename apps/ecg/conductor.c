/* At any point, the conductivity there times the potential is the free-space potential, plus each
 * boundary's jump in conductivity times its potential, averaged over the directions in which it is
 * seen. A constant potential must satisfy that with no source, so a row's weights sum to the
 * conductivity at its point, also on an edge or at a corner. */
#include "ecg/conductor.h"

#include "base/common.h"

#include <dlfcn.h>
#include <lapacke.h>
#include <omp.h>

/* Returns their sum. */
static double weigh_boundaries(const struct conductor *conductor, struct vec point, double *weights)
{
    const struct body *body = conductor->body;
    double *own = weights, sum = 0;
    for (int i = 0; i < body->boundaries.count; i++) {
        const struct boundary *boundary = &body->boundaries.items[i];
        surface_weigh(&boundary->surface, point, boundary->jump, own);
        own += boundary->surface.nodes.count;
    }
    for (int node = 0; node < conductor->size; node++)
        sum += weights[node];
    return sum;
}

static void add_points(struct points *points, struct vec *places, const struct surface *surface,
                       double blur)
{
    for (int i = 0; i < surface->nodes.count; i++) {
        int at = points->count++;
        places[at] = surface->nodes.items[i];
        points->x[at] = places[at].x;
        points->y[at] = places[at].y;
        points->z[at] = places[at].z;
        points->blur[at] = blur * blur;
    }
}

static struct vec *gather_points(struct arena *arena, struct conductor *conductor, double blur)
{
    const struct body *body = conductor->body;
    int count = conductor->size + body->heart.nodes.count + TILE;
    struct vec *places = NEW_ARRAY(arena, struct vec, count);
    conductor->points =
        (struct points){0, NEW_ARRAY(arena, float, count), NEW_ARRAY(arena, float, count),
                        NEW_ARRAY(arena, float, count), NEW_ARRAY(arena, float, count)};
    for (int i = 0; i < body->boundaries.count; i++)
        add_points(&conductor->points, places, &body->boundaries.items[i].surface, i ? blur : 0);
    add_points(&conductor->points, places, &body->heart, blur);
    return places;
}

/* A threaded BLAS may add in an order that depends on its threads. OpenBLAS has a count of its own,
 * and the others follow OpenMP's. Returns that, to be set again afterwards. */
static int keep_lapack_to_one_thread(void)
{
    int threads = omp_get_max_threads();
    void (*set_threads)(int) = (void (*)(int))dlsym(RTLD_DEFAULT, "openblas_set_num_threads");
    if (set_threads)
        set_threads(1);
    omp_set_num_threads(1);
    return threads;
}

bool conductor_build(struct arena *arena, const struct body *body, double blur,
                     struct conductor *conductor, struct yoke_status *status)
{
    int size = 0;
    for (int i = 0; i < body->boundaries.count; i++)
        size += body->boundaries.items[i].surface.nodes.count;
    if (size > MOST_NODES)
        return status_fail(status, "the torso, lungs and cavities have %d nodes; the limit is %d",
                           size, MOST_NODES);
    *conductor = (struct conductor){.body = body, .size = size};
    const struct vec *places = gather_points(arena, conductor, blur);
    double *system = conductor->factors = NEW_ARRAY(arena, double, (size_t)size *size);
#pragma omp parallel for schedule(dynamic, 8)
    for (int row = 0; row < size; row++) {
        double *weights = system + (size_t)row * size;
        double conductivity = weigh_boundaries(conductor, places[row], weights);
        /* Potentials are fixed only up to a constant. Adding their mean to each row picks one. */
        for (int node = 0; node < size; node++)
            weights[node] = 1.0 / size - weights[node];
        weights[row] += conductivity;
    }
    /* LAPACK goes by columns, so it factors the transpose. */
    conductor->pivots = NEW_ARRAY(arena, int, size);
    int threads = keep_lapack_to_one_thread();
    int error = LAPACKE_dgetrf(LAPACK_COL_MAJOR, size, size, system, size, conductor->pivots);
    omp_set_num_threads(threads);
    return !error || status_fail(status, "the body's equations have no solution; look for "
                                         "surfaces that are given twice, or that cross");
}

void conductor_transfer(const struct conductor *conductor, int count, double *mixes)
{
    int size = conductor->size, threads = keep_lapack_to_one_thread();
    LAPACKE_dgetrs_work(LAPACK_COL_MAJOR, 'N', size, count, conductor->factors, size,
                        conductor->pivots, mixes, size);
    omp_set_num_threads(threads);
}

void conductor_see_heart(struct arena *arena, struct conductor *conductor)
{
    const struct surface *heart = &conductor->body->heart;
    size_t size = conductor->size;
    conductor->heart_weights = NEW_ARRAY(arena, double, heart->nodes.count *size);
    conductor->heart_scales = NEW_ARRAY(arena, double, heart->nodes.count);
#pragma omp parallel for schedule(dynamic, 8)
    for (int node = 0; node < heart->nodes.count; node++)
        conductor->heart_scales[node] =
            1 / weigh_boundaries(conductor, heart->nodes.items[node],
                                 conductor->heart_weights + node * size);
}

static void undo_pivots(const struct conductor *conductor, size_t steps, double *values)
{
    for (int node = conductor->size - 1; node >= 0; node--) {
        double *own = values + node * steps;
        double *other = values + (conductor->pivots[node] - 1) * steps;
        for (size_t step = 0; step < steps && own != other; step++) {
            double kept = own[step];
            own[step] = other[step];
            other[step] = kept;
        }
    }
}

void conductor_solve(const struct conductor *conductor, int steps, double *values)
{
    int size = conductor->size, heart_nodes = conductor->points.count - size;
    substitute(size, steps, conductor->factors, values);
    undo_pivots(conductor, steps, values);
    if (!conductor->heart_weights)
        return;
    double *on_heart = values + (size_t)size * steps;
    add_weighted(heart_nodes, size, steps, conductor->heart_weights, values, on_heart);
    for (size_t node = 0; node < (size_t)heart_nodes; node++)
        for (int step = 0; step < steps; step++)
            on_heart[node * steps + step] *= conductor->heart_scales[node];
}
