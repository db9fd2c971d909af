/* Reads `nvidia-smi topo -m`. Cells are known by their spelling, since a paste may lose the tabs
 * between them. */
#include "topology/cpus.h"
#include "topology/read/readers.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

struct header {
    int gpus, others; /* the others are NICs */
    int extras;       /* columns from "CPU Affinity" on */
};

static const char *skip_breaks(const char *at)
{
    return at + strspn(at, CELL_BREAKS);
}

static bool begins(const char *at, const char *word)
{
    return strncasecmp(at, word, strlen(word)) == 0;
}

/* Steps over a name such as GPU3 and returns its number, or returns -1. */
static int take_gpu(const char **at)
{
    const char *name = *at + strspn(*at, CELL_BREAKS "#>`*");
    if (!begins(name, "GPU") || !isdigit((unsigned char)name[3]))
        return -1;
    long number = strtol(name + 3, (char **)at, 10);
    return (int)MIN(number, 1 << 20);
}

/* Steps over a link, or the X of a GPU's own column, which has no route. */
static bool take_link(const char **at, struct link *link)
{
    const char *cell = skip_breaks(*at);
    int length = link_parse(cell, link);
    if (!length && toupper((unsigned char)*cell) == 'X')
        length = 1;
    if (length)
        *at = cell + length;
    return length;
}

static bool is_row(const char *line)
{
    struct link first, second;
    return take_gpu(&line) >= 0 && take_link(&line, &first) && take_link(&line, &second) &&
           first.route != ROUTE_XGMI && (first.route || second.route);
}

static struct header read_header(const char *line)
{
    struct header header = {0};
    for (const char *at = line; take_gpu(&at) == header.gpus; line = at)
        header.gpus++;
    const char *end = strcasestr(line, "CPU Affinity");
    if (end)
        header.extras = 1 + !!strcasestr(end, "NUMA Affinity") + !!strcasestr(end, "NUMA ID");
    else
        end = line + strlen(line);
    for (const char *at = line; at < end; at++)
        header.others += !strchr(CELL_BREAKS, *at) && (at == line || strchr(CELL_BREAKS, at[-1]) ||
                                                       begins(at, "NIC") || begins(at, "mlx"));
    return header;
}

/* The column may be empty, and then the first of what is left is a NUMA node's number. */
static void read_cores(struct arena *arena, const char *rest, int extras, cpu_set_t *cores)
{
    word_list words = {0};
    bool is_csv = *rest == ',';
    for (rest = skip_breaks(rest); *rest; rest = skip_breaks(rest)) {
        size_t length = strcspn(rest, is_csv && rest[-1] != '"' ? CELL_BREAKS : " ;|\"");
        PUSH(arena, words, arena_copy(arena, rest, length));
        rest += length;
    }
    if (extras && words.count && (words.count >= extras || read_index(words.items[0]) < 0))
        cpus_from_list(words.items[0], cores);
}

static bool read_row(struct arena *arena, struct line line, int row, struct header header,
                     struct machine *machine, struct yoke_status *status)
{
    const char *at = line.words;
    if (take_gpu(&at) != row)
        return status_fail(status, "row GPU%d is missing, but the header names %d GPUs", row,
                           header.gpus);
    int count = 0, misplaced = -1;
    for (struct link link; take_link(&at, &link); count++) {
        if (count < header.gpus)
            machine->channels[row][count].link = link;
        if ((count == row) != (link.route == ROUTE_UNKNOWN) && misplaced < 0)
            misplaced = count;
    }
    const char *next = skip_breaks(at);
    if (count < header.gpus + header.others && isalpha((unsigned char)*next) &&
        !begins(next, "N/A"))
        return status_fail(status, "row GPU%d (line %d) has '%.*s' where a link should be", row,
                           line.number, (int)MIN(strcspn(next, CELL_BREAKS), 40), next);
    if (count != header.gpus + header.others)
        return status_fail(status,
                           "row GPU%d (line %d) has %d links, but the header names %d GPUs%s", row,
                           line.number, count, header.gpus,
                           header.others ? arena_format(arena, " and %d NICs", header.others) : "");
    if (misplaced >= 0)
        return status_fail(status, "row GPU%d (line %d) should have an X in column GPU%d alone",
                           row, line.number, row);
    read_cores(arena, at, header.extras, &machine->cards[row].cores);
    return true;
}

static bool read_matrix(const struct text *text, int first, struct machine *machine,
                        struct yoke_status *status)
{
    struct header header = read_header(text->lines.items[first].words);
    if (!machine_declare(machine, "nvidia-smi", header.gpus, status))
        return false;
    machine->vendor = VENDOR_NVIDIA;
    for (int row = 0; row <= header.gpus; row++) {
        int index = first + 1 + row;
        struct line line =
            index < text->lines.count ? text->lines.items[index] : (struct line){0, ""};
        if (row < header.gpus && !read_row(text->arena, line, row, header, machine, status))
            return false;
        if (row == header.gpus && is_row(line.words))
            return status_fail(status, "line %d has row GPU%d, but the header names %d GPUs",
                               line.number, row, header.gpus);
    }
    return true;
}

bool read_nvidia_smi(const struct text *text, struct machine *machine, struct yoke_status *status)
{
    const struct line *lines = text->lines.items;
    for (int i = 0; i < text->lines.count; i++) {
        if (is_row(lines[i].words))
            return status_fail(status,
                               "line %d is a row of nvidia-smi's, but no header is above it",
                               lines[i].number);
        struct header header = read_header(lines[i].words);
        if (header.gpus &&
            (header.extras || (i + 1 < text->lines.count && is_row(lines[i + 1].words))))
            return read_matrix(text, i, machine, status);
    }
    return true;
}
