#include "ecg/rows.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct rows *rows_open(const char *path, struct yoke_status *status)
{
    FILE *file = fopen(path, "re");
    if (!file) {
        status_fail(status, "cannot read '%.150s': %s", path, strerror(errno));
        return NULL;
    }
    struct rows *rows = grow_or_end(NULL, 1, sizeof *rows);
    *rows = (struct rows){.lines = {.file = file, .name = path}, .status = status};
    return rows;
}

void rows_close(struct rows *rows)
{
    fclose(rows->lines.file);
    free(rows);
}

bool rows_next(struct rows *rows)
{
    while ((rows->text = lines_next(&rows->lines, rows->status))) {
        rows->text[strcspn(rows->text, "#%")] = '\0';
        rows->text += strspn(rows->text, ROW_BREAKS ",");
        if (*rows->text)
            return true;
    }
    return false;
}

bool rows_next_numeric(struct rows *rows)
{
    while (rows_next(rows))
        if ((rows->started |= !rows->text[strspn(rows->text, ROW_BREAKS ",.0123456789+-eE")]))
            return true;
    return false;
}

static bool parse_with(const char *text, const char *breaks, int count, double *numbers)
{
    for (int i = 0; i < count; i++) {
        text += strspn(text, breaks);
        char word[64], *end;
        size_t length = strcspn(text, breaks);
        if (!length || length >= sizeof word)
            return false;
        memcpy(word, text, length);
        word[length] = '\0';
        char *comma = strchr(word, ',');
        if (comma)
            *comma = '.';
        numbers[i] = strtod(word, &end);
        if (*end || !isfinite(numbers[i]))
            return false;
        text += length;
    }
    return !text[strspn(text, breaks)];
}

/* The count tells what commas are for. A file that has both marks may be grouping thousands. */
bool rows_parse(struct rows *rows, const char *text, int count, double *numbers)
{
    bool by_commas = !strchr(text, ';') && parse_with(text, ROW_BREAKS ",", count, numbers);
    if (!by_commas && !parse_with(text, ROW_BREAKS, count, numbers))
        return false;
    rows->has_points |= strchr(text, '.') != NULL;
    rows->has_commas |= !by_commas && strchr(text, ',');
    return !(rows->has_points && rows->has_commas);
}
