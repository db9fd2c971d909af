/* `yoke nbody` and the other applications. Each is a program in libexec that `yoke cc` built, and
 * is launched as `yoke run` launches any other. */
#include "cli/commands.h"

#include <stdlib.h>
#include <unistd.h>

/* How many words, from this one on, are a flag of the launch rather than of the application. */
static int launch_words(struct arena *arena, const char *word)
{
    if (same_text(word, "--check") || (starts_with(word, "-n") && strspn(word + 2, "0123456789")))
        return 1;
    size_t length = strcspn(word, "=");
    if (!is_one_of(arena_copy(arena, word, length), LAUNCH_FLAGS))
        return 0;
    return word[length] ? 1 : 2;
}

static int run_application(struct arena *arena, const char *name, int count, char **words)
{
    const char *program = helper_path(arena, arena_format(arena, "yoke-%s", name));
    if (access(program, X_OK) != 0) {
        say("this yoke was built without '%s'; its build named the library that it needs", name);
        return EXIT_FAILURE;
    }
    offer_plugins(arena);
    LIST(char *) launch = {0};
    struct command own = {.arena = arena};
    bool wants_help = false, flags_ended = false;
    command_add(&own, program, NULL);
    for (int i = 0; i < count; i++) {
        flags_ended |= same_text(words[i], "--");
        wants_help |= !flags_ended && is_help(words[i]);
        int taken = flags_ended ? 0 : launch_words(arena, words[i]);
        if (taken)
            PUSH(arena, launch, words[i]);
        else
            command_add(&own, words[i], NULL);
        if (taken == 2)
            PUSH(arena, launch, ++i < count ? words[i] : "");
    }
    if (wants_help || !launch.count) {
        command_replace_process(&own);
        return EXIT_FAILURE;
    }
    PUSH(arena, launch, (char *)program);
    PUSH(arena, launch, "--");
    for (int i = 1; i < own.words.count; i++)
        PUSH(arena, launch, (char *)own.words.items[i]);
    return command_run_program(arena, launch.count, launch.items);
}

int command_nbody(struct arena *arena, int count, char **words)
{
    return run_application(arena, "nbody", count, words);
}

int command_ecg(struct arena *arena, int count, char **words)
{
    return run_application(arena, "ecg", count, words);
}

int command_video(struct arena *arena, int count, char **words)
{
    return run_application(arena, "video", count, words);
}
