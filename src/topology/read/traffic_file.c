/* Finds the files that hold a program's traffic, and reads yoke's recording or a matrix of bytes.
 */
#include "topology/read/files.h"
#include "topology/read/json.h"
#include "topology/read/matrix.h"
#include "topology/read/readers.h"

#include <glob.h>
#include <sys/stat.h>

enum { MOST_MATRIX_RANKS = 4096 };

static const char UNKNOWN[] = "it has no traffic; give a file from 'yoke place --record', Open "
                              "MPI's monitoring files, or a square CSV matrix of bytes";

static bool read_plain(const struct text *text, struct traffic *traffic, struct yoke_status *status)
{
    struct matrix matrix;
    if (!matrix_read(text, MOST_MATRIX_RANKS, UNKNOWN, &matrix, status))
        return false;
    *traffic = (struct traffic){.ranks = matrix.size, .lacks_messages = true};
    for (int cell = 0; cell < matrix.size * matrix.size; cell++)
        if (matrix.values[cell] > 0)
            PUSH(text->arena, traffic->flows,
                 {cell / matrix.size, cell % matrix.size, false, matrix.values[cell],
                  matrix.values[cell]});
    return true;
}

static bool is_index(const json_t *value, int limit)
{
    return json_is_integer(value) && json_integer_value(value) >= 0 &&
           json_integer_value(value) < limit;
}

static bool read_flow(json_t *row, int ranks, struct flow *flow)
{
    json_t *from, *to, *bytes, *messages;
    const char *kind, *memory;
    if (json_unpack(row, "[oossoo]", &from, &to, &kind, &memory, &bytes, &messages) != 0 ||
        !is_index(from, ranks) || !is_index(to, ranks) || !is_one_of(memory, "host gpu") ||
        !json_is_amount(bytes) || !json_is_amount(messages))
        return false;
    *flow = (struct flow){(int)json_integer_value(from), (int)json_integer_value(to),
                          same_text(memory, "gpu"), json_number_value(bytes),
                          json_number_value(messages)};
    return true;
}

static bool read_recording(struct arena *arena, const json_t *root, struct traffic *traffic,
                           struct yoke_status *status)
{
    const json_t *ranks = json_object_get(root, "ranks"), *nodes = json_object_get(root, "nodes"),
                 *flows = json_object_get(root, "flows");
    if (!is_index(ranks, MOST_RANKS + 1) || !json_integer_value(ranks) || !json_is_array(flows))
        return status_fail(status, "a recording has \"flows\", and \"ranks\" from 1 to %d",
                           MOST_RANKS);
    traffic->ranks = (int)json_integer_value(ranks);
    traffic->pick = json_choice(json_object_get(root, "picks"), PICK_NAMES, PICK_COUNT, PICK_RANK);
    traffic->nodes = nodes ? NEW_ARRAY(arena, int, traffic->ranks) : NULL;
    for (int rank = 0; nodes && rank < traffic->ranks; rank++) {
        if (!is_index(json_array_get(nodes, rank), traffic->ranks))
            return status_fail(status, "\"nodes\" gives rank %d no node below %d", rank,
                               traffic->ranks);
        traffic->nodes[rank] = (int)json_integer_value(json_array_get(nodes, rank));
    }
    for (size_t i = 0; i < json_array_size(flows); i++) {
        struct flow flow;
        if (!read_flow(json_array_get(flows, i), traffic->ranks, &flow))
            return status_fail(status,
                               "row %zu of \"flows\" should be [from, to, kind, memory, bytes, "
                               "messages], with ranks below %d and memory \"host\" or \"gpu\"",
                               i, traffic->ranks);
        PUSH(arena, traffic->flows, flow);
    }
    return true;
}

bool traffic_read(const struct text *texts, int count, struct traffic *traffic,
                  struct yoke_status *status)
{
    *traffic = (struct traffic){0};
    for (int i = 0; count > 1 && i < count; i++)
        if (!is_monitoring(&texts[i]))
            return status_fail(status, "only Open MPI's monitoring comes in several files");
    if (!is_json(texts))
        return is_monitoring(texts) ? read_monitoring(texts, count, traffic, status)
                                    : read_plain(texts, traffic, status);
    json_t *root = json_of_format(texts, TRAFFIC_FORMAT, status);
    bool ok = root && read_recording(texts->arena, root, traffic, status);
    json_decref(root);
    return ok;
}

/* The files whose names are `start`, taken literally, and then `pattern`. */
static word_list files_like(struct arena *arena, const char *start, size_t length,
                            const char *pattern)
{
    char *quoted = arena_allocate(arena, 2 * length + 1), *out = quoted;
    for (size_t i = 0; i < length; i++) {
        if (strchr("*?[\\", start[i]))
            *out++ = '\\';
        *out++ = start[i];
    }
    word_list paths = {0};
    glob_t found = {0};
    glob(arena_format(arena, "%s%s", quoted, pattern), 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        PUSH(arena, paths, arena_format(arena, "%s", found.gl_pathv[i]));
    globfree(&found);
    return paths;
}

static word_list monitoring_files(struct arena *arena, const char *path)
{
    static const char RANKED[] = ".[0-9]*.prof";
    struct stat about;
    size_t length = strlen(path);
    if (stat(path, &about) != 0)
        return files_like(arena, path, length, RANKED);
    if (S_ISDIR(about.st_mode))
        return files_like(arena, path, length, "/*.[0-9]*.prof");
    const char *dot =
        ends_with(path, ".prof") ? memrchr(path, '.', length - strlen(".prof")) : NULL;
    return dot && dot[1] >= '0' && dot[1] <= '9' ? files_like(arena, path, dot - path, RANKED)
                                                 : (word_list){0};
}

bool traffic_load(struct arena *arena, word_list paths, struct traffic *traffic,
                  struct yoke_status *status)
{
    const char *named = paths.items[0];
    word_list found = paths.count == 1 ? monitoring_files(arena, named) : (word_list){0};
    paths = found.count ? found : paths;
    struct text *texts = NEW_ARRAY(arena, struct text, paths.count);
    for (int i = 0; i < paths.count; i++)
        if (!text_load(arena, paths.items[i], &texts[i], status))
            return blame_file(status, paths.items[i]);
    return traffic_read(texts, paths.count, traffic, status) || blame_file(status, named);
}
