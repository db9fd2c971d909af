/* The driver writes what kernels print to the worker's standard output, so that is a file in
 * memory, of a fixed size, whose contents go to the client. */
#include "remote/worker/worker.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { CAPACITY_BYTES = 64 << 20 };

bool output_capture(void)
{
    int file = memfd_create("yoke-output", MFD_ALLOW_SEALING);
    bool ok = file >= 0 && ftruncate(file, CAPACITY_BYTES) == 0 &&
              fcntl(file, F_ADD_SEALS, F_SEAL_GROW) == 0 && dup2(file, STDOUT_FILENO) >= 0;
    if (file > STDOUT_FILENO)
        close(file);
    return ok;
}

void output_deliver(void)
{
    fflush(stdout);
    off_t end = lseek(STDOUT_FILENO, 0, SEEK_CUR);
    if (end <= 0)
        return;
    char text[MOST_OUTPUT_BYTES];
    ssize_t bytes;
    for (off_t at = 0;
         at < end && (bytes = pread(STDOUT_FILENO, text, MIN(end - at, MOST_OUTPUT_BYTES), at)) > 0;
         at += bytes)
        reply_send((struct reply){.kind = REPLY_OUTPUT, .bytes = bytes}, text);
    fallocate(STDOUT_FILENO, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, end);
    lseek(STDOUT_FILENO, 0, SEEK_SET);
}
