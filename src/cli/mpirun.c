#include "cli/mpirun.h"

#include "base/files.h"
#include "topology/family.h"

#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

bool mpirun_find(struct arena *arena, struct mpirun *mpirun, struct yoke_status *status)
{
    const char *chosen = getenv("YOKE_MPIRUN"), *name = chosen && *chosen ? chosen : "mpirun";
    *mpirun = (struct mpirun){.name = name, .path = program_path(arena, name)};
    if (!mpirun->path)
        return status_fail(status,
                           "more than one rank needs Open MPI or MPICH, but there is no '%.200s'; "
                           "load its module, or on Debian and Ubuntu, install openmpi-bin",
                           name);
    struct command ask = {.arena = arena};
    command_add(&ask, name, "--version", NULL);
    const char *answer = command_answer(ask);
    enum mpi_family family = launcher_family(answer);
    mpirun->is_mpich = family == FAMILY_MPICH;
    const char *version = mpirun->is_mpich            ? strstr(answer, "Version:")
                          : family == FAMILY_OPEN_MPI ? strstr(answer, ") ")
                                                      : NULL;
    if (!version)
        return status_fail(status,
                           "'%.200s' is the launcher of neither Open MPI nor MPICH; name one with "
                           "--mpirun, or start the program with that launcher yourself",
                           mpirun->path);
    version += strcspn(version, " ");
    version += strspn(version, " ");
    mpirun->version = arena_copy(arena, version, strcspn(version, "\n"));
    mpirun->title =
        arena_format(arena, "%s %s", mpirun->is_mpich ? "MPICH" : "Open MPI", mpirun->version);
    return true;
}

static bool is_before_5(const struct mpirun *mpirun)
{
    return strtol(mpirun->version, NULL, 10) < 5;
}

/* mpirun takes the flag even from a build without ULFM, whose ranks would wait for the dead. */
bool mpirun_outlives_ranks(const struct mpirun *mpirun, const struct job *job)
{
    struct command ask = {.arena = job->program.arena};
    char real[PATH_MAX];
    if (mpirun->is_mpich || is_before_5(mpirun) || !job->is_joined || !realpath(mpirun->path, real))
        return false;
    command_add(&ask, arena_format(ask.arena, "%s/ompi_info", dirname(real)), "--config",
                "--parsable", NULL);
    return access(ask.words.items[0], X_OK) == 0 &&
           strstr(command_answer(ask), "ft_mpi_support:yes");
}

/* Whether an entry of the environment goes to the ranks on other hosts. */
static bool is_forwarded(const char *variable)
{
    return starts_with(variable, "YOKE_") || starts_with(variable, "OMP_");
}

static void write_open_mpi_hosts(FILE *file, const struct hosts *hosts)
{
    for (const struct host *host = hosts->items; host < hosts->items + hosts->count; host++) {
        fprintf(file, "%s%s%s", host->user ? host->user : "", host->user ? "@" : "", host->name);
        if (host->slots)
            fprintf(file, " slots=%d", host->slots);
        if (host->most_slots)
            fprintf(file, " max_slots=%d", host->most_slots);
        if (host->port)
            fprintf(file, " port=%d", host->port);
        fputc('\n', file);
    }
}

/* MPICH fills each host before the next, so the ranks are dealt here: in turn to the hosts with
 * a slot free, and then to all. */
static void write_mpich_hosts(FILE *file, const struct job *job)
{
    const struct hosts *hosts = job->hosts;
    int *dealt = NEW_ARRAY(job->program.arena, int, hosts->count), passed = 0;
    for (int left = job->ranks, i = 0; left; i = (i + 1) % hosts->count) {
        bool all_full = passed >= hosts->count;
        if (all_full || !hosts->items[i].slots || dealt[i] < hosts->items[i].slots) {
            dealt[i]++;
            left--;
            passed *= all_full;
        } else if (++passed == hosts->count) {
            i = -1;
        }
    }
    for (int i = 0; i < hosts->count; i++) {
        const char *user = hosts->items[i].user;
        fprintf(file, "%s:%d%s%s\n", hosts->items[i].name, dealt[i], user ? " user=" : "",
                user ? user : "");
    }
}

static bool add_hosts(struct command *command, const struct mpirun *mpirun, const struct job *job)
{
    const char *path = arena_format(command->arena, "%s/hosts", job->scratch);
    FILE *file = fopen(path, "we");
    if (file && mpirun->is_mpich)
        write_mpich_hosts(file, job);
    else if (file)
        write_open_mpi_hosts(file, job->hosts);
    if (!file_finish(file)) {
        say("cannot write '%s': %s", path, strerror(errno));
        return false;
    }

    /* A host may lack this folder. Each rank enters it where it can. */
    command_add(command, mpirun->is_mpich ? "-f" : "--hostfile", path,
                mpirun->is_mpich ? "-wdir" : "--wdir", "/", NULL);
    return true;
}

/* Open MPI refuses -x beside its own list. MPICH forwards every variable unasked. */
static void forward_variables(struct command *command)
{
    static const char OWN_LIST[] = "OMPI_MCA_mca_base_env_list";
    const char *list = getenv(OWN_LIST);
    for (char **variable = environ; *variable; variable++) {
        const char *name = arena_copy(command->arena, *variable, strcspn(*variable, "="));
        if (is_forwarded(name) && list)
            list = arena_format(command->arena, "%s;%s", list, name);
        else if (is_forwarded(name))
            command_add(command, "-x", name, NULL);
    }
    if (list)
        setenv(OWN_LIST, list, 1);
}

/* Open MPI will not start without ssh or a substitute, even if it has no other host to reach. */
static void do_without_ssh(struct arena *arena)
{
    if (program_path(arena, "ssh") || program_path(arena, "rsh"))
        return;
    setenv("OMPI_MCA_plm_rsh_agent", "/bin/false", 0);
    setenv("PRTE_MCA_plm_ssh_agent", "/bin/false", 0);
}

static void add_open_mpi_flags(struct command *command, const struct mpirun *mpirun,
                               const struct job *job, bool forwards_input)
{
    command_add_split(command, "--oversubscribe --bind-to none --mca odls_base_sigkill_timeout 0");
    if (is_before_5(mpirun))
        command_add(command, "--quiet", NULL);
    else
        command_add_split(command, "--prtemca prte_execute_quiet 1");
    if (!forwards_input)
        command_add(command, "--stdin", "none", NULL);
    if (geteuid() == 0)
        command_add(command, "--allow-run-as-root", NULL);
    if (!job->hosts)
        do_without_ssh(command->arena);
    if (job->hosts) {
        command_add(command, "--map-by", "node", NULL);
        forward_variables(command);
    } else if (!getenv("OMPI_MCA_pml") && !getenv("OMPI_MCA_btl")) {
        /* On one host, probing for networks would only lengthen the start. */
        command_add_split(command, "--mca pml ob1 --mca btl self,vader");
    }
}

bool mpirun_begin(struct command *command, const struct mpirun *mpirun, const struct job *job,
                  bool forwards_input)
{
    /* UCX, which either MPI may use, would log to standard output. */
    setenv("UCX_LOG_FILE", "stderr", 0);
    command->input = forwards_input ? NULL : "/dev/null";
    command_add(command, mpirun->name, NULL);
    if (!mpirun->is_mpich)
        add_open_mpi_flags(command, mpirun, job, forwards_input);
    if (job->hosts && !add_hosts(command, mpirun, job))
        return false;
    command_add(command, "-n", arena_format(command->arena, "%d", job->ranks), NULL);
    return true;
}
