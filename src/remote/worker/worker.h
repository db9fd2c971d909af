/* What the worker's files give each other. It is one thread, and trusts nothing that it reads. */
#ifndef YOKE_REMOTE_WORKER_WORKER_H
#define YOKE_REMOTE_WORKER_WORKER_H

#include "remote/share/control.h"
#include "remote/share/driver.h"
#include "remote/share/pace.h"

/* One call: the bytes after its request, with a null byte after them, and its answer. */
struct exchange {
    const char *bytes;
    uint32_t count;
    struct reply answer;
    const void *answer_bytes;
};

#define SERVE(name)                                                                                \
    CUresult serve_##name(__attribute__((unused)) const struct name##_request *request,            \
                          __attribute__((unused)) struct exchange *exchange)
#define AS_PROTOTYPE(name, ...) SERVE(name);
CALLS(AS_PROTOTYPE)

/* work.c */
void reply_send(struct reply reply, const void *bytes);
/* The first failure of a posted call since this was last asked. */
CUresult take_deferred_error(void);

/* errands.c. These end the worker if the broker is gone. */
size_t errand_ask(const struct errand *errand, void *answer, size_t capacity);
void errand_tell(const struct errand *errand);
struct verdict errand_verdict(struct errand errand);
bool quota_reserve(uint64_t bytes);
void quota_return(uint64_t bytes);

/* turn.c. Work that keeps the GPU busy is submitted between these two. */
void turn_begin_work(CUstream stream, struct cost *cost, double size);
CUresult turn_end_work(CUresult result);
/* Notes what has finished. `turn_tend` also reports it, and gives up a turn that is over. */
void turn_look(void);
void turn_tend(void);
void turn_tend_if_due(void);
/* For an idle worker: tends, and returns how long it may sleep. */
double turn_idle(void);
/* Goes between two polls of the GPU. */
void turn_pause(void);
CUresult turn_await(CUevent event);
/* Waits for all of the context's work. `turn_leave` then gives the turn up. */
CUresult turn_drain(void);
void turn_leave(void);
uint64_t turn_batches_begun(void);
uint64_t turn_batches_finished(void);

/* handles.c */
enum kind { KIND_NONE, KIND_STREAM, KIND_EVENT, KIND_MODULE, KIND_FUNCTION, KIND_BLAS };
struct object {
    enum kind kind;
    void *real;             /* the driver's handle */
    uint32_t module;        /* of a function */
    uint64_t charged_bytes; /* of a module */
    struct cost cost;
    uint32_t parameter_count, parameter_bytes;
    uint16_t *offsets;
};
/* An object of no kind under a handle that is free, or else null. It never moves. */
struct object *object_new(uint32_t handle);
struct object *object_find(uint32_t handle, enum kind kind);
bool stream_find(uint32_t handle, CUstream *stream);

/* memory.c */
bool memory_holds(const struct rows *rows);
void variable_add(uint32_t module, uint64_t address, uint64_t bytes);
void variables_remove(uint32_t module);
/* Each side is an address, on the device or in the worker. */
CUresult copy_rows(const struct rows *to, CUmemorytype to_type, uint64_t from, uint64_t from_pitch,
                   CUmemorytype from_type, CUstream stream);

/* transfers.c */
/* Where the next upload's bytes are to be read. Null if there is no pinned memory. */
char *upload_room(void);
void downloads_deliver_finished(void);

/* output.c. What kernels print goes to the client. */
bool output_capture(void);
void output_deliver(void);

/* blas.c */
void blas_destroy(void *handle);

#endif
