/* A connection to one worker. Any thread may use it; one call at a time is on the wire. */
#ifndef YOKE_REMOTE_CLIENT_DRIVER_LINK_H
#define YOKE_REMOTE_CLIENT_DRIVER_LINK_H

#include "remote/wire/dial.h"

#include <cuda.h>
#include <pthread.h>

/* The error of every call once the server is gone. */
#define LINK_BROKEN CUDA_ERROR_DEVICE_UNAVAILABLE

struct link {
    pthread_mutex_t lock;
    atomic_int contenders;
    struct channel *channel; /* null while it is closed */
    const char *server;
    bool is_broken;

    /* Where each download goes on the host. A bit of `undelivered` says that a slot is in use. */
    struct rows downloads[MOST_DOWNLOADS];
    _Atomic uint64_t undelivered;
    CUresult download_error;

    /* Over a socket, posted calls gather for a moment, and a thread sends those left waiting. */
    pthread_t sender;
    pthread_cond_t has_unsent;
    bool has_sender, is_unsent;
    double flushed_s;
};

/* What goes with a call and comes back. All of it may be zero. */
struct cargo {
    struct rows sent; /* on the host */
    void *room;       /* for the bytes after the answer */
    size_t room_bytes;
    struct reply answer;
};

static inline struct cargo cargo_of(const void *bytes, size_t count)
{
    return (struct cargo){.sent = {(uintptr_t)bytes, count, count, 1}};
}

void link_init(struct link *link);
/* It takes over the channel, which is in malloc's memory. */
void link_open(struct link *link, struct channel *channel, const char *server);
void link_close(struct link *link);

/* A posted call returns at once. `cargo` may be null. */
CUresult link_call(struct link *link, enum call call, const void *request, struct cargo *cargo);
#define CALL(link, name, cargo, ...)                                                               \
    link_call(link, CALL_##name, &(struct name##_request){__VA_ARGS__}, cargo)

/* Posts a download of one piece. It arrives with the answer to a later wait, or to `link_collect`,
 * which waits for those that meet some bytes of the host. */
CUresult link_download(struct link *link, struct rows to, struct rows from, uint32_t stream);
CUresult link_collect(struct link *link, uint64_t start, uint64_t bytes);

CUresult link_wait(struct link *link, enum wait_target target, uint32_t handle, bool only_asks);

#endif
