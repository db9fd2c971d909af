#include "cli/rank.h"

#include "base/files.h"
#include "cli/cargo.h"
#include "cli/loan.h"
#include "runtime/launcher.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WORD_SCRATCH, WORD_FOLDER, WORD_JOINED, WORD_HUSHED, WORD_PROGRAM };

/* mpirun would take a lone colon for the start of another program, and --mca for its own. */
static void add_word(struct command *command, const char *word)
{
    command_add(command, arena_format(command->arena, "=%s", word), NULL);
}

void rank_add_words(struct command *command, const struct job *job, bool hushed)
{
    char *folder = job->hosts ? get_current_dir_name() : NULL;
    command_add(command, "--as-rank", NULL);
    add_word(command, job->scratch);
    add_word(command, folder ? folder : "");
    add_word(command, job->is_joined ? "joined" : "");
    add_word(command, hushed ? "hushed" : "");
    for (int i = 0; i < job->program.words.count; i++)
        add_word(command, job->program.words.items[i]);
    free(folder);
}

static void note_path(char path[PATH_MAX], const char *scratch, enum note note)
{
    snprintf(path, PATH_MAX, "%s/note-%d", scratch, note);
}

static void write_note(const char *scratch, enum note note, int number)
{
    char path[PATH_MAX];
    note_path(path, scratch, note);
    file_write(path, &number, sizeof number);
}

bool rank_read_note(const char *scratch, enum note note, int *number)
{
    char path[PATH_MAX];
    size_t bytes = 0;
    note_path(path, scratch, note);
    char *contents = file_read(path, &bytes);
    if (bytes == sizeof *number)
        memcpy(number, contents, bytes);
    free(contents);
    return bytes == sizeof *number;
}

/* The rank dies with its parent, which is the process that mpirun knows. */
static pid_t start_rank(const struct command *program)
{
    pid_t child = fork();
    if (child != 0)
        return child;
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    _exit(command_replace_process(program));
}

/* MPICH's launcher closes a rank's line to it in MPI_Finalize. */
static bool has_left_mpich_waiting(void)
{
    enum { PATIENCE_MS = 1000 };
    const char *line = getenv("PMI_FD");
    return line && getenv("MPI_LOCALNRANKS") &&
           poll(&(struct pollfd){(int)strtol(line, NULL, 10), POLLRDHUP, 0}, 1, PATIENCE_MS) == 0;
}

/* MPICH's other hosts, and the other ranks under ULFM, hear only of a process that a signal has
 * ended. Returns the one to die of, or 0. */
static int signal_for_mpirun(int rank, bool is_joined, struct ending ending)
{
    if (ending.signal || !is_joined)
        return ending.signal;
    return (rank ? ending.exit_status : has_left_mpich_waiting()) ? SIGKILL : 0;
}

int command_rank(struct arena *arena, int count, char **words)
{
    if (count <= WORD_PROGRAM)
        return EXIT_MISUSE;
    for (int i = 0; i < count; i++)
        words[i] += *words[i] == '=';
    const char *scratch = words[WORD_SCRATCH], *shipped = cargo_program(arena, words[WORD_PROGRAM]);
    struct command program = {.arena = arena};
    command_add(&program, shipped ? shipped : words[WORD_PROGRAM], NULL);
    command_add_all(&program, (const char *const *)words + WORD_PROGRAM + 1,
                    count - WORD_PROGRAM - 1);
    if (chdir(words[WORD_FOLDER]) == 0)
        setenv("PWD", words[WORD_FOLDER], 1);
    if (*words[WORD_HUSHED])
        dup2(STDERR_FILENO, STDOUT_FILENO);
    int rank = launcher_rank(), status;
    if (rank == 0)
        loan_take(scratch);
    pid_t child = start_rank(&program);
    if (child < 0)
        return EXIT_FAILURE;
    if (rank == 0)
        write_note(scratch, NOTE_PROCESS, child);
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            return EXIT_FAILURE;
    struct ending ending = ending_of(status);
    if (rank == 0)
        write_note(scratch, NOTE_WAIT_STATUS, status);
    if (ending.signal && (rank || access(scratch, F_OK) != 0))
        say("rank %d on %s was ended by signal %d (%s)", rank, own_host_name(arena), ending.signal,
            strsignal(ending.signal));
    int signal_number = signal_for_mpirun(rank, *words[WORD_JOINED], ending);
    if (signal_number && prctl(PR_SET_DUMPABLE, 0) == 0) /* the rank has left its own core */
        die_of(signal_number);
    return ending.exit_status;
}
