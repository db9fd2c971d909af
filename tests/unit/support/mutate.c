#include "unit/support/mutate.h"

#include "unit/support/test.h"

static char *replaced(const char *text, int at, int cut, const char *insert, int length)
{
    char *result = NULL;
    assert_true(asprintf(&result, "%.*s%.*s%s", at, text, length, insert, text + at + cut) >= 0);
    return result;
}

static char *mutated_once(uint64_t *random, const char *text, const char *const *pieces)
{
    int length = (int)strlen(text), at = between(random, 0, length), count = 0;
    int stretch = between(random, 0, MIN(length - at, 12));
    while (pieces[count])
        count++;
    switch (between(random, 0, 7)) {
    case 0:
        return replaced(text, at, one_in(random, 3) ? length - at : stretch, "", 0);
    case 1:
        return replaced(text, between(random, 0, length), 0, text + at, stretch);
    case 2:
        return replaced(text, at, stretch > 0, &(char){(char)between(random, 1, 255)}, 1);
    default: {
        const char *piece = count ? pieces[between(random, 0, count - 1)] : "";
        return replaced(text, at, one_in(random, 3) ? stretch : 0, piece, (int)strlen(piece));
    }
    }
}

char *mutated(uint64_t *random, const char *text, const char *const *pieces)
{
    char *result = mutated_once(random, text, pieces);
    while (!one_in(random, 3)) {
        char *next = mutated_once(random, result, pieces);
        free(result);
        result = next;
    }
    return result;
}
