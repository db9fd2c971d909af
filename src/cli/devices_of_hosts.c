#include "cli/devices_of_hosts.h"

#include "base/command_line.h"
#include "base/files.h"
#include "cli/json_output.h"
#include "cli/visit.h"

#include <errno.h>
#include <stdlib.h>

static void print_host(const struct visit *visit)
{
    printf("%s\n", visit->host->name);
    if (visit->problem)
        printf("  unusable: it %s\n", visit->problem);
    for (const char *line = visit->listing; line && *line; line = strchr(line, '\n') + 1)
        printf("  %.*s\n", (int)strcspn(line, "\n"), line);
}

/* A host's object is what `yoke devices --json` gave there, with its name and its problem. */
static json_t *host_object(const struct visit *visit)
{
    json_t *host = json_pack("{ss sb so?}", "name", visit->host->name, "usable", !visit->problem,
                             "reason", visit->problem ? json_string(visit->problem) : NULL);
    json_t *listing = visit->listing ? json_loads(visit->listing, 0, NULL) : NULL;
    json_object_update(host, listing);
    json_object_del(host, "format");
    json_decref(listing);
    return host;
}

static int print_hosts(const struct visits *visits, bool as_json)
{
    json_t *hosts = json_array();
    int unusable = 0;
    for (struct visit *visit = visits->items; visit < visits->items + visits->count; visit++) {
        if (!visit->problem && !visit->listing)
            visit->problem = "could not run 'yoke devices'";
        unusable += visit->problem != NULL;
        if (as_json)
            json_array_append_new(hosts, host_object(visit));
        else
            print_host(visit);
    }
    if (as_json)
        print_json_tree(json_pack("{si sO}", "format", 1, "hosts", hosts));
    json_decref(hosts);
    fflush(stdout);
    if (unusable)
        say("%d of %d hosts cannot take part in a run", unusable, visits->count);
    return unusable ? EXIT_FAILURE : 0;
}

int list_hosts(struct job *job, bool as_json)
{
    struct arena *arena = job->program.arena;
    struct mpirun mpirun;
    struct yoke_status status;
    if (!mpirun_find(arena, &mpirun, &status))
        return report_failure(&status);
    process_catch_interruptions();
    char *scratch = folder_make_temporary(NULL);
    if (!scratch) {
        say("cannot make a scratch folder under TMPDIR: %s", strerror(errno));
        return EXIT_FAILURE;
    }
    job->scratch = scratch;
    struct visits visits = {0};
    for (int i = 0; i < job->hosts->count; i++)
        PUSH(arena, visits, {.host = &job->hosts->items[i]});
    struct purpose purpose = {job, &mpirun, .devices_flags = as_json ? "--json" : ""};
    int exit_status = visits_make(&visits, &purpose, &status) ? print_hosts(&visits, as_json)
                                                              : report_failure(&status);
    visits_end(&visits);
    folder_remove(scratch);
    free(scratch);
    return exit_status;
}
