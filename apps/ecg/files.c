/* Chooses each output's format by its extension. */
#include "ecg/result.h"

#include "base/common.h"
#include "common/output.h"

#include <ctype.h>

static bool write_with(void (*write)(const struct result *, FILE *), const struct result *result,
                       const char *path, struct yoke_status *status)
{
    struct output output;
    if (!output_open(&output, path, status))
        return false;
    write(result, output.file);
    return output_close(&output, status);
}

static void write_all_maps(const struct result *result, FILE *file)
{
    write_vtk(result, 0, result->maps.count, file);
}

/* The path with its last run of # replaced by the time, or null if its file's name has none. */
static const char *path_at(struct arena *arena, const char *path, int time)
{
    const char *last = strrchr(basename(path), '#'), *first = last;
    if (!last)
        return NULL;
    while (first > path && first[-1] == '#')
        first--;
    return arena_format(arena, "%.*s%0*d%s", (int)(first - path), path, (int)(last - first) + 1,
                        time, last + 1);
}

static bool write_maps(const struct result *result, const char *path, struct yoke_status *status)
{
    if (!path_at(result->arena, path, 0))
        return write_with(write_all_maps, result, path, status);
    for (int map = 0; map < result->maps.count; map++) {
        struct output output;
        if (!output_open(&output, path_at(result->arena, path, map * result->maps.interval),
                         status))
            return false;
        write_vtk(result, map, map + 1, output.file);
        if (!output_close(&output, status))
            return false;
    }
    return true;
}

static const struct format {
    const char *extension;
    enum need need;
    void (*print)(const struct result *, FILE *); /* or else the next */
    bool (*write)(const struct result *, const char *, struct yoke_status *);
} FORMATS[] = {
    {".csv", NEEDS_LEADS, write_csv, NULL},         {".svg", NEEDS_LEADS, write_svg, NULL},
    {".edf", NEEDS_LEADS, NULL, write_edf},         {".hea", NEEDS_LEADS, NULL, write_wfdb},
    {".dat", NEEDS_LEADS, NULL, write_wfdb},        {".vtk", NEEDS_ALL_MAPS, NULL, write_maps},
    {".txt", NEEDS_TORSO_MAPS, write_matrix, NULL},
};

static const struct format *format_of(const char *path)
{
    for (int i = 0; i < COUNT(FORMATS); i++)
        if (has_extension(path, FORMATS[i].extension))
            return &FORMATS[i];
    return NULL;
}

static bool is_record_name(const char *file_name)
{
    int letters = (int)(strlen(file_name) - strlen(".hea"));
    for (int i = 0; i < letters; i++)
        if (!isalnum((unsigned char)file_name[i]) && !strchr("_-", file_name[i]))
            return false;
    return letters;
}

bool result_knows(const char *path, enum need *need, struct yoke_status *status)
{
    const struct format *format = format_of(path);
    if (!format)
        return status_fail(status,
                           "--out cannot tell a format from '%.150s'; end it in .csv, .edf, .hea "
                           "(WFDB), .svg, .vtk or .txt",
                           path);
    *need = MAX(*need, format->need);
    return format->write != write_wfdb || is_record_name(basename(path)) ||
           status_fail(status,
                       "'%.150s' is no name for a WFDB record; use letters, digits, - and _",
                       basename(path));
}

bool result_probe(struct arena *arena, const char *path, struct yoke_status *status)
{
    const char *first = format_of(path)->write == write_maps ? path_at(arena, path, 0) : NULL;
    return output_probe(first ? first : path, status);
}

bool result_write(const struct result *result, const char *path, struct yoke_status *status)
{
    const struct format *format = format_of(path);
    return format->print ? write_with(format->print, result, path, status)
                         : format->write(result, path, status);
}
