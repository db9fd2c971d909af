/* A part above the runtime that borrows the ranks for a while: the streams. It fills this table
 * before the ranks start serving. */
#ifndef YOKE_RUNTIME_GUEST_H
#define YOKE_RUNTIME_GUEST_H

#include <stdbool.h>
#include <stdio.h>
#include <yoke/transport.h>

struct guest {
    void (*serve)(const struct yoke_transport *transport); /* on each rank that ranks_lend lends */

    /* At exit, on rank 0. They give null and false if there is nothing to tell. */
    struct json_t *(*report)(void);
    bool (*summarise)(FILE *line);
};

extern struct guest guest;

int guest_rank_count(void); /* rank 0 included */
int guest_gpu_count(void);  /* this rank's; it waits for the search */

/* ranks.c: hands every rank that is not lost to the guest's `serve`, and returns the table by which
 * to reach them, with losses tolerated. Null if there are none, or they are in use. Until they are
 * taken back, which is once `serve` has returned on each, launches do without them. */
const struct yoke_transport *ranks_lend(void);
void ranks_take_back(void);
bool ranks_are_lent(void);

#endif
