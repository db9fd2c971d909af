#include "base/cache.h"

#include "base/clock.h"
#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* An entry is this header and its contents. The last byte of the magic is the version. */
struct header {
    char magic[8];
    uint64_t checksum;
};
static const char MAGIC[8] = "yokekc\0\1";

/* The holder of a claim may have been stopped. */
static const double LONGEST_WAIT_S = 30;

char *cache_folder(void)
{
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    char *path;
    if (cache && *cache == '/')
        return asprintf(&path, "%s/yoke", cache) < 0 ? NULL : path;
    return !home || asprintf(&path, "%s/.cache/yoke", home) < 0 ? NULL : path;
}

static char *entry_path(const char *toolchain, const char *source, const char *kind,
                        bool make_folder)
{
    char *folder = cache_folder(), *path = NULL;
    XXH128_hash_t key =
        XXH3_128bits_withSeed(source, strlen(source), XXH3_64bits(toolchain, strlen(toolchain)));
    if (folder && (!make_folder || folder_make(folder)) &&
        asprintf(&path, "%s/%016lx%016lx.%s", folder, key.high64, key.low64, kind) < 0)
        path = NULL;
    free(folder);
    return path;
}

/* These two free the path, which may be null. */
static void *load(char *path, size_t *bytes)
{
    size_t length = 0;
    char *entry = path ? file_read(path, &length) : NULL;
    free(path);
    struct header header;
    if (entry && length > sizeof header) {
        memcpy(&header, entry, sizeof header);
        *bytes = length - sizeof header;
        if (memcmp(header.magic, MAGIC, sizeof MAGIC) == 0 &&
            header.checksum == XXH3_64bits(entry + sizeof header, *bytes))
            return memmove(entry, entry + sizeof header, *bytes);
    }
    free(entry);
    return NULL;
}

/* Renaming a finished file keeps a reader from seeing half of it. */
static void store(char *path, const void *binary, size_t bytes)
{
    char *draft;
    if (!path || asprintf(&draft, "%s.XXXXXX", path) < 0) {
        free(path);
        return;
    }
    struct header header = {.checksum = XXH3_64bits(binary, bytes)};
    memcpy(header.magic, MAGIC, sizeof MAGIC);
    int file = mkstemp(draft);
    if (file >= 0) {
        bool written = write(file, &header, sizeof header) == sizeof header &&
                       write(file, binary, bytes) == (ssize_t)bytes;
        if (close(file) != 0 || !written || rename(draft, path) != 0)
            unlink(draft);
    }
    free(draft);
    free(path);
}

void *cache_load(const char *toolchain, const char *source, size_t *bytes)
{
    return load(entry_path(toolchain, source, "kernel", false), bytes);
}

void cache_store(const char *toolchain, const char *source, const void *binary, size_t bytes)
{
    store(entry_path(toolchain, source, "kernel", true), binary, bytes);
}

void *cache_load_model(const char *machine, const char *loop, size_t *bytes)
{
    return load(entry_path(machine, loop, "model", false), bytes);
}

void cache_store_model(const char *machine, const char *loop, const void *model, size_t bytes)
{
    store(entry_path(machine, loop, "model", true), model, bytes);
}

struct cache_claim cache_claim(const char *toolchain, const char *source)
{
    struct cache_claim claim = {-1, NULL};
    char *entry = entry_path(toolchain, source, "kernel", true);
    if (entry && access(entry, F_OK) != 0 && asprintf(&claim.path, "%s.lock", entry) >= 0)
        claim.file = open(claim.path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    else
        claim.path = NULL;
    free(entry);
    double start_s = clock_seconds();
    while (claim.file >= 0 && flock(claim.file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK &&
           clock_seconds() - start_s < LONGEST_WAIT_S)
        pause_since(start_s);
    return claim;
}

/* Closing alone would leave it locked by any child that the program has forked meanwhile. */
void cache_release(struct cache_claim claim)
{
    if (claim.file >= 0) {
        unlink(claim.path);
        flock(claim.file, LOCK_UN);
        close(claim.file);
    }
    free(claim.path);
}
