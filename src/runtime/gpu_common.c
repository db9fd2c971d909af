/* Brings a task's common data to a GPU: from a peer that has it, or else from the host. */
#include "base/clock.h"
#include "base/common.h"
#include "runtime/gpu.h"

#include <pthread.h>

/* Less is not worth waiting for. */
enum { LEAST_LENT_BYTES = 1 << 18 };

/* Over every GPU's loans. The first GPU to want a box holds it while the box goes up, so that the
 * others wait and take it from there: the host packs and sends it once. */
static pthread_mutex_t lending = PTHREAD_MUTEX_INITIALIZER;

void gpu_introduce(struct gpu *const *gpus, int count)
{
    for (int a = 0; a < count; a++)
        for (int b = 0; b < count; b++)
            if (gpus[a]->offer->backend == gpus[b]->offer->backend &&
                (gpus[a]->offer->info.peers >> gpus[b]->offer->index & 1))
                gpus[a]->peers[gpus[a]->peer_count++] = gpus[b];
}

static void withdraw_loan(struct gpu *gpu, int span)
{
    if (!gpu->loans[span].serial)
        return;
    pthread_mutex_lock(&lending);
    gpu->loans[span].serial = 0;
    pthread_mutex_unlock(&lending);
}

void gpu_release_common(struct gpu *gpu, struct task *task, uint64_t spans)
{
    for (int span = 0; span < YOKE_MAX_ARRAYS; span++) {
        if (spans >> span & 1) {
            withdraw_loan(gpu, span);
            gpu_release(gpu, &gpu->common[span]);
            task->mirror->windows[span] = (struct window){0};
        }
    }
}

static bool await_queue(struct gpu *gpu, int queue)
{
    return gpu->offer->backend->wait(gpu->device, queue, &(double){0}, &gpu->status);
}

/* One part is packed while the one before it goes up. */
static enum outcome upload(struct gpu *gpu, struct task *task, const struct move *move)
{
    struct gpu_place place = {gpu->common[move->span].handle, task->mirror->windows[move->span]};
    int64_t parts = ceiling_divide(box_bytes(&move->box), PIECE_BYTES), index = 0;
    enum outcome outcome = WORKED;
    for (struct box part; outcome == WORKED && box_part(&move->box, parts, index, &part); index++) {
        int queue = (int)(index % YOKE_QUEUES);
        if (index >= YOKE_QUEUES && !await_queue(gpu, queue))
            return FAULT;
        char *packed = gpu_reserve_staging(gpu, &gpu->slots[queue], (size_t)box_bytes(&part));
        double start_s = clock_seconds();
        if (packed)
            box_gather(&part, 0, packed);
        task->packing_s += clock_seconds() - start_s;
        outcome = !packed                                                   ? NO_ROOM
                  : gpu_copy_box(gpu, queue, place, &part, MOVE_IN, packed) ? WORKED
                                                                            : FAULT;
    }
    for (int queue = 0; queue < MIN(index, YOKE_QUEUES) && outcome != FAULT; queue++)
        outcome = await_queue(gpu, queue) ? outcome : FAULT;
    return outcome;
}

static const struct loan *find_loan(const struct gpu *gpu, const struct task *task,
                                    const struct move *move)
{
    for (int i = 0; i < gpu->peer_count; i++) {
        const struct loan *loan = &gpu->peers[i]->loans[move->span];
        if (loan->serial == task->serial && box_contains(&loan->box, &move->box))
            return loan;
    }
    return NULL;
}

/* If the copy fails, the fault may be the lender's. Going to the host instead tells which. */
static bool borrow(struct gpu *gpu, const struct loan *loan, const struct loan *own)
{
    struct yoke_peer_place from = loan->place;
    from.offset += (size_t)(own->box.address - loan->box.address);
    return gpu->offer->backend->copy_peer(gpu->device, 0, own->place.buffer, own->place.offset,
                                          &from, (size_t)own->box.width, &gpu->status) &&
           await_queue(gpu, 0);
}

static enum outcome fetch(struct gpu *gpu, struct task *task, const struct move *move)
{
    if (!gpu->peer_count || move->box.step_count || move->box.width < LEAST_LENT_BYTES)
        return upload(gpu, task, move);
    struct loan own = {task->serial,
                       move->box,
                       {gpu->device, gpu->common[move->span].handle,
                        (size_t)(move->box.address - task->mirror->windows[move->span].address)}};
    pthread_mutex_lock(&lending);
    const struct loan *loan = find_loan(gpu, task, move);
    enum outcome outcome = loan && borrow(gpu, loan, &own) ? WORKED : upload(gpu, task, move);
    if (outcome == WORKED)
        gpu->loans[move->span] = own;
    pthread_mutex_unlock(&lending);
    return outcome;
}

/* A span with something to fetch may have a new window, and so no longer hold what it lent. */
static bool reserve_windows(struct gpu *gpu, const struct task *task,
                            const struct footprint *footprint)
{
    for (int i = 0; i < footprint->count; i++) {
        int span = footprint->moves[i].span;
        withdraw_loan(gpu, span);
        if (!gpu_reserve(gpu, &gpu->common[span], (size_t)task->mirror->windows[span].bytes))
            return false;
    }
    return true;
}

enum outcome gpu_fetch_common(struct gpu *gpu, struct task *task, struct footprint *footprint)
{
    if (!shipment_admit(task->mirror, footprint))
        return UNFIT;
    enum outcome outcome = reserve_windows(gpu, task, footprint) ? WORKED : NO_ROOM;
    for (int i = 0; i < footprint->count && outcome == WORKED; i++)
        outcome = fetch(gpu, task, &footprint->moves[i]);
    task->bytes += outcome == WORKED ? shipment_bytes(footprint) : 0;
    return outcome;
}
