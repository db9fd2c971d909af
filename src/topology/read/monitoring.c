/* Reads Open MPI's monitoring (pml_monitoring_enable_output), which writes a file for each rank. */
#include "topology/read/readers.h"

#include <strings.h>

struct reading {
    struct arena *arena;
    struct traffic *traffic;
    int sections, world_size; /* a section is one rank's report */
    LIST(int) reporters;
};

static const char SECTION[] = "# POINT TO POINT";

/* E is the program's own messages, and I those inside collectives, which C counts again. S is sent
 * by one-sided calls, and R fetched by them. */
static bool is_flow(const char *line)
{
    return *line && strchr("EISR", *line) && line[1] && strchr(CELL_BREAKS, line[1]) &&
           line[2] >= '0' && line[2] <= '9';
}

bool is_monitoring(const struct text *text)
{
    for (int i = 0; i < text->lines.count; i++) {
        const char *line = text->lines.items[i].words;
        if (strcasestr(line, SECTION) || (is_flow(line) && strcasestr(line, "msgs sent")))
            return true;
    }
    return false;
}

/* "E 2 0 655360 bytes 10 msgs sent", and perhaps a histogram. */
static bool read_flow(struct reading *reading, struct line line, struct yoke_status *status)
{
    word_list words = text_words(reading->arena, line.words);
    struct flow flow = {0};
    if (words.count < 7 || (flow.from = read_index(words.items[1])) < 0 ||
        (flow.to = read_index(words.items[2])) < 0 || !read_amount(words.items[3], &flow.bytes) ||
        strcasecmp(words.items[4], "bytes") != 0 || !read_amount(words.items[5], &flow.messages))
        return status_fail(status,
                           "the row at line %d should be '%c FROM TO N bytes N msgs sent': %.60s",
                           line.number, *line.words, line.words);
    if (MAX(flow.from, flow.to) >= MOST_RANKS)
        return status_fail(status, "line %d passes the limit of %d ranks", line.number, MOST_RANKS);
    reading->traffic->ranks = MAX(reading->traffic->ranks, MAX(flow.from, flow.to) + 1);
    if (*line.words == 'R')
        flow = (struct flow){flow.to, flow.from, false, flow.bytes, flow.messages};
    PUSH(reading->arena, reading->traffic->flows, flow);
    return true;
}

/* "D MPI_COMM_WORLD procs: 0,1,2" tells the size, and MPI_COMM_SELF who reports. */
static void read_communicator(struct reading *reading, const char *line)
{
    const char *members = strstr(line, "procs:");
    word_list ranks = text_words(reading->arena, members ? members + strlen("procs:") : "");
    if (strstr(line, "MPI_COMM_WORLD"))
        reading->world_size = MAX(reading->world_size, MIN(ranks.count, MOST_RANKS));
    if (strstr(line, "MPI_COMM_SELF") && ranks.count == 1)
        PUSH(reading->arena, reading->reporters, read_index(ranks.items[0]));
}

/* A lost file would quietly lose a rank's traffic. */
static bool check_reporters(const struct reading *reading, struct yoke_status *status)
{
    int ranks = reading->traffic->ranks, *reports = NEW_ARRAY(reading->arena, int, ranks);
    for (int i = 0; i < reading->reporters.count; i++)
        if (reading->reporters.items[i] >= 0 && reading->reporters.items[i] < ranks)
            reports[reading->reporters.items[i]]++;
    for (int rank = 0; rank < ranks && reading->reporters.count == reading->sections; rank++)
        if (reading->sections && reports[rank] != 1)
            return status_fail(status, "the job had %d ranks, but the report of rank %d is %s",
                               ranks, rank, reports[rank] ? "there twice" : "missing");
    return !reading->sections || reading->sections == ranks ||
           status_fail(status, "the job had %d ranks, but there are reports from %d", ranks,
                       reading->sections);
}

bool read_monitoring(const struct text *texts, int count, struct traffic *traffic,
                     struct yoke_status *status)
{
    struct reading reading = {.arena = texts->arena, .traffic = traffic};
    for (const struct text *text = texts; text < texts + count; text++) {
        for (int i = 0; i < text->lines.count; i++) {
            struct line line = text->lines.items[i];
            reading.sections += strcasestr(line.words, SECTION) != NULL;
            if (*line.words == 'D')
                read_communicator(&reading, line.words);
            if (is_flow(line.words) && !read_flow(&reading, line, status))
                return false;
        }
    }
    traffic->ranks = MAX(MAX(traffic->ranks, reading.world_size), 1);
    if (!reading.world_size)
        traffic->ranks = MAX(traffic->ranks, MIN(reading.sections, MOST_RANKS));
    return check_reporters(&reading, status);
}
