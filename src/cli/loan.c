#include "cli/loan.h"

#include <fcntl.h>
#include <signal.h>
#include <stdalign.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* A descriptor, and one byte that tells which stream it is. */
struct parcel {
    struct msghdr message;
    struct iovec data;
    char byte;
    alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
};

static void prepare(struct parcel *parcel)
{
    *parcel = (struct parcel){.data = {&parcel->byte, 1},
                              .message = {.msg_iov = &parcel->data,
                                          .msg_iovlen = 1,
                                          .msg_control = parcel->control,
                                          .msg_controllen = sizeof parcel->control}};
}

/* A socket's path may have only about 100 bytes, so it goes through a descriptor of the folder. */
static int open_socket(const char *folder, bool listens)
{
    int place = open(folder, O_PATH | O_CLOEXEC),
        end = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/streams", place);
    bool ready =
        end >= 0 && (listens ? bind(end, (struct sockaddr *)&address, sizeof address) == 0 &&
                                   listen(end, 1) == 0
                             : connect(end, (struct sockaddr *)&address, sizeof address) == 0);
    if (place >= 0)
        close(place);
    if (!ready && end >= 0)
        close(end);
    return ready ? end : -1;
}

static bool send_stream(int taker, int stream)
{
    struct parcel parcel;
    prepare(&parcel);
    parcel.byte = (char)stream;
    struct cmsghdr *header = CMSG_FIRSTHDR(&parcel.message);
    *header = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(header), &stream, sizeof stream);
    return sendmsg(taker, &parcel.message, 0) == 1;
}

static _Noreturn void hand_over(int listener, bool with_input)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    int taker = accept(listener, NULL, NULL), stream = with_input ? STDIN_FILENO : STDOUT_FILENO;
    while (taker >= 0 && stream <= STDERR_FILENO && send_stream(taker, stream))
        stream++;
    _exit(0);
}

pid_t loan_offer(const char *folder, bool with_input)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            return -1;
    int listener = open_socket(folder, true);
    if (listener < 0)
        return -1;
    pid_t giver = fork();
    if (giver == 0)
        hand_over(listener, with_input);
    close(listener);
    return giver;
}

static bool take_stream(int giver)
{
    struct parcel parcel;
    prepare(&parcel);
    const struct cmsghdr *header =
        recvmsg(giver, &parcel.message, 0) == 1 ? CMSG_FIRSTHDR(&parcel.message) : NULL;
    if (!header)
        return false;
    int lent;
    memcpy(&lent, CMSG_DATA(header), sizeof lent);
    dup2(lent, parcel.byte);
    close(lent);
    return true;
}

void loan_take(const char *folder)
{
    int giver = open_socket(folder, false);
    if (giver < 0)
        return;
    while (take_stream(giver))
        ;
    close(giver);
}
