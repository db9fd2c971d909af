#include "compiler/ir/print.h"

#include "compiler/ir/math.h"

#include <ctype.h>

const char *op_symbol(enum op op)
{
    static const char *const SYMBOLS[] = {
        [OP_NEGATE] = "-",       [OP_COMPLEMENT] = "~",  [OP_NOT] = "!",
        [OP_ADD] = "+",          [OP_SUBTRACT] = "-",    [OP_MULTIPLY] = "*",
        [OP_DIVIDE] = "/",       [OP_REMAINDER] = "%",   [OP_SHIFT_LEFT] = "<<",
        [OP_SHIFT_RIGHT] = ">>", [OP_BIT_AND] = "&",     [OP_BIT_OR] = "|",
        [OP_BIT_XOR] = "^",      [OP_LESS] = "<",        [OP_LESS_EQUAL] = "<=",
        [OP_EQUAL] = "==",       [OP_NOT_EQUAL] = "!=",  [OP_AND] = "&&",
        [OP_OR] = "||",          [OP_SELECT] = "select", [OP_ANY] = "any",
    };
    return SYMBOLS[op];
}

static void print_expr(const struct expr *expr, FILE *out)
{
    if (expr->op == OP_CONSTANT) {
        if (type_is_float(expr->type))
            fprintf(out, " %#.9g", expr->real);
        else
            fprintf(out, " %ld", expr->integer);
        return;
    }
    if (expr->op == OP_VARIABLE) {
        fprintf(out, " %s.%d", expr->variable->name, expr->variable->id);
        return;
    }
    if (expr->op == OP_LOAD)
        fprintf(out, " (load %s %s", type_name(expr->type), expr->array->name);
    else if (expr->op == OP_CALL)
        fprintf(out, " (%s", expr->function->name);
    else
        fprintf(out, " (%s", expr->op == OP_CAST ? type_name(expr->type) : op_symbol(expr->op));
    for (int i = 0; i < expr->operand_count; i++)
        print_expr(expr->operands[i], out);
    fputc(')', out);
}

static void print_part(const char *label, const struct expr *expr, FILE *out)
{
    if (!expr)
        return;
    fputs(label, out);
    print_expr(expr, out);
}

static void print_list(const struct stmt *stmt, int indent, FILE *out)
{
    static const char *const KINDS[] = {"set", "store", "if", "loop", "for", "break"};
    for (; stmt; stmt = stmt->next) {
        fprintf(out, "%*s%s", indent, "", KINDS[stmt->kind]);
        if (stmt->variable)
            fprintf(out, " %s %s.%d", type_name(stmt->variable->type), stmt->variable->name,
                    stmt->variable->id);
        if (stmt->array)
            fprintf(out, " %s", stmt->array->name);
        print_part(" at", stmt->offset, out);
        print_part(" from", stmt->first, out);
        print_part(" by", stmt->step, out);
        print_part(stmt->kind == STMT_FOR ? " while" : "", stmt->value, out);
        if (stmt->dimension >= 0)
            fprintf(out, " [dimension %d]", stmt->dimension);
        if (stmt->lanes)
            fprintf(out, " [lanes: %d rows of %d vectors]", stmt->lanes->rows,
                    stmt->lanes->vectors);
        fprintf(out, "%s\n", stmt->in_grid ? " [grid]" : "");
        print_list(stmt->body, indent + 2, out);
        if (stmt->other)
            fprintf(out, "%*selse\n", indent, "");
        print_list(stmt->other, indent + 2, out);
    }
}

void kernel_print(const struct kernel *kernel, FILE *out)
{
    print_list(kernel->body, 0, out);
}

/* A question mark is escaped so that it starts no trigraph. */
const char *quoted(struct arena *arena, const char *text, size_t length)
{
    char *literal = arena_allocate(arena, 4 * length + 3), *out = literal;
    *out++ = '"';
    for (size_t i = 0; i < length; i++) {
        unsigned char c = (unsigned char)text[i];
        if (c == '\n')
            out = stpcpy(out, "\\n");
        else if (!isascii(c) || !isprint(c))
            out += sprintf(out, "\\%03o", c);
        else
            out += sprintf(out, strchr("\"\\?", c) ? "\\%c" : "%c", c);
    }
    *out = '"';
    return literal;
}
