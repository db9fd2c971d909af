/* Streams that meet trouble: `job SCENE COUNT [SALT]`. These variables say which, and when:
 *
 *   AT=ITEM        the item at which it happens
 *   EXIT=PART      the source, the replica or the sink calls exit(3)
 *   DOOM=SIGNAL    that item raises it on any rank but 0; with 0 it sleeps there for good
 *   VICTIM=RANK    the sink sends SIGNAL (default 9) to that rank; with "all" it kills the job */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { LARGE = 1 << 20, MOST_RANKS = 8 };

static long number_in(const char *variable, long otherwise)
{
    const char *text = getenv(variable);
    return text ? strtol(text, NULL, 10) : otherwise;
}

static void maybe_exit(const char *part, long n)
{
    const char *wanted = getenv("EXIT");
    if (wanted && strcmp(wanted, part) == 0 && n >= number_in("AT", 0))
        exit(3);
}

/* A link's text is the process's id. Making one is atomic, and fails after the first time. */
static void sign_in(long rank)
{
    char name[32], id[32];
    snprintf(name, sizeof name, "rank.%ld", rank);
    snprintf(id, sizeof id, "%d", getpid());
    if (rank && getenv("VICTIM") && symlink(id, name) == 0)
        usleep(100);
}

static int strike(long rank)
{
    char name[32], id[32] = "";
    snprintf(name, sizeof name, "rank.%ld", rank);
    return readlink(name, id, sizeof id - 1) > 0 && unlink(name) == 0 &&
           kill((pid_t)strtol(id, NULL, 10), (int)number_in("SIGNAL", SIGKILL)) == 0;
}

static int strike_victim(void)
{
    const char *victim = getenv("VICTIM");
    if (!victim || strcmp(victim, "all") != 0)
        return strike(number_in("VICTIM", 0));
    for (long rank = 1; rank < MOST_RANKS; rank++)
        strike(rank);
    return raise(SIGKILL);
}

static unsigned long mix(unsigned long x, long rounds)
{
    while (rounds--)
        x = (x ^ x >> 29) * 0xbf58476d1ce4e5b9UL + 1;
    return x;
}

static void meet_fate(long n)
{
    long rank = number_in("OMPI_COMM_WORLD_RANK", 0), doom = number_in("DOOM", -1);
    sign_in(rank);
    maybe_exit("replica", n);
    while (rank && doom >= 0 && n == number_in("AT", 0))
        doom ? raise((int)doom) : pause();
}

/* Items of many sizes, through two stages, of which one skips some. */
static void work(long count, long salt)
{
    static unsigned char bytes[40000];
    int has_struck = 0;
#pragma yoke stream name(work) with(salt)
    for (long n = 0; n < count; n++) {
        maybe_exit("source", n);
        long size = 1 + (long)(mix(n, 2) % sizeof bytes);
        unsigned long sum;
#pragma yoke stage replicate name(fill) in(n, size)out(bytes[0 : size]) cost(size)
        {
            meet_fate(n);
            if (n % 11 == 10)
                continue;
            memset(bytes, (int)mix(n + salt, 3), size);
            usleep(500);
        }
#pragma yoke stage replicate name(sum) in(bytes[0 : size], n)out(sum)
        sum = mix(bytes[size - 1] + n, size / 8);
#pragma yoke stage name(print) in(n, sum)
        {
            maybe_exit("sink", n);
            printf("%ld %lx\n", n, sum);
            has_struck = has_struck || (n >= number_in("AT", count) && strike_victim());
        }
    }
}

/* The stage is cheap until item `heavy`. The sink first lets the source run as far as it can. */
static void large(long count, long heavy)
{
    static unsigned char block[LARGE];
    long total = 0;
#pragma yoke stream name(large) with(heavy)
    for (long n = 0; n < count; n++) {
        block[n % LARGE] = (unsigned char)n;
        int last;
#pragma yoke stage replicate name(peek) in(block, n)out(last)
        {
            last = block[n % LARGE];
            if (n >= heavy)
                usleep(20000);
        }
#pragma yoke stage name(add) in(last, n)
        total += last + usleep(n || count < 1000 ? 0 : 500000);
    }
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%ld\n", total);
    fprintf(stderr, "%ld MiB\n", usage.ru_maxrss >> 10);
}

static void on_gpu(long count)
{
#pragma yoke stream name(gpu)
    for (long n = 0; n < count; n++) {
        long values[300], sum;
#pragma yoke stage replicate name(anywhere) in(n)out(sum)
        sum = n * n;
#pragma yoke stage replicate name(kernel) in(sum)out(values) needs(gpu)
#pragma omp parallel for
        for (int i = 0; i < 300; i++)
            values[i] = sum * i;
#pragma yoke stage in(values)
        printf("%ld %ld\n", values[1], values[299]);
    }
}

/* What follows a stream must do without any rank that it has lost. */
static void again(long count)
{
    static long squares[5000];
    work(count, 0);
#pragma omp parallel for
    for (int i = 0; i < 5000; i++)
        squares[i] = (long)i * i;
    printf("%ld %ld\n", squares[70], squares[4999]);
    work(1, 0);
}

static void greedy(long terabytes)
{
    (void)terabytes;
#pragma yoke stream
    for (int n = 0; n < 1; n++)
#pragma yoke stage replicate name(greedy) needs(memory : terabytes << 40)
        usleep(1);
}

static void echo(void)
{
    char line[32];
#pragma yoke stream
    while (fgets(line, sizeof line, stdin)) {
        long twice;
#pragma yoke stage replicate in(line)out(twice)
        twice = 2 * strtol(line, NULL, 10);
#pragma yoke stage in(twice)
        dprintf(STDOUT_FILENO, "%ld\n", twice);
    }
}

int main(int argc, char **argv)
{
    const char *scene = argc > 2 ? argv[1] : "echo";
    long count = argc > 2 ? strtol(argv[2], NULL, 10) : 0,
         more = argc > 3 ? strtol(argv[3], NULL, 10) : 0;
    if (strcmp(scene, "work") == 0)
        work(count, more);
    else if (strcmp(scene, "large") == 0)
        large(count, more);
    else if (strcmp(scene, "gpu") == 0)
        on_gpu(count);
    else if (strcmp(scene, "greedy") == 0)
        greedy(count);
    else if (strcmp(scene, "again") == 0)
        again(count);
    else
        echo();
    return 0;
}
