#include "compiler/front/stream/pragma.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

/* The first `mark` outside brackets and `?:`, or the text's end. */
static const char *find_outer(const char *text, char mark)
{
    const char *at = text, *end = strchr(text, '\0');
    for (int depth = 0, choices = 0; at < end; at = past_token(at, end)) {
        if (!depth && *at == mark && (mark != ':' || !choices))
            break;
        choices += depth ? 0 : (*at == '?') - (*at == ':' && choices);
        depth += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
    }
    return at;
}

/* Takes the next item of a list. Null after the last. */
static const char *next_item(struct arena *arena, const char **list)
{
    if (!*list)
        return NULL;
    const char *comma = find_outer(*list, ','), *item = trimmed(arena, *list, comma);
    *list = *comma ? comma + 1 : NULL;
    return item;
}

static const char *read_list(struct arena *arena, const char *list, listed_list *into)
{
    for (const char *item; (item = next_item(arena, &list));) {
        const char *rest = item;
        struct listed listed = {.name = next_word(arena, &rest)};
        rest += strspn(rest, " \t");
        const char *close = *rest == '[' ? find_outer(rest + 1, ']') : rest;
        if (*rest == '[' && *close && !close[1]) {
            const char *inside = trimmed(arena, rest + 1, close), *colon = find_outer(inside, ':');
            listed.first = colon == inside ? "0" : trimmed(arena, inside, colon);
            listed.count = *colon ? trimmed(arena, colon + 1, strchr(colon, '\0')) : "";
        }
        if (!*listed.name || isdigit((unsigned char)*listed.name) ||
            (*rest && (!listed.count || !*listed.count)))
            return arena_format(
                arena, "'%s' is neither a variable nor a section such as p[0:count]", item);
        for (int i = 0; i < into->count; i++)
            if (same_text(into->items[i].name, listed.name))
                return arena_format(arena, "'%s' is listed twice", listed.name);
        PUSH(arena, *into, listed);
    }
    return NULL;
}

/* "2G", "1.5 GiB" and their kind become numbers. Anything else is left for cc to judge. */
static const char *as_bytes(struct arena *arena, const char *text)
{
    static const char UNITS[] = "KMGT";
    size_t digits = strspn(text, "0123456789.");
    const char *unit = text + digits + strspn(text + digits, " ");
    const char *found = digits && *unit ? strchr(UNITS, toupper((unsigned char)*unit)) : NULL;
    if (!found || (unit[1] && strcasecmp(unit + 1, "B") != 0 && strcasecmp(unit + 1, "iB") != 0))
        return text;
    return arena_format(arena, "%.*s * %lu.0", (int)digits, text, 1UL << 10 * (found - UNITS + 1));
}

static const char *read_needs(struct arena *arena, const char *list, struct stream_pragma *pragma)
{
    for (const char *item; (item = next_item(arena, &list));) {
        const char *rest = item, *word = next_word(arena, &rest);
        rest += strspn(rest, " \t");
        const char *value = *rest == ':' ? trimmed(arena, rest + 1, strchr(rest, '\0')) : "";
        if (strcasecmp(word, "gpu") == 0 && !*rest)
            pragma->needs_gpu = true;
        else if (strcasecmp(word, "cores") == 0 && *value)
            pragma->cores = value;
        else if (strcasecmp(word, "memory") == 0 && *value)
            pragma->memory = as_bytes(arena, value);
        else
            return arena_format(arena, "'%s' is not a need; use gpu, 'memory: 2G' or 'cores: 4'",
                                item);
    }
    return NULL;
}

static const char *read_once(struct arena *arena, const char *name, const char *argument,
                             const char **into)
{
    if (*into)
        return arena_format(arena, "'%s' is given twice", name);
    *into = argument;
    return NULL;
}

/* `argument` is null if the clause has no parentheses. */
static const char *read_clause(struct arena *arena, const char *name, const char *argument,
                               struct stream_pragma *pragma)
{
    const char *known = pragma->is_stage ? "replicate in out cost needs unordered name"
                                         : "with unordered window name";
    if (!is_one_of(name, known))
        return arena_format(arena, "a %s has no clause '%s'; it takes: %s",
                            pragma->is_stage ? "stage" : "stream", name, known);
    if (is_one_of(name, "replicate unordered")) {
        *(same_text(name, "replicate") ? &pragma->replicates : &pragma->is_unordered) = true;
        return argument ? arena_format(arena, "'%s' takes no parentheses", name) : NULL;
    }
    if (!argument || !*argument)
        return arena_format(arena, "'%s' needs something in parentheses", name);
    if (same_text(name, "needs"))
        return read_needs(arena, argument, pragma);
    if (is_one_of(name, "in out with"))
        return read_list(arena, argument,
                         *name == 'i'   ? &pragma->in
                         : *name == 'o' ? &pragma->out
                                        : &pragma->with);
    if (!same_text(name, "name"))
        return read_once(arena, name, argument, *name == 'c' ? &pragma->cost : &pragma->window);
    const char *word = next_word(arena, &argument);
    return *argument ? "'name' takes one word" : read_once(arena, name, word, &pragma->name);
}

const char *stream_pragma_parse(struct arena *arena, const char *text, struct stream_pragma *pragma)
{
    *pragma = (struct stream_pragma){.is_stage = same_text(next_word(arena, &text), "stage")};
    while (*(text += strspn(text, " \t\r,"))) {
        const char *name = next_word(arena, &text), *argument = NULL;
        if (!*name)
            return arena_format(arena, "expected a clause at '%s'", text);
        text += strspn(text, " \t");
        if (*text == '(') {
            const char *close = find_outer(text + 1, ')');
            if (!*close)
                return arena_format(arena, "the parenthesis after '%s' is never closed", name);
            argument = trimmed(arena, text + 1, close);
            text = close + 1;
        }
        const char *problem = read_clause(arena, name, argument, pragma);
        if (problem)
            return problem;
    }
    if (!pragma->replicates &&
        (pragma->cost || pragma->needs_gpu || pragma->cores || pragma->memory))
        return "'cost' and 'needs' are for a stage that says 'replicate'; a serial one runs on "
               "rank 0";
    return NULL;
}
