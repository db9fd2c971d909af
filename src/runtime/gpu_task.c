/* Carries out one task on a GPU: finds its common data, and cuts the rest into pieces that are
 * short enough to overlap, and to fit. */
#include "base/clock.h"
#include "base/common.h"
#include "runtime/gpu.h"

/* A piece keeps enough blocks to fill the device, unless that would pin this much memory. */
enum { LEAST_GROUPS_PER_UNIT = 8, LARGEST_PIECE_BYTES = 256 << 20 };

struct run {
    struct gpu *gpu;
    struct task *task;
    uint64_t common;
    long next, length; /* of the next piece */
    int queue, queues;
    bool has_swept; /* what other tasks left on the device has gone */
};

/* Of a piece, common data aside. */
struct demand {
    int64_t room, traffic;
};

static int64_t hull_bytes(const struct footprint *footprint, int span)
{
    struct interval hull = footprint->hulls[span];
    return hull.low > hull.high ? 0 : hull.high - hull.low + 1;
}

static bool shrinks(int64_t whole, int64_t half)
{
    return half < whole - whole / 4;
}

static struct yoke_range piece_of(const struct run *run, long length)
{
    return (struct yoke_range){run->next,
                               run->next + MIN(length, run->task->range.end - run->next)};
}

static struct demand demand_of(const struct run *run, long length)
{
    struct demand demand = {0, 0};
    struct footprint footprint;
    if (shipment_footprint(run->task, piece_of(run, length), &footprint)) {
        footprint_keep(&footprint, ~run->common);
        demand.traffic = shipment_bytes(&footprint);
        for (int span = 0; span < YOKE_MAX_ARRAYS; span++)
            demand.room += hull_bytes(&footprint, span);
    }
    footprint_free(&footprint);
    return demand;
}

/* A triangle's data shrinks with one half of the task, and not with the other. */
static uint64_t find_common(const struct task *task, const struct footprint *whole)
{
    long half = (task->range.end - task->range.begin + 1) / 2;
    struct yoke_range halves[] = {{task->range.begin, task->range.begin + half},
                                  {task->range.end - half, task->range.end}};
    uint64_t common = 0;
    for (int i = 0; i < COUNT(halves); i++) {
        struct footprint part;
        bool known = shipment_footprint(task, halves[i], &part);
        for (int span = 0; span < YOKE_MAX_ARRAYS && known; span++)
            if (hull_bytes(whole, span) &&
                !shrinks(hull_bytes(whole, span), hull_bytes(&part, span)))
                common |= UINT64_C(1) << span;
        footprint_free(&part);
    }
    for (int i = 0; i < whole->count; i++)
        if (whole->moves[i].direction & MOVE_OUT)
            common &= ~(UINT64_C(1) << whole->moves[i].span);
    return common;
}

static enum outcome fetch_common(struct run *run)
{
    struct footprint footprint;
    enum outcome outcome = UNFIT;
    if (shipment_footprint(run->task, run->task->range, &footprint)) {
        run->common = find_common(run->task, &footprint);
        footprint_keep(&footprint, run->common);
        outcome = gpu_fetch_common(run->gpu, run->task, &footprint);
    }
    footprint_free(&footprint);
    return outcome;
}

static void shorten_to_overlap(struct run *run)
{
    size_t least_groups = (size_t)run->gpu->offer->info.units * LEAST_GROUPS_PER_UNIT;
    for (struct demand demand = demand_of(run, run->length); demand.traffic > PIECE_BYTES;) {
        long half = (run->length + 1) / 2;
        struct demand less = demand_of(run, half);
        if (!shrinks(demand.traffic, less.traffic) ||
            (demand.traffic <= LARGEST_PIECE_BYTES &&
             gpu_groups_for(run->gpu, run->task, piece_of(run, half)) < least_groups))
            return;
        run->length = half;
        demand = less;
    }
}

static enum outcome land_all(struct run *run)
{
    enum outcome outcome = WORKED;
    for (int i = 0; i < YOKE_QUEUES && outcome == WORKED; i++)
        outcome = gpu_land_piece(run->gpu, run->task, (run->queue + i) % YOKE_QUEUES);
    return outcome;
}

/* Each call gives up more: what other tasks left, then half of each piece, then the overlap. */
static enum outcome make_room(struct run *run)
{
    if (land_all(run) != WORKED)
        return FAULT;
    gpu_release_slots(run->gpu);
    long length = piece_of(run, run->length).end - run->next, half = (length + 1) / 2;
    if (!run->has_swept)
        gpu_release_common(run->gpu, run->task, ~run->common);
    else if (shrinks(demand_of(run, length).room, demand_of(run, half).room))
        run->length = half;
    else if (--run->queues == 0)
        return NO_ROOM;
    run->has_swept = true;
    run->queue = 0;
    return WORKED;
}

/* The next queue holds the oldest piece. */
static enum outcome advance(struct run *run)
{
    struct yoke_range piece = piece_of(run, run->length);
    enum outcome outcome = gpu_land_piece(run->gpu, run->task, run->queue);
    if (outcome == WORKED)
        outcome = gpu_send_piece(run->gpu, run->task, run->common, run->queue, piece);
    if (outcome != WORKED)
        return outcome == NO_ROOM ? make_room(run) : outcome;
    run->next = piece.end;
    run->queue = (run->queue + 1) % run->queues;
    return WORKED;
}

bool gpu_run_task(struct gpu *gpu, struct task *task)
{
    double start_s = clock_seconds();
    struct run run = {gpu, task, .next = task->range.begin,
                      .length = task->range.end - task->range.begin, .queues = YOKE_QUEUES};
    enum outcome outcome = task->spans->aligned ? fetch_common(&run) : UNFIT;
    if (outcome == NO_ROOM) {
        gpu_release_slots(gpu);
        gpu_release_common(gpu, task, ~UINT64_C(0));
        outcome = fetch_common(&run);
    }
    if (outcome == WORKED)
        shorten_to_overlap(&run);
    while (outcome == WORKED && run.next < task->range.end)
        outcome = advance(&run);
    bool healthy = outcome != FAULT && land_all(&run) == WORKED;
    /* Kernels in different queues may have run at the same time. */
    task->busy_s = MIN(task->busy_s, clock_seconds() - start_s);
    return healthy;
}
