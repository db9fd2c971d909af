/* Valid C that breaks the rules of streams. Each "error:" comment is part of the message that the
 * line after it must get, and no other line may get one. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct named {
    int id;
    struct {
        char *text;
    } labels[2];
};

static int level = 3, calls, current;
int unseen(void *);

static int leveled(int n)
{
    return n * level;
}

static int ticket(void)
{
    static int next;
    return next++;
}

static void announce(int n)
{
    printf("%d\n", n);
}

static int peek(void)
{
    return current;
}

void carried_state(void)
{
    int total = 0, most = 0, last = 0, hidden = 0;
#pragma yoke stream
    for (int n = 0; n < 9; n++) {
#pragma yoke stage replicate in(n, total)out(total, last)
        {
            /* error: 'total' carries state from item to item */
            total += n;
            /* error: 'most' carries state from item to item */
            most = n > most ? n : most;
            if (n % 2)
                /* error: 'last' carries state from item to item */
                last = n;
            /* error: 'next' (through 'ticket') carries state from item to item */
            ticket();
            /* error: the state of rand carries state from item to item */
            srand(n);
            /* error: 'calls' is a mutable global that this stage changes */
            calls++;
            /* error: 'hidden', which is not listed in the stream's 'with' */
            unseen(&hidden);
        }
    }
}

void unlisted(int limit)
{
#pragma yoke stream with(limit)
    for (int n = 0; n < 9; n++) {
        int r;
#pragma yoke stage replicate out(r)
        {
            /* error: 'level' (through 'leveled') is a mutable global that is not in 'with' */
            r = leveled(1);
            /* error: 'n', which is not listed in its 'in' */
            r += n;
            /* error: writes to standard output (through 'announce') */
            announce(r);
        }
#pragma yoke stage
        /* error: 'limit' is in 'with', so it must not change */
        limit += r;
    }
}

void pointers(struct named *all, char *text)
{
#pragma yoke stream
    for (int n = 0; n < 9; n++) {
        struct named one = all[n];
        /* error: 'one.labels[0].text' is a pointer inside an item */
#pragma yoke stage replicate in(one)
        unseen(&one);
        /* error: 'text' is a pointer, which means nothing on another rank */
#pragma yoke stage replicate in(text)
        unseen(text);
        /* error: 'n' is neither an array nor a pointer */
#pragma yoke stage in(n[0 : 1])
        announce(n);
        /* error: 'missing' is not a variable that is declared here */
#pragma yoke stage in(missing)
        announce(0);
    }
}

int jumps(void)
{
#pragma yoke stream
    for (int n = 0; n < 9; n++) {
#pragma yoke stage replicate in(n)
        if (n == 1)
            /* error: 'break' leaves a stage */
            break;
#pragma yoke stage in(n)
        if (n == 2)
            /* error: 'return' leaves a stage */
            return 1;
#pragma yoke stage in(n)
        if (n == 3)
            /* error: 'goto' leaves a stage */
            goto out;
    }
out:
    return 0;
}

void source_runs_ahead(FILE *in, char *buffer)
{
    int done = 0;
#pragma yoke stream
    while (!done && fgets(buffer, 9, in)) {
        puts("next");
        current++;
#pragma yoke stage
        {
            /* error: this stage changes 'done', which the source uses */
            done = 1;
            /* error: the source changes 'buffer' on line */
            level = buffer[0];
            /* error: this stage changes standard output, which the source uses */
            putchar('.');
            /* error: the source changes 'current' (through 'peek') */
            calls = peek();
        }
    }
}

int results_get_lost(int *results)
{
    int last = 0;
#pragma yoke stream
    for (int n = 0; n < 9; n++) {
#pragma yoke stage in(n)
        announce(n);
        /* error: this stage changes its own copy of 'last' */
#pragma yoke stage replicate in(n)out(last)
        last = n;
#pragma yoke stage in(last)
        /* error: also uses standard output, and runs ahead of this one */
        printf("%d\n", results[0] = last);
    }
    return last;
}

static int (*const METHODS[])(int) = {leveled};

void hidden_routes(double *results)
{
    int latest, *alias = &latest;
#pragma yoke stream
    for (int n = 0; n < 9; n++) {
        latest = n;
#pragma yoke stage replicate in(n)
        {
            /* error: 'level' (through 'leveled') is a mutable global */
            METHODS[0](n);
            /* error: writes in 'results', which is not listed in its 'out' */
            results[n] = n;
        }
#pragma yoke stage
        /* error: the source changes 'latest' (through 'alias') */
        announce(*alias);
    }
}

void forgets_an_output(void)
{
#pragma yoke stream
    for (int n = 0; n < 9; n++) {
        int r = n;
        /* error: this stage changes 'r', which the stage on line */
#pragma yoke stage replicate in(r)
        r++;
#pragma yoke stage in(r)
        announce(r);
    }
}

void misplaced(void)
{
    /* error: '#pragma yoke stream' must stand before a for, while or do loop */
#pragma yoke stream
    announce(0);
    /* error: a stream needs from 1 to 31 stages */
#pragma yoke stream
    for (int n = 0; n < 9; n++)
        announce(n);
}
