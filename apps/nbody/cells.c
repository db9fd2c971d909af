#include "nbody/cells.h"

#include "base/common.h"

#include <ctype.h>
#include <stdlib.h>

static const char DIGITS[] = "0123456789", BLANKS[] = " \t";

void cells_start(struct cells *cells)
{
    csv_init(&cells->parser, 0);
}

void cells_free(struct cells *cells)
{
    csv_free(&cells->parser);
}

static void add_cell(void *bytes, size_t length, void *context)
{
    struct cells *cells = context;
    const char *start = bytes;
    for (; length && isblank((unsigned char)*start); length--)
        start++;
    while (length && isblank((unsigned char)start[length - 1]))
        length--;
    if (cells->seen++ < MOST_CELLS) {
        char *cell = cells->text + cells->used;
        *(char *)mempcpy(cell, length ? start : "", length) = '\0';
        cells->items[cells->seen - 1] = cell;
        cells->used += length + 1;
    }
    if (length)
        cells->count = cells->seen;
}

/* Each line is cut alone, so that a stray quote in a title cannot swallow the table. */
void cells_cut(struct cells *cells, const char *line, char separator)
{
    cells->count = cells->seen = 0;
    cells->used = 0;
    if (separator != ' ') {
        csv_set_delim(&cells->parser, separator);
        csv_parse(&cells->parser, line, strlen(line), add_cell, NULL, cells);
        csv_fini(&cells->parser, add_cell, NULL, cells);
        return;
    }
    for (size_t length; *(line += strspn(line, BLANKS)); line += length) {
        const char *quote = *line == '"' ? strchr(line + 1, '"') : NULL;
        length = quote ? (size_t)(quote + 1 - line) : strcspn(line, BLANKS);
        add_cell((char *)line + !!quote, length - (quote ? 2 : 0), cells);
    }
}

const char *cells_at(const struct cells *cells, int index)
{
    return index < MIN(cells->count, MOST_CELLS) ? cells->items[index] : "";
}

bool cell_number(const char *cell, double *value)
{
    char plain[128], *end;
    *value = strtod(cell, &end);
    if (!*end || strlen(cell) >= sizeof plain)
        return *cell && !*end;
    for (size_t i = 0; i <= strlen(cell); i++) {
        bool is_mark = cell[i] == ',' && isdigit((unsigned char)cell[i + 1]);
        plain[i] = is_mark ? '.' : cell[i] == 'D' || cell[i] == 'd' ? 'e' : cell[i];
    }
    *value = strtod(plain, &end);
    return !*end;
}

bool cell_is_ambiguous(const char *cell)
{
    cell += *cell == '-' || *cell == '+';
    size_t whole = strspn(cell, DIGITS);
    return whole >= 1 && whole <= 3 && *cell != '0' && cell[whole] == ',' &&
           strspn(cell + whole + 1, DIGITS) == 3 && !cell[whole + 4];
}
