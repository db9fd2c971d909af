#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

bool status_fail(struct yoke_status *status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(status->message, sizeof status->message, format, arguments);
    va_end(arguments);
    return false;
}

void say(const char *format, ...)
{
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    dprintf(STDERR_FILENO, "yoke: %s\n", message);
}
