/* What *watched* code calls. That is a second copy of the host's code, which announces each access
 * to memory, and so lets a launch leave its data on GPUs and ranks. Before any other code runs on
 * its thread, it *settles*: all data comes home, and all copies lapse.
 *
 * The compiler pastes this file as it does call.h. The names are weak, so that an object with no
 * lifted loop links without libyoke. A `place` is a line's number, a blank and a file's name. */
#ifndef YOKE_WATCH_H
#define YOKE_WATCH_H

/* Whether this process may have any device with a memory of its own. */
extern int yoke_may_watch __attribute__((weak));

/* Whether the calling function should go on in its watched copy. Only the first thread does. */
int yoke_start_watching(void) __attribute__((weak));

/* A function with static variables cannot have a second copy outside itself. Watched code calls the
 * first of these and then the function, which at once calls the second. */
void yoke_expect(void) __attribute__((weak));
int yoke_is_expected(void) __attribute__((weak));

/* The rest is for watched code alone. While this is 0, all data is at home and nowhere else. */
extern int yoke_resident __attribute__((weak));

/* These never read the memory, so too many bytes do no harm. */
void yoke_touch(const volatile void *address, unsigned long bytes, int writes, const char *place)
    __attribute__((weak));
void yoke_settle(const char *place, const char *cause) __attribute__((weak));

/* Each returns its argument, which libc is about to read, to use, or to free. */
void *yoke_touch_string(const void *string, const char *place) __attribute__((weak));
void *yoke_touch_stream(void *stream, const char *place) __attribute__((weak));
void *yoke_touch_block(void *block, const char *place) __attribute__((weak));

static __inline__ __attribute__((always_inline, unused)) void *
yoke_reach(const volatile void *address, unsigned long bytes, int writes, const char *place)
{
    if (__builtin_expect(yoke_resident, 0))
        yoke_touch(address, bytes, writes, place);
    return (void *)address;
}

/* The clean-up of a variable that holds the place where a function that started watching ends. It
 * is null if the caller is watched. */
static __inline__ __attribute__((unused)) void yoke_stop_watching(const char **place)
{
    if (*place)
        yoke_settle(*place, "the function returns to code that yoke does not watch");
}

/* A function, and its watched copy. */
struct yoke_twin {
    void *plain, *watched;
};

/* Those of one object file, which lists them as it is loaded and unlists them as it goes. */
struct yoke_twins {
    const struct yoke_twin *items;
    int count;
    struct yoke_twins *next;
};
void yoke_list_twins(struct yoke_twins *twins) __attribute__((weak));
void yoke_unlist_twins(struct yoke_twins *twins) __attribute__((weak));

/* What to call in place of a function: its watched copy or else, after settling, itself. */
void *yoke_callee(void *function, const char *place, const char *cause) __attribute__((weak));

/* Set while nothing is resident and no launch has been worth sharing for many calls. Any function
 * may then be called as it is. */
extern int yoke_is_idle __attribute__((weak));

#endif
