/* Prints the lines that hold a phrase with at most some typing errors:
 * `nearest PHRASE ERRORS <text`. Most lines are skipped, and small ones travel in batches. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_PHRASE = 255 };

/* The fewest edits that turn the phrase into some part of the line. */
static int edits_to_find(const char *phrase, const char *line, size_t length)
{
    int letters = (int)strlen(phrase), best = letters, edits[LONGEST_PHRASE + 1] = {0};
    for (int i = 0; i <= letters; i++)
        edits[i] = i;
    for (size_t at = 0; at < length; at++) {
        for (int i = 1, diagonal = 0; i <= letters; i++) {
            int replace = diagonal + (phrase[i - 1] != line[at]);
            int skip = 1 + (edits[i] < edits[i - 1] ? edits[i] : edits[i - 1]);
            diagonal = edits[i];
            edits[i] = replace < skip ? replace : skip;
        }
        best = edits[letters] < best ? edits[letters] : best;
    }
    return best;
}

int main(int argc, char **argv)
{
    if (argc != 3 || strlen(argv[1]) > LONGEST_PHRASE) {
        fprintf(stderr, "usage: nearest PHRASE ERRORS, with up to %d letters\n", LONGEST_PHRASE);
        return 2;
    }
    const char *phrase = argv[1];
    const long allowed = strtol(argv[2], NULL, 10);
    char *line = NULL;
    size_t capacity = 0;
    long length, found = 0;

#pragma yoke stream with(phrase[0 : strlen(phrase) + 1])
    for (long number = 1; (length = getline(&line, &capacity, stdin)) > 0; number++) {
        int edits;
#pragma yoke stage replicate name(search) in(line[0 : length])out(edits) cost(length)
        if ((edits = edits_to_find(phrase, line, length)) > allowed)
            continue;
#pragma yoke stage name(print) in(number, edits, line[0 : length])
        {
            printf("%ld: %d: %.*s", number, edits, (int)length, line);
            found++;
        }
    }
    free(line);
    printf("%ld lines\n", found);
    return 0;
}
