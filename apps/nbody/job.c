#include "nbody/job.h"

#include "base/clock.h"
#include "common/output.h"
#include "nbody/checkpoint.h"
#include "nbody/formats.h"
#include "nbody/plot.h"

#include <math.h>
#include <sys/stat.h>

static const double DEFAULT_UNTIL = 1, MOST_STEPS = 1e15;

static bool load_bodies(struct arena *arena, const struct request *request,
                        const struct model *model, struct bodies *bodies,
                        struct yoke_status *status)
{
    struct rows rows = {0};
    if (!request->input)
        plummer_rows((int)request->plummer, request->seed, model->gravity, &rows);
    bool ok = !request->input || rows_read(request->input, model->softening > 0, &rows, status);
    if (ok)
        *bodies = bodies_from_rows(arena, &rows);
    rows_free(&rows);
    return ok;
}

/* The checkpoint's file is never overwritten by another run's. */
static bool resume(struct job *job, const struct model *model, uint64_t origin,
                   struct yoke_status *status)
{
    const char *path = job->request->checkpoint;
    if (!is_checkpoint(path))
        return status_fail(
            status, "'%.300s' exists and is no checkpoint; remove it, or name another", path);
    if (!checkpoint_read(job->arena, path, &job->run, status))
        return false;
    const char *conflict = model_conflict(model, &job->run.model);
    if (conflict || origin != job->run.origin)
        return status_fail(status, "'%.300s' holds a run with %s %s; remove it, or name another",
                           path, conflict ? "another" : "other", conflict ? conflict : "bodies");
    return job->is_resumed = true;
}

bool job_load(struct job *job, struct yoke_status *status)
{
    const struct request *request = job->request;
    struct run *run = &job->run;
    struct stat about;
    bool resumes = request->checkpoint && stat(request->checkpoint, &about) == 0 && about.st_size;
    if (request->input && is_checkpoint(request->input)) {
        job->is_resumed = checkpoint_read(job->arena, request->input, run, status);
        if (!job->is_resumed)
            return false;
    } else {
        run->model = request_model(request);
        run->until = DEFAULT_UNTIL;
        if (!load_bodies(job->arena, request, &run->model, &run->bodies, status))
            return false;
        run->origin = origin_of(&run->bodies);
        run_prepare(job->arena, run);
    }
    if (!resumes)
        return true;
    struct run first = *run;
    run_free(run);
    *run = (struct run){0};
    return resume(job, &first.model, first.origin, status);
}

/* Returns whether `time` is a whole number of steps, but for the rounding of what was typed. */
static bool count_steps(double time, double dt, int64_t *whole)
{
    double steps = MIN(time / dt, MOST_STEPS);
    bool is_whole = fabs(steps - round(steps)) <= MIN(1e-9 * steps, 0.1);
    *whole = (int64_t)(is_whole ? round(steps) : floor(steps));
    return is_whole;
}

bool job_plan(struct job *job, struct yoke_status *status)
{
    const struct request *request = job->request;
    struct run *run = &job->run;
    double dt = run->model.dt;
    const char *conflict = model_conflict(&request->model, &run->model);
    if (conflict)
        return status_fail(status,
                           "the checkpoint has another %s; to change that, write its bodies with "
                           "--out, and start from those",
                           conflict);
    if (!isnan(request->until))
        run->until = request->until;
    if (!(run->until / dt < MOST_STEPS))
        return status_fail(status, "--until %g with --dt %g is beyond the limit of %g steps",
                           run->until, dt, MOST_STEPS);
    if (!count_steps(run->until, dt, &job->whole_steps))
        job->last_dt = run->until - (double)job->whole_steps * dt;
    if (job->whole_steps < run->step)
        return status_fail(status, "the checkpoint is at t = %.9g, which is past --until %.9g",
                           run->time, run->until);
    if (request->snapshots && !count_steps(request->every, dt, &job->steps_per_snapshot))
        return status_fail(status, "--every %.9g is not a whole number of steps of --dt %.9g",
                           request->every, dt);
    for (int i = 0; i < request->outputs.count; i++)
        job->plots |= format_of(request->outputs.items[i]) == SVG;
    return true;
}

static const char *snapshot_path(struct arena *arena, const struct job *job)
{
    const char *pattern = job->request->snapshots, *extension = strrchr(pattern, '.');
    return arena_format(arena, "%.*s-%06ld%s", (int)(extension - pattern), pattern,
                        (long)job->run.step, extension);
}

/* A file that cannot be written should not be found out after hours. */
static bool probe_files(struct job *job, struct yoke_status *status)
{
    const struct request *request = job->request;
    for (int i = 0; i < request->outputs.count; i++) {
        const char *path = request->outputs.items[i];
        struct yoke_status cause;
        if (!output_probe(path, status))
            return false;
        if (format_of(path) == TIPSY && !tipsy_can_hold(&job->run.bodies, &cause))
            return status_fail(status, "cannot write '%.150s': %s", path, cause.message);
    }
    return (!request->checkpoint || output_probe(request->checkpoint, status)) &&
           (!request->snapshots || output_probe(snapshot_path(job->arena, job), status));
}

static bool write_bodies(const struct run *run, const char *path, struct yoke_status *status)
{
    return bodies_write(path, &run->bodies, run->time, run->model.softening, status);
}

static bool record_step(struct job *job, struct yoke_status *status)
{
    if (job->plots)
        run_sample(&job->run, false);
    if (!job->steps_per_snapshot || job->run.step % job->steps_per_snapshot)
        return true;
    struct arena arena = {0};
    bool ok = write_bodies(&job->run, snapshot_path(&arena, job), status);
    arena_free(&arena);
    return ok;
}

/* A checkpoint follows its step's snapshot, so a restart leaves no gap among those. It holds only
 * whole steps, so a run can later be taken further as if it had never stopped. */
static bool step_to_end(struct job *job, struct yoke_status *status)
{
    const struct request *request = job->request;
    struct run *run = &job->run;
    double saved_s = clock_seconds(), first = run->time, left = run->until - first;
    run->hermite.progress = &job->progress;
    run->hermite.share = run->model.dt / left;
    while (run->step < job->whole_steps) {
        if (!run_advance(run, run->model.dt, status))
            return false;
        run->time = (double)++run->step * run->model.dt;
        if (!record_step(job, status))
            return false;
        if (request->checkpoint && run->step < job->whole_steps &&
            clock_seconds() - saved_s >= request->checkpoint_every_s) {
            if (!checkpoint_write(request->checkpoint, run, status))
                return false;
            saved_s = clock_seconds();
        }
        progress_show(&job->progress, run->hermite.done_before = (run->time - first) / left);
    }
    if (request->checkpoint && !checkpoint_write(request->checkpoint, run, status))
        return false;
    run->hermite.share = job->last_dt / left;
    if (job->last_dt <= 0)
        return true;
    if (!run_advance(run, job->last_dt, status))
        return false;
    run->time = run->until;
    return true;
}

/* One that fails does not cost the others. */
static bool write_outputs(struct job *job, struct yoke_status *status)
{
    struct run *run = &job->run;
    const char *title = arena_format(job->arena, "%d bodies by the %s method, to t = %.9g",
                                     run->bodies.count, METHOD_NAMES[run->model.method], run->time);
    bool ok = true;
    if (job->plots)
        run_sample(run, true);
    for (int i = 0; i < job->request->outputs.count; i++) {
        const char *path = job->request->outputs.items[i];
        ok &= format_of(path) == SVG ? plot_write(path, run, title, status)
                                     : write_bodies(run, path, status);
    }
    return ok;
}

bool job_run(struct job *job, struct yoke_status *status)
{
    if (!probe_files(job, status))
        return false;
    if (job->is_resumed)
        say("going on from the checkpoint at t = %.9g", job->run.time);
    else
        run_start(&job->run);
    job->progress = progress_start("nbody");
    bool ok = (job->is_resumed || record_step(job, status)) && step_to_end(job, status);
    progress_end(&job->progress);
    return ok && write_outputs(job, status);
}
