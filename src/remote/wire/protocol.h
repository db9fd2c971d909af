/* What a client and its worker say to each other. Both ends are generated from the table CALLS.
 *
 * A client sends a hello and gets a welcome. From then on it sends calls, which the worker serves
 * in order. The worker writes only while the client awaits an answer. Numbers are little-endian. No
 * structure here has padding, so none carries stray bytes. */
#ifndef YOKE_REMOTE_WIRE_PROTOCOL_H
#define YOKE_REMOTE_WIRE_PROTOCOL_H

#include "base/common.h"

#define PROTOCOL_MAGIC "yoke"

enum {
    PROTOCOL_VERSION = 1,
    GREETING_S = 10, /* for the handshake, the hello and the welcome together */
    MOST_GPUS = 32,
    MOST_ATTRIBUTES = 160,
    MOST_WELCOME_BYTES = 96 << 10,
    MOST_HANDLES = 1 << 18,
    MOST_IMAGE_BYTES = 256 << 20,
    MOST_NAME_BYTES = 64 << 10,
    MOST_PARAMETER_BYTES = 32764, /* CUDA's own limit */
    MOST_PARAMETERS = 4096,
    MOST_PIECE_BYTES = 512 << 10, /* of a copy to or from the host */
    MOST_DOWNLOADS = 64,          /* pieces under way */
    MOST_OUTPUT_BYTES = 16 << 10, /* of what kernels print, in one reply */
    MOST_BLAS_ARGUMENTS = 24,
    FUNCTION_ATTRIBUTES = 16,
};

enum purpose { PURPOSE_WORK, PURPOSE_STATUS };
enum { LEAST_LOADED = -1 };

struct hello {
    char magic[4];
    uint32_t version, purpose;
    int32_t gpu; /* its number on the server, or LEAST_LOADED */
};

/* It is followed by the cause of a refusal, the status as JSON, or a `struct gpu` for each GPU.
 * Those come least loaded first, unless the hello named one. The first is the connection's. */
struct welcome {
    char magic[4];
    uint32_t version, refused, bytes;
};

struct gpu {
    int32_t number;
    float load;
    uint64_t memory_bytes;
    char name[128], uuid[16];
    int32_t attributes[MOST_ATTRIBUTES];
};

/* Rows of device memory. On the wire they follow each other with no gap. */
struct rows {
    uint64_t address, pitch, width, count;
};

/* A long wait is answered "not ready" with a ticket, so that the client's other threads get a word
 * in. The client asks again with the ticket, which keeps their new work from prolonging it. */
enum wait_target { WAIT_CONTEXT, WAIT_STREAM, WAIT_EVENT };

/* The answer to `function`. It ends after the last parameter. */
struct signature {
    int32_t attributes[FUNCTION_ATTRIBUTES];
    struct {
        uint16_t offset, bytes;
    } parameters[MOST_PARAMETERS];
};

/* A POSTED call gets no answer: if it fails, the next `wait` does. Clients choose the numbers of
 * their handles, so creating one is posted too. Stream 0 is the legacy default stream. */
enum manner { POSTED, ANSWERED };

/* The name, the manner, the most bytes that may follow the request, and the request's fields. */
// clang-format off
#define CALLS(X) \
    X(memory_info,   ANSWERED, 0, uint64_t unused;) \
    X(allocate,      ANSWERED, 0, uint64_t bytes;) \
    X(release,       ANSWERED, 0, uint64_t address;) \
    X(upload,        POSTED,   MOST_PIECE_BYTES, struct rows to; uint64_t stream;) \
    X(download,      POSTED,   0, struct rows from; uint32_t stream, slot;) \
    X(collect,       ANSWERED, 0, uint64_t slots;) \
    X(copy,          POSTED,   0, struct rows to; uint64_t from, from_pitch, stream;) \
    X(fill,          POSTED,   0, struct rows to; uint32_t value, value_bytes; uint64_t stream;) \
    X(stream_create, POSTED,   0, uint32_t handle, flags; int32_t priority;) \
    X(event_create,  POSTED,   0, uint32_t handle, flags;) \
    X(destroy,       POSTED,   0, uint32_t handle;) \
    X(record,        POSTED,   0, uint32_t event, stream;) \
    X(follow,        POSTED,   0, uint32_t event, stream;) \
    X(wait,          ANSWERED, 0, uint16_t target, only_asks; uint32_t handle; uint64_t ticket;) \
    X(elapsed,       ANSWERED, 0, uint32_t start, end;) \
    X(limit,         ANSWERED, 0, uint32_t which, sets; uint64_t value;) \
    X(priorities,    ANSWERED, 0, uint64_t unused;) \
    X(module,        ANSWERED, MOST_IMAGE_BYTES, uint32_t handle;) \
    X(global,        ANSWERED, MOST_NAME_BYTES, uint32_t module;) \
    X(function,      ANSWERED, MOST_NAME_BYTES, uint32_t handle, module;) \
    X(tune,          ANSWERED, 0, uint32_t function, attribute; int32_t value;) \
    X(occupancy,     ANSWERED, 0, uint32_t function, threads; uint64_t shared_bytes;) \
    X(launch,        POSTED,   MOST_PARAMETER_BYTES, \
                     uint32_t function, stream, grid[3], block[3], shared_bytes, cooperative;) \
    X(blas_create,   ANSWERED, 0, uint32_t handle;) \
    X(blas,          POSTED,   MOST_BLAS_ARGUMENTS * sizeof(struct blas_argument), \
                     struct blas_call call;) \
    X(blas_ask,      ANSWERED, MOST_BLAS_ARGUMENTS * sizeof(struct blas_argument), \
                     struct blas_call call;)
// clang-format on

struct blas_call {
    uint32_t handle, routine, stream, pointer_mode, math_mode;
};

/* A value, a device's address, or the scalar that a pointer on the host led to. */
struct blas_argument {
    _Alignas(16) char bytes[16];
};

#define AS_REQUEST(name, manner, most, ...)                                                        \
    struct name##_request {                                                                        \
        __VA_ARGS__                                                                                \
    };
#define AS_NUMBER(name, ...) CALL_##name,
#define AS_MEMBER(name, ...) struct name##_request name;
CALLS(AS_REQUEST)
enum call { CALLS(AS_NUMBER) CALL_COUNT };
union request {
    CALLS(AS_MEMBER)
};

struct call_form {
    const char *name;
    enum manner manner;
    uint32_t request_bytes, most_bytes;
};
extern const struct call_form CALL_FORMS[CALL_COUNT];

/* It is followed by the request, and then by `bytes` more. */
struct call_header {
    uint32_t call, bytes;
};

/* A delivery is a finished download, and names its slot. Output is what kernels printed. */
enum reply_kind { REPLY_ANSWER, REPLY_DELIVERY, REPLY_OUTPUT };

struct reply {
    uint16_t kind, slot;
    uint32_t bytes; /* that follow */
    int32_t result; /* a CUresult */
    int32_t blas_status;
    uint64_t values[2];
};

/* From the first row's start to the last one's end; 0 if they are empty, overlap or overflow. */
uint64_t rows_span(const struct rows *rows);

#endif
