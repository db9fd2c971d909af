/* In MPI_Finalize, MPICH 4.0 on UCX waits for each peer to acknowledge a flush, and then stops
 * answering. A rank that acknowledged one while still at work therefore never gets its own. So all
 * first meet at the launcher's barrier (PMI 1's wire protocol), where none of them calls MPI. */
#include "backends/mpi/farewell.h"

#include <errno.h>
#include <mpi.h>
#include <stdlib.h>
#include <sys/socket.h>

static int launcher = -1;

void farewell_prepare(void)
{
#if defined(MPICH_NUMVERSION) && MPICH_NUMVERSION < 40200000
    const char *descriptor = getenv("PMI_FD");
    launcher = descriptor && getenv("MPI_LOCALNRANKS") ? (int)strtol(descriptor, NULL, 10) : -1;
#endif
}

void farewell(void)
{
    static const char ARRIVAL[] = "cmd=barrier_in\n";
    if (launcher < 0 || send(launcher, ARRIVAL, sizeof ARRIVAL - 1, MSG_NOSIGNAL) < 0)
        return;
    for (char letter = 0; letter != '\n';) {
        ssize_t count = recv(launcher, &letter, 1, 0);
        if (count == 0 || (count < 0 && errno != EINTR))
            return;
    }
}
