/* A program that lives and ends in the way that its first argument names, after a lifted loop. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { N = 3000, THREADS = 3 };

static char **arguments;
static volatile sig_atomic_t interrupted;

/* The sum of the squares below N is 8995500500. */
static long sum_of_squares(void)
{
    long sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (long i = 0; i < N; i++)
        sum += i * i;
    return sum;
}

static void print_sum(const char *who)
{
    printf("%s %ld\n", who, sum_of_squares());
    fflush(stdout);
}

static void say_goodbye(void)
{
    print_sum("handler");
}

static void exit_from_depth(int depth)
{
    if (depth > 0)
        exit_from_depth(depth - 1);
    else if (sum_of_squares())
        exit(3);
}

static void exits(void)
{
    exit_from_depth(5);
}

static void exits_at_once(void)
{
    _exit(4);
}

static void crashes(void)
{
    signal(SIGSEGV, SIG_DFL);
    raise(SIGSEGV);
}

static void spins(void)
{
    while (!interrupted)
        sum_of_squares();
    print_sum("interrupted");
}

static void linger(void)
{
    usleep(50000);
}

static void *exit_soon(void *unused)
{
    (void)unused;
    linger();
    exit(5);
}

static void exits_from_a_thread(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, exit_soon, NULL);
    spins();
}

static void note_interruption(int signal_number)
{
    interrupted = signal_number;
}

static void spins_until_interrupted(void)
{
    signal(SIGINT, note_interruption);
    print_sum("ready");
    spins();
}

static void echoes(void)
{
    for (char **argument = arguments + 2; *argument; argument++)
        printf("[%s]", *argument);
    for (int c; (c = getchar()) != EOF;)
        putchar(c);
}

static void starts_a_child(void)
{
    printf("child gave %d\n", WEXITSTATUS(system(arguments[2])));
    print_sum("after");
}

/* libgomp's own threads do not survive a fork, so the test gives this one thread. */
static void forks(void)
{
    if (fork() == 0) {
        print_sum("forked");
        exit(0);
    }
    wait(NULL);
    print_sum("after");
}

static void *add_up(void *total)
{
    for (int i = 0; i < 100; i++)
        *(long *)total += sum_of_squares();
    return NULL;
}

static void launches_from_threads(void)
{
    pthread_t threads[THREADS];
    long totals[THREADS] = {0};
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, add_up, &totals[i]);
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        printf("%ld\n", totals[i]);
    }
}

__attribute__((constructor)) static void greet(void)
{
    puts("constructor");
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*live)(void);
    } WAYS[] = {{"exit", exits},    {"_exit", exits_at_once},
                {"crash", crashes}, {"thread-exit", exits_from_a_thread},
                {"spin", spins},    {"catch", spins_until_interrupted},
                {"echo", echoes},   {"system", starts_a_child},
                {"fork", forks},    {"threads", launches_from_threads}};
    arguments = argv;
    /* Handlers registered before any driver's run after it has shut down. */
    if (argc > 1 && strstr(argv[1], "exit"))
        atexit(argv[1][0] == 'e' ? say_goodbye : linger);
    print_sum("main");
    for (size_t i = 0; argc > 1 && i < sizeof WAYS / sizeof *WAYS; i++)
        if (strcmp(argv[1], WAYS[i].name) == 0)
            WAYS[i].live();
    return 0;
}
