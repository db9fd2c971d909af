#include "ecg/heart.h"

bool heart_start(struct arena *arena, struct heart *heart, struct bounds bounds, double spacing)
{
    struct vec sides = times(1 / spacing, minus(bounds.high, bounds.low));
    double size[3] = {ceil(sides.x) + 4, ceil(sides.y) + 4, ceil(sides.z) + 4};
    if (size[0] * size[1] * size[2] > MOST_SLOTS)
        return false;
    *heart = (struct heart){0};
    struct lattice *lattice = &heart->lattice;
    /* Odd fractions keep the lattice's lines off the nodes and edges of surfaces. */
    lattice->origin = minus(bounds.low, times(spacing, vec(M_SQRT2, M_PI / 2, M_LOG2E)));
    lattice->spacing = spacing;
    lattice->slots = 1;
    for (int axis = 0; axis < 3; axis++) {
        lattice->size[axis] = (int)size[axis];
        lattice->stride[axis] = lattice->slots;
        lattice->slots *= lattice->size[axis];
    }
    lattice->cells = NEW_ARRAY(arena, int, lattice->slots);
    for (int slot = 0; slot < lattice->slots; slot++)
        lattice->cells[slot] = NO_CELL;
    return true;
}

struct vec slot_place(const struct lattice *lattice, int slot)
{
    int x = slot % lattice->size[0], z = slot / lattice->stride[2];
    int y = slot / lattice->stride[1] % lattice->size[1];
    return plus(lattice->origin, times(lattice->spacing, vec(x, y, z)));
}

void heart_add_muscle(struct arena *arena, struct heart *heart, int slot, struct cell cell)
{
    cell.place = slot_place(&heart->lattice, slot);
    cell.slot = slot;
    cell.first_link = NO_CELL;
    heart->lattice.cells[slot] = heart->muscle++;
    PUSH(arena, heart->cells, cell);
}

struct faces *heart_faces(struct arena *arena, const struct heart *heart)
{
    struct faces *faces = NEW_ARRAY(arena, struct faces, heart->muscle);
    for (int cell = 0; cell < heart->muscle; cell++)
        for (int axis = 0; axis < 3; axis++) {
            faces[cell].ahead[axis] = heart_neighbour(heart, cell, heart->lattice.stride[axis]);
            faces[cell].behind[axis] = heart_neighbour(heart, cell, -heart->lattice.stride[axis]);
        }
    return faces;
}

int heart_nearest(const struct heart *heart, struct vec place, enum tissue first, enum tissue last)
{
    int nearest = NO_CELL;
    double least = INFINITY;
    for (int i = 0; i < heart->cells.count; i++) {
        const struct cell *cell = &heart->cells.items[i];
        struct vec gap = minus(cell->place, place);
        if (cell->tissue >= first && cell->tissue <= last && dot(gap, gap) < least) {
            least = dot(gap, gap);
            nearest = i;
        }
    }
    return nearest;
}
