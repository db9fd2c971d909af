/* The traffic recorder: a library, preloaded into an MPI program, that counts what each call sends.
 * It sends nothing itself. */
#ifndef YOKE_TOPOLOGY_RECORDER_RECORDER_H
#define YOKE_TOPOLOGY_RECORDER_RECORDER_H

#include "base/common.h"

#include <mpi.h>
#include <stdatomic.h>
#include <stdio.h>

enum kind { KIND_POINT, KIND_COLLECTIVE, KIND_PUT, KIND_GET, KIND_COUNT };

struct payload {
    uint64_t bytes;
    bool in_gpu_memory;
};

struct counter {
    _Atomic uint64_t bytes, messages;
};

/* The other side of a communicator or a window. */
struct peers {
    int count;
    int own;                   /* this process's place among them; -1 across an intercommunicator */
    struct counter to_each[2]; /* by memory: what went to all alike, so that a call costs O(1) */
    struct peers *next, **link;
    int world[]; /* each one's world rank, or MPI_UNDEFINED */
};

/* life.c */
extern bool recording;
extern _Thread_local int call_depth __attribute__((tls_model("initial-exec")));
void *real_function(const char *name) __attribute__((returns_nonnull));
void *must_allocate(size_t bytes) __attribute__((returns_nonnull));

/* tally.c */
void tally_start(int ranks);
void counter_add(struct counter *counter, uint64_t bytes, uint64_t messages);
void tally_many(enum kind kind, int world_rank, struct payload total, uint64_t messages);
void tally_write(FILE *file, int own_rank);

/* peers.c. A `rank` that is none of theirs, such as MPI_PROC_NULL, has world rank -1. */
void peers_start(void);
void peers_settle_all(void);
struct peers *peers_of(MPI_Comm communicator);
struct peers *peers_of_window(MPI_Win window);

static inline int world_rank_of(const struct peers *peers, int rank)
{
    return rank >= 0 && rank < peers->count ? peers->world[rank] : -1;
}

static inline void tally(enum kind kind, const struct peers *peers, int rank,
                         struct payload payload)
{
    tally_many(kind, world_rank_of(peers, rank), payload, 1);
}

/* buffers.c */
struct payload payload_of(const void *buffer, MPI_Count count, MPI_Datatype type);
void find_device(int *device, int *devices); /* the CUDA device in use or -1, and how many show */

/* Defines MPI_name, which does `before` and, if the real call succeeds, `after`.
 *
 * Open MPI's Fortran calls PMPI_name directly, so that is defined too. What MPI then calls from
 * inside a call is not the program's, and does not count. */
#define INTERCEPT(name, parameters, arguments, before, after)                                      \
    EXPORT int MPI_##name parameters                                                               \
    {                                                                                              \
        static void *_Atomic real;                                                                 \
        if (!real)                                                                                 \
            real = real_function("PMPI_" #name);                                                   \
        bool is_outermost = call_depth++ == 0;                                                     \
        __typeof__(&MPI_##name) function = (__typeof__(&MPI_##name))real;                          \
        if (is_outermost)                                                                          \
            (before);                                                                              \
        int result = function arguments;                                                           \
        if (is_outermost && result == MPI_SUCCESS)                                                 \
            (after);                                                                               \
        call_depth--;                                                                              \
        return result;                                                                             \
    }                                                                                              \
    EXPORT extern __typeof__(MPI_##name) PMPI_##name __attribute__((alias("MPI_" #name)));

#define COUNTED(name, parameters, arguments, counting)                                             \
    INTERCEPT(name, parameters, arguments, (void)0, recording ? (counting) : (void)0)

/* The same for a call and for its twin that returns a request. */
#define SPREAD(...) __VA_ARGS__
#define COUNTED_PAIR(name, twin, parameters, arguments, counting)                                  \
    COUNTED(name, parameters, arguments, counting)                                                 \
    COUNTED(twin, (SPREAD parameters, MPI_Request * request), (SPREAD arguments, request), counting)

#endif
