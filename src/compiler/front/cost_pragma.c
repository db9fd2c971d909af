#include "compiler/front/cost_pragma.h"

static bool has_side_effect(const char *text)
{
    for (const char *at = text, *end = strchr(text, '\0'); at < end; at = past_token(at, end)) {
        bool shifts = at > text + 1 && at[-1] == at[-2] && strchr("<>", at[-1]);
        bool compares = at[1] == '=' || (at > text && strchr("=!<>", at[-1]) && !shifts);
        if ((*at == '=' && !compares) || starts_with(at, "++") || starts_with(at, "--"))
            return true;
    }
    return false;
}

static bool is_balanced(const char *text)
{
    int depth = 0;
    for (const char *at = text, *end = strchr(text, '\0'); at < end; at = past_token(at, end))
        depth += (*at == '(') - (*at == ')');
    return !depth;
}

/* Returns what is wrong, or null. */
static const char *attach_cost(struct source *source, size_t start)
{
    const char *text = source->text + start + strlen(YOKE_PRAGMA);
    text = arena_copy(source->arena, text, strcspn(text, "\n"));
    const char *rest = text, *word = next_word(source->arena, &rest);
    if (is_one_of(word, "stream stage"))
        return NULL;
    if (!same_text(word, "cost"))
        return arena_format(source->arena,
                            "'#pragma yoke %s' is unknown; use cost, stream or stage", word);
    struct directive parsed =
        directive_parse(source->arena, arena_format(source->arena, "yoke %s", text));
    const struct clause *cost = parsed.clauses.items;
    if (parsed.clauses.count != 1 || !*cost->value || *cost->modifier || !is_balanced(text))
        return "'#pragma yoke cost' takes one expression in parentheses, as in cost(length[i])";
    if (has_side_effect(cost->value))
        return "the expression of '#pragma yoke cost' must have no side effect";
    int index = source_directive_from(source, start);
    struct directive *loop =
        index < source->directives.count ? &source->directives.items[index] : NULL;
    if (!loop || !loop->is_loop || source_skip_blanks(source, start) < loop->start)
        return "'#pragma yoke cost' must stand on the line before a loop's OpenMP pragma";
    if (loop->cost)
        return "this loop already has a '#pragma yoke cost'";
    loop->cost = cost->value;
    loop->cost_start = start;
    return NULL;
}

bool attach_costs(struct source *source)
{
    bool sound = true;
    for (int i = 0; i < source->lines.count; i++) {
        const struct source_line *line = &source->lines.items[i];
        const char *problem =
            is_yoke_pragma(source->text + line->offset) ? attach_cost(source, line->offset) : NULL;
        if (problem)
            fprintf(stderr, "%s:%d:1: error: %s\n", source_file_name(source, line->offset),
                    line->number, problem);
        sound &= !problem;
    }
    return sound;
}
