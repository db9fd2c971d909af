#include "runtime/launcher.h"

#include "base/common.h"
#include "topology/job.h"

#include <stdlib.h>
#include <unistd.h>

static const struct launcher {
    const char *size, *rank;
} LAUNCHERS[] = {
    {"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"},
    {"PMI_SIZE", "PMI_RANK"},
    {"SLURM_STEP_NUM_TASKS", "SLURM_PROCID"},
};

static int number_in(const char *variable)
{
    const char *value = getenv(variable);
    long number = value ? strtol(value, NULL, 10) : 0;
    return (int)MIN(MAX(number, 0), INT_MAX);
}

static const struct launcher *find_launcher(void)
{
    for (int i = 0; i < COUNT(LAUNCHERS); i++)
        if (getenv(LAUNCHERS[i].size))
            return &LAUNCHERS[i];
    return &LAUNCHERS[0];
}

int launcher_rank(void)
{
    return number_in(find_launcher()->rank);
}

int launcher_size(void)
{
    return number_in(find_launcher()->size);
}

void launcher_hide(void)
{
    static const char *const PREFIXES[] = {"OMPI_", "PMIX_", "PMI_"};
    for (int i = 0; environ[i]; i++) {
        for (int p = 0; p < COUNT(PREFIXES) && environ[i]; p++) {
            char *name = starts_with(environ[i], PREFIXES[p])
                             ? strndup(environ[i], strcspn(environ[i], "="))
                             : NULL;
            if (name && !starts_with(name, "OMPI_ALLOW_") && strchr(environ[i], '=') &&
                unsetenv(name) == 0)
                p = -1; /* the next variable has moved up */
            free(name);
        }
    }
    unsetenv("SLURM_STEP_NUM_TASKS");
    job_hide();
}
