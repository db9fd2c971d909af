#include "cli/hostfile.h"

#include "base/common.h"
#include "base/files.h"
#include "base/status.h"

#include <ctype.h>
#include <errno.h>
#include <ifaddrs.h>
#include <limits.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

enum { MOST_HOSTS = 4096 };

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

static bool read_count(const char *word, int *count)
{
    size_t digits = strspn(word, DIGITS);
    if (!digits || digits > 6 || word[digits])
        return false;
    *count = (int)strtol(word, NULL, 10);
    return *count > 0;
}

static bool read_pair(struct host *host, char *key, const char *value)
{
    for (char *at = key; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    if (is_one_of(key, "username user"))
        return is_name(host->user = value);
    if (is_one_of(key, "slots count cpu"))
        return read_count(value, &host->slots);
    if (is_one_of(key, "max_slots max-slots"))
        return read_count(value, &host->most_slots);
    return same_text(key, "port") && read_count(value, &host->port);
}

static bool read_host(char *line, struct host *host)
{
    char *name = next_word(&line);
    if (!name || !is_name(name))
        return false;
    if (strchr(name, '@'))
        host->user = strsep(&name, "@");
    char *colon = strchr(name, ':');
    if (colon && colon == strrchr(name, ':')) { /* an IPv6 address has more */
        *colon = '\0';
        if (!read_count(colon + 1, &host->slots))
            return false;
    }
    host->name = name;
    for (char *key; (key = next_word(&line));) {
        const char *value = next_word(&line);
        if (!value || !read_pair(host, key, value))
            return false;
    }
    return is_name(name) && !strchr(name, '@');
}

/* Batch systems list a host once for each of its slots. */
static void add_host(struct arena *arena, struct hosts *hosts, struct host host)
{
    for (struct host *same = hosts->items; same < hosts->items + hosts->count; same++) {
        if (strcasecmp(same->name, host.name) == 0) {
            same->slots = MIN(MAX(same->slots, 1) + MAX(host.slots, 1), INT_MAX / 2);
            return;
        }
    }
    PUSH(arena, *hosts, host);
}

struct hosts *hostfile_parse(struct arena *arena, const char *text, const char *path,
                             struct yoke_status *status)
{
    struct hosts *hosts = NEW(arena, struct hosts);
    text += starts_with(text, "\xef\xbb\xbf") ? 3 : 0;
    for (int number = 1; *text; number++) {
        size_t length = strcspn(text, "\r\n");
        char *line = arena_copy(arena, text, strcspn(text, "#\r\n")), shown[64];
        text += length + (starts_with(text + length, "\r\n") ? 2 : text[length] != '\0');
        snprintf(shown, sizeof shown, "%s", line);
        struct host host = {0};
        if (!line[strspn(line, BLANKS)])
            continue;
        if (!read_host(line, &host)) {
            status_fail(status,
                        "%.300s:%d: '%s' is not one host, as in 'node1' or 'node1 slots=2'; "
                        "start a comment with #",
                        path, number, shown);
            return NULL;
        }
        add_host(arena, hosts, host);
        if (hosts->count > MOST_HOSTS) {
            status_fail(status, "the hostfile '%.300s' has more than the limit of %d hosts", path,
                        MOST_HOSTS);
            return NULL;
        }
    }
    if (!hosts->count)
        status_fail(status, "the hostfile '%.300s' names no host", path);
    return hosts->count ? hosts : NULL;
}

struct hosts *hostfile_read(struct arena *arena, const char *path, struct yoke_status *status)
{
    size_t bytes = 0;
    char *text = file_read(path, &bytes);
    struct hosts *hosts = NULL;
    if (!text)
        status_fail(status, "cannot read the hostfile '%.300s': %s", path, strerror(errno));
    else if (strlen(text) < bytes)
        status_fail(status, "the hostfile '%.300s' has null bytes; save it as UTF-8", path);
    else
        hosts = hostfile_parse(arena, text, path, status);
    free(text);
    return hosts;
}

const char *own_host_name(struct arena *arena)
{
    char *name = arena_allocate(arena, HOST_NAME_MAX + 1);
    gethostname(name, HOST_NAME_MAX);
    return name;
}

static bool same_address(const struct sockaddr *a, const struct sockaddr *b)
{
    if (!a || a->sa_family != b->sa_family)
        return false;
    if (a->sa_family == AF_INET)
        return ((const struct sockaddr_in *)a)->sin_addr.s_addr ==
               ((const struct sockaddr_in *)b)->sin_addr.s_addr;
    return IN6_ARE_ADDR_EQUAL(&((const struct sockaddr_in6 *)a)->sin6_addr,
                              &((const struct sockaddr_in6 *)b)->sin6_addr);
}

bool host_is_here(struct arena *arena, const struct host *host)
{
    if (strcasecmp(host->name, "localhost") == 0 ||
        strcasecmp(host->name, own_host_name(arena)) == 0)
        return true;
    struct addrinfo *addresses = NULL;
    struct ifaddrs *links = NULL;
    if (getaddrinfo(host->name, NULL, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &addresses))
        return false;
    bool found = false;
    for (struct ifaddrs *link = getifaddrs(&links) ? NULL : links; link; link = link->ifa_next)
        for (struct addrinfo *address = addresses; address; address = address->ai_next)
            found |= same_address(link->ifa_addr, address->ai_addr);
    freeifaddrs(links);
    freeaddrinfo(addresses);
    return found;
}
