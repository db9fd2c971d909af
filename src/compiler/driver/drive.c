/* Acts as cc. cc itself compiles each original file first, so that messages, dependency files and
 * failures are its own; lifting then replaces the object. */
#include "base/files.h"
#include "compiler/driver/build.h"

#include <errno.h>
#include <stdlib.h>

static const unsigned EVERY_ROLE = ~0U;

static const char *with_suffix(struct build *build, const char *path, const char *suffix)
{
    const char *dot = strrchr(basename(path), '.');
    return arena_format(build->arena, "%.*s%s", (int)(dot ? (size_t)(dot - path) : strlen(path)),
                        path, suffix);
}

static int compile_only(struct build *build)
{
    const struct options *options = &build->options;
    struct command command = host_compiler(options, EVERY_ROLE);
    int status = command_run(&command);
    for (int i = 0; i < options->arguments.count && status == 0; i++) {
        const struct argument *source = &options->arguments.items[i];
        const char *object =
            options->output ? options->output : with_suffix(build, basename(source->word), ".o");
        if (source->role == ROLE_SOURCE && !lift_object(build, source->word, object))
            status = EXIT_FAILURE;
    }
    return status;
}

static int compile_for_link(struct build *build, const char *source, const char *object)
{
    const struct options *options = &build->options;
    struct command command =
        host_compiler(options, ROLE(DEPENDENCIES) | ROLE(PREPROCESSOR) | ROLE(DIAGNOSTICS) |
                                   ROLE(MACHINE) | ROLE(CODE));
    command_add(&command, "-c", "-x", "c", source, "-o", object, NULL);

    /* cc would have named these after the program, not after a scratch file. */
    if (options_have(options, "-MD -MMD")) {
        const char *product =
            options->output ? options->output : with_suffix(build, basename(source), ".o");
        if (!options_find(options, "-MF"))
            command_add(&command, "-MF", with_suffix(build, product, ".d"), NULL);
        if (!options_find(options, "-MT") && !options_find(options, "-MQ"))
            command_add(&command, "-MQ", product, NULL);
    }
    int status = command_run(&command);
    return status || lift_object(build, source, object) ? status : EXIT_FAILURE;
}

/* The program records where the plug-ins are. An executable also refers to `yoke_start`, which
 * makes it join the other ranks; a shared library must not. */
static bool add_runtime(struct build *build, struct command *link)
{
    const char *folder = arena_format(build->arena, "%s/lib/yoke", build->root);
    const char *text = arena_format(
        build->arena,
        "__attribute__((visibility(\"hidden\"))) const char yoke_plugin_folder[] = %s;\n",
        quoted(build->arena, folder, strlen(folder)));
    const char *source = scratch_file(build, ".c"), *object = scratch_file(build, ".o");
    if (!file_write(source, text, strlen(text))) {
        say("cannot write '%s': %s", source, strerror(errno));
        return false;
    }
    struct command command = host_compiler(&build->options, ROLE(MACHINE));
    command_add(&command, "-w", "-g0", "-fPIC", "-c", source, "-o", object, NULL);
    if (!options_have(&build->options, "-shared -nostdlib -nostartfiles -nodefaultlibs"))
        command_add(link, "-Wl,-u,yoke_start", NULL);
    if (options_have(&build->options, "-shared")) /* the runtime's threads outlive a dlclose */
        command_add(link, "-Wl,-z,nodelete", NULL);
    command_add(link, object, arena_format(build->arena, "-L%s/lib", build->root), "-l:libyoke.a",
                "-Wl,--push-state,--as-needed", "-lm", "-ldl", "-Wl,--pop-state", NULL);
    return command_run(&command) == 0;
}

/* Coverage files and the like are named after the object, so cc must choose that name itself. */
static bool lifts_sources(struct build *build)
{
    return !options_have(&build->options,
                         "--coverage -fprofile-arcs -fprofile-generate -gsplit-dwarf") &&
           !options_find(&build->options, "@");
}

static int compile_and_link(struct build *build)
{
    const struct options *options = &build->options;
    struct command link = host_compiler(options, 0);
    int status = 0;
    for (int i = 0; i < options->arguments.count; i++) {
        const struct argument *argument = &options->arguments.items[i];
        if (argument->role == ROLE_SOURCE && lifts_sources(build)) {
            const char *object = scratch_file(build, ".o");
            int compiled = compile_for_link(build, argument->word, object);
            status = status ? status : compiled;
            command_add(&link, object, NULL);
        } else if (argument->role <= ROLE_INPUT && argument->language) {
            command_add(&link, "-x", argument->language, argument->word, "-x", "none", NULL);
        } else if (argument->role != ROLE_LANGUAGE) {
            add_argument(&link, argument);
        }
    }
    if (status)
        return status;
    return options_have(options, "-r") || add_runtime(build, &link) ? command_run(&link)
                                                                    : EXIT_FAILURE;
}

int drive(struct build *build)
{
    if (build->options.mode == MODE_OTHER) {
        struct command command = host_compiler(&build->options, EVERY_ROLE);
        return command_run(&command);
    }
    return build->options.mode == MODE_COMPILE ? compile_only(build) : compile_and_link(build);
}
