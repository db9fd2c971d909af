#include "topology/read/saved.h"

#include "topology/cpus.h"

enum { FORMAT = 1, LABELS = METRIC_COUNT };

/* `which` is a metric, or LABELS. */
static json_t *matrix_to_json(const struct machine *machine, int which)
{
    json_t *rows = json_array();
    for (int from = 0; from < machine->gpus; from++) {
        json_t *row = json_array();
        for (int to = 0; to < machine->gpus; to++) {
            const struct channel *channel = &machine->channels[from][to];
            char label[LINK_LABEL_BYTES];
            link_label(channel->link, label);
            json_array_append_new(row, which == LABELS ? json_string(label)
                                                       : json_real(channel->values[which]));
        }
        json_array_append_new(rows, row);
    }
    return rows;
}

json_t *machine_to_json(struct arena *arena, const struct machine *machine)
{
    json_t *cards = json_array(), *estimated = json_object();
    json_t *root = json_pack("{si si ss ss so so}", "format", FORMAT, "gpus", machine->gpus,
                             "source", machine->sources, "vendor", VENDOR_NAMES[machine->vendor],
                             "cards", cards, "estimated", estimated);
    for (const struct card *card = machine->cards; card < machine->cards + machine->gpus; card++)
        json_array_append_new(cards, json_pack("{ss ss ss}", "name", card->name, "uuid", card->uuid,
                                               "cores", cpus_list(arena, &card->cores)));
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        json_object_set_new(root, METRIC_NAMES[metric], matrix_to_json(machine, metric));
        json_object_set_new(estimated, METRIC_NAMES[metric],
                            json_boolean(machine_is_estimated(machine, metric)));
    }
    json_object_set_new(root, "links", matrix_to_json(machine, LABELS));
    return root;
}

static const char *text_or_empty(const json_t *value)
{
    return json_is_string(value) ? json_string_value(value) : "";
}

static bool read_matrix(const json_t *root, enum metric metric, struct machine *machine,
                        struct yoke_status *status)
{
    const char *name = METRIC_NAMES[metric];
    const json_t *rows = json_object_get(root, name);
    bool is_estimate = json_is_true(json_object_get(json_object_get(root, "estimated"), name));
    if (rows && json_array_size(rows) != (size_t)machine->gpus)
        return status_fail(status, "\"%s\" has %zu rows, but there are %d GPUs", name,
                           json_array_size(rows), machine->gpus);
    for (int from = 0; rows && from < machine->gpus; from++) {
        const json_t *row = json_array_get(rows, from);
        for (int to = 0; to < machine->gpus; to++) {
            const json_t *value = json_array_get(row, to);
            enum certainty *certainty = &machine->channels[from][to].certainty[metric];
            if (json_array_size(row) != (size_t)machine->gpus || !json_is_amount(value))
                return status_fail(status, "row %d of \"%s\" should be %d numbers, none negative",
                                   from, name, machine->gpus);
            machine_give(machine, metric, from, to, json_number_value(value));
            if (is_estimate && *certainty)
                *certainty = VALUE_ESTIMATED;
        }
    }
    return true;
}

static bool read_root(const json_t *root, struct machine *machine, struct yoke_status *status)
{
    json_int_t gpus = json_integer_value(json_object_get(root, "gpus"));
    if (!machine_declare(machine, "yoke's JSON", (int)MAX(MIN(gpus, INT_MAX), 0), status))
        return false;
    machine->vendor =
        json_choice(json_object_get(root, "vendor"), VENDOR_NAMES, VENDOR_COUNT, VENDOR_UNKNOWN);
    for (int gpu = 0; gpu < machine->gpus; gpu++) {
        const json_t *saved = json_array_get(json_object_get(root, "cards"), gpu),
                     *labels = json_array_get(json_object_get(root, "links"), gpu);
        struct card *card = &machine->cards[gpu];
        card_text(card->name, sizeof card->name, text_or_empty(json_object_get(saved, "name")));
        card_text(card->uuid, sizeof card->uuid, text_or_empty(json_object_get(saved, "uuid")));
        cpus_from_list(text_or_empty(json_object_get(saved, "cores")), &card->cores);
        for (int to = 0; to < machine->gpus; to++)
            link_parse(text_or_empty(json_array_get(labels, to)), &machine->channels[gpu][to].link);
    }
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        if (!read_matrix(root, metric, machine, status))
            return false;
    return true;
}

bool read_saved(const struct text *text, struct machine *machine, struct yoke_status *status)
{
    json_t *root = json_of_format(text, FORMAT, status);
    bool ok = root && read_root(root, machine, status);
    json_decref(root);
    return ok;
}
