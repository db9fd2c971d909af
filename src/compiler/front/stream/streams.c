#include "compiler/front/stream/streams.h"

#include "base/status.h"
#include "compiler/front/parse.h"
#include "compiler/front/stream/model.h"

static bool is_stream_pragma(const char *line)
{
    if (!is_yoke_pragma(line))
        return false;
    line += strlen(YOKE_PRAGMA);
    line += strspn(line, " \t");
    size_t length = starts_with(line, "stream")  ? strlen("stream")
                    : starts_with(line, "stage") ? strlen("stage")
                                                 : 0;
    return length && !is_word_character(line[length]);
}

bool has_streams(const char *text)
{
    for (const char *at = text; (at = strstr(at, YOKE_PRAGMA)); at++)
        if ((at == text || at[-1] == '\n') && is_stream_pragma(at))
            return true;
    return false;
}

/* Blanks their lines, so that no copy of the text has them. */
static pragma_list read_pragmas(struct file *file, char *text)
{
    pragma_list pragmas = {0};
    for (int i = 0; i < file->source.lines.count; i++) {
        size_t at = file->source.lines.items[i].offset, length = strcspn(text + at, "\n");
        if (!is_stream_pragma(text + at))
            continue;
        struct placed_pragma placed = {.at = at};
        const char *problem = stream_pragma_parse(
            file->arena, arena_copy(file->arena, text + at, length) + strlen(YOKE_PRAGMA),
            &placed.pragma);
        if (problem)
            complain(file, at, "%s", problem);
        PUSH(file->arena, pragmas, placed);
        memset(text + at, ' ', length);
    }
    return pragmas;
}

/* Its message is null if there is none. */
static struct flaw first_flaw(const struct tree *tree)
{
    return tree->flaws.count ? tree->flaws.items[0]
                             : (struct flaw){0, tree->unit ? NULL : "it did not start"};
}

static void warn_of(const struct source *source, struct flaw flaw)
{
    say("warning: the streams of '%s' stay serial, since libclang cannot parse line %d: %s",
        source_file_name(source, flaw.at), source_line_at(source, flaw.at)->number, flaw.message);
}

static change_list plan_changes(struct file *file, pragma_list pragmas)
{
    change_list changes = {0};
    for (int i = 0; i < pragmas.count; i++) {
        int errors = file->errors;
        struct stream *stream =
            pragmas.items[i].pragma.is_stage ? NULL : stream_find(file, pragmas, i);
        if (stream)
            stream_bind(stream);
        if (stream && file->errors == errors)
            stream_check(stream);
        if (stream && file->errors == errors)
            stream_rewrite(stream, &changes);
    }
    for (int i = 0; !file->errors && i < pragmas.count; i++)
        if (!pragmas.items[i].is_used)
            complain(
                file, pragmas.items[i].at,
                "a stage must be a statement directly in the body of a '#pragma yoke stream' loop");
    return changes;
}

/* A clause's expression is first seen as C in the new text, where it has its pragma's line. */
static bool is_sound(struct file *file, pragma_list pragmas, const char *text,
                     const struct front_options *options)
{
    struct source source;
    source_read(&source, file->arena, text, strlen(text));
    struct tree tree = parse_source(&source, options);
    struct flaw flaw = first_flaw(&tree);
    tree_free(&tree);
    const struct source_line *line = source_line_at(&source, flaw.at);
    for (int i = 0; flaw.message && !file->errors && i < pragmas.count; i++) {
        const struct source_line *own = source_line_at(&file->source, pragmas.items[i].at);
        if (own->number == line->number && same_text(own->file, line->file))
            complain(file, own->offset, "%s, in a clause of this pragma", flaw.message);
    }
    if (flaw.message && !file->errors)
        warn_of(&source, flaw);
    return !flaw.message;
}

/* The first markers name the file and its folder, and must stay first. */
static struct change add_header(const struct source *source, const char *header)
{
    const struct source_line *line = source->lines.items;
    while (source->text[line->offset] == '#' &&
           line + 1 < source->lines.items + source->lines.count && line < source->lines.items + 2)
        line++;
    return (struct change){{line->offset, line->offset},
                           arena_format(source->arena, "# 1 \"<yoke/stream.h>\" 3\n%s\n%s\n",
                                        header, source_spot(source, line->offset).marker)};
}

const char *rewrite_streams(struct arena *arena, const char *text, const char *header,
                            const struct front_options *options, bool *is_misused)
{
    struct file file = {.arena = arena, .observer.source = &file.source};
    char *copy = arena_copy(arena, text, strlen(text));
    source_read(&file.source, arena, copy, strlen(copy));
    pragma_list pragmas = read_pragmas(&file, copy);
    if ((*is_misused = file.errors))
        return NULL;
    struct yoke_status absence;
    if (!libclang_load(&absence)) {
        say("warning: streams stay serial, since libclang cannot be loaded: %s", absence.message);
        return NULL;
    }
    struct tree tree = parse_source(&file.source, options);
    struct flaw flaw = first_flaw(&tree);
    text = NULL;
    if (flaw.message) {
        warn_of(&file.source, flaw);
    } else {
        file.top = tree.top;
        change_list changes = plan_changes(&file, pragmas);
        if (!strstr(copy, "yoke_stream_open"))
            PUSH(arena, changes, add_header(&file.source, header));
        text = changed_text(&file.source, (struct span){0, file.source.length}, changes);
    }
    if (file.errors || (text && !is_sound(&file, pragmas, text, options)))
        text = NULL;
    tree_free(&tree);
    *is_misused = file.errors;
    return text;
}
