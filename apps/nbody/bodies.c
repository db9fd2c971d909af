#include "nbody/bodies.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

const char *const COLUMN_NAMES[COLUMNS] = {"m", "x", "y", "z", "vx", "vy", "vz"};

static bool is_sound(const struct rows *rows, const struct row *row, struct yoke_status *status)
{
    const char *place = rows->place_name;
    if (rows->count == MOST_BODIES)
        return status_fail(status, "%s %ld: the limit is %d bodies", place, row->place,
                           MOST_BODIES);
    for (int c = 0; c < COLUMNS; c++) {
        if (isnan(row->values[c]))
            return status_fail(status, "%s %ld: %s is NaN", place, row->place, COLUMN_NAMES[c]);
        if (fabs(row->values[c]) > LARGEST_VALUE)
            return status_fail(status, "%s %ld: %s is %g, beyond the limit of %g", place,
                               row->place, COLUMN_NAMES[c], row->values[c], LARGEST_VALUE);
    }
    return row->values[MASS] >= 0 || status_fail(status, "%s %ld: the mass is negative (%g)", place,
                                                 row->place, row->values[MASS]);
}

bool rows_add(struct rows *rows, const struct row *row, const char *id, struct yoke_status *status)
{
    if (!is_sound(rows, row, status))
        return false;
    char number[16];
    if (!id) {
        snprintf(number, sizeof number, "%d", rows->count);
        id = number;
    }
    size_t bytes = strlen(id) + 1;
    if (rows->id_bytes + bytes > rows->id_room)
        rows->ids = grow_or_end(rows->ids, rows->id_room = 2 * (rows->id_bytes + bytes), 1);
    memcpy(rows->ids + rows->id_bytes, id, bytes);
    rows->id_bytes += bytes;
    if (!(rows->count & (rows->count - 1)))
        rows->items = grow_or_end(rows->items, 2 * (size_t)rows->count, sizeof *row);
    rows->items[rows->count++] = *row;
    return true;
}

static int compare_positions(const struct row *a, const struct row *b)
{
    for (int c = POSITION; c < VELOCITY; c++)
        if (a->values[c] != b->values[c])
            return a->values[c] < b->values[c] ? -1 : 1;
    return 0;
}

/* By position, and there with mass first. */
static int compare_rows(const void *left, const void *right, void *items)
{
    const struct row *a = (struct row *)items + *(const int *)left,
                     *b = (struct row *)items + *(const int *)right;
    int order = compare_positions(a, b);
    order = order ? order : (b->values[MASS] > 0) - (a->values[MASS] > 0);
    return order ? order : (a > b) - (a < b);
}

bool rows_are_apart(const struct rows *rows, struct yoke_status *status)
{
    int *order = grow_or_end(NULL, rows->count, sizeof *order);
    for (int i = 0; i < rows->count; i++)
        order[i] = i;
    qsort_r(order, rows->count, sizeof *order, compare_rows, rows->items);
    bool ok = true;
    for (int i = 1; ok && i < rows->count; i++) {
        const struct row *a = &rows->items[order[i - 1]], *b = &rows->items[order[i]];
        if (a->values[MASS] > 0 && !compare_positions(a, b))
            ok = status_fail(status,
                             "%s %ld: this body is at the same position as that of %s %ld, so "
                             "their force is infinite; move one, or give --softening",
                             rows->place_name, MAX(a->place, b->place), rows->place_name,
                             MIN(a->place, b->place));
    }
    free(order);
    return ok;
}

void rows_free(struct rows *rows)
{
    free(rows->items);
    free(rows->ids);
}

double *new_reals(struct arena *arena, int count)
{
    enum { LINE_BYTES = 64 };
    char *start =
        arena_allocate(arena, sizeof(double) * PACK * (packs_for(count) + 1) + LINE_BYTES);
    return (void *)(start + -(uintptr_t)start % LINE_BYTES);
}

struct vectors new_vectors(struct arena *arena, int count)
{
    struct vectors vectors;
    for (int k = 0; k < AXES; k++)
        vectors.along[k] = new_reals(arena, count);
    return vectors;
}

struct bodies bodies_allocate(struct arena *arena, int count)
{
    return (struct bodies){.count = count,
                           .mass = new_reals(arena, count),
                           .position = new_vectors(arena, count),
                           .velocity = new_vectors(arena, count),
                           .of_row = NEW_ARRAY(arena, int, count)};
}

struct bodies bodies_from_rows(struct arena *arena, const struct rows *rows)
{
    struct bodies bodies = bodies_allocate(arena, rows->count);
    for (int r = 0; r < rows->count; r++)
        bodies.massive += rows->items[r].values[MASS] > 0;
    for (int r = 0, massive = 0, massless = bodies.massive; r < rows->count; r++) {
        const double *values = rows->items[r].values;
        int i = bodies.of_row[r] = values[MASS] > 0 ? massive++ : massless++;
        bodies.mass[i] = values[MASS];
        for (int k = 0; k < AXES; k++) {
            bodies.position.along[k][i] = values[POSITION + k];
            bodies.velocity.along[k][i] = values[VELOCITY + k];
        }
    }
    bodies.ids = memcpy(arena_allocate(arena, rows->id_bytes), rows->ids, rows->id_bytes);
    bodies.id_bytes = rows->id_bytes;
    bodies.epoch = rows->epoch;
    return bodies;
}

struct row bodies_row(const struct bodies *bodies, int row)
{
    int i = bodies->of_row[row];
    struct row result = {.values[MASS] = bodies->mass[i], .place = row + 1};
    for (int k = 0; k < AXES; k++) {
        result.values[POSITION + k] = bodies->position.along[k][i];
        result.values[VELOCITY + k] = bodies->velocity.along[k][i];
    }
    return result;
}
