/* The worker's end of its line to the broker. */
#include "remote/worker/worker.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

void errand_tell(const struct errand *errand)
{
    while (send(CONTROL_FILE, errand, sizeof *errand, MSG_NOSIGNAL) < 0)
        if (errno != EINTR)
            _exit(EXIT_FAILURE);
}

size_t errand_ask(const struct errand *errand, void *answer, size_t capacity)
{
    ssize_t bytes;
    errand_tell(errand);
    while ((bytes = recv(CONTROL_FILE, answer, capacity, 0)) <= 0)
        if (!bytes || errno != EINTR)
            _exit(EXIT_FAILURE);
    return bytes;
}

struct verdict errand_verdict(struct errand errand)
{
    struct verdict verdict;
    errand_ask(&errand, &verdict, sizeof verdict);
    return verdict;
}

bool quota_reserve(uint64_t bytes)
{
    return !bytes ||
           errand_verdict((struct errand){.kind = ERRAND_RESERVE, .bytes = bytes}).allowed;
}

/* It awaits the broker, so that the tenant's other clients can have the bytes once it returns. */
void quota_return(uint64_t bytes)
{
    if (bytes)
        errand_verdict((struct errand){.kind = ERRAND_RETURN, .bytes = bytes});
}
