/* The readers of one format each, for machine_file.c and traffic_file.c. */
#ifndef YOKE_TOPOLOGY_READ_READERS_H
#define YOKE_TOPOLOGY_READ_READERS_H

#include "topology/machine.h"
#include "topology/read/text.h"
#include "topology/read/xml.h"
#include "topology/traffic.h"

/* One paste may hold several tools' output. These succeed, adding nothing, if theirs is absent. */
bool read_nvidia_smi(const struct text *text, struct machine *machine, struct yoke_status *status);
bool read_rocm_smi(const struct text *text, struct machine *machine, struct yoke_status *status);
bool read_measurements(const struct text *text, struct machine *machine,
                       struct yoke_status *status);

bool read_hwloc(const struct document *document, struct machine *machine,
                struct yoke_status *status);
bool read_nccl(const struct document *document, struct machine *machine,
               struct yoke_status *status);

bool is_monitoring(const struct text *text);
bool read_monitoring(const struct text *texts, int count, struct traffic *traffic,
                     struct yoke_status *status);

#endif
