/* Acts as cc. cc itself compiles each original file first, so that messages, dependency files and
 * failures are its own; lifting then replaces the object. */
#include "compiler/driver/build.h"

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

static survey_list list_sources(struct build *build)
{
    survey_list surveys = {0};
    for (int i = 0; i < build->options.arguments.count; i++)
        if (build->options.arguments.items[i].role == ROLE_SOURCE)
            PUSH(build->arena, surveys, {.source = &build->options.arguments.items[i]});
    return surveys;
}

static int compile_only(struct build *build)
{
    survey_list surveys = list_sources(build);
    const char **objects = NEW_ARRAY(build->arena, const char *, surveys.count);
    for (int i = 0; i < surveys.count; i++)
        objects[i] = product_of(build, surveys.items[i].source);
    struct command command = host_compiler(&build->options, EVERY_ROLE);
    allow_own_pragmas(build, &command);
    return compile_and_lift(build, &command, surveys, objects);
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
    return compile_and_lift(build, &command, (survey_list){survey, 1}, &object);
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
    if (names_own_files(&build->options))
        return false;
    for (int i = 0; i < surveys.count; i++) {
        survey_read(build, &surveys.items[i]);
        if (surveys.items[i].has_directives)
            return true;
    }
    return false;
}

static int compile_and_link(struct build *build)
{
    survey_list surveys = list_sources(build);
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
