#include "compiler/front/source.h"

#include <ctype.h>
#include <stdlib.h>

static size_t line_end(const struct source *source, size_t offset)
{
    const char *end = memchr(source->text + offset, '\n', source->length - offset);
    return end ? (size_t)(end - source->text) : source->length;
}

size_t source_step(const struct source *source, size_t offset)
{
    const char *text = source->text;
    return (size_t)(past_token(text + offset, text + source->length) - text);
}

size_t source_skip_blanks(const struct source *source, size_t offset)
{
    while (offset < source->length) {
        if (source->text[offset] == '#')
            offset = line_end(source, offset);
        else if (isspace((unsigned char)source->text[offset]))
            offset++;
        else
            break;
    }
    return offset;
}

/* Reads `# 12 "file" 3`, where flag 3 marks a system header. `at` is past the #. */
static bool read_marker(const struct source *source, const char *at, struct source_line *next)
{
    char *end;
    long number = at[0] == ' ' && isdigit((unsigned char)at[1]) ? strtol(at, &end, 10) : -1;
    if (number < 0 || number >= INT32_MAX || !starts_with(end, " \""))
        return false;
    size_t quote = (size_t)(end + 1 - source->text), flags = source_step(source, quote);
    next->number = (int)number;
    next->file = arena_copy(source->arena, source->text + quote, flags - quote);
    next->system = memchr(source->text + flags, '3', line_end(source, flags) - flags);
    return true;
}

static void read_pragma(struct source *source, const struct source_line *line, size_t end)
{
    const char *text = arena_copy(source->arena, source->text + line->offset, end - line->offset);
    text = strchr(text, '#') + 1;
    const char *keyword = next_word(source->arena, &text), *owner = next_word(source->arena, &text);
    source->has_weak_pragma |= same_text(owner, "weak");
    if (same_text(owner, "pack"))
        return;
    memset(source->plain + line->offset, ' ', end - line->offset);
    if (!same_text(keyword, "pragma") || !same_text(owner, "omp"))
        return;
    struct directive directive = directive_parse(source->arena, text);
    directive.start = line->offset;
    directive.end = end;
    if (directive_is(&directive, "threadprivate"))
        PUSH(source->arena, source->threadprivates, source->directives.count);
    if (!line->system || !directive.is_loop)
        PUSH(source->arena, source->directives, directive);
}

static void read_lines(struct source *source)
{
    struct source_line line = {.file = "\"\"", .number = 1};
    do {
        size_t end = line_end(source, line.offset);
        PUSH(source->arena, source->lines, line);
        const char *start = source->text + line.offset;
        start += strspn(start, " \t");
        if (*start != '#' || !read_marker(source, start + 1, &line)) {
            if (*start == '#')
                read_pragma(source, &line, end);
            line.number += line.number < INT32_MAX;
        }
        line.offset = end + 1;
    } while (line.offset < source->length);
}

static void blank_between(struct source *source, size_t begin, size_t end)
{
    for (size_t at = source_skip_blanks(source, begin); at < end;) {
        size_t next = source_step(source, at);
        memset(source->plain + at, ' ', next - at);
        at = source_skip_blanks(source, next);
    }
}

static bool word_at(const char *text, const char *word)
{
    return starts_with(text, word) && !is_word_character(text[strlen(word)]);
}

/* gcc's own headers, <immintrin.h> above all, give libclang thousands of errors. A function's body
 * is a brace at the top level, after a parenthesis, in a declaration with no tag or initialiser. */
static void blank_system_bodies(struct source *source)
{
    int depth = 0, braces = 0;
    size_t body = 0;
    char previous = ';';
    bool function = true;
    for (size_t at = source_skip_blanks(source, 0); at < source->length;
         at = source_skip_blanks(source, source_step(source, at))) {
        const char *token = source->text + at;
        if (depth == 0 && (*token == '=' || word_at(token, "struct") || word_at(token, "union") ||
                           word_at(token, "enum")))
            function = false;
        if (depth == 0 && *token == '{' && previous == ')' && function &&
            source_line_at(source, at)->system)
            body = at + 1;
        depth += (*token == '{' || *token == '(') - (*token == '}' || *token == ')');
        if (depth == 0 && (*token == ';' || *token == '}')) {
            if (body)
                blank_between(source, body, at);
            body = 0;
            function = true;
        }
        braces += (*token == '{') - (*token == '}');
        source->code_tokens += braces > 0 && !source_line_at(source, at)->system;
        previous = *token;
    }
}

void source_read(struct source *source, struct arena *arena, const char *text, size_t length)
{
    *source = (struct source){.arena = arena, .text = text, .length = length};
    source->plain = arena_copy(arena, text, length);
    read_lines(source);
    blank_system_bodies(source);
}

const struct source_line *source_line_at(const struct source *source, size_t offset)
{
    int low = 0, high = source->lines.count;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        *(source->lines.items[middle].offset <= offset ? &low : &high) = middle;
    }
    return &source->lines.items[low];
}

struct spot source_spot(const struct source *source, size_t offset)
{
    const struct source_line *line = source_line_at(source, offset);
    return (struct spot){offset, arena_format(source->arena, "# %d %s", line->number, line->file)};
}

const char *source_file_name(const struct source *source, size_t offset)
{
    const char *quoted = source_line_at(source, offset)->file;
    char *name = arena_allocate(source->arena, strlen(quoted)), *out = name;
    for (const char *in = quoted + 1; in[0] && in[1]; in++) {
        if (*in == '\\' && strspn(in + 1, "01234567") >= 3) {
            *out++ = (char)((in[1] - '0') * 64 + (in[2] - '0') * 8 + in[3] - '0');
            in += 3;
        } else if (*in == '\\') {
            in++;
            *out++ = (char)(*in == 'n' ? '\n' : *in == 't' ? '\t' : *in);
        } else {
            *out++ = *in;
        }
    }
    return name;
}

int source_directive_from(const struct source *source, size_t offset)
{
    int low = 0, high = source->directives.count;
    while (low < high) {
        int middle = (low + high) / 2;
        if (source->directives.items[middle].start < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct directive *source_directive_before(const struct source *source, size_t offset)
{
    int index = source_directive_from(source, offset);
    const struct directive *last = index ? &source->directives.items[index - 1] : NULL;
    return last && source_skip_blanks(source, last->end) == offset ? last : NULL;
}
