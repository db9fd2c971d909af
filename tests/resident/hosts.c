/* Every way in which a host can come by data that a loop has left elsewhere. Each case runs between
 * two launches, and must see what the first wrote and be seen by the second. */
#include "steps.h"

#include <assert.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LAST = CELLS - 1, LETTERS = 3000 };

static double *values;
static char text[LETTERS + 1];
static struct {
    int count;
    double cells[CELLS];
} board = {CELLS, {0}};
static double lone = 3;
static jmp_buf escape;

struct pair {
    double first, second;
};

union bits {
    double real;
    unsigned long whole;
};

static double total(void)
{
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < CELLS; i++)
        sum += (double)((long)values[i] % 1024);
    return sum;
}

static void spell(int shift)
{
#pragma omp parallel for
    for (int i = 0; i < LETTERS; i++)
        text[i] = (char)('a' + (i + shift) % 26);
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double from_list(int count, ...)
{
    va_list list;
    va_start(list, count);
    double value = va_arg(list, double *)[count];
    va_end(list);
    return value;
}

static double later(int at);

static double descend(int at) // NOLINT(misc-no-recursion)
{
    assert(at > 0 && strcmp(__func__, "descend") == 0);
    return at < 100 ? values[at] : values[at] + descend(at / 2);
}

static double through_a_copy(const double cells[CELLS])
{
    __typeof__(cells) copy = cells;
    return copy[LAST];
}

static double remembered(void)
{
    static int at;
    return values[at += 700];
}

static double counted_scale(void)
{
    static double factor = 1;
    factor /= 2;
    scale(values, CELLS, factor);
    return values[LAST] + factor;
}

static void *meddle(void *unused)
{
    values[LAST] += values[LAST / 2];
    counted_scale();
    return unused;
}

static void leave(void)
{
    scale(values, CELLS, 0.5);
    longjmp(escape, 1);
}

static void come_back(void)
{
    if (!setjmp(escape))
        leave();
}

static void expressions(int step)
{
    struct pair *pairs = (struct pair *)values, copy = pairs[CELLS / 2 - 1];
    pairs[step] = copy;
    scale(values, CELLS, 0.5);
    values[LAST - step]++;
    values[step + 9000] = total();
    values[step + 9100] += total();
    scale(values, CELLS, 0.5);
    printf("%a\n", values[(int)values[LAST] % CELLS] + total());
    scale(values, CELLS, 0.5);
    printf("%a %a %a\n", from_list(LAST, values), later(LAST), descend(LAST));
    scale(values, CELLS, 0.5);
    double sized[(int)values[LAST - 1] % 5 + 1];
    printf("%zu %lx\n", sizeof sized, ((union bits *)values)[LAST].whole);
    scale(values, CELLS, 0.5);
    printf("%a %a\n", remembered(), *(volatile double *)&values[LAST]);
    scale(values, CELLS, 0.5);
    printf("%a\n", through_a_copy(values));
    scale(values, CELLS, 0.5);
    printf("%a\n", counted_scale());
    struct pair listed = {.second = values[LAST], .first = step ? values[0] : values[LAST / 2]};
    printf("%a %a\n", listed.first, listed.second);
}

static void statements(int step)
{
    int i = 0;
    do
        values[i] += values[LAST - i];
    while (++i < 900 && values[i] >= 0);
    scale(values, CELLS, 0.5);
    for (i = LAST; i > 0; i -= 97) {
        if (i % 2)
            continue;
        if (i == LAST / 2 + step)
            break;
        switch ((int)values[i] % 3) {
        case 0:
            values[i - 1] = 7;
            break;
        default:
            goto found;
        }
    }
found:
    printf("%d\n", i);
    scale(values, CELLS, 0.5);
#pragma omp parallel
#pragma omp single
    values[LAST] += values[0];
}

/* The header, and a member that the loop takes by value, come from what an earlier loop wrote. */
static void arguments_of_loops(void)
{
    int *ints = (int *)calloc(CELLS, sizeof *ints);
#pragma omp parallel for
    for (int i = 0; i < CELLS; i++)
        ints[i] = CELLS - i % 50;
#pragma omp parallel for
    for (int i = 0; i < ints[LAST]; i++)
        board.cells[i] = values[i] + board.count;
#pragma omp parallel for
    for (size_t i = 0; i < sizeof board / sizeof(int); i++)
        ((unsigned char *)&board)[i] = 1;
#pragma omp parallel for
    for (int i = 0; i < CELLS; i++)
        values[i] += board.count % 1000 + ints[i];
    free(ints);
    board.count = CELLS;
}

/* yoke cannot tell that it reads only `source[0]`, which is a named number. */
static void add_first(const double *source, const unsigned char *zeros)
{
#pragma omp parallel for
    for (int i = 0; i < CELLS; i++)
        values[i] += source[zeros[i] % 16];
}

static void named_numbers(void)
{
    static unsigned char zeros[CELLS];
    for (int i = 0; i < 3; i++) {
        lone += 5;
        add_first(&lone, zeros);
    }
}

static void library(int step)
{
    spell(step);
    printf("%zu %s\n", strlen(text), text + LETTERS - 30);
    spell(step + 1);
    printf("%.9s %*s\n", text + LETTERS / 2, 9, text + LETTERS - 5);
    spell(step + 2);
    fwrite(text + 2000, 2, 10, stdout);
    snprintf(text + 2500, 20, "%d", step);
    memmove(values + 1, values + CELLS / 2, 800 * sizeof *values);
    scale(values, CELLS, 0.5);
    memset(values + LAST - 40, 0, 9 * sizeof *values);
    qsort(values + CELLS / 2, 3000, sizeof *values, ascending);
    scale(values, CELLS, 0.5);
    double *grown = realloc(values, (size_t)(CELLS + 5000 * (step + 1)) * sizeof *values);
    assert(grown);
    values = grown;
    for (int i = 0; i < 2; i++) {
        double *fresh = calloc(CELLS, sizeof *fresh);
        scale(fresh, CELLS, 2);
        values[i] += fresh[LAST];
        free(fresh);
    }
}

static void strangers(void)
{
    pthread_t thread;
    plain_bump(values, CELLS);
    scale(values, CELLS, 0.5);
    plain_call(scale, values);
    scale(values, CELLS, 0.5);
    pthread_create(&thread, NULL, meddle, NULL);
    pthread_join(thread, NULL);
    scale(values, CELLS, 0.5);
    come_back();
    scale(values, CELLS, 0.5);
    fflush(stdout);
    if (fork() == 0)
        _exit((int)values[LAST] % 100);
    int status;
    wait(&status);
    printf("%d\n", WEXITSTATUS(status));
}

static double later(int at)
{
    return values[at - 1];
}

static void show_at_exit(void)
{
    printf("%a\n", plain_sum(values, CELLS));
}

static void on_signal(int number)
{
    lone = values[LAST] + number;
}

int main(int argc, char **argv)
{
    (void)argv;
    values = calloc(CELLS, sizeof *values);
    atexit(show_at_exit);
    if (argc > 1)
        signal(SIGALRM, on_signal);
    for (int step = 0; step < 2; step++) {
        scale(values, CELLS, 0.5);
        expressions(step);
        scale(values, CELLS, 0.5);
        statements(step);
        scale(values, CELLS, 0.5);
        arguments_of_loops();
        named_numbers();
        library(step);
        scale(values, CELLS, 0.5);
        strangers();
        printf("%a\n", total());
    }
    scale(values, CELLS, 0.5);
    return 0;
}
