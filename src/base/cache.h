/* The cache on disk, of kernels and of models. A cache that is missing, damaged or read-only costs
 * only time. */
#ifndef YOKE_BASE_CACHE_H
#define YOKE_BASE_CACHE_H

#include <stddef.h>

/* $XDG_CACHE_HOME/yoke or ~/.cache/yoke, in malloc's memory; null if there is no home. */
char *cache_folder(void);

/* An entry is found by all that shaped it: the device with its compiler and options, and the
 * source. Returns malloc's memory, or null. */
void *cache_load(const char *toolchain, const char *source, size_t *bytes);
void cache_store(const char *toolchain, const char *source, const void *binary, size_t bytes);

/* The same for what has been learnt of a loop on a machine. */
void *cache_load_model(const char *machine, const char *loop, size_t *bytes);
void cache_store_model(const char *machine, const char *loop, const void *model, size_t bytes);

/* Waits until no other thread or process is making the entry, so that those that start together
 * compile it once. Look for the entry after this, and release the claim once it is stored. */
struct cache_claim {
    int file;
    char *path;
};
struct cache_claim cache_claim(const char *toolchain, const char *source);
void cache_release(struct cache_claim claim);

#endif
