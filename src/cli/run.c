/* `yoke run` */
#include "base/cache.h"
#include "base/command_line.h"
#include "base/files.h"
#include "cli/hostfile.h"
#include "cli/launcher.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_RANKS = 1 << 16 };

static const char HELP[] =
    "usage: yoke run [OPTIONS] PROGRAM [-- ARGS]\n"
    "       yoke run [OPTIONS] SOURCE.c [more sources and cc's flags] [-- ARGS]\n"
    "\n"
    "Builds a source with 'yoke cc -O3 -lm', runs the program, prints one line on standard error "
    "of\n"
    "who did the work, and ends with the program's status.\n"
    "\n"
    "  -n RANKS         start this many MPI ranks; the default is one, with no MPI\n"
    "  --hostfile FILE  start one rank on each host in FILE, shipping what those lack\n"
    "  --mpirun COMMAND the launcher of the MPI to use, such as mpirun.mpich (YOKE_MPIRUN)\n"
    "  --devices LIST   use only these, such as cpu,cuda or opencl:1 (YOKE_DEVICES)\n"
    "  --report FILE    write each loop's time, shares and traffic as JSON (YOKE_REPORT)\n"
    "  --journal FILE   let a stream that was stopped go on where it was (YOKE_JOURNAL)\n"
    "  --check          also run each launch as written, and compare the results (YOKE_CHECK)\n";

/* The flags that only set a variable. */
static const struct {
    const char *flag, *variable;
} SETTERS[] = {{"--devices", "YOKE_DEVICES"},
               {"--report", "YOKE_REPORT"},
               {"--journal", "YOKE_JOURNAL"},
               {"--mpirun", "YOKE_MPIRUN"}};

struct request {
    struct job job;
    LIST(const char *) files; /* the program, or the sources with their flags */
    const char *first_file;
    LIST(const char *) arguments; /* the program's */
};

static bool apply_option(struct request *request, const char *name, const char *value,
                         struct yoke_status *status)
{
    if (!value || !*value)
        return status_fail(status, "%s needs a value", name);
    if (same_text(name, "--hostfile"))
        return (request->job.hosts = hostfile_read(request->job.program.arena, value, status));
    for (int i = 0; i < COUNT(SETTERS); i++)
        if (same_text(name, SETTERS[i].flag))
            return setenv(SETTERS[i].variable, value, 1) == 0;
    char *end;
    long ranks = strtol(value, &end, 10);
    request->job.ranks = (int)ranks;
    return (!*end && ranks >= 1 && ranks <= MOST_RANKS) ||
           status_fail(status, "-n cannot be '%.100s'; use a number of ranks from 1 to %d", value,
                       MOST_RANKS);
}

static bool parse(struct request *request, struct arena *arena, int count, char **words,
                  struct yoke_status *status)
{
    int i = 0;
    for (; i < count && !same_text(words[i], "--"); i++) {
        const char *word = words[i];
        size_t length =
            starts_with(word, "-n") && strspn(word + 2, "0123456789") ? 2 : strcspn(word, "=");
        const char *name = arena_copy(arena, word, length);
        if (is_one_of(name, LAUNCH_FLAGS)) {
            const char *value = word[length]    ? word + length + (word[length] == '=')
                                : i + 1 < count ? words[++i]
                                                : NULL;
            if (!apply_option(request, name, value, status))
                return false;
        } else if (same_text(word, "--check")) {
            setenv("YOKE_CHECK", "1", 1);
        } else if (word[0] == '-' && !request->files.count) {
            return status_fail(status, "run has no option '%.100s'; cc's flags go after the source",
                               word);
        } else if (request->files.count &&
                   (!ends_with(request->first_file, ".c") ||
                    (word[0] != '-' && word[0] != '@' && words[i - 1][0] != '-' &&
                     access(word, F_OK) != 0 && !ends_with(word, ".c")))) {
            return status_fail(status, "put '--' before the program's arguments, such as '%.100s'",
                               word);
        } else {
            request->first_file = request->files.count ? request->first_file : word;
            PUSH(arena, request->files, word);
        }
    }
    for (i++; i < count; i++)
        PUSH(arena, request->arguments, words[i]);

    return request->files.count ||
           status_fail(status, "run needs a program or a C file; see 'yoke run --help'");
}

/* Kernels for other processors would only lengthen the build. */
static bool needs_only_own_isa(const struct request *request)
{
    for (int i = 0; i < request->files.count; i++) {
        const char *word = request->files.items[i];
        if (*word == '@' || starts_with(word, "-m") || starts_with(word, "-fyoke-isa") ||
            starts_with(word, "-fyoke-emit"))
            return false;
    }
    return request->job.ranks < 2 && !request->job.hosts;
}

/* Returns the program's path, or null. */
static const char *build_program(struct arena *arena, const struct request *request)
{
    const char *name = basename(request->first_file);
    const char *folder = arena_format(arena, "%s/bin", request->job.scratch);
    const char *path =
        arena_format(arena, "%s/%.*s", folder, (int)MAX(strlen(name) - strlen(".c"), 1U), name);
    struct command command = compiler_command(arena, "cc");
    command_add(&command, "-O3", NULL);
    if (needs_only_own_isa(request))
        command_add(
            &command,
            arena_format(arena, "-fyoke-isa=%s", ISA_NAMES[widest_isa(request->job.settings)]),
            NULL);
    command_add_all(&command, request->files.items, request->files.count);
    command_add(&command, "-lm", "-o", path, NULL);
    return folder_make(folder) && command_run(&command) == 0 ? path : NULL;
}

static bool mentions(const char *contents, size_t bytes, const char *word)
{
    return memmem(contents, bytes, word, strlen(word));
}

/* Every rank would run the whole of a program that has no yoke in it. A script may start one that
 * has, and a program with MPI of its own, or in a library, means to run on every rank. */
static bool suits_ranks(struct job *job, const char *name)
{
    struct command ldd = {.arena = job->program.arena};
    const char *path = program_path(ldd.arena, name);
    size_t bytes = 0;
    char *contents = path ? file_read(path, &bytes) : NULL;
    bool is_binary = contents && starts_with(contents, "\177ELF");
    command_add(&ldd, "ldd", path, NULL);
    job->has_own_mpi = is_binary && (mentions(contents, bytes, "MPI_Comm_rank") ||
                                     strstr(command_answer(ldd), "\tlibmpi"));
    bool has_yoke = is_binary && mentions(contents, bytes, "YOKE_CLUSTER");
    job->is_joined = has_yoke && !job->has_own_mpi && job->settings->cluster;

    /* One found on PATH, such as env or perf, may stand before the program as a script does. */
    bool suits = !is_binary || has_yoke || job->has_own_mpi || !strchr(name, '/');
    free(contents);
    if (!suits)
        say("'%s' was not built by yoke, so each rank would run all of it; build it with 'yoke cc'",
            name);
    return suits;
}

static bool is_other_source(struct arena *arena, const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && is_one_of(dot, ".cpp .cc .cxx .C .cu .f .f90 .F .F90") &&
           access(name, X_OK) != 0 && !program_path(arena, name);
}

static struct ending run_request(struct arena *arena, struct request *request)
{
    const char *program = request->first_file;
    if (is_other_source(arena, program)) {
        say("'%s' is neither a program nor a C file; yoke lifts only C, but 'yoke cc --help' tells "
            "how to link other languages",
            program);
        return (struct ending){EXIT_FAILURE, 0};
    }
    if (ends_with(program, ".c"))
        program = build_program(arena, request);
    else if (!strchr(program, '/') && access(program, X_OK) == 0)
        program = arena_format(arena, "./%s", program);
    if (program && strchr(program, '/') && access(program, X_OK) != 0) {
        say("cannot run '%s': %s", program, strerror(errno));
        program = NULL;
    }
    if (!program ||
        ((request->job.ranks > 1 || request->job.hosts) && !suits_ranks(&request->job, program)))
        return (struct ending){EXIT_FAILURE, 0};
    command_add(&request->job.program, program, NULL);
    command_add_all(&request->job.program, request->arguments.items, request->arguments.count);
    return launch_job(&request->job);
}

int command_run_program(struct arena *arena, int count, char **words)
{
    for (int i = 0; i < count && !same_text(words[i], "--"); i++)
        if (is_help(words[i]))
            return print_help(HELP);
    struct request request = {.job.program.arena = arena, .first_file = ""};
    struct yoke_status status = {"out of memory"};
    if (!parse(&request, arena, count, words, &status))
        return report_misuse(&status);
    struct settings settings;
    setenv("YOKE_SUMMARY", "1", 0);
    offer_plugins(arena);
    if (!read_settings(arena, &settings))
        return EXIT_MISUSE;
    request.job.settings = &settings;
    if (*settings.journal)
        setenv("YOKE_JOURNAL", settings.journal, 1);

    /* Other hosts may share a home folder, but never /tmp. */
    char *cache = request.job.hosts ? cache_folder() : NULL;
    char *scratch = cache && folder_make(cache) ? folder_make_temporary(cache) : NULL;
    free(cache);
    if (!scratch && !(scratch = folder_make_temporary(NULL))) {
        say("cannot make a scratch folder under TMPDIR: %s", strerror(errno));
        return EXIT_FAILURE;
    }
    request.job.scratch = scratch;
    struct ending ending = run_request(arena, &request);
    folder_remove(scratch);
    free(scratch);

    /* A shell stops a script only if its child died of the Ctrl-C, rather than exiting after it. */
    if (ending.signal == SIGINT)
        die_of(SIGINT);
    else if (ending.signal && ending.signal != SIGPIPE)
        say("the program was ended by signal %d (%s)", ending.signal, strsignal(ending.signal));
    return ending.exit_status;
}
