/* `yoke topo` */
#include "base/files.h"
#include "cli/commands.h"
#include "cli/flags.h"
#include "cli/json_output.h"
#include "cli/survey.h"
#include "report/grid.h"
#include "topology/cpus.h"
#include "topology/read/saved.h"

#include <errno.h>
#include <stdlib.h>
#include <strings.h>

static const char HELP[] =
    "usage: yoke topo [FILE]... [--measure] [--json] [--out FILE.svg]\n"
    "\n"
    "Shows the channels between this machine's GPUs, or between those that the files describe:\n"
    "the output of nvidia-smi topo -m, p2pBandwidthLatencyTest, nvbandwidth or rocm-smi\n"
    "--showtopo; hwloc's or NCCL's XML; this command's JSON; or a plain matrix. Several files of\n"
    "one machine are joined, and measurements outrank labels. '-' is standard input.\n"
    "\n"
    "  --measure        time copies between this machine's GPUs, through CUDA\n"
    "  --json           print JSON, which 'yoke place --topology' also reads\n"
    "  --out FILE.svg   also draw the matrices\n"
    "  --metric NAME    what a plain matrix holds, if its title does not say: bandwidth in GB/s\n"
    "                   (the default), latency in microseconds, or distance\n";

static const char *const TITLES[METRIC_COUNT] = {"Bandwidth in GB/s", "Latency in microseconds",
                                                 "Distance"};

/* The strongest channel is the darkest. */
static const double *shades_of(struct arena *arena, const struct machine *machine,
                               enum metric metric)
{
    int size = machine->gpus;
    double *shades = NEW_ARRAY(arena, double, size *size), best = 0;
    for (int cell = 0; cell < size * size; cell++) {
        shades[cell] = machine_price(machine, metric, cell / size, cell % size);
        if (shades[cell] > 0 && (!best || shades[cell] < best))
            best = shades[cell];
    }
    for (int cell = 0; cell < size * size; cell++)
        shades[cell] = cell / size == cell % size ? -1 : shades[cell] > 0 ? best / shades[cell] : 1;
    return shades;
}

static struct grid metric_grid(struct arena *arena, const struct machine *machine,
                               enum metric metric)
{
    int size = machine->gpus, given = 0;
    const char **cells = NEW_ARRAY(arena, const char *, size *size);
    for (int cell = 0; cell < size * size; cell++)
        given += machine->channels[cell / size][cell % size].certainty[metric] == VALUE_GIVEN;
    for (int cell = 0; cell < size * size; cell++) {
        const struct channel *channel = &machine->channels[cell / size][cell % size];
        bool stands_out = given && channel->certainty[metric] != VALUE_GIVEN;
        cells[cell] =
            cell / size == cell % size
                ? "-"
                : arena_format(arena, "%s%.*g", stands_out ? "~" : "",
                               channel->values[metric] < 10 ? 3 : 4, channel->values[metric]);
    }
    const char *note = !machine_is_estimated(machine, metric) ? ""
                       : given                                ? " (~ is estimated)"
                                                              : " (estimated)";
    return (struct grid){arena_format(arena, "%s%s", TITLES[metric], note), "GPU", size, cells,
                         shades_of(arena, machine, metric)};
}

/* Returns how many there are: the links come first, if any is known. */
static int make_grids(struct arena *arena, const struct machine *machine, struct grid *grids)
{
    int size = machine->gpus, count = 0;
    const char **labels = NEW_ARRAY(arena, const char *, size *size);
    for (int cell = 0; cell < size * size; cell++) {
        char *label = arena_allocate(arena, LINK_LABEL_BYTES);
        link_label(machine->channels[cell / size][cell % size].link, label);
        labels[cell] = *label ? label : "-";
        count |= *label != '\0';
    }
    grids[0] =
        (struct grid){"Links", "GPU", size, labels, shades_of(arena, machine, METRIC_BANDWIDTH)};
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        grids[count++] = metric_grid(arena, machine, metric);
    return count;
}

static const char *heading(struct arena *arena, const struct machine *machine)
{
    return arena_format(arena, "%d GPU%s, from %s", machine->gpus, machine->gpus == 1 ? "" : "s",
                        machine->sources);
}

static void print_text(struct arena *arena, const struct machine *machine, const struct grid *grids,
                       int count)
{
    int all[MOST_GPUS];
    printf("%s. A row sends to a column.\n", heading(arena, machine));
    for (int gpu = 0; gpu < machine->gpus; gpu++) {
        const struct card *card = &machine->cards[all[gpu] = gpu];
        const char *cores = cpus_list(arena, &card->cores);
        if (*card->name || *cores)
            printf("GPU%-3d %s%s%s%s\n", gpu, card->name, *card->name && *cores ? ", " : "",
                   *cores ? "cores " : "", cores);
    }
    if (machine->gpus == 1)
        return;
    if (!machine_knows_channels(machine)) {
        puts("\nNothing is known of the channels; 'yoke topo --measure' times them.");
        return;
    }
    for (int i = 0; i < count; i++) {
        putchar('\n');
        grid_print(stdout, &grids[i]);
    }
    if (machine_is_uniform(machine, METRIC_BANDWIDTH, all, machine->gpus))
        puts(
            "\nAll channels are alike in bandwidth, so there is nothing to gain by placing ranks.");
}

static bool draw(const char *path, const char *title, const struct grid *grids, int count)
{
    FILE *file = fopen(path, "we");
    if (file)
        grids_draw(file, title, "A row sends to a column. Darker is stronger.", grids, count);
    if (file_finish(file))
        return true;
    say("cannot write '%s': %s", path, strerror(errno));
    return false;
}

static int show(struct arena *arena, const struct survey *survey, bool as_json, const char *picture)
{
    struct yoke_status status;
    const struct machine *machine = survey_machine(arena, survey, &status);
    if (!machine)
        return report_failure(&status);
    struct grid grids[1 + METRIC_COUNT];
    int count = make_grids(arena, machine, grids);
    const char *title = heading(arena, machine);
    if (survey->files.count == 1 && !same_text(survey->files.items[0], "-"))
        title = arena_format(arena, "%s: %s", basename(survey->files.items[0]), title);
    if (picture && !draw(picture, title, grids, count))
        return EXIT_FAILURE;
    if (as_json)
        print_json_fields(machine_to_json(arena, machine));
    else
        print_text(arena, machine, grids, count);
    return 0;
}

int command_topo(struct arena *arena, int count, char **words)
{
    static const struct option FLAGS[] = {{"help", 0, NULL, 'h'},    {"json", 0, NULL, 'j'},
                                          {"measure", 0, NULL, 'M'}, {"out", 1, NULL, 'o'},
                                          {"metric", 1, NULL, 'm'},  {0}};
    struct survey survey = {0};
    bool as_json = false;
    const char *picture = NULL;
    for (int flag, choice; (flag = next_flag("topo", count, words, FLAGS)) != -1;) {
        if (flag == 'h')
            return print_help(HELP);
        if (flag == FLAG_OPERAND)
            PUSH(arena, survey.files, optarg);
        else if (flag == 'j')
            as_json = true;
        else if (flag == 'M')
            survey.measures = true;
        else if (flag == 'o')
            picture = optarg;
        else if (flag == 'm' && (choice = flag_choice("--metric", METRIC_NAMES, METRIC_COUNT)) >= 0)
            survey.plain = choice;
        else
            return EXIT_MISUSE;
    }
    for (int i = optind - 1; i < count; i++)
        PUSH(arena, survey.files, words[i]);
    const char *ending = picture ? strrchr(picture, '.') : NULL;
    if (picture && (!ending || strcasecmp(ending, ".svg") != 0)) {
        say("--out draws SVG, so '%s' should end in .svg; for JSON, use --json", picture);
        return EXIT_MISUSE;
    }
    return show(arena, &survey, as_json, picture);
}
