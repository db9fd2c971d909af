/* `yoke report` */
#include "base/command_line.h"
#include "base/files.h"
#include "cli/commands.h"
#include "report/run/sections.h"
#include "topology/read/json.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

static const char HELP[] =
    "usage: yoke report RUN.json [-o RUN.html]\n"
    "\n"
    "Tells where a run's time went: for each loop, each device's share, idle time and traffic, "
    "the\n"
    "prediction's error, and why a device went unused. 'yoke run --report RUN.json' or "
    "YOKE_REPORT\n"
    "makes the file; - reads it from standard input.\n"
    "\n"
    "  -o, --output FILE  also write it as one self-contained page, with a timeline and charts\n";

struct request {
    const char *input, *page;
};

static bool parse(struct request *request, int count, char **words, struct yoke_status *status)
{
    for (int i = 0; i < count; i++) {
        const char *word = words[i];
        if (is_one_of(word, "-o --output"))
            request->page = i + 1 < count ? words[++i] : "";
        else if (starts_with(word, "--output="))
            request->page = strchr(word, '=') + 1;
        else if (request->input || (word[0] == '-' && word[1]))
            return status_fail(status, "report does not take '%.200s'", word);
        else
            request->input = word;
    }
    if (request->page && !*request->page)
        return status_fail(status, "-o needs a value");
    return request->input || status_fail(status, "report needs a run's JSON file");
}

static bool same_file(const char *a, const char *b)
{
    struct stat one, other;
    return stat(a, &one) == 0 && stat(b, &other) == 0 && one.st_dev == other.st_dev &&
           one.st_ino == other.st_ino;
}

static bool write_page(struct arena *arena, const struct request *request, const struct run *run,
                       struct yoke_status *status)
{
    if (same_file(request->input, request->page))
        return status_fail(status, "-o would overwrite the report '%.300s'", request->input);
    struct document page = {arena, fopen(request->page, "we"), true};
    if (page.file)
        write_run(&page, run,
                  same_text(request->input, "-")
                      ? "yoke report"
                      : arena_format(arena, "yoke report: %s", basename(request->input)));
    return file_finish(page.file) ||
           status_fail(status, "cannot write '%.300s': %s", request->page, strerror(errno));
}

int command_report(struct arena *arena, int count, char **words)
{
    for (int i = 0; i < count; i++)
        if (is_help(words[i]))
            return print_help(HELP);
    struct request request = {0};
    struct yoke_status status;
    if (!parse(&request, count, words, &status) || !request.input) {
        say("%s; see 'yoke report --help'", status.message);
        return EXIT_MISUSE;
    }
    struct text text;
    struct run run;
    json_t *root = text_load(arena, request.input, &text, &status)
                       ? json_of_format(&text, RUN_FORMAT, &status)
                       : NULL;
    bool ok = root && run_read(&run, arena, root, &status);
    if (!ok)
        blame_file(&status, request.input);
    ok = ok && (!request.page || write_page(arena, &request, &run, &status));
    if (ok)
        write_run(&(struct document){arena, stdout, false}, &run, "");
    json_decref(root);
    return ok ? 0 : report_failure(&status);
}
