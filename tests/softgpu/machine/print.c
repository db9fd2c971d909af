/* A kernel's printf. Its arguments lie in a row, each aligned to its size. */
#include "base/common.h"
#include "machine/run.h"

#include <stdio.h>

enum { LONGEST_TEXT = 1024 };

struct printing {
    struct thread *thread;
    int line, count;
    uint64_t next; /* the address of the next argument */
};

static void read_bytes(const struct printing *printing, uint64_t address, char *bytes, int count)
{
    for (int i = 0; i < count; i++) {
        uint64_t at = address + i;
        const struct region *region =
            &printing->thread->block->regions[(at >> REGION_SHIFT) % REGION_COUNT];
        bytes[i] = *(at - region->address < region->bytes
                         ? region->host + (at - region->address)
                         : access_locate(printing->thread, SPACE_GENERIC, at, 1, ACCESS_READ,
                                         printing->line));
    }
}

static void read_text(const struct printing *printing, uint64_t address, char text[LONGEST_TEXT])
{
    for (int i = 0; i < LONGEST_TEXT; i++) {
        read_bytes(printing, address + i, &text[i], 1);
        if (!text[i])
            return;
    }
    text[LONGEST_TEXT - 1] = '\0';
}

static uint64_t next_argument(struct printing *printing, int bytes)
{
    uint64_t bits = 0, at = roundup(printing->next, (uint64_t)bytes);
    read_bytes(printing, at, (char *)&bits, bytes);
    printing->next = at + bytes;
    printing->count++;
    return bits;
}

static void convert(struct printing *printing, const char *form, char letter)
{
    bool is_long = strpbrk(form, "lz");
    char text[LONGEST_TEXT];
    double real;
    if (letter == '%') {
        putchar('%');
    } else if (letter == 's' && !is_long) {
        read_text(printing, next_argument(printing, 8), text);
        printf(form, text);
    } else if (strchr("eEfFgGaA", letter)) {
        memcpy(&real, &(uint64_t){next_argument(printing, 8)}, sizeof real);
        printf(form, real);
    } else if (letter == 'p' || (is_long && strchr("diouxX", letter))) {
        printf(form, next_argument(printing, 8));
    } else if (!is_long && strchr("cdiouxX", letter)) {
        printf(form, (int)next_argument(printing, 4));
    } else {
        fault(printing->thread, CUDA_ERROR_LAUNCH_FAILED, printing->line,
              "printf does not know '%s'", form);
    }
}

int print_formatted(struct thread *thread, uint64_t format, uint64_t arguments, int line)
{
    struct printing printing = {thread, line, 0, arguments};
    char text[LONGEST_TEXT], form[LONGEST_TEXT];
    read_text(&printing, format, text);
    for (const char *at = text; *at; at++) {
        size_t length = *at == '%' ? 1 + strspn(at + 1, "-+ #0123456789.hlz") : 0;
        if (!length || !at[length]) {
            putchar(*at);
            continue;
        }
        snprintf(form, sizeof form, "%.*s", (int)length + 1, at);
        convert(&printing, form, *(at += length));
    }
    return printing.count;
}
