/* Reads rows of numbers, parted by blanks, commas or semicolons, with either decimal mark. */
#ifndef YOKE_ECG_ROWS_H
#define YOKE_ECG_ROWS_H

#include "common/lines.h"

struct rows {
    struct lines lines;
    struct yoke_status *status;
    char *text;                  /* the current row */
    bool started;                /* whether a row of numbers has come, so that no more titles may */
    bool has_points, has_commas; /* as decimal marks */
};

/* Returns null, having set the status, if the file does not open. */
struct rows *rows_open(const char *path, struct yoke_status *status);
void rows_close(struct rows *rows);

/* Moves to the next row that is neither empty nor a comment. At the end, or after a failure, which
 * sets `lines.failed`, it returns false. */
bool rows_next(struct rows *rows);

/* Likewise, but it also passes any titles at the top. */
bool rows_next_numeric(struct rows *rows);

/* Whether `text` is just that many finite numbers. */
bool rows_parse(struct rows *rows, const char *text, int count, double *numbers);

/* Sets the status, naming the file and the line, and returns false. */
#define ROWS_FAIL(rows, ...) (lines_fail(&(rows)->lines, (rows)->status, __VA_ARGS__), false)

#define ROW_BREAKS " \t;|\""

#endif
