/* Starts recording with MPI, and writes this rank's part as MPI ends. */
#include "base/status.h"
#include "topology/parts.h"
#include "topology/recorder/recorder.h"

#include <ctype.h>
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

bool recording;
_Thread_local int call_depth;

static char folder[PATH_MAX];

static _Noreturn void give_up(const char *cause)
{
    say("cannot record: %s", cause);
    _exit(EXIT_FAILURE);
}

void *real_function(const char *name)
{
    void *function = dlsym(RTLD_NEXT, name);
    if (!function)
        give_up(dlerror());
    return function;
}

void *must_allocate(size_t bytes)
{
    void *memory = calloc(1, bytes + 1);
    if (!memory)
        give_up("out of memory");
    return memory;
}

/* Open MPI's handles and those of MPICH and its kin differ, and mixing them crashes. */
static void check_library(void)
{
    static char version[1 << 14]; /* more than either's MPI_MAX_LIBRARY_VERSION_STRING */
    int length;
    PMPI_Get_library_version(version, &length);
#ifdef OPEN_MPI
    bool matches = strstr(version, "Open MPI");
#else
    bool matches = !strstr(version, "Open MPI");
#endif
    if (!matches)
        give_up("this program uses another MPI than yoke was built with; configure yoke with "
                "-DMPI_C_COMPILER set to the program's mpicc");
}

/* A job that this one spawns numbers its ranks from 0 too, so it is left out. */
static void start(void)
{
    const char *named = getenv(PARTS_FOLDER);
    MPI_Comm parent;
    int ranks;
    PMPI_Comm_get_parent(&parent);
    if (!named || parent != MPI_COMM_NULL)
        return;
    snprintf(folder, sizeof folder, "%s", named);
    PMPI_Comm_size(MPI_COMM_WORLD, &ranks);
    tally_start(ranks);
    peers_start();
    recording = true;
}

static void write_part(FILE *file, int rank)
{
    char host[HOST_NAME_MAX + 1] = "";
    int ranks, device, devices;
    gethostname(host, sizeof host - 1);
    for (char *at = host; *at; at++)
        *at = isalnum((unsigned char)*at) || *at == '.' || *at == '-' ? *at : '_';
    PMPI_Comm_size(MPI_COMM_WORLD, &ranks);
    find_device(&device, &devices);
    fprintf(file, "{\"ranks\": %d, \"host\": \"%s\", \"device\": %d, \"devices\": %d, \"flows\": [",
            ranks, host, device, devices);
    tally_write(file, rank);
    fputs("]}\n", file);
}

static void finish(void)
{
    if (!recording)
        return;
    recording = false;
    peers_settle_all();
    char path[PATH_MAX + 32];
    int rank;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    snprintf(path, sizeof path, "%s/%d.json", folder, rank);
    FILE *file = fopen(path, "wxe");
    if (file)
        write_part(file, rank);
    if (!file && errno == EEXIST && rank == 0)
        say("warning: the command ran several MPI jobs; only the first is recorded");
    else if (file ? fclose(file) != 0 : errno != EEXIST)
        say("rank %d cannot write '%s': %s", rank, path, strerror(errno));
}

// clang-format off
INTERCEPT(Init, (int *argc, char ***argv), (argc, argv), check_library(), start())
INTERCEPT(Init_thread, (int *argc, char ***argv, int required, int *provided),
          (argc, argv, required, provided), check_library(), start())
INTERCEPT(Finalize, (void), (), finish(), (void)0)
