/* Keeps the program's signal handlers from the libraries that yoke loads. MPI and the compilers
 * inside OpenCL drivers install their own, which would answer the program's signals and crashes. */
#ifndef YOKE_RUNTIME_SIGNALS_H
#define YOKE_RUNTIME_SIGNALS_H

#include <signal.h>
#include <stdbool.h>

enum { CLASSIC_SIGNALS = 32 };

struct signal_state {
    struct sigaction actions[CLASSIC_SIGNALS];
    stack_t stack; /* this thread's */
};

/* Call it before yoke loads its first library. */
void signals_note_libraries(void);

/* Restoring leaves alone what the program's own threads have set in between. */
void signals_save(struct signal_state *state);
void signals_restore(const struct signal_state *state);

/* Whether the program handles any signal. A handler may run at any time, and is not watched. */
bool signals_are_handled(void);

#endif
