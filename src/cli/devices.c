/* `yoke devices` */
#include "backends/cpu/cpu.h"
#include "base/cores.h"
#include "cli/commands.h"
#include "runtime/inventory.h"

#include <jansson.h>
#include <stdlib.h>
#include <unistd.h>

static const char HELP[] =
    "usage: yoke devices [--json]\n"
    "\n"
    "Lists this machine's devices by the names that YOKE_DEVICES takes, and tells why any of them\n"
    "would not be used under the present settings.\n";

struct row {
    const char *kind;
    int index; /* -1 where there is none of its kind */
    const char *name, *details;
    bool usable;
    const char *reason; /* why it would not be used, or null */
};

typedef LIST(struct row) row_list;

static struct row cpu_row(struct arena *arena, const struct settings *settings)
{
    char name[128];
    cpu_name(name, sizeof name);
    cpu_set_t cores;
    cores_allowed(&cores);
    int quota = cores_quota(), count = MIN(CPU_COUNT(&cores), quota);
    enum yoke_isa isa = YOKE_ISA_NEON;
    while (!cpu_allows(isa, settings->isa_cap))
        isa--;
    return (struct row){
        "cpu",
        0,
        arena_format(arena, "%s", name),
        arena_format(arena, "%d core%s, %s", count, count == 1 ? "" : "s", ISA_NAMES[isa]),
        true,
        settings->use_cpu ? NULL : "YOKE_DEVICES does not name it"};
}

static struct row gpu_row(struct arena *arena, const struct offer *offer)
{
    const struct yoke_device_info *info = &offer->info;
    const char *details = arena_format(
        arena, "%d unit%s, %.1f GiB%s%s%s", info->units, info->units == 1 ? "" : "s",
        (double)info->memory_bytes / (1 << 30),
        info->offers & YOKE_NEEDS_DOUBLE ? "" : ", no loops with doubles",
        info->offers & YOKE_NEEDS_FLOAT ? "" : ", no loops with floats",
        info->offers & YOKE_NEEDS_FLOAT_DIVISION ? "" : ", no loops that divide floats");
    return (struct row){
        offer->backend->name, offer->index,
        info->name,           details,
        !*info->unusable,     *info->unusable ? info->unusable : offer->passed_over};
}

static void print_table(struct arena *arena, row_list rows, const char *mpi)
{
    for (int i = 0; i < rows.count; i++) {
        const struct row *row = &rows.items[i];
        if (row->index < 0) {
            printf("%-10s none: %s\n", row->kind, row->reason);
            continue;
        }
        printf("%-10s %s (%s)\n",
               i ? arena_format(arena, "%s:%d", row->kind, row->index) : row->kind, row->name,
               row->details);
        if (row->reason)
            printf("%-10s not used: %s\n", "", row->reason);
    }
    printf("%-10s %s\n", "ranks", mpi);
}

static void print_json(row_list rows, const struct yoke_transport *transport,
                       const char *why_no_mpi)
{
    json_t *devices = json_array(), *absent = json_array();
    for (int i = 0; i < rows.count; i++) {
        const struct row *row = &rows.items[i];
        if (row->index < 0)
            json_array_append_new(absent,
                                  json_pack("{ss ss}", "kind", row->kind, "reason", row->reason));
        else
            json_array_append_new(devices, json_pack("{ss si ss ss sb sb ss?}", "kind", row->kind,
                                                     "index", row->index, "name", row->name,
                                                     "details", row->details, "usable", row->usable,
                                                     "used", !row->reason, "reason", row->reason));
    }
    if (!transport)
        json_array_append_new(absent, json_pack("{ss ss}", "kind", "mpi", "reason", why_no_mpi));
    json_t *root = json_pack("{si so so ss?}", "format", 1, "devices", devices, "absent", absent,
                             "mpi", transport ? transport->name : NULL);
    json_dumpf(root, stdout, JSON_INDENT(2));
    putchar('\n');
    json_decref(root);
}

int command_devices(struct arena *arena, int count, char **words)
{
    if (count && is_help(words[0]))
        return print_help(HELP);
    bool as_json = count && same_text(words[0], "--json");
    if (count > as_json) {
        say("devices does not take '%s'; see 'yoke devices --help'", words[as_json]);
        return EXIT_MISUSE;
    }
    struct settings settings;
    settings_warn_of_strangers(environ);
    if (!read_settings(arena, &settings))
        return EXIT_MISUSE;

    struct inventory *inventory = NEW(arena, struct inventory);
    inventory_take(inventory, &settings, true);
    row_list rows = {0};
    PUSH(arena, rows, cpu_row(arena, &settings));
    for (int i = 0; i < inventory->count; i++)
        PUSH(arena, rows, gpu_row(arena, &inventory->offers[i]));
    for (int kind = 0; kind < GPU_KIND_COUNT; kind++)
        if (!inventory->counts[kind])
            PUSH(arena, rows,
                 {.kind = GPU_KINDS[kind],
                  .index = -1,
                  .reason = inventory->why_none[kind].message});
    struct yoke_status status;
    const struct yoke_transport *transport = transport_load(&settings, &status);
    if (as_json)
        print_json(rows, transport, status.message);
    else
        print_table(arena, rows,
                    transport ? transport->name : arena_format(arena, "none: %s", status.message));

    if (inventory_check(inventory, &settings, inventory_matches(inventory, &settings), &status))
        return 0;
    say("%s", status.message);
    return EXIT_MISUSE;
}
