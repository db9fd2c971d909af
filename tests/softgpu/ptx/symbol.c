/* The names in PTX: types, spaces, and what a module declares in its nested scopes. */
#include "ptx/parser.h"

#include <stdlib.h>

enum { MOST_NESTING = 64 };

struct type ptx_type(const char *name)
{
    if (same_text(name, "pred"))
        return (struct type){'p', 1};
    if (!is_one_of(name, "b8 b16 b32 b64 u8 u16 u32 u64 s8 s16 s32 s64 f32 f64"))
        return (struct type){0};
    return (struct type){name[0], (int)strtol(name + 1, NULL, 10)};
}

enum space ptx_space(const char *name)
{
    static const char *const NAMES[] = {[SPACE_GLOBAL] = "global",
                                        [SPACE_CONST] = "const",
                                        [SPACE_SHARED] = "shared shared::cta",
                                        [SPACE_LOCAL] = "local",
                                        [SPACE_PARAM] = "param param::entry param::func"};
    for (int space = SPACE_GLOBAL; space < COUNT(NAMES); space++)
        if (is_one_of(name, NAMES[space]))
            return space;
    return SPACE_GENERIC;
}

static struct symbol *make_symbol(struct parser *parser, enum symbol_kind kind, const char *name)
{
    struct symbol *symbol = NEW(parser->arena, struct symbol);
    *symbol = (struct symbol){.kind = kind, .name = name, .id = parser->symbol_count++};
    if (kind == SYMBOL_REGISTER)
        PUSH(parser->arena, parser->function->storage, symbol);
    return symbol;
}

struct symbol *declare(struct parser *parser, enum symbol_kind kind, const char *name)
{
    for (int i = 0; i < parser->scope->symbols.count; i++) {
        const struct symbol *other = parser->scope->symbols.items[i];
        if (same_text(other->name, name) && (other->kind == SYMBOL_RANGE) == (kind == SYMBOL_RANGE))
            REFUSE(parser, "'%s' is declared twice", name);
    }
    struct symbol *symbol = make_symbol(parser, kind, name);
    PUSH(parser->arena, parser->scope->symbols, symbol);
    return symbol;
}

static struct symbol *member_of(struct parser *parser, struct symbol *range, const char *name)
{
    if (!starts_with(name, range->name))
        return NULL;
    const char *digits = name + strlen(range->name);
    char *end;
    unsigned long index = strtoul(digits, &end, 10);
    if (end == digits || *end || index >= range->member_count)
        return NULL;
    if (!range->members[index]) {
        range->members[index] = make_symbol(parser, SYMBOL_REGISTER, name);
        range->members[index]->type = range->type;
    }
    return range->members[index];
}

/* Labels are left out: a branch may come before its label, so they are found after parsing. */
struct symbol *look_up(struct parser *parser, const char *name)
{
    for (const struct scope *scope = parser->scope; scope; scope = scope->outer) {
        for (int i = 0; i < scope->symbols.count; i++) {
            struct symbol *symbol = scope->symbols.items[i], *member;
            if (symbol->kind == SYMBOL_RANGE) {
                if ((member = member_of(parser, symbol, name)))
                    return member;
            } else if (symbol->kind != SYMBOL_LABEL && same_text(symbol->name, name)) {
                return symbol;
            }
        }
    }
    return NULL;
}

struct symbol *ptx_label(const struct scope *scope, const char *name)
{
    for (; scope; scope = scope->outer) {
        for (int i = 0; i < scope->symbols.count; i++) {
            struct symbol *symbol = scope->symbols.items[i];
            if (symbol->kind == SYMBOL_LABEL && same_text(symbol->name, name))
                return symbol;
        }
    }
    return NULL;
}

void open_scope(struct parser *parser)
{
    if (++parser->nesting > MOST_NESTING)
        REFUSE(parser, "blocks are nested too deeply");
    struct scope *scope = NEW(parser->arena, struct scope);
    scope->outer = parser->scope;
    parser->scope = scope;
}

void close_scope(struct parser *parser)
{
    parser->nesting--;
    parser->scope = parser->scope->outer;
}
