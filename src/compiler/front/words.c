#include "compiler/front/words.h"

#include <ctype.h>

bool is_word_character(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$' || c == '\\' || (c & 0x80);
}

bool is_yoke_pragma(const char *line)
{
    return starts_with(line, YOKE_PRAGMA) && !is_word_character(line[strlen(YOKE_PRAGMA)]);
}

const char *next_word(struct arena *arena, const char **text)
{
    const char *start = *text + strspn(*text, " \t\r");
    for (*text = start; is_word_character(**text);)
        ++*text;
    return arena_copy(arena, start, (size_t)(*text - start));
}

const char *past_token(const char *at, const char *end)
{
    char first = *at++;
    if (first == '"' || first == '\'') {
        while (at < end && *at != first && *at != '\n')
            at += *at == '\\' && at + 1 < end ? 2 : 1;
        return at + (at < end && *at == first);
    }
    bool is_number = isdigit((unsigned char)first); /* C23 lets quotes part its digits */
    while (at < end && is_word_character(first) &&
           (is_word_character(*at) || (is_number && *at == '\'')))
        at++;
    return at;
}

bool text_has_word(const char *text, const char *word)
{
    for (const char *at = text; *word && (at = strstr(at, word)); at++)
        if ((at == text || !is_word_character(at[-1])) && !is_word_character(at[strlen(word)]))
            return true;
    return false;
}

const char *trimmed(struct arena *arena, const char *begin, const char *end)
{
    while (begin < end && isspace((unsigned char)*begin))
        begin++;
    while (begin < end && isspace((unsigned char)end[-1]))
        end--;
    return arena_copy(arena, begin, (size_t)(end - begin));
}
