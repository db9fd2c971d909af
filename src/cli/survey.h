/* The machine that `yoke topo` and `yoke place` work on: from files, or this one. */
#ifndef YOKE_CLI_SURVEY_H
#define YOKE_CLI_SURVEY_H

#include "topology/machine.h"
#include "topology/read/text.h"

struct survey {
    word_list files;   /* none for this machine */
    enum metric plain; /* what a plain matrix holds */
    bool measures;
    bool needs_uuids; /* take them from this machine if the files have none */
};

/* With every value filled in. Null on failure. */
struct machine *survey_machine(struct arena *arena, const struct survey *survey,
                               struct yoke_status *status);

#endif
