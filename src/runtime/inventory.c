#include "runtime/inventory.h"

#include "base/common.h"
#include "base/library.h"
#include "topology/job.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* A table starts with its ABI's number. */
static const void *load_table(const struct settings *settings, const char *name, const char *table,
                              int abi, bool global, struct yoke_status *status)
{
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "%s/libyoke-%s.so", settings->plugin_folder, name);
    const int *found = NULL;
    if (access(path, F_OK) != 0)
        status_fail(status, "yoke has no %s plug-in at '%.300s'", name, path);
    else if (library_load((const char *[]){path, NULL}, global,
                          &(struct library_symbol){table, (void *)&found}, 1, status) &&
             *found != abi)
        status_fail(status, "'%.300s' belongs to another version of yoke", path);
    return found && *found == abi ? found : NULL;
}

/* The plug-in `mpi` is for the MPI that the build found first, which may be MPICH too. */
const char *transport_plugin(const struct settings *settings, bool for_mpich)
{
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "%s/libyoke-mpich.so", settings->plugin_folder);
    return for_mpich && access(path, F_OK) == 0 ? "mpich" : "mpi";
}

/* Open MPI 3 to 5 share an ABI, and 5's mpirun tells where its own library is; once that is
 * loaded, it is the one that the plug-in gets. Its components look for it among the globals. */
const struct yoke_transport *transport_load(const struct settings *settings, bool for_mpich,
                                            struct yoke_status *status)
{
    if (job_lacks_pmi()) {
        status_fail(status, "srun gave MPI no way to join its tasks; add --mpi=pmix for Open MPI, "
                            "or --mpi=pmi2 for MPICH");
        return NULL;
    }
    const char *folder = getenv("OMPI_LIBDIR_LOC");
    char path[PATH_MAX];
    if (folder && snprintf(path, sizeof path, "%s/libmpi.so.40", folder) < PATH_MAX)
        library_load((const char *[]){path, NULL}, true, NULL, 0, status);
    return load_table(settings, transport_plugin(settings, for_mpich), "yoke_transport",
                      YOKE_TRANSPORT_ABI, true, status);
}

/* EVERY_DEVICE asks whether any of that kind is named. */
static bool is_named(const struct settings *settings, int kind, int index)
{
    for (int i = 0; i < settings->named_count; i++) {
        struct named_device named = settings->named[i];
        if (named.kind == kind &&
            (index == EVERY_DEVICE || named.index == EVERY_DEVICE || named.index == index))
            return true;
    }
    return false;
}

static const char *why_passed_over(const struct inventory *inventory,
                                   const struct settings *settings, int kind,
                                   const struct offer *offer)
{
    static const unsigned char UNKNOWN[sizeof offer->info.uuid] = {0};
    if (settings->devices_named && !is_named(settings, kind, offer->index))
        return "YOKE_DEVICES does not name it";
    if (!settings->devices_named && offer->info.is_cpu)
        return "it is a CPU; name it in YOKE_DEVICES to use it";
    for (int i = 0; i < inventory->count && memcmp(offer->info.uuid, UNKNOWN, sizeof UNKNOWN) != 0;
         i++) {
        const struct offer *earlier = &inventory->offers[i];
        if (earlier->backend != offer->backend && !earlier->passed_over &&
            !*earlier->info.unusable &&
            memcmp(earlier->info.uuid, offer->info.uuid, sizeof UNKNOWN) == 0)
            return "the same card is used through another plug-in";
    }
    return NULL;
}

void inventory_take(struct inventory *inventory, const struct settings *settings, bool everything)
{
    memset(inventory, 0, sizeof *inventory);
    for (int kind = 0; kind < GPU_KIND_COUNT; kind++) {
        struct yoke_status *status = &inventory->why_none[kind];
        if (!everything && settings->devices_named && !is_named(settings, kind, EVERY_DEVICE))
            continue;
        const struct yoke_backend *backend =
            load_table(settings, GPU_KINDS[kind], "yoke_backend", YOKE_BACKEND_ABI, false, status);
        struct yoke_device_info found[MAX_GPUS];
        if (backend)
            inventory->counts[kind] = backend->discover(
                found, MAX_GPUS - inventory->count, everything || settings->devices_named, status);
        for (int i = 0; i < inventory->counts[kind]; i++) {
            struct offer offer = {backend, i, found[i], NULL};
            offer.passed_over = why_passed_over(inventory, settings, kind, &offer);
            inventory->offers[inventory->count++] = offer;
        }
    }
}

uint32_t inventory_matches(const struct inventory *inventory, const struct settings *settings)
{
    uint32_t matches = 0;
    for (int i = 0; i < settings->named_count; i++)
        if (inventory->counts[settings->named[i].kind] > MAX(settings->named[i].index, 0))
            matches |= UINT32_C(1) << i;
    return matches;
}

bool inventory_check(const struct inventory *inventory, const struct settings *settings,
                     uint32_t matches, struct yoke_status *status)
{
    for (int i = 0; i < settings->named_count; i++) {
        struct named_device named = settings->named[i];
        const char *kind = GPU_KINDS[named.kind];
        int count = inventory->counts[named.kind];
        if (matches >> i & 1)
            continue;
        if (count)
            return status_fail(status,
                               "YOKE_DEVICES names %s:%d, but the last such device is %s:%d; 'yoke "
                               "devices' lists them",
                               kind, named.index, kind, count - 1);
        return status_fail(status, "YOKE_DEVICES names %s, but there is no such device: %.400s",
                           kind, inventory->why_none[named.kind].message);
    }
    return true;
}
