#include "base/files.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

char *file_read(const char *path, size_t *bytes)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return NULL;
    char *contents = NULL, block[1 << 14];
    size_t length = 0;
    FILE *copy = open_memstream(&contents, &length);
    bool ok = copy;
    while (ok && !feof(file)) {
        size_t count = fread(block, 1, sizeof block, file);
        ok = !ferror(file) && fwrite(block, 1, count, copy) == count;
    }
    int cause = errno;
    fclose(file);
    if (copy)
        fclose(copy);
    if (!ok) {
        free(contents);
        errno = cause;
        return NULL;
    }
    if (bytes)
        *bytes = length;
    return contents;
}

bool file_write(const char *path, const void *contents, size_t bytes)
{
    FILE *file = fopen(path, "wbe");
    if (!file)
        return false;
    bool written = fwrite(contents, 1, bytes, file) == bytes;
    return fclose(file) == 0 && written;
}

bool file_finish(FILE *file)
{
    bool written = file && !ferror(file);
    return file && fclose(file) == 0 && written;
}

bool folder_make(const char *path)
{
    char *prefix = strdup(path);
    if (!prefix)
        return false;
    for (char *slash = strchr(prefix, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(prefix, 0777);
        *slash = '/';
    }
    free(prefix);
    struct stat about;
    if ((mkdir(path, 0777) != 0 && errno != EEXIST) || stat(path, &about) != 0)
        return false;
    errno = ENOTDIR;
    return S_ISDIR(about.st_mode);
}

char *folder_make_temporary(const char *parent)
{
    if (!parent)
        parent = getenv("TMPDIR");
    char *path;
    if (asprintf(&path, "%s/yoke-XXXXXX", parent && *parent ? parent : "/tmp") < 0)
        return NULL;
    if (mkdtemp(path))
        return path;
    free(path);
    return NULL;
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *place)
{
    (void)about, (void)kind, (void)place;
    remove(path);
    return 0;
}

void folder_remove(const char *path)
{
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}
