#include "report/svg.h"

#include <locale.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

void markup_text(FILE *file, const char *text)
{
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0), before = uselocale(utf8);
    for (size_t left = strlen(text), length; left; text += length, left -= length) {
        wchar_t letter;
        length = mbrtowc(&letter, text, left, &(mbstate_t){0});
        if (length > left || !iswprint(letter)) {
            letter = 0xfffd;
            length = length > left ? 1 : length;
        }
        if (letter > '~' || strchr("<>&\"", letter))
            fprintf(file, "&#%d;", (int)letter);
        else
            fputc(letter, file);
    }
    uselocale(before);
    if (utf8)
        freelocale(utf8);
}

void svg_open(FILE *file, int width, int height, const char *title)
{
    fprintf(file,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
            "viewBox=\"0 0 %d %d\" font-family=\"sans-serif\">\n<title>",
            width, height, width, height);
    markup_text(file, title);
    fputs("</title>\n", file);
    svg_box(file, 0, 0, width, height, 0xffffff);
}

void svg_close(FILE *file)
{
    fputs("</svg>\n", file);
}

void svg_box(FILE *file, int x, int y, int width, int height, unsigned colour)
{
    fprintf(file, "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" fill=\"#%06x\"/>\n", x, y,
            width, height, colour);
}

void svg_text(FILE *file, int x, int y, const struct svg_style *style, const char *text)
{
    fprintf(file,
            "<text x=\"%d\" y=\"%d\" font-size=\"%d\" fill=\"#%06x\" text-anchor=\"%s\" "
            "font-weight=\"%s\">",
            x, y, style->size, style->colour, style->anchor, style->weight);
    markup_text(file, text);
    fputs("</text>\n", file);
}

int svg_text_width(const struct svg_style *style, const char *text)
{
    return (int)strlen(text) * style->size * 7 / 10;
}
