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

/* These bracket all use of a driver. The first returns false if it is too late. `loaded` says that
 * the driver may have loaded more of itself, as it does to start and to build. */
bool drivers_enter(void);
void drivers_leave(bool loaded);

/* Lets no more threads in, and waits for those that are. */
void drivers_close(void);

#endif
