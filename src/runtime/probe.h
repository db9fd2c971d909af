/* Asks whether memory can be read, without touching it. */
#ifndef YOKE_RUNTIME_PROBE_H
#define YOKE_RUNTIME_PROBE_H

#include "memory/form.h"

/* What a call's `obstacle` may be. */
enum obstacle { NO_OBSTACLE, BAD_POINTER, UNEVEN_ROWS, SHORT_ROWS };

/* Fails for memory that is unmapped, protected, or past the end of a file; also before Linux 5.14.
 */
bool is_readable(struct interval hull);

#endif
