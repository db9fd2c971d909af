/* A part above the runtime that borrows the ranks for a while: the streams. It fills this table
 * before the ranks start serving. */
#ifndef YOKE_RUNTIME_GUEST_H
#define YOKE_RUNTIME_GUEST_H

#include <stdio.h>
#include <yoke/transport.h>

struct guest {
    void (*serve)(const struct yoke_transport *transport); /* on each rank that ranks_lend lends */

    /* At exit, on rank 0. They give null and false if there is nothing to tell. */
    struct json_t *(*report)(void);
    bool (*summarise)(FILE *line);
};

extern struct guest guest;

#endif
