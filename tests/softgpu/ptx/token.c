/* Cuts PTX into tokens, and reads its numbers. */
#include "ptx/parser.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_$"

void ptx_refuse(struct refusal *refusal, int line, const char *format, ...)
{
    int length = snprintf(refusal->message, sizeof refusal->message, "PTX line %d: ", line);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(refusal->message + length, sizeof refusal->message - length, format, arguments);
    va_end(arguments);
    longjmp(refusal->escape, 1);
}

static bool is_in(char letter, const char *set)
{
    return letter && strchr(set, letter);
}

static size_t blank_length(struct parser *parser, const char *at)
{
    if (starts_with(at, "//"))
        return strcspn(at, "\n");
    if (!starts_with(at, "/*"))
        return strspn(at, " \t\r\n");
    const char *end = strstr(at + 2, "*/");
    if (!end)
        REFUSE(parser, "a comment has no end");
    return end + 2 - at;
}

/* An opcode is one word with all its modifiers, which may hold "::". */
static size_t word_length(const char *at)
{
    size_t length = 1 + strspn(at + 1, LETTERS DIGITS ".");
    while (starts_with(at + length, "::"))
        length += 2 + strspn(at + length + 2, LETTERS DIGITS ".");
    return length;
}

static size_t number_length(const char *at)
{
    size_t length = strspn(at, LETTERS DIGITS ".");
    bool has_signed_exponent = strspn(at, DIGITS ".") == length - 1 &&
                               is_in(at[length - 1], "eE") && is_in(at[length], "+-");
    return has_signed_exponent ? length + 1 + strspn(at + length + 1, DIGITS) : length;
}

static enum token_kind kind_at(const char *at)
{
    if (is_in(*at, LETTERS "%"))
        return TOKEN_WORD;
    if (is_in(*at, DIGITS))
        return TOKEN_NUMBER;
    if (*at == '.')
        return TOKEN_DIRECTIVE;
    if (*at == '"')
        return TOKEN_STRING;
    return *at ? TOKEN_MARK : TOKEN_END;
}

static size_t token_length(struct parser *parser, const char *at)
{
    switch (parser->kind) {
    case TOKEN_WORD:
        return word_length(at);
    case TOKEN_NUMBER:
        return number_length(at);
    case TOKEN_DIRECTIVE:
        return 1 + strspn(at + 1, LETTERS DIGITS);
    case TOKEN_STRING: {
        size_t length = 1 + strcspn(at + 1, "\"\n");
        if (at[length] != '"')
            REFUSE(parser, "a string has no end");
        return length + 1;
    }
    default:
        return parser->kind == TOKEN_MARK;
    }
}

void advance(struct parser *parser)
{
    for (size_t blank; (blank = blank_length(parser, parser->rest));)
        while (blank--)
            parser->line += *parser->rest++ == '\n';
    parser->kind = kind_at(parser->rest);
    size_t length = token_length(parser, parser->rest);
    parser->token = arena_copy(parser->arena, parser->rest, length);
    parser->rest += length;
}

void skip_line(struct parser *parser)
{
    parser->rest += strcspn(parser->rest, "\n");
    advance(parser);
}

bool sees(const struct parser *parser, const char *token)
{
    return same_text(parser->token, token);
}

bool eat(struct parser *parser, const char *token)
{
    if (!sees(parser, token))
        return false;
    advance(parser);
    return true;
}

void expect(struct parser *parser, const char *token)
{
    if (!eat(parser, token))
        REFUSE(parser, "expected '%s' but found '%s'", token, parser->token);
}

const char *expect_kind(struct parser *parser, enum token_kind kind)
{
    static const char *const NAMES[] = {"the end", "a name", "a directive", "a number", "a string"};
    const char *token = parser->token;
    if (parser->kind != kind)
        REFUSE(parser, "expected %s but found '%s'", NAMES[kind], token);
    advance(parser);
    return token;
}

/* Returns whether all of `text` is one number. */
static bool read_number(const char *text, struct operand *number)
{
    char *end;
    errno = 0;
    if (text[0] == '0' && is_in(text[1], "fFdD")) {
        number->kind = is_in(text[1], "fF") ? OPERAND_FLOAT : OPERAND_DOUBLE;
        number->bits = strtoull(text + 2, &end, 16);
        return !*end && end - text == (number->kind == OPERAND_FLOAT ? 10 : 18);
    }
    if (is_in(text[strspn(text, DIGITS)], ".eE")) {
        double value = strtod(text, &end);
        number->kind = OPERAND_DOUBLE;
        memcpy(&number->bits, &value, sizeof value);
        return !*end;
    }
    number->kind = OPERAND_INTEGER;
    number->bits = starts_with(text, "0b") ? strtoull(text + 2, &end, 2) : strtoull(text, &end, 0);
    return !errno && (!*end || same_text(end, "U"));
}

struct operand *parse_number(struct parser *parser)
{
    struct operand *number = NEW(parser->arena, struct operand);
    bool negative = eat(parser, "-");
    const char *text = expect_kind(parser, TOKEN_NUMBER);
    if (!read_number(text, number))
        REFUSE(parser, "'%s' is not a number", text);
    if (negative && number->kind == OPERAND_INTEGER)
        number->bits = -number->bits;
    else if (negative)
        number->bits ^= 1ULL << (number->kind == OPERAND_FLOAT ? 31 : 63);
    return number;
}

static uint64_t parse_integer(struct parser *parser)
{
    const struct operand *number = parse_number(parser);
    if (number->kind != OPERAND_INTEGER)
        REFUSE(parser, "expected an integer");
    return number->bits;
}

uint32_t parse_count(struct parser *parser, uint32_t most)
{
    uint64_t count = parse_integer(parser);
    if (count > most)
        REFUSE(parser, "expected a count of at most %u", most);
    return count;
}

uint64_t parse_offset(struct parser *parser)
{
    return eat(parser, "+") || sees(parser, "-") ? parse_integer(parser) : 0;
}
