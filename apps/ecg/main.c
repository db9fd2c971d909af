/* `yoke ecg`: reads the flags, runs the model, and writes what was asked for. */
#include "ecg/geometry.h"
#include "ecg/result.h"

#include <errno.h>
#include <stdlib.h>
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

/* How far a dipole is spread, in cells. */
static const double BLUR = 0.5;

struct request {
    text_list cases, outs;
    struct geometry geometry;
    double spacing;
    long duration, map_every;
    bool json, print_case;
    enum need need;
};

static int read_request(struct arena *arena, int argc, char **argv, struct request *request)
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

/* Finds what is wrong with the command line as a whole. */
static bool check_request(struct request *request, struct yoke_status *status)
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

static const char *case_name(struct arena *arena, const struct request *request)
{
    const char *name = geometry_is_given(&request->geometry) ? "own geometry" : NULL;
    for (int i = 0; i < request->cases.count; i++)
        name = name ? arena_format(arena, "%s + %s", name, request->cases.items[i])
                    : request->cases.items[i];
    return name ? name : "normal";
}

static bool settle_case(const struct request *request, struct settings *settings,
                        struct yoke_status *status)
{
    *settings = NORMAL_CASE;
    for (int i = 0; i < request->cases.count; i++)
        if (!settings_apply(settings, request->cases.items[i], status))
            return false;
    settings->duration = request->duration ? request->duration : round(settings->duration);
    return true;
}

static bool simulate(const struct request *request, struct model *model, struct result *result,
                     struct yoke_status *status)
{
    struct arena *arena = result->arena;
    const struct settings *settings = &model->settings;
    bool is_own = geometry_is_given(&request->geometry);
    if (is_own && !geometry_load(arena, request->geometry, request->spacing, model, status))
        return false;
    if (!is_own) {
        model->body = body_build(arena, settings);
        heart_grow_muscle(arena, &model->heart, settings, request->spacing);
        heart_wire(arena, &model->heart, settings);
    }
    if ((request->need && !maps_plan(&model->body, (int)settings->duration, request->map_every,
                                     request->need == NEEDS_ALL_MAPS, &result->maps, status)) ||
        !conductor_build(arena, &model->body, BLUR * request->spacing, &model->conductor, status) ||
        (!is_own && !excite(arena, &model->heart, settings, &model->activity, status)))
        return false;
    model->faces = heart_faces(arena, &model->heart);
    result->record = record_leads(arena, model);
    result->measures =
        measure(arena, &result->record, is_own ? NAN : settings->tissues[SINUS_NODE].rate);
    if (request->need)
        maps_compute(arena, model, &result->maps);
    if (request->need == NEEDS_ALL_MAPS)
        result->activation = maps_activation(arena, model);
    return true;
}

static bool run(struct arena *arena, const struct request *request, struct yoke_status *status)
{
    struct model model = {0};
    struct result result = {.arena = arena, .name = case_name(arena, request), .model = &model};
    if (!settle_case(request, &model.settings, status))
        return false;
    if (request->print_case) {
        settings_print(&model.settings, stdout);
        return true;
    }
    for (int i = 0; i < request->outs.count; i++)
        if (!result_probe(arena, request->outs.items[i], status))
            return false;
    if (!simulate(request, &model, &result, status))
        return false;
    for (int i = 0; i < request->outs.count; i++)
        if (!result_write(&result, request->outs.items[i], status))
            return false;
    (request->json ? print_summary_json : print_summary)(&result);
    return true;
}

static int run_request(struct arena *arena, struct request *request)
{
    struct yoke_status status;
    bool is_sound = check_request(request, &status);
    if (is_sound && run(arena, request, &status) &&
        (fflush(stdout) == 0 || status_fail(&status, "cannot print: %s", strerror(errno))))
        return EXIT_SUCCESS;
    say("%s", status.message);
    return is_sound ? EXIT_FAILURE : EXIT_MISUSE;
}

int main(int argc, char **argv)
{
    struct arena arena = {0};
    struct request request;
    int code = read_request(&arena, argc, argv, &request);
    if (code == FLAGS_READ)
        code = run_request(&arena, &request);
    arena_free(&arena);
    return code;
}
