#include "remote/wire/fields.h"

#include "base/common.h"

#include <errno.h>
#include <ini.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

enum { MOST_LINES = 100000 };

struct reading {
    FILE *file;
    field_taker *take;
    void *context;
    int line;
    bool has_format, failed;
    struct yoke_status cause;
};

static bool take(struct reading *reading, const struct field *field)
{
    struct yoke_status *cause = &reading->cause;
    if (reading->has_format)
        return reading->take(reading->context, field, cause);
    if (!field->name || strcasecmp(field->name, "format") != 0)
        return status_fail(cause, "the file must open with 'format = %d'", FIELDS_FORMAT);
    char *end;
    reading->has_format = strtol(field->value, &end, 10) == FIELDS_FORMAT && !*end;
    return reading->has_format || status_fail(cause, "this yoke reads format %d, not '%.20s'",
                                              FIELDS_FORMAT, field->value);
}

static int take_field(void *context, const char *section, const char *name, const char *value)
{
    struct reading *reading = context;
    reading->failed = !take(reading, &(struct field){section, name, value});
    return true;
}

/* inih tells of no section that is empty or repeated, so sections are announced from here. */
static bool announce(struct reading *reading, const char *line)
{
    char section[INI_MAX_LINE], closing;
    return sscanf(line, "[ %198[^] \t] %c", section, &closing) == 2 && closing == ']'
               ? take(reading, &(struct field){.section = section})
               : status_fail(&reading->cause, "a section is one word in brackets");
}

/* It drops the indentation, which inih would take for the continuation of a value, and a comment
 * after '#', which inih knows only at the start of a line. */
static bool read_line(struct reading *reading, char *line, int capacity)
{
    int length = 0, byte;
    while ((byte = getc(reading->file)) != EOF && byte != '\n' && byte != '\r') {
        if (!byte)
            return status_fail(&reading->cause, "it has a null byte; save the file as UTF-8");
        if (length == capacity - 2)
            return status_fail(&reading->cause, "it is longer than %d bytes", length);
        line[length++] = (char)byte;
    }
    if (byte == '\r' && (byte = getc(reading->file)) != '\n')
        ungetc(byte, reading->file);
    line[length] = '\0';
    line[strcspn(line, "#")] = '\0';
    size_t margin = strspn(line, " \t");
    memmove(line, line + margin, length - margin + 1);
    if (reading->line > MOST_LINES)
        return status_fail(&reading->cause, "the file has too many lines");
    return *line != '[' || announce(reading, line);
}

static char *next_line(char *line, int capacity, void *context)
{
    struct reading *reading = context;
    if (reading->failed || feof(reading->file) || ferror(reading->file))
        return NULL;
    reading->line++;
    reading->failed = !read_line(reading, line, capacity);
    return reading->failed ? NULL : line;
}

bool fields_read(const char *path, field_taker *taker, void *context, struct yoke_status *status)
{
    struct reading reading = {.file = fopen(path, "re"), .take = taker, .context = context};
    if (!reading.file)
        return status_fail(status, "cannot read '%s': %s", path, strerror(errno));
    int odd_line = ini_parse_stream(next_line, &reading, take_field, &reading);
    int error = ferror(reading.file) ? errno : 0;
    fclose(reading.file);
    if (error)
        return status_fail(status, "cannot read '%s': %s", path, strerror(error));
    if (odd_line && (!reading.failed || odd_line < reading.line))
        return status_fail(status, "%s:%d: a line is 'NAME = VALUE', '[NAME]' or a comment", path,
                           odd_line);
    if (reading.failed)
        return status_fail(status, "%s:%d: %s", path, reading.line, reading.cause.message);
    return reading.has_format || status_fail(status, "cannot read '%s': it is empty", path);
}
