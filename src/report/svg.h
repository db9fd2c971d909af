/* The pieces of an SVG picture. Lengths are in pixels. */
#ifndef YOKE_REPORT_SVG_H
#define YOKE_REPORT_SVG_H

#include <stdio.h>

struct svg_style {
    int size;
    unsigned colour;    /* 0xRRGGBB */
    const char *anchor; /* start, middle or end */
    const char *weight; /* normal or bold */
};

void svg_open(FILE *file, int width, int height, const char *title);
void svg_close(FILE *file);
void svg_box(FILE *file, int x, int y, int width, int height, unsigned colour);

/* Markup stays text, and bytes that XML cannot hold show as U+FFFD. The first serves HTML too. */
void markup_text(FILE *file, const char *text);
void svg_text(FILE *file, int x, int y, const struct svg_style *style, const char *text);

/* At least as wide as the text will be, in the usual fonts. */
int svg_text_width(const struct svg_style *style, const char *text);

#endif
