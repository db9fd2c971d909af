#include "compiler/front/stream/effects.h"

/* Deeper calls count as opaque. */
enum { DEEPEST = 400 };

struct walk {
    struct observer *observer;
    struct arena *arena;
    struct effects *effects;
    size_t until;
};

/* Depths that ask only for the work of finding an object, or of finding a pointer's value. */
enum { PLACE_ONLY = -2, VALUE_ONLY = -1 };

/* What is done to the object that lies `depth` indirections beyond an expression. */
struct touch {
    enum deed deed;
    int depth;
    const char *member;
    bool is_whole;
};

static void touch(struct walk *walk, CXCursor code, struct touch how);

static void evaluate(struct walk *walk, CXCursor code)
{
    touch(walk, code, (struct touch){.deed = READS});
}

bool uses_overlap(const struct use *a, const struct use *b)
{
    return clang.equalCursors(a->variable, b->variable) && same_text(a->name, b->name) &&
           a->is_beyond == b->is_beyond &&
           (!a->member || !b->member || same_text(a->member, b->member));
}

static void add_use(struct walk *walk, struct use use, CXCursor where)
{
    use.at = cursor_begin(where);
    use.until = walk->until;
    PUSH(walk->arena, walk->effects->uses, use);
}

static void use_state(struct walk *walk, const char *state, CXCursor where)
{
    struct use use = {.variable = clang.getNullCursor(), .name = state};
    add_use(walk, use, where);
    use.deed = WRITES;
    add_use(walk, use, where);
    walk->effects->is_opaque |= is_one_of("standard", state);
}

static void use_variable(struct walk *walk, CXCursor code, CXCursor variable, struct touch how)
{
    struct use use = {.variable = variable, .name = cursor_name(walk->arena, variable)};
    if (is_one_of(use.name, "stdin stdout stderr") && variable_is_global(variable)) {
        if (!same_text(use.name, "stderr"))
            use_state(walk, same_text(use.name, "stdin") ? STANDARD_INPUT : STANDARD_OUTPUT, code);
        return;
    }
    bool is_record = cursor_type(variable).kind == CXType_Record;
    use.member = is_record || !how.depth ? how.member : NULL;
    if (how.depth)
        add_use(walk, use, code);
    use.member = how.member;
    use.is_beyond = how.depth;
    use.deed = how.deed;
    use.is_whole = how.is_whole && !how.depth && !how.member;
    add_use(walk, use, code);
}

/* A value that goes where it cannot be followed. */
static void pass(struct walk *walk, CXCursor code)
{
    CXType type = cursor_type(code);
    bool is_constant =
        type_is_constant(type.kind == CXType_Pointer ? clang.getPointeeType(type) : type);
    bool points = type.kind == CXType_Pointer ||
                  (cursor_is_pointer(code) && cursor_variable(code).kind == CXCursor_ParmDecl);
    touch(walk, code,
          (struct touch){.deed = points && !is_constant ? MAY_WRITE : READS, .depth = points});
}

static bool is_repeated(const struct effects *effects, const struct use *use)
{
    EACH_USE (old, effects)
        if (old->deed == use->deed && !old->member == !use->member && uses_overlap(old, use))
            return true;
    return false;
}

/* What its callers can notice. It is empty while a recursive function is still being read. */
static const struct effects *summary_of(struct walk *walk, CXCursor function)
{
    struct observer *observer = walk->observer;
    for (int i = 0; i < observer->summaries.count; i++)
        if (clang.equalCursors(observer->summaries.items[i]->function, function))
            return &observer->summaries.items[i]->effects;
    struct summary *summary = NEW(walk->arena, struct summary);
    struct effects all = {.is_opaque = observer->depth == DEEPEST};
    summary->function = function;
    PUSH(walk->arena, observer->summaries, summary);
    if (observer->depth++ < DEEPEST)
        observe(observer, cursor_last_child(function), &all);
    observer->depth--;
    summary->effects.is_opaque = all.is_opaque;
    for (struct use *use = all.uses.items; use < all.uses.items + all.uses.count; use++) {
        bool shows = use->variable.kind == CXCursor_ParmDecl
                         ? use->is_beyond
                         : clang.Cursor_hasVarDeclGlobalStorage(use->variable) != 0;
        if (shows && !is_repeated(&summary->effects, use))
            PUSH(walk->arena, summary->effects.uses, *use);
    }
    return &summary->effects;
}

/* Null unless this file, outside system headers, defines it. */
static CXCursor definition_of(const struct walk *walk, CXCursor callee)
{
    CXCursor definition = clang.getCursorDefinition(callee);
    return definition.kind == CXCursor_FunctionDecl &&
                   !cursor_is_system(walk->observer->source, definition)
               ? definition
               : clang.getNullCursor();
}

/* `call` may be a mere mention of the function, which then has no arguments. */
static void follow(struct walk *walk, CXCursor call, CXCursor function)
{
    const struct effects *effects = summary_of(walk, function);
    int arguments = MIN(clang.Cursor_getNumArguments(call), clang.Cursor_getNumArguments(function));
    walk->effects->is_opaque |= effects->is_opaque;
    for (int i = 0; i < effects->uses.count; i++) {
        struct use use = effects->uses.items[i];
        use.via = cursor_name(walk->arena, function);
        use.is_whole = false;
        if (use.variable.kind != CXCursor_ParmDecl)
            add_use(walk, use, call);
        for (int a = 0; use.variable.kind == CXCursor_ParmDecl && a < arguments; a++) {
            CXCursor argument = clang.Cursor_getArgument(call, (unsigned)a);
            if (cursor_is_pointer(argument) &&
                clang.equalCursors(clang.Cursor_getArgument(function, (unsigned)a), use.variable))
                touch(walk, argument, (struct touch){use.deed, 1, use.member, false});
        }
    }
}

/* Whoever uses a table of functions may call any of them. */
static void follow_table(struct walk *walk, CXCursor mention, CXCursor code)
{
    CXCursor function = definition_of(walk, clang.getCursorReferenced(code));
    if (code.kind == CXCursor_DeclRefExpr && !clang.Cursor_isNull(function))
        follow(walk, mention, function);
    cursor_list children = cursor_children(walk->arena, code);
    for (int i = 0; i < children.count; i++)
        follow_table(walk, mention, children.items[i]);
}

static bool is_file(const struct walk *walk, CXCursor argument)
{
    return is_one_of("_IO_FILE", type_spelling(walk->arena, cursor_type(argument)));
}

static void call_library(struct walk *walk, CXCursor call, CXCursor callee)
{
    const char *name = cursor_name(walk->arena, callee);
    bool is_library = callee.kind == CXCursor_FunctionDecl &&
                      (cursor_is_system(walk->observer->source, clang.getCanonicalCursor(callee)) ||
                       starts_with(name, "__builtin_"));
    struct libc_habits habits = libc_habits(is_library ? name : "");
    int fixed = clang.getNumArgTypes(clang.getCursorType(callee));
    walk->effects->is_opaque |= !is_library || habits.is_opaque;
    for (int i = clang.Cursor_getNumArguments(call) - 1; i >= 0; i--) {
        CXCursor argument = clang.Cursor_getArgument(call, (unsigned)i);
        bool is_extra = is_library && fixed > 0 && i >= fixed;
        if (is_file(walk, argument) || (habits.frees && !i))
            touch(walk, argument, (struct touch){.deed = READS, .depth = !habits.frees});
        if (!cursor_is_pointer(argument))
            evaluate(walk, argument);
        else if (habits.frees && !i)
            touch(walk, argument, (struct touch){.deed = FREES, .depth = 1});
        else if (i == habits.written || (is_extra && habits.scans) || is_file(walk, argument))
            touch(walk, argument, (struct touch){.deed = WRITES, .depth = 1});
        else if (is_extra)
            touch(walk, argument, (struct touch){.deed = READS, .depth = 1});
        else
            pass(walk, argument);
        walk->effects->is_opaque |= is_file(walk, argument);
    }
    if (habits.state)
        use_state(walk, habits.state, call);
    if (is_library && is_one_of(name, "write dprintf writev") &&
        same_text(cursor_text(walk->observer->source, clang.Cursor_getArgument(call, 0)), "1"))
        use_state(walk, STANDARD_OUTPUT, call);
}

static void make_call(struct walk *walk, CXCursor call)
{
    CXCursor target = cursor_bare(cursor_first_child(call)),
             callee = clang.getCursorReferenced(target);
    CXCursor definition = definition_of(walk, callee);
    if (callee.kind != CXCursor_FunctionDecl)
        evaluate(walk, target);
    if (clang.Cursor_isNull(definition)) {
        call_library(walk, call, callee);
        return;
    }
    for (int i = 0; i < clang.Cursor_getNumArguments(call); i++) {
        CXCursor argument = clang.Cursor_getArgument(call, (unsigned)i);
        if (i >= clang.Cursor_getNumArguments(definition))
            pass(walk, argument);
        else /* an address is only worked out here; the callee's uses say what it touches */
            touch(walk, argument,
                  (struct touch){.deed = READS,
                                 .depth = cursor_is_pointer(argument) ? VALUE_ONLY : 0});
    }
    follow(walk, call, definition);
}

static void maybe_evaluate(struct walk *walk, CXCursor code, struct touch how)
{
    size_t outer = walk->until;
    walk->until = clang.Cursor_isNull(code) ? outer : cursor_end(code);
    touch(walk, code, how);
    walk->until = outer;
}

/* What both branches assign is assigned. */
static void branch(struct walk *walk, cursor_list parts, struct touch how)
{
    evaluate(walk, parts.items[0]);
    int first = walk->effects->uses.count;
    maybe_evaluate(walk, parts.items[1], how);
    int second = walk->effects->uses.count;
    if (parts.count < 3)
        return;
    maybe_evaluate(walk, parts.items[2], how);
    struct use *uses = walk->effects->uses.items;
    for (int b = second; b < walk->effects->uses.count; b++)
        for (int a = first; uses[b].is_whole && a < second; a++)
            if (uses[a].is_whole && uses_overlap(&uses[a], &uses[b]) &&
                uses[a].until == cursor_end(parts.items[1]) &&
                uses[b].until == cursor_end(parts.items[2]))
                uses[b].until = walk->until;
}

static void loop(struct walk *walk, CXCursor code)
{
    struct for_parts parts = for_parts(walk->observer->source, code);
    evaluate(walk, parts.start);
    evaluate(walk, parts.condition);
    maybe_evaluate(walk, parts.body, (struct touch){0});
    maybe_evaluate(walk, parts.advance, (struct touch){0});
}

/* The last use has set a pointer to `value`, unless there are none from `first` on. */
static void note_source(struct walk *walk, CXCursor value, int first)
{
    struct effects *effects = walk->effects;
    if (!cursor_is_pointer(value) || first >= effects->uses.count)
        return;
    struct use pointer = effects->uses.items[effects->uses.count - 1];
    while ((value = cursor_bare(value)).kind == CXCursor_CStyleCastExpr ||
           cursor_is_binary(value, CXBinaryOperator_Add))
        value = value.kind == CXCursor_CStyleCastExpr ? cursor_last_child(value)
                                                      : cursor_first_child(value);
    pointer.is_beyond = true;
    pointer.is_whole = false;
    if (value.kind == CXCursor_CallExpr && same_text(cursor_name(walk->arena, value), "calloc"))
        PUSH(walk->arena, effects->uses, pointer);
    struct effects pointed = {0};
    struct walk aside = {walk->observer, walk->arena, &pointed, SIZE_MAX};
    if (value.kind != CXCursor_CallExpr)
        touch(&aside, value, (struct touch){.deed = WRITES, .depth = 1});
    EACH_USE (use, &pointed)
        if (use->deed == WRITES && !clang.equalCursors(use->variable, pointer.variable))
            PUSH(walk->arena, effects->aliases, {pointer, *use});
}

static void declare(struct walk *walk, CXCursor variable)
{
    CXCursor value = clang.Cursor_getVarDeclInitializer(variable);
    cursor_list children = cursor_children(walk->arena, variable);
    for (int i = 0; i < children.count - !clang.Cursor_isNull(value); i++)
        evaluate(walk, children.items[i]);
    if (clang.Cursor_isNull(value) || clang.Cursor_hasVarDeclGlobalStorage(variable))
        return;
    pass(walk, value);
    int first = walk->effects->uses.count;
    use_variable(walk, variable, clang.getCanonicalCursor(variable),
                 (struct touch){.deed = WRITES, .is_whole = true});
    if (cursor_type(variable).kind == CXType_Pointer)
        note_source(walk, value, first);
}

static void modify(struct walk *walk, CXCursor code, cursor_list parts, struct touch how)
{
    bool assigns = cursor_is_binary(code, CXBinaryOperator_Assign);
    if (parts.count > 1)
        pass(walk, parts.items[1]);
    if (!assigns)
        evaluate(walk, parts.items[0]);
    int first = walk->effects->uses.count;
    touch(walk, parts.items[0], (struct touch){.deed = WRITES, .is_whole = assigns});
    if (assigns)
        note_source(walk, parts.items[1], first);
    if (how.depth > 0)
        touch(walk, parts.items[0], how);
}

static void take_address(struct walk *walk, CXCursor object, struct touch how)
{
    how.is_whole = false;
    if (how.depth < 0)
        touch(walk, object, (struct touch){.deed = READS, .depth = PLACE_ONLY});
    else
        touch(walk, object, (struct touch){how.deed, MAX(how.depth - 1, 0), how.member, false});
}

static struct touch beyond(struct touch how)
{
    return (struct touch){how.deed, how.depth == PLACE_ONLY ? VALUE_ONLY : MAX(how.depth, 0) + 1,
                          how.member, false};
}

static void touch_operands(struct walk *walk, CXCursor code, cursor_list parts, struct touch how)
{
    enum CXUnaryOperatorKind unary = clang.getCursorUnaryOperatorKind(code);
    bool is_short = cursor_is_binary(code, CXBinaryOperator_LAnd) ||
                    cursor_is_binary(code, CXBinaryOperator_LOr) ||
                    code.kind == CXCursor_WhileStmt || code.kind == CXCursor_SwitchStmt;
    bool dereferences = unary == CXUnaryOperator_Deref || code.kind == CXCursor_ArraySubscriptExpr;
    bool keeps_pointer = cursor_is_pointer(code) && (code.kind == CXCursor_CStyleCastExpr ||
                                                     code.kind == CXCursor_BinaryOperator);
    for (int i = 0; i < parts.count; i++) {
        CXCursor part = parts.items[i];
        if (unary == CXUnaryOperator_AddrOf)
            take_address(walk, part, how);
        else if (is_short && i)
            maybe_evaluate(walk, part, (struct touch){0});
        else if (code.kind == CXCursor_InitListExpr || code.kind == CXCursor_ReturnStmt)
            pass(walk, part);
        else if ((dereferences || keeps_pointer) && clang.isExpression(part.kind) &&
                 cursor_is_pointer(part))
            touch(walk, part, dereferences ? beyond(how) : how);
        else
            evaluate(walk, part);
    }
}

static void touch(struct walk *walk, CXCursor code, struct touch how)
{
    if (clang.Cursor_isNull(code) || code.kind == CXCursor_UnaryExpr) /* sizeof */
        return;
    cursor_list parts = cursor_children(walk->arena, code);
    CXCursor variable =
        code.kind == CXCursor_DeclRefExpr ? cursor_variable(code) : clang.getNullCursor();
    if (cursor_decays(code) && cursor_variable(code).kind != CXCursor_ParmDecl) {
        take_address(walk, cursor_bare(code), how);
    } else if (code.kind == CXCursor_ParenExpr || cursor_is_conversion(code)) {
        touch(walk, cursor_last_child(code), how);
    } else if (!clang.Cursor_isNull(variable)) {
        if (how.depth != PLACE_ONLY)
            use_variable(walk, code, variable,
                         how.depth < 0 ? (struct touch){.member = how.member} : how);
        if (clang.Cursor_hasVarDeclGlobalStorage(variable) &&
            pointer_in(walk->arena, cursor_type(variable)))
            follow_table(walk, code, clang.getCursorDefinition(variable));
    } else if (code.kind == CXCursor_DeclRefExpr) {
        CXCursor function = definition_of(walk, clang.getCursorReferenced(code));
        if (!clang.Cursor_isNull(function))
            follow(walk, code, function);
    } else if (code.kind == CXCursor_MemberRefExpr && parts.count) {
        const char *member = cursor_name(walk->arena, code);
        CXCursor field = clang.getCursorReferenced(code);
        how.member = *member && clang.getCursorSemanticParent(field).kind != CXCursor_UnionDecl
                         ? member
                         : NULL;
        how.is_whole = false;
        touch(walk, parts.items[0], cursor_is_pointer(parts.items[0]) ? beyond(how) : how);
    } else if (code.kind == CXCursor_CallExpr) {
        make_call(walk, code);
    } else if (cursor_modifies(code)) {
        modify(walk, code, parts, how);
    } else if ((code.kind == CXCursor_IfStmt || code.kind == CXCursor_ConditionalOperator) &&
               parts.count > 1) {
        branch(walk, parts, how);
    } else if (code.kind == CXCursor_ForStmt) {
        loop(walk, code);
    } else if (code.kind == CXCursor_VarDecl) {
        declare(walk, code);
    } else {
        walk->effects->is_opaque |= code.kind == CXCursor_GCCAsmStmt;
        touch_operands(walk, code, parts, how);
    }
}

void observe(struct observer *observer, CXCursor code, struct effects *effects)
{
    struct walk walk = {observer, observer->source->arena, effects, SIZE_MAX};
    evaluate(&walk, code);
}
