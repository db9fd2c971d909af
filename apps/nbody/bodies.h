/* The bodies of a run, and the rows in which files hold them. */
#ifndef YOKE_NBODY_BODIES_H
#define YOKE_NBODY_BODIES_H

#include "base/arena.h"
#include "base/common.h"
#include "base/status.h"

enum { AXES = 3, MOST_BODIES = 100000000 };

/* Loops take bodies in packs of this many, and every array is padded with zeros to whole packs. */
enum { PACK = 16 };

/* It keeps every product in a force or an energy finite. */
#define LARGEST_VALUE 1e60

struct vectors {
    double *along[AXES];
};

/* Those with mass come first, since only they attract. */
struct bodies {
    int count, massive;
    double *mass;
    struct vectors position, velocity;
    int *of_row;     /* the body in each row of the input */
    const char *ids; /* by row, each ending in a null byte */
    size_t id_bytes;
    double epoch; /* a Tipsy file's time */
};

enum { MASS, POSITION, VELOCITY = POSITION + AXES, COLUMNS = VELOCITY + AXES };
extern const char *const COLUMN_NAMES[COLUMNS];

struct row {
    double values[COLUMNS];
    long place; /* its line or its particle in the file, from 1 */
};

/* Starts zeroed. */
struct rows {
    struct row *items;
    int count;
    char *ids;
    size_t id_bytes, id_room;
    const char *place_name; /* "line" or "particle" */
    double epoch;
};

/* Messages start with the row's place. A null `id` stands for the row's number, from 0. */
bool rows_add(struct rows *rows, const struct row *row, const char *id, struct yoke_status *status);

/* Fails if a body is exactly where one with mass is. */
bool rows_are_apart(const struct rows *rows, struct yoke_status *status);
void rows_free(struct rows *rows);

struct bodies bodies_allocate(struct arena *arena, int count);
struct bodies bodies_from_rows(struct arena *arena, const struct rows *rows);
struct row bodies_row(const struct bodies *bodies, int row);

/* Zeroed, aligned to a cache line, and padded by at least one pack. */
double *new_reals(struct arena *arena, int count);
struct vectors new_vectors(struct arena *arena, int count);

static inline int packs_for(int count)
{
    return (count + PACK - 1) / PACK;
}

static inline const char *next_id(const char *id)
{
    return id + strlen(id) + 1;
}

#endif
