/* Completes barriers, shuffles and votes. Threads that have ended are not waited for. */
#include "base/common.h"
#include "machine/run.h"

struct warp {
    struct fiber *lanes;
    uint32_t index, lane_count;
};

static bool waits_as(const struct fiber *fiber, const struct wait *wait)
{
    return fiber->state == FIBER_WAITING && fiber->thread.wait.kind == wait->kind &&
           fiber->thread.wait.group == wait->group;
}

/* The lanes that take part in `wait`, or 0 if one has yet to arrive. */
static uint32_t arrivals(const struct warp *warp, const struct wait *wait, uint32_t *ballot)
{
    uint32_t present = 0;
    for (uint32_t lane = 0; lane < warp->lane_count; lane++) {
        const struct fiber *fiber = &warp->lanes[lane];
        if (!(wait->group >> lane & 1) || fiber->state == FIBER_DONE)
            continue;
        if (!waits_as(fiber, wait))
            return 0;
        present |= 1U << lane;
        *ballot |= (uint32_t)(fiber->thread.wait.value != 0) << lane;
    }
    return present;
}

/* PTX leaves the value from a lane that takes no part undefined. */
static uint32_t shuffled(const struct warp *warp, const struct wait *wait, uint32_t present)
{
    if (wait->lane < 0)
        return wait->value;
    return present >> wait->lane & 1 ? warp->lanes[wait->lane].thread.wait.value
                                     : (uint32_t)POISON_WORD;
}

static bool release_lanes(struct run *run, const struct warp *warp, const struct wait *wait)
{
    uint32_t ballot = 0, present = arrivals(warp, wait, &ballot);
    for (uint32_t lane = 0; lane < warp->lane_count; lane++) {
        if (!(present >> lane & 1))
            continue;
        struct thread *thread = &warp->lanes[lane].thread;
        thread->answer =
            wait->kind == WAIT_SHUFFLE ? shuffled(warp, &thread->wait, present) : ballot;
        thread->unanimous = present;
        warp->lanes[lane].state = FIBER_READY;
    }
    /* Shuffles and votes do not order accesses to memory. */
    if (present && wait->kind == WAIT_WARP)
        run->warp_synced[warp->index] = ++run->clock;
    return present;
}

static bool release_warp(struct run *run, uint32_t index)
{
    uint32_t first = index * WARP_SIZE;
    struct warp warp = {&run->fibers[first], index, MIN(WARP_SIZE, run->fiber_count - first)};
    bool released = false;
    for (uint32_t lane = 0; lane < warp.lane_count; lane++) {
        const struct thread *thread = &warp.lanes[lane].thread;
        if (warp.lanes[lane].state != FIBER_WAITING || thread->wait.kind == WAIT_BARRIER)
            continue;
        if (!(thread->wait.group >> lane & 1))
            fault(thread, CUDA_ERROR_ILLEGAL_INSTRUCTION, thread->wait.line,
                  "its lane is not in the mask %#x", thread->wait.group);
        released |= release_lanes(run, &warp, &thread->wait);
    }
    return released;
}

static void release_barrier(struct run *run)
{
    const struct fiber *first = run->fibers;
    while (first->state == FIBER_DONE)
        first++;
    const struct wait *wait = &first->thread.wait;
    uint32_t present = 0, count = 0;
    for (uint32_t i = 0; i < run->fiber_count; i++) {
        const struct fiber *fiber = &run->fibers[i];
        if (fiber->state == FIBER_DONE)
            continue;
        if (!waits_as(fiber, wait))
            fault(&first->thread, CUDA_ERROR_LAUNCH_FAILED, wait->line,
                  "it waits for ever, as thread %u waits at PTX line %d", i,
                  fiber->thread.wait.line);
        present++;
        count += fiber->thread.wait.value;
    }
    for (uint32_t i = 0; i < run->fiber_count; i++) {
        struct fiber *fiber = &run->fibers[i];
        fiber->thread.answer = count;
        fiber->thread.unanimous = present;
        if (fiber->state == FIBER_WAITING)
            fiber->state = FIBER_READY;
    }
    run->block_synced = ++run->clock;
}

/* If no warp can go on, the threads are all at one barrier or they are stuck. */
void release_waiting_threads(struct run *run)
{
    bool released = false;
    for (uint32_t warp = 0; warp * WARP_SIZE < run->fiber_count; warp++)
        released |= release_warp(run, warp);
    if (!released)
        release_barrier(run);
}
