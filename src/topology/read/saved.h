/* A machine as JSON: what `yoke topo --json` prints, and reads again. */
#ifndef YOKE_TOPOLOGY_READ_SAVED_H
#define YOKE_TOPOLOGY_READ_SAVED_H

#include "topology/machine.h"
#include "topology/read/json.h"

/* The caller releases it. */
json_t *machine_to_json(struct arena *arena, const struct machine *machine);

bool read_saved(const struct text *text, struct machine *machine, struct yoke_status *status);

#endif
