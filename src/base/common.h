/* Small things that C lacks. */
#ifndef YOKE_BASE_COMMON_H
#define YOKE_BASE_COMMON_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/param.h> /* MIN and MAX */

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define EXPORT __attribute__((visibility("default")))

static inline bool same_text(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

static inline bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline bool ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), tail = strlen(suffix);
    return length >= tail && same_text(text + length - tail, suffix);
}

/* Whether `word` is in a list of words that single spaces separate. */
static inline bool is_one_of(const char *word, const char *words)
{
    size_t length = strlen(word);
    for (const char *at = words; length && (at = strstr(at, word)); at++)
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    return false;
}

static inline char *pointer_at(int64_t address)
{
    return (char *)address; // NOLINT(performance-no-int-to-ptr)
}

/* SplitMix64. */
static inline uint64_t next_random(uint64_t *state)
{
    uint64_t z = *state += 0x9e3779b97f4a7c15U;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31);
}

/* For names; it may be null. */
static inline uint64_t hash_text(const char *text)
{
    uint64_t hash = 0;
    for (; text && *text; text++) {
        hash ^= (unsigned char)*text;
        hash = next_random(&hash);
    }
    return hash;
}

#endif
