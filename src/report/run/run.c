#include "report/run/run.h"

#include "base/common.h"

#include <stdlib.h>

enum { MOST_DEVICES = 1 << 20 };
enum need { OPTIONAL, REQUIRED };

/* After the first fault it goes on with harmless values. */
struct reader {
    struct arena *arena;
    struct run *run;
    struct yoke_status *status;
    bool failed;
    char where[80];    /* such as "loops[2].shares[0]." */
    int *device_of_id; /* the index plus 1, or 0 */
    int id_count;
};

static void complain(struct reader *reader, const char *key, const json_t *value,
                     const char *wanted)
{
    if (!reader->failed && !value)
        status_fail(reader->status,
                    "it is not a run's report, or not a whole one: it has no \"%s%s\"",
                    reader->where, key);
    else if (!reader->failed)
        status_fail(reader->status, "\"%s%s\" is not %s", reader->where, key, wanted);
    reader->failed = true;
}

static bool is_left_out(const json_t *value, enum need need)
{
    return need == OPTIONAL && (!value || json_is_null(value));
}

static double amount(struct reader *reader, const json_t *object, const char *key, enum need need)
{
    const json_t *value = json_object_get(object, key);
    double number = json_number_value(value);
    if (json_is_number(value) && number >= 0 && number <= 1e19)
        return number < 1e-15 ? 0 : number;
    if (!is_left_out(value, need))
        complain(reader, key, value, "a number from 0 to 1e19");
    return need == REQUIRED ? 0 : -1;
}

static const char *text(struct reader *reader, const json_t *object, const char *key,
                        enum need need)
{
    const json_t *value = json_object_get(object, key);
    if (!json_is_string(value) && !is_left_out(value, need))
        complain(reader, key, value, "text");
    return json_is_string(value) || need == OPTIONAL ? json_string_value(value) : "";
}

static const json_t *list(struct reader *reader, const json_t *object, const char *key,
                          enum need need)
{
    const json_t *value = json_object_get(object, key);
    if (!json_is_array(value) && !is_left_out(value, need))
        complain(reader, key, value, "a list");
    return value;
}

/* Item `index` of a list, or null at its end. `name` is the list's path. */
static const json_t *item(struct reader *reader, const json_t *items, const char *name,
                          size_t index)
{
    snprintf(reader->where, sizeof reader->where, "%s[%zu].", name, index);
    return reader->failed ? NULL : json_array_get(items, index);
}

static int index_below(struct reader *reader, const json_t *object, const char *key, int count,
                       const char *wanted)
{
    double number = amount(reader, object, key, REQUIRED);
    if (number < count && number == (int)number)
        return (int)number;
    complain(reader, key, object, wanted);
    return 0;
}

static int device_in(struct reader *reader, const json_t *object)
{
    static const char WANTED[] = "the id of a device";
    int id = index_below(reader, object, "device", reader->id_count, WANTED);
    if (!reader->failed && !reader->device_of_id[id])
        complain(reader, "device", object, WANTED);
    return reader->failed ? 0 : reader->device_of_id[id] - 1;
}

static const char *place_in(struct reader *reader, const json_t *object)
{
    const char *file = text(reader, object, "file", REQUIRED);
    return arena_format(reader->arena, "%s:%.0f", file, amount(reader, object, "line", REQUIRED));
}

/* A rank's devices of one kind are listed together. */
static void number_twins(struct arena *arena, struct run_device *devices, int count)
{
    for (int first = 0, end = 0; first < count; first = end) {
        while (end < count && same_text(devices[end].label, devices[first].label))
            end++;
        for (int i = first; i < end && end - first > 1; i++)
            devices[i].label = arena_format(arena, "%s #%d", devices[i].label, i - first + 1);
    }
}

static void read_devices(struct reader *reader, const json_t *devices)
{
    const json_t *device;
    for (size_t i = 0; (device = item(reader, devices, "devices", i)); i++) {
        int id = index_below(reader, device, "id", MOST_DEVICES, "a whole number below 1048576");
        double rank = amount(reader, device, "rank", REQUIRED);
        const char *kind = text(reader, device, "kind", REQUIRED);
        PUSH(reader->arena, reader->run->devices,
             {.label = arena_format(reader->arena, "rank %.0f %.32s", rank, kind),
              .name = text(reader, device, "name", REQUIRED)});
        reader->device_of_id =
            extend_or_end(reader->device_of_id, &reader->id_count, id, sizeof(int));
        if (reader->device_of_id[id])
            complain(reader, "id", device, "unique");
        reader->device_of_id[id] = reader->run->devices.count;
    }
    number_twins(reader->arena, reader->run->devices.items, reader->run->devices.count);
}

static void read_share(struct reader *reader, const json_t *object, struct run_loop *loop)
{
    struct run_share share = {.device = device_in(reader, object)};
    share.iterations = amount(reader, object, "iterations", REQUIRED);
    share.busy_s = amount(reader, object, "busy_s", REQUIRED);
    share.idle_s = amount(reader, object, "idle_s", OPTIONAL);
    share.bytes = amount(reader, object, "bytes", OPTIONAL);
    if (reader->failed)
        return;
    if (share.idle_s < 0)
        share.idle_s = MAX(loop->seconds - share.busy_s, 0);
    PUSH(reader->arena, loop->shares, share);
    loop->iterations += share.iterations;
    reader->run->devices.items[share.device].busy_s += share.busy_s;
    reader->run->devices.items[share.device].iterations += share.iterations;
}

static struct run_loop read_loop(struct reader *reader, const json_t *object, size_t index)
{
    struct run_loop loop = {.place = place_in(reader, object)};
    loop.launches = amount(reader, object, "launches", REQUIRED);
    loop.seconds = amount(reader, object, "seconds", REQUIRED);
    loop.bytes = amount(reader, object, "bytes_moved", REQUIRED);
    loop.predictor = text(reader, object, "predictor", OPTIONAL);
    loop.prediction_error = amount(reader, object, "prediction_error", OPTIONAL);
    loop.as_written = amount(reader, object, "as_written", OPTIONAL);
    loop.as_written_reason = text(reader, object, "as_written_reason", OPTIONAL);
    const json_t *shares = list(reader, object, "shares", REQUIRED),
                 *unused = list(reader, object, "unused", OPTIONAL), *part;
    const char *name = arena_format(reader->arena, "loops[%zu].shares", index);
    for (size_t i = 0; (part = item(reader, shares, name, i)); i++)
        read_share(reader, part, &loop);
    name = arena_format(reader->arena, "loops[%zu].unused", index);
    for (size_t i = 0; (part = item(reader, unused, name, i)); i++)
        PUSH(reader->arena, loop.unused,
             {device_in(reader, part), text(reader, part, "reason", REQUIRED)});
    return loop;
}

static int longest_first(const void *a, const void *b)
{
    const struct run_loop *one = *(struct run_loop *const *)a,
                          *other = *(struct run_loop *const *)b;
    return one->seconds != other->seconds ? (one->seconds < other->seconds ? 1 : -1)
                                          : (one > other) - (one < other);
}

static void read_loops(struct reader *reader, const json_t *loops)
{
    struct run *run = reader->run;
    const json_t *object;
    for (size_t i = 0; (object = item(reader, loops, "loops", i)); i++)
        PUSH(reader->arena, run->loops, read_loop(reader, object, i));
    run->by_time = NEW_ARRAY(reader->arena, const struct run_loop *, run->loops.count + 1);
    for (int i = 0; i < run->loops.count; i++) {
        run->by_time[i] = &run->loops.items[i];
        run->loops_s += run->loops.items[i].seconds;
        run->bytes += run->loops.items[i].bytes;
    }
    qsort((void *)run->by_time, (size_t)run->loops.count, sizeof(void *), longest_first);
    for (int i = 0; i < run->loops.count; i++)
        run->loops.items[run->by_time[i] - run->loops.items].standing = i;
}

static void read_timeline(struct reader *reader, const json_t *timeline)
{
    struct run *run = reader->run;
    run->has_timeline = !is_left_out(timeline, OPTIONAL);
    run->timeline_is_complete = json_is_true(json_object_get(timeline, "complete"));
    snprintf(reader->where, sizeof reader->where, "timeline.");
    const json_t *spans = list(reader, timeline, "spans", run->has_timeline ? REQUIRED : OPTIONAL),
                 *object;
    for (size_t i = 0; (object = item(reader, spans, "timeline.spans", i)); i++) {
        struct run_span span = {.device = device_in(reader, object)};
        span.loop = index_below(reader, object, "loop", run->loops.count, "the index of a loop");
        /* Another host's clock may put the first span a little before the start. */
        const json_t *start = json_object_get(object, "start_s");
        span.start_s =
            json_number_value(start) < 0 ? 0 : amount(reader, object, "start_s", REQUIRED);
        span.seconds = amount(reader, object, "seconds", REQUIRED);
        span.iterations = amount(reader, object, "iterations", REQUIRED);
        PUSH(reader->arena, run->spans, span);
    }
}

static void read_pulls(struct reader *reader, const json_t *pulls)
{
    const json_t *pull;
    for (size_t i = 0; (pull = item(reader, pulls, "pulls", i)); i++)
        PUSH(reader->arena, reader->run->pulls,
             {place_in(reader, pull), text(reader, pull, "cause", REQUIRED),
              amount(reader, pull, "times", REQUIRED), amount(reader, pull, "bytes", REQUIRED)});
}

/* Builds often give the compiler absolute paths. */
static void drop_common_folder(struct arena *arena, struct run *run)
{
    LIST(const char **) places = {0};
    for (int i = 0; i < run->loops.count; i++)
        PUSH(arena, places, &run->loops.items[i].place);
    for (int i = 0; i < run->pulls.count; i++)
        PUSH(arena, places, &run->pulls.items[i].place);
    const char *first = places.count ? *places.items[0] : "";
    size_t length = *first == '/' ? strlen(first) : 0;
    for (int i = 0; i < places.count; i++) {
        size_t same = 0;
        while (same < length && (*places.items[i])[same] == first[same])
            same++;
        length = same;
    }
    while (length && first[length - 1] != '/')
        length--;
    run->folder = arena_copy(arena, first, length);
    for (int i = 0; i < places.count; i++)
        *places.items[i] += length;
}

bool run_read(struct run *run, struct arena *arena, const json_t *root, struct yoke_status *status)
{
    struct reader reader = {.arena = arena, .run = run, .status = status};
    *run = (struct run){.root = root, .wall_s = amount(&reader, root, "wall_s", REQUIRED)};
    run->outside_s = amount(&reader, root, "outside_s", OPTIONAL);
    run->schedule = text(&reader, root, "schedule", OPTIONAL);
    run->gpus_sought = !json_is_false(json_object_get(root, "gpus_sought"));
    const json_t *devices = list(&reader, root, "devices", REQUIRED),
                 *loops = list(&reader, root, "loops", REQUIRED),
                 *pulls = list(&reader, root, "pulls", OPTIONAL);
    read_devices(&reader, devices);
    read_loops(&reader, loops);
    read_timeline(&reader, json_object_get(root, "timeline"));
    read_pulls(&reader, pulls);
    drop_common_folder(arena, run);
    if (run->outside_s < 0)
        run->outside_s = MAX(run->wall_s - run->loops_s, 0);
    free(reader.device_of_id);
    return !reader.failed;
}
