/* Parses the declarations of registers, variables and parameters, and gives each its place. */
#include "ptx/parser.h"

/* The limits on memory are those of compute capability 9.0. */
enum {
    MOST_REGISTERS = 1 << 20,
    MOST_ALIGNMENT = 1 << 12,
    MOST_GLOBAL_BYTES = 1 << 30,
    MOST_SHARED_BYTES = 48 << 10,
    MOST_LOCAL_BYTES = 512 << 10,
    MOST_PARAMETER_BYTES = 32764,
    MOST_SHARED_SLOTS = 1 << (32 - SHARED_SHIFT),
};

static struct type parse_type(struct parser *parser)
{
    const char *name = expect_kind(parser, TOKEN_DIRECTIVE);
    struct type type = ptx_type(name + 1);
    if (!type.kind)
        REFUSE(parser, "unknown type '%s'", name);
    return type;
}

static void parse_registers(struct parser *parser)
{
    struct type type = parse_type(parser);
    do {
        const char *name = expect_kind(parser, TOKEN_WORD);
        bool is_range = eat(parser, "<");
        struct symbol *symbol = declare(parser, is_range ? SYMBOL_RANGE : SYMBOL_REGISTER, name);
        symbol->type = type;
        if (is_range) {
            symbol->member_count = parse_count(parser, MOST_REGISTERS);
            symbol->members = NEW_ARRAY(parser->arena, struct symbol *, symbol->member_count);
            expect(parser, ">");
        }
    } while (eat(parser, ","));
}

static uint32_t parse_alignment(struct parser *parser)
{
    uint32_t alignment = eat(parser, ".align") ? parse_count(parser, MOST_ALIGNMENT) : 1;
    if (!alignment || alignment & (alignment - 1))
        REFUSE(parser, "an alignment must be a power of two");
    return alignment;
}

/* What a pointer parameter says of its target changes nothing here. */
static void skip_pointer_hints(struct parser *parser)
{
    if (!eat(parser, ".ptr"))
        return;
    if (parser->kind == TOKEN_DIRECTIVE && ptx_space(parser->token + 1))
        advance(parser);
    parse_alignment(parser);
}

static struct symbol *parse_variable(struct parser *parser, enum space space)
{
    uint32_t alignment = parse_alignment(parser);
    struct type type = parse_type(parser);
    if (type.kind == 'p')
        REFUSE(parser, "only a register can hold a predicate");
    skip_pointer_hints(parser);
    struct symbol *symbol = declare(parser, SYMBOL_VARIABLE, expect_kind(parser, TOKEN_WORD));
    symbol->space = space;
    symbol->type = type;
    symbol->bytes = type.bits / 8;
    symbol->alignment = MAX(alignment, symbol->bytes);
    while (eat(parser, "[")) {
        uint32_t most = MOST_GLOBAL_BYTES / MAX(symbol->bytes, 1);
        symbol->bytes *= sees(parser, "]") ? 0 : parse_count(parser, most);
        expect(parser, "]");
    }
    return symbol;
}

static void parse_pointer(struct parser *parser, struct symbol *symbol)
{
    bool wrapped = eat(parser, "generic") && eat(parser, "(");
    const struct symbol *target = look_up(parser, expect_kind(parser, TOKEN_WORD));
    if (!target || (target->space != SPACE_GLOBAL && target->space != SPACE_CONST) ||
        symbol->type.bits != 64)
        REFUSE(parser, "'%s' can start only with numbers and addresses of globals", symbol->name);
    if (wrapped)
        expect(parser, ")");
    struct relocation relocation = {symbol->contents.count, target, parse_offset(parser)};
    PUSH(parser->arena, symbol->relocations, relocation);
}

static void parse_element(struct parser *parser, struct symbol *symbol)
{
    uint64_t bits = 0;
    if (parser->kind == TOKEN_WORD) {
        parse_pointer(parser, symbol);
    } else {
        const struct operand *number = parse_number(parser);
        if (symbol->type.kind == 'f' &&
            number->kind != (symbol->type.bits == 32 ? OPERAND_FLOAT : OPERAND_DOUBLE))
            REFUSE(parser, "a number does not have the type of '%s'", symbol->name);
        bits = number->bits;
    }
    for (int shift = 0; shift < symbol->type.bits; shift += 8)
        PUSH(parser->arena, symbol->contents, (char)(bits >> shift));
}

static void parse_contents(struct parser *parser, struct symbol *symbol)
{
    bool braced = eat(parser, "{");
    do
        parse_element(parser, symbol);
    while (braced && eat(parser, ","));
    if (braced)
        expect(parser, "}");
    if (!symbol->bytes)
        symbol->bytes = symbol->contents.count;
    if ((uint32_t)symbol->contents.count > symbol->bytes)
        REFUSE(parser, "'%s' has more values than room", symbol->name);
}

static uint32_t reserve(struct parser *parser, const struct symbol *symbol, uint32_t *used,
                        uint32_t most)
{
    uint32_t start = roundup(*used, symbol->alignment);
    if (start + symbol->bytes > most)
        REFUSE(parser, "'%s' goes past its space's %u bytes", symbol->name, most);
    *used = start + symbol->bytes;
    return start;
}

void place_in_local_memory(struct parser *parser, struct symbol *symbol)
{
    struct function *function = parser->function;
    symbol->local_offset = reserve(parser, symbol, &function->local_bytes, MOST_LOCAL_BYTES);
    function->local_alignment = MAX(function->local_alignment, symbol->alignment);
}

static void place_in_shared_memory(struct parser *parser, struct symbol *symbol)
{
    uint32_t alone = 0;
    reserve(parser, symbol, parser->function ? &parser->function->shared_bytes : &alone,
            MOST_SHARED_BYTES);
    symbol->place = FIRST_STATIC_SLOT + parser->module->shared_bytes.count;
    if (symbol->place >= MOST_SHARED_SLOTS)
        REFUSE(parser, "there are too many shared variables");
    PUSH(parser->arena, parser->module->shared_bytes, symbol->bytes);
}

static void place(struct parser *parser, struct symbol *symbol)
{
    if (symbol->space == SPACE_GLOBAL || symbol->space == SPACE_CONST) {
        if (eat(parser, "="))
            parse_contents(parser, symbol);
        symbol->place = parser->module->globals.count;
        PUSH(parser->arena, parser->module->globals, symbol);
    } else if (symbol->space == SPACE_SHARED) {
        place_in_shared_memory(parser, symbol);
    } else if (!parser->function) {
        REFUSE(parser, "'%s' must be inside a function", symbol->name);
    } else if (symbol->space == SPACE_LOCAL) {
        place_in_local_memory(parser, symbol);
    } else {
        uint32_t alone = 0;
        reserve(parser, symbol, &alone, MOST_PARAMETER_BYTES);
        PUSH(parser->arena, parser->function->storage, symbol);
    }
    if (!symbol->bytes)
        REFUSE(parser, "'%s' has no size", symbol->name);
}

bool parse_declaration(struct parser *parser)
{
    enum space space = parser->kind == TOKEN_DIRECTIVE ? ptx_space(parser->token + 1) : 0;
    if (parser->function && eat(parser, ".reg")) {
        parse_registers(parser);
    } else if (eat(parser, ".extern")) {
        if (!parser->function && sees(parser, ".func"))
            return true; /* its prototype follows; a call of it is checked when translated */
        if (!eat(parser, ".shared"))
            REFUSE(parser, "the module needs an external variable");
        parse_variable(parser, SPACE_SHARED)->place = DYNAMIC_SLOT;
    } else if (space) {
        advance(parser);
        /* To kernels, a managed variable is like any other. */
        if (space == SPACE_GLOBAL && eat(parser, ".attribute")) {
            expect(parser, "(");
            expect(parser, ".managed");
            expect(parser, ")");
        }
        place(parser, parse_variable(parser, space));
    } else {
        return false;
    }
    expect(parser, ";");
    return true;
}

void parse_formals(struct parser *parser)
{
    struct function *function = parser->function;
    if (!eat(parser, "(") || eat(parser, ")"))
        return;
    do {
        expect(parser, ".param");
        struct symbol *formal = parse_variable(parser, SPACE_PARAM);
        formal->is_formal = true;
        formal->place = reserve(parser, formal, &function->parameter_bytes, MOST_PARAMETER_BYTES);
        PUSH(parser->arena, function->formals, formal);
    } while (eat(parser, ","));
    expect(parser, ")");
}
