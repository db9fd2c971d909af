/* The GPUs of a PCI tree in XML: what hwloc's files and NCCL's have in common. */
#ifndef YOKE_TOPOLOGY_READ_PCI_H
#define YOKE_TOPOLOGY_READ_PCI_H

#include "topology/machine.h"
#include "topology/read/xml.h"

struct pci_gpu {
    const struct element *element;
    int index; /* by its driver, or -1 */
    uint64_t address;
    enum vendor vendor;
};
typedef LIST(struct pci_gpu) pci_gpu_list;

/* Of an address such as 0000:4e:00.0; 0 if it is none. */
uint64_t pci_parse_address(const char *text);
enum vendor pci_vendor(unsigned long id);

/* Puts the GPUs in their driver's order, or else the bus's, and declares them. If the driver
 * numbers some, the rest are dropped: they drive a console, or are another job's. */
bool pci_declare(pci_gpu_list *gpus, const char *source, struct machine *machine,
                 struct yoke_status *status);

/* The GPU that `element` is or lies inside, or -1. */
int pci_gpu_around(pci_gpu_list gpus, const struct element *element);

#endif
