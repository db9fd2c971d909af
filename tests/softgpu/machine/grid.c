/* Runs the blocks of a launch one after another, and a block's threads one after another from
 * wait to wait. Both orders are seeded. */
#include "base/clock.h"
#include "base/common.h"
#include "machine/run.h"

#include <fenv.h>
#include <stdlib.h>

static void trap(struct thread *thread, int line)
{
    fault(thread, CUDA_ERROR_LAUNCH_FAILED, line, "it ran into a trap");
}

static uint64_t nanoseconds(void)
{
    return (uint64_t)(1e9 * clock_seconds());
}

static const struct services SERVICES = {.locate = access_locate,
                                         .enter = access_enter,
                                         .frame = access_frame,
                                         .trap = trap,
                                         .compute = rounding_compute,
                                         .narrow = rounding_narrow,
                                         .nanoseconds = nanoseconds,
                                         .print = print_formatted};

static void split_index(uint64_t index, const uint32_t extents[3], uint32_t coordinates[3])
{
    for (int axis = 0; axis < 3; index /= extents[axis++])
        coordinates[axis] = index % extents[axis];
}

static void create_fibers(struct run *run)
{
    const uint32_t *extents = run->block.ntid;
    run->fiber_count = extents[0] * extents[1] * extents[2];
    run->fibers = must(calloc(run->fiber_count, sizeof *run->fibers));
    for (uint32_t i = 0; i < run->fiber_count; i++) {
        run->fibers[i].thread = (struct thread){.block = &run->block, .index = i};
        split_index(i, extents, run->fibers[i].thread.tid);
        uint32_t other = next_random(&run->random) % (i + 1);
        run->order[i] = run->order[other];
        run->order[other] = i;
    }
}

static void free_fibers(struct run *run)
{
    for (uint32_t i = 0; i < run->fiber_count; i++) {
        struct fiber *fiber = &run->fibers[i];
        for (int depth = 0; depth < fiber->frame_count; depth++)
            free(fiber->frames[depth].bytes);
        free(fiber->frames);
        free(fiber->local.bytes);
    }
    free(run->fibers);
}

/* Starts every thread, or resumes those that are ready. Returns how many ended. */
static uint32_t run_pass(struct run *run, bool resuming)
{
    uint32_t count = run->fiber_count, at = next_random(&run->random) % count, ended = 0;
    thread_entry *entry = run->grid->entry;
    for (uint32_t i = 0; i < count; i++, at = at + 1 == count ? 0 : at + 1) {
        struct fiber *fiber = &run->fibers[run->order[at]];
        if (!resuming)
            fiber->thread.local_bytes = 0;
        else if (fiber->state != FIBER_READY)
            continue;
        fiber->thread.resuming = resuming;
        fiber->state = entry(&fiber->thread) == WAITING ? FIBER_WAITING : FIBER_DONE;
        ended += fiber->state == FIBER_DONE;
    }
    return ended;
}

static void run_block(struct run *run, uint64_t index)
{
    split_index(index, run->block.nctaid, run->block.ctaid);
    run->block_started = run->block_synced = ++run->clock;
    for (uint32_t ended = run_pass(run, false); ended < run->fiber_count;
         ended += run_pass(run, true))
        release_waiting_threads(run);
}

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
    return b ? common_divisor(b, a % b) : a;
}

/* A stride with no factor in common with the count visits each block once. */
static void run_blocks(struct run *run)
{
    const uint32_t *extents = run->block.nctaid;
    uint64_t count = (uint64_t)extents[0] * extents[1] * extents[2];
    uint64_t index = next_random(&run->random) % count, stride = next_random(&run->random) % count;
    while (common_divisor(count, stride) != 1)
        stride++;
    for (uint64_t i = 0; i < count; i++, index = (index + stride) % count)
        run_block(run, index);
}

static void run_until_fault(struct run *run)
{
    if (!setjmp(run->escape))
        run_blocks(run);
}

CUresult grid_run(const struct grid *grid)
{
    struct run run = {.block = grid->block, .grid = grid, .random = grid->seed};
    run.block.services = SERVICES;
    create_fibers(&run);
    shared_create(&run);

    /* A GPU neither follows the caller's rounding mode nor raises the caller's flags. */
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    run_until_fault(&run);
    fesetenv(&callers);

    shared_free(&run);
    free_fibers(&run);
    return run.fault;
}
