#include "topology/read/pci.h"

#include <stdlib.h>

uint64_t pci_parse_address(const char *text)
{
    unsigned long parts[3];
    char *end;
    for (int i = 0; i < COUNT(parts); i++, text = end + 1) {
        parts[i] = strtoul(text, &end, 16);
        if (end == text || *end != "::."[i])
            return 0;
    }
    return pci_address(parts[0], parts[1], parts[2]);
}

enum vendor pci_vendor(unsigned long id)
{
    return id == 0x10de ? VENDOR_NVIDIA : id == 0x1002 ? VENDOR_AMD : VENDOR_UNKNOWN;
}

static int compare_gpus(const void *left, const void *right)
{
    const struct pci_gpu *a = left, *b = right;
    return a->index != b->index ? a->index - b->index
                                : (a->address > b->address) - (a->address < b->address);
}

bool pci_declare(pci_gpu_list *gpus, const char *source, struct machine *machine,
                 struct yoke_status *status)
{
    int numbered = 0;
    for (int i = 0; i < gpus->count; i++)
        if (gpus->items[i].index >= 0)
            gpus->items[numbered++] = gpus->items[i];
    gpus->count = numbered ? numbered : gpus->count;
    if (!machine_declare(machine, source, gpus->count, status))
        return false;
    qsort(gpus->items, gpus->count, sizeof *gpus->items, compare_gpus);
    for (int gpu = 0; gpu < gpus->count; gpu++)
        machine->cards[gpu].address = gpus->items[gpu].address;
    machine->vendor = gpus->items[0].vendor;
    return true;
}

int pci_gpu_around(pci_gpu_list gpus, const struct element *element)
{
    for (; element; element = element->parent)
        for (int gpu = 0; gpu < gpus.count; gpu++)
            if (gpus.items[gpu].element == element)
                return gpu;
    return -1;
}
