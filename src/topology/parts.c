#include "topology/parts.h"

#include "topology/traffic.h"

#include <dirent.h>
#include <jansson.h>

struct joining {
    FILE *file;
    json_t *hosts; /* a name's node, and how many ranks it has so far */
    json_t *nodes;
    bool has_flows, knows_picks, breaks[PICK_COUNT];
};

static json_int_t integer_at(const json_t *part, const char *key)
{
    return json_integer_value(json_object_get(part, key));
}

/* Returns its local rank. */
static int seat(struct joining *joining, const json_t *part)
{
    const char *name = json_string_value(json_object_get(part, "host"));
    name = name ? name : "";
    if (!json_object_get(joining->hosts, name))
        json_object_set_new(joining->hosts, name,
                            json_pack("[ii]", (int)json_object_size(joining->hosts), 0));
    json_t *host = json_object_get(joining->hosts, name), *count = json_array_get(host, 1);
    json_array_append(joining->nodes, json_array_get(host, 0));
    json_integer_set(count, json_integer_value(count) + 1);
    return (int)json_integer_value(count) - 1;
}

static void note_pick(struct joining *joining, const json_t *part, int rank, int local_rank)
{
    json_int_t device = integer_at(part, "device"), devices = integer_at(part, "devices");
    if (device < 0 || devices < 2)
        return;
    joining->knows_picks = true;
    joining->breaks[PICK_RANK] |= device != local_rank % devices;
    joining->breaks[PICK_WORLD] |= device != rank % devices;
    joining->breaks[PICK_ZERO] |= device != 0;
}

static void copy_flows(struct joining *joining, const json_t *part, double *bytes)
{
    const json_t *flows = json_object_get(part, "flows");
    for (size_t i = 0; i < json_array_size(flows); i++) {
        fputs(joining->has_flows ? ",\n" : "\n", joining->file);
        json_dumpf(json_array_get(flows, i), joining->file, JSON_COMPACT);
        *bytes += json_number_value(json_array_get(json_array_get(flows, i), 4));
        joining->has_flows = true;
    }
}

static void write_end(struct joining *joining, int ranks)
{
    fprintf(joining->file, "],\n\"ranks\": %d, \"nodes\": ", ranks);
    json_dumpf(joining->nodes, joining->file, JSON_COMPACT);
    enum pick pick = 0;
    while (pick < PICK_COUNT && joining->breaks[pick])
        pick++;
    if (joining->knows_picks && pick < PICK_COUNT)
        fprintf(joining->file, ", \"picks\": \"%s\"", PICK_NAMES[pick]);
    else if (joining->knows_picks)
        say("warning: the ranks chose their GPUs by no rule that 'yoke place' can steer");
    fputs("}\n", joining->file);
}

static bool is_empty(const char *folder)
{
    DIR *listing = opendir(folder);
    int names = 0;
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        names += *entry->d_name != '.';
    if (listing)
        closedir(listing);
    return !names;
}

bool parts_join(struct arena *arena, const char *folder, FILE *file, struct parts_summary *summary,
                struct yoke_status *status)
{
    if (is_empty(folder))
        return status_fail(status, "no process reached MPI_Finalize through a shared MPI library");
    struct joining joining = {.file = file, .hosts = json_object(), .nodes = json_array()};
    *summary = (struct parts_summary){.ranks = 1};
    fprintf(file,
            "{\"format\": %d,\n\"columns\": [\"from\", \"to\", \"kind\", \"memory\", \"bytes\", "
            "\"messages\"],\n\"flows\": [",
            TRAFFIC_FORMAT);
    int rank = 0;
    for (json_t *part;
         rank < summary->ranks &&
         (part = json_load_file(arena_format(arena, "%s/%d.json", folder, rank), 0, NULL));
         rank++) {
        summary->ranks = rank ? summary->ranks : (int)integer_at(part, "ranks");
        note_pick(&joining, part, rank, seat(&joining, part));
        copy_flows(&joining, part, &summary->bytes);
        json_decref(part);
    }
    write_end(&joining, summary->ranks);
    summary->nodes = (int)json_object_size(joining.hosts);
    json_decref(joining.hosts);
    json_decref(joining.nodes);
    return rank == summary->ranks ||
           status_fail(status,
                       "rank %d left no record; it must reach MPI_Finalize, and its host must see "
                       "yoke and this folder at the same paths",
                       rank);
}
