/* mpirun answers Ctrl-C by killing the ranks and failing with status 1. So it is kept from seeing
 * SIGINT, which goes to rank 0 instead. */
#include "cli/launcher.h"

#include "cli/loan.h"
#include "cli/muster.h"
#include "cli/rank.h"

#include <poll.h>
#include <signal.h>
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

/* Blocks them, so that they arrive only while this process waits. */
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

/* Null waits for as long as it takes. */
static void await_signal(const struct timespec *patience)
{
    sigset_t none;
    sigemptyset(&none);
    caught = 0;
    ppoll(NULL, 0, patience, &none);
}

static const struct ending FAILED = {EXIT_FAILURE, 0};

static struct ending stopped_by(int signal_number)
{
    return (struct ending){SIGNALLED + signal_number, signal_number};
}

/* A terminal has already signalled the program, which is in our process group. */
static struct ending run_alone(const struct job *job)
{
    catch_signals();
    pid_t child = command_start(&job->program);
    int status = 0;
    while (child > 0 && waitpid(child, &status, WNOHANG) == 0) {
        await_signal(NULL);
        if (caught && !from_terminal)
            kill(child, caught);
    }
    return child > 0 ? ending_of(status) : FAILED;
}

struct watch {
    const struct job *job;
    const struct muster *muster;
    pid_t mpirun;
    bool outlives_ranks;
    int naps;               /* since the job should have ended */
    struct ending override; /* of a job that was ended from here; all 0 until then */
};

enum { NAP_NS = 200000000, NAPS_TO_END = 5, NAPS_TO_KILL = 25 };

static void end_job(struct watch *watch, struct ending ending)
{
    watch->override = ending;
    watch->naps = NAPS_TO_END;
    kill(watch->mpirun, SIGTERM);
}

/* mpirun may wait for ever for a rank that has stalled, or for a host that has gone. */
static void hurry(struct watch *watch)
{
    if (++watch->naps == NAPS_TO_END || watch->naps == NAPS_TO_KILL)
        kill(watch->mpirun, watch->naps == NAPS_TO_END ? SIGTERM : SIGKILL);
}

/* The program may handle a signal and go on. Under ULFM, nothing else need end with rank 0. */
static void keep_watch(struct watch *watch)
{
    await_signal(watch->outlives_ranks || watch->naps ? &(struct timespec){0, NAP_NS} : NULL);
    const char *scratch = watch->job->scratch;
    const struct visit *lost = visits_find_lost(&watch->muster->visits);
    int rank_0, status;
    if (watch->naps ||
        (watch->outlives_ranks && rank_read_note(scratch, NOTE_WAIT_STATUS, &status))) {
        hurry(watch);
    } else if (caught) {
        if (!watch->muster->main_is_here || !rank_read_note(scratch, NOTE_PROCESS, &rank_0) ||
            kill(rank_0, caught) != 0)
            end_job(watch, stopped_by(caught));
    } else if (lost) {
        say("lost contact with %s, so the job ends", lost->host->name);
        end_job(watch, FAILED);
    }
}

static struct ending await_job(struct watch *watch)
{
    int status = 0;
    while (waitpid(watch->mpirun, &status, WNOHANG) == 0)
        keep_watch(watch);
    if (watch->override.exit_status)
        return watch->override;

    /* When another rank dies, mpirun ends rank 0's parent too, and gives that rank's status. */
    if (!rank_read_note(watch->job->scratch, NOTE_WAIT_STATUS, &status) && status)
        say("the ranks did not start, or one of them failed: mpirun ended with status %d",
            ending_of(status).exit_status);
    return ending_of(status);
}

static struct ending run_ranks(const struct job *job, const struct mpirun *mpirun,
                               const struct muster *muster)
{
    /* Under ULFM mpirun succeeds whatever has died, so only rank 0's note can tell. */
    struct watch watch = {
        job, muster, .outlives_ranks = muster->main_is_here && mpirun_outlives_ranks(mpirun, job)};
    struct command command = {.arena = job->program.arena, .blocked_signal = SIGINT};

    /* A rank is in a process group of its own, and so may not read the terminal. */
    bool lends_input = !isatty(STDIN_FILENO);
    pid_t giver = muster->main_is_here ? loan_offer(job->scratch, lends_input) : -1;
    bool hushed = giver > 0 && mpirun->is_mpich && job->is_joined;
    command.output = hushed ? "/dev/null" : NULL;
    if (mpirun_begin(&command, mpirun, job, giver < 0 || !lends_input)) {
        if (watch.outlives_ranks)
            command_add(&command, "--with-ft", "ulfm", NULL);
        muster_add_yoke(&command, muster);
        rank_add_words(&command, job, hushed);
        watch.mpirun = command_start(&command);
    }
    struct ending ending = watch.mpirun > 0 ? await_job(&watch) : FAILED;
    if (giver > 0 && kill(giver, SIGKILL) == 0)
        waitpid(giver, NULL, 0);
    return ending;
}

struct ending launch_job(struct job *job)
{
    if (job->ranks < 2 && !job->hosts)
        return run_alone(job);
    catch_signals();
    struct mpirun mpirun;
    struct yoke_status status;
    if (!mpirun_find(job->program.arena, &mpirun, &status)) {
        say("%s", status.message);
        return FAILED;
    }
    struct muster muster;
    struct ending ending = muster_hosts(&muster, job, &mpirun) ? run_ranks(job, &mpirun, &muster)
                           : caught                            ? stopped_by(caught)
                                                               : FAILED;
    visits_end(&muster.visits);
    return ending;
}
