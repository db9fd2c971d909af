#include "topology/machine.h"

#include <ctype.h>
#include <float.h>
#include <stdio.h>
#include <strings.h>

const char *const METRIC_NAMES[METRIC_COUNT] = {"bandwidth", "latency", "distance"};
const char *const VENDOR_NAMES[VENDOR_COUNT] = {"unknown", "nvidia", "amd"};

static const char *const ROUTE_NAMES[ROUTE_COUNT] = {"",    "NV",  "XGMI", "PIX",
                                                     "PXB", "PHB", "NODE", "SYS"};

/* Measured channels of one NVSwitch are up to 2.3% apart. */
static const double SCATTER = 1.03;

void uuid_text(const unsigned char bytes[16], char text[UUID_TEXT_BYTES])
{
    text += sprintf(text, "GPU");
    for (int i = 0; i < 16; i++)
        text += sprintf(text, "%s%02x", i == 0 || (i >= 4 && i <= 10 && i % 2 == 0) ? "-" : "",
                        bytes[i]);
}

void card_text(char *field, size_t capacity, const char *text)
{
    size_t length = 0;
    for (; *text && length + 1 < capacity; text++)
        field[length++] = *text >= ' ' && *text <= '~' ? *text : '?';
    field[length] = '\0';
}

int link_parse(const char *text, struct link *link)
{
    *link = (struct link){0};
    if (strncasecmp(text, "SOC", 3) == 0) /* what older drivers call SYS */
        text = ROUTE_NAMES[ROUTE_SYS];
    for (enum route route = ROUTE_NVLINK; route < ROUTE_COUNT; route++) {
        int length = (int)strlen(ROUTE_NAMES[route]);
        if (strncasecmp(text, ROUTE_NAMES[route], length) != 0)
            continue;
        link->route = route;
        for (int digits = 0;
             route <= ROUTE_XGMI && digits < 2 && isdigit((unsigned char)text[length]); digits++)
            link->lanes = 10 * link->lanes + text[length++] - '0';
        return length;
    }
    return 0;
}

void link_label(struct link link, char label[LINK_LABEL_BYTES])
{
    snprintf(label, LINK_LABEL_BYTES, "%s%.0d", ROUTE_NAMES[link.route], link.lanes);
}

bool machine_declare(struct machine *machine, const char *source, int gpus,
                     struct yoke_status *status)
{
    if (gpus < 1)
        return status_fail(status, "%s names no GPU", source);
    if (gpus > MOST_GPUS)
        return status_fail(status, "%s has %d GPUs, but the limit is %d", source, gpus, MOST_GPUS);
    if (machine->gpus && machine->gpus != gpus)
        return status_fail(status, "%s has %d GPUs, but %s has %d: one of them lacks row GPU%d",
                           source, gpus, machine->sources, machine->gpus, MIN(gpus, machine->gpus));
    size_t used = strlen(machine->sources);
    if (!strstr(machine->sources, source))
        snprintf(machine->sources + used, sizeof machine->sources - used, "%s%s",
                 used ? " and " : "", source);
    machine->gpus = gpus;
    return true;
}

void machine_give(struct machine *machine, enum metric metric, int from, int to, double value)
{
    if (from == to || (metric == METRIC_BANDWIDTH && value <= 0))
        return;
    machine->channels[from][to].values[metric] = value;
    machine->channels[from][to].certainty[metric] = VALUE_GIVEN;
}

bool machine_is_estimated(const struct machine *machine, enum metric metric)
{
    for (int from = 0; from < machine->gpus; from++)
        for (int to = 0; to < machine->gpus; to++)
            if (from != to && machine->channels[from][to].certainty[metric] != VALUE_GIVEN)
                return true;
    return false;
}

bool machine_knows_channels(const struct machine *machine)
{
    for (int pair = 0; pair < machine->gpus * machine->gpus; pair++) {
        const struct channel *channel =
            &machine->channels[pair / machine->gpus][pair % machine->gpus];
        for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
            if (channel->link.route || channel->certainty[metric] == VALUE_GIVEN)
                return true;
    }
    return false;
}

double machine_price(const struct machine *machine, enum metric metric, int from, int to)
{
    double value = machine->channels[from][to].values[metric];
    return metric == METRIC_BANDWIDTH && from != to ? 1 / value : value;
}

bool machine_is_uniform(const struct machine *machine, enum metric metric, const int *gpus,
                        int count)
{
    double least = DBL_MAX, most = 0;
    for (int a = 0; a < count; a++) {
        for (int b = 0; b < count; b++) {
            double price = machine_price(machine, metric, gpus[a], gpus[b]);
            least = a == b ? least : MIN(least, price);
            most = MAX(most, price);
        }
    }
    return most / SCATTER <= least;
}

int machine_find(const struct machine *machine, const char *prefix)
{
    int found = -1;
    for (int gpu = 0; gpu < machine->gpus; gpu++) {
        if (!*prefix || strncasecmp(machine->cards[gpu].uuid, prefix, strlen(prefix)) != 0)
            continue;
        if (found >= 0)
            return -1;
        found = gpu;
    }
    return found;
}
