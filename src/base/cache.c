#include "base/cache.h"

#include "base/files.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* An entry is this header and the driver's binary. The last byte of the magic is the version. */
struct header {
    char magic[8];
    uint64_t checksum;
};
static const char MAGIC[8] = "yokekc\0\1";

char *cache_folder(void)
{
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    char *path;
    if (cache && *cache == '/')
        return asprintf(&path, "%s/yoke", cache) < 0 ? NULL : path;
    return !home || asprintf(&path, "%s/.cache/yoke", home) < 0 ? NULL : path;
}

static char *entry_path(const char *toolchain, const char *source, bool make_folder)
{
    char *folder = cache_folder(), *path = NULL;
    XXH128_hash_t key =
        XXH3_128bits_withSeed(source, strlen(source), XXH3_64bits(toolchain, strlen(toolchain)));
    if (folder && (!make_folder || folder_make(folder)) &&
        asprintf(&path, "%s/%016lx%016lx.kernel", folder, key.high64, key.low64) < 0)
        path = NULL;
    free(folder);
    return path;
}

void *cache_load(const char *toolchain, const char *source, size_t *bytes)
{
    char *path = entry_path(toolchain, source, false);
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

/* Renaming a finished file lets ranks that start together write the same entry. */
void cache_store(const char *toolchain, const char *source, const void *binary, size_t bytes)
{
    char *path = entry_path(toolchain, source, true), *draft;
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
