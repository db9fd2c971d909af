#include "nbody/formats.h"

#include "common/output.h"

#include <errno.h>

enum format format_of(const char *path)
{
    static const struct {
        const char *extension;
        enum format format;
    } KNOWN[] = {
        {".txt", NBABEL}, {".csv", CSV}, {".tipsy", TIPSY}, {".std", TIPSY}, {".svg", SVG}};
    for (int i = 0; i < COUNT(KNOWN); i++)
        if (has_extension(path, KNOWN[i].extension))
            return KNOWN[i].format;
    return NO_FORMAT;
}

bool blame_input(const char *name, struct yoke_status *status)
{
    struct yoke_status cause = *status;
    return status_fail(status, "cannot read '%.150s': %s", name, cause.message);
}

bool rows_read(const char *path, bool is_softened, struct rows *rows, struct yoke_status *status)
{
    bool is_named = !same_text(path, "-");
    FILE *file = is_named ? fopen(path, "rbe") : stdin;
    if (!file)
        return status_fail(status, "cannot read '%.300s': %s", path, strerror(errno));
    bool ok = is_tipsy(file) ? tipsy_read(file, rows, status) || blame_input(path, status)
                             : table_read(file, path, rows, status);
    if (is_named)
        fclose(file);
    return ok && (is_softened || rows_are_apart(rows, status) || blame_input(path, status));
}

bool bodies_write(const char *path, const struct bodies *bodies, double time, double softening,
                  struct yoke_status *status)
{
    enum format format = format_of(path);
    struct output output;
    struct yoke_status cause;
    if (format == TIPSY && !tipsy_can_hold(bodies, &cause))
        return status_fail(status, "cannot write '%.150s': %s", path, cause.message);
    if (!output_open(&output, path, status))
        return false;
    if (format == TIPSY)
        tipsy_write(output.file, bodies, time, softening);
    else
        table_write(output.file, format, bodies);
    return output_close(&output, status);
}
