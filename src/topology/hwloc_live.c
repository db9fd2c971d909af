#include "topology/hwloc_live.h"

#ifdef HAVE_HWLOC
#include "base/library.h"
#include "topology/read/files.h"

#include <errno.h>
#include <hwloc.h>

// clang-format off
#define HWLOC_CALLS(X) \
    X(hwloc_topology_init) X(hwloc_topology_set_io_types_filter) X(hwloc_topology_load) \
    X(hwloc_topology_export_xmlbuffer) X(hwloc_free_xmlbuffer) X(hwloc_topology_destroy)
// clang-format on
#define SYMBOL(name) {LIBRARY_NAME(name), (void *)&hwloc.name},

static struct {
    HWLOC_CALLS(LIBRARY_POINTER)
} hwloc;

/* Going through XML leaves one reader for this machine and for files. */
bool hwloc_discover(struct arena *arena, struct machine *machine, struct yoke_status *status)
{
    static const struct library_symbol SYMBOLS[] = {HWLOC_CALLS(SYMBOL)};
    hwloc_topology_t topology;
    if (!library_load((const char *[]){"libhwloc.so.15", NULL}, true, SYMBOLS, COUNT(SYMBOLS),
                      status))
        return false;
    if (hwloc.hwloc_topology_init(&topology) != 0)
        return status_fail(status, "hwloc failed: %s", strerror(errno));
    char *xml = NULL;
    int length;
    struct text text;
    hwloc.hwloc_topology_set_io_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_IMPORTANT);
    bool ok = hwloc.hwloc_topology_load(topology) == 0 &&
              hwloc.hwloc_topology_export_xmlbuffer(topology, &xml, &length, 0) == 0;
    if (ok) {
        ok = text_from_bytes(arena, xml, strlen(xml), &text, status) &&
             machine_read(&text, METRIC_BANDWIDTH, machine, status);
        hwloc.hwloc_free_xmlbuffer(topology, xml);
    } else {
        status_fail(status, "hwloc failed: %s", strerror(errno));
    }
    hwloc.hwloc_topology_destroy(topology);
    return ok;
}

#else
bool hwloc_discover(struct arena *arena, struct machine *machine, struct yoke_status *status)
{
    (void)arena, (void)machine;
    return status_fail(status, "this yoke was built without hwloc");
}
#endif
