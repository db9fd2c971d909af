/* What `yoke place` prints. */
#ifndef YOKE_CLI_PLACE_OUTPUT_H
#define YOKE_CLI_PLACE_OUTPUT_H

#include "topology/placement.h"
#include "topology/visible.h"

struct plan {
    struct traffic traffic;
    struct visible visible;
    struct placement_request request; /* points to the two above */
    struct placement placement;
    enum pick pick;
};

void print_plan(struct arena *arena, const struct plan *plan, bool as_json);

/* The answer to a bare quadratic assignment. */
void print_assignment(const struct placement *answer, int items, bool as_json);

#endif
