#include "base/process.h"

#include "base/common.h"
#include "base/files.h"
#include "base/status.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile sig_atomic_t interruption;

static void note_interruption(int signal_number)
{
    interruption = signal_number;
}

void process_catch_interruptions(void)
{
    static const int SIGNALS[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction before, action = {.sa_handler = note_interruption};
    for (int i = 0; i < COUNT(SIGNALS); i++)
        if (sigaction(SIGNALS[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(SIGNALS[i], &action, NULL);
}

int process_interruption(void)
{
    return interruption;
}

void command_add(struct command *command, ...)
{
    va_list words;
    va_start(words, command);
    for (const char *word; (word = va_arg(words, const char *));)
        PUSH(command->arena, command->words, word);
    va_end(words);
}

void command_add_all(struct command *command, const char *const *words, int count)
{
    for (int i = 0; i < count; i++)
        PUSH(command->arena, command->words, words[i]);
}

void command_add_split(struct command *command, const char *words)
{
    char *rest = arena_copy(command->arena, words, strlen(words));
    for (char *word; (word = strsep(&rest, " \t"));)
        if (*word)
            PUSH(command->arena, command->words, word);
}

static char **argument_vector(const struct command *command)
{
    char **vector = NEW_ARRAY(command->arena, char *, command->words.count + 1);
    for (int i = 0; i < command->words.count; i++)
        vector[i] = (char *)command->words.items[i];
    return vector;
}

pid_t command_start(const struct command *command)
{
    if (interruption)
        return -1;
    const int flags = O_WRONLY | O_CREAT | O_APPEND;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int stream = STDIN_FILENO; command->channel && stream <= STDOUT_FILENO; stream++)
        posix_spawn_file_actions_adddup2(&actions, command->channel, stream);
    if (command->input)
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, command->input, O_RDONLY, 0);
    if (command->output)
        posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, command->output, flags, 0666);
    if (command->errors)
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, command->errors, flags, 0666);

    sigset_t blocked;
    sigemptyset(&blocked);
    if (command->blocked_signal)
        sigaddset(&blocked, command->blocked_signal);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &blocked);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

    pid_t process;
    const char *program = command->words.items[0];
    int error =
        posix_spawnp(&process, program, &actions, &attributes, argument_vector(command), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        say("cannot run '%s': %s", program, strerror(error));
    return error ? -1 : process;
}

int process_wait(pid_t process)
{
    int status = 0;
    if (process < 0)
        return NOT_STARTED;
    for (;;) {
        if (interruption)
            kill(process, interruption);
        if (waitpid(process, &status, 0) >= 0)
            break;
        if (errno != EINTR)
            return NOT_STARTED;
    }
    return WIFSIGNALED(status) ? SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
}

int command_run(const struct command *command)
{
    return process_wait(command_start(command));
}

int command_replace_process(const struct command *command)
{
    execvp(command->words.items[0], argument_vector(command));
    say("cannot run '%s': %s", command->words.items[0], strerror(errno));
    return NOT_STARTED;
}

const char *absolute_path(struct arena *arena, const char *path)
{
    char here[PATH_MAX];
    return *path == '/' || !getcwd(here, sizeof here) ? path
                                                      : arena_format(arena, "%s/%s", here, path);
}

const char *program_path(struct arena *arena, const char *name)
{
    const char *path = strchr(name, '/') ? "" : getenv("PATH");
    char *rest = arena_format(arena, "%s", path ? path : "/bin:/usr/bin");
    for (const char *folder; (folder = strsep(&rest, ":"));) {
        const char *file = *folder ? arena_format(arena, "%s/%s", folder, name) : name;
        struct stat about;
        if (stat(file, &about) == 0 && S_ISREG(about.st_mode) && access(file, X_OK) == 0)
            return absolute_path(arena, file);
    }
    return NULL;
}

const char *command_answer(struct command command)
{
    int file = memfd_create("answer", MFD_CLOEXEC);
    command.output = command.errors = arena_format(command.arena, "/proc/self/fd/%d", file);
    command_run(&command);
    char *contents = file_read(command.output, NULL);
    const char *answer = arena_format(command.arena, "%s", contents ? contents : "");
    free(contents);
    if (file >= 0)
        close(file);
    return answer;
}

const char *installation_root(struct arena *arena)
{
    char *path = arena_allocate(arena, PATH_MAX);
    return readlink("/proc/self/exe", path, PATH_MAX - 1) < 0 ? "." : dirname(dirname(path));
}
