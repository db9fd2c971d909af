/* Draws the 12 leads on ECG paper, at 25 mm/s and 10 mm/mV: three rows of four, and then strips of
 * lead II for the rhythm. A record of under 10 s shows its start in every column. */
#include "ecg/result.h"

#include "base/common.h"
#include "report/svg.h"

/* Lengths are in mm, and times in ms. */
enum { PIXELS_PER_MM = 4, ROWS = 3, COLUMNS = 4, ROW_HEIGHT = 40, TOP = 15, LEFT = 15, RIGHT = 5 };
enum { MS_PER_MM = 40, MM_PER_MV = 10, COLUMN_TIME = 2500, STRIP_TIME = COLUMNS * COLUMN_TIME };

static const struct svg_style LABEL = {14, 0x000000, "start", "bold"};
static const struct svg_style CAPTION = {13, 0x000000, "start", "normal"};

static void draw_grid(FILE *file, int width, int bottom, int every, const char *style)
{
    fprintf(file, "<path fill=\"none\" %s d=\"", style);
    for (int x = 0; x <= width; x += every)
        fprintf(file, "M%d %dV%d", x * PIXELS_PER_MM, TOP * PIXELS_PER_MM, bottom * PIXELS_PER_MM);
    for (int y = TOP; y <= bottom; y += every)
        fprintf(file, "M0 %dH%d", y * PIXELS_PER_MM, width * PIXELS_PER_MM);
    fputs("\"/>\n", file);
}

static int baseline_of(int row)
{
    return TOP + ROW_HEIGHT / 2 + 5 + row * ROW_HEIGHT;
}

static void start_line(FILE *file)
{
    fputs("<polyline fill=\"none\" stroke=\"#000\" stroke-linejoin=\"round\" points=\"", file);
}

static void add_point(FILE *file, double left, int row, double ms, double mv)
{
    fprintf(file, "%.1f,%.2f ", (left + ms / MS_PER_MM) * PIXELS_PER_MM,
            (baseline_of(row) - mv * MM_PER_MV) * PIXELS_PER_MM);
}

/* 1 mV for 200 ms. */
static void draw_calibration(FILE *file, int row)
{
    static const int corners[][2] = {{0, 0}, {80, 0}, {80, 1}, {280, 1}, {280, 0}, {360, 0}};
    start_line(file);
    for (int i = 0; i < COUNT(corners); i++)
        add_point(file, LEFT - 12, row, corners[i][0], corners[i][1]);
    fputs("\"/>\n", file);
}

static void draw_lead(FILE *file, const struct leads *leads, int lead, double left, int row,
                      int from, int time)
{
    svg_text(file, (int)left * PIXELS_PER_MM, (baseline_of(row) - 11) * PIXELS_PER_MM, &LABEL,
             LEAD_NAMES[lead]);
    start_line(file);
    for (int sample = from; sample < MIN(from + time, leads->samples); sample++)
        add_point(file, left, row, sample - from, leads->mv[lead][sample]);
    fputs("\"/>\n", file);
}

void write_svg(const struct result *result, FILE *file)
{
    const struct leads *leads = &result->record.whole;
    int strips = leads->samples > COLUMN_TIME ? (leads->samples + STRIP_TIME - 1) / STRIP_TIME : 0;
    int column_time = leads->samples > 1500 ? COLUMN_TIME : 1600;
    int width = LEFT + COLUMNS * column_time / MS_PER_MM + RIGHT;
    int height = TOP + (ROWS + strips) * ROW_HEIGHT + 10;
    svg_open(file, width * PIXELS_PER_MM, height * PIXELS_PER_MM, result->name);
    draw_grid(file, width, height, 1, "stroke=\"#f6cfcf\" stroke-width=\"0.5\"");
    draw_grid(file, width, height, 5, "stroke=\"#ec9f9f\"");
    svg_text(file, 12, 24, &LABEL, arena_format(result->arena, "%s (simulated)", result->name));
    svg_text(file, 12, 46, &CAPTION,
             arena_format(result->arena, "25 mm/s, 10 mm/mV. %s", measures_line(result)));
    for (int lead = 0; lead < LEADS; lead++) {
        int offset = lead / ROWS * column_time;
        draw_lead(file, leads, lead, LEFT + (double)offset / MS_PER_MM, lead % ROWS,
                  leads->samples >= STRIP_TIME ? offset : 0, column_time);
    }
    for (int strip = 0; strip < strips; strip++)
        draw_lead(file, leads, LEAD_II, LEFT, ROWS + strip, strip * STRIP_TIME, STRIP_TIME);
    for (int row = 0; row < ROWS + strips; row++)
        draw_calibration(file, row);
    svg_close(file);
}
