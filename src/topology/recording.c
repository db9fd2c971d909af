#include "topology/recording.h"

#include "base/common.h"
#include "base/files.h"
#include "base/process.h"
#include "topology/family.h"
#include "topology/parts.h"

#include <errno.h>
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char PRELOAD[] = "LD_PRELOAD";

static volatile sig_atomic_t child;

/* Beside the file, since other hosts are likelier to see that folder than this host's /tmp. */
static const char *make_folder(struct arena *arena, const char *path)
{
    struct stat about;
    if (stat(path, &about) == 0 && !S_ISREG(about.st_mode)) {
        errno = S_ISDIR(about.st_mode) ? EISDIR : EINVAL;
        return NULL;
    }
    char parent[PATH_MAX];
    char *made = realpath(dirname(arena_format(arena, "%s", path)), parent)
                     ? folder_make_temporary(parent)
                     : NULL;
    const char *folder = made ? arena_format(arena, "%s", made) : NULL;
    free(made);
    return folder;
}

/* LD_PRELOAD parts its list at spaces and colons, with no way to quote them. */
static bool preload(struct arena *arena, const char *recorder, const char *folder)
{
    if (strpbrk(recorder, " :")) {
        const char *link = arena_format(arena, "%s/.recorder.so", folder);
        if (strpbrk(link, " :") || symlink(recorder, link) != 0) {
            say("cannot preload '%s': its path has a space or a colon", recorder);
            return false;
        }
        recorder = link;
    }
    const char *earlier = getenv(PRELOAD);
    setenv(PRELOAD,
           earlier && *earlier ? arena_format(arena, "%s:%s", earlier, recorder) : recorder, 1);
    setenv(PARTS_FOLDER, folder, 1);
    return true;
}

static enum mpi_family identify(struct arena *arena, const char *program)
{
    const char *name = basename(arena_format(arena, "%s", program));
    if (!starts_with(name, "mpirun") && !starts_with(name, "mpiexec") &&
        !same_text(name, "orterun"))
        return FAMILY_OTHER;
    struct command ask = {.arena = arena};
    command_add(&ask, "env", program, "--version", NULL);
    return launcher_family(command_answer(ask));
}

/* Null, having said so, if there is none. */
static const char *find_recorder(struct arena *arena, enum mpi_family launcher)
{
    const char *chosen = getenv("YOKE_PLUGINS");
    const char *stem =
        arena_format(arena, "%s/libyoke-recorder", absolute_path(arena, chosen ? chosen : "."));
    if (!chosen || access(arena_format(arena, "%s.so", stem), R_OK) != 0)
        stem = arena_format(arena, "%s/lib/yoke/libyoke-recorder", installation_root(arena));
    const char *usual = arena_format(arena, "%s.so", stem),
               *mpich = arena_format(arena, "%s-mpich.so", stem);
    if (launcher == FAMILY_MPICH && access(mpich, R_OK) == 0)
        return mpich;
    if (access(usual, R_OK) == 0)
        return usual;
    say("there is no recorder at '%s'; 'yoke mpi' builds one", usual);
    return NULL;
}

/* Open MPI's launcher, unlike the others, passes to other hosts only the variables that it is told
 * to. */
static struct command launch_command(struct arena *arena, const char *const *words, int count,
                                     enum mpi_family launcher)
{
    /* Open MPI refuses -x beside its own list. */
    const char *list = getenv("OMPI_MCA_mca_base_env_list");
    if (list)
        setenv("OMPI_MCA_mca_base_env_list",
               arena_format(arena, "%s;%s;%s", list, PRELOAD, PARTS_FOLDER), 1);
    bool forwards = !list && launcher == FAMILY_OPEN_MPI;
    struct command command = {.arena = arena};
    for (int i = 0; i < count; i++)
        forwards &= !same_text(words[i], "mca_base_env_list");
    for (int i = 0; i < count; i++) {
        command_add(&command, words[i], NULL);
        if (forwards && (i == 0 || same_text(words[i], ":")))
            command_add(&command, "-x", PRELOAD, "-x", PARTS_FOLDER, NULL);
    }
    return command;
}

static void pass_on(int number, siginfo_t *info, void *context)
{
    (void)context;
    if (child > 0 && info->si_code != SI_KERNEL) /* a terminal has told the launcher itself */
        kill(child, number);
}

/* Outlives an interrupt, to clear the folder away. */
static int run_to_end(const struct command *command)
{
    struct sigaction action = {.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    child = command_start(command);
    return process_wait(child);
}

/* An earlier recording stays unless this one is whole. */
static bool save(struct arena *arena, const char *folder, const char *path)
{
    struct yoke_status status;
    struct parts_summary summary;
    const char *draft = arena_format(arena, "%s/.joined", folder);
    FILE *file = fopen(draft, "we");
    bool joined = file && parts_join(arena, folder, file, &summary, &status);
    bool written = file_finish(file) && (!joined || rename(draft, path) == 0);
    if (!written)
        say("cannot write '%s': %s", path, strerror(errno));
    else if (!joined)
        say("nothing was recorded: %s", status.message);
    else
        say("recorded %.0f bytes among %d rank%s on %d node%s in '%s'", summary.bytes,
            summary.ranks, summary.ranks == 1 ? "" : "s", summary.nodes,
            summary.nodes == 1 ? "" : "s", path);
    return joined && written;
}

int record_traffic(struct arena *arena, const char *path, const char *const *words, int count)
{
    const char *folder = make_folder(arena, path);
    if (!folder) {
        say("cannot write '%s': %s", path, strerror(errno));
        return EXIT_FAILURE;
    }
    enum mpi_family launcher = identify(arena, words[0]);
    const char *recorder = find_recorder(arena, launcher);
    struct command command = launch_command(arena, words, count, launcher);
    int status = recorder && preload(arena, recorder, folder) ? run_to_end(&command) : EXIT_FAILURE;
    bool saved = child > 0 && save(arena, folder, path);
    folder_remove(folder);
    return status || saved ? status : EXIT_FAILURE;
}
