#include "cli/visit.h"

#include "base/files.h"
#include "cli/cargo.h"
#include "runtime/inventory.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

static const char MARK[] = "yoke-visit ";

struct call {
    pid_t process;
    int socket;
    const char *errors; /* the file that holds ssh's */
    const char *unsent;
    size_t unsent_bytes, line_bytes;
    char line[2048]; /* the rest of a longer one is dropped */
    bool answered;
};

struct round {
    struct arena *arena;
    struct cargo cargo;
    const char *stem;   /* of the folders that hosts make */
    const char *parcel; /* the cargo, packed when it is first asked for */
    size_t parcel_bytes;
};

/* `text` as one word of sh. */
static const char *shell_word(struct arena *arena, const char *text)
{
    char *word = arena_allocate(arena, 4 * strlen(text) + sizeof "''"), *end = stpcpy(word, "'");
    for (; *text; text++)
        end = *text == '\'' ? stpcpy(end, "'\\''") : mempcpy(end, text, 1);
    *end = '\'';
    return word;
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static const char *write_script(struct round *round, const struct purpose *purpose)
{
    struct arena *arena = round->arena;
    const struct mpirun *mpirun = purpose->mpirun;
    const struct settings *settings = purpose->job->settings;
    struct utsname system = {0};
    uname(&system);
    const char *root = installation_root(arena), *script = "";
    const char *variables[][2] = {
        {"root", root},
        {"plugins", settings->plugin_folder},
        {"plugin", transport_plugin(settings, mpirun->is_mpich)},
        {"program", round->cargo.program},
        {"own_mpi", purpose->job->has_own_mpi ? "1" : ""},
        {"checksums", round->cargo.checksums},
        {"stem", round->stem},
        {"machine", system.machine},
        {"token", purpose->token},
        {"mpirun", mpirun->path},
        {"mpi", mpirun->title},
        {"library_path", getenv("LD_LIBRARY_PATH")},
        {"devices_flags", purpose->devices_flags},
        {"export YOKE_MPIRUN", mpirun->name},
        {"export YOKE_DEVICES", getenv("YOKE_DEVICES")},
        {"export YOKE_ISA", getenv("YOKE_ISA")},
    };
    for (int i = 0; i < COUNT(variables); i++)
        script = arena_format(arena, "%s%s=%s\n", script, variables[i][0],
                              shell_word(arena, or_empty(variables[i][1])));
    char *body = file_read(helper_path(arena, "visit.sh"), NULL);
    script = body ? arena_format(arena, "%s%svisit; exit\n", script, body) : NULL;
    free(body);
    return script;
}

/* What the MPI is told to use in place of ssh, or else ssh, which gives up on a host that has
 * been silent for a minute. Open MPI takes a list of choices. */
static void add_remote_shell(struct command *command, const struct mpirun *mpirun,
                             const struct host *host)
{
    struct arena *arena = command->arena;
    const char *agent =
        or_empty(getenv(mpirun->is_mpich ? "HYDRA_LAUNCHER_EXEC" : "PRTE_MCA_plm_ssh_agent"));
    agent = *agent || mpirun->is_mpich ? agent : or_empty(getenv("OMPI_MCA_plm_rsh_agent"));
    command_add_split(command, arena_copy(arena, agent, strcspn(agent, ":")));
    if (!command->words.count)
        command_add_split(command,
                          "ssh -x -oBatchMode=yes -oConnectTimeout=15 -oServerAliveInterval=15");
    if (!mpirun->is_mpich)
        command_add_split(command, or_empty(getenv("OMPI_MCA_plm_rsh_args")));
    if (host->port)
        command_add(command, "-p", arena_format(arena, "%d", host->port), NULL);
    command_add(command,
                host->user ? arena_format(arena, "%s@%s", host->user, host->name) : host->name,
                NULL);
}

static bool dial(struct round *round, struct visit *visit, const struct purpose *purpose,
                 const char *script, struct yoke_status *status)
{
    struct arena *arena = round->arena;
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return status_fail(status, "cannot reach %s: %s", visit->host->name, strerror(errno));
    struct command command = {
        .arena = arena,
        .channel = ends[1],
        .errors = arena_format(arena, "%s/errors-%d", purpose->job->scratch, ends[0]),
        .blocked_signal = SIGINT};
    if (!host_is_here(arena, visit->host))
        add_remote_shell(&command, purpose->mpirun, visit->host);
    command_add(&command, "sh", NULL);
    visit->call = NEW(arena, struct call);
    *visit->call = (struct call){.process = command_start(&command),
                                 .socket = ends[0],
                                 .errors = command.errors,
                                 .unsent = script,
                                 .unsent_bytes = strlen(script)};
    close(ends[1]);
    return visit->call->process > 0 || status_fail(status, "cannot reach %s without '%.200s'",
                                                   visit->host->name, command.words.items[0]);
}

static bool send_cargo(struct round *round, struct call *call, struct yoke_status *status)
{
    if (!round->parcel)
        round->parcel = cargo_pack(&round->cargo, &round->parcel_bytes, status);
    call->unsent = round->parcel;
    call->unsent_bytes = round->parcel ? round->parcel_bytes : 0;
    return round->parcel;
}

static bool heed(struct round *round, struct visit *visit, char *line, struct yoke_status *status)
{
    struct arena *arena = round->arena;
    const char *word = strsep(&line, " "), *rest = or_empty(line);
    if (same_text(word, "send"))
        return send_cargo(round, visit->call, status);
    if (same_text(word, "shipped"))
        visit->shipped = arena_format(arena, "%s/%s-*", shell_word(arena, rest), round->stem);
    else if (same_text(word, "lists"))
        visit->listing = arena_format(arena, "%s%s\n", or_empty(visit->listing), rest);
    else if (same_text(word, "problem"))
        visit->problem = arena_format(arena, "%s", rest);
    visit->sees_token |= same_text(word, "sees");
    visit->call->answered |= is_one_of(word, "ready problem");
    return true;
}

/* ssh's last line gives the cause. */
static const char *why_unanswered(struct arena *arena, const struct call *call)
{
    size_t bytes = 0;
    char *errors = file_read(call->errors, &bytes);
    while (bytes && strchr("\r\n", errors[bytes - 1]))
        errors[--bytes] = '\0';
    const char *last = bytes ? strrchr(errors, '\n') : NULL;
    const char *why = arena_format(arena, "cannot be reached: %.300s",
                                   last    ? last + 1
                                   : bytes ? errors
                                           : "the connection closed");
    free(errors);
    return why;
}

static bool converse(struct round *round, struct visit *visit, struct yoke_status *status)
{
    struct call *call = visit->call;
    ssize_t sent =
        send(call->socket, call->unsent, call->unsent_bytes, MSG_DONTWAIT | MSG_NOSIGNAL);
    call->unsent += MAX(sent, 0);
    call->unsent_bytes -= (size_t)MAX(sent, 0);

    char heard[4096];
    ssize_t count = recv(call->socket, heard, sizeof heard, MSG_DONTWAIT);
    if (count == 0 || (count < 0 && errno != EAGAIN)) {
        visit->problem = why_unanswered(round->arena, call);
        call->answered = true;
    }
    for (ssize_t i = 0; i < count; i++) {
        if (heard[i] != '\n') {
            call->line[call->line_bytes] = heard[i];
            call->line_bytes += call->line_bytes + 1 < sizeof call->line;
            continue;
        }
        call->line[call->line_bytes] = '\0';
        call->line_bytes = 0;
        if (starts_with(call->line, MARK) && !heed(round, visit, call->line + strlen(MARK), status))
            return false;
    }
    return true;
}

static bool await_answers(struct round *round, struct visits *visits, struct yoke_status *status)
{
    struct pollfd *polls = NEW_ARRAY(round->arena, struct pollfd, visits->count);
    sigset_t children;
    sigemptyset(&children);
    sigaddset(&children, SIGCHLD);
    for (;;) {
        bool waiting = false;
        for (int i = 0; i < visits->count; i++) {
            const struct call *call = visits->items[i].call;
            waiting |= !call->answered;
            polls[i] = (struct pollfd){call->answered ? -1 : call->socket,
                                       call->unsent_bytes ? POLLIN | POLLOUT : POLLIN, 0};
        }
        if (!waiting)
            return true;
        if (ppoll(polls, (nfds_t)visits->count, NULL, &children) < 0)
            return status_fail(status, "stopped waiting for the hosts: %s", strerror(errno));
        for (int i = 0; i < visits->count; i++)
            if (polls[i].revents && !converse(round, &visits->items[i], status))
                return false;
    }
}

/* Each visit holds a descriptor. */
static void allow_descriptors(int count)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < 2 * (rlim_t)count) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

bool visits_make(struct visits *visits, const struct purpose *purpose, struct yoke_status *status)
{
    struct round round = {.arena = purpose->job->program.arena};
    unsigned long name = 0;
    if (getrandom(&name, sizeof name, 0) < 0)
        return status_fail(status, "cannot name a folder: %s", strerror(errno));
    round.stem = arena_format(round.arena, "yoke-%016lx", name);
    if (!cargo_gather(&round.cargo, purpose->job, status))
        return false;
    const char *script = write_script(&round, purpose);
    if (!script)
        return status_fail(status, "this yoke lacks libexec/yoke/visit.sh");
    allow_descriptors(visits->count);
    for (int i = 0; i < visits->count; i++)
        if (!dial(&round, &visits->items[i], purpose, script, status))
            return false;
    return await_answers(&round, visits, status);
}

const struct visit *visits_find_lost(const struct visits *visits)
{
    for (const struct visit *visit = visits->items; visit < visits->items + visits->count;
         visit++) {
        struct call *call = visit->call;
        if (call->process > 0 && waitpid(call->process, NULL, WNOHANG) > 0) {
            call->process = -1;
            return visit;
        }
    }
    return NULL;
}

/* ssh is ended rather than awaited, since a host may have gone. Its sh tidies up either way. */
void visits_end(struct visits *visits)
{
    enum { PATIENCE_MS = 2000 };
    int patience_ms = PATIENCE_MS;
    for (int i = 0; i < visits->count && visits->items[i].call; i++)
        shutdown(visits->items[i].call->socket, SHUT_WR);
    for (int i = 0; i < visits->count && visits->items[i].call; i++) {
        struct call *call = visits->items[i].call;
        if (call->answered &&
            poll(&(struct pollfd){call->socket, POLLRDHUP, 0}, 1, patience_ms) < 1)
            patience_ms = 0;
        close(call->socket);
        if (call->process > 0 && kill(call->process, SIGKILL) == 0)
            waitpid(call->process, NULL, 0);
    }
    visits->count = 0;
}
