/* Writes 32-bit numbers in big-endian order, to a file that no other thread uses. */
#ifndef YOKE_APPS_COMMON_BIG_ENDIAN_H
#define YOKE_APPS_COMMON_BIG_ENDIAN_H

#include <endian.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static inline void put_word(FILE *file, uint32_t word)
{
    word = htobe32(word);
    fwrite_unlocked(&word, sizeof word, 1, file);
}

static inline void put_single(FILE *file, float value)
{
    uint32_t word;
    memcpy(&word, &value, sizeof word);
    put_word(file, word);
}

#endif
