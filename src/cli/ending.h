/* How a program ended, and ending in the same way. */
#ifndef YOKE_CLI_ENDING_H
#define YOKE_CLI_ENDING_H

/* By `exit_status`, or by `signal` if that is not 0. */
struct ending {
    int exit_status, signal;
};

struct ending ending_of(int wait_status);

/* Ends this process by that signal, whatever its handler and mask. */
void die_of(int signal_number);

#endif
