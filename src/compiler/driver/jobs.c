#include "compiler/driver/jobs.h"

#include "base/cores.h"

#include <sys/wait.h>

struct job *jobs_add(struct jobs *jobs, struct command command)
{
    struct job *job = NEW(jobs->build->arena, struct job);
    job->command = command;
    job->command.errors = scratch_file(jobs->build, ".log");
    PUSH(jobs->build->arena, jobs->all, job);
    return job;
}

void jobs_start(struct jobs *jobs, int busy_cores)
{
    cpu_set_t cores;
    cores_allowed(&cores);
    int quota = cores_quota(), room = MIN(CPU_COUNT(&cores), quota) - busy_cores;
    while (jobs->started < jobs->all.count && jobs->running < MAX(room, 1)) {
        struct job *job = jobs->all.items[jobs->started++];
        pid_t process = start_cc(jobs->build, &job->command);
        job->process = MAX(process, 0);
        jobs->running += process > 0;
    }
}

/* Any will do if a signal comes first, since waiting passes that on. */
static struct job *first_to_end(struct jobs *jobs)
{
    siginfo_t ended = {0};
    if (!process_interruption())
        waitid(P_ALL, 0, &ended, WEXITED | WNOWAIT);
    struct job *found = NULL;
    for (int i = 0; i < jobs->started; i++) {
        struct job *job = jobs->all.items[i];
        if (job->process && (!found || job->process == ended.si_pid))
            found = job;
    }
    return found;
}

void jobs_finish(struct jobs *jobs)
{
    for (jobs_start(jobs, 0); jobs->running; jobs_start(jobs, 0)) {
        struct job *job = first_to_end(jobs);
        job->has_succeeded = process_wait(job->process) == 0;
        job->process = 0;
        jobs->running--;
    }
}

void jobs_abandon(struct jobs *jobs)
{
    jobs->all.count = jobs->started;
    jobs_finish(jobs);
}
