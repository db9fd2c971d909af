#include "topology/visible.h"

#include "topology/read/text.h"

#include <stdlib.h>

/* AMD's runtime applies ROCR's list, and then HIP's to what is left. CUDA's is an alias of HIP's.
 */
static const char CUDA[] = "CUDA_VISIBLE_DEVICES", HIP[] = "HIP_VISIBLE_DEVICES",
                  ROCR[] = "ROCR_VISIBLE_DEVICES";

bool visible_has_uuids(void)
{
    const char *const variables[] = {CUDA, HIP, ROCR};
    for (int i = 0; i < COUNT(variables); i++) {
        const char *list = getenv(variables[i]);
        if (list && strcasestr(list, "GPU-"))
            return true;
    }
    return false;
}

static int position_of(const int *gpus, int count, int gpu)
{
    for (int i = 0; i < count; i++)
        if (gpus[i] == gpu)
            return i;
    return -1;
}

static bool add_entry(const struct machine *machine, const struct visible *outer, const char *entry,
                      struct visible *list, struct yoke_status *status)
{
    int index = read_index(entry);
    if (index >= outer->count)
        return status_fail(status, "%s names GPU %d, but %s has only %d", list->variable, index,
                           outer->is_inherited ? outer->variable : "the topology", outer->count);
    int gpu = index >= 0 ? outer->gpus[index] : machine_find(machine, entry);
    if (gpu < 0)
        return status_fail(status, "%s has '%.60s', %s", list->variable, entry,
                           starts_with(entry, "MIG-")
                               ? "a MIG instance, which has no links to other GPUs"
                               : "which is neither an index nor the UUID of one GPU here");
    if (position_of(list->gpus, list->count, gpu) >= 0)
        return status_fail(status, "%s names GPU %d twice", list->variable, gpu);
    list->gpus[list->count] = gpu;
    list->entries[list->count++] = entry;
    return true;
}

/* Narrows `visible` to what the variable names, if it is set. */
static bool apply(struct arena *arena, const struct machine *machine, const char *variable,
                  struct visible *visible, struct yoke_status *status)
{
    const char *value = getenv(variable);
    if (!value)
        return true;
    struct visible list = {.variable = variable, .is_inherited = true};
    char *rest = arena_copy(arena, value, strlen(value));
    /* A negative index ends the list, as it does for CUDA. */
    for (char *entry; (entry = strsep(&rest, ", \t\r")) && *entry != '-';)
        if (*entry && !add_entry(machine, visible, entry, &list, status))
            return false;
    *visible = list;
    return list.count || status_fail(status, "%s hides every GPU", variable);
}

static bool are_set_alike(const char *variable, const char *other)
{
    const char *a = getenv(variable), *b = getenv(other);
    return a && b && same_text(a, b);
}

bool visible_read(struct arena *arena, const struct machine *machine, struct visible *visible,
                  struct yoke_status *status)
{
    *visible = (struct visible){.variable = machine->vendor == VENDOR_AMD ? ROCR : CUDA,
                                .count = machine->gpus};
    for (int gpu = 0; gpu < machine->gpus; gpu++) {
        visible->gpus[gpu] = gpu;
        visible->entries[gpu] = arena_format(arena, "%d", gpu);
    }
    /* Slurm sets every vendor's variable to the same list. */
    bool is_cuda = machine->vendor == VENDOR_NVIDIA ||
                   (machine->vendor == VENDOR_UNKNOWN && are_set_alike(CUDA, ROCR));
    return (is_cuda || apply(arena, machine, ROCR, visible, status)) &&
           apply(arena, machine, !is_cuda && getenv(HIP) ? HIP : CUDA, visible, status);
}

const char *visible_permuted(struct arena *arena, const struct visible *visible,
                             const int *node_map, int node_ranks, int own, int position)
{
    int order[MOST_GPUS] = {0}, count = 0;
    for (int i = 0; i < node_ranks + visible->count; i++) {
        int gpu = i < node_ranks ? node_map[i] : visible->gpus[i - node_ranks];
        if (position_of(order, count, gpu) < 0)
            order[count++] = gpu;
    }
    const char *list = "";
    for (int i = 0; i < count; i++) {
        int gpu = i == position ? own : order[i] == own ? order[position] : order[i];
        list = arena_format(arena, "%s%s%s", list, i ? "," : "",
                            visible->entries[position_of(visible->gpus, visible->count, gpu)]);
    }
    return list;
}

void visible_export(const struct visible *visible, const char *list)
{
    if (visible->variable == HIP && getenv(CUDA))
        setenv(CUDA, list, 1);
    setenv(visible->variable, list, 1);
    setenv("CUDA_DEVICE_ORDER", "PCI_BUS_ID", 1);
}
