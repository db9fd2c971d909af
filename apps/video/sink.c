#include "video/sink.h"

#include "report/run/document.h"

#include <csv.h>

enum { DIGITS = 10 };

static void put_text(FILE *file, const char *text)
{
    document_label(&(struct document){.file = file}, NO_COLOUR, text);
}

static int width_of(const struct column *column)
{
    return (int)MAX(strlen(column->name), 6) + 2;
}

/* Names come last, so the columns line up without knowing the longest. */
static void table_header(const struct sink *sink)
{
    fputs("frames", sink->file);
    for (const struct column *column = COLUMNS; column < COLUMNS + COLUMN_COUNT; column++)
        if (sink->metrics & column->metric)
            fprintf(sink->file, "%*s", width_of(column), column->name);
    fputs("  clip\n", sink->file);
}

static void table_remark(FILE *file, const char *label, const json_t *text)
{
    fprintf(file, "        %s: ", label);
    put_text(file, json_string_value(text));
    fputc('\n', file);
}

static void table_row(const struct sink *sink, const json_t *row)
{
    FILE *file = sink->file;
    const json_t *reference = json_object_get(row, "reference"), *text;
    char number[32];
    size_t i;
    fprintf(file, "%6lld", json_integer_value(json_object_get(row, "frames")));
    for (const struct column *column = COLUMNS; column < COLUMNS + COLUMN_COUNT; column++)
        if (sink->metrics & column->metric)
            fprintf(file, "%*s", width_of(column), row_number(row, column, number));
    fputs("  ", file);
    put_text(file, json_string_value(json_object_get(row, "distorted")));
    if (json_is_string(reference)) {
        fputs(" against ", file);
        put_text(file, json_string_value(reference));
    }
    fputc('\n', file);
    if (json_is_string(text = json_object_get(row, "error")))
        table_remark(file, "error", text);
    json_array_foreach(json_object_get(row, "warnings"), i, text)
        table_remark(file, "warning", text);
    json_array_foreach(json_object_get(row, "notes"), i, text) table_remark(file, "note", text);
}

/* A spreadsheet would run a cell that starts like a formula. */
static void csv_text(FILE *file, const char *text)
{
    struct arena arena = {0};
    char first = text[strspn(text, " ")];
    if (first && strchr("=+-@\t\r", first))
        text = arena_format(&arena, "'%s", text);
    csv_fwrite(file, text, strlen(text));
    arena_free(&arena);
}

static void csv_value(FILE *file, const json_t *value)
{
    if (json_is_string(value)) {
        csv_text(file, json_string_value(value));
    } else if (json_array_size(value)) {
        struct arena arena = {0};
        const char *joined = json_string_value(json_array_get(value, 0));
        for (size_t i = 1; i < json_array_size(value); i++)
            joined =
                arena_format(&arena, "%s; %s", joined, json_string_value(json_array_get(value, i)));
        csv_text(file, joined);
        arena_free(&arena);
    } else if (json_is_number(value) || json_is_boolean(value)) {
        json_dumpf(value, file, JSON_ENCODE_ANY | JSON_REAL_PRECISION(DIGITS));
    }
}

/* With no row, the header. */
static void csv_cell(FILE *file, const json_t *row, const char *name)
{
    if (!same_text(name, "reference"))
        fputc(',', file);
    if (row)
        csv_value(file, json_object_get(row, name));
    else
        fputs(name, file);
}

static void csv_cells(FILE *file, const json_t *row, const char *const *names)
{
    for (; *names; names++)
        csv_cell(file, row, *names);
}

static void csv_row(const struct sink *sink, const json_t *row)
{
    static const char *const OF_FRAME[] = {"reference",       "distorted", "frame",
                                           "reference_frame", "time_s",    NULL};
    static const char *const OF_JOB[] = {"reference", "distorted", "frames", "error", NULL};
    static const char *const OF_PAIR[] = {"identical",       "unrelated",    "missing_frames",
                                          "repeated_frames", "extra_frames", NULL};
    static const char *const LAST[] = {"width", "height",   "bits", "worst_frame",
                                       "notes", "warnings", NULL};
    FILE *file = sink->file;
    char number[32];
    csv_cells(file, row, sink->takes_frames ? OF_FRAME : OF_JOB);
    for (const struct column *column = COLUMNS; column < COLUMNS + COLUMN_COUNT; column++) {
        if (sink->metrics & column->metric)
            csv_cell(file, row, column->name);
        if (row && same_text(row_number(row, column, number), "inf"))
            fputs("inf", file);
    }
    if (!sink->takes_frames) {
        if (sink->metrics & FROZEN)
            csv_cell(file, row, "frozen_s");
        if (sink->metrics & BLACK)
            csv_cell(file, row, "black_s");
        if (sink->has_references)
            csv_cells(file, row, OF_PAIR);
        csv_cells(file, row, LAST);
    }
    fputc('\n', file);
}

void sink_start(struct sink *sink)
{
    if (sink->format == FORMAT_TABLE)
        table_header(sink);
    else if (sink->format == FORMAT_CSV)
        csv_row(sink, NULL);
}

void sink_add(struct sink *sink, const json_t *row, const struct input *input,
              const struct tally *tally)
{
    switch (sink->format) {
    case FORMAT_TABLE:
        table_row(sink, row);
        break;
    case FORMAT_JSON:
        json_dumpf(row, sink->file, JSON_REAL_PRECISION(DIGITS));
        fputc('\n', sink->file);
        break;
    case FORMAT_CSV:
        csv_row(sink, row);
        break;
    case FORMAT_PAGE:
        page_add(&sink->page, input, tally);
    }
}

bool sink_end(struct sink *sink, struct yoke_status *status)
{
    return sink->format != FORMAT_PAGE ||
           page_write(&sink->page, sink->file, sink->metrics, status);
}
