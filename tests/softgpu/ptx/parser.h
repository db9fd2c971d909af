/* The parser's state, and what its files give each other. */
#ifndef SOFTGPU_PTX_PARSER_H
#define SOFTGPU_PTX_PARSER_H

#include "base/common.h"
#include "ptx/ptx.h"

enum token_kind { TOKEN_END, TOKEN_WORD, TOKEN_DIRECTIVE, TOKEN_NUMBER, TOKEN_STRING, TOKEN_MARK };

struct parser {
    struct arena *arena;
    struct refusal *refusal;
    const char *rest; /* the text after the token */
    enum token_kind kind;
    const char *token;
    int line;

    struct ptx_module *module;
    struct function *function;
    struct scope *scope;
    int symbol_count, nesting;
};

#define REFUSE(parser, ...) ptx_refuse((parser)->refusal, (parser)->line, __VA_ARGS__)

/* token.c */
void advance(struct parser *parser);
void skip_line(struct parser *parser);
bool sees(const struct parser *parser, const char *token);
bool eat(struct parser *parser, const char *token);
void expect(struct parser *parser, const char *token);
const char *expect_kind(struct parser *parser, enum token_kind kind);
struct operand *parse_number(struct parser *parser);
uint32_t parse_count(struct parser *parser, uint32_t most);
uint64_t parse_offset(struct parser *parser);

/* symbol.c */
struct symbol *declare(struct parser *parser, enum symbol_kind kind, const char *name);
struct symbol *look_up(struct parser *parser, const char *name);
void open_scope(struct parser *parser);
void close_scope(struct parser *parser);

/* declaration.c */
bool parse_declaration(struct parser *parser);
void parse_formals(struct parser *parser);
void place_in_local_memory(struct parser *parser, struct symbol *symbol);

/* statement.c */
void parse_block(struct parser *parser);

#endif
