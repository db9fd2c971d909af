#include "cli/ending.h"

#include "base/process.h"

#include <signal.h>
#include <sys/wait.h>

struct ending ending_of(int wait_status)
{
    return WIFSIGNALED(wait_status)
               ? (struct ending){SIGNALLED + WTERMSIG(wait_status), WTERMSIG(wait_status)}
               : (struct ending){WEXITSTATUS(wait_status), 0};
}

void die_of(int signal_number)
{
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, signal_number);
    signal(signal_number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &one, NULL);
    raise(signal_number);
}
