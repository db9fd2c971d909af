#include "cli/input.h"

#include <fcntl.h>
#include <signal.h>
#include <stdalign.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* One byte, with a descriptor attached. */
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
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/input", place);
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

static _Noreturn void hand_over(int listener)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    struct parcel parcel;
    prepare(&parcel);
    struct cmsghdr *header = CMSG_FIRSTHDR(&parcel.message);
    *header = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(header), &(int){STDIN_FILENO}, sizeof(int));
    int taker = accept(listener, NULL, NULL);
    _exit(taker < 0 || sendmsg(taker, &parcel.message, 0) != 1);
}

pid_t input_offer(const char *folder)
{
    int listener = fcntl(STDIN_FILENO, F_GETFD) < 0 ? -1 : open_socket(folder, true);
    if (listener < 0)
        return -1;
    pid_t giver = fork();
    if (giver == 0)
        hand_over(listener);
    close(listener);
    return giver;
}

void input_take(const char *folder)
{
    int giver = open_socket(folder, false), input;
    if (giver < 0)
        return;
    struct parcel parcel;
    prepare(&parcel);
    const struct cmsghdr *header =
        recvmsg(giver, &parcel.message, 0) == 1 ? CMSG_FIRSTHDR(&parcel.message) : NULL;
    if (header) {
        memcpy(&input, CMSG_DATA(header), sizeof input);
        dup2(input, STDIN_FILENO);
        close(input);
    }
    close(giver);
}
