/* Preprocesses a C file with the user's flags, and finds out what each of its loops can become. */
#include "base/files.h"
#include "compiler/analysis/analyse.h"
#include "compiler/driver/build.h"

#include <stdlib.h>

const char *scratch_file(struct build *build, const char *suffix)
{
    return arena_format(build->arena, "%s/%d%s", build->scratch, ++build->files, suffix);
}

const char *read_text(struct build *build, const char *path, size_t *length)
{
    size_t bytes = 0;
    char *contents = file_read(path, &bytes);
    const char *text = contents ? arena_copy(build->arena, contents, bytes) : NULL;
    free(contents);
    if (length)
        *length = bytes;
    return text;
}

bool survey_source(struct build *build, const char *source, struct survey *survey)
{
    struct command command =
        host_compiler(&build->options, ROLE(PREPROCESSOR) | ROLE(MACHINE) | ROLE(CODE));
    const char *preprocessed = scratch_file(build, ".i");
    command.errors = "/dev/null"; /* cc has already reported on the original */
    command_add(&command, "-w", "-E", "-x", "c", source, "-o", preprocessed, NULL);
    *survey = (struct survey){0};
    if (command_run(&command) != 0 ||
        !(survey->text = read_text(build, preprocessed, &survey->length)))
        return false;
    if (strstr(survey->text, "#pragma omp")) {
        survey->sites =
            front_read(build->arena, survey->text, survey->length, &build_target(build)->front);
        analyse_sites(survey->sites);
    }
    return true;
}
