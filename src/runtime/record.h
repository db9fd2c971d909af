/* Who did what in a run. Each rank makes its own, and rank 0 joins them at exit. */
#ifndef YOKE_RUNTIME_RECORD_H
#define YOKE_RUNTIME_RECORD_H

#include <stdint.h>

/* Within a rank the CPU is device 0, and GPUs follow. */
enum { CPU_DEVICE = 0 };

struct device_record {
    int rank, device;
    char kind[16], name[128];
};

/* One device's work on one loop. Rank 0 also has one, with no iterations, for the bytes that it
 * exchanged with each rank. */
struct share_record {
    uint64_t loop;
    int rank, device;
    long iterations, bytes;
    double busy_s;
};

/* A zeroed one is empty. */
struct record {
    struct device_record *devices;
    struct share_record *shares;
    int device_count, share_count;
};

void record_own(struct record *record);
void record_add_device(struct record *record, struct device_record device);
void record_add_share(struct record *record, struct share_record share);
void record_free(struct record *record);

/* The index in `devices` of a share's device. */
int record_device_of(const struct record *record, const struct share_record *share);

#endif
