/* In MPI_Finalize, MPICH before 4.2 on UCX waits for each peer to acknowledge a flush, and then
 * stops answering, so that between hosts a slower rank may wait for ever (pmodels/mpich#6596). Such
 * a job therefore takes its leave of the launcher itself, in PMI 1's wire protocol: all meet at its
 * barrier, after which no message is under way, and then each says that it has finished. */
#include "backends/mpi/farewell.h"

#include "base/common.h"

#include <errno.h>
#include <mpi.h>
#include <stdlib.h>
#include <sys/socket.h>

static int launcher = -1;

void farewell_prepare(void)
{
#if defined(MPICH_NUMVERSION) && MPICH_NUMVERSION < 40200000
    const char *descriptor = getenv("PMI_FD"), *here = getenv("MPI_LOCALNRANKS"),
               *all = getenv("PMI_SIZE");
    /* UCX_TLS may put one host's ranks on the network too. */
    if (descriptor && here && all && (!same_text(here, all) || getenv("UCX_TLS")))
        launcher = (int)strtol(descriptor, NULL, 10);
#endif
}

static bool ask(const char *line)
{
    if (send(launcher, line, strlen(line), MSG_NOSIGNAL) < 0)
        return false;
    for (char letter = 0; letter != '\n';) {
        ssize_t count = recv(launcher, &letter, 1, 0);
        if (count == 0 || (count < 0 && errno != EINTR))
            return false;
    }
    return true;
}

bool farewell(void)
{
    return launcher >= 0 && ask("cmd=barrier_in\n") && ask("cmd=finalize\n");
}
