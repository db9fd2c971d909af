/* The YOKE_* variables: one table of them, read once. */
#ifndef YOKE_BASE_SETTINGS_H
#define YOKE_BASE_SETTINGS_H

#include "base/selection.h"
#include "base/status.h"

#include <limits.h>
#include <stdint.h>
#include <yoke/loop.h>

enum schedule_kind { SCHEDULE_LPS, SCHEDULE_STATIC, SCHEDULE_DYNAMIC, SCHEDULE_GUIDED };

enum { MAX_NAMED_DEVICES = 32, EVERY_DEVICE = -1 };

/* The kinds of GPU in order of preference, each the name of a plug-in. */
enum { GPU_KIND_COUNT = 2 };
extern const char *const GPU_KINDS[GPU_KIND_COUNT];
extern const char *const ISA_NAMES[YOKE_ISA_COUNT], *const SCHEDULE_NAMES[SCHEDULE_GUIDED + 1];

struct named_device {
    int kind;  /* an index in GPU_KINDS */
    int index; /* or EVERY_DEVICE */
};

struct settings {
    bool devices_named, use_cpu;
    struct named_device named[MAX_NAMED_DEVICES];
    int named_count;
    bool require_gpu;
    enum schedule_kind schedule;
    long chunk; /* of a dynamic schedule; 0 for the default */
    bool force_split, splits_evenly;
    uint64_t split_seed;
    enum yoke_isa isa_cap; /* YOKE_ISA_COUNT for none */
    bool cluster, summary, check, resident, ship, models;
    double patience_s;
    struct selection loops;
    /* Each is empty if unset. */
    char report[PATH_MAX], trace[PATH_MAX], journal[PATH_MAX], plugin_folder[PATH_MAX];
};

/* `environment` is as `environ`. An empty value counts as unset. */
bool settings_read(struct settings *settings, char *const *environment, struct yoke_status *status);

/* Warns of each YOKE_* variable that is no setting. */
void settings_warn_of_strangers(char *const *environment);

#endif
