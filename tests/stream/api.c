/* <yoke/stream.h> used alone: `api SCENE COUNT`. */
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <yoke/stream.h>

enum { NUMBER, OTHER, THIRD };
#define N YOKE_FIELD(NUMBER)
#define O YOKE_FIELD(OTHER)
#define T YOKE_FIELD(THIRD)

static long get(struct yoke_item *item, int field)
{
    return *(const long *)yoke_get(item, field, NULL);
}

static void put(struct yoke_item *item, int field, long number)
{
    yoke_put(item, field, &number, sizeof number);
}

static long offset; /* set by main on rank 0, and by `prepare` on the others */

static void prepare(struct yoke_item *item)
{
    offset = *(const long *)yoke_with(item, 0, NULL);
}

static void square(struct yoke_item *item)
{
    put(item, OTHER, get(item, NUMBER) * get(item, NUMBER) + offset);
}

static void print(struct yoke_item *item)
{
    fprintf(yoke_context(item), "%ld %ld\n", get(item, NUMBER), get(item, OTHER));
}

static void count_up(struct yoke_item *item)
{
    for (long i = 0; i < get(item, NUMBER) % 5; i++) {
        put(item, NUMBER, 10 * get(item, NUMBER) + i);
        yoke_yield(item);
    }
}

/* Each of these waits for the other, so they finish only if they run side by side. */
static atomic_int arrived;

static void meet(struct yoke_item *item, int field)
{
    for (arrived++; arrived < 2;)
        usleep(1000);
    put(item, field, field);
}

static void meet_left(struct yoke_item *item)
{
    meet(item, OTHER);
}

static void meet_right(struct yoke_item *item)
{
    meet(item, THIRD);
}

/* The first item holds the only slot until the source has ended. */
static atomic_int source_has_ended, turn;

static double weight(struct yoke_item *item)
{
    return get(item, NUMBER) ? (double)(get(item, NUMBER) * 7 % 10) : 100;
}

static void take_turn(struct yoke_item *item)
{
    while (!source_has_ended)
        usleep(1000);
    usleep(3000);
    put(item, OTHER, turn++);
}

static void crash_on_seven(struct yoke_item *item)
{
    if (get(item, NUMBER) == 7)
        raise(SIGKILL);
    square(item);
}

static void stand_in(struct yoke_item *item)
{
    put(item, OTHER, -1);
}

// clang-format off
#define SQUARE {.name = "square", .run = square, .flags = YOKE_REPLICATE, .in = N, .out = O}
#define PRINT {.name = "print", .run = print, .in = N | O}
#define COUNT_UP(kind) {.name = "count", .run = count_up, .flags = YOKE_YIELDS | (kind), .in = N, .out = N}
static const struct scene {
    const char *name;
    struct yoke_stage stages[4];
} SCENES[] = {
    {"squares", {SQUARE, PRINT}},
    {"yields", {COUNT_UP(YOKE_REPLICATE), COUNT_UP(0), SQUARE, PRINT}},
    {"replicas_meet", {{.run = meet_left, .flags = YOKE_REPLICATE, .in = N, .out = O},
                       {.run = meet_right, .flags = YOKE_REPLICATE, .in = N, .out = T}, PRINT}},
    {"serial_stages_meet", {{.run = meet_left, .in = N, .out = O},
                            {.run = meet_right, .in = N, .out = T}, PRINT}},
    {"heaviest", {{.run = take_turn, .flags = YOKE_REPLICATE, .in = N, .out = O, .cost = weight}, PRINT}},
    {"fatal", {{.name = "crash", .run = crash_on_seven, .flags = YOKE_REPLICATE, .in = N, .out = O,
                .fatal = stand_in}, PRINT}},
    {"greedy", {{.name = "greedy", .run = square, .flags = YOKE_REPLICATE, .in = N, .out = O,
                 .needs = {.cores = 5000}}, PRINT}},
    {"malformed", {COUNT_UP(0), PRINT}},
};
// clang-format on

int main(int count, char **words)
{
    const struct scene *scene = SCENES;
    while (count == 3 && strcmp(scene->name, words[1]) != 0)
        scene++;
    offset = 1;
    struct yoke_stream stream = {.name = scene->name,
                                 .stages = scene->stages,
                                 .with = &(struct yoke_bytes){&offset, sizeof offset},
                                 .with_count = 1,
                                 .prepare = prepare,
                                 .context = stdout};
    while (stream.stage_count < 4 && scene->stages[stream.stage_count].run)
        stream.stage_count++;
    struct yoke_status status;
    struct yoke_item *source = yoke_stream_open(&stream, &status);
    for (long n = 0, end = strtol(words[2], NULL, 10); source && n < end; n++) {
        put(source, NUMBER, n);
        if (!yoke_yield(source))
            break;
    }
    source_has_ended = 1;
    if (source && yoke_stream_close(source, &status))
        return 0;
    printf("failed: %s\n", status.message);
    return 3;
}
