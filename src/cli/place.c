/* `yoke place` */
#include "cli/commands.h"
#include "cli/flags.h"
#include "cli/place_output.h"
#include "cli/survey.h"
#include "topology/binding.h"
#include "topology/layout.h"
#include "topology/read/files.h"
#include "topology/recording.h"

#include <stdlib.h>

static const char HELP[] =
    "usage: yoke place --record TRAFFIC -- mpirun -n 8 ./app     record who sends what to whom\n"
    "       yoke place --traffic FILE [FLAGS] [--json]           print the best GPU for each rank\n"
    "       mpirun -n 8 yoke place --traffic FILE [FLAGS] -- ./app     run with that map\n"
    "       yoke place --qap FILE.dat [--json]                   solve a problem from QAPLIB\n"
    "\n"
    "Gives each rank of any MPI program the GPU that suits its traffic.\n"
    "\n"
    "  --traffic FILE       a recording, Open MPI's monitoring files, or a square CSV matrix of\n"
    "                       bytes in which a row sends to a column\n"
    "  --topology FILE      anything that 'yoke topo' reads; may be repeated. Default: this "
    "machine\n"
    "  --metric NAME        minimise bytes / bandwidth (the default), messages * latency, or\n"
    "                       bytes * distance. An untitled plain matrix is taken to hold this\n"
    "  --buffers gpu|all    whose bytes count. Default: GPU buffers', if any were recorded\n"
    "  --ranks-per-node N   ranks fill nodes in blocks of N. Default: as recorded or as launched\n"
    "  --picks RULE         the device that the program opens: 'rank' (local rank % count), "
    "'world'\n"
    "                       (world rank % count) or 'zero'. Default: as recorded, or else 'rank'\n"
    "  --no-bind            leave each rank on the cores that the launcher gave it\n";

enum { AS_RECORDED = -1 };
enum buffers { BUFFERS_GPU, BUFFERS_ALL, BUFFERS_COUNT };
static const char *const BUFFER_NAMES[BUFFERS_COUNT] = {"gpu", "all"};

struct options {
    struct survey survey;
    word_list traffic;
    const char *record, *qap;
    int buffers, pick, per_node;
    bool as_json, unbound, has_placing_flag, wants_help;
    const char *const *program;
    int program_words;
};

static bool take_flag(struct arena *arena, int flag, int previous, struct options *options)
{
    int choice = 0;
    options->has_placing_flag |= !strchr("hjrq", flag);
    if (flag == 'h')
        options->wants_help = true;
    else if (flag == 'j')
        options->as_json = true;
    else if (flag == 'u')
        options->unbound = true;
    else if (flag == 'r')
        options->record = optarg;
    else if (flag == 'q')
        options->qap = optarg;
    else if (flag == 'T')
        PUSH(arena, options->survey.files, optarg);
    /* A shell's pattern gives all of Open MPI's files after one flag. */
    else if (flag == 't' || (flag == FLAG_OPERAND && previous == 't' && ends_with(optarg, ".prof")))
        PUSH(arena, options->traffic, optarg);
    else if (flag == 'm')
        options->survey.plain = choice = flag_choice("--metric", METRIC_NAMES, METRIC_COUNT);
    else if (flag == 'b')
        options->buffers = choice = flag_choice("--buffers", BUFFER_NAMES, BUFFERS_COUNT);
    else if (flag == 'p')
        options->pick = choice = flag_choice("--picks", PICK_NAMES, PICK_COUNT);
    else if (flag == 'n' && (options->per_node = read_index(optarg)) < 1)
        choice = -1, say("--ranks-per-node cannot be '%s'; use a whole number from 1", optarg);
    else if (flag == FLAG_OPERAND)
        choice = -1, say("place does not take '%s'; a program to run goes after '--'", optarg);
    return choice >= 0 && flag != FLAG_MISUSE;
}

/* Null if the flags go together. */
static const char *find_misuse(const struct options *options)
{
    if (!!options->record + !!options->qap + !!options->traffic.count != 1)
        return "place needs one of --record, --traffic and --qap";
    if (!options->traffic.count && options->has_placing_flag)
        return "the flags for placing go with --traffic";
    if (options->record && !options->program_words)
        return "--record needs a command after '--', such as: mpirun -n 8 ./app";
    if (options->qap && options->program_words)
        return "--qap runs no program";
    if (options->as_json && options->program_words)
        return "--json prints a map, so it runs no program";
    return NULL;
}

static bool read_options(struct arena *arena, int count, char **words, struct options *options)
{
    static const struct option FLAGS[] = {{"help", 0, NULL, 'h'},
                                          {"json", 0, NULL, 'j'},
                                          {"no-bind", 0, NULL, 'u'},
                                          {"record", 1, NULL, 'r'},
                                          {"qap", 1, NULL, 'q'},
                                          {"topology", 1, NULL, 'T'},
                                          {"traffic", 1, NULL, 't'},
                                          {"metric", 1, NULL, 'm'},
                                          {"buffers", 1, NULL, 'b'},
                                          {"picks", 1, NULL, 'p'},
                                          {"ranks-per-node", 1, NULL, 'n'},
                                          {0}};
    *options = (struct options){.buffers = AS_RECORDED, .pick = AS_RECORDED};
    for (int flag, previous = 0; (flag = next_flag("place", count, words, FLAGS)) != -1;
         previous = flag == FLAG_OPERAND ? previous : flag)
        if (!take_flag(arena, flag, previous, options))
            return false;
    options->program = (const char *const *)words + optind - 1;
    options->program_words = count - (optind - 1);
    const char *misuse = options->wants_help ? NULL : find_misuse(options);
    if (misuse)
        say("%s; see 'yoke place --help'", misuse);
    return !misuse;
}

static int solve_file(struct arena *arena, const struct options *options)
{
    struct yoke_status status;
    struct text text;
    struct qap qap;
    if (!text_load(arena, options->qap, &text, &status) || !qap_read(&text, &qap, &status)) {
        blame_file(&status, options->qap);
        return report_failure(&status);
    }
    int plain[QAP_MOST];
    for (int item = 0; item < qap.items; item++)
        plain[item] = item;
    struct placement answer = {NEW_ARRAY(arena, int, qap.items),
                               .default_cost = qap_cost(&qap, plain)};
    enum qap_outcome outcome = qap_solve(&qap, answer.map);
    if (outcome == QAP_OUT_OF_MEMORY) {
        say("out of memory");
        return EXIT_FAILURE;
    }
    answer.cost = qap_cost(&qap, answer.map);
    answer.is_optimal = outcome == QAP_OPTIMAL;
    print_assignment(&answer, qap.items, options->as_json);
    return 0;
}

/* `job` is null unless this process is a rank. */
static bool make_plan(struct arena *arena, struct options *options, struct job *job,
                      struct plan *plan, struct yoke_status *status)
{
    struct placement_request *request = &plan->request;
    options->survey.needs_uuids = visible_has_uuids();
    if (!traffic_load(arena, options->traffic, &plan->traffic, status) ||
        !(request->machine = survey_machine(arena, &options->survey, status)) ||
        !visible_read(arena, request->machine, &plan->visible, status))
        return false;
    request->nodes = job ? layout_launched(arena, &plan->traffic, options->per_node, job, status)
                         : layout_planned(arena, &plan->traffic, options->per_node);
    if (!request->nodes)
        return false;
    bool has_gpu_buffers = traffic_has_gpu_buffers(&plan->traffic);
    if (options->buffers == BUFFERS_GPU && !has_gpu_buffers)
        return status_fail(status, "the traffic shows no GPU buffers; use '--buffers all'");
    request->gpus = plan->visible.gpus;
    request->gpu_count = plan->visible.count;
    request->traffic = &plan->traffic;
    request->only_node = job ? request->nodes[job->rank] : EVERY_NODE;
    request->metric = options->survey.plain;
    request->gpu_memory_only = has_gpu_buffers && options->buffers != BUFFERS_ALL;
    plan->pick = options->pick == AS_RECORDED ? plan->traffic.pick : (enum pick)options->pick;
    return place_ranks(arena, request, &plan->placement, status);
}

static int become_rank(struct arena *arena, const struct options *options, const struct job *job,
                       const struct plan *plan)
{
    const int *map = plan->placement.map;
    int node_map[QAP_MOST], node_ranks = 0, own = map[job->rank];
    for (int rank = 0; rank < plan->traffic.ranks; rank++)
        if (map[rank] >= 0)
            node_map[node_ranks++] = map[rank];
    int device = (plan->pick == PICK_RANK    ? job->local_rank
                  : plan->pick == PICK_WORLD ? job->rank
                                             : 0) %
                 plan->visible.count;
    visible_export(&plan->visible,
                   visible_permuted(arena, &plan->visible, node_map, node_ranks, own, device));
    setenv(PLACED_DEVICE, arena_format(arena, "%d", device), 1);
    const cpu_set_t *cores = &plan->request.machine->cards[own].cores;
    if (!options->unbound && CPU_COUNT(cores) && !bind_near(cores))
        say("warning: rank %d stays where it is, since the job has none of the cores of GPU %d",
            job->rank, own);
    struct command command = {.arena = arena};
    command_add_all(&command, options->program, options->program_words);
    command_replace_process(&command);
    return EXIT_FAILURE;
}

int command_place(struct arena *arena, int count, char **words)
{
    struct options options;
    if (!read_options(arena, count, words, &options))
        return EXIT_MISUSE;
    if (options.wants_help)
        return print_help(HELP);
    if (options.record)
        return record_traffic(arena, options.record, options.program, options.program_words);
    if (options.qap)
        return solve_file(arena, &options);
    struct job job = {0};
    if (options.program_words && !job_read(&job)) {
        say("no launcher gave this process a local rank; the launcher goes first, as in: mpirun -n "
            "8 yoke place --traffic FILE -- ./app");
        return EXIT_MISUSE;
    }
    struct plan plan = {0};
    struct yoke_status status;
    if (!make_plan(arena, &options, options.program_words ? &job : NULL, &plan, &status))
        return report_failure(&status);
    if (options.program_words)
        return become_rank(arena, &options, &job, &plan);
    print_plan(arena, &plan, options.as_json);
    return 0;
}
