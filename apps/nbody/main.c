/* `yoke nbody` */
#include "nbody/job.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>

struct summary {
    const struct run *run;
    int64_t steps, body_steps;
    double energy_end, energy_error; /* the second is relative, and NaN if E started at 0 */
};

static struct summary summarise(struct job *job)
{
    struct run *run = &job->run;
    struct summary summary = {.run = run, .steps = run->step + (job->last_dt > 0)};
    summary.energy_end = summary.steps ? gravity_energy(&run->gravity) : run->energy_start;
    summary.energy_error = run->energy_start
                               ? (summary.energy_end - run->energy_start) / fabs(run->energy_start)
                               : NAN;
    if (run->model.method != HERMITE) {
        summary.body_steps = summary.steps * run->bodies.count;
        return summary;
    }
    summary.steps = run->hermite.blocks;
    for (int i = 0; i < run->bodies.count; i++)
        summary.body_steps += run->hermite.steps[i];
    return summary;
}

static void print_json(const struct summary *summary)
{
    const struct run *run = summary->run;
    json_t *root = json_pack(
        "{si ss si sf sf sI sI so? so? so? sb so*}", "format", 1, "method",
        METHOD_NAMES[run->model.method], "bodies", run->bodies.count, "time", run->time, "dt",
        run->model.dt, "steps", (json_int_t)summary->steps, "body_steps",
        (json_int_t)summary->body_steps, "energy_start", json_real(run->energy_start), "energy_end",
        json_real(summary->energy_end), "energy_error", json_real(summary->energy_error),
        "energy_is_exact", gravity_energy_is_exact(&run->gravity), "busiest_tenth",
        run->model.method == HERMITE ? json_real(hermite_busiest_share(&run->hermite)) : NULL);
    json_dumpf(root, stdout, JSON_INDENT(2));
    putchar('\n');
    json_decref(root);
}

static void print_text(const struct summary *summary)
{
    const struct run *run = summary->run;
    printf("bodies  %d\nmethod  %s\ntime    %.9g\nsteps   %ld", run->bodies.count,
           METHOD_NAMES[run->model.method], run->time, (long)summary->steps);
    if (run->model.method == HERMITE && summary->steps)
        printf(" blocks, with %ld bodies' steps; the busiest tenth took %.0f%%",
               (long)summary->body_steps, 100 * hermite_busiest_share(&run->hermite));
    printf("\nenergy  %.12g at the start, %.12g at the end%s\n", run->energy_start,
           summary->energy_end, gravity_energy_is_exact(&run->gravity) ? "" : ", by the tree");
    if (!isnan(summary->energy_error))
        printf("dE/|E|  %.3g\n", summary->energy_error);
}

static int carry_out(struct job *job, struct yoke_status *status)
{
    if (!job_load(job, status))
        return EXIT_FAILURE;
    if (!job_plan(job, status))
        return EXIT_MISUSE;
    if (!job_run(job, status))
        return EXIT_FAILURE;
    struct summary summary = summarise(job);
    (job->request->json ? print_json : print_text)(&summary);
    return fflush(stdout) == 0 || status_fail(status, "cannot write the summary") ? EXIT_SUCCESS
                                                                                  : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    struct arena arena = {0};
    struct request request;
    int outcome = request_read(&arena, &request, argc, argv);
    if (outcome == FLAGS_READ) {
        struct job job = {.arena = &arena, .request = &request};
        struct yoke_status status;
        if ((outcome = carry_out(&job, &status)))
            say("%s", status.message);
        run_free(&job.run);
    }
    arena_free(&arena);
    return outcome;
}
