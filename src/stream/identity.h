/* Names code and items by their contents, so that ranks and later runs can tell them again. */
#ifndef YOKE_STREAM_IDENTITY_H
#define YOKE_STREAM_IDENTITY_H

#include "stream/item.h"

struct key {
    uint64_t low, high;
};

struct key key_add(struct key key, const void *bytes, size_t count);

static inline bool same_key(struct key a, struct key b)
{
    return a.low == b.low && a.high == b.high;
}

/* Call it at the start, before MPI or a driver adds libraries that are not the program's. */
void identity_note_libraries(void);

/* Covers the program, the libraries that it started with, the stages and the `with` data. */
bool key_of_stream(struct key *key, const struct yoke_stream *stream, struct yoke_status *status);

/* Covers the item's current node and inputs. */
struct key key_of_item(struct key stream, const struct yoke_item *item);

typedef void stage_function(struct yoke_item *item);

/* A function's address differs by rank, but its place in its file does not. */
struct address {
    struct key file_key;
    uintptr_t offset; /* 0 for a null function */
    char file[];      /* empty for the executable */
};

void address_put(struct column *column, stage_function *function); /* as one value */

/* Fails if this rank has no such file, or another build of it. */
bool address_find(const struct address *address, stage_function **function,
                  struct yoke_status *status);

#endif
