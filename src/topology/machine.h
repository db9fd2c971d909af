/* One node's GPUs, and the channel from each to each. */
#ifndef YOKE_TOPOLOGY_MACHINE_H
#define YOKE_TOPOLOGY_MACHINE_H

#include "base/common.h"
#include "base/status.h"

#include <sched.h>

enum { MOST_GPUS = 64, LINK_LABEL_BYTES = 16, UUID_TEXT_BYTES = 48 };

/* In GB/s one way, in microseconds, and with no unit. */
enum metric { METRIC_BANDWIDTH, METRIC_LATENCY, METRIC_DISTANCE, METRIC_COUNT };
extern const char *const METRIC_NAMES[METRIC_COUNT];

enum vendor { VENDOR_UNKNOWN, VENDOR_NVIDIA, VENDOR_AMD, VENDOR_COUNT };
extern const char *const VENDOR_NAMES[VENDOR_COUNT];

/* The last five are nvidia-smi's ways through PCIe, the shortest first. */
enum route {
    ROUTE_UNKNOWN,
    ROUTE_NVLINK,
    ROUTE_XGMI,
    ROUTE_PIX,
    ROUTE_PXB,
    ROUTE_PHB,
    ROUTE_NODE,
    ROUTE_SYS,
    ROUTE_COUNT
};

enum { XGMI_LANE_RATE = 50 }; /* GB/s one way, on an MI200 */

struct link {
    enum route route;
    int lanes;    /* bonded NVLinks or XGMI links; 0 if unknown */
    double rated; /* GB/s of them all; 0 if unknown */
};

/* A later one outranks an earlier. */
enum certainty { VALUE_UNKNOWN, VALUE_ESTIMATED, VALUE_GIVEN };

struct channel {
    struct link link;
    double values[METRIC_COUNT];
    enum certainty certainty[METRIC_COUNT];
};

/* Whatever is unknown is zero or empty. */
struct card {
    char name[96];
    char uuid[UUID_TEXT_BYTES]; /* as a visible list spells it: GPU-... */
    uint64_t address;           /* see pci_address */
    cpu_set_t cores;
};

/* GPUs are numbered as nvidia-smi or rocm-smi numbers them. Too large for a stack. */
struct machine {
    int gpus;
    enum vendor vendor;
    char sources[160]; /* the tools that told of it */
    struct card cards[MOST_GPUS];
    struct channel channels[MOST_GPUS][MOST_GPUS]; /* from, to; zeros from a GPU to itself */
};

/* Never 0, and ordered as the bus is. */
static inline uint64_t pci_address(uint32_t domain, unsigned bus, unsigned device)
{
    return 1 + ((uint64_t)domain << 16 | (bus & 0xff) << 8 | (device & 0xff));
}

void uuid_text(const unsigned char bytes[16], char text[UUID_TEXT_BYTES]);

/* Keeps printable ASCII, so that a name is safe to show anywhere. */
void card_text(char *field, size_t capacity, const char *text);

/* Reads the label that starts `text`, in any case, and returns its length; 0 if there is none. */
int link_parse(const char *text, struct link *link);
void link_label(struct link link, char label[LINK_LABEL_BYTES]);

/* Notes that `source` tells of `gpus` GPUs. Fails if an earlier source told of another number. */
bool machine_declare(struct machine *machine, const char *source, int gpus,
                     struct yoke_status *status);

/* Ignores the diagonal, and a bandwidth of zero, by which tools mean "not peers". */
void machine_give(struct machine *machine, enum metric metric, int from, int to, double value);

/* estimate.c: fills in every value that is still unknown. */
void machine_estimate(struct machine *machine);

bool machine_is_estimated(const struct machine *machine, enum metric metric);

/* Whether any channel has a label or a given value. */
bool machine_knows_channels(const struct machine *machine);

/* Nanoseconds for a byte, microseconds for a message, or the distance. */
double machine_price(const struct machine *machine, enum metric metric, int from, int to);

/* Whether the channels among these GPUs differ by no more than measurements scatter. */
bool machine_is_uniform(const struct machine *machine, enum metric metric, const int *gpus,
                        int count);

/* The GPU whose UUID alone starts with `prefix`, or -1. */
int machine_find(const struct machine *machine, const char *prefix);

#endif
