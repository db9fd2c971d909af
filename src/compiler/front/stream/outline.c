/* Writes each stage as a function on <yoke/stream.h>. Its variables keep their names: a scalar is
 * a local copy, an array a pointer to its elements, and a struct a pointer that each mention
 * follows. */
#include "compiler/emit/writer.h"
#include "compiler/front/stream/model.h"

struct outliner {
    struct writer out;
    const struct stream *stream;
    const struct part *part;
    int rooms;
};

const char *function_name(const struct stream *stream, const char *kind, int number)
{
    return arena_format(stream->arena, "yoke_%s_%d_%d", kind, stream->number, number);
}

const char *marker_at(const struct stream *stream, size_t at)
{
    return arena_format(stream->arena, "\n%s\n", source_spot(&stream->file->source, at).marker);
}

static bool is_indirect(const struct stream *stream, const struct binding *binding)
{
    CXCursor variable = binding->variable;
    CXType type = cursor_type(variable);
    return !binding->is_in_place && !variable_is_array(variable) &&
           (layout_of(variable) == LAYOUT_RECORD ||
            (binding->state >= 0 &&
             (has_address_taken(stream, variable) || type.kind == CXType_Atomic ||
              clang.isVolatileQualifiedType(type))));
}

static const char *own_type(const struct outliner *outliner, const struct binding *binding)
{
    return TEXT(&outliner->out, "yoke_type_%s", binding->name);
}

/* What stands for a mention of the variable. */
static const char *object_text(const struct outliner *outliner, const struct binding *binding)
{
    if (is_indirect(outliner->stream, binding))
        return TEXT(&outliner->out, "(*%s)", binding->name);
    if (!binding->is_in_place && layout_of(binding->variable) == LAYOUT_ARRAY)
        return TEXT(&outliner->out, "(*(%s *)%s)", own_type(outliner, binding), binding->name);
    return binding->name;
}

static const char *expression_text(const struct outliner *outliner, const char *expression)
{
    const char *text = "", *copied = expression;
    for (const char *rest = expression, *word; rest && (word = next_name(expression, &rest));) {
        for (int i = 0; i < outliner->part->bindings.count; i++) {
            const struct binding *binding = outliner->part->bindings.items[i];
            if (strlen(binding->name) == (size_t)(rest - word) &&
                starts_with(word, binding->name)) {
                text = TEXT(&outliner->out, "%s%.*s%s", text, (int)(word - copied), copied,
                            object_text(outliner, binding));
                copied = rest;
                break;
            }
        }
    }
    return expression ? TEXT(&outliner->out, "%s%s", text, copied) : NULL;
}

static bool is_declaration_of_variable(CXCursor code, void *unused)
{
    (void)unused;
    return code.kind == CXCursor_VarDecl;
}

static bool names_a_variable(CXCursor code, void *unused)
{
    (void)unused;
    return code.kind == CXCursor_DeclRefExpr && !clang.Cursor_isNull(cursor_variable(code)) &&
           !variable_is_global(cursor_variable(code));
}

static bool declares_needed_constant(const struct outliner *outliner, CXCursor statement)
{
    for (int i = 0; i < outliner->part->bindings.count; i++)
        if (outliner->part->bindings.items[i]->is_in_place &&
            cursor_encloses(statement, outliner->part->bindings.items[i]->variable))
            return true;
    return false;
}

/* The types and constants that the function declares. Returns how many braces it has opened. */
static int repeat_declarations(struct outliner *outliner)
{
    const struct stream *stream = outliner->stream;
    int braces = 0;
    for (int i = 0; i < stream->declarations.count; i++) {
        CXCursor statement = stream->declarations.items[i], first = cursor_first_child(statement);
        bool is_whole = !cursor_any(statement, is_declaration_of_variable, NULL) ||
                        declares_needed_constant(outliner, statement);
        CXCursor repeated = is_whole ? statement : first;
        if (cursor_begin(statement) > outliner->part->at || repeated.kind == CXCursor_VarDecl ||
            cursor_any(repeated, names_a_variable, NULL))
            continue;
        put(&outliner->out, "{ %s;", cursor_text(&stream->file->source, repeated));
        braces++;
    }
    return braces;
}

/* A type with no name is spelt as the source defines it. */
static const char *with_definition(const struct outliner *outliner, CXType type, const char *text)
{
    while (type.kind == CXType_Pointer || (type.kind != CXType_Elaborated && type_is_array(type) &&
                                           clang.getArrayElementType(type).kind))
        type = type.kind == CXType_Pointer ? clang.getPointeeType(type)
                                           : clang.getArrayElementType(type);
    const char *base = type_spelling(outliner->out.arena, clang.getUnqualifiedType(type)),
               *at = strstr(text, base);
    if (!at || !strstr(base, "(unnamed"))
        return text;
    return TEXT(&outliner->out, "%.*s%s%s", (int)(at - text), text,
                cursor_text(&outliner->stream->file->source, clang.getTypeDeclaration(type)),
                at + strlen(base));
}

static void define_type(struct outliner *outliner, const struct binding *binding)
{
    CXCursor variable = binding->variable;
    CXType type = clang.getCursorType(variable);
    struct arena *arena = outliner->out.arena;
    const char *text = type_spelling(arena, type);
    if (!local_of(outliner->stream, variable))
        text = binding->name;
    else if (layout_of(variable) == LAYOUT_POINTER && type_is_array(type))
        text = arena_format(arena, "__typeof__(%s) *", type_spelling(arena, element_of(variable)));
    else if (text_has_word(text, "typeof"))
        text = type_spelling(arena, clang.getCanonicalType(type));
    put(&outliner->out, "typedef __typeof__(%s) %s;", with_definition(outliner, type, text),
        own_type(outliner, binding));
}

/* Sets `yoke_from`, `yoke_bytes` and `yoke_first`. */
static void fetch(struct outliner *outliner, const struct datum *datum, const char *function)
{
    put(&outliner->out, "yoke_from = (char *)%s(yoke_item, %d, &yoke_bytes);", function,
        datum->field);
    put(&outliner->out, "yoke_first = %s;",
        datum->first_field < 0 ? "0"
                               : TEXT(&outliner->out, "*(const long *)%s(yoke_item, %d, 0)",
                                      function, datum->first_field));
}

static bool has_own_block(const struct part *part, const struct binding *binding)
{
    return binding->in && layout_of(binding->variable) == LAYOUT_POINTER &&
           first_use(&part->effects, binding->variable, true, FREES);
}

/* Where the elements of an array, a section or a struct are to lie. Others may be reading an input,
 * so a stage that could change it gets a copy. */
static const char *place_elements(struct outliner *outliner, const struct binding *binding,
                                  bool only_reads)
{
    struct writer *out = &outliner->out;
    CXCursor variable = binding->variable;
    const struct effects *effects = &outliner->part->effects;
    bool is_pointer = layout_of(variable) == LAYOUT_POINTER;
    bool has_size = !is_pointer && clang.Type_getSizeOf(clang.getCursorType(variable)) >= 0;
    const char *type = own_type(outliner, binding);
    const char *shift = layout_of(variable) == LAYOUT_RECORD
                            ? "0"
                            : TEXT(out, "yoke_first * sizeof (*(%s *)0)[0]", type);
    CXType unit =
        layout_of(variable) == LAYOUT_RECORD ? clang.getCursorType(variable) : element_of(variable);
    bool changes = !only_reads && !binding->with &&
                   (binding->out || first_use(effects, variable, is_pointer, MAY_WRITE));
    if ((binding->in || binding->with) && !changes &&
        clang.Type_getAlignOf(unit) <= VALUE_ALIGNMENT)
        return TEXT(out, "yoke_from - %s", shift);
    bool is_unused = !binding->out && !first_use(effects, variable, is_pointer, READS);
    if (!binding->in && !binding->with &&
        (is_pointer ? !binding->out || first_use(effects, variable, false, WRITES) : is_unused))
        return "0";
    if (has_own_block(outliner->part, binding) && !only_reads)
        put(out, "yoke_to = __builtin_malloc(%s + yoke_bytes + 1);", shift);
    else
        put(out, "yoke_to = yoke_room(yoke_item, %d, %s);", outliner->rooms++,
            has_size ? TEXT(out, "sizeof(%s)", type) : "0");
    if (binding->in || binding->with)
        put(out, "__builtin_memcpy(yoke_to + %s, yoke_from, yoke_bytes);", shift);
    else if (has_size && binding->out && !binding->out->listed.count)
        put(out, "__builtin_memset(yoke_to, 0, sizeof(%s));", type);
    return "yoke_to";
}

static void declare(struct outliner *outliner, const struct binding *binding, bool only_reads)
{
    struct writer *out = &outliner->out;
    enum layout layout = layout_of(binding->variable);
    const char *type = own_type(outliner, binding), *name = binding->name, *value;
    bool is_reference = is_indirect(outliner->stream, binding);
    define_type(outliner, binding);
    if (binding->in || binding->with)
        fetch(outliner, binding->in ? binding->in : binding->with,
              binding->in ? "yoke_get" : "yoke_with");
    if (binding->is_passed_on && binding->out->listed.count)
        put(out,
            "long " FIRST_OF "%s = yoke_first, " COUNT_OF "%s = yoke_bytes / sizeof (*(%s *)0)[0];",
            name, name, type);
    if (binding->state >= 0 && (is_reference || variable_is_array(binding->variable)))
        value = TEXT(out, "yoke_state[%d]", binding->state);
    else if (binding->state >= 0)
        value = TEXT(out, "*(%s *)yoke_state[%d]", type, binding->state);
    else if (layout == LAYOUT_SCALAR)
        value = binding->in || binding->with ? TEXT(out, "*(%s *)yoke_from", type) : "{0}";
    else
        value = TEXT(out, "(void *)(%s)", place_elements(outliner, binding, only_reads));
    if (layout == LAYOUT_ARRAY)
        put(out, "__typeof__((*(%s *)0)[0]) *%s = %s;", type, name, value);
    else
        put(out, "%s %s%s = %s;", type, is_reference ? "*" : "", name, value);
}

/* Returns how many braces it has opened, the function's included. */
static int begin_function(struct outliner *outliner, const char *result, const char *kind)
{
    const struct part *part = outliner->part;
    struct writer *out = &outliner->out;
    put(out, "%sstatic %s %s(struct yoke_item *yoke_item)", marker_at(outliner->stream, part->at),
        result, function_name(outliner->stream, kind, part->number));
    put(out, "{");
    put(out, "void **yoke_state = yoke_context(yoke_item);");
    put(out, "char *yoke_from, *yoke_to;");
    put(out, "unsigned long yoke_bytes;");
    put(out, "long yoke_first, yoke_skips = 1;");
    outliner->rooms = 0;
    return 1 + repeat_declarations(outliner);
}

static void end_function(struct outliner *outliner, int braces)
{
    while (braces--)
        put(&outliner->out, "}");
    outliner->out.depth = 0;
}

static void write_statements(struct outliner *outliner)
{
    const struct stream *stream = outliner->stream;
    const struct source *source = &stream->file->source;
    const struct part *part = outliner->part;
    for (const struct span *span = part->spans.items; span < part->spans.items + part->spans.count;
         span++) {
        change_list changes = {0};
        for (int i = 0; i < part->mentions.count; i++) {
            const struct mention *mention = &part->mentions.items[i];
            if (mention->begin >= span->begin && mention->end <= span->end && !mention->decays)
                PUSH(stream->arena, changes,
                     {{mention->begin, mention->end},
                      object_text(outliner, binding_of(part, mention->variable))});
        }
        for (size_t at = span->begin; (at = source_skip_blanks(source, at)) < span->end;
             at = source_step(source, at))
            if (is_one_of(
                    arena_copy(stream->arena, source->text + at, source_step(source, at) - at),
                    "__func__ __FUNCTION__ __PRETTY_FUNCTION__"))
                PUSH(
                    stream->arena, changes,
                    {{at, source_step(source, at)},
                     TEXT(&outliner->out, "\"%s\"", cursor_name(stream->arena, stream->function))});
        put(&outliner->out, "%s%s", marker_at(stream, span->begin),
            changed_text(source, *span, changes));
    }
}

/* A block that a later stage frees has been copied, so its first copy goes here. */
static void write_outputs(struct outliner *outliner)
{
    const struct stream *stream = outliner->stream;
    const struct part *part = outliner->part;
    for (int i = 0; i < part->bindings.count; i++) {
        const struct binding *binding = part->bindings.items[i];
        const struct datum *datum = binding->out;
        if (datum)
            put(&outliner->out, "%s%s", marker_at(stream, part->at),
                put_text(stream, datum, object_text(outliner, binding),
                         expression_text(outliner, datum->listed.first),
                         expression_text(outliner, datum->listed.count)));
    }
    for (int i = 0; i < part->bindings.count; i++) {
        const struct binding *binding = part->bindings.items[i];
        bool owns = has_own_block(part, binding) ||
                    (binding->out && first_use(&part->effects, binding->variable, false, WRITES));
        if (owns && layout_of(binding->variable) == LAYOUT_POINTER &&
            is_freed_after(stream, part->number, binding->variable))
            put(&outliner->out, "__builtin_free((void *)%s);", object_text(outliner, binding));
    }
}

static void write_stage(struct outliner *outliner)
{
    const struct part *part = outliner->part;
    struct writer *out = &outliner->out;
    int braces = begin_function(outliner, "void", "stage");
    for (int i = 0; i < part->bindings.count; i++)
        if (!part->bindings.items[i]->is_in_place)
            declare(outliner, part->bindings.items[i], false);
    put(out, "do {"); /* which a `continue` leaves */
    write_statements(outliner);
    write_outputs(outliner);
    put(out, "yoke_skips = 0;");
    put(out, "} while (0);");
    if (part->skips)
        put(out, "if (yoke_skips) yoke_skip(yoke_item);");
    for (int i = 0; i < part->bindings.count; i++) {
        const struct binding *binding = part->bindings.items[i];
        if (binding->state >= 0 && !is_indirect(outliner->stream, binding) &&
            !variable_is_array(binding->variable) &&
            first_use(&part->effects, binding->variable, false, WRITES))
            put(out, "*(%s *)yoke_state[%d] = %s;", own_type(outliner, binding), binding->state,
                binding->name);
    }
    end_function(outliner, braces);
}

static void write_cost(struct outliner *outliner)
{
    const struct part *part = outliner->part;
    int braces = begin_function(outliner, "double", "cost");
    for (int i = 0; part->cost_field < 0 && i < part->bindings.count; i++)
        if (!part->bindings.items[i]->is_in_place &&
            text_has_word(part->pragma.cost, part->bindings.items[i]->name))
            declare(outliner, part->bindings.items[i], true);
    if (part->cost_field < 0)
        put(&outliner->out, "%sreturn %s;", marker_at(outliner->stream, part->at),
            expression_text(outliner, part->pragma.cost));
    else
        put(&outliner->out, "return *(const double *)yoke_get(yoke_item, %d, 0);",
            part->cost_field);
    end_function(outliner, braces);
}

/* Functions that a stage calls find a global by its name, so on other ranks it gets its value. */
static void write_preparation(struct outliner *outliner)
{
    const struct stream *stream = outliner->stream;
    struct writer *out = &outliner->out;
    int braces = begin_function(outliner, "void", "prepare");
    for (int i = 0; i < stream->with.count; i++) {
        const struct datum *datum = stream->with.items[i];
        const char *name = datum->listed.name;
        if (local_of(stream, datum->variable) ||
            type_is_constant(clang.getCursorType(datum->variable)))
            continue;
        fetch(outliner, datum, "yoke_with");
        if (layout_of(datum->variable) == LAYOUT_POINTER)
            put(out, "%s = (void *)(yoke_from - yoke_first * sizeof *%s);", name, name);
        else
            put(out, "__builtin_memcpy((void *)&%s%s, yoke_from, yoke_bytes);", name,
                datum->listed.count ? "[yoke_first]" : "");
    }
    end_function(outliner, braces);
}

const char *stream_functions(const struct stream *stream)
{
    struct outliner outliner = {.out.arena = stream->arena, .stream = stream};
    for (int p = 0; p < stream->parts.count; p++) {
        outliner.part = stream->parts.items[p];
        (p ? write_stage : write_preparation)(&outliner);
        if (outliner.part->pragma.cost)
            write_cost(&outliner);
    }
    return writer_text(&outliner.out);
}
