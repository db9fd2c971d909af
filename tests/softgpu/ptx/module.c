/* Parses the top level of a PTX module: its header and its functions. */
#include "ptx/parser.h"

#include <stdlib.h>

enum { NEWEST_MAJOR_VERSION = 9, NEWEST_TARGET = 90, MOST_THREADS = 1024 };

static void parse_header(struct parser *parser)
{
    expect(parser, ".version");
    const char *version = expect_kind(parser, TOKEN_NUMBER);
    parser->refusal->too_new = strtol(version, NULL, 10) > NEWEST_MAJOR_VERSION;
    if (parser->refusal->too_new)
        REFUSE(parser, "PTX %s is too new", version);
    expect(parser, ".target");
    const char *target = expect_kind(parser, TOKEN_WORD);
    if (!starts_with(target, "sm_") || strtol(target + 3, NULL, 10) > NEWEST_TARGET)
        REFUSE(parser, "target %s does not run on sm_%d", target, NEWEST_TARGET);
    parser->module->target = (int)strtol(target + 3, NULL, 10);
    while (eat(parser, ","))
        expect_kind(parser, TOKEN_WORD);
    expect(parser, ".address_size");
    expect(parser, "64");
}

static void parse_extents(struct parser *parser, uint32_t extents[3])
{
    extents[0] = parse_count(parser, MOST_THREADS);
    for (int axis = 1; axis < 3; axis++)
        extents[axis] = eat(parser, ",") ? parse_count(parser, MOST_THREADS) : 1;
}

static void parse_tuning(struct parser *parser, struct function *function)
{
    for (;;) {
        if (eat(parser, ".maxntid"))
            parse_extents(parser, function->most_threads);
        else if (eat(parser, ".reqntid"))
            parse_extents(parser, function->exact_threads);
        else if (eat(parser, ".minnctapersm") || eat(parser, ".maxnreg"))
            parse_count(parser, UINT32_MAX);
        else if (!eat(parser, ".noreturn"))
            return;
    }
}

/* A definition takes over the symbol of its prototype. */
static void name_function(struct parser *parser, struct function *function)
{
    const char *name = expect_kind(parser, TOKEN_WORD);
    struct scope *inner = parser->scope;
    parser->scope = inner->outer;
    struct symbol *symbol = look_up(parser, name);
    if (!symbol || !symbol->function || symbol->function->is_defined)
        symbol = declare(parser, SYMBOL_FUNCTION, name);
    parser->scope = inner;
    symbol->function = function;
    function->symbol = symbol;
}

static void parse_function(struct parser *parser, bool is_kernel)
{
    struct function *function = NEW(parser->arena, struct function);
    *function =
        (struct function){.line = parser->line, .is_kernel = is_kernel, .local_alignment = 1};
    parser->function = function;
    open_scope(parser);
    if (!is_kernel)
        parse_formals(parser);
    function->result_count = function->formals.count;
    name_function(parser, function);
    parse_formals(parser);
    parse_tuning(parser, function);
    function->is_defined = !eat(parser, ";");
    if (function->is_defined) {
        parse_block(parser);
        PUSH(parser->arena, parser->module->functions, function);
    }
    close_scope(parser);
    parser->function = NULL;
}

/* Sections hold only information for debuggers. */
static void skip_section(struct parser *parser)
{
    while (parser->kind != TOKEN_END && !sees(parser, "}"))
        advance(parser);
    expect(parser, "}");
}

static void parse_item(struct parser *parser)
{
    if (!eat(parser, ".visible"))
        eat(parser, ".weak");
    if (sees(parser, ".file"))
        skip_line(parser);
    else if (eat(parser, ".section"))
        skip_section(parser);
    else if (eat(parser, ".entry"))
        parse_function(parser, true);
    else if (eat(parser, ".func"))
        parse_function(parser, false);
    else if (!parse_declaration(parser))
        REFUSE(parser, "unknown directive '%s'", parser->token);
}

void ptx_parse(struct arena *arena, const char *text, struct ptx_module *module,
               struct refusal *refusal)
{
    struct parser parser = {
        .arena = arena, .refusal = refusal, .rest = text, .line = 1, .module = module};
    open_scope(&parser);
    advance(&parser);
    parse_header(&parser);
    while (parser.kind != TOKEN_END)
        parse_item(&parser);
}
