#include "report/run/document.h"

#include "base/common.h"
#include "report/svg.h"

#define EMBED(name, file)                                                                          \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"" ASSETS "/" file "\"\n"                   \
            ".byte 0\n.popsection");                                                               \
    extern const char(name)[] __attribute__((visibility("hidden")))

EMBED(page_style, "page.css");
EMBED(page_script, "page.js");

const char *colour_class(int colour)
{
    static const char *const NAMES[PALETTE] = {"c0", "c1", "c2", "c3", "c4", "c5", "c6", "c7"};
    return colour == COLOUR_PLAIN            ? "plain"
           : colour == COLOUR_PALE           ? "pale"
           : colour >= 0 && colour < PALETTE ? NAMES[colour]
                                             : "other";
}

/* Text from JSON is UTF-8, in which the second set of control codes starts with 0xc2. */
static void put(const struct document *document, const char *text)
{
    if (document->is_page) {
        markup_text(document->file, text);
        return;
    }
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        bool is_second_set = *at == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0;
        fputc(is_second_set || *at < ' ' || *at == 0x7f ? '?' : *at, document->file);
        at += is_second_set;
    }
}

static void markup(const struct document *document, const char *on_page, const char *in_terminal)
{
    fputs(document->is_page ? on_page : in_terminal, document->file);
}

void document_open(struct document *document, const char *title)
{
    if (!document->is_page)
        return;
    fprintf(document->file,
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
            "<style>\n%s</style>\n<title>",
            page_style);
    put(document, title);
    fputs("</title>\n</head>\n<body>\n<h1>", document->file);
    put(document, title);
    fputs("</h1>\n", document->file);
}

void document_close(struct document *document)
{
    if (document->is_page)
        fprintf(document->file, "<script>\n%s</script>\n</body>\n</html>\n", page_script);
}

void document_heading(struct document *document, const char *text)
{
    markup(document, "<h2>", "\n");
    put(document, text);
    markup(document, "</h2>\n", "\n");
}

void document_label(struct document *document, int colour, const char *text)
{
    if (document->is_page && colour != NO_COLOUR)
        fprintf(document->file, "<i class=\"%s\"></i>", colour_class(colour));
    put(document, text);
}

void document_subheading(struct document *document, int colour, const char *text)
{
    markup(document, "<h3>", "\n");
    document_label(document, colour, text);
    markup(document, "</h3>\n", "\n");
}

void document_figures(struct document *document, const struct figure *figures, int count)
{
    markup(document, "<dl>", "");
    for (int i = 0; i < count; i++) {
        markup(document, "<div><dt>", i ? "   " : "");
        put(document, figures[i].label);
        markup(document, "</dt><dd>", ": ");
        put(document, figures[i].value);
        markup(document, "</dd></div>", "");
    }
    markup(document, "</dl>\n", "\n");
}

void document_sentence(struct document *document, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    markup(document, "<p>", "  ");
    put(document, arena_vformat(document->arena, format, arguments));
    markup(document, "</p>\n", "\n");
    va_end(arguments);
}

struct table table_of(struct document *document, const char *alignments, ...)
{
    struct table table = {.document = document, .alignments = alignments};
    va_list headers;
    va_start(headers, alignments);
    for (const char *column = alignments; *column; column++)
        table_add(&table, va_arg(headers, const char *));
    va_end(headers);
    return table;
}

void table_add(struct table *table, const char *text)
{
    table_add_coloured(table, NO_COLOUR, text);
}

void table_add_coloured(struct table *table, int colour, const char *text)
{
    PUSH(table->document->arena, table->cells, {text, colour, 0});
}

void table_add_bar(struct table *table, int colour, double part)
{
    PUSH(table->document->arena, table->cells, {NULL, colour, MIN(MAX(part, 0), 1)});
}

static void write_for_page(const struct table *table, int columns)
{
    FILE *file = table->document->file;
    fputs("<div class=\"table\"><table>\n", file);
    for (int i = 0; i < table->cells.count; i++) {
        const struct cell *cell = &table->cells.items[i];
        const char *tag = i < columns ? "th" : "td";
        fprintf(file, "%s<%s class=\"%c\">", i % columns ? "" : "<tr>", tag,
                table->alignments[i % columns]);
        if (cell->text)
            document_label(table->document, cell->colour, cell->text);
        else
            fprintf(file,
                    "<div class=\"bar\"><div class=\"%s\" style=\"width:%.1f%%\"></div></div>",
                    colour_class(cell->colour), 100 * cell->part);
        fprintf(file, "</%s>%s", tag, (i + 1) % columns ? "" : "</tr>\n");
    }
    fputs("</table></div>\n", file);
}

static int letters_in(const char *text)
{
    int count = 0;
    for (; text && *text; text++)
        count += (*text & 0xc0) != 0x80;
    return count;
}

/* One very long cell does not widen every row. */
static void write_for_terminal(const struct table *table, int columns)
{
    enum { WIDEST = 72 };
    FILE *file = table->document->file;
    int *widths = NEW_ARRAY(table->document->arena, int, columns), owed = 0;
    for (int i = 0; i < table->cells.count; i++)
        widths[i % columns] =
            MAX(widths[i % columns], MIN(letters_in(table->cells.items[i].text), WIDEST));
    for (int i = 0; i < table->cells.count; i++) {
        const char *text = table->cells.items[i].text;
        char alignment = table->alignments[i % columns];
        int spare = MAX(widths[i % columns] - letters_in(text), 0);
        if (alignment != 'b' && (!text || !*text)) {
            owed += 2 + spare;
        } else if (alignment != 'b') {
            fprintf(file, "%*s", owed + 2 + (alignment == 'r' ? spare : 0), "");
            put(table->document, text);
            owed = alignment == 'l' ? spare : 0;
        }
        if ((i + 1) % columns == 0) {
            fputc('\n', file);
            owed = 0;
        }
    }
}

void table_write(const struct table *table)
{
    int columns = (int)strlen(table->alignments);
    if (columns)
        (table->document->is_page ? write_for_page : write_for_terminal)(table, columns);
}
