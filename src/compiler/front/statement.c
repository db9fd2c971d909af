/* Lowers C statements. Every loop becomes a LOOP, and `continue` becomes IFs. */
#include "compiler/front/lower.h"

/* `continue` first lowers to `skipped = 1`. This tells whether a list may do that, and
 * `structure_skips` then puts what follows under the right condition. */
static bool may_skip(const struct stmt *stmt, const struct variable *skipped)
{
    struct variable_set assigned = assigned_in(stmt->body), other = assigned_in(stmt->other);
    return stmt->variable == skipped || set_has(&assigned, skipped) || set_has(&other, skipped);
}

static bool always_skips(const struct stmt *list, const struct variable *skipped)
{
    for (; list; list = list->next)
        if (list->variable == skipped)
            return true;
    return false;
}

static void structure_skips(struct lowering *lower, struct stmt *stmt, struct variable *skipped)
{
    struct kernel *kernel = lower->kernel;
    while (stmt && !may_skip(stmt, skipped))
        stmt = stmt->next;
    if (!stmt)
        return;
    enter(lower);
    struct stmt *rest = stmt->next;
    stmt->next = NULL;
    if (stmt->kind == STMT_IF) {
        bool body_skips = always_skips(stmt->body, skipped);
        if (body_skips || always_skips(stmt->other, skipped)) {
            struct stmt **tail = body_skips ? &stmt->other : &stmt->body;
            while (*tail)
                tail = &(*tail)->next;
            *tail = rest;
        } else if (rest) {
            struct expr *going = ir_unary(kernel, OP_NOT, ir_variable(kernel, skipped));
            stmt->next = new_if(kernel, rest->line, going, rest);
            structure_skips(lower, rest, skipped);
        }
        structure_skips(lower, stmt->body, skipped);
        structure_skips(lower, stmt->other, skipped);
    }
    leave(lower);
}

void lower_loop_body(struct lowering *lower, CXCursor body)
{
    struct variable *outer = lower->skipped;
    struct stmt **start = lower->tail;
    lower->skipped = NULL;
    lower_statement(lower, body);
    if (lower->skipped) {
        structure_skips(lower, *start, lower->skipped);
        struct stmt *reset = new_assign(lower->kernel, lower->line, lower->skipped,
                                        ir_integer(lower->kernel, TYPE_TRUTH, 0));
        reset->next = *start;
        *start = reset;
        for (lower->tail = start; *lower->tail;)
            lower->tail = &(*lower->tail)->next;
    }
    lower->skipped = outer;
}

static void lower_continue(struct lowering *lower)
{
    if (!lower->skipped)
        lower->skipped = new_variable(lower->kernel, "skipped", TYPE_TRUTH, VARIABLE_LOCAL);
    append(lower, new_assign(lower->kernel, lower->line, lower->skipped,
                             ir_integer(lower->kernel, TYPE_TRUTH, 1)));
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

static void lower_repeat(struct lowering *lower, struct for_parts parts, bool tests_first)
{
    if (!clang_Cursor_isNull(parts.start))
        lower_statement(lower, parts.start);
    struct stmt *loop = new_stmt(lower->kernel, STMT_LOOP, lower->line);
    append(lower, loop);
    lower->tail = &loop->body;
    if (tests_first && !clang_Cursor_isNull(parts.condition))
        lower_exits(lower, parts.condition);
    lower_loop_body(lower, parts.body);
    lower->line = loop->line;
    if (!clang_Cursor_isNull(parts.advance))
        lower_effects(lower, parts.advance);
    if (!tests_first)
        lower_exits(lower, parts.condition);
    lower->tail = &loop->next;
}

static void lower_if(struct lowering *lower, cursor_list parts)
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

/* With no initialiser, an object is zeroed: its value is indeterminate anyway, and this shows
 * analysis that nothing comes from an earlier iteration. */
static void initialise(struct lowering *lower, struct place place, CXCursor initialiser)
{
    bool aggregate = place.type.kind == CXType_Record || type_is_array(place.type);
    bool listed = initialiser.kind == CXCursor_InitListExpr,
         absent = clang_Cursor_isNull(initialiser);
    enter(lower);
    if (aggregate && (listed || absent)) {
        cursor_list items = absent ? (cursor_list){0} : cursor_children(lower->arena, initialiser);
        place_list parts = place_parts(lower, place);
        for (int i = 0; i < parts.count; i++)
            initialise(lower, parts.items[i],
                       i < items.count ? items.items[i] : clang_getNullCursor());
    } else if (aggregate) {
        CXType given = clang_getCanonicalType(clang_getCursorType(initialiser));
        if (!clang_equalTypes(clang_getUnqualifiedType(given),
                              clang_getUnqualifiedType(place.type)))
            refuse(lower, "it initialises '%s' with designators or without inner braces",
                   place.path);
        place_copy(lower, place, lower_place(lower, initialiser));
    } else if (!absent) {
        place_write(lower, place, lower_value(lower, initialiser));
    } else if (place.type.kind != CXType_Pointer) {
        place_write(lower, place, (struct value){.number = ir_integer(lower->kernel, TYPE_I32, 0)});
    }
    leave(lower);
}

static void lower_declaration(struct lowering *lower, CXCursor declaration)
{
    if (declaration.kind != CXCursor_VarDecl)
        return;
    if (clang_Cursor_hasVarDeclGlobalStorage(declaration) || clang_Cursor_hasAttrs(declaration))
        refuse(lower, "it declares '%s' static, extern or with attributes",
               cursor_name(lower->arena, declaration));
    CXCursor variable = clang_getCanonicalCursor(declaration);
    initialise(lower, place_of_variable(lower, variable, clang_getCursorType(declaration)),
               clang_Cursor_getVarDeclInitializer(declaration));
}

/* libclang drops, with no message, a statement that uses a declaration it could not parse. */
static void lower_block(struct lowering *lower, CXCursor block, cursor_list parts)
{
    size_t at = cursor_begin(block) + 1;
    for (int i = 0; i <= parts.count; i++) {
        size_t next = i < parts.count ? cursor_begin(parts.items[i]) : cursor_end(block) - 1;
        if (source_skip_blanks(lower->source, at) != next)
            refuse(lower, "libclang cannot parse line %d",
                   source_line_at(lower->source, at)->number);
        if (i < parts.count) {
            lower_statement(lower, parts.items[i]);
            at = statement_end(lower->source, parts.items[i]);
        }
    }
}

static void dispatch(struct lowering *lower, CXCursor statement, cursor_list parts)
{
    CXCursor none = clang_getNullCursor();
    switch (statement.kind) {
    case CXCursor_CompoundStmt:
        lower_block(lower, statement, parts);
        break;
    case CXCursor_DeclStmt:
        for (int i = 0; i < parts.count; i++)
            lower_declaration(lower, parts.items[i]);
        break;
    case CXCursor_IfStmt:
        lower_if(lower, parts);
        break;
    case CXCursor_ForStmt:
        lower_repeat(lower, for_parts(lower->source, statement), true);
        break;
    case CXCursor_WhileStmt:
        lower_repeat(lower, (struct for_parts){none, parts.items[0], none, parts.items[1]}, true);
        break;
    case CXCursor_DoStmt:
        lower_repeat(lower, (struct for_parts){none, parts.items[1], none, parts.items[0]}, false);
        break;
    case CXCursor_BreakStmt:
        append(lower, new_stmt(lower->kernel, STMT_BREAK, lower->line));
        break;
    case CXCursor_ContinueStmt:
        lower_continue(lower);
        break;
    case CXCursor_NullStmt:
        if (lower->source->text[cursor_begin(statement)] != ';')
            refuse(lower, "libclang cannot parse line %d", lower->line);
        break;
    default: {
        const char *text = lower->source->text + cursor_begin(statement);
        refuse(lower, "it has a statement that yoke does not lift, '%s' at line %d",
               next_word(lower->arena, &text), lower->line);
    }
    }
}

void lower_statement(struct lowering *lower, CXCursor statement)
{
    enter(lower);
    lower->line = source_line_at(lower->source, cursor_begin(statement))->number;
    if (clang_isExpression(statement.kind))
        lower_effects(lower, statement);
    else
        dispatch(lower, statement, cursor_children(lower->arena, statement));
    leave(lower);
}
