/* Parses a function's body: blocks, labels, and instructions with their operands. */
#include "ptx/parser.h"

static struct operand *parse_atom(struct parser *parser)
{
    if (parser->kind == TOKEN_NUMBER || sees(parser, "-"))
        return parse_number(parser);
    struct operand *operand = NEW(parser->arena, struct operand);
    operand->negated = eat(parser, "!");
    operand->name = expect_kind(parser, TOKEN_WORD);
    operand->symbol = look_up(parser, operand->name);
    operand->kind = operand->symbol ? OPERAND_SYMBOL : OPERAND_NAME;
    return operand;
}

static struct operand *parse_group(struct parser *parser, enum operand_kind kind, const char *end)
{
    struct operand *group = NEW(parser->arena, struct operand);
    group->kind = kind;
    if (kind == OPERAND_LIST && eat(parser, end))
        return group;
    do
        PUSH(parser->arena, group->parts, parse_atom(parser));
    while (kind != OPERAND_ADDRESS && eat(parser, ","));
    if (kind == OPERAND_ADDRESS)
        group->offset = parse_offset(parser);
    expect(parser, end);
    return group;
}

/* A parameter whose address is taken gets a copy in local memory, where accesses are checked. */
static void take_address(struct parser *parser, struct operand *operand)
{
    struct symbol *symbol = operand->symbol;
    operand->offset = parse_offset(parser);
    if (symbol->is_formal && !symbol->is_addressed) {
        symbol->is_addressed = true;
        place_in_local_memory(parser, symbol);
    }
}

static struct operand *parse_operand(struct parser *parser)
{
    if (eat(parser, "["))
        return parse_group(parser, OPERAND_ADDRESS, "]");
    if (eat(parser, "{"))
        return parse_group(parser, OPERAND_VECTOR, "}");
    if (eat(parser, "("))
        return parse_group(parser, OPERAND_LIST, ")");
    struct operand *first = parse_atom(parser);
    if (first->symbol && first->symbol->kind == SYMBOL_VARIABLE)
        take_address(parser, first);
    if (!eat(parser, "|"))
        return first;
    struct operand *pair = NEW(parser->arena, struct operand);
    pair->kind = OPERAND_PAIR;
    PUSH(parser->arena, pair->parts, first);
    PUSH(parser->arena, pair->parts, parse_atom(parser));
    return pair;
}

static void parse_label(struct parser *parser, const char *name)
{
    struct symbol *label = declare(parser, SYMBOL_LABEL, name);
    PUSH(parser->arena, parser->function->body, {.line = parser->line, .label = label});
    if (!eat(parser, ".branchtargets"))
        return;
    do
        PUSH(parser->arena, label->targets, expect_kind(parser, TOKEN_WORD));
    while (eat(parser, ","));
    expect(parser, ";");
}

static void parse_instruction(struct parser *parser)
{
    struct instruction instruction = {.line = parser->line, .scope = parser->scope};
    if (eat(parser, "@"))
        instruction.guard = parse_atom(parser);
    instruction.opcode = expect_kind(parser, TOKEN_WORD);
    if (!instruction.guard && eat(parser, ":")) {
        parse_label(parser, instruction.opcode);
        return;
    }
    if (!sees(parser, ";")) {
        do
            PUSH(parser->arena, instruction.operands, parse_operand(parser));
        while (eat(parser, ","));
    }
    expect(parser, ";");
    PUSH(parser->arena, parser->function->body, instruction);
}

void parse_block(struct parser *parser)
{
    expect(parser, "{");
    open_scope(parser);
    while (!eat(parser, "}")) {
        if (sees(parser, "{")) {
            parse_block(parser);
        } else if (sees(parser, ".loc")) {
            skip_line(parser);
        } else if (eat(parser, ".pragma")) {
            expect_kind(parser, TOKEN_STRING);
            expect(parser, ";");
        } else if (!parse_declaration(parser)) {
            parse_instruction(parser);
        }
    }
    close_scope(parser);
}
