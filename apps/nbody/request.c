#include "nbody/request.h"

#include "nbody/formats.h"

#include <math.h>

static const char HELP[] =
    "usage: yoke nbody INPUT [OPTIONS]\n"
    "       yoke nbody --plummer N [OPTIONS]\n"
    "\n"
    "Follows bodies under their own gravity. INPUT is NBabel's text (id m x y z vx vy vz), CSV "
    "whose\n"
    "header names those columns, a Tipsy file or a checkpoint; '-' reads text from a pipe.\n"
    "\n"
    "  --plummer N        start from a Plummer sphere of N equal masses\n"
    "  --seed N           which such sphere (1)\n"
    "  --method NAME      direct or tree, which take leapfrog steps, or hermite (direct)\n"
    "  --dt X             the step (0.001); for hermite, the longest step (0.0625)\n"
    "  --until T          the time to stop at (1); 0 only converts the input\n"
    "  --softening E      Plummer's softening length (0)\n"
    "  --theta X          the tree's opening angle, at most 1 (0.5)\n"
    "  --eta X            the accuracy of hermite's steps; smaller is finer (0.01)\n"
    "  --G X              the constant of gravity (1)\n"
    "  --out FILE         the bodies at the end as .txt (NBabel), .csv or .tipsy, or a plot of\n"
    "                     orbits and energy as .svg; may be repeated\n"
    "  --snapshots FILE   also write the bodies on the way, with the step in the file's name\n"
    "  --every T          the time between snapshots\n"
    "  --checkpoint FILE  keep the run there; after a kill, the same command goes on from it\n"
    "  --checkpoint-every SECONDS  how often (60)\n"
    "  --json             print the summary as JSON\n" LAUNCH_FLAGS_HELP;

const char *const METHOD_NAMES[METHODS + 1] = {"direct", "tree", "hermite"};

static const struct model DEFAULTS = {DIRECT, 0.001, 0, 0.5, 0.01, 1};
static const double HERMITE_DT = 0.0625, SHORTEST = 1e-30, LONGEST = 1e30;

static bool is_consistent(const struct request *request, const text_list *inputs,
                          struct yoke_status *status)
{
    if (inputs->count + (request->plummer > 0) != 1)
        return status_fail(status,
                           "nbody needs one input, or --plummer N; see 'yoke nbody --help'");
    for (int i = 0; i < request->outputs.count; i++)
        if (format_of(request->outputs.items[i]) == NO_FORMAT)
            return status_fail(status,
                               "--out cannot be '%.300s'; end it in .txt, .csv, .tipsy or .svg",
                               request->outputs.items[i]);
    if (request->snapshots && format_of(request->snapshots) >= SVG)
        return status_fail(status, "--snapshots cannot be '%.300s'; end it in .txt, .csv or .tipsy",
                           request->snapshots);
    if (!request->snapshots != !!isnan(request->every))
        return status_fail(status, "--snapshots FILE and --every T go together");
    for (int i = 0; request->checkpoint && i < request->outputs.count; i++)
        if (same_text(request->checkpoint, request->outputs.items[i]))
            return status_fail(status, "--out and --checkpoint need different files");
    return true;
}

int request_read(struct arena *arena, struct request *request, int argc, char **argv)
{
    *request = (struct request){.seed = 1,
                                .model = {METHODS, NAN, NAN, NAN, NAN, NAN},
                                .until = NAN,
                                .every = NAN,
                                .checkpoint_every_s = 60};
    struct model *model = &request->model;
    int method = METHODS;
    text_list inputs = {0};
    const struct flag flags[] = {
        {"plummer", .whole = &request->plummer, .least = 1, .most = MOST_BODIES},
        {"seed", .whole = &request->seed, .most = UINT32_MAX},
        {"method", .choice = &method, .choices = METHOD_NAMES},
        {"dt", .real = &model->dt, .least = SHORTEST, .most = LONGEST},
        {"until", .real = &request->until, .most = LONGEST},
        {"softening", .real = &model->softening, .most = LONGEST},
        {"theta", .real = &model->theta, .most = 1},
        {"eta", .real = &model->eta, .least = 1e-6, .most = 1},
        {"G", .real = &model->gravity, .least = 1 / LARGEST_VALUE, .most = LONGEST},
        {"out", .texts = &request->outputs},
        {"snapshots", .text = &request->snapshots},
        {"every", .real = &request->every, .least = SHORTEST, .most = LONGEST},
        {"checkpoint", .text = &request->checkpoint},
        {"checkpoint-every", .real = &request->checkpoint_every_s, .most = 1e9},
        {"json", .on = &request->json},
        {0}};
    int outcome = flags_read(arena, &(struct usage){"nbody", HELP, flags, &inputs}, argc, argv);
    struct yoke_status status;
    model->method = method;
    request->input = inputs.count ? inputs.items[0] : NULL;
    if (outcome != FLAGS_READ || is_consistent(request, &inputs, &status))
        return outcome;
    say("%s", status.message);
    return EXIT_MISUSE;
}

static double given_or(double given, double fallback)
{
    return isnan(given) ? fallback : given;
}

struct model request_model(const struct request *request)
{
    const struct model *given = &request->model;
    enum method method = given->method == METHODS ? DEFAULTS.method : given->method;
    double dt = method == HERMITE ? HERMITE_DT : DEFAULTS.dt;

    /* Snapshots fall on whole steps. */
    double steps = request->every / dt;
    if (request->snapshots && fabs(steps - round(steps)) > 1e-9 * steps)
        dt = request->every / ceil(steps);
    return (struct model){method,
                          given_or(given->dt, dt),
                          given_or(given->softening, DEFAULTS.softening),
                          given_or(given->theta, DEFAULTS.theta),
                          given_or(given->eta, DEFAULTS.eta),
                          given_or(given->gravity, DEFAULTS.gravity)};
}

static bool differs(double wanted, double actual)
{
    return given_or(wanted, actual) != actual;
}

const char *model_conflict(const struct model *wanted, const struct model *actual)
{
    return wanted->method != METHODS && wanted->method != actual->method ? "--method"
           : differs(wanted->dt, actual->dt)                             ? "--dt"
           : differs(wanted->softening, actual->softening)               ? "--softening"
           : differs(wanted->theta, actual->theta)                       ? "--theta"
           : differs(wanted->eta, actual->eta)                           ? "--eta"
           : differs(wanted->gravity, actual->gravity)                   ? "--G"
                                                                         : NULL;
}
