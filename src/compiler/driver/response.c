#include "compiler/driver/response.h"

#include "base/files.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char BLANKS[] = " \t\n\v\f\r";

/* Unlike a shell's, a backslash escapes inside single quotes too, and a quote need not close.
 * Copies one word to `*out`, moves that past it, and returns the rest of the text. */
static const char *read_word(const char *in, char **out)
{
    for (char quote = 0; *in && (quote || !strchr(BLANKS, *in)); in++) {
        if (*in == '\\') {
            if (in[1])
                *(*out)++ = *++in;
        } else if (*in == quote) {
            quote = 0;
        } else if (!quote && (*in == '\'' || *in == '"')) {
            quote = *in;
        } else {
            *(*out)++ = *in;
        }
    }
    *(*out)++ = '\0';
    return in;
}

word_list response_split(struct arena *arena, const char *text)
{
    word_list words = {0};
    char *out = arena_allocate(arena, strlen(text) + 1);
    while (*(text += strspn(text, BLANKS))) {
        PUSH(arena, words, out);
        text = read_word(text, &out);
    }
    return words;
}

const char *response_join(struct arena *arena, const char *const *words, int count)
{
    size_t bytes = 1;
    for (int i = 0; i < count; i++)
        bytes += 2 * strlen(words[i]) + strlen("\"\"\n");
    char *text = arena_allocate(arena, bytes), *out = text;
    for (int i = 0; i < count; i++) {
        *out++ = '"';
        for (const char *in = words[i]; *in; in++) {
            if (*in == '"' || *in == '\\')
                *out++ = '\\';
            *out++ = *in;
        }
        out = stpcpy(out, "\"\n");
    }
    return text;
}

static char *read_response(const char *word)
{
    struct stat about;
    return word[0] == '@' && stat(word + 1, &about) == 0 && S_ISREG(about.st_mode)
               ? file_read(word + 1, NULL)
               : NULL;
}

static bool expand(struct arena *arena, word_list words, word_list *expanded, int *files,
                   struct yoke_status *status)
{
    for (int i = 0; i < words.count; i++) {
        char *text = read_response(words.items[i]);
        if (!text) {
            PUSH(arena, *expanded, words.items[i]);
            continue;
        }
        word_list inner = response_split(arena, text);
        free(text);
        if (++*files > MAX_RESPONSE_FILES)
            return status_fail(status,
                               "'%.100s' is past the limit of %d @files; does one name itself?",
                               words.items[i], MAX_RESPONSE_FILES);
        if (!expand(arena, inner, expanded, files, status))
            return false;
    }
    return true;
}

bool response_expand(struct arena *arena, int count, char **words, word_list *expanded,
                     struct yoke_status *status)
{
    return expand(arena, (word_list){words, count}, expanded, &(int){0}, status);
}
