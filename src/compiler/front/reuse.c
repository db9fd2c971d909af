/* Whether the code around a loop may read what the loop leaves in a variable. Kernels do not hand
 * such values back. It errs towards yes: a use is harmless only after a plain assignment that
 * cannot have the loop between it and the use. */
#include "compiler/front/lower.h"

enum { DEEPEST = 200 };

struct question {
    const struct lowering *lower;
    CXCursor variable, loop;
};

static bool overwrites(const struct question *question, CXCursor statement)
{
    if (!cursor_is_binary(statement, CXBinaryOperator_Assign) &&
        !cursor_is_binary(statement, CXBinaryOperator_Comma))
        return false;
    cursor_list parts = cursor_children(question->lower->arena, statement);
    if (cursor_is_binary(statement, CXBinaryOperator_Assign))
        return cursor_is_variable(parts.items[0], question->variable) &&
               !cursor_mentions(parts.items[1], question->variable);
    bool mentioned = cursor_mentions(parts.items[0], question->variable);
    return overwrites(question, parts.items[mentioned ? 0 : 1]);
}

static bool reads(const struct question *question, CXCursor code, int depth)
{
    const struct lowering *lower = question->lower;
    if (cursor_encloses(question->loop, code) || !cursor_mentions(code, question->variable))
        return false;
    if (depth > DEEPEST || clang.isExpression(code.kind))
        return depth > DEEPEST || !overwrites(question, code);

    bool in_order = !lower->function->has_goto &&
                    (code.kind == CXCursor_CompoundStmt || code.kind == CXCursor_ForStmt);
    if (code.kind == CXCursor_ForStmt)
        in_order &= !cursor_encloses(code, question->loop) &&
                    overwrites(question, for_parts(lower->source, code).start);
    cursor_list parts = cursor_children(lower->arena, code);
    bool overwritten = false;
    for (int i = 0; i < parts.count; i++) {
        CXCursor part = parts.items[i];
        if (cursor_encloses(part, question->loop) || part.kind == CXCursor_CaseStmt ||
            part.kind == CXCursor_DefaultStmt)
            overwritten = false;
        if (!overwritten && reads(question, part, depth + 1))
            return true;
        /* A directive such as `single` keeps some threads from the statement after it. */
        overwritten |= in_order && overwrites(question, part) &&
                       !source_directive_before(lower->source, cursor_begin(part));
    }
    return false;
}

/* libclang does not see clauses. */
static bool clause_reads(const struct lowering *lower, const char *name, CXCursor scope)
{
    const struct source *source = lower->source;
    for (int i = source_directive_from(source, cursor_begin(scope));
         i < source->directives.count && source->directives.items[i].start < cursor_end(scope);
         i++) {
        const struct directive *directive = &source->directives.items[i];
        for (int c = 0; c < directive->clauses.count; c++)
            if (!same_text(directive->clauses.items[c].name, "private") &&
                text_has_word(directive->clauses.items[c].text, name))
                return true;
    }
    return false;
}

bool variable_is_reused(const struct lowering *lower, CXCursor variable, CXCursor scope)
{
    struct question question = {lower, variable, lower->construct->statement};
    return clause_reads(lower, cursor_name(lower->arena, variable), scope) ||
           reads(&question, scope, 0);
}
