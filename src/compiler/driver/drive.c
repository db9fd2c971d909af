/* Acts as cc. cc itself compiles each original file first, so that messages, dependency files and
 * failures are its own; lifting then replaces the object. */
#include "compiler/driver/build.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

typedef LIST(struct survey) survey_list;

static const char *with_suffix(struct build *build, const char *path, const char *suffix)
{
    const char *dot = strrchr(basename(path), '.');
    return arena_format(build->arena, "%.*s%s", (int)(dot ? (size_t)(dot - path) : strlen(path)),
                        path, suffix);
}

static const char *product_of(struct build *build, const struct argument *source)
{
    const char *output = build->options.output;
    return output ? output : with_suffix(build, basename(source->word), ".o");
}

static survey_list read_sources(struct build *build)
{
    survey_list surveys = {0};
    for (int i = 0; i < build->options.arguments.count; i++)
        if (build->options.arguments.items[i].role == ROLE_SOURCE)
            PUSH(build->arena, surveys, survey_read(build, &build->options.arguments.items[i]));
    return surveys;
}

/* A byte from `gate` says that cc has made the objects; its end, that cc has failed. */
static int lift_behind(struct build *build, int gate)
{
    survey_list surveys = read_sources(build);
    for (int i = 0; i < surveys.count; i++)
        survey_loops(build, &surveys.items[i]);
    struct lifting *lifting = surveys.count ? lift_start(build, &surveys.items[0]) : NULL;
    bool lifted = !process_interruption() && read(gate, &(char){0}, 1) == 1;
    if (!lifted && lifting)
        lift_finish(lifting, NULL);
    for (int i = 0; i < surveys.count && lifted; i++)
        lifted = lift_finish(i ? lift_start(build, &surveys.items[i]) : lifting,
                             product_of(build, surveys.items[i].source));
    if (process_interruption())
        return SIGNALLED + process_interruption();
    return lifted ? 0 : EXIT_FAILURE;
}

/* An interrupted build's objects may be unlifted, and make would take them for finished. */
static void remove_objects(struct build *build)
{
    for (int i = 0; i < build->options.arguments.count; i++) {
        const struct argument *source = &build->options.arguments.items[i];
        if (source->role == ROLE_SOURCE && is_ordinary_file(product_of(build, source)))
            unlink(product_of(build, source));
    }
}

static int settle(struct build *build, int lifter_status)
{
    int signal_number = lifter_status - SIGNALLED;
    if (signal_number == SIGINT || signal_number == SIGTERM || signal_number == SIGHUP) {
        remove_objects(build);
    } else if (signal_number > 0) {
        say("warning: loops stay as written, since lifting ended with signal %d (%s)",
            signal_number, strsignal(signal_number));
        return 0;
    }
    return lifter_status;
}

/* The loops are analysed while cc compiles. That takes a process of its own, since the text may
 * not be C at all, and nothing that it does to libclang may cost the user cc's answer. */
static int compile_only(struct build *build)
{
    struct command command = host_compiler(&build->options, EVERY_ROLE);
    allow_own_pragmas(build, &command);
    pid_t compiler = start_cc(build, &command);
    if (compiler < 0)
        return NOT_STARTED;
    int gate[2];
    pid_t lifter = pipe2(gate, O_CLOEXEC) == 0 ? fork() : -1;
    if (lifter < 0) {
        say("warning: loops stay as written, since no process can start: %s", strerror(errno));
        return process_wait(compiler);
    }
    if (lifter == 0) {
        close(gate[1]);
        _exit(lift_behind(build, gate[0]));
    }
    int status = process_wait(compiler);
    if (status == 0 && write(gate[1], "", 1) != 1)
        status = EXIT_FAILURE;
    close(gate[1]);
    int lifter_status = process_wait(lifter);
    close(gate[0]);
    return status ? status : settle(build, lifter_status);
}

/* Where cc would have taken one step, each of two gets flags that only the other needs. */
static void allow_unused_flags(struct build *build, struct command *command)
{
    if (!build_target(build)->front.from_gcc)
        command_add(command, "-Qunused-arguments", NULL);
}

static int compile_for_link(struct build *build, struct survey *survey, const char *object)
{
    const struct options *options = &build->options;
    const struct argument *source = survey->source;
    struct command command =
        host_compiler(options, ROLE(DEPENDENCIES) | ROLE(PREPROCESSOR) | ROLE(DIAGNOSTICS) |
                                   ROLE(MACHINE) | ROLE(CODE));
    allow_unused_flags(build, &command);
    allow_own_pragmas(build, &command);
    command_add(&command, "-c", "-x", source_language(source), source->word, "-o", object, NULL);

    /* cc would have named these after the program, not after a scratch file. */
    if (options_have(options, "-MD -MMD")) {
        const char *product = product_of(build, source);
        if (!options_find(options, "-MF"))
            command_add(&command, "-MF", with_suffix(build, product, ".d"), NULL);
        if (!options_find(options, "-MT") && !options_find(options, "-MQ"))
            command_add(&command, "-MQ", product, NULL);
    }
    int status = run_cc(build, &command);
    if (status)
        return status;
    survey_loops(build, survey);
    return lift_finish(lift_start(build, survey), object) ? 0 : EXIT_FAILURE;
}

/* Coverage files and the like are named after the object, so cc must choose that name itself. */
static bool names_own_files(const struct options *options)
{
    return options_have(options, "--coverage -fprofile-arcs") ||
           options_find(options, "-fprofile-generate") || options_find(options, "-gsplit-dwarf") ||
           options_find(options, "@");
}

static bool compiles_apart(struct build *build, survey_list surveys)
{
    bool has_directives = false;
    for (int i = 0; i < surveys.count; i++)
        has_directives |= surveys.items[i].has_directives;
    return has_directives && !names_own_files(&build->options);
}

static int compile_and_link(struct build *build)
{
    survey_list surveys = read_sources(build);
    struct command link = host_compiler(&build->options, 0);
    if (!compiles_apart(build, surveys)) {
        allow_own_pragmas(build, &link);
        return link_objects(build, &link, NULL);
    }

    const char **objects = NEW_ARRAY(build->arena, const char *, surveys.count);
    int status = 0;
    for (int i = 0; i < surveys.count; i++) {
        objects[i] = scratch_file(build, ".o");
        int compiled = compile_for_link(build, &surveys.items[i], objects[i]);
        status = status ? status : compiled;
    }
    allow_unused_flags(build, &link);
    return status ? status : link_objects(build, &link, objects);
}

int drive(struct build *build)
{
    if (build->options.mode == MODE_OTHER) {
        struct command command = host_compiler(&build->options, EVERY_ROLE);
        allow_own_pragmas(build, &command);
        return run_cc(build, &command);
    }
    return build->options.mode == MODE_COMPILE ? compile_only(build) : compile_and_link(build);
}
