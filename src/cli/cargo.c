#include "cli/cargo.h"

#include "base/files.h"
#include "base/status.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/* The cargo is staged as links. Two files may need the same library. */
static bool stow(struct cargo *cargo, const char *path, const char *folder)
{
    const char *place = arena_format(cargo->arena, "%s/cargo/%s", cargo->scratch, folder);
    if (!folder_make(place) ||
        symlink(path, arena_format(cargo->arena, "%s/%s", place, basename(path))) != 0)
        return errno == EEXIST;
    PUSH(cargo->arena, cargo->files, path);
    return true;
}

/* A host's own copy of these suits its libc and its drivers. Few have Jansson, which yoke needs. */
static bool belongs_to_system(const char *path)
{
    return (starts_with(path, "/lib/") || starts_with(path, "/lib64/") ||
            starts_with(path, "/usr/lib/") || starts_with(path, "/usr/lib64/")) &&
           !strstr(path, "/libjansson.");
}

/* ldd's lines are as in "libm.so.6 => /lib/libm.so.6 (0x7f00)". */
static bool stow_libraries(struct cargo *cargo, const char *path)
{
    struct command ask = {.arena = cargo->arena};
    command_add(&ask, "ldd", path, NULL);
    char *rest = arena_format(cargo->arena, "%s", command_answer(ask));
    bool stowed = true;
    for (char *line; stowed && (line = strsep(&rest, "\n"));) {
        const char *start = strstr(line, " => "), *end = start ? strstr(start, " (0x") : NULL;
        if (!end || (start += strlen(" => ")) >= end)
            continue;
        const char *library = arena_copy(cargo->arena, start, (size_t)(end - start));
        stowed = belongs_to_system(library) ||
                 stow(cargo, absolute_path(cargo->arena, library), "libraries");
    }
    return stowed;
}

static bool stow_plugins(struct cargo *cargo, const struct settings *settings)
{
    const char *names[GPU_KIND_COUNT + 2] = {"mpi", "mpich"};
    memcpy((void *)(names + 2), (const void *)GPU_KINDS, sizeof GPU_KINDS);
    for (int i = 0; i < COUNT(names); i++) {
        const char *path =
            arena_format(cargo->arena, "%s/libyoke-%s.so", settings->plugin_folder, names[i]);
        if (access(path, R_OK) == 0 && !stow(cargo, path, "lib/yoke"))
            return false;
    }
    return true;
}

bool cargo_gather(struct cargo *cargo, const struct job *job, struct yoke_status *status)
{
    struct arena *arena = job->program.arena;
    *cargo = (struct cargo){.arena = arena, .scratch = job->scratch};
    const char *yoke = arena_format(arena, "%s/bin/yoke", installation_root(arena));
    if (job->program.words.count &&
        !(cargo->program = program_path(arena, job->program.words.items[0])))
        return status_fail(status, "cannot run '%.300s': there is no such program",
                           job->program.words.items[0]);

    /* An MPI works only where it is installed. */
    if (!stow(cargo, yoke, "bin") || !stow_libraries(cargo, yoke) ||
        !stow_plugins(cargo, job->settings) ||
        (cargo->program && (!stow(cargo, cargo->program, "program") ||
                            (!job->has_own_mpi && !stow_libraries(cargo, cargo->program)))))
        return status_fail(status, "cannot write in '%.300s': %s", job->scratch, strerror(errno));
    struct command sum = {.arena = arena};
    command_add(&sum, "sha256sum", NULL);
    command_add_all(&sum, cargo->files.items, cargo->files.count);
    cargo->checksums = command_answer(sum);
    return true;
}

const char *cargo_pack(const struct cargo *cargo, size_t *bytes, struct yoke_status *status)
{
    struct arena *arena = cargo->arena;
    const char *path = arena_format(arena, "%s/cargo.tar", cargo->scratch);
    struct command tar = {.arena = arena};
    command_add(&tar, "tar", "-chf", path, "-C", arena_format(arena, "%s/cargo", cargo->scratch),
                ".", NULL);
    char *contents = command_run(&tar) == 0 ? file_read(path, bytes) : NULL;
    unlink(path);
    if (!contents) {
        status_fail(status, "cannot pack the program for other hosts in '%.300s'", path);
        return NULL;
    }
    const char *line = arena_format(arena, "%zu\n", *bytes);
    char *parcel = arena_allocate(arena, strlen(line) + *bytes);
    memcpy(stpcpy(parcel, line), contents, *bytes);
    *bytes += strlen(line);
    free(contents);
    return parcel;
}

const char *cargo_program(struct arena *arena, const char *program)
{
    const char *path =
        arena_format(arena, "%s/program/%s", installation_root(arena), basename(program));
    return access(path, X_OK) == 0 ? path : NULL;
}
