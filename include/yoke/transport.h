/* The table of functions that an MPI plug-in exports as `yoke_transport`.
 *
 * Messages between two ranks arrive in order. One thread at a time calls the table. A failure
 * after `start` ends the whole job, as MPI's default handler does. */
#ifndef YOKE_TRANSPORT_H
#define YOKE_TRANSPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <yoke/status.h>

enum { YOKE_TRANSPORT_ABI = 1 };

/* Every message is a whole number of these bytes, which lifts MPI's limit of 2 GiB. */
enum { YOKE_MESSAGE_UNIT = 64 };

struct yoke_transport {
    int abi;
    const char *name;

    bool (*start)(int *rank, int *size, struct yoke_status *status);
    void (*stop)(void);
    void (*abort)(int exit_status);

    /* Every rank gives `bytes`, and gets all ranks' in order. */
    void (*gather)(const void *mine, void *all, size_t bytes);

    /* Starts a send. `message` stays untouched until `sent` is true; only then may another go
     * to that rank. */
    void (*send)(int rank, const void *message, size_t bytes);
    bool (*sent)(int rank);

    /* The size of the next message from `rank`, or 0 if none has come. Never waits. */
    size_t (*probe)(int rank);
    void (*receive)(int rank, void *message, size_t bytes);

    /* Starts a copy of any length below 2 GiB, straight from or to the memory. Both ranks post
     * theirs in the same order. These never mix with the messages above. */
    void (*post)(int rank, void *memory, size_t bytes, bool sends);
    bool (*all_copied)(void);
};

#endif
