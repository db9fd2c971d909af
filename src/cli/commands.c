#include "cli/commands.h"

#include "backends/cpu/cpu.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

bool is_help(const char *word)
{
    return is_one_of(word, "--help -h");
}

int print_help(const char *text)
{
    fputs(text, stdout);
    return 0;
}

bool read_settings(struct arena *arena, struct settings *settings)
{
    struct yoke_status status;
    if (!settings_read(settings, environ, &status)) {
        say("%s", status.message);
        return false;
    }
    if (!*settings->plugin_folder)
        snprintf(settings->plugin_folder, sizeof settings->plugin_folder, "%s/lib/yoke",
                 installation_root(arena));
    return true;
}

void offer_plugins(struct arena *arena)
{
    setenv("YOKE_PLUGINS", arena_format(arena, "%s/lib/yoke", installation_root(arena)), 0);
}

const char *helper_path(struct arena *arena, const char *name)
{
    return arena_format(arena, "%s/libexec/yoke/%s", installation_root(arena), name);
}

enum yoke_isa widest_isa(const struct settings *settings)
{
    enum yoke_isa isa = YOKE_ISA_NEON;
    while (!cpu_allows(isa, settings->isa_cap))
        isa--;
    return isa;
}
