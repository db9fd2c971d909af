#include "topology/cpus.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

void cpus_from_list(const char *list, cpu_set_t *cpus)
{
    CPU_ZERO(cpus);
    for (char *end; isdigit((unsigned char)*list); list = end + (*end == ',')) {
        long first = strtol(list, &end, 10), last = *end == '-' ? strtol(end + 1, &end, 10) : first;
        for (long cpu = first; cpu <= last && cpu < CPU_SETSIZE; cpu++)
            CPU_SET(cpu, cpus);
    }
    if (*list)
        CPU_ZERO(cpus);
}

const char *cpus_list(struct arena *arena, const cpu_set_t *cpus)
{
    const char *list = "";
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        int first = cpu;
        if (!CPU_ISSET(first, cpus))
            continue;
        while (CPU_ISSET(cpu + 1, cpus))
            cpu++;
        list = arena_format(arena, "%s%s%d%s", list, *list ? "," : "", first,
                            cpu > first ? arena_format(arena, "-%d", cpu) : "");
    }
    return list;
}

void cpus_from_mask(const char *mask, cpu_set_t *cpus)
{
    CPU_ZERO(cpus);
    size_t word = 0;
    for (const char *at = mask; *at; at++)
        word += *at == ',';
    for (char *end; *mask; mask = end + (*end == ','), word--) {
        unsigned long bits = strtoul(mask, &end, 16);
        if (*end && *end != ',') {
            CPU_ZERO(cpus);
            return;
        }
        for (size_t bit = 0; bit < 32; bit++)
            if (bits >> bit & 1)
                CPU_SET(32 * word + bit, cpus);
    }
}
