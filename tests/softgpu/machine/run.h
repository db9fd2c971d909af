/* The state of a launch while it runs, and what the machine's files give each other. */
#ifndef SOFTGPU_MACHINE_RUN_H
#define SOFTGPU_MACHINE_RUN_H

#include "machine/machine.h"

#include <setjmp.h>

enum { MOST_THREADS = 1024 };

struct buffer {
    char *bytes;
    uint32_t capacity;
};

enum fiber_state { FIBER_READY, FIBER_WAITING, FIBER_DONE };

/* A thread, with what only the library sees of it. */
struct fiber {
    struct thread thread;
    enum fiber_state state;
    struct buffer local;
    struct buffer *frames; /* one for each depth of call */
    int frame_count;
};

struct shared_variable {
    char *bytes;
    struct history *histories; /* one for each byte */
    uint64_t poisoned_at;      /* the start of the last block that used it */
};

struct run {
    struct block block;
    const struct grid *grid;
    struct fiber *fibers;
    uint32_t fiber_count;
    uint16_t order[MOST_THREADS];
    struct shared_variable *shared; /* by slot */
    uint64_t random;

    /* The clock ticks at each synchronisation, so that accesses can be placed before or after. */
    uint64_t clock, block_started, block_synced, warp_synced[MOST_THREADS / WARP_SIZE];

    jmp_buf escape;
    CUresult fault;
};

static inline struct run *run_of(const struct thread *thread)
{
    return (struct run *)thread->block;
}

/* report.c */
_Noreturn void fault(const struct thread *thread, CUresult error, int line, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* access.c */
char *access_locate(struct thread *thread, enum space space, uint64_t address, uint32_t bytes,
                    int access, int line);
void access_enter(struct thread *thread, int depth, uint32_t top, int line);
void *access_frame(struct thread *thread, int depth, uint32_t bytes);

/* shared.c. Returns null if the bytes are outside every variable. */
char *shared_locate(const struct thread *thread, uint64_t address, uint32_t bytes, int access,
                    int line);
void shared_create(struct run *run);
void shared_free(struct run *run);

/* wait.c. Makes ready the threads whose wait is over, and faults if there are none. */
void release_waiting_threads(struct run *run);

/* print.c */
int print_formatted(struct thread *thread, uint64_t format, uint64_t arguments, int line);

/* rounding.c */
double rounding_compute(enum operation operation, enum rounding rounding, int bits, double a,
                        double b, double c);
double rounding_narrow(long double exact, enum rounding rounding, int bits);

#endif
