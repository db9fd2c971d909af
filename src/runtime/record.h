/* Who did what in a run. Each rank makes its own, and rank 0 joins them at exit. */
#ifndef YOKE_RUNTIME_RECORD_H
#define YOKE_RUNTIME_RECORD_H

#include "runtime/registry.h"

#include <stdbool.h>
#include <stdint.h>

/* Within a rank the CPU is device 0, and GPUs follow. */
enum { CPU_DEVICE = 0 };

struct device_record {
    int rank, device;
    char kind[16], name[128];
};

/* Why a worker got nothing of a loop, as the rank that drives it sees that. */
enum excuse { NO_EXCUSE, TOO_BRIEF, UNPROVED, NOT_READY, CANNOT_RUN, NO_CORE, WOULD_NOT_PAY };

/* One device's work on one loop. Rank 0 also has one, with no iterations, for the bytes that it
 * exchanged with each rank, which is its `peer`. */
struct share_record {
    uint64_t loop;
    int rank, device;
    long iterations, bytes;
    double busy_s;
    int peer; /* or 0 */
    enum excuse excuse;
};

struct span_record {
    uint64_t loop;
    int rank, device;
    double start_s, end_s;
    long iterations;
    bool is_joined; /* it stands for several, and for the gaps between them */
};

/* A zeroed one is empty. */
struct record {
    struct device_record *devices;
    struct share_record *shares;
    struct span_record *spans;
    int device_count, share_count, span_count;
};

void record_own(struct record *record);
void record_add_device(struct record *record, struct device_record device);
void record_add_share(struct record *record, struct share_record share);
void record_add_spans(struct record *record, const struct span_record *spans, int count);
void record_free(struct record *record);

/* An index in `devices`. */
int record_find_device(const struct record *record, int rank, int device);

/* Why a device did none of a loop; null if it did some. */
const char *record_why_unused(const struct record *record, const struct entry *entry, int index);

#endif
