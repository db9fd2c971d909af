/* Reads the files of `yoke topo` and `yoke place`, each in whichever format it proves to be. */
#ifndef YOKE_TOPOLOGY_READ_FILES_H
#define YOKE_TOPOLOGY_READ_FILES_H

#include "topology/machine.h"
#include "topology/read/text.h"
#include "topology/solver/qap.h"
#include "topology/traffic.h"

/* machine_file.c. Adds to what `machine` has, where measurements outrank estimates and a later text
 * an earlier. A plain matrix holds `plain` unless its title names another metric. */
bool machine_read(const struct text *text, enum metric plain, struct machine *machine,
                  struct yoke_status *status);

/* traffic_file.c. There are several texts only for Open MPI's monitoring. */
bool traffic_read(const struct text *texts, int count, struct traffic *traffic,
                  struct yoke_status *status);

/* Open MPI's files are also found from their folder, their prefix, or any one of them. */
bool traffic_load(struct arena *arena, word_list paths, struct traffic *traffic,
                  struct yoke_status *status);

/* qaplib.c: the size, then two matrices. */
bool qap_read(const struct text *text, struct qap *qap, struct yoke_status *status);

#endif
