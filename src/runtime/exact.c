#include "runtime/exact.h"

#include "base/common.h"
#include "base/status.h"

#include <pthread.h>
#include <stdlib.h>

/* A thread makes this many terms at a time. A launch runs in stages of the second count, which
 * bounds the array. Both are powers of two, and neither changes the result. */
enum { PIECE = 256, STAGE = 1 << 24 };

/* A whole subtree: its size is a power of two, of which its beginning is a multiple. */
struct node {
    long begin, size;
    union yoke_value values[YOKE_MAX_SUMS];
};

/* In order, with siblings joined. A range has at most two nodes of each size. */
struct path {
    struct node nodes[2 * 64];
    int count;
};

struct tree {
    pthread_mutex_t lock;
    struct node *nodes; /* of home's threads, in no order */
    size_t count, capacity;
};

static void join(const struct yoke_loop *loop, union yoke_value *left,
                 const union yoke_value *right)
{
    for (int i = 0; i < loop->sum_count; i++) {
        const struct yoke_sum *sum = &loop->sums[i];
        if (sum->terms >= 0 && sum->real_bytes == sizeof(float))
            left[i].f32 = sum->multiplies ? left[i].f32 * right[i].f32 : left[i].f32 + right[i].f32;
        else if (sum->terms >= 0)
            left[i].f64 = sum->multiplies ? left[i].f64 * right[i].f64 : left[i].f64 + right[i].f64;
    }
}

static void push(const struct yoke_loop *loop, struct path *path, const struct node *node)
{
    path->nodes[path->count++] = *node;
    for (; path->count > 1; path->count--) {
        struct node *left = &path->nodes[path->count - 2], *right = left + 1;
        if (left->size != right->size || left->begin % (2 * left->size))
            break;
        join(loop, left->values, right->values);
        left->size *= 2;
    }
}

#define FOLD(member, operator)                                                                     \
    {                                                                                              \
        __typeof__(value.member) *at = terms;                                                      \
        for (; count > 1; count /= 2)                                                              \
            for (long i = 0; i < count; i += 2)                                                    \
                at[i / 2] = at[i] operator at[i + 1];                                              \
        value.member = at[0];                                                                      \
    }

/* It overwrites the terms. */
static union yoke_value fold(const struct yoke_sum *sum, void *terms, long count)
{
    union yoke_value value = {0};
    if (sum->real_bytes == sizeof(float) && sum->multiplies)
        FOLD(f32, *)
    else if (sum->real_bytes == sizeof(float))
        FOLD(f32, +)
    else if (sum->multiplies)
        FOLD(f64, *)
    else
        FOLD(f64, +)
    return value;
}

static void push_terms(const struct yoke_loop *loop, const union yoke_value *arguments,
                       struct yoke_range range, struct path *path)
{
    while (range_length(range)) {
        struct node node;
        node.begin = range.begin;
        for (node.size = PIECE; node.begin % node.size || node.size > range_length(range);)
            node.size /= 2;
        for (int i = 0; i < loop->sum_count; i++) {
            const struct yoke_sum *sum = &loop->sums[i];
            if (sum->terms >= 0)
                node.values[i] = fold(
                    sum, pointer_at(arguments[sum->terms].integer + node.begin * sum->real_bytes),
                    node.size);
        }
        push(loop, path, &node);
        range.begin += node.size;
    }
}

/* Each sum's terms take `count` doubles of `memory`, and start with that of iteration `first`. */
static void point_at_terms(const struct yoke_loop *loop, union yoke_value *arguments,
                           const double *memory, long count, long first)
{
    for (int i = 0; i < loop->sum_count; i++)
        if (loop->sums[i].terms >= 0)
            arguments[loop->sums[i].terms].integer =
                (intptr_t)(memory + i * count) - first * loop->sums[i].real_bytes;
}

void exact_run_on_thread(const struct launch *launch, struct yoke_range range,
                         union yoke_value *sums)
{
    const struct yoke_loop *loop = launch->iterations.loop;
    union yoke_value arguments[YOKE_MAX_ARGUMENTS];
    double terms[YOKE_MAX_SUMS * PIECE];
    struct path path;
    struct launch plain = *launch;
    path.count = 0;
    plain.tree = NULL;
    plain.iterations.arguments = memcpy(arguments, launch->iterations.arguments,
                                        (size_t)loop->argument_count * sizeof *arguments);
    while (range_length(range) > 0) {
        struct yoke_range piece = {range.begin, MIN((range.begin / PIECE + 1) * PIECE, range.end)};
        point_at_terms(loop, arguments, terms, PIECE, piece.begin);
        run_on_thread(&plain, piece, sums);
        push_terms(loop, arguments, piece, &path);
        range.begin = piece.end;
    }
    struct tree *tree = launch->tree;
    pthread_mutex_lock(&tree->lock);
    if (tree->count + (size_t)path.count > tree->capacity) {
        tree->capacity = 2 * tree->count + (size_t)path.count;
        tree->nodes = grow_or_end(tree->nodes, tree->capacity, sizeof *tree->nodes);
    }
    for (int i = 0; i < path.count; i++)
        tree->nodes[tree->count++] = path.nodes[i];
    pthread_mutex_unlock(&tree->lock);
}

static int by_beginning(const void *a, const void *b)
{
    long left = ((const struct node *)a)->begin, right = ((const struct node *)b)->begin;
    return (left > right) - (left < right);
}

/* What home's threads did not run is in the array. */
static void gather_stage(const struct launch *stage, struct path *path)
{
    const struct iterations *all = &stage->iterations;
    struct tree *tree = stage->tree;
    long at = all->range.begin;
    if (tree->count)
        qsort(tree->nodes, tree->count, sizeof *tree->nodes, by_beginning);
    for (size_t i = 0; i < tree->count; i++) {
        push_terms(all->loop, all->arguments, (struct yoke_range){at, tree->nodes[i].begin}, path);
        push(all->loop, path, &tree->nodes[i]);
        at = tree->nodes[i].begin + tree->nodes[i].size;
    }
    push_terms(all->loop, all->arguments, (struct yoke_range){at, all->range.end}, path);
    tree->count = 0;
}

/* The array's pages stay untouched unless other devices take part. */
void exact_run(const struct launch *launch, void (*run)(const struct launch *launch))
{
    const struct yoke_loop *loop = launch->iterations.loop;
    struct yoke_range left = launch->iterations.range;
    bool is_mobile = loop->flags & YOKE_LOOP_ANYWHERE;
    long most = is_mobile ? MIN(range_length(left), STAGE) : range_length(left);
    double *terms =
        grow_or_end(NULL, is_mobile ? (size_t)most * (size_t)loop->sum_count : 1, sizeof *terms);
    union yoke_value arguments[YOKE_MAX_ARGUMENTS];
    struct tree tree = {.lock = PTHREAD_MUTEX_INITIALIZER};
    struct path path;
    struct launch stage = *launch;
    path.count = 0;
    stage.tree = &tree;
    stage.proof = 0;
    stage.iterations.arguments = memcpy(arguments, launch->iterations.arguments,
                                        (size_t)loop->argument_count * sizeof *arguments);
    for (; range_length(left); left.begin = stage.iterations.range.end) {
        stage.iterations.range =
            (struct yoke_range){left.begin, left.begin + MIN(most, range_length(left))};
        if (is_mobile)
            point_at_terms(loop, arguments, terms, most, left.begin);
        run(&stage);
        gather_stage(&stage, &path);
    }
    for (; path.count > 1; path.count--)
        join(loop, path.nodes[path.count - 2].values, path.nodes[path.count - 1].values);
    if (path.count)
        join(loop, launch->sums, path.nodes[0].values);
    free(tree.nodes);
    free(terms);
}
