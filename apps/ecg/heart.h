/* A heart as cells: muscle on a cubic lattice, and then the strands that conduct to it. */
#ifndef YOKE_ECG_HEART_H
#define YOKE_ECG_HEART_H

#include "base/arena.h"
#include "ecg/settings.h"
#include "ecg/vec.h"

enum { NO_CELL = -1, MOST_SLOTS = 1 << 25 };

struct lattice {
    struct vec origin;
    double spacing;
    int size[3], stride[3], slots;
    int *cells; /* the one in each slot, or NO_CELL; the outermost slots are empty */
};

struct cell {
    struct vec place, fibre;
    double extra_duration; /* of its action potential, beyond its tissue's */
    enum tissue tissue;
    int slot;
    int first_link; /* or NO_CELL */
};

/* One way from a cell to another, beside those between neighbours on the lattice. */
struct link {
    int to, next;
    double delay;
};

struct heart {
    struct lattice lattice;
    LIST(struct cell) cells;
    int muscle; /* how many of the cells are */
    LIST(struct link) links;
    int pacemakers[TISSUES]; /* the cell that fires, in a tissue with a rate */
    int stimulated;
};

static inline bool is_atrial(enum tissue tissue)
{
    return tissue <= ATRIA;
}

/* Starts with an empty lattice that covers the bounds. Fails if that has over MOST_SLOTS. */
bool heart_start(struct arena *arena, struct heart *heart, struct bounds bounds, double spacing);
struct vec slot_place(const struct lattice *lattice, int slot);
void heart_add_muscle(struct arena *arena, struct heart *heart, int slot, struct cell cell);

/* The muscle `step` slots on, if current passes between the two; or else the cell itself. */
static inline int heart_neighbour(const struct heart *heart, int index, int step)
{
    const struct cell *cells = heart->cells.items;
    int other = heart->lattice.cells[cells[index].slot + step];
    bool joined =
        other != NO_CELL && is_atrial(cells[other].tissue) == is_atrial(cells[index].tissue);
    return joined ? other : index;
}

/* For each cell of muscle, its neighbours ahead and behind along x, y and z. */
struct faces {
    int ahead[3], behind[3];
};
struct faces *heart_faces(struct arena *arena, const struct heart *heart);

/* The nearest cell whose tissue is from `first` to `last`. */
int heart_nearest(const struct heart *heart, struct vec place, enum tissue first, enum tissue last);

/* muscle.c and wiring.c: the built-in heart. */
void heart_grow_muscle(struct arena *arena, struct heart *heart, const struct settings *settings,
                       double spacing);
void heart_wire(struct arena *arena, struct heart *heart, const struct settings *settings);

#endif
