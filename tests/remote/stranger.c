/* A peer that does not keep to the protocol: stranger PART ADDRESS COUNT [KEY-FILE]. It exits with
 * 1 if the server does not treat it as it should. */
#include "base/clock.h"
#include "remote/wire/dial.h"

#include <cuda.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

static struct address address;
static struct key key;
static struct channel channel;
static uint64_t random_state = 1;

static void expect(bool holds, const char *what)
{
    if (!holds) {
        say("stranger: %s", what);
        exit(EXIT_FAILURE);
    }
}

static uint64_t below(uint64_t limit)
{
    return next_random(&random_state) % limit;
}

static int connected(void)
{
    struct yoke_status status;
    int line = dial_socket(&address, &status);
    expect(line >= 0, status.message);
    return line;
}

static void expect_hang_up(int line)
{
    expect(poll(&(struct pollfd){line, POLLRDHUP, 0}, 1, 3000 * GREETING_S) == 1,
           "the server has not hung up");
}

static void keep_silent(int count)
{
    int *lines = calloc(count, sizeof *lines);
    for (int i = 0; i < count; i++)
        lines[i] = connected();
    /* One starts a handshake, so that it has a worker. */
    expect(write(lines[count - 1], "\x16", 1) == 1, "it cannot write");
    puts("silent");
    fflush(stdout);
    for (int i = 0; i < count; i++)
        expect_hang_up(lines[i]);
    free(lines);
}

static void talk_nonsense(int count)
{
    for (int i = 0; i < count; i++) {
        unsigned char bytes[600];
        for (size_t at = 0; at < sizeof bytes; at++)
            bytes[at] = below(256);
        if (i % 3 == 1)
            memcpy(bytes, PROTOCOL_MAGIC, sizeof PROTOCOL_MAGIC);
        if (i % 3 == 2)
            memcpy(bytes, "\x16\x03\x01\x00\x80\x01\x00\x00\x7c", 10);
        int line = connected();
        expect(write(line, bytes, sizeof bytes) == sizeof bytes, "it cannot write");
        expect_hang_up(line);
        close(line);
    }
}

static struct reply call(enum call call, const void *request, const void *bytes, uint32_t count)
{
    static char room[MOST_PIECE_BYTES];
    struct reply reply = {0};
    expect(
        channel_write(&channel, &(struct call_header){call, count}, sizeof(struct call_header)) &&
            channel_write(&channel, request, CALL_FORMS[call].request_bytes) &&
            channel_write(&channel, bytes, count) && channel_flush(&channel),
        "the worker takes no more");
    while (CALL_FORMS[call].manner == ANSWERED) {
        expect(channel_read(&channel, &reply, sizeof reply) && reply.bytes <= sizeof room &&
                   channel_read(&channel, room, reply.bytes),
               "the worker does not answer");
        if (reply.kind == REPLY_ANSWER)
            break;
    }
    return reply;
}

static void join(void)
{
    struct yoke_status status;
    void *gpus = dial(&channel, &address, &key, PURPOSE_WORK, LEAST_LOADED, &(size_t){0}, &status);
    expect(gpus, status.message);
    channel.deadline_s = clock_seconds() + 60;
    free(gpus);
}

/* Most numbers are near to valid ones, so that calls get past their first check. */
static void send_random_call(uint64_t memory)
{
    static const uint32_t ODD[] = {64, 4096, 4097, MOST_HANDLES, INT32_MAX, UINT32_MAX};
    static char bytes[MOST_BLAS_ARGUMENTS * sizeof(struct blas_argument)] = "k";
    uint32_t words[sizeof(union request) / sizeof(uint32_t)];
    enum call kind = below(CALL_COUNT);
    for (int i = 0; i < COUNT(words); i++)
        words[i] = below(8) == 0 && (kind != CALL_launch || i < 2) ? ODD[below(COUNT(ODD))]
                   : i % 2 && below(2)                             ? 0
                                                                   : below(7);
    if (kind == CALL_launch)
        words[0] = below(2) ? 4 : words[0];
    else if (CALL_FORMS[kind].request_bytes > sizeof(struct rows) || below(50) == 0)
        memcpy(words, &(uint64_t){memory + below(2) * below(5000)}, sizeof memory);
    uint32_t count = below(2) ? below(9) : 16 * below(MOST_BLAS_ARGUMENTS);
    call(kind, words, bytes, MIN(count, CALL_FORMS[kind].most_bytes));
}

static void fuzz(int count)
{
    static const char PTX[] = ".version 7.0\n.target sm_75\n.address_size 64\n"
                              ".visible .entry k() { ret; }";
    for (int session = 0; session < count; session++) {
        join();
        uint64_t memory = call(CALL_allocate, &(struct allocate_request){4096}, NULL, 0).values[0];
        call(CALL_stream_create, &(struct stream_create_request){1, 0, 0}, NULL, 0);
        call(CALL_event_create, &(struct event_create_request){2, 0}, NULL, 0);
        call(CALL_module, &(struct module_request){3}, PTX, sizeof PTX);
        expect(!call(CALL_function, &(struct function_request){4, 3}, "k", 1).result,
               "a good call fails");
        for (int i = 0; i < 400; i++)
            send_random_call(memory);
        enum call kind = below(CALL_COUNT);
        struct call_header bad = {session % 2 ? kind : CALL_COUNT + below(1000),
                                  CALL_FORMS[kind].most_bytes + 1};
        channel_write(&channel, &bad, sizeof bad);
        channel_flush(&channel);
        expect_hang_up(channel.socket);
        channel_close(&channel);
    }
}

/* It names the address and the handles that another client has, which on the software GPU are the
 * same for every client. */
static void pry(void)
{
    join();
    uint64_t memory = call(CALL_allocate, &(struct allocate_request){4}, NULL, 0).values[0];
    call(CALL_release, &(struct release_request){memory}, NULL, 0);
    expect(call(CALL_release, &(struct release_request){memory}, NULL, 0).result ==
               CUDA_ERROR_INVALID_VALUE,
           "it has freed memory that is not its own");
    call(CALL_download, &(struct download_request){{memory, 4, 4, 1}, 0, 0}, NULL, 0);
    struct reply reply;
    struct call_header header = {CALL_collect, 0};
    channel_write(&channel, &header, sizeof header);
    channel_write(&channel, &(struct collect_request){1}, sizeof(struct collect_request));
    expect(channel_flush(&channel) && channel_read(&channel, &reply, sizeof reply) &&
               reply.result == CUDA_ERROR_INVALID_VALUE && !reply.bytes &&
               channel_read(&channel, &reply, sizeof reply),
           "it has read memory that is not its own");
    expect(call(CALL_global, &(struct global_request){1}, "counter", 7).result ==
               CUDA_ERROR_INVALID_HANDLE,
           "it has used a module that is not its own");
    channel_close(&channel);
}

int main(int argc, char **argv)
{
    struct yoke_status status = {"it needs a part, an address and a count"};
    expect(argc > 3 && address_read(&address, argv[2], &status) &&
               (argc < 5 || key_file_read(&key, argv[4], NULL, &status)),
           status.message);
    int count = (int)strtol(argv[3], NULL, 10);
    if (same_text(argv[1], "silent"))
        keep_silent(count);
    else if (same_text(argv[1], "nonsense"))
        talk_nonsense(count);
    else if (same_text(argv[1], "fuzz"))
        fuzz(count);
    else
        pry();
    return EXIT_SUCCESS;
}
