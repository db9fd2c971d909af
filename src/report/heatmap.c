/* Grids as heat maps, two abreast. Every cell also shows its value, so colour is never needed. */
#include "base/common.h"
#include "report/grid.h"
#include "report/svg.h"

enum { MARGIN = 24, TOP = 76, ROW = 24, HEAD = 44, ABREAST = 2 };
enum { PALE = 0xe3eef9, DEEP = 0x0b4a8f, BLANK = 0xf4f4f4, INK = 0x1a1a1a, GREY = 0x555555 };

static const struct svg_style TITLE = {18, INK, "start", "bold"},
                              CAPTION = {12, GREY, "start", "normal"},
                              HEADING = {13, INK, "start", "bold"},
                              NAME = {11, GREY, "middle", "normal"},
                              ON_PALE = {11, INK, "middle", "normal"},
                              ON_DEEP = {11, 0xffffff, "middle", "normal"};

static unsigned colour_of(double shade)
{
    unsigned colour = 0;
    for (int shift = 0; shift < 24; shift += 8)
        colour |= (unsigned)((1 - shade) * (PALE >> shift & 0xff) + shade * (DEEP >> shift & 0xff))
                  << shift;
    return colour;
}

static void draw_grid(FILE *file, const struct grid *grid, int left, int top, int width)
{
    svg_text(file, left, top + 14, &HEADING, grid->title);
    for (int row = 0; row < grid->size; row++) {
        char name[64];
        int y = top + HEAD + row * ROW;
        snprintf(name, sizeof name, "%s%d", grid->noun, row);
        svg_text(file, left + (row + 1) * width + width / 2, top + HEAD - 7, &NAME, name);
        svg_text(file, left + width / 2, y + 16, &NAME, name);
        for (int column = 0; column < grid->size; column++) {
            double shade = grid->shades[row * grid->size + column];
            int x = left + (column + 1) * width;
            svg_box(file, x, y, width - 1, ROW - 1, shade < 0 ? BLANK : colour_of(MIN(shade, 1)));
            svg_text(file, x + width / 2, y + 16, shade > 0.6 ? &ON_DEEP : &ON_PALE,
                     grid->cells[row * grid->size + column]);
        }
    }
}

void grids_draw(FILE *file, const char *title, const char *caption, const struct grid *grids,
                int count)
{
    int cell = 46, size = 0, panel = 0;
    for (const struct grid *grid = grids; grid < grids + count; grid++) {
        size = MAX(size, grid->size);
        panel = MAX(panel, svg_text_width(&HEADING, grid->title));
        for (int i = 0; i < grid->size * grid->size; i++)
            cell = MAX(cell, svg_text_width(&ON_PALE, grid->cells[i]) + 4);
    }
    int across = MAX(panel, (size + 1) * cell) + MARGIN, down = HEAD + size * ROW + MARGIN;
    int words = MAX(svg_text_width(&TITLE, title), svg_text_width(&CAPTION, caption)) + MARGIN;
    svg_open(file, MARGIN + MAX(MIN(count, ABREAST) * across, words),
             TOP + (count + ABREAST - 1) / ABREAST * down, title);
    svg_text(file, MARGIN, 36, &TITLE, title);
    svg_text(file, MARGIN, 58, &CAPTION, caption);
    for (int i = 0; i < count; i++)
        draw_grid(file, &grids[i], MARGIN + i % ABREAST * across, TOP + i / ABREAST * down, cell);
    svg_close(file);
}
