#include "video/row.h"

#include <libavutil/avstring.h>
#include <stdlib.h>

/* A file's name need not be UTF-8, but JSON must. */
static json_t *text_of(const char *text)
{
    json_t *string = text ? json_string(text) : json_null();
    if (string || !text)
        return string;
    char *clean = grow_or_end(NULL, strlen(text) + 1, 3), *to = clean;
    for (const uint8_t *at = (const uint8_t *)text, *end = at + strlen(text), *next; at < end;
         at = next) {
        int32_t code;
        next = at;
        if (av_utf8_decode(&code, &next, end, 0) >= 0) {
            to = mempcpy(to, at, (size_t)(next - at));
        } else {
            to = stpcpy(to, "\xef\xbf\xbd");
            next = at + 1;
        }
    }
    string = json_stringn(clean, (size_t)(to - clean));
    free(clean);
    return string;
}

static json_t *row_of_names(const struct input *input)
{
    return json_pack("{si so so}", "format", 1, "reference", text_of(input->names[REFERENCE]),
                     "distorted", text_of(input->names[DISTORTED]));
}

static void set(json_t *row, const char *name, json_t *value)
{
    json_object_set_new(row, name, value ? value : json_null());
}

/* With no values, each is null; so is one that is not finite. */
static void add_numbers(json_t *row, unsigned metrics, const double *values)
{
    for (int i = 0; i < COLUMN_COUNT; i++)
        if (metrics & COLUMNS[i].metric)
            set(row, COLUMNS[i].name, values ? json_real(column_value(&COLUMNS[i], values)) : NULL);
}

static json_t *array_of(const struct spans *spans, bool has_times)
{
    json_t *array = json_array();
    for (const struct span *span = spans->kept; span < spans->kept + MIN(spans->count, MOST_SPANS);
         span++) {
        json_t *entry =
            json_pack("{sI sI}", "first", (json_int_t)span->first, "last", (json_int_t)span->last);
        if (has_times) {
            set(entry, "start_s", json_real(span->start_s));
            set(entry, "end_s", json_real(span->end_s));
        }
        json_array_append_new(array, entry);
    }
    return array;
}

static void add_pairing(json_t *row, const struct tally *tally)
{
    const struct job *job = &tally->job;
    set(row, "identical", json_boolean(tally->means[V_ERROR_ALL] == 0));
    set(row, "unrelated", json_boolean(job->is_unrelated));
    set(row, "reference_frames", json_integer(job->counts[REFERENCE]));
    set(row, "distorted_frames", json_integer(job->counts[DISTORTED]));
    set(row, "missing_frames", json_integer(tally->missing.frames));
    set(row, "repeated_frames", json_integer(tally->repeated));
    set(row, "extra_frames", json_integer(tally->extra));
    set(row, "missing", array_of(&tally->missing, false));
}

json_t *row_of_job(const struct input *input, const struct tally *tally)
{
    const struct job *job = &tally->job;
    bool has_failed = job_has_failed(job);
    json_t *row = row_of_names(input);
    set(row, "frames", json_integer(has_failed ? 0 : tally->frames));
    set(row, "error", text_of(has_failed ? job->error.message : NULL));
    add_numbers(row, job->metrics, has_failed ? NULL : tally->means);
    if (!has_failed) {
        if (job->metrics & FROZEN) {
            set(row, "frozen_s", json_real(tally->frozen.seconds));
            set(row, "frozen", array_of(&tally->frozen, true));
        }
        if (job->metrics & BLACK) {
            set(row, "black_s", json_real(tally->black.seconds));
            set(row, "black", array_of(&tally->black, true));
        }
        if (job->has_reference)
            add_pairing(row, tally);
        set(row, "width", json_integer(job->layout.width));
        set(row, "height", json_integer(job->layout.height));
        set(row, "bits", json_integer(job->layout.depth));
        set(row, "worst_frame", json_integer(tally->worst.numbers[DISTORTED]));
    }
    row_add_remarks(row, tally);
    return row;
}

json_t *row_of_frame(const struct input *input, const struct job *job, const struct score *score)
{
    bool counts = is_scored(job, score);
    json_t *row = row_of_names(input);
    set(row, "frame", json_integer(score->numbers[DISTORTED]));
    set(row, "reference_frame",
        job->has_reference && counts ? json_integer(score->numbers[REFERENCE]) : NULL);
    set(row, "time_s", json_real(score->time_s));
    add_numbers(row, job->metrics, counts ? score->values : NULL);
    return row;
}

const char *row_number(const json_t *row, const struct column *column, char text[static 32])
{
    const json_t *value = json_object_get(row, column->name);
    if (json_is_real(value)) {
        snprintf(text, 32, "%.*f", column->decimals, json_real_value(value));
        return text;
    }
    bool is_measured = json_is_null(json_object_get(row, "error")) ||
                       json_is_integer(json_object_get(row, "reference_frame"));
    return value && is_measured && column->metric == PSNR ? "inf" : "-";
}
