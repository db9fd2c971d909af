/* Random statements. */
#include "generate.h"

enum { MOST_INNER_LOOPS = 2 };

void write_assignment(struct generator *g, struct term target)
{
    struct term value = term_for(g, target.type, below(g, 4));
    char symbol = *any_word(g, "= = = + + - *");
    if (symbol == '=' || may_overflow(target, symbol, value))
        line(g, "%s %s= %s;", target.text, symbol != '=' ? "^" : "", value.text);
    else
        line(g, "%s %c= %s;", target.text, symbol, value.text);
}

/* The first array is always written. */
static void write_store(struct generator *g)
{
    const struct array *array = &ANY(g, g->arrays);
    write_assignment(g, any_element(g, array->ownership == READ_ONLY ? g->arrays.items : array));
}

struct term write_declaration(struct generator *g)
{
    enum type type = any_type(g);
    struct term local = whole_range(TEXT(g, "v%d", ++g->names), type);
    line(g, "%s %s = %s;", TYPE_NAMES[type], local.text, term_for(g, type, below(g, 3)).text);
    PUSH(&g->arena, g->locals, local);
    return local;
}

static void write_guard(struct generator *g, struct sum sum)
{
    if (sum.guard)
        line(g, "#pragma omp %s", sum.guard);
}

static void write_extreme(struct generator *g, struct sum sum)
{
    const char *name = sum.name, *beats = same_text(sum.symbol, "min") ? "<" : ">";
    const char *value = TEXT(g, "v%d", ++g->names);
    line(g, "%s %s = %s;", TYPE_NAMES[sum.type], value, term_for(g, sum.type, 1).text);
    write_guard(g, sum);
    if (one_in(g, 2))
        line(g, "if (%s %s %s) %s = %s;", value, beats, name, name, value);
    else
        line(g, "%s = %s %s %s ? %s : %s;", name, value, beats, name, value, name);
}

/* Sums take small whole numbers, so that floats stay exact and integers do not overflow. */
void write_reduction(struct generator *g)
{
    struct sum sum = ANY(g, g->sums);
    if (!is_one_of(sum.symbol, "min max"))
        write_guard(g, sum);
    if (is_one_of(sum.symbol, "min max"))
        write_extreme(g, sum);
    else if (is_one_of(sum.symbol, "&& ||"))
        line(g, "%s = %s %s %s;", sum.name, sum.name, sum.symbol, any_condition(g, 1));
    else if (same_text(sum.symbol, "+"))
        line(g, "%s %s= (int)(%s & 3);", sum.name, any_word(g, "+ + -"), any_integer(g, 1).text);
    else if (same_text(sum.symbol, "*"))
        line(g, "%s *= (%s)%s | 1;", sum.name, TYPE_NAMES[sum.type], any_integer(g, 1).text);
    else
        line(g, "%s %s= %s;", sum.name, sum.symbol, any_integer(g, 1).text);
}

static void write_if(struct generator *g, int depth)
{
    line(g, "if (%s) {", any_condition(g, 1));
    write_block(g, depth);
    if (one_in(g, 3)) {
        line(g, "} else {");
        write_block(g, depth);
    }
    line(g, "}");
}

void open_for(struct generator *g, bool plain)
{
    enum type type = one_in(g, 3) ? (enum type)(I32 + below(g, 4)) : I32;
    const char *k = TEXT(g, "k%d", ++g->names), *name = TYPE_NAMES[type],
               *outer = ANY(g, g->counters).text;
    switch (plain ? -1 : below(g, 10)) {
    case 0:
        line(g, "for (%s %s = %s; %s < m; %s++) {", name, k, outer, k, k);
        break;
    case 1:
        line(g, "for (%s %s = 0; %s <= %s && %s < m; %s++) {", name, k, k, outer, k, k);
        break;
    case 2:
        line(g, "for (%s %s = m + 2; %s > 2; %s -= %d) {", name, k, k, k, 1 + below(g, 3));
        break;
    case 3:
        line(g, "for (%s %s = %d; %s < m; %s += %d) {", name, k, below(g, 3), k, k,
             2 + below(g, 2));
        break;
    case 4:
        line(g, "for (%s %s = 0; %s < %d; ++%s) {", name, k, k, 1 + below(g, 4), k);
        break;
    case 5:
        line(g, "for (%s %s = 0; %s < (%s & 3); %s++) {", name, k, k, any_integer(g, 0).text, k);
        break;
    default:
        line(g, "for (%s %s = 0; %s < m; %s++) {", name, k, k, k);
    }
    PUSH(&g->arena, g->counters, {k, type, SIDE});
}

void close_for(struct generator *g)
{
    g->counters.count--;
    line(g, "}");
}

static void write_inner_body(struct generator *g, int depth)
{
    if (one_in(g, 4)) {
        line(g, "if (%s) {", any_condition(g, 1));
        if (one_in(g, 2))
            write_block(g, 0);
        line(g, "%s;", any_word(g, "break continue"));
        line(g, "}");
    }
    write_block(g, depth);
    if (one_in(g, 8))
        line(g, "if (%s) break;", any_condition(g, 1));
}

static void write_while(struct generator *g, int depth)
{
    const char *steps = TEXT(g, "w%d", ++g->names);
    line(g, "int %s = 0;", steps);
    const char *condition = TEXT(g, "%s && %s < %d", any_condition(g, 1), steps, 2 + below(g, 6));
    bool tests_first = !one_in(g, 4);
    line(g, "%s {", tests_first ? TEXT(g, "while (%s)", condition) : "do");
    line(g, "%s++;", steps);
    write_inner_body(g, depth);
    line(g, "}%s", tests_first ? "" : TEXT(g, " while (%s);", condition));
    PUSH(&g->arena, g->locals, whole_range(steps, I32));
}

/* An arm may fall into the next. */
static void write_switch(struct generator *g, int depth)
{
    int arms = 2 + below(g, 3), otherwise = below(g, arms + 1), label = below(g, 2);
    line(g, "switch (%s %% 5) {", any_integer(g, 1).text);
    for (int arm = 0; arm < arms; arm++) {
        if (one_in(g, 4))
            line(g, "case %d:", -arm - 1);
        line(g, "%s: {", arm == otherwise ? "default" : TEXT(g, "case %d", label++));
        if (one_in(g, 5))
            line(g, "if (%s) break;", any_condition(g, 0));
        write_block(g, one_in(g, 3) ? depth : 0);
        line(g, "}%s", one_in(g, 3) ? "" : " break;");
    }
    line(g, "}");
}

static void write_private_array(struct generator *g)
{
    enum type type = any_type(g);
    const char *name = TEXT(g, "r%d", ++g->names);
    line(g, "%s %s[3] = {%s};", TYPE_NAMES[type], name, term_for(g, type, 1).text);
    line(g, "for (int e = 1; e < 3; e++) {");
    if (one_in(g, 2))
        line(g, "if (%s) %s;", any_condition(g, 0), any_word(g, "break continue"));
    PUSH(&g->arena, g->locals, whole_range(TEXT(g, "%s[e - 1]", name), type));
    write_assignment(g, whole_range(TEXT(g, "%s[e]", name), type));
    line(g, "}");
    g->locals.items[g->locals.count - 1].text = TEXT(g, "%s[%d]", name, 1 + below(g, 2));
}

/* The helper writes arrays, so its call stands alone. */
static void write_call(struct generator *g)
{
    const char *type = TYPE_NAMES[g->favourite], *name = TEXT(g, "v%d", ++g->names);
    line(g, "%s %s = %s;", type, name, term_for(g, g->favourite, 0).text);
    line(g, "%s %s_result = %s&%s);", type, name, g->helper, name);
    PUSH(&g->arena, g->locals, whole_range(name, g->favourite));
    PUSH(&g->arena, g->locals, whole_range(TEXT(g, "%s_result", name), g->favourite));
}

static bool write_rare_statement(struct generator *g, int depth)
{
    if (g->in_helper && one_in(g, 5))
        line(g, "if (%s) return %s;", any_condition(g, 0), term_for(g, g->favourite, 1).text);
    else if (g->helper && one_in(g, 12))
        write_call(g);
    else if (one_in(g, 25))
        write_private_array(g);
    else if (one_in(g, 80)) /* it never does, but yoke cannot know that */
        line(g, "if (step > 3 && %s) __builtin_abort();", any_condition(g, 0));
    else if (depth > 0 && one_in(g, 12))
        write_switch(g, depth - 1);
    else
        return false;
    return true;
}

bool may_nest(const struct generator *g)
{
    return g->counters.count - g->dimensions < MOST_INNER_LOOPS && g->counters.count < 4;
}

static void write_statement(struct generator *g, int depth)
{
    if (write_rare_statement(g, depth))
        return;
    int kind = below(g, depth > 0 ? 12 : 7);
    if (kind == 0) {
        write_declaration(g);
    } else if (kind <= 2 && g->locals.count) {
        write_assignment(g, ANY(g, g->locals));
    } else if (kind <= 4 && g->sums.count) {
        write_reduction(g);
    } else if (kind <= 6) {
        write_store(g);
    } else if (kind <= 8) {
        write_if(g, depth - 1);
    } else if (kind <= 10 && may_nest(g)) {
        open_for(g, false);
        write_inner_body(g, depth - 1);
        close_for(g);
    } else {
        write_while(g, depth - 1);
    }
}

void write_block(struct generator *g, int depth)
{
    int locals = g->locals.count;
    for (int count = 1 + below(g, 2); count; count--)
        write_statement(g, depth);
    g->locals.count = locals;
}

static void write_general_body(struct generator *g)
{
    for (int count = below(g, 3); count; count--)
        write_declaration(g);
    write_block(g, below(g, 4));
    if (g->sums.count)
        write_reduction(g);
    write_store(g);
}

void write_helper_body(struct generator *g)
{
    int sums = g->sums.count;
    g->sums.count = 0;
    g->in_helper = true;
    PUSH(&g->arena, g->locals, whole_range("(*given)", g->favourite));
    write_block(g, 1 + below(g, 2));
    line(g, "return %s;", term_for(g, g->favourite, 1).text);
    g->in_helper = false;
    g->sums.count = sums;
    g->locals.count = 0;
}

void write_body(struct generator *g)
{
    if (g->helper)
        write_call(g);
    if (one_in(g, 5)) {
        write_uneven_body(g);
        return;
    }
    bool nested = g->dimensions < 3 && one_in(g, 2);
    int locals = g->locals.count;
    if (nested)
        open_for(g, !one_in(g, 4));
    if (one_in(g, 2) && may_nest(g))
        write_idiom(g);
    else
        write_general_body(g);
    if (nested) {
        close_for(g);
        g->locals.count = locals;
    }
}
