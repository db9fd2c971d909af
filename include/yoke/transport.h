/* The table of functions that an MPI plug-in exports as `yoke_transport`.
 *
 * Messages between two ranks arrive in order. One thread at a time calls the table. A failure
 * after `start` ends the whole job, unless the caller `tolerates` it. */
#ifndef YOKE_TRANSPORT_H
#define YOKE_TRANSPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <yoke/status.h>

enum { YOKE_TRANSPORT_ABI = 2 };

/* Every message is a whole number of these bytes, which lifts MPI's limit of 2 GiB. */
enum { YOKE_MESSAGE_UNIT = 64 };

struct yoke_parcel;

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

    /* While this is on, a rank that fails is merely lost: nothing more comes from it, and what is
     * sent to it counts as sent. Only some MPIs outlive a rank; `give_up` works on all. */
    void (*tolerate)(bool losses);
    bool (*is_lost)(int rank);
    void (*give_up)(int rank);

    /* Parcels are a third kind of message, of which any number may be under way. No call waits.
     * `peek` gives the size of the next one whose receipt has not been started, or 0. `has_arrived`
     * frees the parcel when it returns true. With a lost rank it never does, and the memory must
     * stay. */
    size_t (*peek)(int rank);
    struct yoke_parcel *(*start_parcel)(int rank, void *memory, size_t bytes, bool sends);
    bool (*has_arrived)(struct yoke_parcel *parcel);
};

#endif
