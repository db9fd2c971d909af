#include "common/lines.h"

#include "base/common.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>

static const struct {
    int code;
    const char *utf8;
    char plain; /* or 0 for nothing */
} LOOK_ALIKES[] = {
    {0xfeff, "\xef\xbb\xbf", 0}, {0x00a0, "\xc2\xa0", ' '}, {0x2212, "\xe2\x88\x92", '-'}};

bool lines_fail(const struct lines *lines, struct yoke_status *status, const char *format, ...)
{
    char cause[300];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return status_fail(status, "cannot read '%.150s': line %ld: %s", lines->name, lines->number,
                       cause);
}

/* Of UTF-16, numbers and their names need only ASCII. */
static int next_letter(struct lines *lines)
{
    int first = getc_unlocked(lines->file);
    if (lines->encoding == LINES_UTF8 || first == EOF)
        return first;
    int second = getc_unlocked(lines->file);
    if (second == EOF)
        return EOF;
    int code = lines->encoding == LINES_UTF16_BIG ? first << 8 | second : second << 8 | first;
    for (int i = 0; i < COUNT(LOOK_ALIKES); i++)
        if (code == LOOK_ALIKES[i].code)
            return LOOK_ALIKES[i].plain ? LOOK_ALIKES[i].plain : ' ';
    return code > 127 ? '?' : code;
}

/* Called after each byte beyond ASCII. Returns the line's new length. */
static size_t make_plain(struct lines *lines, size_t length)
{
    char *text = lines->text;
    text[length] = '\0';
    if (lines->number == 1 && is_one_of(text, "\xff\xfe \xfe\xff")) {
        lines->encoding = *text == '\xff' ? LINES_UTF16_LITTLE : LINES_UTF16_BIG;
        return 0;
    }
    for (int i = 0; i < COUNT(LOOK_ALIKES); i++) {
        size_t bytes = strlen(LOOK_ALIKES[i].utf8);
        if (length >= bytes && same_text(text + length - bytes, LOOK_ALIKES[i].utf8)) {
            text[length - bytes] = LOOK_ALIKES[i].plain;
            return length - bytes + (LOOK_ALIKES[i].plain != 0);
        }
    }
    return length;
}

static char *refuse(struct lines *lines, struct yoke_status *status, const char *cause)
{
    lines->failed = true;
    lines_fail(lines, status, "%s", cause);
    return NULL;
}

char *lines_next(struct lines *lines, struct yoke_status *status)
{
    for (int letter = 0; letter != EOF && !feof(lines->file);) {
        size_t length = 0;
        lines->number++;
        letter = next_letter(lines);
        if (letter == '\n' && lines->after_return)
            letter = next_letter(lines);
        for (; letter != EOF && letter != '\n' && letter != '\r'; letter = next_letter(lines)) {
            if (!letter)
                return refuse(lines, status, "this is not text; save it as plain text, in UTF-8");
            if (length == LONGEST_LINE)
                return refuse(lines, status, "it is longer than the limit of 65,536 bytes");
            lines->text[length++] = (char)letter;
            if (letter > 127)
                length = make_plain(lines, length);
        }
        if (ferror(lines->file))
            return refuse(lines, status, strerror(errno));
        lines->after_return = letter == '\r';
        while (length && isspace((unsigned char)lines->text[length - 1]))
            length--;
        lines->text[length] = '\0';
        if (length)
            return lines->text;
    }
    return NULL;
}
