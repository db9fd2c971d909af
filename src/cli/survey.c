#include "cli/survey.h"

#include "cli/commands.h"
#include "runtime/inventory.h"
#include "topology/hwloc_live.h"
#include "topology/measure.h"
#include "topology/nvml.h"
#include "topology/read/files.h"
#include "topology/visible.h"

#include <stdlib.h>

static const char VISIBLE[] = "CUDA_VISIBLE_DEVICES";

/* All of CUDA's GPUs in the order of the bus, whatever this process inherited. It opens none. */
static const struct inventory *cuda_inventory(struct arena *arena, struct yoke_status *status)
{
    struct settings settings = {0};
    if (!read_settings(arena, &settings)) {
        status_fail(status, "CUDA was not asked, since a setting is wrong");
        return NULL;
    }
    settings.devices_named = true;
    settings.named_count = 1;
    settings.named[0] = (struct named_device){.kind = 0, .index = EVERY_DEVICE};
    const char *list = getenv(VISIBLE), *kept = list ? arena_format(arena, "%s", list) : NULL;
    struct inventory *inventory = NEW(arena, struct inventory);
    unsetenv(VISIBLE);
    setenv("CUDA_DEVICE_ORDER", "PCI_BUS_ID", 1);
    inventory_take(inventory, &settings, false);
    if (kept)
        setenv(VISIBLE, kept, 1);
    *status = inventory->why_none[0];
    return inventory->count ? inventory : NULL;
}

/* CUDA knows the GPUs, though nothing of their links. */
static bool cuda_discover(struct arena *arena, struct machine *machine, struct yoke_status *status)
{
    const struct inventory *inventory = cuda_inventory(arena, status);
    if (!inventory || !machine_declare(machine, "CUDA", inventory->count, status))
        return false;
    machine->vendor = VENDOR_NVIDIA;
    for (int gpu = 0; gpu < machine->gpus; gpu++) {
        struct card *card = &machine->cards[gpu];
        card_text(card->name, sizeof card->name, inventory->offers[gpu].info.name);
        uuid_text(inventory->offers[gpu].info.uuid, card->uuid);
    }
    return true;
}

/* NVML does not know the cores in some containers and virtual machines. */
static void add_cores(struct arena *arena, struct machine *machine)
{
    struct machine *tree = NEW(arena, struct machine);
    struct yoke_status ignored;
    if (CPU_COUNT(&machine->cards[0].cores) || !hwloc_discover(arena, tree, &ignored))
        return;
    for (int gpu = 0; gpu < machine->gpus; gpu++)
        for (int other = 0; other < tree->gpus; other++)
            if (tree->cards[other].address == machine->cards[gpu].address)
                machine->cards[gpu].cores = tree->cards[other].cores;
}

static bool discover(struct arena *arena, struct machine *machine, struct yoke_status *status)
{
    struct yoke_status nvml, hwloc, cuda;
    if (nvml_discover(machine, &nvml)) {
        add_cores(arena, machine);
        return true;
    }
    return hwloc_discover(arena, machine, &hwloc) || cuda_discover(arena, machine, &cuda) ||
           status_fail(status,
                       "found no GPU on this machine; a file from another will do, such as the "
                       "output of 'nvidia-smi topo -m'\n  %.120s\n  %.120s\n  %.120s",
                       nvml.message, hwloc.message, cuda.message);
}

static void add_uuids(struct arena *arena, struct machine *machine)
{
    struct machine *here = NEW(arena, struct machine);
    struct yoke_status ignored;
    if (discover(arena, here, &ignored) && here->gpus == machine->gpus && *here->cards[0].uuid)
        for (int gpu = 0; gpu < machine->gpus; gpu++)
            memcpy(machine->cards[gpu].uuid, here->cards[gpu].uuid, UUID_TEXT_BYTES);
}

static bool measure(struct arena *arena, struct machine *machine, struct yoke_status *status)
{
    struct visible visible;
    struct yoke_status cause;
    if (!visible_read(arena, machine, &visible, status))
        return false;
    if (visible.count < machine->gpus)
        return status_fail(status, "--measure uses every GPU, but %s leaves %d of %d",
                           visible.variable, visible.count, machine->gpus);
    const struct inventory *inventory = cuda_inventory(arena, &cause);
    if (!inventory)
        return status_fail(status, "--measure needs CUDA: %.400s", cause.message);
    if (inventory->count != machine->gpus)
        return status_fail(status, "cannot measure: CUDA has %d GPUs, but %s has %d",
                           inventory->count, machine->sources, machine->gpus);
    struct yoke_device_info *devices = NEW_ARRAY(arena, struct yoke_device_info, machine->gpus);
    for (int gpu = 0; gpu < machine->gpus; gpu++)
        devices[gpu] = inventory->offers[gpu].info;
    return machine_measure(machine, inventory->offers[0].backend, devices, &cause) ||
           status_fail(status, "cannot measure: %.400s", cause.message);
}

struct machine *survey_machine(struct arena *arena, const struct survey *survey,
                               struct yoke_status *status)
{
    struct machine *machine = NEW(arena, struct machine);
    for (int i = 0; i < survey->files.count; i++) {
        struct text text;
        if (!text_load(arena, survey->files.items[i], &text, status) ||
            !machine_read(&text, survey->plain, machine, status)) {
            blame_file(status, survey->files.items[i]);
            return NULL;
        }
    }
    if (!survey->files.count && !discover(arena, machine, status))
        return NULL;
    if (survey->files.count && survey->needs_uuids)
        add_uuids(arena, machine);
    if (survey->measures && !measure(arena, machine, status))
        return NULL;
    machine_estimate(machine);
    return machine;
}
