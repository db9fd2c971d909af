#include "ecg/request.h"

#include <unistd.h>

static const char HELP[] =
    "usage: yoke ecg [--case NAME] [--out FILE]... [--json]\n"
    "\n"
    "Simulates a heart cell by cell, and the ECG that it gives through the body.\n"
    "\n"
    "  --case NAME        " CASE_NAMES ", or a\n"
    "                     settings file; given again, each changes the one before\n"
    "  --print-case       print the case as a settings file, and stop\n"
    "  --out FILE         write the 12 leads as .csv, .edf, .hea (WFDB) or .svg; maps of the "
    "torso\n"
    "                     and the heart as .vtk, one file a map if the name has ###; or the\n"
    "                     torso's as a matrix, .txt\n"
    "  --json             print the summary as JSON\n"
    "  --duration MS      the length of the record (1000, or the case's own)\n"
    "  --spacing MM       the size of a cell (1.5)\n"
    "  --map-every MS     the time from map to map (1)\n"
    "\n"
    "Your own geometry, in ECGSIM's formats:\n"
    "  --geometry FOLDER  takes thorax.tri, heart.tri, *lung*.tri, *cav*.tri, electrodes.*,\n"
    "                     depol.* or *.dep, and repol.* or *.rep; or name each file:\n"
    "  --torso FILE, --heart FILE, --lung FILE, --cavity FILE\n"
    "  --electrodes FILE, --activation FILE, --recovery FILE\n"
    "  --units m|cm|mm    of the surfaces; by default each one's size tells m from mm\n"
    "\n" LAUNCH_FLAGS_HELP;

int request_read(struct arena *arena, int argc, char **argv, struct request *request)
{
    static const char *const units[] = {"auto", "m", "cm", "mm", NULL};
    *request = (struct request){.spacing = 1.5, .map_every = 1};
    struct geometry *geometry = &request->geometry;
    const struct flag flags[] = {
        {"case", .texts = &request->cases},
        {"print-case", .on = &request->print_case},
        {"out", .texts = &request->outs},
        {"json", .on = &request->json},
        {"duration", .whole = &request->duration, .least = 10, .most = 60000},
        {"spacing", .real = &request->spacing, .least = 0.5, .most = 4},
        {"map-every", .whole = &request->map_every, .least = 1, .most = 1000},
        {"geometry", .text = &geometry->folder},
        {"torso", .text = &geometry->torso},
        {"heart", .text = &geometry->heart},
        {"lung", .texts = &geometry->lungs},
        {"cavity", .texts = &geometry->cavities},
        {"electrodes", .text = &geometry->electrodes},
        {"activation", .text = &geometry->activation},
        {"recovery", .text = &geometry->recovery},
        {"units", .choice = &geometry->units, .choices = units},
        {0}};
    return flags_read(arena, &(struct usage){"ecg", HELP, flags, NULL}, argc, argv);
}

bool request_check(struct request *request, struct yoke_status *status)
{
    for (int i = 0; i < request->outs.count; i++)
        if (!result_knows(request->outs.items[i], &request->need, status))
            return false;
    for (int i = 0; i < request->cases.count; i++) {
        const char *name = request->cases.items[i];
        if (case_text(name) && geometry_is_given(&request->geometry))
            return status_fail(status,
                               "--case %s is of the built-in heart; with your own geometry, the "
                               "activation times make the case",
                               name);
        if (!case_text(name) && !strpbrk(name, "./") && access(name, F_OK) != 0)
            return status_fail(
                status, "--case cannot be '%.100s'; use " CASE_NAMES ", or a settings file", name);
    }
    return true;
}

const char *request_case_name(struct arena *arena, const struct request *request)
{
    const char *name = geometry_is_given(&request->geometry) ? "own geometry" : NULL;
    for (int i = 0; i < request->cases.count; i++)
        name = name ? arena_format(arena, "%s + %s", name, request->cases.items[i])
                    : request->cases.items[i];
    return name ? name : "normal";
}

bool request_settings(const struct request *request, struct settings *settings,
                      struct yoke_status *status)
{
    *settings = NORMAL_CASE;
    for (int i = 0; i < request->cases.count; i++)
        if (!settings_apply(settings, request->cases.items[i], status))
            return false;
    settings->duration = request->duration ? request->duration : round(settings->duration);
    return true;
}
