/* Quantities as people read them. A negative one is not known, and shows as a dash. */
#ifndef YOKE_REPORT_RUN_UNITS_H
#define YOKE_REPORT_RUN_UNITS_H

#include "base/arena.h"

const char *seconds_text(struct arena *arena, double seconds); /* 12.3 ms */
const char *bytes_text(struct arena *arena, double bytes);     /* 81.9 kB */
const char *count_text(struct arena *arena, double count);     /* 1,000,000 */
const char *percent_text(struct arena *arena, double part);    /* 12.5% */

/* Not known if there is no whole. */
static inline double part_of(double part, double whole)
{
    return whole > 0 ? part / whole : -1;
}

#endif
