#include "cli/hostfile.h"

#include "base/common.h"
#include "base/files.h"
#include "base/status.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

static const char BLANKS[] = " \t,;\"", DIGITS[] = "0123456789";

/* ssh would take a leading dash for an option. */
static bool is_name(const char *word)
{
    for (const char *at = word; *at; at++)
        if (!isalnum((unsigned char)*at) && (at == word || !strchr("._-@:", *at)))
            return false;
    return *word;
}

static char *next_word(char **rest)
{
    char *word;
    while ((word = strsep(rest, " \t,;\"=")) && !*word)
        ;
    return word;
}

static bool copy_host(char *line, FILE *out)
{
    char *host = next_word(&line), *colon = host ? strchr(host, ':') : NULL;
    if (!host || !is_name(host))
        return false;
    if (colon && colon[1] && !colon[1 + strspn(colon + 1, DIGITS)])
        fprintf(out, "%.*s slots=%s", (int)(colon - host), host, colon + 1);
    else
        fputs(host, out);
    for (char *key; (key = next_word(&line));) {
        const char *value = next_word(&line);
        for (char *at = key; *at; at++)
            *at = (char)tolower((unsigned char)*at);
        bool counts = is_one_of(key, "slots max_slots max-slots count cpu port");
        if (!value || (counts ? value[strspn(value, DIGITS)]
                              : !same_text(key, "username") || !is_name(value)))
            return false;
        fprintf(out, " %s=%s", key, value);
    }
    return fputc('\n', out) != EOF;
}

static bool copy_hosts(char *text, const char *path, FILE *out, struct yoke_status *status)
{
    text += starts_with(text, "\xef\xbb\xbf") ? 3 : 0;
    for (int number = 1; *text; number++) {
        size_t length = strcspn(text, "\r\n");
        char *line = text, shown[64];
        text += length + (starts_with(text + length, "\r\n") ? 2 : text[length] != '\0');
        line[length] = '\0';
        line[strcspn(line, "#")] = '\0';
        snprintf(shown, sizeof shown, "%s", line);
        if (line[strspn(line, BLANKS)] && !copy_host(line, out))
            return status_fail(status,
                               "%.300s:%d: '%s' is not one host, as in 'node1' or 'node1 slots=2'; "
                               "start a comment with #",
                               path, number, shown);
    }
    return ftell(out) > 0 || status_fail(status, "the hostfile '%.300s' names no host", path);
}

const char *hostfile_read(struct arena *arena, const char *path, struct yoke_status *status)
{
    size_t bytes = 0, length = 0;
    char *text = file_read(path, &bytes), *hosts = NULL;
    FILE *out = text ? open_memstream(&hosts, &length) : NULL;
    bool ok =
        !out ? status_fail(status, "cannot read the hostfile '%.300s': %s", path, strerror(errno))
        : strlen(text) < bytes
            ? status_fail(status, "the hostfile '%.300s' has null bytes; save it as UTF-8", path)
            : copy_hosts(text, path, out, status);
    if (out)
        fclose(out);
    const char *copy = ok ? arena_copy(arena, hosts, length) : NULL;
    free(hosts);
    free(text);
    return copy;
}
