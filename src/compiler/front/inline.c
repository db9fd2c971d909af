/* Lowers a call to a function of the same file, by lowering its body in place. */
#include "compiler/front/lower.h"

static void check_callee(struct lowering *lower, CXCursor call, const struct function *function,
                         const char *name)
{
    CXCursor definition = function->cursor;
    CXType type = clang.getCursorType(definition);
    int parameters = clang.Cursor_getNumArguments(definition);
    if (function->problem)
        refuse(lower, "it calls '%s', and %s", name, function->problem);
    for (const struct inlining *outer = lower->inlining; outer; outer = outer->outer)
        if (outer->function == function)
            refuse(lower, "it calls '%s' recursively", name);
    bool has_prototype = cursor_type(clang.getCursorReferenced(call)).kind == CXType_FunctionProto;
    if (parameters != clang.Cursor_getNumArguments(call) ||
        (parameters && (!has_prototype || clang.isFunctionTypeVariadic(type))))
        refuse(lower, "it calls '%s', which has no prototype or takes more arguments than it names",
               name);
    if (function_is_replaceable(lower->source, lower->options, definition))
        refuse(lower, "it calls '%s', which another object may replace; make it static", name);
    const char *attribute = odd_attribute(lower->source, definition);
    if (attribute)
        refuse(lower, "it calls '%s', which has the attribute '%s'", name, attribute);
    check_inner_directives(lower, cursor_begin(definition), cursor_end(definition));
}

static void pass_arguments(struct lowering *lower, CXCursor call, const struct inlining *inlining)
{
    int count = clang.Cursor_getNumArguments(call);
    struct operand *operands = NEW_ARRAY(lower->arena, struct operand, count);
    for (int i = 0; i < count; i++) {
        CXCursor parameter = clang.Cursor_getArgument(inlining->function->cursor, (unsigned)i);
        struct place place = {.kind = PLACE_PRIVATE,
                              .type = cursor_type(parameter),
                              .declaration = clang.getCanonicalCursor(parameter),
                              .instance = inlining->instance,
                              .path = cursor_name(lower->arena, parameter)};
        struct stmt **begin = lower->tail;
        define(lower, place, clang.Cursor_getArgument(call, (unsigned)i));
        operands[i] = operand_since(lower, begin, (struct value){0});
        for (int earlier = 0; earlier < i; earlier++)
            check_order(lower, operands[earlier], operands[i]);
    }
}

struct value lower_inlined(struct lowering *lower, CXCursor call, CXCursor definition)
{
    const char *name = cursor_name(lower->arena, definition);
    struct function *function = function_at(lower->functions, cursor_begin(definition));
    if (!function || !clang.equalCursors(function->cursor, definition))
        refuse(lower, "it calls the nested function '%s'", name);
    check_callee(lower, call, function, name);
    find_escaping(lower->arena, function);
    find_modified(lower, definition);
    for (int i = 0; i < function->escaping.count; i++)
        cursor_list_add(lower->arena, &lower->addressed, function->escaping.items[i]);
    lower->has_inlined = true;

    struct inlining inlining = {function, lower->inlining, 0, unnamed_place(lower, call, name)};
    inlining.instance = inlining.result.instance;
    bool is_void = inlining.result.type.kind == CXType_Void;
    pass_arguments(lower, call, &inlining);
    if (!is_void)
        initialise(lower, inlining.result, clang.getNullCursor());
    int line = lower->line;
    lower->inlining = &inlining;
    lower_body(lower, cursor_last_child(definition), FRAME_CALL);
    lower->inlining = inlining.outer;
    lower->line = line;
    if (is_void || inlining.result.type.kind == CXType_Record)
        return (struct value){.target = inlining.result};
    return place_read(lower, inlining.result);
}

static bool declares(CXCursor cursor, void *name)
{
    if (!clang.isDeclaration(cursor.kind) || cursor.kind == CXCursor_FieldDecl)
        return false;
    CXString spelling = clang.getCursorSpelling(cursor);
    bool same = same_text(clang.getCString(spelling), name);
    clang.disposeString(spelling);
    return same;
}

/* The host passes a global by its name, which must mean the same at the loop. */
void check_visible(struct lowering *lower, CXCursor global)
{
    if (cursor_list_has(lower->visible, global))
        return;
    char *name = arena_format(lower->arena, "%s", cursor_name(lower->arena, global));
    if (cursor_begin(global) > cursor_begin(lower->function->cursor) ||
        clang.getCursorLexicalParent(global).kind != CXCursor_TranslationUnit ||
        cursor_type(global).kind == CXType_IncompleteArray)
        refuse(lower, "it uses '%s', which is not fully declared before the loop's function", name);
    for (const struct construct *around = lower->construct->outer; around; around = around->outer) {
        const struct clause *otherwise = directive_clause(around->directive, "default");
        if (construct_copies(around, name) ||
            (otherwise && !same_text(otherwise->value, "shared") &&
             !directive_lists(around->directive, "shared", name)))
            refuse(lower,
                   "it uses the global '%s', which '#pragma omp %s' does not share; add it to "
                   "shared()",
                   name, around->directive->name);
    }
    if (construct_copies(lower->construct, name) ||
        cursor_any(lower->function->cursor, declares, name))
        refuse(lower, "it uses the global '%s', and the loop has another variable of that name",
               name);
    PUSH(lower->arena, lower->visible, global);
}
