/* `yoke ecg`: runs the model, and writes what was asked for. */
#include "ecg/request.h"

#include <errno.h>
#include <stdlib.h>

/* How far a dipole is spread, in cells. */
static const double BLUR = 0.5;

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
    struct result result = {
        .arena = arena, .name = request_case_name(arena, request), .model = &model};
    if (!request_settings(request, &model.settings, status))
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
    bool is_sound = request_check(request, &status);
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
    int code = request_read(&arena, argc, argv, &request);
    if (code == FLAGS_READ)
        code = run_request(&arena, &request);
    arena_free(&arena);
    return code;
}
