#include "remote/wire/channel.h"

#include "base/clock.h"
#include "base/common.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

static const double SPIN_S = 50e-6, LONGEST_SLEEP_S = 0.2;
static const size_t SHARED_BYTES = 2 * sizeof(struct ring);
enum { BROKEN = -1, SILENCE_S = 8, MOST_BACKOFF = 127 };

void channel_open(struct channel *channel, int socket)
{
    *channel = (struct channel){.socket = socket, .spin_s = SPIN_S};
    fcntl(socket, F_SETFL, O_NONBLOCK);
}

void channel_close(struct channel *channel)
{
    SSL_free(channel->tls);
    if (channel->rings)
        munmap(channel->rings, SHARED_BYTES);
    close(channel->socket);
}

void channel_disown(struct channel *channel)
{
    close(channel->socket);
    channel->socket = -1;
}

void socket_tune(int socket)
{
    const int yes = 1, idle_s = SILENCE_S / 2, interval_s = 1, probes = SILENCE_S / 2;
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
    setsockopt(socket, SOL_SOCKET, SO_KEEPALIVE, &yes, sizeof yes);
    setsockopt(socket, IPPROTO_TCP, TCP_KEEPIDLE, &idle_s, sizeof idle_s);
    setsockopt(socket, IPPROTO_TCP, TCP_KEEPINTVL, &interval_s, sizeof interval_s);
    setsockopt(socket, IPPROTO_TCP, TCP_KEEPCNT, &probes, sizeof probes);
}

/* Keep-alive covers only a connection with nothing to send. TCP_USER_TIMEOUT would cover the
 * rest, but it also ends one whose live peer is slow to read, as behind a long kernel. */
static bool peer_is_gone(int socket)
{
    struct pollfd watch = {socket, POLLRDHUP, 0};
    struct tcp_info tcp;
    socklen_t bytes = sizeof tcp;
    if (poll(&watch, 1, 0) > 0)
        return true;
    return getsockopt(socket, IPPROTO_TCP, TCP_INFO, &tcp, &bytes) == 0 &&
           tcp.tcpi_last_ack_recv > 1000 * SILENCE_S &&
           (tcp.tcpi_retransmits > 2 || tcp.tcpi_probes > 2);
}

static bool is_ready(struct channel *channel, bool reading, double sleep_s)
{
    if (!channel->rings) {
        struct pollfd watch = {channel->socket, reading ? POLLIN : POLLOUT, 0};
        return ppoll(&watch, 1, &(struct timespec){.tv_nsec = (long)(1e9 * sleep_s)}, NULL) > 0;
    }
    const struct ring_end *end = reading ? &channel->in : &channel->out;
    if (sleep_s > 0)
        ring_sleep(end, sleep_s);
    return ring_has_changed(end);
}

/* A spin is in vain while the peer is slow, and holds it up if they share a core. So each one that
 * fails makes the next rarer. */
static bool spin(struct channel *channel, bool reading, double start_s, double most_s)
{
    if (channel->waits_before_spin) {
        channel->waits_before_spin--;
        return false;
    }
    while (!is_ready(channel, reading, 0)) {
        double spun_s = clock_seconds() - start_s;
        if (spun_s > channel->spin_s)
            channel->waits_before_spin = channel->backoff =
                MIN(2 * channel->backoff + 1, MOST_BACKOFF);
        if (spun_s > MIN(channel->spin_s, most_s))
            return false;
    }
    channel->backoff = 0;
    return true;
}

bool channel_wait(struct channel *channel, bool reading)
{
    double sleep_s = channel->stalled ? channel->stalled() : LONGEST_SLEEP_S;
    double start_s = clock_seconds();
    if (channel->deadline_s > 0 && start_s > channel->deadline_s)
        return false;
    if (sleep_s <= 0 || spin(channel, reading, start_s, sleep_s))
        return true;
    double rest_s = MIN(start_s + sleep_s - clock_seconds(), LONGEST_SLEEP_S);
    if (is_ready(channel, reading, MAX(rest_s, 0)) || sleep_s < LONGEST_SLEEP_S)
        return true;
    /* What a peer wrote just before it went is still to be read. */
    return !peer_is_gone(channel->socket) || (reading && is_ready(channel, true, 0));
}

/* These return how many bytes moved without waiting, or BROKEN. */

static ssize_t socket_outcome(ssize_t moved)
{
    return moved > 0 ? moved : moved < 0 && (errno == EAGAIN || errno == EINTR) ? 0 : BROKEN;
}

static ssize_t move_by_tls(struct channel *channel, void *in, const void *out, size_t count)
{
    size_t moved = 0;
    ERR_clear_error();
    int done = in ? SSL_read_ex(channel->tls, in, count, &moved)
                  : SSL_write_ex(channel->tls, out, count, &moved);
    bool ok = done || SSL_get_error(channel->tls, done) ==
                          (in ? SSL_ERROR_WANT_READ : SSL_ERROR_WANT_WRITE);
    return ok ? (ssize_t)moved : BROKEN;
}

static ssize_t get_some(struct channel *channel, void *bytes, size_t count)
{
    if (channel->rings)
        return (ssize_t)ring_get(&channel->in, bytes, count);
    return channel->tls ? move_by_tls(channel, bytes, NULL, count)
                        : socket_outcome(recv(channel->socket, bytes, count, 0));
}

static ssize_t put_some(struct channel *channel, const void *bytes, size_t count)
{
    if (channel->rings)
        return (ssize_t)ring_put(&channel->out, bytes, count);
    return channel->tls ? move_by_tls(channel, NULL, bytes, count)
                        : socket_outcome(send(channel->socket, bytes, count, MSG_NOSIGNAL));
}

bool channel_read(struct channel *channel, void *bytes, size_t count)
{
    for (size_t done = 0; done < count;) {
        ssize_t moved = get_some(channel, (char *)bytes + done, count - done);
        if (moved == BROKEN || (!moved && !channel_wait(channel, true)))
            return false;
        done += moved;
    }
    return true;
}

static bool put_all(struct channel *channel, const char *bytes, size_t count)
{
    for (size_t done = 0; done < count;) {
        ssize_t moved = put_some(channel, bytes + done, count - done);
        if (moved == BROKEN || (!moved && !channel_wait(channel, false)))
            return false;
        done += moved;
    }
    return true;
}

static bool put_held(struct channel *channel)
{
    size_t held = channel->held;
    channel->held = 0;
    return put_all(channel, channel->outgoing, held);
}

bool channel_write(struct channel *channel, const void *bytes, size_t count)
{
    if (channel->rings || !count)
        return put_all(channel, bytes, count);
    if (count > sizeof channel->outgoing - channel->held && !put_held(channel))
        return false;
    if (count > sizeof channel->outgoing)
        return put_all(channel, bytes, count);
    memcpy(channel->outgoing + channel->held, bytes, count);
    channel->held += count;
    return true;
}

static bool flush_records(struct channel *channel)
{
    for (;;) {
        BIO *records = SSL_get_wbio(channel->tls);
        bool done = BIO_flush(records) > 0, may_retry = BIO_should_retry(records);
        if (done || !may_retry || !channel_wait(channel, false))
            return done;
    }
}

bool channel_flush(struct channel *channel)
{
    if (!channel->rings)
        return put_held(channel) && (!channel->tls || flush_records(channel));
    ring_show(&channel->out);
    return true;
}

static bool map_rings(struct channel *channel, int memory, bool is_worker)
{
    struct ring *rings = mmap(NULL, SHARED_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0);
    if (rings == MAP_FAILED)
        return false;
    madvise(rings, SHARED_BYTES, MADV_DONTFORK);
    SSL_free(channel->tls);
    channel->tls = NULL;
    channel->rings = rings;
    channel->in = (struct ring_end){.ring = &rings[is_worker]};
    channel->out = (struct ring_end){.ring = &rings[!is_worker], .writes = true};
    return true;
}

/* A message of one byte that carries a descriptor. */
struct parcel {
    struct msghdr message;
    struct iovec part;
    char byte;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
};

static struct cmsghdr *parcel_make(struct parcel *parcel)
{
    *parcel = (struct parcel){.message = {.msg_iov = &parcel->part,
                                          .msg_iovlen = 1,
                                          .msg_control = parcel->control,
                                          .msg_controllen = sizeof parcel->control},
                              .part = {&parcel->byte, 1}};
    return (struct cmsghdr *)parcel->control;
}

/* Sealed, so that a client cannot shrink it under the worker. */
bool channel_offer_memory(struct channel *channel)
{
    int memory = memfd_create("yoke-rings", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    struct parcel parcel;
    struct cmsghdr *rights = parcel_make(&parcel);
    *rights = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(sizeof memory), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(rights), &memory, sizeof memory);
    bool ok = memory >= 0 && ftruncate(memory, (off_t)SHARED_BYTES) == 0 &&
              fcntl(memory, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0 &&
              sendmsg(channel->socket, &parcel.message, MSG_NOSIGNAL) == 1 &&
              map_rings(channel, memory, true);
    if (memory >= 0)
        close(memory);
    return ok;
}

bool channel_accept_memory(struct channel *channel)
{
    struct parcel parcel;
    struct cmsghdr *rights = parcel_make(&parcel);
    ssize_t got;
    while (!(got = socket_outcome(recvmsg(channel->socket, &parcel.message, MSG_CMSG_CLOEXEC))))
        if (!channel_wait(channel, true))
            return false;
    int memory;
    if (got == BROKEN || rights->cmsg_type != SCM_RIGHTS ||
        rights->cmsg_len != CMSG_LEN(sizeof memory))
        return false;
    memcpy(&memory, CMSG_DATA(rights), sizeof memory);
    struct stat file;
    bool ok = fstat(memory, &file) == 0 && (size_t)file.st_size == SHARED_BYTES &&
              map_rings(channel, memory, false);
    close(memory);
    return ok;
}
