/* The flags --server, --tenant and --key. */
#include "remote/commands/commands.h"

#include <stdlib.h>

bool caller_take_flag(struct caller *caller, int flag)
{
    const char **value = flag == 's'   ? &caller->servers
                         : flag == 't' ? &caller->tenant
                         : flag == 'k' ? &caller->key_file
                                       : NULL;
    if (value)
        *value = optarg;
    return value;
}

static void inherit(const char **value, const char *variable)
{
    const char *text = getenv(variable);
    if (!*value && text && *text)
        *value = text;
}

int caller_prepare(struct caller *caller)
{
    struct yoke_status status;
    inherit(&caller->servers, SERVER_VARIABLE);
    inherit(&caller->key_file, KEY_VARIABLE);
    if (!(caller->address_count = addresses_read(caller->addresses, caller->servers, &status)))
        return report_misuse(&status);
    const char *needs_key = caller->tenant ? "--tenant" : NULL;
    for (int i = 0; i < caller->address_count; i++)
        if (!caller->addresses[i].is_local)
            needs_key = caller->addresses[i].text;
    if (needs_key && !caller->key_file) {
        say("%s needs --key FILE, with what 'yoke serve --add-tenant' printed", needs_key);
        return EXIT_MISUSE;
    }
    if (caller->key_file && !key_file_read(&caller->key, caller->key_file, caller->tenant, &status))
        return report_failure(&status);
    return EXIT_SUCCESS;
}

char *caller_ask(const struct caller *caller, int server, struct yoke_status *status)
{
    struct channel channel;
    size_t bytes;
    char *json = dial(&channel, &caller->addresses[server], caller->key_file ? &caller->key : NULL,
                      PURPOSE_STATUS, LEAST_LOADED, &bytes, status);
    if (json)
        channel_close(&channel);
    return json;
}
