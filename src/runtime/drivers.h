/* Keeps threads out of the GPU drivers once the process begins to exit.
 *
 * Drivers register exit handlers as they load, so theirs run before the runtime's own. A call that
 * is under way by then, or comes later, may crash. */
#ifndef YOKE_RUNTIME_DRIVERS_H
#define YOKE_RUNTIME_DRIVERS_H

#include <stdbool.h>

/* A detached thread that takes none of the program's signals. */
bool start_quiet_thread(void *(*function)(void *), void *argument);

/* One of the program's threads calls this, before any driver is loaded. */
void drivers_expect(void);

/* All use of a driver goes through this. It returns false, having done nothing, if it is too late.
 * `loads` says that the driver may load more of itself, as it does to start and to build. */
bool drivers_use(void (*use)(void *), void *argument, bool loads);

/* Lets no more threads in, and waits for those that are. */
void drivers_close(void);

#endif
