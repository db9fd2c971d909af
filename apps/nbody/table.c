/* A table either starts with a header that names its columns, or has NBabel's eight. Titles above
 * it, comments and empty rows are passed over. */
#include "nbody/cells.h"
#include "nbody/formats.h"

#include <ctype.h>
#include <stdlib.h>

/* Fields beyond the numeric columns. A name serves as the id if there is none. */
enum { ID = COLUMNS, NAME, FIELDS, NO_FIELD = -1 };

static const char SEPARATORS[] = " \t;,|";
static const char EXPECTED[] = "id m x y z vx vy vz";

struct table {
    struct lines lines;
    struct cells cells;
    char separator;   /* 0 until the table has begun */
    long header_line; /* 0 if it has none */
    int width, cell_of[FIELDS];
    long point_line, comma_line; /* the first with that decimal mark */
    bool comma_is_proven;
};

/* Letter case, spaces, underscores and a unit in brackets do not count. */
static int field_named(const char *cell)
{
    char name[16];
    size_t length = 0;
    for (; *cell && !strchr("([", *cell) && length + 1 < sizeof name; cell++)
        if (!strchr("#_ ", *cell))
            name[length++] = (char)tolower((unsigned char)*cell);
    name[length] = '\0';
    for (int c = 0; c < COLUMNS; c++)
        if (same_text(name, COLUMN_NAMES[c]))
            return c;
    return same_text(name, "mass")   ? MASS
           : same_text(name, "id")   ? ID
           : same_text(name, "name") ? NAME
                                     : NO_FIELD;
}

static bool is_name(const char *cell)
{
    return field_named(cell) != NO_FIELD;
}

static bool is_number(const char *cell)
{
    return cell_number(cell, &(double){0});
}

/* Cuts at the separator that gives the most cells of a kind, and returns how many those are. */
static int cut_best(struct cells *cells, const char *line, bool (*is_of_kind)(const char *cell),
                    char *separator)
{
    int most = -1;
    for (const char *tried = SEPARATORS; *tried; tried++) {
        int count = 0;
        cells_cut(cells, line, *tried);
        for (int i = 0; i < cells->count; i++)
            count += is_of_kind(cells_at(cells, i));

        /* Spaces may be within the names of a header that has another separator. */
        if (count > most || (count == most && is_of_kind == is_name && *separator == ' ')) {
            most = count;
            *separator = *tried;
        }
    }
    cells_cut(cells, line, *separator);
    return most;
}

static bool take_header(struct table *table, struct yoke_status *status)
{
    for (int field = 0; field < FIELDS; field++)
        table->cell_of[field] = NO_FIELD;
    for (int i = 0; i < table->cells.count; i++) {
        int field = field_named(cells_at(&table->cells, i));
        if (field != NO_FIELD && table->cell_of[field] != NO_FIELD)
            return lines_fail(&table->lines, status, "the header names '%.40s' twice",
                              cells_at(&table->cells, i));
        if (field != NO_FIELD)
            table->cell_of[field] = i;
    }
    for (int c = 0; c < COLUMNS; c++)
        if (table->cell_of[c] == NO_FIELD)
            return lines_fail(&table->lines, status,
                              "the header has no column '%s'; it needs m, x, y, z, vx, vy and vz",
                              COLUMN_NAMES[c]);
    if (table->cell_of[ID] == NO_FIELD)
        table->cell_of[ID] = table->cell_of[NAME];
    table->width = table->cells.count;
    table->header_line = table->lines.number;
    return true;
}

/* Prose may mention columns too, so a comment is a header only if it starts with their names. */
static bool looks_like_header(const struct cells *cells, int names, bool is_comment)
{
    if (is_comment)
        return names >= COLUMNS && is_name(cells_at(cells, 0));
    return names >= COLUMNS || (names >= AXES && 2 * names >= cells->count);
}

static bool looks_like_row(const struct cells *cells, int numbers)
{
    return numbers >= COLUMNS - 1 || (numbers && numbers == cells->count);
}

/* Leaves `separator` 0 if the line is only a title. */
static bool try_to_begin(struct table *table, const char *line, bool is_comment,
                         struct yoke_status *status)
{
    char separator = 0;
    line += is_comment ? strspn(line, "# \t") : 0;
    int names = cut_best(&table->cells, line, is_name, &separator);
    if (looks_like_header(&table->cells, names, is_comment)) {
        table->separator = is_comment ? 0 : separator;
        return take_header(table, status);
    }
    if (is_comment)
        return true;
    int numbers = cut_best(&table->cells, line, is_number, &separator);
    if (table->header_line || looks_like_row(&table->cells, numbers))
        table->separator = separator;
    return true;
}

static bool check_mark(struct table *table, const char *cell, struct yoke_status *status)
{
    if (!table->point_line && strchr(cell, '.'))
        table->point_line = table->lines.number;
    if (!table->comma_is_proven && strchr(cell, ',')) {
        table->comma_line = table->comma_line ? table->comma_line : table->lines.number;
        table->comma_is_proven = !cell_is_ambiguous(cell);
    }
    return !table->point_line || !table->comma_line ||
           lines_fail(&table->lines, status,
                      "'%.40s' is in doubt, since line %ld has a point in a number and line %ld a "
                      "comma; use one decimal mark, and none for thousands",
                      cell, table->point_line, table->comma_line);
}

static bool check_width(const struct table *table, struct yoke_status *status)
{
    int count = table->cells.count, needed = 0;
    for (int c = 0; c < COLUMNS; c++)
        needed = MAX(needed, table->cell_of[c] + 1);

    /* Between blanks, a missing value shifts all that follow. */
    if (count <= table->width && count >= (table->separator == ' ' ? table->width : needed))
        return true;
    const char *verdict = count < table->width ? "short" : "long";
    if (table->header_line)
        return lines_fail(&table->lines, status,
                          "the row is too %s: the header has %d columns, and it has %d", verdict,
                          table->width, count);
    return lines_fail(&table->lines, status,
                      "the row is too %s: without a header it needs 8 values (%s), and it has %d",
                      verdict, EXPECTED, count);
}

static bool take_row(struct table *table, struct rows *rows, struct yoke_status *status)
{
    struct row row = {.place = table->lines.number};
    if (!check_width(table, status))
        return false;
    for (int c = 0; c < COLUMNS; c++) {
        const char *cell = cells_at(&table->cells, table->cell_of[c]);
        if (!*cell)
            return lines_fail(&table->lines, status, "%s is empty", COLUMN_NAMES[c]);
        if (!cell_number(cell, &row.values[c]))
            return lines_fail(&table->lines, status, "%s is '%.40s', which is not a number",
                              COLUMN_NAMES[c], cell);
        if (!check_mark(table, cell, status))
            return false;
    }
    const char *id =
        table->cell_of[ID] == NO_FIELD ? "" : cells_at(&table->cells, table->cell_of[ID]);
    return rows_add(rows, &row, *id ? id : NULL, status) || blame_input(table->lines.name, status);
}

/* In the rows of CSV, # may begin an id or a spreadsheet's error, unless a blank follows it. */
static bool starts_comment(const struct table *table, const char *line)
{
    return *line == '#' && (!table->separator || table->separator == ' ' ||
                            isblank((unsigned char)line[1]) || !strchr(line, table->separator));
}

static bool take_line(struct table *table, const char *line, struct rows *rows,
                      struct yoke_status *status)
{
    bool is_comment = starts_comment(table, line + strspn(line, " \t"));
    if (!line[strspn(line, " \t;,|\"-=`")])
        return true;
    if (!table->separator) {
        if (!try_to_begin(table, line, is_comment, status))
            return false;
        if (!table->separator || table->header_line == table->lines.number)
            return true;
    }
    if (is_comment)
        return true;
    cells_cut(&table->cells, line, table->separator);
    return take_row(table, rows, status);
}

static bool take_lines(struct table *table, struct rows *rows, struct yoke_status *status)
{
    for (const char *line; (line = lines_next(&table->lines, status));)
        if (!take_line(table, line, rows, status))
            return false;
    if (table->lines.failed)
        return false;
    if (!rows->count)
        return status_fail(status,
                           "cannot read '%.150s': it has no bodies; give one on each line as '%s', "
                           "or CSV with those names in its header",
                           table->lines.name, EXPECTED);
    table->lines.number = table->comma_line;
    return !table->comma_line || table->comma_is_proven ||
           lines_fail(&table->lines, status,
                      "a comma before three digits may mark decimals or thousands; use a decimal "
                      "point, and no mark for thousands");
}

bool table_read(FILE *file, const char *name, struct rows *rows, struct yoke_status *status)
{
    struct arena arena = {0};
    struct table *table = NEW(&arena, struct table);
    table->lines.file = file;
    table->lines.name = name;
    table->width = 1 + COLUMNS;
    for (int c = 0; c < COLUMNS; c++)
        table->cell_of[c] = 1 + c;
    rows->place_name = "line";
    cells_start(&table->cells);
    bool ok = take_lines(table, rows, status);
    cells_free(&table->cells);
    arena_free(&arena);
    return ok;
}

/* NBabel's readers take only numbers, and a spreadsheet would run what looks like a formula. */
static void write_id(FILE *file, enum format format, const char *id, int row)
{
    if (!id[strspn(id, "0123456789+-.eE")] && is_number(id)) {
        fputs(id, file);
    } else if (format == NBABEL) {
        fprintf(file, "%d", row);
    } else {
        fputs(strchr("=+-@", *id) ? "\"'" : "\"", file);
        for (; *id; id++)
            fprintf(file, *id == '"' ? "\"%c" : "%c", *id);
        fputc('"', file);
    }
}

void table_write(FILE *file, enum format format, const struct bodies *bodies)
{
    const char *id = bodies->ids;
    if (format == CSV)
        fputs("id,m,x,y,z,vx,vy,vz\n", file);
    for (int r = 0; r < bodies->count; r++, id = next_id(id)) {
        struct row row = bodies_row(bodies, r);
        write_id(file, format, id, r);
        for (int c = 0; c < COLUMNS; c++)
            fprintf(file, "%c%.17g", format == CSV ? ',' : ' ', row.values[c]);
        fputc('\n', file);
    }
}
