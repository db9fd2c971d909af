#include "topology/read/matrix.h"

#include "topology/read/cells.h"
#include "topology/read/number.h"

#include <stdlib.h>
#include <strings.h>

/* Where the numbers are in a sheet. */
struct frame {
    struct arena *arena;
    struct row *rows;
    const struct row *header; /* or null */
    int count, indent;        /* of rows, and of cells before each one's numbers */
};

static const char *cell_at(const struct frame *frame, int row, int column)
{
    word_list cells = frame->rows[row].cells;
    return frame->indent + column < cells.count ? cells.items[frame->indent + column] : "";
}

static bool is_placeholder(const char *cell)
{
    return !*cell || is_one_of(cell, "- X x N/A n/a NA nan NaN");
}

static bool is_total(const char *cell)
{
    return strncasecmp(cell, "total", 5) == 0 || strcasecmp(cell, "sum") == 0;
}

static bool is_mostly_numbers(const struct row *row)
{
    int numbers = 0, marks = 0, words = 0;
    for (int i = 0; i < row->cells.count; i++) {
        const char *cell = row->cells.items[i];
        numbers += looks_numeric(cell);
        marks += *cell && is_placeholder(cell);
        words += !looks_numeric(cell) && !is_placeholder(cell);
    }
    return numbers && numbers + marks > words - (numbers > 1) && !is_total(row->cells.items[0]);
}

/* The number in a name such as 3, GPU3 or "rank 3", or -1. */
static int number_in_name(const char *name)
{
    return read_index(name + strcspn(name, "0123456789"));
}

/* If the names number all from 0 or from 1, in any order, gives each one's place. */
static int *order_of(struct arena *arena, char *const *names, int count)
{
    int *order = NEW_ARRAY(arena, int, count), least = 1;
    bool *seen = NEW_ARRAY(arena, bool, count);
    for (int i = 0; i < count; i++) {
        order[i] = number_in_name(names[i]);
        least = MIN(least, order[i]);
    }
    for (int i = 0; i < count; i++) {
        if (least < 0 || (order[i] -= least) >= count || seen[order[i]])
            return NULL;
        seen[order[i]] = true;
    }
    return order;
}

static char **row_names(const struct frame *frame)
{
    char **names = NEW_ARRAY(frame->arena, char *, frame->count);
    for (int i = 0; i < frame->count; i++)
        names[i] = frame->rows[i].cells.items[MIN(frame->indent, frame->rows[i].cells.count) - 1];
    return names;
}

static int empty_columns(const struct frame *frame)
{
    for (int column = 0;; column++)
        for (int row = 0; row < frame->count; row++)
            if (*cell_at(frame, row, column))
                return column;
}

static bool has_row_names(struct frame frame)
{
    int words = 0, longer = 0;
    frame.indent++;
    char **names = row_names(&frame);
    for (int i = 0; i < frame.count; i++) {
        words += !looks_numeric(names[i]) && !is_placeholder(names[i]);
        longer += frame.rows[i].cells.count >= frame.indent + frame.count;
    }
    return 2 * words > frame.count ||
           (2 * longer > frame.count && order_of(frame.arena, names, frame.count));
}

/* A header of bare numbers, as pandas writes, shows by its being one row too many. */
static bool starts_with_header(const struct frame *frame)
{
    word_list first = frame->rows[0].cells;
    int size = frame->count - 1, corner = first.count - size, empty = empty_columns(frame);
    if (size < 2 || corner < empty || corner > empty + 1)
        return false;
    struct frame rest = {frame->arena, frame->rows + 1, NULL, size, empty};
    return order_of(frame->arena, first.items + corner, size) &&
           (corner == empty || (!looks_numeric(first.items[empty]) && has_row_names(rest)));
}

/* Drops columns that have no numbers, such as notes and gaps. The first that has words holds the
 * rows' names, and goes to the front. */
static void tidy_columns(struct frame *frame, struct row *above)
{
    LIST(int) kept = {0};
    int width = 0, names = -1;
    for (int row = 0; row < frame->count; row++)
        width = MAX(width, frame->rows[row].cells.count);
    for (int column = 0; column < width; column++) {
        bool has_numbers = false, has_words = false;
        for (int row = 0; row < frame->count; row++) {
            has_numbers |= looks_numeric(cell_at(frame, row, column));
            has_words |= !is_placeholder(cell_at(frame, row, column));
        }
        if (has_numbers)
            PUSH(frame->arena, kept, column);
        else if (has_words && names < 0)
            names = column;
    }
    if (kept.count != frame->count)
        return;
    for (struct row *row = above && above->cells.count >= width ? above : frame->rows;
         row < frame->rows + frame->count; row++) {
        word_list cells = {0};
        for (int i = names < 0 ? 0 : -1; i < kept.count; i++) {
            int column = i < 0 ? names : kept.items[i];
            if (column < row->cells.count || i < 0)
                PUSH(frame->arena, cells,
                     column < row->cells.count ? row->cells.items[column] : "");
        }
        if (cells.count)
            row->cells = cells;
    }
}

/* A first row with a bad cell must not pass for a title. */
static bool is_damaged_row(const struct row *row)
{
    int numbers = 0;
    for (int i = 0; i < row->cells.count; i++)
        numbers += looks_numeric(row->cells.items[i]);
    return numbers && row->cells.count > 2 && row->cells.count == row[1].cells.count;
}

static bool find_frame(const struct sheet *sheet, struct frame *frame)
{
    struct row *first = sheet->rows.items, *end = first + sheet->rows.count;
    while (first < end && !is_mostly_numbers(first))
        first++;
    while (first < end && !is_mostly_numbers(end - 1))
        end--;
    if (first == end)
        return false;
    if (first > sheet->rows.items && is_damaged_row(first - 1))
        first--;
    /* A lone number above is the size, or a date. */
    if (end - first > 2 && first->cells.count == 1 && first[1].cells.count > 1)
        first++;
    frame->rows = first;
    frame->count = (int)(end - first);
    if (starts_with_header(frame))
        frame->rows++, frame->count--;
    frame->header = frame->rows > sheet->rows.items ? frame->rows - 1 : NULL;
    tidy_columns(frame, frame->header ? frame->rows - 1 : NULL);
    frame->indent = empty_columns(frame);
    frame->indent += has_row_names(*frame);
    return true;
}

static int width_of(const struct frame *frame, int row)
{
    const struct row *header = frame->header;
    bool has_totals = header && header->cells.count > frame->count &&
                      is_total(header->cells.items[header->cells.count - 1]);
    int width = frame->rows[row].cells.count - frame->indent - has_totals;
    /* Where the diagonal is left empty, the last row looks short. */
    return width + (width == row && row == frame->count - 1 && !*cell_at(frame, 0, 0));
}

static bool check_square(const struct frame *frame, struct yoke_status *status)
{
    int odd = -1, odd_rows = 0;
    for (int row = frame->count - 1; row >= 0; row--)
        if (width_of(frame, row) != frame->count)
            odd = row, odd_rows++;
    if (odd_rows == frame->count) /* then the first row is the likelier measure */
        for (int row = frame->count - 1; row > 0; row--)
            odd = width_of(frame, row) != width_of(frame, 0) ? row : odd;
    return odd < 0 ||
           status_fail(
               status,
               "row %d (line %d) has %d values, but the matrix has %d rows and must be square", odd,
               frame->rows[odd].line, width_of(frame, odd), frame->count);
}

static char find_mark(const struct frame *frame)
{
    char mark = 0;
    for (int cell = 0; cell < frame->count * frame->count && !mark; cell++)
        mark = proven_mark(cell_at(frame, cell / frame->count, cell % frame->count));
    return mark;
}

/* With no proof of the mark, 1.234 is a fraction except between semicolons, which are the habit
 * where it is a thousand. */
static bool read_cell(const struct frame *frame, int row, int column, char mark, char separator,
                      double *value, struct yoke_status *status)
{
    const char *cell = cell_at(frame, row, column);
    int line = frame->rows[row].line;
    if (!mark && depends_on_mark(cell) && (separator == ';' || strchr(cell, ',')))
        return status_fail(status,
                           "row %d (line %d) has '%s', which may be a fraction or thousands; write "
                           "it with no grouping, or with one more decimal",
                           row, line, cell);
    return is_placeholder(cell) || read_number(cell, mark ? mark : '.', value) ||
           status_fail(status, "row %d (line %d) has '%.40s', which is not a number from 0 to 1e30",
                       row, line, cell);
}

static bool read_cells(const struct frame *frame, char separator, struct matrix *matrix,
                       struct yoke_status *status)
{
    int size = frame->count, spare = frame->header ? frame->header->cells.count - size : -1;
    const int *rows = frame->indent ? order_of(frame->arena, row_names(frame), size) : NULL;
    const int *columns =
        spare >= 0 ? order_of(frame->arena, frame->header->cells.items + spare, size) : NULL;
    /* Where only one side has names, the other is in the same order. */
    rows = rows ? rows : columns;
    columns = columns ? columns : rows;
    char mark = find_mark(frame);
    matrix->size = size;
    matrix->values = NEW_ARRAY(frame->arena, double, size *size);
    for (int row = 0; row < size; row++)
        for (int column = 0; column < size; column++)
            if (!read_cell(frame, row, column, mark, separator,
                           &matrix->values[rows ? rows[row] * size + columns[column]
                                                : row * size + column],
                           status))
                return false;
    return true;
}

bool matrix_read(const struct text *text, int most, const char *absent, struct matrix *matrix,
                 struct yoke_status *status)
{
    struct sheet sheet;
    struct frame frame = {.arena = text->arena};
    if (!sheet_read(text, most, &sheet, status))
        return false;
    if (!find_frame(&sheet, &frame))
        return status_fail(status, "%s", absent);
    if (frame.count > most)
        return status_fail(status, "the matrix has %d rows, but the limit is %d", frame.count,
                           most);
    const char *end = text->all;
    for (int line = 1; line < frame.rows[0].line; line++)
        end = strchr(end, '\n') + 1;
    matrix->title = arena_copy(text->arena, text->all, end - text->all);
    return check_square(&frame, status) && read_cells(&frame, sheet.separator, matrix, status);
}
