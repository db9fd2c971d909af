#include "video/page.h"

#include "report/run/document.h"
#include "video/spool.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_SECTIONS = 200, MOST_STILLS = 20 };
enum { TIER_FAILED, TIER_UNRELATED, TIER_PAIR, TIER_ALONE };

static const char STYLE[] =
    "<style>.figures{display:flex;flex-wrap:wrap;gap:12px;margin-top:8px}figure{margin:0;flex:0 1 "
    "540px}"
    "figcaption{color:var(--faint);font-size:12px}img{max-width:100%;max-height:480px;min-width:"
    "240px}"
    ".curve{width:100%;height:80px;background:var(--well);border-radius:4px}"
    ".curve path{fill:none;stroke:var(--c);stroke-width:2;stroke-linecap:round;"
    "vector-effect:non-scaling-stroke}th:last-child{min-width:22em}td:nth-child(2){overflow-wrap:"
    "anywhere;min-width:12em}</style>\n";

void page_add(struct page *page, const struct input *input, const struct tally *tally)
{
    const struct job *job = &tally->job;
    struct entry entry = {input, page->entries.count, TIER_FAILED, 0};
    if (!job_has_failed(job)) {
        entry.tier = job->is_unrelated    ? TIER_UNRELATED
                     : job->has_reference ? TIER_PAIR
                                          : TIER_ALONE;
        entry.badness = badness_of(job, tally->means);
    }
    page->failures += entry.tier == TIER_FAILED;
    if (entry.tier == TIER_ALONE)
        entry.badness += (double)(tally->frozen.frames + tally->black.frames) / (double)tally->seen;
    PUSH(&page->arena, page->entries, entry);
    if (!(page->tallies || (page->tallies = nameless_file())) ||
        fwrite(tally, sizeof *tally, 1, page->tallies) != 1)
        page->error = errno;
}

static int worse_first(const void *first, const void *second)
{
    const struct entry *a = first, *b = second;
    return a->tier != b->tier         ? a->tier - b->tier
           : a->badness != b->badness ? (a->badness < b->badness) - (a->badness > b->badness)
                                      : a->number - b->number;
}

static json_t *recall(struct page *page, const struct entry *entry, struct tally *tally)
{
    errno = EIO;
    if (page->error || fseeko(page->tallies, entry->number * (off_t)sizeof *tally, SEEK_SET) != 0 ||
        fread(tally, sizeof *tally, 1, page->tallies) != 1) {
        page->error = page->error ? page->error : errno;
        return NULL;
    }
    return row_of_job(entry->input, tally);
}

static const char *text_in(const json_t *row, const char *name)
{
    const char *text = json_string_value(json_object_get(row, name));
    return text ? text : "";
}

static void write_cell(struct document *document, const char *kind, const char *text)
{
    fprintf(document->file, "<td class=\"%s\">", kind);
    document_label(document, NO_COLOUR, text);
    fputs("</td>", document->file);
}

/* Failures count apart, so that many of them do not crowd the plots out. */
static bool has_section(const struct page *page, int rank)
{
    return (rank > page->failures ? rank - page->failures : rank) <= MOST_SECTIONS;
}

static void write_line(struct document *document, const json_t *row, int rank, bool has_link,
                       unsigned metrics)
{
    FILE *file = document->file;
    const char *warning = json_string_value(json_array_get(json_object_get(row, "warnings"), 0));
    char number[32];
    fprintf(file, has_link ? "<tr><td><a href=\"#clip-%1$d\">%1$d</a></td>" : "<tr><td>%1$d</td>",
            rank);
    write_cell(document, "l", text_in(row, "distorted"));
    fprintf(file, "<td class=\"r\">%lld</td>", json_integer_value(json_object_get(row, "frames")));
    for (int i = 0; i < COLUMN_COUNT; i++)
        if (metrics & COLUMNS[i].metric)
            write_cell(document, "r", row_number(row, &COLUMNS[i], number));
    write_cell(document, "l", warning ? warning : text_in(row, "error"));
    fputs("</tr>\n", file);
}

static void write_table(struct page *page, struct document *document, unsigned metrics)
{
    FILE *file = document->file;
    struct tally tally;
    json_t *row;
    fputs("<div class=\"table\"><table>\n<tr><th></th><th class=\"l\">clip</th><th "
          "class=\"r\">frames</th>",
          file);
    for (int i = 0; i < COLUMN_COUNT; i++)
        if (metrics & COLUMNS[i].metric)
            fprintf(file, "<th class=\"r\">%s</th>", COLUMNS[i].name);
    fputs("<th></th></tr>\n", file);
    for (int i = 0;
         i < page->entries.count && (row = recall(page, &page->entries.items[i], &tally)); i++) {
        write_line(document, row, i + 1, has_section(page, i + 1), metrics);
        json_decref(row);
    }
    fputs("</table></div>\n", file);
}

/* A frame with no finite value leaves a gap. */
static void write_plot(FILE *file, const struct tally *tally, int column)
{
    const float *values = tally->plots[column];
    int count = (int)MIN(tally->seen, PLOT_POINTS), decimals = COLUMNS[column].decimals;
    float low = INFINITY, high = -INFINITY;
    for (int i = 0; i < count; i++) {
        low = isfinite(values[i]) ? MIN(low, values[i]) : low;
        high = isfinite(values[i]) ? MAX(high, values[i]) : high;
    }
    if (low > high)
        return;
    fprintf(file,
            "<figure><figcaption>%s of frames 0 to %ld: from %.*f to %.*f</figcaption>"
            "<svg class=\"curve %s\" viewBox=\"-0.5 -5 %d 110\" preserveAspectRatio=\"none\"><path "
            "d=\"",
            COLUMNS[column].name, tally->seen - 1, decimals, low, decimals, high,
            colour_class(column % PALETTE), count);
    for (int i = 0; i < count; i++) {
        bool starts = !i || !isfinite(values[i - 1]);
        if (isfinite(values[i]))
            fprintf(file, "%c%d %.0f%s", starts ? 'M' : 'L', i,
                    high > low ? 100 * (high - values[i]) / (high - low) : 50, starts ? "h0" : "");
    }
    fputs("\"/></svg></figure>\n", file);
}

static void write_section(struct document *document, const json_t *row, const struct tally *tally,
                          int rank)
{
    const json_t *text;
    size_t i;
    fprintf(document->file, "<div id=\"clip-%d\"></div>", rank);
    document_heading(document,
                     arena_format(document->arena, "%d. %s", rank, text_in(row, "distorted")));
    if (tally->job.has_reference)
        document_sentence(document, "Against %s", text_in(row, "reference"));
    if (job_has_failed(&tally->job))
        document_sentence(document, "Error: %s", text_in(row, "error"));
    json_array_foreach(json_object_get(row, "warnings"), i, text)
        document_sentence(document, "Warning: %s", json_string_value(text));
    json_array_foreach(json_object_get(row, "notes"), i, text)
        document_sentence(document, "Note: %s", json_string_value(text));
    fputs("<div class=\"figures\">\n", document->file);
    for (int column = 0; column < COLUMN_COUNT && !job_has_failed(&tally->job); column++)
        write_plot(document->file, tally, column);
    fputs("</div>\n", document->file);
}

static void write_sections(struct page *page, struct document *document)
{
    struct tally tally;
    json_t *row;
    const struct entry *entry = page->entries.items;
    for (int rank = 1, stills = 0; rank <= page->entries.count; rank++, entry++) {
        if (!has_section(page, rank) || !(row = recall(page, entry, &tally)))
            continue;
        write_section(document, row, &tally, rank);
        if (entry->tier != TIER_FAILED && stills++ < MOST_STILLS)
            write_stills(document->file, entry->input, tally.job, &tally.worst);
        json_decref(row);
    }
}

bool page_write(struct page *page, FILE *file, unsigned metrics, struct yoke_status *status)
{
    struct document document = {&page->arena, file, true};
    if (page->entries.count)
        qsort(page->entries.items, (size_t)page->entries.count, sizeof(struct entry), worse_first);
    document_open(&document, "Video quality");
    fputs(STYLE, file);
    document_sentence(&document,
                      "Clips that failed or look unrelated come first, then the worst. Up to %d "
                      "have plots, and up "
                      "to %d their worst frame.",
                      MOST_SECTIONS, MOST_STILLS);
    write_table(page, &document, metrics);
    write_sections(page, &document);
    document_close(&document);
    int error = page->error;
    if (page->tallies)
        fclose(page->tallies);
    arena_free(&page->arena);
    *page = (struct page){0};
    return !error ||
           status_fail(status, "cannot use a temporary file for the page: %s", strerror(error));
}
