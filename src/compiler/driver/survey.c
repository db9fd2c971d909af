/* Preprocesses a C file with the user's flags, and finds out what each of its loops can become. */
#include "compiler/analysis/analyse.h"
#include "compiler/driver/build.h"
#include "compiler/front/stream/streams.h"
#include "compiler/front/words.h"

/* Text that is already preprocessed may still hold comments, or lack line markers. clang has no
 * -fpreprocessed, and itself preprocesses such a file again. */
static struct command preprocessor(struct build *build, const struct argument *source)
{
    const unsigned roles = ROLE(MACHINE) | ROLE(CODE);
    if (!same_text(source_language(source), "cpp-output"))
        return host_compiler(&build->options, roles | ROLE(PREPROCESSOR));
    struct command command = host_compiler(&build->options, roles);
    if (build_target(build)->front.from_gcc)
        command_add(&command, "-fpreprocessed", NULL);
    return command;
}

/* A guess from the file as written. A wrong one costs only time. */
static bool will_be_parsed(struct build *build, const struct argument *source)
{
    enum { FEW_BYTES = 4096 };
    size_t bytes;
    const char *text = read_text(build, source->word, &bytes);
    bool may_be_watched = build->options.mode == MODE_COMPILE && build->options.watch != WATCH_NONE;
    return text && (strstr(text, "pragma omp") || (may_be_watched && bytes < FEW_BYTES));
}

void survey_read(struct build *build, struct survey *survey)
{
    const struct argument *source = survey->source;
    if (survey->is_read || !is_ordinary_file(source->word)) /* a pipe can be read only once */
        return;
    survey->is_read = true;
    struct command command = preprocessor(build, source);
    const char *preprocessed = scratch_file(build, ".i");
    command.errors = "/dev/null"; /* cc reports on the original */
    command_add(&command, "-w", "-E", "-x", "c", source->word, "-o", preprocessed, NULL);
    pid_t process = start_cc(build, &command);
    if (will_be_parsed(build, source)) {
        ask_for_target(build);
        front_prepare(&(struct yoke_status){0});
        build_target(build);
    }
    if (process_wait(process) == 0)
        survey->text = read_text(build, preprocessed, &survey->length);
    bool has_own = survey->text && strstr(survey->text, YOKE_PRAGMA);
    if (has_own) {
        command = preprocessor(build, source);
        expand_pragmas(build, survey, &command);
    }
    survey->has_directives = has_own || (survey->text && strstr(survey->text, "#pragma omp"));
}

static void survey_streams(struct build *build, struct survey *survey)
{
    const struct front_options *options = &build_target(build)->front;
    struct command command = host_program(build->arena);
    command.output = scratch_file(build, ".i");
    command_add(&command, "-E", "-P", "-x", "c",
                arena_format(build->arena, "%s/include/yoke/stream.h", build->root), NULL);
    if (options->refusal)
        say("warning: the streams of '%s' stay serial: %s", survey->source->word, options->refusal);
    const char *header = !options->refusal && run_cc(build, &command) == 0
                             ? read_text(build, command.output, NULL)
                             : NULL;
    const char *text =
        header ? rewrite_streams(build->arena, survey->text, header, options, &survey->is_misused)
               : NULL;
    if ((survey->has_streams = text))
        survey->length = strlen(survey->text = text);
}

void survey_loops(struct build *build, struct survey *survey)
{
    if (survey->text && has_streams(survey->text))
        survey_streams(build, survey);
    if (!survey->text || survey->is_misused)
        return;
    struct front *front = front_open(build->arena, survey->text, survey->length,
                                     &build_target(build)->front, &survey->sites);
    survey->is_misused |= !front;
    if (!front)
        return;
    analyse_sites(survey->sites);
    survey->watching = front_close(front);
}

void allow_own_pragmas(struct build *build, struct command *command)
{
    for (int i = 0; i < build->options.arguments.count; i++) {
        const struct argument *source = &build->options.arguments.items[i];
        const char *text = source->role == ROLE_SOURCE && is_ordinary_file(source->word)
                               ? read_text(build, source->word, NULL)
                               : NULL;
        if (text && (strstr(text, "pragma yoke") || strstr(text, "_Pragma(\"yoke")))
            command_add(command, "-Wno-unknown-pragmas", NULL);
    }
}
