#include "topology/read/text.h"

#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_MEGABYTES = 256 };

static bool from_utf16(struct arena *arena, const char **bytes, size_t *count)
{
    size_t capacity = 2 * *count, room = capacity;
    char *in = (char *)*bytes, *start = arena_allocate(arena, capacity), *out = start;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return false;
    bool ok = iconv(converter, &in, count, &out, &room) != (size_t)-1;
    iconv_close(converter);
    *bytes = start;
    *count = capacity - room;
    return ok;
}

/* The length of a terminal's code for colour or underlining. A paste often loses its first byte. */
static size_t escape_length(const char *at)
{
    size_t lead = *at == '\033' ? 1 : starts_with(at, "^[[") ? 2 : 0;
    if (at[lead] != '[')
        return 0;
    size_t digits = strspn(at + lead + 1, "0123456789;?");
    unsigned char last = at[lead + 1 + digits];
    return (*at == '\033' ? isalpha(last) : digits && last == 'm') ? lead + digits + 2 : 0;
}

static void make_plain(char *text)
{
    char *out = text;
    for (const char *in = text; *in;) {
        size_t skipped = starts_with(in, "\xef\xbb\xbf") ? 3 : escape_length(in);
        if (skipped) {
            in += skipped;
        } else if (starts_with(in, "\xc2\xa0")) { /* the unbreakable space of web pages */
            in += 2;
            *out++ = ' ';
        } else if (*in == '\r') {
            in += 1 + (in[1] == '\n');
            *out++ = '\n';
        } else {
            *out++ = *in++;
        }
    }
    *out = '\0';
}

/* Returns whether it has a letter or a digit. */
static bool squeeze(char *line)
{
    char *out = line;
    bool has_word = false;
    for (const char *in = line; *in; in++) {
        has_word |= isalnum((unsigned char)*in) != 0;
        if (!isspace((unsigned char)*in))
            *out++ = *in;
        else if (out > line && in[1] && !isspace((unsigned char)in[1]))
            *out++ = ' ';
    }
    *out = '\0';
    return has_word;
}

bool text_from_bytes(struct arena *arena, const char *bytes, size_t count, struct text *text,
                     struct yoke_status *status)
{
    *text = (struct text){.arena = arena, .all = ""};
    bool is_utf16 = count >= 2 && (!memcmp(bytes, "\xff\xfe", 2) || !memcmp(bytes, "\xfe\xff", 2));
    if ((is_utf16 && !from_utf16(arena, &bytes, &count)) || memchr(bytes, '\0', count))
        return status_fail(status, "it is not text; save it as plain text or CSV, in UTF-8");
    char *all = arena_copy(arena, bytes, count);
    make_plain(all);
    text->all = all;
    char *rest = arena_copy(arena, all, strlen(all));
    for (int number = 1; rest; number++) {
        char *line = strsep(&rest, "\n");
        if (squeeze(line))
            PUSH(arena, text->lines, {number, line});
    }
    return text->lines.count || status_fail(status, "it is empty");
}

bool text_load(struct arena *arena, const char *path, struct text *text, struct yoke_status *status)
{
    const size_t most = (size_t)MOST_MEGABYTES << 20;
    bool is_named = !same_text(path, "-");
    FILE *file = is_named ? fopen(path, "rbe") : stdin;
    char *bytes = file ? malloc(most + 1) : NULL; /* only the pages that are filled cost anything */
    size_t count = bytes ? fread(bytes, 1, most + 1, file) : 0;
    bool ok = false;
    if (!bytes || ferror(file))
        status_fail(status, "%s", strerror(errno));
    else if (count > most)
        status_fail(status, "it is larger than the limit of %d MiB", MOST_MEGABYTES);
    else
        ok = text_from_bytes(arena, bytes, count, text, status);
    free(bytes);
    if (file && is_named)
        fclose(file);
    return ok;
}

word_list text_words(struct arena *arena, const char *line)
{
    word_list words = {0};
    char *rest = arena_copy(arena, line, strlen(line));
    for (char *word; (word = strsep(&rest, CELL_BREAKS));)
        if (*word)
            PUSH(arena, words, word);
    return words;
}

bool read_amount(const char *word, double *amount)
{
    char *end;
    *amount = strtod(word, &end);
    return *word && !*end && !word[strspn(word, "0123456789.eE+-")] && is_amount(*amount);
}

int read_index(const char *word)
{
    size_t digits = strspn(word, "0123456789");
    return digits && digits < 10 && !word[digits] ? (int)strtol(word, NULL, 10) : -1;
}

bool blame_file(struct yoke_status *status, const char *path)
{
    struct yoke_status cause = *status;
    return status_fail(status, "cannot read '%.150s': %s", path, cause.message);
}
