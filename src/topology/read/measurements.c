/* Reads the output of CUDA's p2pBandwidthLatencyTest and of nvbandwidth. */
#include "topology/read/readers.h"
#include "topology/read/table.h"

#include <stdio.h>
#include <stdlib.h>

static const char P2P[] = "p2pBandwidthLatencyTest", NVBANDWIDTH[] = "nvbandwidth";

/* For each metric, the first of these that is present counts. */
static const struct kind {
    const char *tool, *heading;
    enum metric metric;
    double scale;
    bool column_sends;
} KINDS[] = {
    {P2P, "Unidirectional P2P=Enabled Bandwidth", METRIC_BANDWIDTH, 1, false},
    {NVBANDWIDTH, "GPU(row) -> GPU(column) bandwidth", METRIC_BANDWIDTH, 1, false},
    {NVBANDWIDTH, "GPU(row) <- GPU(column) bandwidth", METRIC_BANDWIDTH, 1, true},
    {P2P, "Bidirectional P2P=Enabled Bandwidth", METRIC_BANDWIDTH, 0.5, false},
    {NVBANDWIDTH, "GPU(row) <-> GPU(column) Total bandwidth", METRIC_BANDWIDTH, 0.5, false},
    {NVBANDWIDTH, "GPU(row) <-> GPU(column) bandwidth", METRIC_BANDWIDTH, 1, false},
    {P2P, "Unidirectional P2P=Disabled Bandwidth", METRIC_BANDWIDTH, 1, false},
    {P2P, "Bidirectional P2P=Disabled Bandwidth", METRIC_BANDWIDTH, 0.5, false},
    {P2P, "P2P=Enabled Latency", METRIC_LATENCY, 1, false},
    {NVBANDWIDTH, "GPU(row) <-> GPU(column) (ns)", METRIC_LATENCY, 1e-3, false},
    {P2P, "P2P=Disabled Latency", METRIC_LATENCY, 1, false},
};

static unsigned hex_after(const char *line, const char *key)
{
    const char *at = strcasestr(line, key);
    return at ? (unsigned)strtoul(at + strlen(key), NULL, 16) : 0;
}

/* "Device: 1, Tesla M60, pciBusID: 0, pciDeviceID: 0, pciDomainID:4c42" or, from nvbandwidth,
 * "Device 1: NVIDIA H100 (00000000:2a:00)". */
static bool read_device(const char *line, int index, struct card *card)
{
    char start[32], *end;
    const char *bus = strrchr(line, '('), *name_end = strcasestr(line, ", pciBusID:");
    int length = sprintf(start, name_end ? "Device: %d, " : "Device %d: ", index);
    if (strncasecmp(line, start, length) != 0 || (!name_end && !bus))
        return false;
    if (name_end) {
        card->address = pci_address(hex_after(line, "pciDomainID:"), hex_after(line, "pciBusID:"),
                                    hex_after(line, "pciDeviceID:"));
    } else {
        unsigned domain = strtoul(bus + 1, &end, 16);
        if (*end != ':')
            return false;
        card->address = pci_address(domain, hex_after(end, ":"), hex_after(end + 1, ":"));
        name_end = bus - 1;
    }
    card_text(card->name, MIN(sizeof card->name, (size_t)MAX(name_end - line - length, 0) + 1),
              line + length);
    return true;
}

/* CUDA numbers the fastest GPU first. Where the output gives addresses, that is undone. */
static void number_by_address(const struct text *text, struct machine *machine, int *numbers)
{
    struct card *cards = NEW_ARRAY(text->arena, struct card, MOST_GPUS);
    int count = 0;
    for (int i = 0; i < text->lines.count && count < MOST_GPUS; i++)
        count += read_device(text->lines.items[i].words, count, &cards[count]);
    for (int a = 0; a < machine->gpus; a++) {
        numbers[a] = a;
        if (count != machine->gpus)
            continue;
        for (int b = 0; b < count; b++)
            numbers[a] += b > a ? cards[b].address < cards[a].address
                                : -(cards[b].address > cards[a].address);
        memcpy(machine->cards[numbers[a]].name, cards[a].name, sizeof cards[a].name);
    }
}

/* Every matrix is checked, though only one for each metric `counts`. */
static bool read_matrix(const struct text *text, int heading, const struct kind *kind, bool counts,
                        struct machine *machine, struct yoke_status *status)
{
    struct table table;
    int numbers[MOST_GPUS] = {0};
    if (!table_read(text, heading, &table, status))
        return false;
    if (machine->gpus && machine->gpus != table.size)
        return status_fail(
            status, "the matrix after line %d ends with row %d, but %s has %d GPUs elsewhere",
            text->lines.items[heading].number, table.size - 1, machine->sources, machine->gpus);
    if (!machine_declare(machine, kind->tool, table.size, status))
        return false;
    machine->vendor = VENDOR_NVIDIA;
    if (counts)
        number_by_address(text, machine, numbers);
    for (int row = 0; row < table.size; row++) {
        for (int column = 0; column < table.size; column++) {
            double amount;
            if (!table_amount(&table, row, column, &amount, status))
                return false;
            if (counts && amount > 0)
                machine_give(machine, kind->metric, numbers[kind->column_sends ? column : row],
                             numbers[kind->column_sends ? row : column], amount * kind->scale);
        }
    }
    return true;
}

bool read_measurements(const struct text *text, struct machine *machine, struct yoke_status *status)
{
    bool found[METRIC_COUNT] = {0};
    for (const struct kind *kind = KINDS; kind < KINDS + COUNT(KINDS); kind++) {
        for (int i = 0; i < text->lines.count; i++) {
            if (!strcasestr(text->lines.items[i].words, kind->heading))
                continue;
            if (!read_matrix(text, i, kind, !found[kind->metric], machine, status))
                return false;
            found[kind->metric] = true;
        }
    }
    return true;
}
