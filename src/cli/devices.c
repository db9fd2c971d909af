/* `yoke devices` */
#include "backends/cpu/cpu.h"
#include "base/cores.h"
#include "cli/devices_of_hosts.h"
#include "cli/flags.h"
#include "cli/json_output.h"
#include "cli/mpirun.h"
#include "runtime/inventory.h"

#include <stdlib.h>
#include <unistd.h>

static const char HELP[] =
    "usage: yoke devices [--json] [--hostfile FILE] [--mpirun COMMAND]\n"
    "\n"
    "Lists this machine's devices by the names that YOKE_DEVICES takes, and tells why any of them\n"
    "would not be used under the present settings.\n"
    "\n"
    "  --hostfile FILE   do so for each host in FILE; fails if any could not take part in a run\n"
    "  --mpirun COMMAND  the launcher of the MPI to look for (YOKE_MPIRUN)\n";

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
    enum yoke_isa isa = widest_isa(settings);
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
    print_json_tree(json_pack("{si so so ss?}", "format", 1, "devices", devices, "absent", absent,
                              "mpi", transport ? transport->name : NULL));
}

/* The plug-in for the launcher that `yoke run` would use. Returns the MPI's title, or null. */
static const char *find_mpi(const struct job *job, const struct yoke_transport **transport,
                            struct yoke_status *status)
{
    struct mpirun mpirun;
    struct yoke_status why_no_launcher;
    bool found = mpirun_find(job->program.arena, &mpirun, &why_no_launcher);
    *transport = transport_load(job->settings, found && mpirun.is_mpich, status);
    return !*transport ? NULL : found ? mpirun.title : (*transport)->name;
}

static int list_here(const struct job *job, bool as_json)
{
    struct arena *arena = job->program.arena;
    const struct settings *settings = job->settings;
    struct inventory *inventory = NEW(arena, struct inventory);
    inventory_take(inventory, settings, true);
    row_list rows = {0};
    PUSH(arena, rows, cpu_row(arena, settings));
    for (int i = 0; i < inventory->count; i++)
        PUSH(arena, rows, gpu_row(arena, &inventory->offers[i]));
    for (int kind = 0; kind < GPU_KIND_COUNT; kind++)
        if (!inventory->counts[kind])
            PUSH(arena, rows,
                 {.kind = GPU_KINDS[kind],
                  .index = -1,
                  .reason = inventory->why_none[kind].message});
    struct yoke_status status;
    const struct yoke_transport *transport;
    const char *mpi = find_mpi(job, &transport, &status);
    if (as_json)
        print_json(rows, transport, status.message);
    else
        print_table(arena, rows, mpi ? mpi : arena_format(arena, "none: %s", status.message));

    if (inventory_check(inventory, settings, inventory_matches(inventory, settings), &status))
        return 0;
    return report_misuse(&status);
}

int command_devices(struct arena *arena, int count, char **words)
{
    static const struct option FLAGS[] = {{"json", no_argument, NULL, 'j'},
                                          {"hostfile", required_argument, NULL, 'f'},
                                          {"mpirun", required_argument, NULL, 'm'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    struct settings settings;
    struct job job = {.program.arena = arena, .settings = &settings};
    struct yoke_status status;
    bool as_json = false;
    for (int flag; (flag = next_flag("devices", count, words, FLAGS)) != -1;) {
        as_json |= flag == 'j';
        if (flag == 'h')
            return print_help(HELP);
        if (flag == 'm')
            setenv("YOKE_MPIRUN", optarg, 1);
        if (flag == FLAG_OPERAND)
            say("devices does not take '%s'; see 'yoke devices --help'", optarg);
        else if (flag == 'f' && !(job.hosts = hostfile_read(arena, optarg, &status)))
            say("%s", status.message);
        else if (flag != FLAG_MISUSE)
            continue;
        return EXIT_MISUSE;
    }
    settings_warn_of_strangers(environ);
    if (!read_settings(arena, &settings))
        return EXIT_MISUSE;
    return job.hosts ? list_hosts(&job, as_json) : list_here(&job, as_json);
}
