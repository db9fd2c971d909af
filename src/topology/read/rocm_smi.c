/* Reads `rocm-smi --showtopo`, and `--shownodesbw` if that was pasted too. */
#include "topology/read/readers.h"
#include "topology/read/table.h"

#include <strings.h>

/* The driver's weights: 15 for each hop over XGMI, and 20 for each GPU's way to its CPU. */
enum { XGMI_WEIGHT = 15, ONE_CPU_WEIGHT = 40 };

enum section { WEIGHTS, HOPS, TYPES, RATES, SECTION_COUNT };
static const char *const HEADINGS[SECTION_COUNT] = {"Weight between two GPUs",
                                                    "Hops between two GPUs",
                                                    "Link Type between two GPUs", "= Bandwidth ="};

static bool read_channel(const struct table *tables, int from, int to, struct machine *machine,
                         struct yoke_status *status)
{
    double amounts[SECTION_COUNT] = {0};
    for (enum section section = 0; section < SECTION_COUNT; section++)
        if (section != TYPES && tables[section].size &&
            !table_amount(&tables[section], from, to, &amounts[section], status))
            return false;
    double weight = amounts[WEIGHTS];
    const char *type = tables[TYPES].size ? tables[TYPES].cells[from][to] : "";
    struct link *link = &machine->channels[from][to].link;
    if (strcasecmp(type, "XGMI") == 0) {
        double hops = MAX(MAX(weight / XGMI_WEIGHT, amounts[HOPS]), 1);
        *link = (struct link){ROUTE_XGMI, .rated = amounts[RATES] > 0 ? amounts[RATES] / 1000
                                                                      : XGMI_LANE_RATE / hops};
    } else if (strcasecmp(type, "PCIE") == 0) {
        link->route = weight > ONE_CPU_WEIGHT ? ROUTE_SYS : ROUTE_PHB;
    } else if (*type) {
        return status_fail(status, "row GPU%d (line %d) has the unknown link type '%.40s'", from,
                           tables[TYPES].lines[from], type);
    }
    if (weight > 0 || amounts[HOPS] > 0)
        machine_give(machine, METRIC_DISTANCE, from, to, weight > 0 ? weight : amounts[HOPS]);
    return true;
}

bool read_rocm_smi(const struct text *text, struct machine *machine, struct yoke_status *status)
{
    struct table tables[SECTION_COUNT] = {0};
    int gpus = 0;
    for (int i = 0; i < text->lines.count; i++) {
        for (enum section section = 0; section < SECTION_COUNT; section++) {
            if (!strcasestr(text->lines.items[i].words, HEADINGS[section]) ||
                (section == RATES && !strcasestr(text->all, "ROCm")))
                continue;
            if (!table_read(text, i, &tables[section], status) ||
                !machine_declare(machine, "rocm-smi", tables[section].size, status))
                return false;
            gpus = machine->gpus;
            machine->vendor = VENDOR_AMD;
        }
    }
    for (int from = 0; from < gpus; from++)
        for (int to = 0; to < gpus; to++)
            if (from != to && !read_channel(tables, from, to, machine, status))
                return false;
    return true;
}
