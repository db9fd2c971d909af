/* Reads hwloc's XML (`lstopo FILE.xml`). hwloc itself would refuse a file from a newer hwloc, and
 * the machine that reads a file may not have it. */
#include "topology/cpus.h"
#include "topology/read/pci.h"
#include "topology/read/readers.h"

#include <stdlib.h>

/* pci_type is "CLASS [VENDOR:DEVICE] ...". Class 12 is an accelerator, as AMD's MI300 is. */
static enum vendor gpu_vendor(const struct element *element)
{
    const char *type = xml_attribute(element, "pci_type"), *vendor = strchr(type, '[');
    if (!xml_has(element, "type", "PCIDev") || !vendor ||
        !(starts_with(type, "03") || starts_with(type, "12")))
        return VENDOR_UNKNOWN;
    return pci_vendor(strtoul(vendor + 1, NULL, 16));
}

static pci_gpu_list find_gpus(const struct document *document)
{
    pci_gpu_list gpus = {0};
    for (int i = 0; i < document->elements.count; i++) {
        const struct element *element = document->elements.items[i];
        const char *name = xml_attribute(element, "name");
        if (gpu_vendor(element))
            PUSH(document->arena, gpus,
                 {element, -1, pci_parse_address(xml_attribute(element, "pci_busid")),
                  gpu_vendor(element)});
        if ((starts_with(name, "nvml") || starts_with(name, "rsmi")) && gpus.count &&
            gpus.items[gpus.count - 1].element == element->parent)
            gpus.items[gpus.count - 1].index = read_index(name + 4);
    }
    return gpus;
}

static void read_info(const struct element *info, pci_gpu_list gpus, struct machine *machine)
{
    int gpu = pci_gpu_around(gpus, info);
    if (gpu < 0)
        return;
    struct card *card = &machine->cards[gpu];
    const char *value = xml_attribute(info, "value");
    if (xml_has(info, "name", "GPUModel"))
        card_text(card->name, sizeof card->name, value);
    if (xml_has(info, "name", "NVIDIAUUID"))
        card_text(card->uuid, sizeof card->uuid, value);
    if (xml_has(info, "name", "AMDUUID")) {
        strcpy(card->uuid, "GPU-");
        card_text(card->uuid + 4, sizeof card->uuid - 4, value);
    }
}

/* A PCIe switch shows as two bridges, one over the other. */
static enum route route_between(const struct element *a, const struct element *b)
{
    const struct element *common = xml_common_ancestor(a, b);
    if (xml_has(common, "bridge_type", "1-1"))
        return MAX(a->depth, b->depth) - common->depth <= 2 ? ROUTE_PIX : ROUTE_PXB;
    if (xml_has(common, "type", "Bridge"))
        return ROUTE_PHB;
    return same_text(xml_inherited(a, "nodeset"), xml_inherited(b, "nodeset")) ? ROUTE_NODE
                                                                               : ROUTE_SYS;
}

/* The words of those children of element `first` that have this name. */
static word_list words_under(const struct document *document, int first, const char *name)
{
    word_list words = {0};
    struct element **elements = document->elements.items;
    for (int i = first + 1; i < document->elements.count && elements[i]->parent == elements[first];
         i++) {
        char *rest = same_text(elements[i]->name, name) ? elements[i]->content.items : NULL;
        for (char *word; (word = strsep(&rest, " \t\n"));)
            if (*word)
                PUSH(document->arena, words, word);
    }
    return words;
}

enum { OTHER = -1, SWITCH = -2, MOST_ENDS = 4 * MOST_GPUS };

/* An index is "OSDev:802" or "802". Returns the GPU, SWITCH or OTHER. */
static int end_named(const struct document *document, pci_gpu_list gpus, const char *index)
{
    const char *number = strchr(index, ':') ? strchr(index, ':') + 1 : index;
    for (int i = 0; i < document->elements.count; i++) {
        const struct element *element = document->elements.items[i];
        if (!xml_has(element, "gp_index", number))
            continue;
        int gpu = pci_gpu_around(gpus, element);
        return gpu < 0 && xml_has(element, "type", "PCIDev") ? SWITCH : gpu;
    }
    return OTHER;
}

/* The values are in MB/s. The file omits links between NVSwitches, which are built not to limit. */
static bool read_rates(const struct document *document, int first, enum route route,
                       pci_gpu_list gpus, struct machine *machine, struct yoke_status *status)
{
    word_list indexes = words_under(document, first, "indexes"),
              values = words_under(document, first, "u64values");
    int line = document->elements.items[first]->line, count = indexes.count, ends[MOST_ENDS];
    if (count > MOST_ENDS)
        return status_fail(status, "the matrix at line %d has %d rows, but the limit is %d", line,
                           count, MOST_ENDS);
    if (values.count != count * count)
        return status_fail(status, "the matrix at line %d has %d rows, so needs %d values, not %d",
                           line, count, count * count, values.count);
    for (int i = 0; i < count; i++)
        ends[i] = end_named(document, gpus, indexes.items[i]);
    double switched[MOST_GPUS] = {0}, rate;
    for (int i = 0; i < values.count; i++) {
        int from = ends[i / count], to = ends[i % count];
        if (!read_amount(values.items[i], &rate))
            return status_fail(status, "row %d of the matrix at line %d has '%.40s' for a number",
                               i / count, line, values.items[i]);
        if (from >= 0 && to == SWITCH)
            switched[from] += rate / 1000;
        if (from >= 0 && to >= 0 && from != to && rate > 0)
            machine->channels[from][to].link = (struct link){route, .rated = rate / 1000};
    }
    for (int a = 0; a < gpus.count; a++)
        for (int b = 0; b < gpus.count; b++)
            if (a != b && switched[a] > 0 && switched[b] > 0)
                machine->channels[a][b].link =
                    (struct link){route, .rated = MIN(switched[a], switched[b])};
    return true;
}

bool read_hwloc(const struct document *document, struct machine *machine,
                struct yoke_status *status)
{
    pci_gpu_list gpus = find_gpus(document);
    if (!pci_declare(&gpus, "hwloc", machine, status))
        return false;
    for (int a = 0; a < gpus.count; a++) {
        cpus_from_mask(xml_inherited(gpus.items[a].element, "cpuset"), &machine->cards[a].cores);
        for (int b = 0; b < gpus.count; b++)
            if (a != b)
                machine->channels[a][b].link.route =
                    route_between(gpus.items[a].element, gpus.items[b].element);
    }
    for (int i = 0; i < document->elements.count; i++) {
        const struct element *element = document->elements.items[i];
        enum route route = xml_has(element, "name", "NVLinkBandwidth") ? ROUTE_NVLINK
                           : xml_has(element, "name", "XGMIBandwidth") ? ROUTE_XGMI
                                                                       : ROUTE_UNKNOWN;
        if (same_text(element->name, "info"))
            read_info(element, gpus, machine);
        else if (route && !read_rates(document, i, route, gpus, machine, status))
            return false;
    }
    return true;
}
