/* What libc's functions do that their prototypes do not show. */
#include "compiler/front/stream/effects.h"

#include <stdio.h>

static const struct {
    const char *state, *functions;
} HIDDEN[] = {
    {STANDARD_OUTPUT, "printf vprintf puts putchar wprintf vwprintf putwchar"},
    {STANDARD_INPUT, "scanf vscanf getchar gets wscanf getwchar"},
    {"the state of rand", "rand srand random srandom"},
    {"the state of drand48", "drand48 lrand48 mrand48 srand48"},
    {"the state of strtok", "strtok"},
    {"the buffer of localtime", "localtime gmtime asctime ctime"},
};

static const char WRITE_FIRST[] =
    "memcpy memmove mempcpy memset bzero strcpy strncpy stpcpy strcat strncat sprintf snprintf "
    "vsprintf vsnprintf fread fgets getline getdelim qsort strftime asprintf";
static const char WRITE_SECOND[] = "read pread recv recvfrom readlink";

static const char OPAQUE[] =
    "open openat creat close read pread write pwrite writev lseek dprintf send sendto recv "
    "recvfrom "
    "fopen freopen popen system remove rename unlink mkdir rmdir stat lstat access truncate perror "
    "syslog setenv getenv chdir exit _exit abort";

/* Without what _FORTIFY_SOURCE and the compilers add. */
static void plain_name(const char *function, char name[32])
{
    function += starts_with(function, "__builtin_") ? strlen("__builtin_") : 0;
    function += starts_with(function, "__") && ends_with(function, "_chk") ? 2 : 0;
    snprintf(name, 32, "%s", function);
    if (ends_with(name, "_chk") || ends_with(name, "_unlocked"))
        *strrchr(name, '_') = '\0';
}

struct libc_habits libc_habits(const char *function)
{
    char name[32];
    plain_name(function, name);
    struct libc_habits habits = {.written = is_one_of(name, WRITE_FIRST)    ? 0
                                            : is_one_of(name, WRITE_SECOND) ? 1
                                                                            : -1,
                                 .scans = ends_with(name, "scanf"),
                                 .frees = is_one_of(name, "free realloc reallocarray"),
                                 .is_opaque = is_one_of(name, OPAQUE)};
    for (int i = 0; i < COUNT(HIDDEN); i++)
        habits.state = is_one_of(name, HIDDEN[i].functions) ? HIDDEN[i].state : habits.state;
    return habits;
}
