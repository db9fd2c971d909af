/* What the library and a translated module share. Its text opens every translated module. */
#ifndef SOFTGPU_MACHINE_ABI_H
#define SOFTGPU_MACHINE_ABI_H

#include <stdbool.h>
#include <stdint.h>

/* As an integer or a float of any width, a run of this byte is too large to go unnoticed. */
enum { POISON = 0x7b };
#define POISON_WORD 0x7b7b7b7b7b7b7b7bU

/* An address is a window, a slot and an offset. Each allocation and each shared variable has a
 * slot to itself, so an overrun never lands in a neighbour. No window holds host addresses. */
#define GLOBAL_WINDOW 0xd000000000000000U
#define SHARED_WINDOW 0xb000000000000000U
#define LOCAL_WINDOW 0xa000000000000000U
#define WINDOW_MASK 0xff00000000000000U
enum { REGION_SHIFT = 40, REGION_COUNT = 1 << 16, SHARED_SHIFT = 20, WARP_SIZE = 32 };

enum space { SPACE_GENERIC, SPACE_GLOBAL, SPACE_CONST, SPACE_SHARED, SPACE_LOCAL, SPACE_PARAM };

static inline enum space space_of(uint64_t generic)
{
    uint64_t window = generic & WINDOW_MASK;
    return window == SHARED_WINDOW  ? SPACE_SHARED
           : window == LOCAL_WINDOW ? SPACE_LOCAL
                                    : SPACE_GLOBAL;
}

/* Two strong accesses (atomic, volatile) do not race with each other. */
enum { ACCESS_READ = 0, ACCESS_WRITE = 1, ACCESS_STRONG = 2 };

enum rounding { ROUND_NEAREST, ROUND_ZERO, ROUND_DOWN, ROUND_UP };
enum operation {
    OPERATION_ADD,
    OPERATION_MULTIPLY,
    OPERATION_FMA,
    OPERATION_DIVIDE,
    OPERATION_ROOT
};

struct region {
    uint64_t address, bytes;
    char *host;
    uint32_t owner[2]; /* its device's bit, for reading and for writing; 0 forbids */
};

enum wait_kind { WAIT_BARRIER, WAIT_WARP, WAIT_SHUFFLE, WAIT_VOTE };

struct wait {
    enum wait_kind kind;
    int line;
    uint32_t group; /* a barrier's number, or a mask of lanes */
    uint32_t value;
    int lane; /* that a shuffle reads; -1 if it is out of range */
};

enum outcome { RETURNED, WAITING, EXITED };

struct thread {
    const struct block *block;
    uint32_t tid[3], index;
    uint32_t local_bytes; /* in use by the calls that are under way */
    bool carry, resuming;
    struct wait wait;
    uint32_t answer;    /* a shuffled value, a ballot, or a barrier's count of true values */
    uint32_t unanimous; /* the ballot or count if every value had been true */
};

struct services {
    /* Faults unless the access is allowed. */
    char *(*locate)(struct thread *thread, enum space space, uint64_t address, uint32_t bytes,
                    int access, int line);
    /* Starts a call, which owns local memory up to `top`. */
    void (*enter)(struct thread *thread, int depth, uint32_t top, int line);
    /* Where a call keeps its registers while the thread waits. */
    void *(*frame)(struct thread *thread, int depth, uint32_t bytes);
    void (*trap)(struct thread *thread, int line);
    double (*compute)(enum operation operation, enum rounding rounding, int bits, double a,
                      double b, double c);
    double (*narrow)(long double exact, enum rounding rounding, int bits);
    uint64_t (*nanoseconds)(void);
    /* Both are generic addresses. Returns the count of arguments, as CUDA's printf does. */
    int (*print)(struct thread *thread, uint64_t format, uint64_t arguments, int line);
};

struct block {
    struct services services;
    const struct region *regions;
    const uint64_t *globals; /* the addresses of the module's variables */
    const char *parameters;
    uint32_t reach; /* a bit for each device whose memory the kernel may use */
    uint32_t ntid[3], ctaid[3], nctaid[3], dynamic_bytes;
};

/* Runs a thread until it ends or waits. With `resuming` set, it goes on from its wait. */
typedef enum outcome thread_entry(struct thread *thread);

#endif
