#include "topology/read/cells.h"

#include "base/library.h"

#ifdef HAVE_LIBCSV
#include <csv.h>

#define CSV_CALLS(X) X(csv_init) X(csv_set_delim) X(csv_parse) X(csv_fini) X(csv_free)
#define SYMBOL(name) {LIBRARY_NAME(name), (void *)&csv.name},

static struct {
    CSV_CALLS(LIBRARY_POINTER)
} csv;

/* Room for names, totals and titles. */
enum { SPARE_CELLS = 100 };

/* A comma may be inside a number, so the others go first. */
static char find_separator(const struct text *text)
{
    static const char SEPARATORS[] = ";|\t,";
    int lines_with[sizeof SEPARATORS] = {0}, numeric_lines = 0;
    for (const char *line = text->all; *line; line += *line == '\n') {
        line += strspn(line, " \t");
        size_t length = strcspn(line, "\n"), used = length;
        while (used && strchr(" \t", line[used - 1]))
            used--;
        size_t digits = 0, letters = 0;
        for (size_t i = 0; i < used; i++) {
            digits += line[i] >= '0' && line[i] <= '9';
            letters += (line[i] | ' ') >= 'a' && (line[i] | ' ') <= 'z';
        }
        if (*line != '#' && digits && letters < 8 + digits) {
            numeric_lines++;
            for (int i = 0; SEPARATORS[i]; i++)
                lines_with[i] += memchr(line, SEPARATORS[i], used) != NULL;
        }
        line += length;
    }
    for (int i = 0; SEPARATORS[i]; i++)
        if (2 * lines_with[i] > numeric_lines)
            return SEPARATORS[i];
    return ' ';
}

/* A spreadsheet's errors, such as #DIV/0!, are cells. */
static bool is_comment(const char *line)
{
    line += strspn(line, " \t");
    return *line == '#' && line[strcspn(line, "!,; \t")] != '!' && !starts_with(line, "#N/A");
}

struct cut {
    struct arena *arena;
    struct row row;
    int used, widest; /* `used` counts up to the last cell that is not empty */
    bool skips_empty;
};

static void add_cell(void *bytes, size_t length, void *state)
{
    struct cut *cut = state;
    if (length)
        cut->used = cut->row.cells.count + 1;
    if ((length || !cut->skips_empty) && cut->row.cells.count <= cut->widest)
        PUSH(cut->arena, cut->row.cells, length ? arena_copy(cut->arena, bytes, length) : "");
}

/* Each line is cut alone, so that a stray quote in a title cannot swallow the matrix. */
static void cut_line(char *line, char separator, struct cut *cut)
{
    for (char *at = line; *at; at++)
        if (*at == '[' || *at == ']' || (*at == '\t' && separator == ' '))
            *at = ' '; /* the brackets are those of a printed array */
    struct csv_parser parser;
    csv.csv_init(&parser, 0);
    csv.csv_set_delim(&parser, separator);
    csv.csv_parse(&parser, line, strlen(line), add_cell, NULL, cut);
    csv.csv_fini(&parser, add_cell, NULL, cut);
    csv.csv_free(&parser);
}

bool sheet_read(const struct text *text, int most, struct sheet *sheet, struct yoke_status *status)
{
    static const struct library_symbol SYMBOLS[] = {CSV_CALLS(SYMBOL)};
    if (!library_load((const char *[]){"libcsv.so.3", NULL}, false, SYMBOLS, COUNT(SYMBOLS),
                      status))
        return false;
    int widest = most + SPARE_CELLS;
    *sheet = (struct sheet){.separator = find_separator(text)};
    char *rest = arena_copy(text->arena, text->all, strlen(text->all));
    for (int number = 1; rest; number++) {
        char *line = strsep(&rest, "\n");
        struct cut cut = {text->arena, {.line = number}, 0, widest, sheet->separator == ' '};
        bool is_rule = strstr(line, "--") && !line[strspn(line, "-=+:| \t")];
        if (!is_comment(line) && !is_rule)
            cut_line(line, sheet->separator, &cut);
        if (cut.used > widest || sheet->rows.count > widest)
            return status_fail(
                status,
                "by line %d it is too large for a plain matrix, whose limit is %d rows and columns",
                number, most);
        cut.row.cells.count = cut.used;
        if (cut.used)
            PUSH(text->arena, sheet->rows, cut.row);
    }
    return true;
}

#else
bool sheet_read(const struct text *text, int most, struct sheet *sheet, struct yoke_status *status)
{
    (void)text, (void)most, (void)sheet;
    return status_fail(status, "a plain matrix needs libcsv, and this yoke was built without it");
}
#endif
