#include "common/output.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fail_to_write(const char *path, struct yoke_status *status)
{
    return status_fail(status, "cannot write '%.300s': %s", path, strerror(errno));
}

static bool is_special(const char *path)
{
    struct stat about;
    return stat(path, &about) == 0 && !S_ISREG(about.st_mode) && !S_ISDIR(about.st_mode);
}

static void release(struct output *output)
{
    free(output->target);
    free(output->draft);
    *output = (struct output){0};
}

/* The draft's name is fixed, so that killed runs leave at most one. */
static FILE *open_draft(struct output *output)
{
    struct stat about;
    bool exists = stat(output->path, &about) == 0;
    if (exists && S_ISDIR(about.st_mode)) {
        errno = EISDIR;
        return NULL;
    }
    if (exists && access(output->path, W_OK) != 0)
        return NULL;
    output->target = exists ? realpath(output->path, NULL) : strdup(output->path);
    char *draft;
    if (!output->target || asprintf(&draft, "%s.yoke-draft", output->target) < 0)
        return NULL;
    output->draft = draft;
    unlink(draft);
    FILE *file = fopen(draft, "wbxe");
    if (file && exists)
        fchmod(fileno(file), about.st_mode & ACCESSPERMS);
    return file;
}

bool output_open(struct output *output, const char *path, struct yoke_status *status)
{
    *output = (struct output){.path = path};
    output->file = is_special(path) ? fopen(path, "wbe") : open_draft(output);
    if (output->file)
        return true;
    fail_to_write(path, status);
    release(output);
    return false;
}

bool output_close(struct output *output, struct yoke_status *status)
{
    bool ok = fflush(output->file) == 0 && !ferror(output->file) &&
              (!output->draft || fsync(fileno(output->file)) == 0);
    ok = fclose(output->file) == 0 && ok &&
         (!output->draft || rename(output->draft, output->target) == 0);
    if (!ok)
        fail_to_write(output->path, status);
    if (!ok && output->draft)
        unlink(output->draft);
    release(output);
    return ok;
}

bool output_probe(const char *path, struct yoke_status *status)
{
    struct output output;
    if (is_special(path))
        return true;
    if (!output_open(&output, path, status))
        return false;
    fclose(output.file);
    if (output.draft)
        unlink(output.draft);
    release(&output);
    return true;
}

bool has_extension(const char *path, const char *extension)
{
    size_t length = strlen(path), tail = strlen(extension);
    return length >= tail && strcasecmp(path + length - tail, extension) == 0;
}
