/* Compiles a translated module with `cc`, and keeps the result on disk. */
#include "base/cache.h"
#include "base/files.h"
#include "base/process.h"
#include "driver/driver.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static const char COMPILER[] = "cc -std=gnu11 -O1 -w -pipe -shared -fPIC -ffp-contract=off "
                               "-fno-math-errno -fno-strict-aliasing -fwrapv";

/* Returns null if there is no home. */
static const char *cache_of_modules(struct arena *arena)
{
    const char *chosen = getenv("SOFTGPU_CACHE");
    if (chosen && *chosen)
        return chosen;
    char *of_yoke = cache_folder();
    const char *beside = of_yoke ? arena_format(arena, "%s-softgpu", of_yoke) : NULL;
    free(of_yoke);
    return beside;
}

static bool compile(struct arena *arena, const char *source, const char *folder,
                    const char *library)
{
    const char *file = arena_format(arena, "%s/module.c", folder);
    if (!file_write(file, source, strlen(source))) {
        complain("cannot write '%s': %s", file, strerror(errno));
        return false;
    }
    struct command command = {.arena = arena};
    command_add_split(&command, COMPILER);
    command_add(&command, file, "-o", library, "-lm", NULL);
    int status = command_run(&command);
    if (status)
        complain("cc ended with status %d on the translated module", status);
    return !status;
}

/* Renaming a finished file into the cache lets several processes build one module at once. */
static void *build(struct arena *arena, const char *source, const char *cache, const char *name)
{
    char *folder = cache && folder_make(cache) ? folder_make_temporary(cache) : NULL;
    if (!folder && !(folder = folder_make_temporary(NULL))) {
        complain("cannot make a temporary folder: %s", strerror(errno));
        return NULL;
    }
    const char *draft = arena_format(arena, "%s/%s", folder, name);
    void *library = NULL;
    if (compile(arena, source, folder, draft) && !(library = dlopen(draft, RTLD_NOW)))
        complain("%s", dlerror());
    if (library && cache)
        rename(draft, arena_format(arena, "%s/%s", cache, name));
    folder_remove(folder);
    free(folder);
    return library;
}

/* The C stands for both the PTX and the translator. It has no state, so modules can share it. */
void *native_load(struct arena *arena, const char *source)
{
    XXH128_hash_t key =
        XXH3_128bits_withSeed(source, strlen(source), XXH3_64bits(COMPILER, sizeof COMPILER));
    const char *name = arena_format(arena, "%016lx%016lx.so", key.high64, key.low64);
    const char *cache = cache_of_modules(arena);
    void *library = cache ? dlopen(arena_format(arena, "%s/%s", cache, name), RTLD_NOW) : NULL;
    return library ? library : build(arena, source, cache, name);
}
