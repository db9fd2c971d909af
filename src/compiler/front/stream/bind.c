/* Decides how each variable reaches each stage: in the item, once by `with`, as the serial stage's
 * own state, or not at all. A serial stage need not list values, since yoke sees who wrote them. */
#include "compiler/front/stream/model.h"

#include <yoke/stream.h>

struct binding *binding_of(const struct part *part, CXCursor variable)
{
    for (int i = 0; i < part->bindings.count; i++)
        if (clang.equalCursors(part->bindings.items[i]->variable, variable))
            return part->bindings.items[i];
    return NULL;
}

bool is_private(const struct part *part, const struct use *use)
{
    const struct binding *binding = binding_of(part, use->variable);
    if (part->number && declares(part, use->variable))
        return true;
    return binding && !use->via && binding->state < 0 && !binding->is_in_place && !binding->with;
}

static struct binding *binding_for(struct stream *stream, struct part *part, CXCursor variable)
{
    struct binding *binding = binding_of(part, variable);
    if (binding)
        return binding;
    binding = NEW(stream->arena, struct binding);
    *binding = (struct binding){.variable = variable,
                                .name = cursor_name(stream->arena, variable),
                                .state = -1,
                                .is_in_place = declares(part, variable)};
    PUSH(stream->arena, part->bindings, binding);
    return binding;
}

/* A stage's clauses may name what it declares. */
static size_t scope_of(const struct part *part)
{
    return part->number ? part->spans.items[part->spans.count - 1].end : part->at;
}

static struct listed whole(const struct binding *binding)
{
    return (struct listed){.name = binding->name};
}

static void check_travels(struct stream *stream, size_t at, const struct datum *datum)
{
    const char *name = datum->listed.name;
    enum layout layout = layout_of(datum->variable);
    bool is_section = datum->listed.count;
    CXType type = is_section ? element_of(datum->variable) : clang.getCursorType(datum->variable);
    const char *pointer = pointer_in(stream->arena, type);
    if (is_section && layout != LAYOUT_POINTER && layout != LAYOUT_ARRAY)
        complain(stream->file, at, "'%s' is neither an array nor a pointer, so it has no section",
                 name);
    else if (!is_section && layout == LAYOUT_POINTER)
        complain(
            stream->file, at,
            "'%s' is a pointer, which means nothing on another rank; list what it points to, as "
            "in %s[0:count]",
            name, name);
    else if (pointer)
        complain(
            stream->file, at,
            "'%s%s%s' is a pointer inside an item, which means nothing on another rank; use an "
            "array there, or a section of its own",
            name, is_section ? "[0]" : "", pointer);
}

static struct datum *new_datum(struct stream *stream, size_t at, struct datum datum, int *count)
{
    struct datum *kept = NEW(stream->arena, struct datum);
    *kept = datum;
    kept->at = at;
    kept->field = (*count)++;
    kept->first_field = datum.listed.count && !same_text(datum.listed.first, "0") ? (*count)++ : -1;
    check_travels(stream, at, kept);
    return kept;
}

static CXCursor resolve(struct stream *stream, const struct part *part, struct listed listed)
{
    CXCursor variable = variable_named(stream, listed.name, scope_of(part));
    if (clang.Cursor_isNull(variable))
        complain(stream->file, part->at, "'%s' is not a variable that is declared here",
                 listed.name);
    return variable;
}

static struct datum *with_of(const struct stream *stream, CXCursor variable)
{
    for (int i = 0; i < stream->with.count; i++)
        if (clang.equalCursors(stream->with.items[i]->variable, variable))
            return stream->with.items[i];
    return NULL;
}

static struct datum *add_with(struct stream *stream, CXCursor variable, struct listed listed)
{
    struct datum *datum =
        new_datum(stream, stream->at, (struct datum){.variable = variable, .listed = listed},
                  &stream->with_count);
    PUSH(stream->arena, stream->with, datum);
    return datum;
}

static bool writes(const struct part *part, CXCursor variable, enum deed deed)
{
    const struct use *beyond = first_use(&part->effects, variable, true, deed);
    return first_use(&part->effects, variable, false, deed) || (beyond && beyond->deed != FREES);
}

/* The last stage before `part` that leaves a new value in the variable, or else the source. */
static struct part *writer_before(const struct stream *stream, const struct part *part,
                                  CXCursor variable)
{
    for (int p = part->number - 1; p > 0; p--) {
        struct part *other = stream->parts.items[p];
        const struct binding *binding = binding_of(other, variable);
        bool has_copy = binding && (binding->in || is_per_item(stream, variable));
        if ((binding && binding->out) || declares(other, variable) ||
            writes(other, variable, has_copy ? MAY_WRITE : WRITES))
            return other;
    }
    return stream->parts.items[0];
}

static bool is_written_by_others(const struct stream *stream, const struct part *part,
                                 CXCursor variable)
{
    for (int p = 0; p < stream->parts.count; p++) {
        const struct part *other = stream->parts.items[p];
        const struct binding *binding = binding_of(other, variable);
        if (other != part &&
            (writes(other, variable, p ? WRITES : MAY_WRITE) || (binding && binding->out)))
            return true;
    }
    return false;
}

static bool is_in_bounds(struct listed listed, const char *name)
{
    return listed.count && (text_has_word(listed.first, name) || text_has_word(listed.count, name));
}

/* A section's bounds travel with it, unlisted. */
static bool is_a_bound(const struct part *part, const char *name)
{
    bool is_bound = false;
    for (int i = 0; i < part->pragma.in.count; i++)
        is_bound |= is_in_bounds(part->pragma.in.items[i], name);
    for (int i = 0; i < part->pragma.out.count; i++)
        is_bound |= is_in_bounds(part->pragma.out.items[i], name);
    return is_bound;
}

static void give(struct stream *stream, struct part *part, struct binding *binding,
                 struct listed listed)
{
    binding->out =
        new_datum(stream, part->at, (struct datum){.variable = binding->variable, .listed = listed},
                  &stream->field_count);
}

static bool is_from_source(const struct stream *stream, const struct part *part,
                           const char *expression)
{
    cursor_list variables = variables_in(stream, expression, scope_of(part));
    for (int i = 0; i < variables.count; i++)
        if (writer_before(stream, part, variables.items[i])->number)
            return false;
    return true;
}

static struct datum *take_from_source(struct stream *stream, const struct part *part,
                                      CXCursor variable, struct listed listed)
{
    for (int i = 0; i < stream->sourced.count; i++) {
        struct datum *old = stream->sourced.items[i];
        if (clang.equalCursors(old->variable, variable) && !old->listed.count == !listed.count &&
            (!listed.count || (same_text(old->listed.first, listed.first) &&
                               same_text(old->listed.count, listed.count))))
            return old;
    }
    if (!is_from_source(stream, part, listed.first) || !is_from_source(stream, part, listed.count))
        complain(
            stream->file, part->at,
            "'%s' comes from the source, so its section cannot depend on what a stage computes",
            listed.name);
    CXCursor last = variable_named(stream, listed.name, cursor_end(stream->body));
    if (!clang.equalCursors(last, variable))
        complain(stream->file, part->at, "the loop has two variables named '%s'; rename one",
                 listed.name);
    struct datum *datum =
        new_datum(stream, part->at, (struct datum){.variable = variable, .listed = listed},
                  &stream->field_count);
    PUSH(stream->arena, stream->sourced, datum);
    return datum;
}

/* What a stage changes goes on unlisted, unless a replica surely does so, against its promise. */
static void pass_on(struct stream *stream, struct part *writer, struct binding *given,
                    const struct part *reader)
{
    CXCursor variable = given->variable;
    bool is_section = given->in && given->in->listed.count;
    bool is_promised = writer->pragma.replicates && !is_a_bound(writer, given->name) &&
                       (!given->in || writes(writer, variable, WRITES));
    if (is_promised || (layout_of(variable) == LAYOUT_POINTER &&
                        (!is_section || first_use(&writer->effects, variable, false, MAY_WRITE)))) {
        complain(stream->file, writer->at,
                 "this stage changes '%s', which the stage on line %d uses; list it in 'out'",
                 given->name, line_at(stream, reader->at));
        return;
    }
    struct listed listed = whole(given);
    if (is_section) {
        listed.first = given->in->first_field < 0
                           ? "0"
                           : arena_format(stream->arena, FIRST_OF "%s", given->name);
        listed.count = arena_format(stream->arena, COUNT_OF "%s", given->name);
    }
    give(stream, writer, given, listed);
    given->is_passed_on = true;
}

static void take(struct stream *stream, struct part *part, struct binding *binding,
                 struct listed listed)
{
    struct part *writer = writer_before(stream, part, binding->variable);
    if (!writer->number) {
        binding->in = take_from_source(stream, part, binding->variable, listed);
        return;
    }
    struct binding *given = binding_of(writer, binding->variable);
    if (!given) /* it declares the variable, or a function that it calls changes a global */
        (given = binding_for(stream, writer, binding->variable))->is_in_place = true;
    if (!given->out)
        pass_on(stream, writer, given, part);
    binding->in = given->out ? given->out : NEW(stream->arena, struct datum);
}

static void keep_as_state(struct stream *stream, struct binding *binding)
{
    const struct local *local = local_of(stream, binding->variable);
    binding->is_in_place = !local;
    if (!local)
        return;
    cursor_list_add(stream->arena, &stream->states, binding->variable);
    while (!clang.equalCursors(stream->states.items[++binding->state], binding->variable))
        ;
}

/* Whether the stage may see the value that the variable had before it. */
static bool needs_value(const struct part *part, const struct binding *binding)
{
    CXCursor variable = binding->variable;
    bool is_one_value = layout_of(variable) <= LAYOUT_POINTER;
    if (!first_use(&part->effects, variable, false, READS) && !binding->is_needed_last)
        return binding->out && !binding->out->listed.count;
    return first_exposed(&part->effects, variable, false, true) ||
           ((binding->out || binding->is_needed_last || !is_one_value) &&
            !always_assigns(&part->effects, variable));
}

static bool has_a_value(const struct stream *stream, const struct part *part, CXCursor variable)
{
    const struct part *writer = writer_before(stream, part, variable);
    return writer->number || writes(writer, variable, MAY_WRITE) ||
           (!is_per_item(stream, variable) &&
            (variable.kind == CXCursor_ParmDecl ||
             first_use(&stream->before, variable, false, MAY_WRITE) ||
             !clang.Cursor_isNull(clang.Cursor_getVarDeclInitializer(variable))));
}

/* Whether an output section has contents already, and bounds that are known by then. */
static bool is_filled_before(const struct stream *stream, const struct part *part,
                             const struct binding *binding)
{
    struct listed listed = binding->out->listed;
    cursor_list bounds = variables_in(
        stream, arena_format(stream->arena, "%s, %s", listed.first, listed.count), scope_of(part));
    for (int i = 0; i < bounds.count; i++)
        if (writes(part, bounds.items[i], MAY_WRITE) ||
            writer_before(stream, part, bounds.items[i])->number)
            return false;
    return listed.count && !first_use(&part->effects, binding->variable, false, MAY_WRITE) &&
           first_use(&writer_before(stream, part, binding->variable)->effects, binding->variable,
                     true, MAY_WRITE);
}

/* What a stage changes only in part must start as it was. */
static void bind_output(struct stream *stream, struct part *part, struct binding *binding)
{
    CXCursor variable = binding->variable;
    if (!part->pragma.replicates && !is_in_loop(stream, variable) &&
        !is_written_by_others(stream, part, variable))
        keep_as_state(stream, binding);
    else if (layout_of(variable) != LAYOUT_POINTER && needs_value(part, binding) &&
             has_a_value(stream, part, variable))
        take(stream, part, binding, whole(binding));
    else if (layout_of(variable) == LAYOUT_POINTER && is_filled_before(stream, part, binding))
        take(stream, part, binding, binding->out->listed);
}

static void bind_in_replica(struct stream *stream, struct part *part, struct binding *binding)
{
    CXCursor variable = binding->variable;
    CXType type = clang.getCursorType(variable);
    bool is_constant = type_is_constant(type) && !is_in_loop(stream, variable);
    const struct local *local = local_of(stream, variable);
    binding->with = with_of(stream, variable);
    if (!binding->with && is_constant && !variable_is_global(variable) &&
        !pointer_in(stream->arena, type))
        binding->with = add_with(stream, variable, whole(binding));
    bool travels_unlisted =
        is_a_bound(part, binding->name) ||
        (!first_use(&part->effects, variable, false, READS) && binding->is_needed_last);
    if (binding->with || (variable_is_global(variable) && (is_constant || !travels_unlisted)))
        binding->is_in_place = !local || (is_constant && !binding->with);
    else if (!needs_value(part, binding))
        return;
    else if (travels_unlisted)
        take(stream, part, binding, whole(binding));
    else if (has_a_value(stream, part, variable) || !is_per_item(stream, variable))
        binding->is_unlisted = true;
}

static bool is_changed_by_source(const struct stream *stream, const struct part *part,
                                 CXCursor variable)
{
    EACH_USE (use, &part->effects)
        if (!use->is_beyond && clang.equalCursors(use->variable, variable) &&
            first_overlap(&stream->parts.items[0]->effects, use, MAY_WRITE))
            return true;
    return false;
}

static bool has_replica_between(const struct stream *stream, int first, int last)
{
    bool found = false;
    for (int p = first; p < last; p++)
        found |= stream->parts.items[p]->pragma.replicates;
    return found;
}

static bool only_frees(const struct part *part, CXCursor variable)
{
    int balance = 0; /* each call of free reads the pointer twice */
    EACH_USE (use, &part->effects)
        if (clang.equalCursors(use->variable, variable))
            balance += use->deed == FREES ? -2 : 1;
    return !balance;
}

static void bind_in_serial(struct stream *stream, struct part *part, struct binding *binding)
{
    CXCursor variable = binding->variable;
    const struct part *writer = writer_before(stream, part, variable);
    const struct binding *given = binding_of(writer, variable);
    bool is_value = !pointer_in(stream->arena, clang.getCursorType(variable)) &&
                    layout_of(variable) != LAYOUT_POINTER;
    bool changes = writes(part, variable, WRITES), is_given = given && given->out;
    bool is_scratch =
        !needs_value(part, binding) &&
        (is_written_by_others(stream, part, variable) || is_in_loop(stream, variable));
    bool is_blank = is_per_item(stream, variable) && (!has_a_value(stream, part, variable) ||
                                                      (!is_given && only_frees(part, variable)));
    if (!first_use(&part->effects, variable, false, READS) && !binding->is_needed_last) {
        binding->is_in_place = !local_of(stream, variable); /* it is only measured, as by sizeof */
    } else if (is_scratch || is_blank) {
        return;
    } else if (is_in_loop(stream, variable) || (is_given && (given->state < 0 || !changes)) ||
               (writer->number && writer->pragma.replicates)) {
        take(stream, part, binding, whole(binding));
    } else if (is_value && !changes &&
               (writer->number ? has_replica_between(stream, writer->number, part->number)
                               : is_changed_by_source(stream, part, variable))) {
        binding->is_unlisted = !writer->number && writes(part, variable, MAY_WRITE);
        take(stream, part, binding, whole(binding));
    } else {
        keep_as_state(stream, binding);
    }
}

static void bind_names_in(struct stream *stream, struct part *part, const char *expression)
{
    cursor_list variables = variables_in(stream, expression, scope_of(part));
    for (int i = 0; i < variables.count; i++)
        binding_for(stream, part, variables.items[i])->is_needed_last = true;
}

/* To list a serial stage's own running total as an input does not make it one. */
static bool is_own_state(const struct stream *stream, const struct part *part, CXCursor variable)
{
    return !part->pragma.replicates && !is_in_loop(stream, variable) &&
           layout_of(variable) != LAYOUT_POINTER && writes(part, variable, WRITES) &&
           !is_written_by_others(stream, part, variable);
}

static void bind_clauses(struct stream *stream, struct part *part)
{
    const struct stream_pragma *pragma = &part->pragma;
    for (const struct listed *at = pragma->in.items; at < pragma->in.items + pragma->in.count;
         at++) {
        CXCursor variable = resolve(stream, part, *at);
        if (!clang.Cursor_isNull(variable) && !is_own_state(stream, part, variable))
            take(stream, part, binding_for(stream, part, variable), *at);
    }
    for (const struct listed *at = pragma->out.items; at < pragma->out.items + pragma->out.count;
         at++) {
        CXCursor variable = resolve(stream, part, *at);
        if (!clang.Cursor_isNull(variable))
            give(stream, part, binding_for(stream, part, variable), *at);
        bind_names_in(stream, part, at->first);
        bind_names_in(stream, part, at->count);
    }
    if (pragma->cost && is_from_source(stream, part, pragma->cost))
        part->cost_field = stream->field_count++;
    else
        bind_names_in(stream, part, pragma->cost);
}

static void bind_part(struct stream *stream, struct part *part)
{
    bind_clauses(stream, part);
    for (int i = 0; i < part->mentions.count; i++)
        binding_for(stream, part, part->mentions.items[i].variable);
    for (int i = 0; i < part->bindings.count; i++) {
        struct binding *binding = part->bindings.items[i];
        if (is_one_of(binding->name, "stdin stdout stderr") &&
            variable_is_global(binding->variable))
            binding->is_in_place = true;
        if (binding->in || binding->is_in_place)
            continue;
        if (binding->out)
            bind_output(stream, part, binding);
        else
            (part->pragma.replicates ? bind_in_replica : bind_in_serial)(stream, part, binding);
    }
}

void stream_bind(struct stream *stream)
{
    const listed_list *with = &stream->pragma.with;
    for (int i = 0; i < with->count; i++) {
        CXCursor variable = resolve(stream, stream->parts.items[0], with->items[i]);
        if (!clang.Cursor_isNull(variable))
            add_with(stream, variable, with->items[i]);
    }
    for (int p = 1; p < stream->parts.count; p++)
        bind_part(stream, stream->parts.items[p]);
    if (stream->field_count > YOKE_MAX_FIELDS)
        complain(stream->file, stream->at,
                 "this stream passes %d values between its stages, but may pass %d; gather some in "
                 "a struct",
                 stream->field_count, YOKE_MAX_FIELDS);
}
