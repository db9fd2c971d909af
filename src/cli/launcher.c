/* mpirun answers Ctrl-C by killing the ranks and failing with status 1, and calls a rank that
 * leaves by _exit an error. So mpirun is kept from seeing SIGINT, and rank 0 runs under a small
 * parent, `yoke --as-rank`, which notes its process id and how it ended. */
#include "cli/launcher.h"

#include "base/files.h"
#include "cli/input.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static const int PASSED_ON[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};

static volatile sig_atomic_t caught, from_terminal;

static void catch_signal(int signal_number, siginfo_t *info, void *context)
{
    (void)context;
    caught = signal_number;
    from_terminal = info->si_code == SI_KERNEL;
}

static void wake(int signal_number)
{
    (void)signal_number;
}

/* Blocks them, so that they arrive only inside sigsuspend. */
static void catch_signals(void)
{
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGCHLD);
    signal(SIGCHLD, wake);
    for (int i = 0; i < COUNT(PASSED_ON); i++) {
        struct sigaction action = {.sa_sigaction = catch_signal, .sa_flags = SA_SIGINFO}, before;
        sigaction(PASSED_ON[i], NULL, &before);
        if (before.sa_handler != SIG_IGN)
            sigaction(PASSED_ON[i], &action, NULL);
        sigaddset(&blocked, PASSED_ON[i]);
    }
    sigprocmask(SIG_BLOCK, &blocked, NULL);
}

static const char *note_path(struct arena *arena, const char *folder, const char *name)
{
    return arena_format(arena, "%s/%s", folder, name);
}

static void write_note(struct arena *arena, const char *folder, const char *name, int number)
{
    file_write(note_path(arena, folder, name), &number, sizeof number);
}

static bool read_note(struct arena *arena, const char *folder, const char *name, int *number)
{
    size_t bytes = 0;
    char *contents = file_read(note_path(arena, folder, name), &bytes);
    if (bytes == sizeof *number)
        memcpy(number, contents, bytes);
    free(contents);
    return bytes == sizeof *number;
}

static struct ending ending_of(int status)
{
    return WIFSIGNALED(status) ? (struct ending){128 + WTERMSIG(status), WTERMSIG(status)}
                               : (struct ending){WEXITSTATUS(status), 0};
}

/* `yoke --as-rank FOLDER =PROGRAM [=ARGS]` */
int command_rank(struct arena *arena, int count, char **words)
{
    if (count < 2)
        return EXIT_MISUSE;
    struct command program = {.arena = arena};
    for (int i = 1; i < count; i++)
        command_add(&program, words[i] + (words[i][0] == '='), NULL);
    const char *rank = getenv("OMPI_COMM_WORLD_RANK");
    if (rank && !same_text(rank, "0"))
        return command_replace_process(&program);
    input_take(words[0]);
    pid_t child = command_start(&program);
    int status;
    if (child < 0)
        return EXIT_FAILURE;
    write_note(arena, words[0], "process", child);
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            return EXIT_FAILURE;
    write_note(arena, words[0], "status", status);
    return ending_of(status).exit_status;
}

static struct command mpirun_command(const struct job *job, bool forwards_input)
{
    struct arena *arena = job->program.arena;
    struct command command = {.arena = arena, .blocked_signal = SIGINT};
    command_add_split(
        &command,
        "mpirun --quiet --oversubscribe --bind-to none --mca odls_base_sigkill_timeout 0");
    if (!forwards_input)
        command_add(&command, "--stdin", "none", NULL);
    if (geteuid() == 0)
        command_add(&command, "--allow-run-as-root", NULL);
    if (job->ranks)
        command_add(&command, "-n", arena_format(arena, "%d", job->ranks), NULL);
    if (job->hosts) {
        command_add(&command, "--hostfile", note_path(arena, job->scratch, "hosts"), "--map-by",
                    job->ranks ? "node" : "ppr:1:node", NULL);
        for (char **variable = environ; *variable; variable++)
            if (starts_with(*variable, "YOKE_") || starts_with(*variable, "OMP_"))
                command_add(&command, "-x", arena_copy(arena, *variable, strcspn(*variable, "=")),
                            NULL);
    } else if (!getenv("OMPI_MCA_pml") && !getenv("OMPI_MCA_btl")) {
        /* On one host, probing for networks would only lengthen the start. */
        command_add_split(&command, "--mca pml ob1 --mca btl self,vader");
    }

    /* mpirun would take an argument that is a lone colon for the start of another program. */
    command_add(&command, arena_format(arena, "%s/bin/yoke", installation_root(arena)), "--as-rank",
                job->scratch, NULL);
    for (int i = 0; i < job->program.words.count; i++)
        command_add(&command, arena_format(arena, "=%s", job->program.words.items[i]), NULL);
    return command;
}

/* Returns whether the signal went to the program itself, which may handle it and go on. A
 * terminal has already signalled a program that runs alone, being in our process group. */
static bool pass_on(const struct job *job, pid_t child, bool under_mpirun)
{
    int rank_0 = 0;
    if (!under_mpirun)
        return from_terminal || kill(child, caught) == 0;
    if (!job->hosts && read_note(job->program.arena, job->scratch, "process", &rank_0) &&
        kill(rank_0, caught) == 0)
        return true;
    kill(child, SIGTERM);
    return false;
}

struct ending launch_job(struct job *job)
{
    bool under_mpirun = job->ranks > 1 || job->hosts;
    if (job->hosts && !file_write(note_path(job->program.arena, job->scratch, "hosts"), job->hosts,
                                  strlen(job->hosts))) {
        say("cannot write in '%s': %s", job->scratch, strerror(errno));
        return (struct ending){EXIT_FAILURE, 0};
    }
    /* A rank is in a process group of its own, and so may not read the terminal. */
    pid_t giver =
        under_mpirun && !job->hosts && !isatty(STDIN_FILENO) ? input_offer(job->scratch) : -1;
    struct command command = under_mpirun ? mpirun_command(job, giver < 0) : job->program;
    catch_signals();
    pid_t child = command_start(&command);
    if (child < 0) {
        if (under_mpirun)
            say("more than one rank needs Open MPI; on Debian and Ubuntu, install openmpi-bin");
        return (struct ending){EXIT_FAILURE, 0};
    }
    int status = 0, stopped_by = 0;
    sigset_t none;
    sigemptyset(&none);
    while (waitpid(child, &status, WNOHANG) == 0) {
        sigsuspend(&none);
        if (caught && !stopped_by && !pass_on(job, child, under_mpirun))
            stopped_by = caught;
        caught = 0;
    }
    if (giver > 0 && kill(giver, SIGKILL) == 0)
        waitpid(giver, NULL, 0);
    if (stopped_by)
        return (struct ending){128 + stopped_by, stopped_by};
    if (!under_mpirun)
        return ending_of(status);

    /* When another rank dies, mpirun ends rank 0's parent too, and gives that rank's status. */
    if (!read_note(job->program.arena, job->scratch, "status", &status) && status)
        say("the ranks did not start, or one of them failed: mpirun ended with status %d",
            ending_of(status).exit_status);
    return ending_of(status);
}
