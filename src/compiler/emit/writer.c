#include "compiler/emit/writer.h"

void put(struct writer *writer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *line = arena_vformat(writer->arena, format, arguments);
    va_end(arguments);
    writer->depth -= *line == '}';
    int indent = *line && *line != '#' ? 4 * writer->depth : 0;
    PUSH(writer->arena, writer->lines, TEXT(writer, "%*s%s\n", indent, "", line));
    writer->depth += ends_with(line, "{");
}

const char *writer_text(const struct writer *writer)
{
    size_t length = 0;
    for (int i = 0; i < writer->lines.count; i++)
        length += strlen(writer->lines.items[i]);
    char *text = arena_allocate(writer->arena, length + 1), *end = text;
    for (int i = 0; i < writer->lines.count; i++)
        end = stpcpy(end, writer->lines.items[i]);
    return text;
}
