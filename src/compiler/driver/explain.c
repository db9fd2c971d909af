/* Tells each loop's level, and why. */
#include "compiler/driver/build.h"

#include <jansson.h>
#include <stdlib.h>

void print_remarks(site_list sites, FILE *out)
{
    static const char *const VERDICTS[] = {
        [LEVEL_HOST] = "stays on the host's threads",
        [LEVEL_VECTOR] = "is a vector kernel on this rank's threads",
        [LEVEL_ANYWHERE] = "runs anywhere",
    };
    for (int i = 0; i < sites.count; i++) {
        const struct site *site = sites.items[i];
        fprintf(out, "%s:%d:1: remark: loop %s: %s\n", site->file, site->line,
                VERDICTS[site->level], site->reason);
    }
}

static int print_json(site_list sites)
{
    static const char *const LEVELS[] = {"host", "vector", "anywhere"};
    json_t *loops = json_array();
    json_error_t error;
    for (int i = 0; i < sites.count; i++) {
        const struct site *site = sites.items[i];
        json_t *loop =
            json_pack_ex(&error, 0, "{ss si ss ss}", "file", site->file, "line", site->line,
                         "level", LEVELS[site->level], "reason", site->reason);
        if (json_array_append_new(loops, loop) != 0) {
            say("cannot put '%s' into JSON: %s", site->file, error.text);
            json_decref(loops);
            return EXIT_FAILURE;
        }
    }
    json_t *root = json_pack("{si so}", "format", 1, "loops", loops);
    json_dumpf(root, stdout, JSON_INDENT(2));
    putchar('\n');
    json_decref(root);
    return 0;
}

int explain(struct build *build, bool as_json)
{
    struct yoke_status absence;
    if (!front_prepare(&absence)) {
        say("explain needs libclang, which cannot be loaded: %s", absence.message);
        return EXIT_FAILURE;
    }
    site_list sites = {0};
    int sources = 0;
    for (int i = 0; i < build->options.arguments.count; i++) {
        const struct argument *source = &build->options.arguments.items[i];
        if (source->role != ROLE_SOURCE)
            continue;
        sources++;
        struct command check =
            host_compiler(&build->options, ROLE(PREPROCESSOR) | ROLE(MACHINE) | ROLE(CODE));
        command_add(&check, "-w", "-fsyntax-only", "-x", source_language(source), source->word,
                    NULL);
        if (run_cc(build, &check) != 0)
            return EXIT_FAILURE;
        struct survey survey = {.source = source};
        survey_read(build, &survey);
        if (!survey.text) {
            say("cannot read '%s' a second time; explain needs an ordinary file", source->word);
            return EXIT_FAILURE;
        }
        survey_loops(build, &survey);
        if (survey.is_misused)
            return EXIT_FAILURE;
        if (!survey.sites.count && !as_json)
            say("'%s' has no OpenMP loop", source->word);
        for (int s = 0; s < survey.sites.count; s++)
            PUSH(build->arena, sites, survey.sites.items[s]);
    }
    if (!sources) {
        say("explain needs a C file; see 'yoke explain --help'");
        return EXIT_MISUSE;
    }
    if (as_json)
        return print_json(sites);
    print_remarks(sites, stdout);
    return 0;
}
