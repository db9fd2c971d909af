/* Lowers C statements. Every loop becomes a LOOP. */
#include "compiler/front/lower.h"

void lower_body(struct lowering *lower, CXCursor body, enum frame_kind kind)
{
    struct frame frame;
    open_frame(lower, &frame, kind);
    lower_statement(lower, body);
    close_frame(lower);
}

/* Each side of an && is an exit of its own, so that analysis can find the counter's. */
static void lower_exits(struct lowering *lower, CXCursor condition)
{
    condition = cursor_bare(condition);
    enter(lower);
    if (cursor_is_binary(condition, CXBinaryOperator_LAnd)) {
        lower_exits(lower, cursor_children(lower->arena, condition).items[0]);
        lower_exits(lower, cursor_last_child(condition));
    } else {
        struct expr *done = ir_unary(lower->kernel, OP_NOT, lower_condition(lower, condition));
        if (done->op != OP_CONSTANT || done->integer)
            append(lower, new_if(lower->kernel, lower->line, done,
                                 new_stmt(lower->kernel, STMT_BREAK, lower->line)));
    }
    leave(lower);
}

static struct stmt *lower_repeat(struct lowering *lower, struct for_parts parts, bool tests_first)
{
    if (!clang.Cursor_isNull(parts.start))
        lower_statement(lower, parts.start);
    struct stmt *loop = open_loop(lower);
    if (tests_first && !clang.Cursor_isNull(parts.condition))
        lower_exits(lower, parts.condition);
    lower_body(lower, parts.body, FRAME_LOOP);
    lower->line = loop->line;
    if (!clang.Cursor_isNull(parts.advance))
        lower_effects(lower, parts.advance);
    if (!tests_first)
        lower_exits(lower, parts.condition);
    close_loop(lower, loop);
    return loop;
}

/* The sums that a `simd` directive names may be reordered in the loop after it. */
static void lower_for(struct lowering *lower, CXCursor statement)
{
    const struct source *source = lower->source;
    struct for_parts parts = for_parts(source, statement);
    if (lower_unrolled(lower, parts))
        return;
    struct stmt *loop = lower_repeat(lower, parts, true);
    const struct directive *simd = source_directive_before(source, cursor_begin(statement));
    loop->is_simd = simd && directive_is(simd, "simd") && !directive_clause(simd, "safelen");
    for (int i = 0; simd && i < lower->bindings.count; i++) {
        const struct binding *binding = &lower->bindings.items[i];
        if (directive_lists(simd, "reduction", binding->variable->name) &&
            !cursor_encloses(statement, binding->declaration) &&
            cursor_mentions(statement, binding->declaration))
            set_add(&loop->reorderable, binding->variable);
    }
}

void lower_if(struct lowering *lower, cursor_list parts)
{
    struct stmt *choice =
        new_if(lower->kernel, lower->line, lower_condition(lower, parts.items[0]), NULL);
    append(lower, choice);
    lower->tail = &choice->body;
    lower_statement(lower, parts.items[1]);
    lower->tail = &choice->other;
    if (parts.count == 3)
        lower_statement(lower, parts.items[2]);
    lower->tail = &choice->next;
}

/* libclang drops, with no message, a statement that uses a declaration it could not parse. */
size_t block_gap(const struct source *source, CXCursor block, cursor_list parts)
{
    size_t at = cursor_begin(block) + 1;
    for (int i = 0; i <= parts.count; i++) {
        size_t next = i < parts.count ? cursor_begin(parts.items[i]) : cursor_end(block) - 1;
        if (source_skip_blanks(source, at) != next)
            return at;
        if (i < parts.count)
            at = statement_end(source, parts.items[i]);
    }
    return 0;
}

void check_block(struct lowering *lower, CXCursor block, cursor_list parts)
{
    size_t gap = block_gap(lower->source, block, parts);
    if (gap)
        refuse(lower, "libclang cannot parse line %d", source_line_at(lower->source, gap)->number);
}

static void dispatch(struct lowering *lower, CXCursor statement, cursor_list parts)
{
    CXCursor none = clang.getNullCursor();
    switch (statement.kind) {
    case CXCursor_CompoundStmt:
        check_block(lower, statement, parts);
        for (int i = 0; i < parts.count; i++)
            lower_statement(lower, parts.items[i]);
        break;
    case CXCursor_DeclStmt:
        for (int i = 0; i < parts.count; i++)
            lower_declaration(lower, parts.items[i]);
        break;
    case CXCursor_IfStmt:
        lower_if(lower, parts);
        break;
    case CXCursor_ForStmt:
        lower_for(lower, statement);
        break;
    case CXCursor_SwitchStmt:
        lower_switch(lower, statement);
        break;
    case CXCursor_WhileStmt:
        lower_repeat(lower, (struct for_parts){none, parts.items[0], none, parts.items[1]}, true);
        break;
    case CXCursor_DoStmt:
        lower_repeat(lower, (struct for_parts){none, parts.items[1], none, parts.items[0]}, false);
        break;
    case CXCursor_BreakStmt:
    case CXCursor_ContinueStmt:
    case CXCursor_ReturnStmt:
        lower_jump(lower, statement);
        break;
    case CXCursor_NullStmt:
        if (lower->source->text[cursor_begin(statement)] != ';')
            refuse(lower, "libclang cannot parse line %d", lower->line);
        break;
    default: {
        if (statement.kind == CXCursor_UnexposedStmt && parts.count &&
            parts.items[parts.count - 1].kind == CXCursor_NullStmt)
            break; /* an attribute, such as fallthrough */
        const char *text = lower->source->text + cursor_begin(statement);
        refuse(lower, "it has a statement that yoke does not lift, '%s' at line %d",
               next_word(lower->arena, &text), lower->line);
    }
    }
}

void lower_statement(struct lowering *lower, CXCursor statement)
{
    enter(lower);
    const struct source_line *line = source_line_at(lower->source, cursor_begin(statement));
    /* Kernels name one file, so a header's code goes by the line of its call. */
    if (same_text(line->file, source_line_at(lower->source, lower->site->directive.offset)->file))
        lower->line = line->number;
    const struct directive *directive =
        source_directive_before(lower->source, cursor_begin(statement));
    if (directive && directive != lower->guard && is_guard(directive))
        lower_guarded(lower, directive, statement);
    else if (clang.isExpression(statement.kind))
        lower_effects(lower, statement);
    else if (!lower_fatal(lower, statement))
        dispatch(lower, statement, cursor_children(lower->arena, statement));
    leave(lower);
}
