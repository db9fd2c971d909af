/* Turns a stream's loop into its source: the stages go, and an item is sent in their place. */
#include "compiler/emit/writer.h"
#include "compiler/front/stream/model.h"

#include <yoke/stream.h>

/* An insertion comes before what starts at its place, and insertions keep their order. */
static bool precedes(const struct change *a, const struct change *b)
{
    return a->span.begin != b->span.begin ? a->span.begin < b->span.begin
                                          : a->span.end < b->span.end;
}

const char *changed_text(const struct source *source, struct span span, change_list changes)
{
    for (int i = 1; i < changes.count; i++) {
        struct change moved = changes.items[i];
        int at = i;
        for (; at && precedes(&moved, &changes.items[at - 1]); at--)
            changes.items[at] = changes.items[at - 1];
        changes.items[at] = moved;
    }
    struct writer out = {.arena = source->arena};
    for (const struct change *at = changes.items; at < changes.items + changes.count; at++) {
        PUSH(out.arena, out.lines,
             arena_copy(out.arena, source->text + span.begin, at->span.begin - span.begin));
        PUSH(out.arena, out.lines, at->text);
        span.begin = at->span.end;
    }
    PUSH(out.arena, out.lines,
         arena_copy(out.arena, source->text + span.begin, span.end - span.begin));
    return writer_text(&out);
}

static void replace(const struct stream *stream, change_list *changes, struct span span,
                    const char *text)
{
    PUSH(stream->arena, *changes,
         {span, arena_format(stream->arena, "%s%s", text, marker_at(stream, span.end))});
}

static void insert(const struct stream *stream, change_list *changes, size_t at, const char *text)
{
    replace(stream, changes, (struct span){at, at}, text);
}

static const char *place_name(const struct stream *stream, const struct part *part)
{
    const char *name = part->pragma.name;
    if (!name)
        name = arena_format(stream->arena, "%s:%d",
                            basename(source_file_name(&stream->file->source, part->at)),
                            line_at(stream, part->at));
    return quoted(stream->arena, name, strlen(name));
}

static unsigned long fields_of_datum(const struct datum *datum)
{
    return datum ? YOKE_FIELD(datum->field) |
                       (datum->first_field < 0 ? 0 : YOKE_FIELD(datum->first_field))
                 : 0;
}

static void write_stage_entry(struct writer *out, const struct stream *stream,
                              const struct part *part)
{
    const struct stream_pragma *pragma = &part->pragma;
    unsigned long in = part->cost_field < 0 ? 0 : YOKE_FIELD(part->cost_field), given = 0;
    for (int i = 0; i < part->bindings.count; i++) {
        in |= fields_of_datum(part->bindings.items[i]->in);
        given |= fields_of_datum(part->bindings.items[i]->out);
    }
    const char *kind = pragma->replicates                                    ? "YOKE_REPLICATE"
                       : pragma->is_unordered || stream->pragma.is_unordered ? "YOKE_UNORDERED"
                                                                             : "0";
    put(out, "%s{%s, %s, %s%s%s, %#lxUL, %#lxUL, {%d, %s, %s}, %s},", marker_at(stream, part->at),
        place_name(stream, part), function_name(stream, "stage", part->number), kind,
        part->is_joined ? " | YOKE_JOINED" : "", part->skips ? " | YOKE_SKIPS" : "", in, given,
        pragma->needs_gpu, pragma->cores ? pragma->cores : "0",
        pragma->memory ? pragma->memory : "0",
        pragma->cost ? function_name(stream, "cost", part->number) : "0");
}

static void write_with(struct writer *out, const struct stream *stream)
{
    const char *entries = "", *firsts = "";
    for (int i = 0; i < stream->with.count; i++) {
        const struct datum *datum = stream->with.items[i];
        struct listed listed = datum->listed;
        entries = listed.count ? TEXT(out, "%s{(const void *)(%s + (%s)), (%s) * sizeof *%s}, ",
                                      entries, listed.name, listed.first, listed.count, listed.name)
                               : TEXT(out, "%s{(const void *)&%s, sizeof %s}, ", entries,
                                      listed.name, listed.name);
        firsts = TEXT(out, "%s%s, ", firsts, listed.count ? listed.first : "0");
        if (datum->first_field >= 0)
            entries = TEXT(out, "%s{&yoke_firsts[%d], sizeof(long)}, ", entries, i);
    }
    put(out, "%slong yoke_firsts[] = {%s0}; struct yoke_bytes yoke_shared[] = {%s{0}};",
        marker_at(stream, stream->at), firsts, entries);
}

static const char *opening(const struct stream *stream)
{
    struct writer out = {.arena = stream->arena};
    const char *states = "";
    for (int i = 0; i < stream->states.count; i++)
        states =
            TEXT(&out, "%s(void *)&%s, ", states, cursor_name(out.arena, stream->states.items[i]));
    put(&out, "{");
    put(&out, "void *yoke_state[] = {%s0};", states);
    write_with(&out, stream);
    put(&out, "struct yoke_stage yoke_stages[] = {");
    for (int p = 1; p < stream->parts.count; p++)
        write_stage_entry(&out, stream, stream->parts.items[p]);
    put(&out, "};");
    put(&out,
        "%sstruct yoke_stream yoke_stream = {%s, 0, yoke_stages, %d, %s, yoke_shared, %d, %s, "
        "yoke_state};",
        marker_at(stream, stream->at), place_name(stream, stream->parts.items[0]),
        stream->parts.count - 1, stream->pragma.window ? stream->pragma.window : "0",
        stream->with_count, function_name(stream, "prepare", 0));
    put(&out, "struct yoke_item *yoke_item = yoke_stream_open(&yoke_stream, 0);");
    return writer_text(&out);
}

static const char *sending(const struct stream *stream)
{
    struct writer out = {.arena = stream->arena};
    const struct effects *source = &stream->parts.items[0]->effects;
    put(&out, "{");
    for (int i = 0; i < stream->sourced.count; i++) {
        const struct datum *datum = stream->sourced.items[i];
        put(&out, "%s%s", marker_at(stream, datum->at),
            put_text(stream, datum, datum->listed.name, datum->listed.first, datum->listed.count));
    }
    for (int p = 1; p < stream->parts.count; p++) {
        const struct part *part = stream->parts.items[p];
        if (part->cost_field >= 0)
            put(&out,
                "%s{ double yoke_cost = %s; yoke_put(yoke_item, %d, &yoke_cost, sizeof yoke_cost); "
                "}",
                marker_at(stream, part->at), part->pragma.cost, part->cost_field);
    }
    cursor_list freed = {0};
    EACH_USE (use, source) {
        if (use->deed != READS && !use->is_beyond && !use->via &&
            layout_of(use->variable) == LAYOUT_POINTER && is_freed_after(stream, 0, use->variable))
            cursor_list_add(out.arena, &freed, use->variable);
    }
    for (int i = 0; i < freed.count; i++)
        put(&out, "__builtin_free((void *)%s);", cursor_name(out.arena, freed.items[i]));
    put(&out, "if (!yoke_yield(yoke_item)) break;");
    put(&out, "}");
    return writer_text(&out);
}

/* What the source never writes would otherwise differ from run to run, and defeat the journal. */
static void clear_at_declaration(const struct stream *stream, change_list *changes,
                                 const struct datum *datum)
{
    const struct local *local = local_of(stream, datum->variable);
    if (local && local->is_in_block && !datum->listed.count &&
        layout_of(datum->variable) > LAYOUT_POINTER && !variable_is_global(datum->variable) &&
        clang.Cursor_isNull(clang.Cursor_getVarDeclInitializer(datum->variable)) &&
        !cursor_mentions(local->statement, datum->variable))
        insert(stream, changes, cursor_end(local->statement),
               arena_format(stream->arena, " __builtin_memset((void *)&%s, 0, sizeof %s);",
                            datum->listed.name, datum->listed.name));
}

void stream_rewrite(const struct stream *stream, change_list *changes)
{
    static const char CLOSE[] = "yoke_stream_close(yoke_item, 0);";
    const struct source *source = &stream->file->source;
    struct writer prototypes = {.arena = stream->arena};
    size_t last = 0;
    put(&prototypes, "static void %s(struct yoke_item *);", function_name(stream, "prepare", 0));
    for (int i = 0; i < stream->sourced.count; i++)
        clear_at_declaration(stream, changes, stream->sourced.items[i]);
    for (int i = 0; i < stream->with.count; i++)
        clear_at_declaration(stream, changes, stream->with.items[i]);
    for (int p = 0; p < stream->parts.count; p++) {
        const struct part *part = stream->parts.items[p];
        for (int i = 0; i < part->spans.count; i++) {
            last = MAX(last, part->spans.items[i].end);
            if (p)
                replace(stream, changes, part->spans.items[i], "");
        }
        if (p)
            put(&prototypes, "static void %s(struct yoke_item *);",
                function_name(stream, "stage", p));
        if (part->pragma.cost)
            put(&prototypes, "static double %s(struct yoke_item *);",
                function_name(stream, "cost", p));
    }
    for (int i = 0; i < stream->departures.count; i++) {
        insert(stream, changes, cursor_begin(stream->departures.items[i]),
               TEXT(&prototypes, "{ %s", CLOSE));
        insert(stream, changes, statement_end(source, stream->departures.items[i]), "}");
    }
    insert(stream, changes, cursor_begin(stream->function), writer_text(&prototypes));
    insert(stream, changes, stream->at, opening(stream));
    insert(stream, changes, last, sending(stream));
    insert(stream, changes, MAX(statement_end(source, stream->loop), last),
           TEXT(&prototypes, "%s }", CLOSE));
    insert(stream, changes, cursor_end(stream->function), stream_functions(stream));
}
