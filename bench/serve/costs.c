/* costs unix|tcp ROUNDS: times CUDA calls through a server, in turn with the bare transport. It
 * runs under `yoke remote`, and adds each round's figures to the series NAME.times. */
#include "base/clock.h"
#include "remote/gpu.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum { CALLS = 2000, BULK_BYTES = 64 << 20, MESSAGE_BYTES = 64 };

static char *bulk;

static void require(bool holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "costs: this failed: %s\n", what);
        exit(EXIT_FAILURE);
    }
}

static void add_to_series(const char *file, double figure)
{
    FILE *series = fopen(file, "a");
    require(series, file);
    fprintf(series, "%.4f\n", figure);
    require(fclose(series) == 0, file);
}

static bool receive(int line, void *bytes, size_t count)
{
    return recv(line, bytes, count, MSG_WAITALL) == (ssize_t)count;
}

/* A message's first byte says whether a bulk follows it. Each is answered. */
static void echo(int line)
{
    char message[MESSAGE_BYTES];
    while (receive(line, message, sizeof message) && (!*message || receive(line, bulk, BULK_BYTES)))
        send(line, message, sizeof message, 0);
    _exit(EXIT_SUCCESS);
}

static void pair_by_tcp(int pair[2])
{
    struct sockaddr_in place = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    struct sockaddr *any = (struct sockaddr *)&place;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    pair[0] = socket(AF_INET, SOCK_STREAM, 0);
    require(listener >= 0 && pair[0] >= 0 && !bind(listener, any, sizeof place) &&
                !listen(listener, 1) && !getsockname(listener, any, &(socklen_t){sizeof place}) &&
                !connect(pair[0], any, sizeof place) &&
                (pair[1] = accept(listener, NULL, NULL)) >= 0,
            "a loopback connection");
    for (int i = 0; i < 2; i++)
        setsockopt(pair[i], IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    close(listener);
}

/* Returns a connection to a child that echoes. */
static int start_echo(bool by_tcp)
{
    int pair[2] = {-1, -1};
    if (by_tcp)
        pair_by_tcp(pair);
    else
        require(socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0, "a pair of sockets");
    pid_t child = fork();
    close(pair[child ? 1 : 0]);
    if (!child)
        echo(pair[1]);
    return pair[0];
}

static double time_bare(int line, int count, bool with_bulk)
{
    char message[MESSAGE_BYTES] = {with_bulk};
    double start_s = clock_seconds();
    for (int i = 0; i < count; i++)
        require(send(line, message, sizeof message, 0) > 0 &&
                    (!with_bulk || send(line, bulk, BULK_BYTES, 0) == BULK_BYTES) &&
                    receive(line, message, sizeof message),
                "the bare transport");
    return (clock_seconds() - start_s) / count;
}

static void time_calls(CUdeviceptr counter)
{
    uint32_t counted;
    MUST(cuMemsetD32(counter, 0, 1));
    MUST(cuCtxSynchronize());
    double start_s = clock_seconds();
    for (int i = 0; i < CALLS; i++)
        MUST(launch_add(counter, 1, NULL));
    double launched_s = clock_seconds();
    MUST(cuMemcpyDtoH(&counted, counter, sizeof counted));
    double done_s = clock_seconds();
    for (int i = 0; i < CALLS; i++)
        MUST(cuCtxSynchronize());
    add_to_series("sync.times", 1e6 * (clock_seconds() - done_s) / CALLS);
    add_to_series("launch.times", 1e6 * (launched_s - start_s) / CALLS);
    add_to_series("kernel.times", 1e6 * (done_s - start_s) / CALLS);
    require(counted == CALLS, "the count of launches");
}

static void time_copies(CUdeviceptr device, char *back)
{
    bulk[BULK_BYTES - 1]++;
    double start_s = clock_seconds();
    MUST(cuMemcpyHtoD(device, bulk, BULK_BYTES));
    double sent_s = clock_seconds();
    MUST(cuMemcpyDtoH(back, device, BULK_BYTES));
    add_to_series("down.times", 1e-9 * BULK_BYTES / (clock_seconds() - sent_s));
    add_to_series("up.times", 1e-9 * BULK_BYTES / (sent_s - start_s));
    require(memcmp(bulk, back, BULK_BYTES) == 0, "the bytes that came back");
}

int main(int argc, char **argv)
{
    static char there[BULK_BYTES], back[BULK_BYTES];
    if (argc != 3)
        return 2;
    bulk = there;
    int line = start_echo(same_text(argv[1], "tcp"));
    for (int i = 0; i < BULK_BYTES; i++)
        there[i] = back[i] = (char)(i % 251);
    gpu_open();
    CUdeviceptr counter = gpu_allocate(4), device = gpu_allocate(BULK_BYTES);
    for (long round = strtol(argv[2], NULL, 10); round > 0; round--) {
        add_to_series("trip.times", 1e6 * time_bare(line, CALLS, false));
        time_calls(counter);
        add_to_series("trip-control.times", 1e6 * time_bare(line, CALLS, false));
        add_to_series("rate.times", 1e-9 * BULK_BYTES / time_bare(line, 1, true));
        time_copies(device, back);
        add_to_series("rate-control.times", 1e-9 * BULK_BYTES / time_bare(line, 1, true));
    }
    return EXIT_SUCCESS;
}
