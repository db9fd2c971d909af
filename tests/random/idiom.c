/* Random bodies in the shapes that earn a transformation, which chance alone would seldom make. */
#include "generate.h"

/* The shape of a matrix product, which is what earns register tiles. */
static void write_inner_sum(struct generator *g)
{
    struct term sum = one_in(g, 2) ? write_declaration(g) : any_element(g, g->arrays.items);
    const struct array *read = &g->arrays.items[g->arrays.count - 1];
    open_for(g, true);
    const struct term *k = &g->counters.items[g->counters.count - 1];
    bool textbook = g->counters.count > 2 && !one_in(g, 4);
    const char *left =
        (textbook ? element_at(g, read, k[-2].text, k->text) : any_element(g, read)).text;
    const char *right =
        (textbook ? element_at(g, read, k->text, k[-1].text) : any_element(g, read)).text;
    if (sum.type >= F32 && read->type >= F32)
        line(g, "%s += %s * %s;", sum.text, left, right);
    else if (sum.type < F32 && read->type < F32)
        line(g, "%s ^= (size_t)%s * %s;", sum.text, left, right);
    else
        write_assignment(g, sum);
    close_for(g);
    struct term target = any_element(g, g->arrays.items);
    if (sum.type < F32 || target.type >= F32)
        line(g, "%s = %s;", target.text, sum.text);
}

/* A guard or a trip count that data decides, around a long chain: what is predicted and packed. */
void write_uneven_body(struct generator *g)
{
    const char *element = any_element(g, &g->arrays.items[g->arrays.count - 1]).text;
    const char *hash = TEXT(g, "h%d", ++g->names), *k = TEXT(g, "k%d", ++g->names);
    int locals = g->locals.count, kind = below(g, 4);
    line(g, "unsigned %s = (unsigned)%s * 2654435761U + (%s > 3);", hash,
         g->counters.items[g->dimensions - 1].text, element);
    if (one_in(g, 2))
        write_block(g, 0);
    line(g, "%s{",
         kind ? TEXT(g, "if ((%s >> 9) %% %d %s 0) ", hash, 2 + below(g, 9), any_word(g, "== !="))
              : "");
    if (kind == 1 && one_in(g, 2)) {
        write_block(g, 0);
        line(g, "} else {");
    }
    if (one_in(g, 3))
        write_declaration(g);
    line(g, "for (int %s = 0, %s_end = %s; %s < %s_end; %s++)", k, k,
         kind == 2 ? "30" : TEXT(g, "900 / (1 + (%s >> 7 & 63))", hash), k, k, k);
    line(g, "%s = (%s ^ %s >> 5) * 69069U + (unsigned)%s;", hash, hash, hash, k);
    if (one_in(g, 2))
        write_block(g, 0);
    line(g, "}");
    g->locals.count = locals;
    struct term target = any_element(g, g->arrays.items);
    line(g, "%s = %s >> 25;", target.text, hash);
    if (g->sums.count)
        write_reduction(g);
}

static const struct array *read_only(const struct generator *g)
{
    return &g->arrays.items[g->arrays.count - 1];
}

static void write_result(struct generator *g, struct term result)
{
    struct term target = any_element(g, g->arrays.items);
    if (result.type < F32 || target.type >= F32)
        line(g, "%s = %s;", target.text, result.text);
    else
        line(g, "%s = (%s > 0) + 2 * (%s > 7) + 4 * (%s > 300);", target.text, result.text,
             result.text, result.text);
}

/* Brings `at`, an int in (-4, SIDE), into [0, SIDE) as filters do at an edge. */
static const char *bent(struct generator *g, const char *at)
{
    const char *last = any_word(g, "n m 50 (n+m)/2"), *type = any_word(g, "int int long");
    switch (below(g, 9)) {
    case 0:
        return TEXT(g, "%s < 0 ? 0 : %s > %s ? %s : %s", at, at, last, last, at);
    case 1:
        return TEXT(g, "(%s)%s < 0 ? -%s : %s", type, at, at, at);
    case 2:
        return TEXT(g, "((%s)%s + %s + 4) %% (%s + 4)", any_word(g, "int unsigned long size_t"), at,
                    last, last);
    case 3:
        return TEXT(g, "%s >= 0 && %s <= %s ? %s : 1", at, at, last, at);
    case 4:
        return TEXT(g, "%s == %s ? 0 : %s + 4", at, last, at);
    case 5:
        return TEXT(g, "%s & (%s)", at, any_word(g, "31 63 n (16<<step%3)-1"));
    case 6:
        return TEXT(g, "(%s + 4) / (%s + 1)", at, last);
    case 7:
        return TEXT(g, "(%s)%s < (unsigned)%s ? %s : 0", any_word(g, "unsigned size_t"), at, last,
                    at);
    default:
        return TEXT(g, "(%d - %s) %% (%s + 1)", SIDE, at, last);
    }
}

/* A filter, whose indexes are straightened. */
static void write_window(struct generator *g)
{
    const char *counter = g->counters.items[g->counters.count - 1].text,
               *row = g->counters.count > 1 ? g->counters.items[g->counters.count - 2].text : "0",
               *reach = any_word(g, "1 2 3 step"), *d = TEXT(g, "by%d", ++g->names);
    struct term sum = {TEXT(g, "v%d", ++g->names), read_only(g)->type < F32 ? U32 : F64, 0};
    line(g, "%s %s = 0;", TYPE_NAMES[sum.type], sum.text);
    int form = below(g, 3);
    line(g, "%s {",
         form == 0   ? TEXT(g, "for (int %s = -%s; %s <= %s; %s++)", d, reach, d, reach, d)
         : form == 1 ? TEXT(g, "for (int %s = %s; %s > -%s; %s--)", d, reach, d, reach, d)
                     : "");
    for (int count = 1 + below(g, 3); count; count--) {
        const char *at = TEXT(g, "((int)%s %s %s)", counter, any_word(g, "+ -"),
                              form == 2 ? any_word(g, "0 1 2 step") : d);
        const char *own_row = one_in(g, 5) ? TEXT(g, "(%s + 4) / (m + 16)", at) : row;
        line(g, "%s = 3 * %s + %s;", sum.text, sum.text,
             element_at(g, read_only(g), own_row, bent(g, at)).text);
    }
    line(g, "}");
    write_result(g, sum);
    if (g->sums.count)
        write_reduction(g);
}

/* A search of centres, whose own point is staged and whose result has bounds. */
static void write_search(struct generator *g)
{
    const struct array *read = read_only(g);
    const char *own = g->counters.items[g->counters.count - 1].text,
               *type = any_word(g, "int long unsigned"), *real = any_word(g, "float double");
    int n = ++g->names;
    line(g, "%s best%d = %d; %s least%d = 1e30;", type, n, below(g, 3), real, n);
    line(g, "for (%s centre%d = %d; centre%d < (%s)(p + step); centre%d++) {", type, n, below(g, 3),
         n, type, n);
    line(g, "%s far%d = 0;", real, n);
    open_for(g, one_in(g, 2));
    const char *k = g->counters.items[g->counters.count - 1].text;
    line(g, "far%d += (%s)%s * %s;", n, real, element_at(g, read, own, k).text,
         element_at(g, read, TEXT(g, "centre%d", n), k).text);
    close_for(g);
    line(g, "if (far%d < least%d) { least%d = far%d; best%d = centre%d; }", n, n, n, n, n, n);
    line(g, "}");
    write_result(g, element_at(g, read, TEXT(g, "best%d", n), own));
}

/* A sum over a list of neighbours, which keeps its order. */
static void write_neighbours(struct generator *g)
{
    const struct array *read = read_only(g);
    const char *own = g->counters.items[g->counters.count - 1].text;
    struct term sum = {TEXT(g, "v%d", ++g->names), one_in(g, 2) ? F32 : F64, 0};
    const char *type = TYPE_NAMES[sum.type], *j = TEXT(g, "j%d", ++g->names);
    line(g, "%s %s = %s;", type, sum.text, any_word(g, "0 -0.0 1"));
    open_for(g, one_in(g, 2));
    const char *k = g->counters.items[g->counters.count - 1].text;
    line(g, "int %s = (int)%s + 3 * (%s > 0) + (int)(%s > 9 ? 2.5 : 0.5);", j, k,
         element_at(g, read, own, k).text, element_at(g, read, "0", k).text);
    line(g, "%s %s_gap = (%s)%s / 3 - 1 / (1 + (%s)%s);", type, j, type,
         element_at(g, read, "1", j).text, type, own);
    line(g, "%s %s %s= %s_gap / (1 + %s_gap * %s_gap) / 7 + 1 / (2 + (%s)%s);",
         one_in(g, 2) ? TEXT(g, "if (%s)", any_condition(g, 0)) : "", sum.text, any_word(g, "+ -"),
         j, j, j, type, j);
    close_for(g);
    write_result(g, sum);
}

/* An iteration in registers, whose count of steps may be wanted after it. */
static void write_recurrence(struct generator *g)
{
    const struct array *read = read_only(g);
    const char *x = TEXT(g, "x%d", ++g->names), *steps = TEXT(g, "steps%d", g->names),
               *last = TEXT(g, "last%d", g->names), *real = any_word(g, "float double");
    line(g, "%s %s = (%s)%s / 7 + (%s)%s;", real, x, real, any_element(g, read).text, real,
         g->counters.items[g->counters.count - 1].text);
    line(g, "%s %s = %s, %s = -1;", any_word(g, "int int long unsigned"), steps,
         any_word(g, "0 2 step"), last);
    line(g, "%s", one_in(g, 3) ? TEXT(g, "if (%s)", any_condition(g, 0)) : "");
    line(g, "while (%s < %s && %s * %s > 2) {", steps, any_word(g, "1 9 40 n"), x, x);
    line(g, "%s = %s * %s;", x, x, any_word(g, "0.5F 0.75 -0.9F"));
    int kind = below(g, 4);
    if (kind == 0)
        line(g, "if (%s > 3 && %s < 4) break;", x, x);
    line(g, "%s += %s;", steps, any_word(g, "1 1 1 2"));
    if (kind == 1)
        line(g, "if (%s < -3) break;", x);
    if (kind == 2)
        line(g, "if (%s > 5) %s;", x,
             one_in(g, 2) ? TEXT(g, "%s++", last) : TEXT(g, "%s = p", last));
    line(g, "}");
    write_result(g, (struct term){TEXT(g, "((unsigned)%s * 3U + (%s > 0)%s)", last, x,
                                       one_in(g, 4) ? "" : TEXT(g, " + 8U * (unsigned)%s", steps)),
                                  U32, 0});
}

void write_idiom(struct generator *g)
{
    static void (*const IDIOMS[])(struct generator *) = {
        write_inner_sum, write_inner_sum,  write_window,    write_window,
        write_search,    write_neighbours, write_recurrence};
    IDIOMS[below(g, COUNT(IDIOMS))](g);
}
