#include "compiler/front/directive.h"

/* `open` is at a parenthesis. Returns what follows its partner. */
static const char *parse_argument(struct arena *arena, const char *open, struct clause *clause)
{
    const char *at = open + 1, *value = at, *end = strchr(at, '\0');
    bool may_have_modifier = true;
    for (int depth = 1; *at; at = past_token(at, end)) {
        depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
        if (depth == 0)
            break;
        if (depth == 1 && *at == ':' && may_have_modifier) {
            clause->modifier = trimmed(arena, value, at);
            value = at + 1;
        }
        may_have_modifier &= depth > 1 || (*at != ':' && *at != '?');
    }
    clause->value = trimmed(arena, value, at);
    return *at ? at + 1 : at;
}

static void classify(struct directive *directive)
{
    static const char *const LOOPS[] = {"for", "simd", "loop", "taskloop", "distribute"};
    for (int i = 0; i < COUNT(LOOPS); i++)
        directive->is_loop |= directive_is(directive, LOOPS[i]);
    directive->standalone =
        is_one_of(directive->name, "barrier flush taskwait taskyield cancel cancellation scan "
                                   "threadprivate declare begin end requires depobj error nothing "
                                   "allocate assumes interop") ||
        directive_clause(directive, "update") || directive_clause(directive, "enter") ||
        directive_clause(directive, "exit");
    directive->standalone &= !directive_is(directive, "atomic");
}

struct directive directive_parse(struct arena *arena, const char *text)
{
    struct directive directive = {.name = next_word(arena, &text)};
    bool combines =
        is_one_of(directive.name, "target teams distribute parallel for taskloop master masked");
    for (int constructs = 1; *(text += strspn(text, " \t\r,"));) {
        const char *start = text;
        struct clause clause = {.name = next_word(arena, &text), .modifier = "", .value = ""};
        text += strspn(text, " \t");
        combines &= *text != '(' && constructs++ < 8 &&
                    is_one_of(clause.name, "teams distribute parallel for simd loop taskloop "
                                           "master masked sections");
        if (combines) {
            directive.name = arena_format(arena, "%s %s", directive.name, clause.name);
            continue;
        }
        if (*text == '(')
            text = parse_argument(arena, text, &clause);
        else if (text == start)
            text++;
        clause.text = trimmed(arena, start, text);
        PUSH(arena, directive.clauses, clause);
    }
    classify(&directive);
    return directive;
}

bool directive_is(const struct directive *directive, const char *construct)
{
    return is_one_of(construct, directive->name);
}

const struct clause *directive_clause(const struct directive *directive, const char *name)
{
    for (int i = 0; directive && i < directive->clauses.count; i++)
        if (same_text(directive->clauses.items[i].name, name))
            return &directive->clauses.items[i];
    return NULL;
}

/* The bounds of a section, as in `a[0:n]`, are not in the list. */
static bool is_listed(const char *list, const char *name)
{
    int depth = 0;
    for (const char *at = list, *end = strchr(list, '\0'), *next; at < end; at = next) {
        next = past_token(at, end);
        depth += (*at == '[') - (*at == ']');
        if (!depth && (size_t)(next - at) == strlen(name) && starts_with(at, name))
            return true;
    }
    return false;
}

const struct clause *directive_lists(const struct directive *directive, const char *name,
                                     const char *variable)
{
    for (int i = 0; directive && i < directive->clauses.count; i++) {
        const struct clause *clause = &directive->clauses.items[i];
        if (same_text(clause->name, name) && is_listed(clause->value, variable))
            return clause;
    }
    return NULL;
}
