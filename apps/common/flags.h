/* Reads an application's command line from a table. */
#ifndef YOKE_APPS_COMMON_FLAGS_H
#define YOKE_APPS_COMMON_FLAGS_H

#include "base/arena.h"
#include "base/common.h"
#include "base/status.h"

typedef LIST(const char *) text_list;

/* One of the pointers is set: it says what kind of value the flag takes, and where that goes. */
struct flag {
    const char *name; /* without the dashes; a null one ends the table */
    bool *on;
    double *real;
    long *whole;
    double least, most; /* of a real or a whole number, inclusive */
    const char **text;
    text_list *texts;           /* of a flag that may be repeated */
    int *choice;                /* an index into `choices` */
    const char *const *choices; /* they end in null, and match in any case */
};

/* The part of a help text that tells of the flags which `yoke` takes for itself. */
#define LAUNCH_FLAGS_HELP                                                                          \
    "  -n RANKS           start this many MPI ranks\n"                                             \
    "  --hostfile FILE    start one rank on each host in an Open MPI hostfile\n"                   \
    "  --devices LIST     use only these, such as cpu,cuda or opencl:1\n"                          \
    "  --report FILE      write each loop's time, shares and traffic as JSON\n"

struct usage {
    const char *command, *help;
    const struct flag *flags;
    text_list *operands; /* the words that are no flags; null if there may be none */
};

enum { FLAGS_READ = -1 };

/* Returns FLAGS_READ, or else the status to exit with, having printed the help or the mistake. */
int flags_read(struct arena *arena, const struct usage *usage, int argc, char **argv);

#endif
