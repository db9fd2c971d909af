#include "schedule/crew.h"

#include "base/common.h"

#include <stdbool.h>

/* Should the prediction be wrong, a chunk of light iterations still holds only so much. */
enum { MOST_LOADS = 4 };

/* Of what it has left, a thread holds back at least this much from its later chunks. */
static const double LATER_WINDOW = 0.3;

static uint64_t packed(long begin, long end)
{
    return (uint64_t)begin | (uint64_t)end << 32;
}

static struct yoke_range unpacked(uint64_t left)
{
    return (struct yoke_range){(long)(left & UINT32_MAX), (long)(left >> 32)};
}

static long iteration_of(const struct crew *crew, long grains)
{
    return crew->range.begin + MIN(grains * crew->grain, range_length(crew->range));
}

static double before(const struct crew *crew, long grains)
{
    return load_before(crew->load, (double)iteration_of(crew, grains));
}

static long reaching(const struct crew *crew, double sum, long least, long most)
{
    double grains =
        (load_reaching(crew->load, sum) - (double)crew->range.begin) / (double)crew->grain;
    return (long)MIN(MAX(grains + 0.5, (double)least), (double)most);
}

void crew_start(struct crew *crew)
{
    long length = range_length(crew->range);
    crew->grain *= length / crew->grain / INT32_MAX + 1;
    long grains = (length - 1) / crew->grain + 1, begin = 0;
    double first = before(crew, 0), part = (before(crew, grains) - first) / crew->threads;
    for (int t = 1; t <= crew->threads; t++) {
        long end = t < crew->threads ? reaching(crew, first + part * t, begin, grains) : grains;
        atomic_init(&crew->berths[t - 1].left, packed(begin, end));
        begin = end;
    }
}

/* Returns false if there is nothing to steal. Another thread changes only a berth that is not
 * empty. */
static bool steal(struct crew *crew, int thief)
{
    struct berth *victim = NULL;
    uint64_t left = 0;
    double most = -1;
    for (int t = 0; t < crew->threads; t++) {
        uint64_t own = atomic_load_explicit(&crew->berths[t].left, memory_order_relaxed);
        struct yoke_range grains = unpacked(own);
        double load = range_length(grains)
                          ? MAX(before(crew, grains.end) - before(crew, grains.begin), 0)
                          : -1;
        if (load > most) {
            most = load;
            left = own;
            victim = &crew->berths[t];
        }
    }
    if (!victim)
        return false;
    struct yoke_range grains = unpacked(left);
    long cut = most <= crew->least ? grains.begin
                                   : reaching(crew, before(crew, grains.begin) + most / 2,
                                              grains.begin, grains.end - 1);
    if (atomic_compare_exchange_strong(&victim->left, &left, packed(grains.begin, cut)))
        atomic_store(&crew->berths[thief].left, packed(cut, grains.end));
    return true;
}

struct yoke_range crew_take(struct crew *crew, int thread, int taken)
{
    for (_Atomic uint64_t *own = &crew->berths[thread].left;;) {
        uint64_t left = atomic_load_explicit(own, memory_order_relaxed);
        struct yoke_range grains = unpacked(left);
        if (!range_length(grains)) {
            if (!steal(crew, thread))
                return grains;
            continue;
        }
        double first = before(crew, grains.begin), all = before(crew, grains.end) - first;
        double load = MAX(
            MIN(all * (1 - (taken ? MAX(crew->window, LATER_WINDOW) : crew->window)), crew->most),
            crew->least);
        double longest = MIN(MOST_LOADS * MAX(crew->most, crew->least) / (double)crew->grain + 1,
                             (double)range_length(grains));
        long end = reaching(crew, first + load, grains.begin + 1, grains.begin + (long)longest);
        if (atomic_compare_exchange_weak(own, &left, packed(end, grains.end)))
            return (struct yoke_range){iteration_of(crew, grains.begin), iteration_of(crew, end)};
    }
}
