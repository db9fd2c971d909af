#include "ecg/dipoles.h"

#include "base/common.h"

#include <stdlib.h>

/* A cell is idle while its neighbours on opposite sides differ by less than this many mV. */
static const float IDLE = 0.05F;

/* A batch grows by ROUND spans at a time, until it has BUDGET dipoles. */
enum { ROUND = 8, BUDGET = (160 << 20) / sizeof(struct dipole) };

struct heights {
    float at[SPAN];
};

/* Returns whether any cell is off its rest. */
static bool find_heights(const struct dipole_source *source, int span, struct heights *heights)
{
    const struct model *model = source->model;
    float times[SPAN];
    for (int step = 0; step < SPAN; step++)
        times[step] = (span * SPAN + step) * source->interval;
    bool any = false;
    for (int of = 0; of < SOURCES; of++) {
        int first, end;
        pulses_during(&model->activity.of[of], times[0], times[SPAN - 1], &first, &end);
        if (first < end && !any)
            memset(heights, 0, model->heart.muscle * sizeof *heights);
        any |= first < end;
        for (int i = first; i < end; i++) {
            struct pulse pulse = model->activity.of[of].list.items[i];
            for (int step = 0; step < SPAN; step++)
                heights[pulse.cell].at[step] += pulse_at(&pulse, times[step]);
        }
    }
    return any;
}

static int find_busy(const struct model *model, const struct heights *heights, int *busy)
{
    int count = 0;
    for (int cell = 0; cell < model->heart.muscle; cell++) {
        const struct faces *faces = &model->faces[cell];
        int steep = 0;
        for (int axis = 0; axis < 3 && !steep; axis++)
            for (int step = 0; step < SPAN; step++)
                steep |= fabsf(heights[faces->behind[axis]].at[step] -
                               heights[faces->ahead[axis]].at[step]) >= IDLE;
        busy[count] = cell;
        count += steep;
    }
    return count;
}

static struct dipole dipole_of(const struct model *model, const struct heights *heights, int cell)
{
    const struct faces *faces = &model->faces[cell];
    struct vec place = model->heart.cells.items[cell].place;
    struct dipole dipole = {.x = place.x, .y = place.y, .z = place.z};
    float scale = dipole_scale(model);
    for (int axis = 0; axis < 3; axis++)
        for (int step = 0; step < SPAN; step++)
            dipole.moment[axis][step] = scale * (heights[faces->behind[axis]].at[step] -
                                                 heights[faces->ahead[axis]].at[step]);
    return dipole;
}

/* Returns where the span's dipoles go. */
static struct dipole *reserve(struct batch *batch, int span, int count)
{
    int first = batch->first[batch->spans];
    if (count) {
        batch->numbers[batch->spans++] = span;
        batch->first[batch->spans] = first + count;
    }
    return batch->dipoles + first;
}

static void add_round(struct dipole_source *source)
{
    const struct model *model = source->model;
    int from = source->next, to = MIN(from + ROUND, source->spans);
#pragma omp parallel
    {
        struct heights *heights = grow_or_end(NULL, model->heart.muscle, sizeof *heights);
        int *busy = grow_or_end(NULL, model->heart.muscle, sizeof *busy);
#pragma omp for ordered schedule(dynamic)
        for (int span = from; span < to; span++) {
            int count = find_heights(source, span, heights) ? find_busy(model, heights, busy) : 0;
            struct dipole *dipoles;
#pragma omp ordered
            dipoles = reserve(&source->batch, span, count);
            for (int i = 0; i < count; i++)
                dipoles[i] = dipole_of(model, heights, busy[i]);
        }
        free(heights);
        free(busy);
    }
    source->next = to;
}

struct dipole_source dipoles_start(const struct model *model, int maps, int interval)
{
    size_t room = BUDGET + (size_t)ROUND * model->heart.muscle;
    return (struct dipole_source){.model = model,
                                  .interval = interval,
                                  .spans = (maps + SPAN - 1) / SPAN,
                                  .batch.dipoles = grow_or_end(NULL, room, sizeof(struct dipole))};
}

bool dipoles_next(struct dipole_source *source)
{
    struct batch *batch = &source->batch;
    batch->spans = 0;
    while (source->next < source->spans && batch->spans + ROUND <= MOST_SPANS &&
           batch->first[batch->spans] < BUDGET)
        add_round(source);
    return batch->spans;
}

void dipoles_free(struct dipole_source *source)
{
    free(source->batch.dipoles);
}
