/* Rejects, by name, what the stages cannot do once they run apart, and joins the serial stages
 * that must keep in step. */
#include "compiler/front/stream/model.h"

struct check {
    struct stream *stream;
    struct part *part;
    LIST(const char *) named; /* each variable gets one complaint */
};

__attribute__((format(printf, 3, 4))) static void reject(struct check *check, const struct use *use,
                                                         const char *format, ...)
{
    struct arena *arena = check->stream->arena;
    for (int i = 0; i < check->named.count; i++)
        if (same_text(check->named.items[i], use->name))
            return;
    PUSH(arena, check->named, use->name);
    va_list arguments;
    va_start(arguments, format);
    complain(check->stream->file, use->at, "%s", arena_vformat(arena, format, arguments));
    va_end(arguments);
}

static const char *subject(const struct check *check, const struct use *use)
{
    struct arena *arena = check->stream->arena;
    const char *name =
        clang.Cursor_isNull(use->variable) ? use->name : arena_format(arena, "'%s'", use->name);
    return use->via ? arena_format(arena, "%s (through '%s')", name, use->via) : name;
}

static const struct use *written_between(const struct stream *stream, int first, int last,
                                         const struct use *use, enum deed deed)
{
    const struct use *found = NULL;
    for (int p = first; p < last && !found; p++)
        found = first_overlap(&stream->parts.items[p]->effects, use, deed);
    return found;
}

static bool is_with(const struct stream *stream, CXCursor variable)
{
    for (int i = 0; i < stream->with.count; i++)
        if (clang.equalCursors(stream->with.items[i]->variable, variable))
            return true;
    return false;
}

static void reject_carried(struct check *check, const struct use *use)
{
    reject(
        check, use, "%s carries state from item to item, which %s", subject(check, use),
        check->part->pragma.replicates
            ? "a replicated stage cannot; set it afresh for each item, or keep it in a serial stage"
            : "a stage can only if no other part of the loop changes it, and it is declared before "
              "the loop");
}

/* A use of the stage's own copy sees the wrong value if the serial loop would have got that from
 * an earlier item. */
static bool is_carried(const struct check *check, const struct use *use)
{
    const struct stream *stream = check->stream;
    const struct part *part = check->part;
    bool is_renewed = written_between(stream, 0, part->number, use, MAY_WRITE);
    if (use->is_beyond) { /* a new block for each item is as good as new contents */
        struct use pointer = {.variable = use->variable, .name = use->name};
        is_renewed |= written_between(stream, 0, part->number, &pointer, MAY_WRITE) != NULL;
    }
    return !is_per_item(stream, use->variable) && !declares(part, use->variable) && !is_renewed &&
           is_exposed(&part->effects, use, false) &&
           written_between(stream, part->number, stream->parts.count, use, WRITES);
}

static void check_global_in_replica(struct check *check, const struct use *use)
{
    const struct stream *stream = check->stream;
    bool is_written = first_use(&check->part->effects, use->variable, false, MAY_WRITE);
    if (type_is_constant(clang.getCursorType(use->variable)) || is_with(stream, use->variable) ||
        (clang.getCursorTLSKind(use->variable) != CXTLS_None && is_written))
        return;
    if (clang.getCursorLinkage(use->variable) == CXLinkage_NoLinkage && is_written)
        reject_carried(check, use);
    else if (first_use(&check->part->effects, use->variable, false, WRITES))
        reject(check, use,
               "%s is a mutable global that this stage changes, so it carries state from item to "
               "item; a replicated stage may change only its 'out'",
               subject(check, use));
    else
        reject(
            check, use,
            "%s is a mutable global that is not in 'with', so other ranks would not see its value; "
            "list it there, or make it const",
            subject(check, use));
}

static void check_replica(struct check *check, const struct use *use)
{
    const struct binding *binding = binding_of(check->part, use->variable);
    if (same_text(use->name, STANDARD_OUTPUT))
        reject(check, use,
               "a replicated stage writes to %s, which has no order there; pass the result to a "
               "serial stage, and print it from that",
               subject(check, use));
    else if (clang.Cursor_isNull(use->variable))
        reject_carried(check, use);
    else if (variable_is_global(use->variable) &&
             (use->via || !binding || !(binding->in || binding->out)))
        check_global_in_replica(check, use);
}

static void check_unlisted(struct check *check, const struct use *use)
{
    const struct stream *stream = check->stream;
    bool varies = is_in_loop(stream, use->variable) ||
                  written_between(stream, 0, check->part->number, use, MAY_WRITE);
    if (!check->part->pragma.replicates)
        reject(
            check, use,
            "%s may be changed by both the source and this stage; if it belongs to the item, list "
            "it in 'in'",
            subject(check, use));
    else if (layout_of(use->variable) != LAYOUT_SCALAR && use->deed == WRITES && !use->is_whole)
        reject(check, use,
               "a replicated stage writes in %s, which is not listed in its 'out'; pass the result "
               "to a serial stage, and store it there",
               subject(check, use));
    else if (!varies &&
             written_between(stream, check->part->number, stream->parts.count, use, WRITES))
        reject_carried(check, use);
    else
        reject(check, use, "a replicated stage uses %s, which is not listed in %s",
               subject(check, use), varies ? "its 'in'" : "the stream's 'with'");
}

/* The source has made later items by the time a stage runs. */
static void check_against_source(struct check *check, const struct use *use)
{
    const struct effects *source = &check->stream->parts.items[0]->effects;
    bool is_own = is_private(check->part, use);
    EACH_USE (other, source) {
        if (!uses_overlap(use, other) || is_per_item(check->stream, use->variable))
            continue;
        bool is_buffer =
            use->is_beyond && other->deed == MAY_WRITE &&
            layout_of(use->variable) == LAYOUT_POINTER &&
            clang.getCanonicalType(element_of(use->variable)).kind < CXType_LastBuiltin &&
            clang.getCanonicalType(element_of(use->variable)).kind != CXType_Void;
        if (use->deed == WRITES && (!is_own || is_exposed(source, other, false)))
            reject(check, use,
                   "this stage changes %s, which the source uses on line %d; the source runs "
                   "ahead, so "
                   "it must not depend on a later stage",
                   subject(check, use), line_at(check->stream, other->at));
        else if (!is_own && (other->deed >= WRITES || is_buffer) &&
                 !first_overlap(&check->part->effects, use, WRITES))
            reject(check, use,
                   "the source changes %s on line %d, and runs ahead of this stage; pass it in the "
                   "item, "
                   "with 'in'",
                   subject(check, use), line_at(check->stream, other->at));
    }
}

static void check_use(struct check *check, const struct use *use)
{
    const struct part *part = check->part;
    const struct binding *binding = binding_of(part, use->variable);
    bool travels =
        binding && (binding->in || binding->out) && binding->state < 0 && !binding->is_in_place;
    if (use->deed >= WRITES && is_with(check->stream, use->variable))
        reject(check, use, "%s is in 'with', so it must not change during the stream",
               subject(check, use));
    if (!part->number)
        return;
    if (use->via && travels)
        reject(check, use,
               "%s belongs to the item, so the stage must reach it by name, and pass it to its "
               "functions",
               subject(check, use));
    if (part->pragma.replicates)
        check_replica(check, use);
    else if (clang.getCursorTLSKind(use->variable) != CXTLS_None &&
             !declares(part, use->variable) &&
             !first_use(&part->effects, use->variable, false, MAY_WRITE))
        reject(check, use, "%s is local to a thread, and a stage has a thread of its own",
               subject(check, use));
    if (is_private(part, use) && is_carried(check, use))
        reject_carried(check, use);
    const struct use *write =
        binding ? first_use(&part->effects, use->variable, true, WRITES) : NULL;
    if (binding && binding->is_unlisted)
        check_unlisted(check, write ? write : use);
    check_against_source(check, use);
}

static const struct use *use_after_loop(const struct stream *stream, CXCursor variable, bool beyond)
{
    EACH_USE (use, &stream->after)
        if (clang.equalCursors(use->variable, variable) && use->is_beyond == beyond &&
            use->deed != FREES &&
            (is_exposed(&stream->after, use, false) || use->deed == MAY_WRITE))
            return use;
        else if (clang.equalCursors(use->variable, variable) && use->deed != READS)
            return NULL;
    return NULL;
}

static const char *flaw_of_type(const struct stream *stream, const struct part *part,
                                const struct binding *binding)
{
    CXCursor variable = binding->variable;

    if (binding->is_in_place || !local_of(stream, variable))
        return NULL;

    if (variable_is_global(variable) && cursor_encloses(stream->loop, variable) &&
        binding->state >= 0)
        return "is static, so it must be declared before the loop or inside the stage";
    if (layout_of(variable) == LAYOUT_POINTER &&
        clang.Type_getSizeOf(element_of(variable)) == CXTypeLayoutError_NotConstantSize)
        return "has rows of variable length, which a stage cannot take; use a flat array";
    for (int i = 0; variable_is_array(variable) && i < part->mentions.count; i++)
        if (layout_of(variable) == LAYOUT_POINTER && part->mentions.items[i].end &&
            !part->mentions.items[i].decays &&
            clang.equalCursors(part->mentions.items[i].variable, variable))
            return "has a variable length, so a stage can use it only as a pointer";
    return NULL;
}

static void check_output(struct check *check, const struct binding *binding, struct use *named)
{
    const struct effects *effects = &check->part->effects;
    CXCursor variable = binding->variable;
    const struct use *write = first_use(effects, variable, false, MAY_WRITE);
    if (layout_of(variable) == LAYOUT_SCALAR && !is_per_item(check->stream, variable) && write &&
        write->is_whole && !always_assigns(effects, variable) &&
        !written_between(check->stream, 0, check->part->number, named, MAY_WRITE))
        reject_carried(check, write);
    if (layout_of(variable) != LAYOUT_POINTER || binding->in || write)
        return;
    if (first_exposed(effects, variable, true, false))
        reject(check, named, "this stage reads '%s' before it writes it; list it in 'in' too",
               named->name);
    if (first_use(effects, variable, true, FREES))
        reject(check, named, "this stage frees '%s', so it must also be the one to allocate it",
               named->name);
}

static void check_binding(struct check *check, const struct binding *binding)
{
    const struct part *part = check->part;
    CXCursor variable = binding->variable;
    struct use named = {.variable = variable, .name = binding->name, .at = part->at};
    const char *flaw = flaw_of_type(check->stream, part, binding);
    if (flaw)
        reject(check, &named, "'%s' %s", binding->name, flaw);
    if (binding->is_unlisted)
        check_unlisted(check, &named);
    if (binding->state >= 0 || binding->is_in_place || binding->with)
        return;
    if (binding->out)
        check_output(check, binding, &named);
    for (int beyond = 0; beyond < 2; beyond++) {
        const struct use *write = first_use(&part->effects, variable, beyond, WRITES);
        bool changes =
            (write && write->deed == WRITES) || (binding->out && !binding->is_passed_on &&
                                                 beyond == (layout_of(variable) == LAYOUT_POINTER));
        const struct use *later = changes ? use_after_loop(check->stream, variable, beyond) : NULL;
        if (later)
            reject(
                check, &named,
                "this stage changes its own copy of '%s', so line %d would not see that; pass the "
                "result to a serial stage, and keep it there in another variable",
                binding->name, line_at(check->stream, later->at));
    }
}

/* Whether it may touch what no name shows, and whether it touches what another could reach so. */
static bool reaches_out(const struct part *part)
{
    EACH_USE (use, &part->effects)
        if (use->is_beyond && !is_private(part, use))
            return true;
    return part->effects.is_opaque;
}

static bool is_reachable(const struct stream *stream, const struct part *part)
{
    EACH_USE (use, &part->effects)
        if (!is_private(part, use) && !type_is_constant(clang.getCursorType(use->variable)) &&
            (variable_is_global(use->variable) || layout_of(use->variable) > LAYOUT_POINTER ||
             has_address_taken(stream, use->variable)))
            return true;
    return reaches_out(part);
}

static const struct use *conflict(const struct part *earlier, const struct part *later)
{
    EACH_USE (use, &later->effects)
        EACH_USE (other, &earlier->effects)
            if (uses_overlap(use, other) && MAX(use->deed, other->deed) >= WRITES &&
                !is_private(later, use) && !is_private(earlier, other))
                return use;
    return NULL;
}

/* Neighbours keep in step unless they are seen to be independent. Across a replicated stage that
 * would make the whole loop serial, so there the first runs ahead as the source does. */
static void keep_in_step(struct check *check)
{
    struct stream *stream = check->stream;
    bool is_adjacent = true;
    for (int p = check->part->number - 1; p > 0; p--) {
        const struct part *other = stream->parts.items[p];
        is_adjacent &= !other->pragma.replicates;
        const struct use *use = other->pragma.replicates ? NULL : conflict(other, check->part);
        if (use && !is_adjacent)
            reject(
                check, use,
                "the stage on line %d also uses %s, and runs ahead of this one; use it in only one "
                "of them",
                line_at(stream, other->at), subject(check, use));
        bool may_meet = use || (reaches_out(other) && is_reachable(stream, check->part)) ||
                        (reaches_out(check->part) && is_reachable(stream, other));
        for (int q = p + 1; is_adjacent && may_meet && q <= check->part->number; q++)
            stream->parts.items[q]->is_joined = true;
    }
}

void stream_check(struct stream *stream)
{
    struct check check = {.stream = stream};
    for (int p = 0; p < stream->parts.count; p++) {
        struct part *part = check.part = stream->parts.items[p];
        EACH_USE (use, &part->effects)
            check_use(&check, use);
        for (int i = 0; i < part->bindings.count; i++)
            check_binding(&check, part->bindings.items[i]);
        if (p && !part->pragma.replicates)
            keep_in_step(&check);
    }
}
