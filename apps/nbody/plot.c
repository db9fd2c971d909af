#include "nbody/plot.h"

#include "common/output.h"
#include "report/svg.h"

#include <math.h>
#include <stdlib.h>

enum { SIDE = 480, LEFT = 80, TOP = 70, BOTTOM = 90, RIGHT = 30, MOST_DOTS = 10000 };
enum { WIDTH = 2 * (LEFT + SIDE + RIGHT), HEIGHT = TOP + SIDE + BOTTOM };

/* In pixels. Samples further apart than this say little of the path between them. */
static const double LONGEST_SEGMENT = 40;

static const unsigned COLOURS[MOST_ORBITS] = {0x1f77b4, 0xd62728, 0x2ca02c, 0xff7f0e,
                                              0x9467bd, 0x8c564b, 0xe377c2, 0x17becf,
                                              0xbcbd22, 0x393b79, 0x637939, 0x7b4173};
static const struct svg_style TITLE = {16, 0, "start", "bold"}, LABEL = {13, 0, "middle", "normal"},
                              TICK_BELOW = {11, 0x444444, "middle", "normal"},
                              TICK_BESIDE = {11, 0x444444, "end", "normal"};

struct range {
    double low, high;
};

struct panel {
    FILE *file;
    int left;
    struct range x, y;
};

static double pixel_x(const struct panel *panel, double x)
{
    return panel->left + SIDE * (x - panel->x.low) / (panel->x.high - panel->x.low);
}

static double pixel_y(const struct panel *panel, double y)
{
    return TOP + SIDE * (panel->y.high - y) / (panel->y.high - panel->y.low);
}

static bool shows(const struct panel *panel, const double *point)
{
    return point[0] >= panel->x.low && point[0] <= panel->x.high && point[1] >= panel->y.low &&
           point[1] <= panel->y.high;
}

static void include(struct range *range, double value)
{
    *range = (struct range){MIN(range->low, value), MAX(range->high, value)};
}

/* With a margin, and wide enough for its ticks to differ. */
static struct range around(struct range range, double length)
{
    double middle = (range.low + range.high) / 2;
    double half = MAX(0.53 * length, 1e-4 * fabs(middle));
    half = half > 1e-300 ? half : 1;
    return (struct range){middle - half, middle + half};
}

static double tick_for(struct range range)
{
    double rough = (range.high - range.low) / 7, power = pow(10, floor(log10(rough)));
    return power * (rough > 5 * power ? 10 : rough > 2 * power ? 5 : 2);
}

static void draw_axes(const struct panel *panel, const char *heading, const char *x_name)
{
    for (int vertical = 0; vertical < 2; vertical++) {
        struct range range = vertical ? panel->y : panel->x;
        double tick = tick_for(range);
        for (long n = lround(ceil(range.low / tick)); (double)n * tick <= range.high; n++) {
            double value = (double)n * tick;
            int at = (int)lround(vertical ? pixel_y(panel, value) : pixel_x(panel, value));
            char text[32];
            snprintf(text, sizeof text, "%g", value);
            if (vertical) {
                svg_box(panel->file, panel->left, at, SIDE, 1, 0xe8e8e8);
                svg_text(panel->file, panel->left - 6, at + 4, &TICK_BESIDE, text);
            } else {
                svg_box(panel->file, at, TOP, 1, SIDE, 0xe8e8e8);
                svg_text(panel->file, at, TOP + SIDE + 16, &TICK_BELOW, text);
            }
        }
    }
    fprintf(panel->file,
            "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" fill=\"none\" stroke=\"#444\"/>\n",
            panel->left, TOP, SIDE, SIDE);
    svg_text(panel->file, panel->left + SIDE / 2, TOP - 10, &LABEL, heading);
    svg_text(panel->file, panel->left + SIDE / 2, TOP + SIDE + 36, &LABEL, x_name);
}

static void open_path(FILE *file, unsigned colour, double width)
{
    fprintf(file,
            "<path fill=\"none\" stroke=\"#%06x\" stroke-width=\"%g\" stroke-linecap=\"round\" "
            "stroke-linejoin=\"round\" d=\"",
            colour, width);
}

static void add_point(const struct panel *panel, const double *point, bool is_joined)
{
    if (shows(panel, point))
        fprintf(panel->file, is_joined ? "L%.1f %.1f" : "M%.1f %.1fh.01", pixel_x(panel, point[0]),
                pixel_y(panel, point[1]));
}

static void close_path(FILE *file)
{
    fputs("\"/>\n", file);
}

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* A few bodies are all kept in view. Of many, the outermost would shrink the rest to a dot. */
static struct range range_along(const struct run *run, int axis)
{
    const struct bodies *bodies = &run->bodies;
    struct range range = {INFINITY, -INFINITY};
    if (bodies->count <= MOST_ORBITS) {
        for (int s = 0; s < run->orbits.count; s++)
            for (int v = axis; v < run->orbits.width; v += 2)
                include(&range, track_sample(&run->orbits, s)[1 + v]);
        return range;
    }
    double *sorted = grow_or_end(NULL, bodies->count, sizeof *sorted);
    memcpy(sorted, bodies->position.along[axis], bodies->count * sizeof *sorted);
    qsort(sorted, bodies->count, sizeof *sorted, ascending);
    range =
        (struct range){sorted[bodies->count / 40], sorted[bodies->count - 1 - bodies->count / 40]};
    free(sorted);
    return range;
}

static void draw_orbit(const struct panel *panel, const struct track *orbits, int orbit)
{
    const double *last = NULL;
    open_path(panel->file, COLOURS[orbit], 1.2);
    for (int s = 0; s < orbits->count; s++) {
        const double *point = track_sample(orbits, s) + 1 + 2 * orbit;
        add_point(panel, point,
                  last && shows(panel, last) &&
                      hypot(pixel_x(panel, point[0]) - pixel_x(panel, last[0]),
                            pixel_y(panel, point[1]) - pixel_y(panel, last[1])) < LONGEST_SEGMENT);
        last = point;
    }
    close_path(panel->file);
    open_path(panel->file, COLOURS[orbit], 7);
    add_point(panel, track_sample(orbits, orbits->count - 1) + 1 + 2 * orbit, false);
    close_path(panel->file);
}

static void draw_orbits(FILE *file, const struct run *run)
{
    const struct bodies *bodies = &run->bodies;
    struct range x = range_along(run, 0), y = range_along(run, 1);
    double length = MAX(x.high - x.low, y.high - y.low);
    struct panel panel = {file, LEFT, around(x, length), around(y, length)};
    draw_axes(&panel, "Orbits: y against x", "x");
    open_path(file, 0x999999, 1.6);
    for (int i = 0; i < bodies->count; i += (bodies->count - 1) / MOST_DOTS + 1)
        add_point(&panel, (double[]){bodies->position.along[0][i], bodies->position.along[1][i]},
                  false);
    close_path(file);
    const char *id = bodies->ids;
    for (int orbit = 0; orbit < run->orbits.width / 2; orbit++, id = next_id(id)) {
        char name[24];
        if (same_text(id, "-1")) /* as NBabel calls every body */
            snprintf(name, sizeof name, "row %d", orbit + 1);
        else
            snprintf(name, sizeof name, "%s", id);
        draw_orbit(&panel, &run->orbits, orbit);
        svg_text(file, LEFT + orbit * (WIDTH - LEFT - RIGHT) / MOST_ORBITS, HEIGHT - 20,
                 &(struct svg_style){12, COLOURS[orbit], "start", "bold"}, name);
    }
}

static double energy_error(const struct run *run, int sample)
{
    double change = track_sample(&run->energies, sample)[1] - run->energy_start;
    return run->energy_start ? change / fabs(run->energy_start) : change;
}

static void draw_energy(FILE *file, const struct run *run)
{
    struct range errors = {0, 0}, times = {0, run->time};
    for (int s = 0; s < run->energies.count; s++)
        include(&errors, energy_error(run, s));
    struct panel panel = {file, 2 * LEFT + SIDE + RIGHT, around(times, run->time),
                          around(errors, errors.high - errors.low)};
    draw_axes(&panel, run->energy_start ? "Energy: (E - E0) / |E0|" : "Energy", "time");
    open_path(file, COLOURS[0], 1.5);
    for (int s = 0; s < run->energies.count; s++)
        add_point(&panel, (double[]){track_sample(&run->energies, s)[0], energy_error(run, s)},
                  s > 0);
    close_path(file);
}

bool plot_write(const char *path, const struct run *run, const char *title,
                struct yoke_status *status)
{
    struct output output;
    if (!output_open(&output, path, status))
        return false;
    svg_open(output.file, WIDTH, HEIGHT, title);
    svg_text(output.file, LEFT, 28, &TITLE, title);
    draw_orbits(output.file, run);
    draw_energy(output.file, run);
    svg_close(output.file);
    return output_close(&output, status);
}
