/* The software GPU's messages. They bypass the program's `stderr`, whose state is not ours. */
#include "machine/run.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void report(const char *format, ...)
{
    char message[1024];
    va_list rest;
    va_start(rest, format);
    vsnprintf(message, sizeof message, format, rest);
    va_end(rest);
    dprintf(STDERR_FILENO, "softgpu: %s\n", message);
}

void *must(void *memory)
{
    if (!memory) {
        report("the host is out of memory");
        abort();
    }
    return memory;
}

void fault(const struct thread *thread, CUresult error, int line, const char *format, ...)
{
    char cause[512];
    va_list rest;
    va_start(rest, format);
    vsnprintf(cause, sizeof cause, format, rest);
    va_end(rest);
    struct run *run = run_of(thread);
    const uint32_t *block = run->block.ctaid, *tid = thread->tid;
    report("kernel %s, PTX line %d, block (%u,%u,%u), thread (%u,%u,%u): %s", run->grid->kernel,
           line, block[0], block[1], block[2], tid[0], tid[1], tid[2], cause);
    run->fault = error;
    longjmp(run->escape, 1);
}
