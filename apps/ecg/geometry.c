#include "ecg/geometry.h"

#include "ecg/readers.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>

/* A surface whose longest side is under the first is in metres. A torso whose longest side is
 * between the two could be in any unit. */
static const double MOST_METRES = 3, LEAST_TORSO_MM = 150;

static const double LATEST_TIME = 60000;

bool geometry_is_given(const struct geometry *geometry)
{
    return geometry->folder || geometry->torso || geometry->heart || geometry->electrodes ||
           geometry->activation || geometry->recovery || geometry->lungs.count ||
           geometry->cavities.count;
}

struct folder {
    struct arena *arena;
    const char *path;
    text_list names;
};

static text_list files_like(const struct folder *folder, const char *pattern)
{
    text_list paths = {0};
    for (int i = 0; i < folder->names.count; i++)
        if (fnmatch(pattern, folder->names.items[i], FNM_CASEFOLD | FNM_EXTMATCH | FNM_PERIOD) == 0)
            PUSH(folder->arena, paths,
                 arena_format(folder->arena, "%s/%s", folder->path, folder->names.items[i]));
    return paths;
}

static bool find_one(const struct folder *folder, const char *pattern, const char *flag,
                     const char **path, struct yoke_status *status)
{
    text_list paths = *path ? (text_list){0} : files_like(folder, pattern);
    if (paths.count > 1)
        return status_fail(status, "both '%.150s' and '%.150s' could be meant; choose with --%s",
                           paths.items[0], paths.items[1], flag);
    *path = paths.count ? paths.items[0] : *path;
    return true;
}

static bool look_in_folder(struct arena *arena, struct geometry *files, struct yoke_status *status)
{
    struct folder folder = {.arena = arena, .path = files->folder};
    struct dirent **entries;
    int count = scandir(folder.path, &entries, NULL, alphasort);
    if (count < 0)
        return status_fail(status, "cannot read '%.150s': %s", folder.path, strerror(errno));
    for (int i = 0; i < count; i++) {
        PUSH(arena, folder.names, arena_format(arena, "%s", entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    if (!files->lungs.count)
        files->lungs = files_like(&folder, "*lung*.tri");
    if (!files->cavities.count)
        files->cavities = files_like(&folder, "*cav*.tri");
    return find_one(&folder, "@(thorax|torso).tri", "torso", &files->torso, status) &&
           find_one(&folder, "@(heart|ventricle*).tri", "heart", &files->heart, status) &&
           find_one(&folder, "electrodes.*", "electrodes", &files->electrodes, status) &&
           find_one(&folder, "@(depol.*|*.dep)", "activation", &files->activation, status) &&
           find_one(&folder, "@(repol.*|*.rep)", "recovery", &files->recovery, status);
}

static bool is_complete(const struct geometry *files, struct yoke_status *status)
{
    const char *missing = !files->torso        ? "--torso, or thorax.tri"
                          : !files->heart      ? "--heart, or heart.tri"
                          : !files->electrodes ? "--electrodes, or electrodes.tsv"
                          : !files->activation ? "--activation, or depol.txt"
                                               : NULL;
    return !missing ||
           status_fail(status, "your own geometry needs %s in --geometry's folder", missing);
}

static double longest_side(const struct surface *surface)
{
    struct bounds bounds = surface_bounds(surface);
    struct vec sides = minus(bounds.high, bounds.low);
    return fmax(sides.x, fmax(sides.y, sides.z));
}

/* Rounding to a nanometre leaves the same bits whatever the file's unit was. */
static bool load_surface(struct arena *arena, const char *path, enum units units,
                         struct surface *surface, double *scale, struct yoke_status *status)
{
    if (!read_surface(arena, path, surface, status))
        return false;
    if (units == GUESS_UNITS)
        units = longest_side(surface) < MOST_METRES ? METRES : MILLIMETRES;
    *scale = units == METRES ? 1000 : units == CENTIMETRES ? 10 : 1;
    for (int i = 0; i < surface->nodes.count; i++) {
        struct vec fine = times(*scale * 1e6, surface->nodes.items[i]);
        surface->nodes.items[i] = times(1e-6, vec(round(fine.x), round(fine.y), round(fine.z)));
    }
    return surface_volume(surface) > 1e-6 * pow(longest_side(surface), 3) ||
           status_fail(status, "the surface in '%.150s' is flat", path);
}

static bool load_organ(struct arena *arena, const char *path, enum units units,
                       const struct surface *torso, struct surface *organ,
                       struct yoke_status *status)
{
    if (!load_surface(arena, path, units, organ, &(double){0}, status))
        return false;
    for (int node = 0; node < organ->nodes.count; node++)
        if (!surface_encloses(torso, organ->nodes.items[node]))
            return status_fail(status, "node %d of '%.150s' is outside the torso in '%.150s'",
                               node + 1, path, torso->name);
    return true;
}

static bool is_new(const struct body *body, const struct surface *organ, struct yoke_status *status)
{
    for (int i = 0; i < body->boundaries.count; i++) {
        const struct surface *other = &body->boundaries.items[i].surface;
        if (other->nodes.count == organ->nodes.count &&
            distance(other->nodes.items[0], organ->nodes.items[0]) == 0 &&
            surface_volume(other) == surface_volume(organ))
            return status_fail(status, "'%.150s' and '%.150s' hold the same surface", other->name,
                               organ->name);
    }
    return true;
}

static bool add_organs(struct arena *arena, text_list paths, enum units units, double conductivity,
                       struct body *body, struct yoke_status *status)
{
    for (int i = 0; i < paths.count; i++) {
        struct surface organ, torso = body->boundaries.items[0].surface;
        if (!load_organ(arena, paths.items[i], units, &torso, &organ, status) ||
            !is_new(body, &organ, status))
            return false;
        body_add(arena, body, organ, conductivity);
    }
    return true;
}

static bool load_body(struct arena *arena, const struct geometry *files, struct model *model,
                      struct yoke_status *status)
{
    struct body *body = &model->body;
    struct surface torso;
    double scale;
    if (!load_surface(arena, files->torso, files->units, &torso, &scale, status))
        return false;
    if (files->units == GUESS_UNITS && scale == 1 && longest_side(&torso) < LEAST_TORSO_MM)
        return status_fail(status,
                           "the torso in '%.150s' is %g long, which is no person's in metres or "
                           "millimetres; give --units m, cm or mm",
                           files->torso, longest_side(&torso));
    PUSH(arena, body->boundaries, {torso, 1});
    return read_electrodes(files->electrodes, &torso, scale, body->electrodes, status) &&
           add_organs(arena, files->lungs, files->units, model->settings.body.lungs, body,
                      status) &&
           add_organs(arena, files->cavities, files->units, model->settings.body.blood, body,
                      status) &&
           load_organ(arena, files->heart, files->units, &torso, &body->heart, status);
}

static bool check_times(const struct geometry *files, int count, const double *activation,
                        const double *recovery, struct yoke_status *status)
{
    double earliest = INFINITY, latest = 0;
    for (int node = 0; node < count; node++) {
        if (activation[node] < 0 || activation[node] > LATEST_TIME)
            return status_fail(status, "node %d in '%.150s' fires at %g; use 0 to %g ms", node + 1,
                               files->activation, activation[node], LATEST_TIME);
        earliest = fmin(earliest, activation[node]);
        latest = fmax(latest, activation[node]);
    }
    if (latest > earliest && latest < 2)
        return status_fail(status, "the times in '%.150s' end at %g, as if in seconds; use ms",
                           files->activation, latest);
    for (int node = 0; recovery && node < count; node++)
        if (recovery[node] < activation[node] + 10 || recovery[node] > activation[node] + 2000)
            return status_fail(status,
                               "node %d in '%.150s' recovers at %g ms, which is not from 10 to "
                               "2000 ms after it fires, at %g",
                               node + 1, files->recovery, recovery[node], activation[node]);
    return true;
}

bool geometry_load(struct arena *arena, struct geometry files, double spacing, struct model *model,
                   struct yoke_status *status)
{
    if ((files.folder && !look_in_folder(arena, &files, status)) || !is_complete(&files, status) ||
        !load_body(arena, &files, model, status))
        return false;
    int count = model->body.heart.nodes.count;
    double *activation = NEW_ARRAY(arena, double, count);
    double *recovery = files.recovery ? NEW_ARRAY(arena, double, count) : NULL;
    return read_times(files.activation, count, activation, status) &&
           (!recovery || read_times(files.recovery, count, recovery, status)) &&
           check_times(&files, count, activation, recovery, status) &&
           fill_heart(arena, activation, recovery, spacing, model, status);
}
