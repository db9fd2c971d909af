/* Runs other programs, from a list of words and never through a shell. */
#ifndef YOKE_BASE_PROCESS_H
#define YOKE_BASE_PROCESS_H

#include "base/arena.h"

#include <sys/types.h>

struct command {
    struct arena *arena;
    LIST(const char *) words;
    const char *input, *output, *errors; /* files for its standard streams; null inherits ours */
    int blocked_signal;                  /* one that it will not see, or 0 */
    int channel;                         /* a socket for both its standard input and output, or 0 */
};

/* Takes a list of words that ends in null. */
void command_add(struct command *command, ...) __attribute__((sentinel));
void command_add_all(struct command *command, const char *const *words, int count);
void command_add_split(struct command *command, const char *words); /* at spaces */

/* Returns -1, having said why, if it cannot start. */
pid_t command_start(const struct command *command);

/* These return a status as a shell would: SIGNALLED + N after signal N. */
enum { NOT_STARTED = 127, SIGNALLED = 128 };
int process_wait(pid_t process);
int command_run(const struct command *command);
int command_replace_process(const struct command *command);

/* From here on SIGINT, SIGTERM and SIGHUP pass to the commands that are waited for, and no more
 * start, so that the caller can tidy up before it ends. */
void process_catch_interruptions(void);
int process_interruption(void); /* the signal, or 0 */

const char *absolute_path(struct arena *arena, const char *path);

/* Where PATH finds a program, as an absolute path; null if it does not. */
const char *program_path(struct arena *arena, const char *name);

/* What it writes to standard output and error, as text. */
const char *command_answer(struct command command);

/* Set for all that yoke's compiler runs, so that a yokecc among them knows to stand aside. It
 * counts the compilers on PATH that have been tried in its place. */
#define NESTING_VARIABLE "YOKE_NESTING"

/* Where yoke is installed or built: the parent of the folder that holds this executable. */
const char *installation_root(struct arena *arena);

#endif
