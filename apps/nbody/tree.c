#include "nbody/tree.h"

#include <math.h>

/* A larger group shares one walk among more bodies, and opens more cells than most of them need. */
enum { LEAF_BODIES = 8, GROUP_BODIES = 6 * PACK, OCTANTS = 1 << AXES };

struct box {
    double low[AXES], high[AXES];
};

struct tree tree_allocate(struct arena *arena, int count)
{
    /* Every cell but a leaf has two children or more. Pages that stay unused cost nothing. */
    size_t most_cells = 2 * (size_t)count;
    return (struct tree){.body_count = count,
                         .sources = NEW_ARRAY(arena, struct source, count + most_cells),
                         .body_of = NEW_ARRAY(arena, int, count),
                         .cells = NEW_ARRAY(arena, struct cell, most_cells),
                         .groups = NEW_ARRAY(arena, struct span, count)};
}

static struct box box_around(const struct tree *tree, struct span span)
{
    struct box box = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    for (int i = span.first; i < span.first + span.count; i++) {
        for (int k = 0; k < AXES; k++) {
            box.low[k] = MIN(box.low[k], tree->sources[i].position[k]);
            box.high[k] = MAX(box.high[k], tree->sources[i].position[k]);
        }
    }
    return box;
}

static double longest_side(const struct box *box)
{
    double longest = 0;
    for (int k = 0; k < AXES; k++)
        longest = MAX(longest, box->high[k] - box->low[k]);
    return longest;
}

/* Moves the bodies that are below `cut` to the front, and returns how many they are. Which side a
 * body is on cannot be predicted, so this does not branch on it. */
static int partition(struct tree *tree, struct span span, int axis, double cut)
{
    struct source *sources = tree->sources + span.first;
    int *body_of = tree->body_of + span.first, below = 0;
    for (int i = 0; i < span.count; i++) {
        struct source source = sources[i];
        int body = body_of[i];
        sources[i] = sources[below];
        body_of[i] = body_of[below];
        sources[below] = source;
        body_of[below] = body;
        below += source.position[axis] < cut;
    }
    return below;
}

/* Halves the box along each of its long sides, so that a disc or an escaper gives no needles.
 * Returns the number of parts that have bodies. */
static int divide(struct tree *tree, struct span span, const struct box *box, struct span *parts)
{
    int count = 1;
    parts[0] = span;
    for (int k = 0; k < AXES; k++) {
        if (!(box->high[k] - box->low[k] > longest_side(box) / 2))
            continue;
        struct span wholes[OCTANTS];
        int whole_count = count;
        memcpy(wholes, parts, count * sizeof *parts);
        count = 0;
        for (const struct span *whole = wholes; whole < wholes + whole_count; whole++) {
            int below = partition(tree, *whole, k, (box->low[k] + box->high[k]) / 2);
            if (below)
                parts[count++] = (struct span){whole->first, below};
            if (below < whole->count)
                parts[count++] = (struct span){whole->first + below, whole->count - below};
        }
    }
    return count;
}

static void add_moment(struct source *moment, const struct source *part)
{
    moment->mass += part->mass;
    for (int k = 0; k < AXES; k++)
        moment->position[k] += part->mass * part->position[k];
}

/* Barnes's criterion of 1994: the offset keeps a lopsided cell from being taken whole too near. */
static void finish_cell(struct tree *tree, int index, struct source moment, const struct box *box,
                        double theta)
{
    double offset_squared = 0;
    for (int k = 0; k < AXES; k++) {
        moment.position[k] /= moment.mass > 0 ? moment.mass : 1;
        double offset = moment.position[k] - (box->low[k] + box->high[k]) / 2;
        offset_squared += offset * offset;
    }
    double reach = theta > 0 ? longest_side(box) / theta + sqrt(offset_squared) : INFINITY;
    tree->sources[tree->body_count + index] = moment;
    tree->cells[index].reach_squared = reach * reach;
    tree->cells[index].next = tree->cell_count;
}

/* Joins the span to the last group if that begins at `kin`, and has room. */
static void add_group(struct tree *tree, struct span span, int kin)
{
    struct span *last = &tree->groups[MAX(tree->group_count - 1, 0)];
    if (tree->group_count && last->first == kin && last->count + span.count <= GROUP_BODIES) {
        last->count += span.count;
        return;
    }
    for (int done = 0; done < span.count; done += GROUP_BODIES)
        tree->groups[tree->group_count++] =
            (struct span){span.first + done, MIN(span.count - done, GROUP_BODIES)};
}

static int add_cell(struct tree *tree, struct span span, double theta, bool is_grouped)
{
    int index = tree->cell_count++;
    struct box box = box_around(tree, span);
    struct span parts[OCTANTS];
    struct source moment = {0};
    int part_count = span.count > LEAF_BODIES ? divide(tree, span, &box, parts) : 1;
    tree->cells[index].bodies = span;
    if (part_count == 1) {
        for (int i = span.first; i < span.first + span.count; i++)
            add_moment(&moment, &tree->sources[i]);
        if (!is_grouped)
            add_group(tree, span, -1);
    }
    for (int p = 0, kin = -1; part_count > 1 && p < part_count; p++) {
        bool fits = parts[p].count <= GROUP_BODIES;
        if (fits && !is_grouped)
            add_group(tree, parts[p], kin);
        kin = fits && !is_grouped ? tree->groups[tree->group_count - 1].first : -1;
        int child = add_cell(tree, parts[p], theta, fits);
        add_moment(&moment, &tree->sources[tree->body_count + child]);
    }
    finish_cell(tree, index, moment, &box, theta);
    return index;
}

void tree_build(struct tree *tree, const struct bodies *bodies, double scale, double theta)
{
    for (int i = 0; i < bodies->count; i++) {
        tree->body_of[i] = i;
        tree->sources[i].mass = bodies->mass[i];
        for (int k = 0; k < AXES; k++)
            tree->sources[i].position[k] = bodies->position.along[k][i] * scale;
    }
    tree->cell_count = tree->group_count = 0;
    add_cell(tree, (struct span){0, bodies->count}, theta, false);
}

static double distance_squared(const struct box *box, const double *point)
{
    double sum = 0;
    for (int k = 0; k < AXES; k++) {
        double nearest = MIN(MAX(point[k], box->low[k]), box->high[k]);
        sum += (point[k] - nearest) * (point[k] - nearest);
    }
    return sum;
}

void tree_walk(const struct tree *tree, struct span group, struct list *list)
{
    const struct source *centres = tree->sources + tree->body_count;
    struct box box = box_around(tree, group);
    int count = 0;
    for (int c = 0; c < tree->cell_count;) {
        const struct cell *cell = &tree->cells[c];
        bool is_whole = centres[c].mass == 0 ||
                        distance_squared(&box, centres[c].position) > cell->reach_squared;
        if (!is_whole && cell->next > c + 1) {
            c++;
            continue;
        }
        int first = is_whole ? tree->body_count + c : cell->bodies.first;
        int length = is_whole ? 1 : cell->bodies.count;
        if (count + length > list->room)
            list->items = grow_or_end(list->items, list->room = (count + length) / 2 * 3 + 2,
                                      sizeof *list->items);
        for (int s = first; s < first + length; s++) {
            list->items[count] = s;
            count += tree->sources[s].mass > 0;
        }
        c = cell->next;
    }
    list->count = count;
}
