/* What a worker asks of the broker, one packet each way. The broker reads nothing from clients. */
#ifndef YOKE_REMOTE_SHARE_CONTROL_H
#define YOKE_REMOTE_SHARE_CONTROL_H

#include "remote/share/fair.h"
#include "remote/wire/key.h"
#include "remote/wire/protocol.h"

/* The descriptors with which a worker starts. */
enum { CLIENT_FILE = 3, CONTROL_FILE = 4 };

/* A worker's exit status when its client has broken the protocol. */
enum { EXIT_MALFORMED = 3 };

enum errand_kind {
    ERRAND_KEY,       /* gets the secret of `tenant`, or a random one. Once */
    ERRAND_ADMISSION, /* gets the welcome and what follows it. Once */
    ERRAND_TURN,      /* gets a verdict when its turn comes */
    ERRAND_REPORT,    /* gets a verdict on whether it may go on */
    ERRAND_RELEASE,   /* gives the turn up; gets nothing */
    ERRAND_RESERVE,   /* gets a verdict on `bytes` more of the quota, which may be 0 */
    ERRAND_RETURN,    /* gives `bytes` back, and gets a verdict */
};

struct errand {
    enum errand_kind kind;
    char tenant[LONGEST_TENANT + 1];
    struct hello hello;
    struct usage usage;
    uint64_t bytes;
};

struct verdict {
    uint64_t allowed;
    uint64_t quota_bytes, free_bytes;
};

#endif
