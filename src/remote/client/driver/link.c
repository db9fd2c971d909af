#include "remote/client/driver/link.h"

#include "base/clock.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { GATHERING_US = 200, COURTESY_US = 20 };

/* CUDA spins while it waits, if there are cores to spare. */
static const double LONG_SPIN_S = 3e-3;
enum { MANY_CORES = 8 };

void link_init(struct link *link)
{
    pthread_mutex_init(&link->lock, NULL);
    pthread_cond_init(&link->has_unsent, NULL);
}

static void lock(struct link *link)
{
    if (pthread_mutex_trylock(&link->lock) == 0)
        return;
    link->contenders++;
    pthread_mutex_lock(&link->lock);
    link->contenders--;
}

static CUresult unlock(struct link *link, CUresult result)
{
    pthread_mutex_unlock(&link->lock);
    return result;
}

static CUresult lose(struct link *link)
{
    say("lost the GPU server %s: it has stopped, or has ended this client; its log tells which",
        link->server);
    link->is_broken = true;
    return LINK_BROKEN;
}

static bool flush(struct link *link)
{
    link->is_unsent = false;
    return channel_flush(link->channel);
}

static void *send_stragglers(void *context)
{
    struct link *link = context;
    lock(link);
    while (link->has_sender) {
        if (!link->is_unsent || link->is_broken) {
            pthread_cond_wait(&link->has_unsent, &link->lock);
            continue;
        }
        pthread_mutex_unlock(&link->lock);
        usleep(GATHERING_US);
        lock(link);
        if (link->is_unsent && !link->is_broken && !flush(link))
            lose(link);
    }
    pthread_mutex_unlock(&link->lock);
    return NULL;
}

void link_open(struct link *link, struct channel *channel, const char *server)
{
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) == 0 && CPU_COUNT(&cores) >= MANY_CORES)
        channel->spin_s = LONG_SPIN_S;
    lock(link);
    link->channel = channel;
    link->server = server;
    link->is_broken = link->is_unsent = false;
    link->download_error = CUDA_SUCCESS;
    /* The program's signals are for its own threads. */
    sigset_t all, usual;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &usual);
    link->has_sender =
        !channel->rings && !pthread_create(&link->sender, NULL, send_stragglers, link);
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    pthread_mutex_unlock(&link->lock);
}

void link_close(struct link *link)
{
    lock(link);
    bool had_sender = link->has_sender;
    if (link->channel)
        channel_close(link->channel);
    free(link->channel);
    link->channel = NULL;
    link->has_sender = link->is_unsent = false;
    link->undelivered = 0;
    pthread_cond_signal(&link->has_unsent);
    pthread_mutex_unlock(&link->lock);
    if (had_sender)
        pthread_join(link->sender, NULL);
}

/* The first call of a burst leaves at once, so that the GPU starts. */
static bool send_soon(struct link *link)
{
    if (link->is_unsent)
        return true;
    if (!link->has_sender)
        return flush(link);
    double before_s = link->flushed_s;
    link->flushed_s = clock_seconds();
    if (link->flushed_s - before_s > 2e-6 * GATHERING_US)
        return flush(link);
    link->is_unsent = true;
    pthread_cond_signal(&link->has_unsent);
    return true;
}

static bool move_rows(struct link *link, const struct rows *rows, bool reading)
{
    for (uint64_t i = 0; i < rows->count; i++) {
        char *row = pointer_at((int64_t)(rows->address + i * rows->pitch));
        if (!(reading ? channel_read(link->channel, row, rows->width)
                      : channel_write(link->channel, row, rows->width)))
            return false;
    }
    return true;
}

static bool take_delivery(struct link *link, const struct reply *reply)
{
    if (reply->slot >= MOST_DOWNLOADS || !(link->undelivered >> reply->slot & 1))
        return false;
    const struct rows *to = &link->downloads[reply->slot];
    if (!link->download_error)
        link->download_error = reply->result;
    bool ok = reply->result ? !reply->bytes
                            : reply->bytes == to->width * to->count && move_rows(link, to, true);
    link->undelivered &= ~(UINT64_C(1) << reply->slot);
    return ok;
}

static bool take_output(struct link *link, const struct reply *reply)
{
    char text[MOST_OUTPUT_BYTES];
    if (reply->bytes > sizeof text || !channel_read(link->channel, text, reply->bytes))
        return false;
    fwrite(text, 1, reply->bytes, stdout);
    return true;
}

static bool take_answer(struct link *link, struct cargo *cargo)
{
    struct reply *reply = &cargo->answer;
    while (channel_read(link->channel, reply, sizeof *reply)) {
        if (reply->kind == REPLY_ANSWER)
            return reply->bytes <= cargo->room_bytes &&
                   channel_read(link->channel, cargo->room, reply->bytes);
        if (!(reply->kind == REPLY_DELIVERY
                  ? take_delivery(link, reply)
                  : reply->kind == REPLY_OUTPUT && take_output(link, reply)))
            break;
    }
    return false;
}

static CUresult call_locked(struct link *link, enum call call, const void *request,
                            struct cargo *cargo)
{
    const struct call_form *form = &CALL_FORMS[call];
    uint64_t bytes = cargo->sent.width * cargo->sent.count;
    if (!link->channel)
        return CUDA_ERROR_CONTEXT_IS_DESTROYED;
    if (link->is_broken)
        return LINK_BROKEN;
    if (bytes > form->most_bytes)
        return CUDA_ERROR_INVALID_VALUE;
    struct {
        struct call_header header;
        union request request;
    } head;
    head.header = (struct call_header){call, bytes};
    memcpy(&head.request, request, form->request_bytes);
    if (!channel_write(link->channel, &head, sizeof head.header + form->request_bytes) ||
        !move_rows(link, &cargo->sent, false))
        return lose(link);
    if (form->manner == POSTED)
        return send_soon(link) ? CUDA_SUCCESS : lose(link);
    link->flushed_s = 0;
    if (!flush(link) || !take_answer(link, cargo))
        return lose(link);
    CUresult result = cargo->answer.result;
    if (!result && (call == CALL_wait || call == CALL_collect)) {
        result = link->download_error;
        link->download_error = CUDA_SUCCESS;
    }
    return result;
}

CUresult link_call(struct link *link, enum call call, const void *request, struct cargo *cargo)
{
    lock(link);
    return unlock(link, call_locked(link, call, request, cargo ? cargo : &(struct cargo){0}));
}

static CUresult collect(struct link *link, uint64_t slots)
{
    CUresult error =
        call_locked(link, CALL_collect, &(struct collect_request){slots}, &(struct cargo){0});
    return error || !(link->undelivered & slots) ? error : lose(link);
}

CUresult link_download(struct link *link, struct rows to, struct rows from, uint32_t stream)
{
    lock(link);
    CUresult error = ~link->undelivered ? CUDA_SUCCESS : collect(link, UINT64_MAX);
    if (error)
        return unlock(link, error);
    struct download_request request = {from, stream, __builtin_ctzll(~link->undelivered)};
    if (!(error = call_locked(link, CALL_download, &request, &(struct cargo){0}))) {
        link->downloads[request.slot] = to;
        link->undelivered |= UINT64_C(1) << request.slot;
    }
    return unlock(link, error);
}

CUresult link_collect(struct link *link, uint64_t start, uint64_t bytes)
{
    if (!link->undelivered)
        return CUDA_SUCCESS;
    lock(link);
    uint64_t slots = 0;
    for (uint64_t rest = link->undelivered; rest; rest &= rest - 1) {
        const struct rows *to = &link->downloads[__builtin_ctzll(rest)];
        if (to->address < start + bytes && start < to->address + rows_span(to))
            slots |= rest & -rest;
    }
    return unlock(link, slots ? collect(link, slots) : CUDA_SUCCESS);
}

CUresult link_wait(struct link *link, enum wait_target target, uint32_t handle, bool only_asks)
{
    struct cargo cargo = {0};
    for (;;) {
        CUresult result =
            CALL(link, wait, &cargo, target, only_asks, handle, cargo.answer.values[0]);
        if (result != CUDA_ERROR_NOT_READY || only_asks)
            return result;
        /* A mutex is not fair. */
        if (link->contenders)
            usleep(COURTESY_US);
    }
}
