/* Reads NCCL's and RCCL's XML: a dump (NCCL_TOPO_DUMP_FILE), or a cloud's NCCL_TOPO_FILE. */
#include "topology/cpus.h"
#include "topology/read/pci.h"
#include "topology/read/readers.h"

#include <stdlib.h>

enum { MOST_LANES = 99 };

static pci_gpu_list find_gpus(const struct document *document)
{
    pci_gpu_list gpus = {0};
    for (int i = 0; i < document->elements.count; i++) {
        const struct element *element = document->elements.items[i];
        const char *class = xml_attribute(element, "class");
        if (same_text(element->name, "pci") &&
            (starts_with(class, "0x03") || starts_with(class, "0x12")))
            PUSH(document->arena, gpus,
                 {element, -1, pci_parse_address(xml_attribute(element, "busid")),
                  pci_vendor(strtoul(xml_attribute(element, "vendor"), NULL, 16))});
        if (same_text(element->name, "gpu") && gpus.count &&
            gpus.items[gpus.count - 1].element == element->parent)
            gpus.items[gpus.count - 1].index = read_index(xml_attribute(element, "dev"));
    }
    return gpus;
}

/* The file shows a PCIe switch as one element, and no host bridges. */
static enum route route_between(const struct element *a, const struct element *b)
{
    const struct element *common = xml_common_ancestor(a, b);
    if (same_text(common->name, "pci"))
        return a->parent == common && b->parent == common ? ROUTE_PIX : ROUTE_PXB;
    return same_text(common->name, "cpu") ? ROUTE_PHB : ROUTE_SYS;
}

/* A link to a CPU, to the GPU itself or to one that the file lacks joins no pair. */
static bool read_link(const struct element *element, pci_gpu_list gpus, int *to_switches,
                      struct machine *machine, struct yoke_status *status)
{
    int from = pci_gpu_around(gpus, element), lanes = read_index(xml_attribute(element, "count"));
    uint64_t target = pci_parse_address(xml_attribute(element, "target"));
    enum route route = same_text(element->name, "xgmi") ? ROUTE_XGMI : ROUTE_NVLINK;
    if (lanes < 0 || lanes > MOST_LANES)
        return status_fail(status, "the link at line %d needs a count from 0 to %d", element->line,
                           MOST_LANES);
    if (from < 0 || !lanes)
        return true;
    machine->vendor = route == ROUTE_XGMI ? VENDOR_AMD : VENDOR_NVIDIA;
    if (xml_has(element, "tclass", "0x068000"))
        to_switches[from] = MIN(to_switches[from] + lanes, MOST_LANES);
    for (int to = 0; to < gpus.count; to++)
        if (to != from && target && gpus.items[to].address == target)
            machine->channels[from][to].link = (struct link){route, .lanes = lanes};
    return true;
}

bool read_nccl(const struct document *document, struct machine *machine, struct yoke_status *status)
{
    pci_gpu_list gpus = find_gpus(document);
    if (!pci_declare(&gpus, "NCCL's XML", machine, status))
        return false;
    for (int a = 0; a < gpus.count; a++) {
        cpus_from_mask(xml_inherited(gpus.items[a].element, "affinity"), &machine->cards[a].cores);
        for (int b = 0; b < gpus.count; b++)
            if (a != b)
                machine->channels[a][b].link.route =
                    route_between(gpus.items[a].element, gpus.items[b].element);
    }
    int to_switches[MOST_GPUS] = {0};
    for (int i = 0; i < document->elements.count; i++)
        if (is_one_of(document->elements.items[i]->name, "nvlink xgmi") &&
            !read_link(document->elements.items[i], gpus, to_switches, machine, status))
            return false;
    for (int a = 0; a < gpus.count; a++)
        for (int b = 0; b < gpus.count; b++)
            if (a != b && to_switches[a] && to_switches[b])
                machine->channels[a][b].link =
                    (struct link){ROUTE_NVLINK, .lanes = MIN(to_switches[a], to_switches[b])};
    return true;
}
