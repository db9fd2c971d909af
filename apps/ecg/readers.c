#include "ecg/readers.h"

#include "base/common.h"
#include "ecg/rows.h"

#include <ctype.h>

/* How far an electrode's point may be from the nearest node, as a part of the torso's diagonal. */
static const double FARTHEST_ELECTRODE = 0.1;

static const char *const ELECTRODE_NAMES[ELECTRODES] = {
    "V1 C1", "V2 C2", "V3 C3", "V4 C4", "V5 C5", "V6 C6", "RA VR R", "LA VL L", "LL VF F"};

static bool is_from(double value, int least, int most)
{
    return value >= least && value <= most && value == floor(value);
}

static bool parse_row(struct rows *rows, int count, double *numbers, const char *wanted)
{
    return rows_parse(rows, rows->text, count, numbers) ||
           ROWS_FAIL(rows, "'%.60s' is not %s%s", rows->text, wanted,
                     rows->has_points && rows->has_commas ? "; use one decimal mark throughout"
                                                          : "");
}

static bool move_on(struct rows *rows, const char *wanted)
{
    if (rows_next_numeric(rows))
        return true;
    if (!rows->lines.failed)
        status_fail(rows->status, "cannot read '%.150s': it ends where %s should be",
                    rows->lines.name, wanted);
    return false;
}

static bool read_row(struct rows *rows, int count, double *numbers, const char *wanted)
{
    return move_on(rows, wanted) && parse_row(rows, count, numbers, wanted);
}

static bool read_count(struct rows *rows, int most, int *count, const char *wanted)
{
    double number;
    if (!read_row(rows, 1, &number, wanted))
        return false;
    if (!is_from(number, 4, most))
        return ROWS_FAIL(rows, "%s must be from 4 to %d", wanted, most);
    *count = (int)number;
    return true;
}

static bool has_ended(struct rows *rows, const char *after)
{
    return rows_next(rows) ? ROWS_FAIL(rows, "there is more after %s", after) : !rows->lines.failed;
}

static bool read_nodes(struct arena *arena, struct rows *rows, struct surface *surface)
{
    int count;
    if (!read_count(rows, MOST_SURFACE_NODES, &count, "the count of nodes"))
        return false;
    for (int node = 1; node <= count; node++) {
        double row[4];
        if (!read_row(rows, 4, row, "a node's number, x, y and z"))
            return false;
        if (row[0] != node)
            return ROWS_FAIL(rows, "node %d should be here, not %g", node, row[0]);
        if (!(length(vec(row[1], row[2], row[3])) < 1e6))
            return ROWS_FAIL(rows, "node %d is too far out, in any unit", node);
        PUSH(arena, surface->nodes, {row[1], row[2], row[3]});
    }
    return true;
}

static bool read_triangles(struct arena *arena, struct rows *rows, struct surface *surface)
{
    int count, nodes = surface->nodes.count;
    if (!read_count(rows, 4 * MOST_SURFACE_NODES, &count, "the count of triangles"))
        return false;
    bool *used = NEW_ARRAY(arena, bool, nodes);
    for (int i = 0; i < count; i++) {
        double row[4];
        if (!read_row(rows, 4, row, "a triangle's number and its three nodes"))
            return false;
        struct triangle triangle;
        for (int corner = 0; corner < 3; corner++) {
            if (!is_from(row[corner + 1], 1, nodes) || row[corner + 1] == row[(corner + 1) % 3 + 1])
                return ROWS_FAIL(rows, "a triangle needs three different nodes from 1 to %d",
                                 nodes);
            triangle.corners[corner] = (int)row[corner + 1] - 1;
            used[triangle.corners[corner]] = true;
        }
        PUSH(arena, surface->triangles, triangle);
    }
    /* ECGSIM's own files go on with notes. */
    if (rows_next(rows) && rows_parse(rows, rows->text, 4, (double[4]){0}))
        return ROWS_FAIL(rows, "there are more triangles than the count of %d", count);
    if (rows->lines.failed || !surface_orient(surface, rows->status))
        return false;
    const bool *unused = memchr(used, false, nodes);
    return !unused || status_fail(rows->status, "node %d of '%.150s' is in no triangle",
                                  (int)(unused - used) + 1, surface->name);
}

bool read_surface(struct arena *arena, const char *path, struct surface *surface,
                  struct yoke_status *status)
{
    struct rows *rows = rows_open(path, status);
    if (!rows)
        return false;
    *surface = (struct surface){.name = path};
    bool ok = read_nodes(arena, rows, surface) && read_triangles(arena, rows, surface);
    rows_close(rows);
    return ok;
}

static bool read_vector(struct rows *rows, int count, double *times)
{
    double sizes[2];
    if (!move_on(rows, "a time"))
        return false;
    /* With a comma between them, two numbers may be one time. */
    if (rows_parse(rows, rows->text, 2, sizes) &&
        (sizes[0] * sizes[1] == count || strpbrk(rows->text, " \t;"))) {
        if (sizes[0] * sizes[1] != count || (sizes[0] != 1 && sizes[1] != 1))
            return ROWS_FAIL(rows, "it has %g by %g times, but the heart has %d nodes", sizes[0],
                             sizes[1], count);
        if (!move_on(rows, "a time"))
            return false;
    }
    if (rows_parse(rows, rows->text, count, times))
        return has_ended(rows, "a time for each of the heart's nodes");
    for (int node = 0; node < count; node++)
        if ((node && !move_on(rows, "the time of another of the heart's nodes")) ||
            !parse_row(rows, 1, &times[node], "one time in ms"))
            return false;
    return has_ended(rows, "a time for each of the heart's nodes");
}

bool read_times(const char *path, int count, double *times, struct yoke_status *status)
{
    struct rows *rows = rows_open(path, status);
    if (!rows)
        return false;
    bool ok = read_vector(rows, count, times);
    rows_close(rows);
    return ok;
}

/* Or ELECTRODES, for a heading or one that the 12 leads do not use. */
static enum electrode electrode_named(const char *text, size_t letters)
{
    char name[3] = "";
    for (size_t i = 0; i < letters && letters < sizeof name; i++)
        name[i] = (char)toupper((unsigned char)text[i]);
    enum electrode electrode = 0;
    while (electrode < ELECTRODES && !is_one_of(name, ELECTRODE_NAMES[electrode]))
        electrode++;
    return electrode;
}

/* Finds the name in any column, and blanks all but the numbers. A title may mention a name too. */
static enum electrode take_name(char *row)
{
    enum electrode found = ELECTRODES;
    bool leads = false;
    for (char *word = row; *(word += strspn(word, ROW_BREAKS ","));) {
        size_t letters = strcspn(word, ROW_BREAKS ",");
        if (found == ELECTRODES && (found = electrode_named(word, letters)) != ELECTRODES)
            leads = word == row;
        if (isalpha((unsigned char)*word))
            memset(word, ' ', letters);
        word += letters;
    }
    return leads || strpbrk(row, "0123456789") ? found : ELECTRODES;
}

static bool place_electrode(struct rows *rows, const struct surface *torso, double scale, int *node)
{
    double at[3];
    if (rows_parse(rows, rows->text, 3, at)) {
        struct vec point = times(scale, vec(at[0], at[1], at[2]));
        struct bounds bounds = surface_bounds(torso);
        *node = surface_nearest_node(torso, point);
        return distance(point, torso->nodes.items[*node]) <
                   FARTHEST_ELECTRODE * distance(bounds.low, bounds.high) ||
               ROWS_FAIL(rows, "that point is not on the torso; use the torso's units");
    }
    if (!rows_parse(rows, rows->text, 1, at) || !is_from(at[0], 1, torso->nodes.count))
        return ROWS_FAIL(rows, "an electrode needs a node from 1 to %d, or x, y and z",
                         torso->nodes.count);
    *node = (int)at[0] - 1;
    return true;
}

bool read_electrodes(const char *path, const struct surface *torso, double scale, int *electrodes,
                     struct yoke_status *status)
{
    struct rows *rows = rows_open(path, status);
    if (!rows)
        return false;
    bool ok = true, placed[ELECTRODES] = {0};
    while (ok && rows_next(rows)) {
        enum electrode electrode = take_name(rows->text);
        if (electrode == ELECTRODES)
            continue;
        ok = placed[electrode] ? ROWS_FAIL(rows, "%.2s is given twice", ELECTRODE_NAMES[electrode])
                               : place_electrode(rows, torso, scale, &electrodes[electrode]);
        placed[electrode] = true;
    }
    ok = ok && !rows->lines.failed;
    rows_close(rows);
    for (int i = 0; ok && i < ELECTRODES; i++)
        ok = placed[i] || status_fail(status,
                                      "'%.150s' has no row for %.2s; each row is a name (V1 to V6, "
                                      "RA, LA or LL), and then a node or x, y and z",
                                      path, ELECTRODE_NAMES[i]);
    return ok;
}
