#include "topology/read/table.h"

#include <strings.h>

enum { DECIMALS = 2 };

static int gpu_number(const char *word)
{
    return read_index(word + (strncasecmp(word, "GPU", 3) == 0 ? 3 : 0));
}

/* A wide value fills its column and touches the one before it, as in 274.551581.48. */
static word_list unfused_words(struct arena *arena, const char *line)
{
    word_list words = text_words(arena, line), cells = {0};
    for (int i = 0; i < words.count; i++) {
        char *word = words.items[i];
        for (char *point; (point = strchr(word, '.')) &&
                          strspn(point + 1, "0123456789") > DECIMALS && strchr(point + 1, '.');) {
            PUSH(arena, cells, arena_copy(arena, word, point + 1 + DECIMALS - word));
            word = point + 1 + DECIMALS;
        }
        PUSH(arena, cells, word);
    }
    return cells;
}

static bool read_header(const struct text *text, struct line line, struct table *table,
                        struct yoke_status *status)
{
    word_list words = text_words(text->arena, line.words);
    int corner = words.count && gpu_number(words.items[0]) < 0;
    table->size = words.count - corner;
    if (table->size > MOST_GPUS)
        return status_fail(status, "line %d names %d GPUs, but the limit is %d", line.number,
                           table->size, MOST_GPUS);
    bool in_order = table->size > 0;
    for (int gpu = 0; gpu < table->size; gpu++)
        in_order &= gpu_number(words.items[corner + gpu]) == gpu;
    return in_order ||
           status_fail(status, "line %d should be a header row that numbers the GPUs from 0",
                       line.number);
}

bool table_read(const struct text *text, int heading, struct table *table,
                struct yoke_status *status)
{
    const struct line *lines = text->lines.items + heading;
    int left = text->lines.count - heading;
    if (left < 2)
        return status_fail(status, "no matrix follows line %d", lines[0].number);
    if (!read_header(text, lines[1], table, status))
        return false;
    for (int row = 0; row <= table->size; row++) {
        word_list cells = unfused_words(text->arena, row + 2 < left ? lines[row + 2].words : "");
        bool is_there = cells.count && gpu_number(cells.items[0]) == row;
        if (row == table->size)
            return !is_there ||
                   status_fail(status, "line %d has row %d, but the header names %d GPUs",
                               lines[row + 2].number, row, table->size);
        if (!is_there)
            return status_fail(status, "row %d is missing after line %d; the header names %d GPUs",
                               row, lines[row + 1].number, table->size);
        table->lines[row] = lines[row + 2].number;
        table->cells[row] = cells.items + 1;
        if (cells.count - 1 != table->size)
            return status_fail(status,
                               "row %s (line %d) has %d values, but the header names %d GPUs",
                               cells.items[0], table->lines[row], cells.count - 1, table->size);
    }
    return true;
}

bool table_amount(const struct table *table, int row, int column, double *amount,
                  struct yoke_status *status)
{
    const char *cell = table->cells[row][column], *dash = strchr(cell, '-');
    *amount = 0;
    if (strcasecmp(cell, "N/A") == 0 || read_amount(cell, amount) ||
        (dash && dash > cell && read_amount(dash + 1, amount)))
        return true;
    return status_fail(status, "row %d (line %d) has '%.40s' where a number should be", row,
                       table->lines[row], cell);
}
