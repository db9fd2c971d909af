/* `yoke remote`: puts the client libraries first in the loader's path, and runs the program. */
#include "base/process.h"
#include "remote/commands/commands.h"

#include <limits.h>
#include <stdlib.h>

/* So that a wrong key or address is told before the program starts. One server is enough. */
static bool any_server_answers(const struct caller *caller)
{
    struct yoke_status causes[MOST_SERVERS];
    for (int i = 0; i < caller->address_count; i++) {
        char *json = caller_ask(caller, i, &causes[i]);
        bool answers = json;
        free(json);
        if (answers)
            return true;
    }
    for (int i = 0; i < caller->address_count; i++)
        say("%s", causes[i].message);
    return false;
}

/* Paths are made absolute, because the program may change its folder before it uses a GPU. */
static const char *absolute(struct arena *arena, const char *path)
{
    char *full = arena_allocate(arena, PATH_MAX);
    return realpath(path, full) ? full : path;
}

static void set_variables(struct arena *arena, const struct caller *caller)
{
    const char *servers = "";
    for (int i = 0; i < caller->address_count; i++) {
        const struct address *address = &caller->addresses[i];
        const char *path = address->is_local ? absolute(arena, address->local.sun_path) : NULL;
        bool fits = path && strlen(path) < sizeof address->local.sun_path && !strchr(path, ',');
        servers = arena_format(arena, "%s%s%s%s", servers, i ? "," : "", fits ? "unix:" : "",
                               fits ? path : address->text);
    }
    setenv(SERVER_VARIABLE, servers, true);
    if (caller->key_file)
        setenv(KEY_VARIABLE, absolute(arena, caller->key_file), true);
    const char *rest = getenv("LD_LIBRARY_PATH");
    const char *own =
        absolute(arena, arena_format(arena, "%s/../lib/yoke/remote", installation_root(arena)));
    setenv("LD_LIBRARY_PATH", rest && *rest ? arena_format(arena, "%s:%s", own, rest) : own, true);
}

int job_remote(int count, char **words)
{
    static const struct option FLAGS[] = {CALLER_FLAGS, {0}};
    struct caller caller = {0};
    for (int flag; (flag = next_option(count, words, FLAGS)) != -1;)
        if (!caller_take_flag(&caller, flag))
            return EXIT_MISUSE;
    if (optind == count) {
        say("remote needs a program to run; see 'yoke remote --help'");
        return EXIT_MISUSE;
    }
    int status = caller_prepare(&caller);
    if (status || !any_server_answers(&caller))
        return status ? status : EXIT_FAILURE;
    struct arena arena = {0};
    struct command command = {.arena = &arena};
    set_variables(&arena, &caller);
    command_add_all(&command, (const char *const *)words + optind, count - optind);
    status = command_replace_process(&command);
    arena_free(&arena);
    return status;
}
