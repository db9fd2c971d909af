/* Pairs a stream's pragmas with its loop and its stages. */
#include "compiler/front/stream/model.h"

#include <stdio.h>
#include <yoke/stream.h>

void complain(struct file *file, size_t at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s:%d:1: error: %s\n", source_file_name(&file->source, at),
            source_line_at(&file->source, at)->number,
            arena_vformat(file->arena, format, arguments));
    va_end(arguments);
    file->errors++;
}

int line_at(const struct stream *stream, size_t at)
{
    return source_line_at(&stream->file->source, at)->number;
}

static void read_scopes(struct stream *stream, CXCursor code, CXCursor scope, size_t loop_start)
{
    if (cursor_is_loop(code) && cursor_begin(code) == loop_start)
        stream->loop = code;
    bool is_scope = code.kind == CXCursor_CompoundStmt || code.kind == CXCursor_ForStmt;
    cursor_list children = cursor_children(stream->arena, code);
    for (CXCursor *child = children.items; child < children.items + children.count; child++) {
        if (child->kind == CXCursor_VarDecl ||
            (child->kind == CXCursor_ParmDecl && clang.equalCursors(code, stream->function)))
            PUSH(stream->arena, stream->locals,
                 {*child, code, cursor_end(scope) + 1, scope.kind == CXCursor_CompoundStmt});
        if (child->kind == CXCursor_DeclStmt && cursor_begin(code) < loop_start + 1 &&
            loop_start < cursor_end(code))
            PUSH(stream->arena, stream->declarations, *child);
        read_scopes(stream, *child, is_scope ? code : scope, loop_start);
    }
}

static struct part *add_part(struct stream *stream, size_t at, struct stream_pragma pragma)
{
    struct part *part = NEW(stream->arena, struct part);
    *part =
        (struct part){.number = stream->parts.count, .at = at, .pragma = pragma, .cost_field = -1};
    PUSH(stream->arena, stream->parts, part);
    return part;
}

static bool is_call(CXCursor code, void *unused)
{
    (void)unused;
    return code.kind == CXCursor_CallExpr;
}

/* A declaration whose place among the stages does not matter stays with the source. */
static bool is_inert(struct stream *stream, CXCursor statement)
{
    struct effects effects = {0};
    observe(&stream->file->observer, statement, &effects);
    for (int i = 0; i < effects.uses.count; i++)
        if (!effects.uses.items[i].is_whole)
            return false;
    return statement.kind == CXCursor_NullStmt ||
           (statement.kind == CXCursor_DeclStmt && !cursor_any(statement, is_call, NULL));
}

static struct placed_pragma *stage_before(struct stream *stream, pragma_list pragmas,
                                          struct span gap)
{
    struct placed_pragma *found = NULL;
    for (struct placed_pragma *at = pragmas.items; at < pragmas.items + pragmas.count; at++) {
        if (!at->pragma.is_stage || at->at < gap.begin || at->at >= gap.end)
            continue;
        if (found)
            complain(stream->file, found->at, "this stage has no statement");
        found = at;
        found->is_used = true;
    }
    return found;
}

/* The place after the loop's header. */
static size_t body_start(const struct stream *stream, pragma_list pragmas)
{
    size_t start = cursor_begin(stream->body);
    for (int i = pragmas.count - 1; i >= 0; i--)
        if (source_skip_blanks(&stream->file->source, pragmas.items[i].at) ==
            cursor_begin(stream->body))
            start = pragmas.items[i].at;
    return start;
}

static void divide_body(struct stream *stream, pragma_list pragmas)
{
    struct part *source = stream->parts.items[0], *unmarked = source;
    size_t start = body_start(stream, pragmas);
    cursor_list statements = {0};
    if (stream->body.kind == CXCursor_CompoundStmt && start == cursor_begin(stream->body)) {
        statements = cursor_children(stream->arena, stream->body);
        start++;
    } else {
        PUSH(stream->arena, statements, stream->body);
    }
    for (CXCursor *at = statements.items; at < statements.items + statements.count; at++) {
        struct span span = {start, statement_end(&stream->file->source, *at)};
        struct placed_pragma *marked =
            stage_before(stream, pragmas, (struct span){start, cursor_begin(*at)});
        struct part *part = unmarked;
        if (marked) {
            part = add_part(stream, marked->at, marked->pragma);
            unmarked = NULL;
        } else if (is_inert(stream, *at)) {
            part = source;
        } else if (!part) {
            part = unmarked = add_part(stream, cursor_begin(*at), (struct stream_pragma){0});
        }
        if (part == source && at->kind == CXCursor_DeclStmt)
            PUSH(stream->arena, stream->declarations, *at);
        PUSH(stream->arena, part->statements, *at);
        PUSH(stream->arena, part->spans, span);
        start = span.end;
    }
}

/* -1 outside the loop. */
static int part_at(const struct stream *stream, size_t at)
{
    for (int p = 1; p < stream->parts.count; p++)
        for (int i = 0; i < stream->parts.items[p]->spans.count; i++)
            if (stream->parts.items[p]->spans.items[i].begin <= at &&
                at < stream->parts.items[p]->spans.items[i].end)
                return p;
    return cursor_begin(stream->loop) <= at && at < cursor_end(stream->loop) ? 0 : -1;
}

static void check_departure(struct stream *stream, CXCursor jump, const char *keyword, int to)
{
    int from = part_at(stream, cursor_begin(jump));
    if (from == to)
        return;
    if (from > 0)
        complain(
            stream->file, cursor_begin(jump),
            "'%s' leaves a stage, but the source has run ahead; skip the item with 'continue', "
            "or end the loop in the source",
            keyword);
    else if (to >= 0)
        complain(stream->file, cursor_begin(jump), "'goto' enters a stream, or one of its stages");
    else
        PUSH(stream->arena, stream->departures, jump);
}

/* `loop` and `breakable` are what a `continue` and a `break` there would belong to. */
static void check_jumps(struct stream *stream, CXCursor code, CXCursor loop, CXCursor breakable)
{
    int part = part_at(stream, cursor_begin(code));
    const char *callee = code.kind == CXCursor_CallExpr ? cursor_name(stream->arena, code) : "";
    if (code.kind == CXCursor_ContinueStmt && part > 0 && clang.equalCursors(loop, stream->loop))
        stream->parts.items[part]->skips = true;
    else if (code.kind == CXCursor_BreakStmt && part > 0 &&
             clang.equalCursors(breakable, stream->loop))
        check_departure(stream, code, "break", -1);
    else if (code.kind == CXCursor_ReturnStmt)
        check_departure(stream, code, "return", -1);
    else if (code.kind == CXCursor_GotoStmt)
        check_departure(stream, code, "goto",
                        part_at(stream, cursor_begin(clang.getCursorReferenced(code))));
    else if (part > 0 && (code.kind == CXCursor_IndirectGotoStmt || ends_with(callee, "longjmp")))
        check_departure(stream, code, *callee ? callee : "goto", -1);
    cursor_list children = cursor_children(stream->arena, code);
    for (int i = 0; i < children.count; i++)
        check_jumps(stream, children.items[i], cursor_is_loop(code) ? code : loop,
                    cursor_is_loop(code) || code.kind == CXCursor_SwitchStmt ? code : breakable);
}

static void find_mentions(struct stream *stream, struct part *part, CXCursor code)
{
    CXCursor variable = cursor_variable(code);
    if (clang.Cursor_isNull(variable)) {
        cursor_list children = cursor_children(stream->arena, code);
        for (int i = 0; i < children.count; i++)
            find_mentions(stream, part, children.items[i]);
        return;
    }
    CXCursor name = cursor_bare(code);
    struct mention mention = {variable, cursor_begin(name), cursor_end(name), cursor_decays(code)};
    for (int i = 0; i < part->mentions.count; i++)
        if (part->mentions.items[i].begin == mention.begin)
            return;
    if (!declares(part, variable))
        PUSH(stream->arena, part->mentions, mention);
}

/* Such as `num_threads(count)`, which libclang does not see. */
static void find_clause_mentions(struct stream *stream, struct part *part, struct span span)
{
    const struct source *source = &stream->file->source;
    for (int d = source_directive_from(source, span.begin);
         d < source_directive_from(source, span.end); d++) {
        const struct directive *directive = &source->directives.items[d];
        for (int c = 0; c < directive->clauses.count; c++) {
            const struct clause *clause = &directive->clauses.items[c];
            cursor_list variables = variables_in(stream, clause->value, directive->start);
            for (CXCursor *at = variables.items; at < variables.items + variables.count; at++) {
                if (declares(part, *at))
                    continue;
                PUSH(stream->arena, part->mentions, {.variable = *at});
                if (is_one_of(clause->name, "if num_threads schedule num_teams thread_limit device "
                                            "grainsize num_tasks dist_schedule"))
                    PUSH(stream->arena, part->effects.uses,
                         {.variable = *at,
                          .name = cursor_name(stream->arena, *at),
                          .at = directive->start});
            }
        }
    }
}

/* The stream closes before a `return` is evaluated, so that comes after the loop. */
static bool departs(const struct stream *stream, const struct use *use)
{
    for (int i = 0; i < stream->departures.count; i++)
        if (cursor_begin(stream->departures.items[i]) <= use->at &&
            use->at < cursor_end(stream->departures.items[i]))
            return true;
    return false;
}

static bool lists(listed_list list, const char *name)
{
    for (int i = 0; i < list.count; i++)
        if (same_text(list.items[i].name, name))
            return true;
    return false;
}

/* A use through a pointer that was set before the loop is also one of what that points to, unless
 * a clause gives the stage a copy. */
static void follow_aliases(struct stream *stream, struct part *part, const struct effects *all)
{
    for (int i = 0, count = part->effects.uses.count; i < count; i++) {
        struct use use = part->effects.uses.items[i];
        if (part->number &&
            (lists(part->pragma.in, use.name) || lists(part->pragma.out, use.name) ||
             lists(stream->pragma.with, use.name)))
            continue;
        for (const struct alias *alias = all->aliases.items;
             alias < all->aliases.items + all->aliases.count; alias++) {
            if (alias->pointer.at > cursor_begin(stream->loop) || use.deed == FREES ||
                !uses_overlap(&use, &alias->pointer))
                continue;
            struct use target = alias->target;
            bool is_same_type = !target.member && !alias->pointer.member;
            PUSH(stream->arena, part->effects.uses,
                 {target.variable, target.name, is_same_type ? use.member : target.member,
                  target.is_beyond, use.deed, false, use.at, use.until, use.name});
        }
    }
}

static void observe_parts(struct stream *stream)
{
    struct observer *observer = &stream->file->observer;
    struct for_parts header = {clang.getNullCursor(), cursor_first_child(stream->loop),
                               clang.getNullCursor(), stream->body};
    if (stream->loop.kind == CXCursor_ForStmt)
        header = for_parts(observer->source, stream->loop);
    if (stream->loop.kind == CXCursor_DoStmt) {
        header.condition = clang.getNullCursor();
        header.advance = cursor_last_child(stream->loop);
    }
    observe(observer, header.condition, &stream->parts.items[0]->effects);
    for (int p = 0; p < stream->parts.count; p++) {
        struct part *part = stream->parts.items[p];
        for (int i = 0; i < part->statements.count; i++) {
            observe(observer, part->statements.items[i], &part->effects);
            if (p) {
                find_mentions(stream, part, part->statements.items[i]);
                find_clause_mentions(stream, part, part->spans.items[i]);
            }
        }
    }
    struct effects *source = &stream->parts.items[0]->effects;
    observe(observer, header.advance, source);
    int kept = 0;
    EACH_USE (use, source)
        if (!departs(stream, use))
            source->uses.items[kept++] = *use;
    source->uses.count = kept;

    struct effects all = {0};
    size_t start =
        clang.Cursor_isNull(header.start) ? cursor_begin(stream->loop) : cursor_end(header.start);
    observe(observer, cursor_last_child(stream->function), &all);
    for (struct use *use = all.uses.items; use < all.uses.items + all.uses.count; use++) {
        if (use->at < start)
            PUSH(stream->arena, stream->before.uses, *use);
        else if (use->at >= cursor_end(stream->loop) || departs(stream, use))
            PUSH(stream->arena, stream->after.uses, *use);
    }
    for (int p = 0; p < stream->parts.count; p++)
        follow_aliases(stream, stream->parts.items[p], &all);
}

static const char *flaw_of_place(const struct stream *stream, pragma_list pragmas, int index)
{
    const struct source *source = &stream->file->source;
    if (clang.Cursor_isNull(stream->loop))
        return "'#pragma yoke stream' must stand before a for, while or do loop";
    const struct directive *directive = source_directive_before(source, cursor_begin(stream->loop));
    if (directive && directive->is_loop)
        return "a stream's loop is serial, and cannot be an OpenMP loop too";
    for (int i = index + 1; i < pragmas.count; i++)
        if (!pragmas.items[i].pragma.is_stage && pragmas.items[i].at < cursor_end(stream->loop))
            return "this stream has another inside it; move that to a function of its own";
    return NULL;
}

struct stream *stream_find(struct file *file, pragma_list pragmas, int index)
{
    struct placed_pragma *own = &pragmas.items[index];
    struct stream *stream = NEW(file->arena, struct stream);
    *stream = (struct stream){.file = file,
                              .arena = file->arena,
                              .number = index,
                              .at = own->at,
                              .pragma = own->pragma,
                              .loop = clang.getNullCursor()};
    own->is_used = true;
    for (CXCursor *top = file->top.items; top < file->top.items + file->top.count; top++)
        if (top->kind == CXCursor_FunctionDecl && cursor_begin(*top) < own->at &&
            own->at < cursor_end(*top))
            read_scopes(stream, stream->function = *top, *top,
                        source_skip_blanks(&file->source, own->at));
    int errors = file->errors;
    const char *flaw = flaw_of_place(stream, pragmas, index);
    if (flaw) {
        complain(file, own->at, "%s", flaw);
        return NULL;
    }
    stream->body = (stream->loop.kind == CXCursor_DoStmt ? cursor_first_child
                                                         : cursor_last_child)(stream->loop);
    add_part(stream, own->at, own->pragma);
    divide_body(stream, pragmas);
    if (stream->parts.count < 2 || stream->parts.count > YOKE_MAX_STAGES + 1)
        complain(file, own->at,
                 "a stream needs from 1 to %d stages directly in its loop's body, but this has %d",
                 YOKE_MAX_STAGES, stream->parts.count - 1);
    check_jumps(stream, stream->function, clang.getNullCursor(), clang.getNullCursor());
    observe_parts(stream);
    return file->errors == errors ? stream : NULL;
}
