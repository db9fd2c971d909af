#include "runtime/indexes.h"

#include "base/common.h"
#include "memory/nest.h"
#include "runtime/keeper.h"
#include "runtime/probe.h"

#include <pthread.h>

/* A shorter scan costs little, and may be of a variable whose writes no one announces. */
enum { MOST_ANSWERS = 256, LEAST_LASTING_COUNT = 256 };

/* More is a guess gone wild, and no index array. */
static const int64_t LONGEST_SCAN_BYTES = INT64_C(1) << 33;

struct answer {
    struct scan scan;
    struct interval range;
    bool known, lasts;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct answer answers[MOST_ANSWERS];
static int answer_count;
static struct stretches lasting;

static struct interval bytes_of(const struct scan *scan)
{
    return (struct interval){scan->address,
                             scan->address + (scan->count - 1) * scan->stride + scan->bytes - 1};
}

#define SCAN(type)                                                                                 \
    for (int64_t i = 0; i < scan->count; i++) {                                                    \
        type value;                                                                                \
        memcpy(&value, start + i * scan->stride, sizeof value);                                    \
        least = MIN(least, (int64_t)value);                                                        \
        most = MAX(most, (int64_t)value);                                                          \
    }

bool read_indexes(const struct scan *scan, struct interval *range)
{
    if (interval_bytes(bytes_of(scan)) > LONGEST_SCAN_BYTES || !is_readable(bytes_of(scan)))
        return false;
    const char *start = pointer_at(scan->address);
    int64_t least = INT64_MAX, most = INT64_MIN;
    if (scan->bytes == sizeof(int64_t))
        SCAN(int64_t)
    else if (scan->is_signed)
        SCAN(int32_t)
    else
        SCAN(uint32_t)
    *range = (struct interval){least, most};
    return scan->is_signed || least >= 0;
}

static bool is_same(const struct scan *a, const struct scan *b)
{
    return a->address == b->address && a->stride == b->stride && a->count == b->count &&
           a->bytes == b->bytes && a->is_signed == b->is_signed;
}

static bool answer(const struct scan *scan, struct interval *range, bool fetches)
{
    pthread_mutex_lock(&lock);
    int at = 0;
    while (at < answer_count && !is_same(&answers[at].scan, scan))
        at++;
    if (at == answer_count) {
        struct answer fresh = {.scan = *scan};
        if (fetches)
            keeper_touch(bytes_of(scan), false);
        fresh.known = read_indexes(scan, &fresh.range);
        /* A part of what lasts is watched too. */
        struct interval gap;
        fresh.lasts =
            fresh.known && scan->count >= LEAST_LASTING_COUNT &&
            (fetches ? keeper_can_watch(bytes_of(scan))
                     : !stretches_take_gap(
                           &lasting, &(struct interval){bytes_of(scan).low, bytes_of(scan).high},
                           &gap));
        if (fresh.lasts)
            stretches_add(&lasting, bytes_of(scan), 0);
        if (answer_count == MOST_ANSWERS)
            memmove(answers, answers + 1, (size_t)--answer_count * sizeof *answers);
        answers[at = answer_count++] = fresh;
    }
    *range = answers[at].range;
    bool known = answers[at].known;
    pthread_mutex_unlock(&lock);
    return known;
}

bool recall_indexes(const struct scan *scan, struct interval *range)
{
    return answer(scan, range, false);
}

bool fetch_indexes(const struct scan *scan, struct interval *range)
{
    return answer(scan, range, true);
}

void indexes_expire(void)
{
    for (int i = answer_count - 1; i >= 0; i--)
        if (!answers[i].lasts)
            answers[i] = answers[--answer_count];
}

bool indexes_meet(struct interval bytes)
{
    return stretches_meet(&lasting, bytes);
}

void indexes_forget(struct interval bytes)
{
    if (!indexes_meet(bytes))
        return;
    stretches_free(&lasting);
    for (int i = answer_count - 1; i >= 0; i--) {
        if (intervals_meet(bytes_of(&answers[i].scan), bytes))
            answers[i] = answers[--answer_count];
        else if (answers[i].lasts)
            stretches_add(&lasting, bytes_of(&answers[i].scan), 0);
    }
}
