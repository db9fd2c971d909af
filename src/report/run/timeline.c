/* The page's timeline: a lane for each device, and a box for each stretch of work. It is whole as
 * it stands; page.js adds zooming and a note under the pointer. */
#include "base/common.h"
#include "report/run/sections.h"

/* The picture's own units: a lane is 1 high, and the run this wide. page.js knows that too. */
static const double WIDTH = 100000;

static double end_of(const struct run *run)
{
    double end_s = MAX(run->wall_s, 1e-9);
    for (int i = 0; i < run->spans.count; i++)
        end_s = MAX(end_s, run->spans.items[i].start_s + run->spans.items[i].seconds);
    return end_s;
}

static void write_lanes(struct document *document, const struct run *run, double end_s)
{
    FILE *file = document->file;
    fprintf(file,
            "<svg viewBox=\"0 0 %.0f %d\" preserveAspectRatio=\"none\" role=\"img\" "
            "aria-label=\"When each device ran each loop\">\n",
            WIDTH, run->devices.count);
    for (int i = 0; i < run->spans.count; i++) {
        const struct run_span *span = &run->spans.items[i];
        int standing = run->loops.items[span->loop].standing;
        fprintf(file,
                "<rect class=\"%s\" x=\"%.4f\" y=\"%d.15\" width=\"%.4f\" height=\".7\" "
                "data-loop=\"%d\" data-n=\"%.0f\"/>\n",
                colour_class(standing), WIDTH * span->start_s / end_s, span->device,
                MAX(WIDTH * span->seconds / end_s, 1e-4), standing, span->iterations);
    }
    fputs("</svg>\n", file);
}

/* Every loop is listed, since the note takes its name from here. Grey ones are hidden. */
static void write_legend(struct document *document, const struct run *run)
{
    fputs("<ul class=\"legend\">\n", document->file);
    for (int i = 0; i < run->loops.count; i++) {
        fputs(i < PALETTE ? "<li>" : "<li hidden>", document->file);
        document_label(document, i, run->by_time[i]->place);
        fputs("</li>\n", document->file);
    }
    if (run->loops.count > PALETTE)
        fputs("<li><i class=\"other\"></i>other loops</li>\n", document->file);
    fputs("</ul>\n", document->file);
}

void write_timeline(struct document *document, const struct run *run)
{
    enum { ROOMY_LANES = 12 };
    FILE *file = document->file;
    if (!document->is_page || !run->loops.count)
        return;
    document_heading(document, "Timeline");
    if (!run->spans.count) {
        document_sentence(
            document, run->has_timeline
                          ? "No launch is on the timeline."
                          : "The release of yoke that built this program recorded no timeline.");
        return;
    }
    double end_s = end_of(run);
    fprintf(file,
            "<div id=\"timeline\" data-seconds=\"%.9g\" style=\"--lane:%dpx\">\n"
            "<ul class=\"lanes\">\n",
            end_s, run->devices.count > ROOMY_LANES ? 16 : 34);
    for (int i = 0; i < run->devices.count; i++) {
        fputs("<li>", file);
        document_label(document, NO_COLOUR, run->devices.items[i].label);
        fputs("</li>\n", file);
    }
    fputs("</ul>\n<div class=\"plot\">\n", file);
    write_lanes(document, run, end_s);
    fprintf(file,
            "</div>\n<div class=\"axis\"><span style=\"left:0\">0 s</span>"
            "<span style=\"left:100%%\">%s</span></div>\n",
            seconds_text(document->arena, end_s));
    write_legend(document, run);
    fputs("</div>\n", file);
    if (!run->timeline_is_complete)
        document_sentence(document, "The run had more work than a report holds, so a box may stand "
                                    "for several launches and the gaps between them.");
}
