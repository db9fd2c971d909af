/* Greets the client, and then serves its calls in order. */
#include "remote/worker/work.h"

#include "remote/wire/tls.h"
#include "remote/worker/worker.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

static struct channel client;
static CUresult deferred_error;

/* The driver frees all that the process held. */
static void end_unless(bool ok, int status)
{
    if (!ok)
        _exit(status);
}

void reply_send(struct reply reply, const void *bytes)
{
    end_unless(channel_write(&client, &reply, sizeof reply) &&
                   channel_write(&client, bytes, reply.bytes),
               EXIT_SUCCESS);
}

static void replies_flush(void)
{
    end_unless(channel_flush(&client), EXIT_SUCCESS);
}

CUresult take_deferred_error(void)
{
    CUresult error = deferred_error;
    deferred_error = CUDA_SUCCESS;
    return error;
}

static void find_secret(struct key *key)
{
    struct errand errand = {.kind = ERRAND_KEY};
    memcpy(errand.tenant, key->tenant, sizeof errand.tenant);
    errand_ask(&errand, key->secret, KEY_BYTES);
}

/* Returns the number of the client's GPU. */
static int greet(void)
{
    static struct {
        struct welcome welcome;
        struct gpu gpus[MOST_WELCOME_BYTES / sizeof(struct gpu) + 1];
    } packet;
    struct errand errand = {.kind = ERRAND_ADMISSION};
    char first = 0;
    int family = AF_UNSPEC;
    getsockopt(CLIENT_FILE, SOL_SOCKET, SO_DOMAIN, &family, &(socklen_t){sizeof family});
    recv(CLIENT_FILE, &first, 1, MSG_PEEK);
    end_unless((first != TLS_FIRST_BYTE || tls_accept(&client, find_secret)) &&
                   channel_read(&client, &errand.hello, sizeof errand.hello) &&
                   memcmp(errand.hello.magic, PROTOCOL_MAGIC, sizeof errand.hello.magic) == 0,
               EXIT_MALFORMED);
    size_t bytes = errand_ask(&errand, &packet, sizeof packet);
    end_unless(channel_write(&client, &packet, bytes) && channel_flush(&client) &&
                   !packet.welcome.refused && errand.hello.purpose == PURPOSE_WORK,
               EXIT_SUCCESS);
    if (family == AF_UNIX)
        end_unless(channel_offer_memory(&client), EXIT_SUCCESS);
    else
        tls_read_ahead(&client);
    return packet.gpus->number;
}

static CUresult open_context(int gpu)
{
    struct yoke_status status;
    CUdevice device;
    CUcontext context;
    if (!output_capture())
        return CUDA_ERROR_OPERATING_SYSTEM;
    if (!driver_load(&status)) {
        say("a worker has no GPU: %s", status.message);
        return CUDA_ERROR_DEVICE_UNAVAILABLE;
    }
    CUresult error = cuda.cuDeviceGet(&device, gpu);
    if (!error && !(error = cuda.cuDevicePrimaryCtxRetain(&context, device)))
        error = cuda.cuCtxSetCurrent(context);
    return error;
}

static CUresult dispatch(enum call call, const union request *request, struct exchange *exchange)
{
    switch (call) {
#define AS_CASE(name, ...)                                                                         \
    case CALL_##name:                                                                              \
        return serve_##name(&request->name, exchange);
        CALLS(AS_CASE)
    default:
        return CUDA_ERROR_NOT_SUPPORTED;
    }
}

/* `failure` is the answer to every call, if the context could not be made. */
static void serve_call(struct call_header header, CUresult failure)
{
    static _Alignas(16) char usual[MOST_NAME_BYTES + 1];
    end_unless(header.call < CALL_COUNT && header.bytes <= CALL_FORMS[header.call].most_bytes,
               EXIT_MALFORMED);
    const struct call_form *form = &CALL_FORMS[header.call];
    char *room = header.call == CALL_upload && !failure ? upload_room() : NULL, *large = NULL;
    if (!room)
        room = header.bytes < sizeof usual ? usual : (large = malloc((size_t)header.bytes + 1));
    end_unless(room, EXIT_FAILURE);
    union request request;
    end_unless(channel_read(&client, &request, form->request_bytes) &&
                   channel_read(&client, room, header.bytes),
               EXIT_SUCCESS);
    room[header.bytes] = '\0';
    struct exchange exchange = {.bytes = room, .count = header.bytes};
    exchange.answer.result = failure ? failure : dispatch(header.call, &request, &exchange);
    free(large);
    if (form->manner == ANSWERED) {
        reply_send(exchange.answer, exchange.answer_bytes);
        replies_flush();
    } else if (!deferred_error) {
        deferred_error = exchange.answer.result;
    }
}

/* A core dump would hold a tenant's data. Naps between polls need a fine timer. */
static void confine(void)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    prctl(PR_SET_TIMERSLACK, 1000);
    prctl(PR_SET_NAME, "yoke-worker");
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    fcntl(CLIENT_FILE, F_SETFD, FD_CLOEXEC);
    fcntl(CONTROL_FILE, F_SETFD, FD_CLOEXEC);
}

void work(void)
{
    confine();
    channel_open(&client, CLIENT_FILE);
    int gpu = greet();
    /* A client that only asks which GPUs there are costs no context. */
    struct call_header header;
    end_unless(channel_read(&client, &header, sizeof header), EXIT_SUCCESS);
    CUresult failure = open_context(gpu);
    client.stalled = turn_idle;
    do {
        serve_call(header, failure);
        turn_tend_if_due();
    } while (channel_read(&client, &header, sizeof header));
    _exit(EXIT_SUCCESS);
}
