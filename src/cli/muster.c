#include "cli/muster.h"

#include <stdlib.h>
#include <unistd.h>

static void move_to_front(struct hosts *hosts, int index)
{
    struct host host = hosts->items[index];
    memmove(hosts->items + 1, hosts->items, (size_t)index * sizeof host);
    hosts->items[0] = host;
}

/* In a batch job mpirun does without ssh, which the hosts may then refuse. */
static bool ships(const struct settings *settings)
{
    const char *chosen = getenv("YOKE_SHIP");
    return chosen && *chosen
               ? settings->ship
               : !getenv("SLURM_JOB_ID") && !getenv("PBS_JOBID") && !getenv("LSB_JOBID");
}

static bool visit_hosts(struct muster *muster, const struct job *job, const struct mpirun *mpirun)
{
    struct arena *arena = job->program.arena;
    for (int i = muster->main_is_here; i < job->hosts->count; i++)
        PUSH(arena, muster->visits, {.host = &job->hosts->items[i]});
    if (!muster->visits.count)
        return true;

    /* Hosts often have a folder of this name without sharing it, so they look for a new file. */
    const char *folder = absolute_path(arena, ".");
    char *token = arena_format(arena, "%s/.yoke-XXXXXX", folder);
    int file = muster->main_is_here ? -1 : mkstemp(token);
    if (file >= 0)
        close(file);
    struct yoke_status status;
    bool ready = visits_make(
        &muster->visits, &(struct purpose){job, mpirun, file < 0 ? folder : token, NULL}, &status);
    if (file >= 0)
        unlink(token);
    if (!ready) {
        say("%s", status.message);
        return false;
    }
    for (int i = 0; i < muster->visits.count; i++) {
        const struct visit *visit = &muster->visits.items[i];
        if (visit->problem)
            say("%s %s", visit->host->name, visit->problem);
        ready &= !visit->problem;
    }
    return ready;
}

/* `main` must find the user's files, and leave its own where the user will look. */
static void bring_main_here(struct muster *muster, struct job *job)
{
    struct arena *arena = job->program.arena;
    struct hosts *hosts = NEW(arena, struct hosts);
    PUSH(arena, *hosts, {.name = own_host_name(arena), .slots = 1});
    for (int i = 0; i < job->hosts->count; i++)
        PUSH(arena, *hosts, job->hosts->items[i]);
    if (job->settings->summary)
        say("%s does not share this folder, so rank 0 runs here", job->hosts->items[0].name);
    job->hosts = hosts;
    muster->main_is_here = true;
}

static void drop_spare_hosts(struct job *job)
{
    if (job->ranks)
        job->hosts->count = MIN(job->hosts->count, job->ranks);
}

bool muster_hosts(struct muster *muster, struct job *job, const struct mpirun *mpirun)
{
    *muster = (struct muster){.main_is_here = !job->hosts};
    if (!job->hosts)
        return true;
    for (int i = 0; i < job->hosts->count && !muster->main_is_here; i++)
        if ((muster->main_is_here = host_is_here(job->program.arena, &job->hosts->items[i])))
            move_to_front(job->hosts, i);
    drop_spare_hosts(job);
    if (ships(job->settings) && !visit_hosts(muster, job, mpirun))
        return false;
    if (!muster->main_is_here && job->is_joined && muster->visits.count &&
        !muster->visits.items[0].sees_token)
        bring_main_here(muster, job);
    drop_spare_hosts(job);
    job->ranks = job->ranks ? job->ranks : job->hosts->count;
    return true;
}

void muster_add_yoke(struct command *command, const struct muster *muster)
{
    struct arena *arena = command->arena;
    const char *copies = "";
    for (int i = 0; i < muster->visits.count; i++) {
        const char *shipped = muster->visits.items[i].shipped;
        if (shipped && !strstr(copies, shipped))
            copies = arena_format(arena, "%s %s", copies, shipped);
    }
    if (*copies)
        command_add(
            command, "/bin/sh", "-c",
            arena_format(arena,
                         "for copy in%s; do [ -O \"$copy\" ] && "
                         "LD_LIBRARY_PATH=$copy/libraries${LD_LIBRARY_PATH:+:}$LD_LIBRARY_PATH "
                         "YOKE_PLUGINS=$copy/lib/yoke exec \"$copy/bin/yoke\" \"$@\"; "
                         "done; exec \"$0\" \"$@\"",
                         copies),
            NULL);
    command_add(command, arena_format(arena, "%s/bin/yoke", installation_root(arena)), NULL);
}
