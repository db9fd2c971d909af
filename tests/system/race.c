/* A timer changes one element of what a loop reads, so two runs of one launch soon disagree. */
#include <signal.h>
#include <stddef.h>
#include <sys/time.h>

enum { N = 20000, TICKS = 200 };

static struct pair {
    int first, second;
} originals[N], copies[N];
static volatile sig_atomic_t ticks;

static void tick(int signal_number)
{
    (void)signal_number;
    originals[7].second = ++ticks;
}

static void copy(const struct pair *from, struct pair *to, int count)
{
#pragma omp parallel for
    for (int i = 0; i < count; i++)
        to[i] = from[i];
}

int main(void)
{
    copy(copies, copies + 1, 2);
    signal(SIGALRM, tick);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
    while (ticks < TICKS) {
#pragma omp parallel for
        for (int i = 0; i < N; i++)
            copies[i] = originals[i];
    }
    return 0;
}
