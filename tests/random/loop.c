/* One random loop: its arrays, its directive and headers, and the calls that try it. */
#include "generate.h"

#include <sys/param.h>

enum form { COMBINED, REGION_OF_LOOPS, GENERAL_REGION, ORPHANED, TARGET };
enum { CALLS = 6 };

static const char *const SIZES[] = {"n", "m", "p"};

struct loop {
    int number;
    enum form form;
    bool has_last;
    const char *clauses;
};

static void choose_owner(struct generator *g, struct array *array)
{
    int first = below(g, g->dimensions);
    for (int i = 0; i < g->dimensions; i++) {
        int d = (first + i) % g->dimensions;
        const char *extent = TEXT(g, "(%s + %d)", SIZES[d], MARGIN),
                   *digit = g->counters.items[d].text;
        if (one_in(g, 6))
            digit = TEXT(g, "(%s - 1 - %s)", extent, digit);
        array->owner = i ? TEXT(g, "(%s) * %s + %s", array->owner, extent, digit) : digit;
        array->owners = i ? TEXT(g, "%s * %s", array->owners, extent) : extent;
    }
}

static void choose_arrays(struct generator *g, int number)
{
    for (int written = 1 + below(g, 2), count = written + 1 + below(g, 2), i = 0; i < count; i++) {
        struct array array = {.name = TEXT(g, "%c%d", 'a' + i, number)};
        array.type = any_type(g);
        array.storage = one_in(g, 3) ? FLAT : (enum storage)below(g, STORAGE_COUNT);
        array.ownership = i < written ? (enum ownership)(1 + below(g, 3)) : READ_ONLY;
        array.stride = one_in(g, 2) ? 1 : 1 + below(g, 3);
        if (array.storage == GLOBAL && i < written &&
            (g->dimensions > 1 || array.ownership == OWNS_ELEMENTS))
            array.storage = FLAT;
        choose_owner(g, &array);
        PUSH(&g->arena, g->arrays, array);
    }
}

static void choose_sums(struct generator *g)
{
    for (int count = one_in(g, 2) ? 0 : 1 + below(g, 3); count; count--) {
        struct sum sum = {TEXT(g, "s%d", count), any_word(g, "+ + + * & | ^ && || min max"),
                          any_type(g), NULL};
        if (same_text(sum.symbol, "*"))
            sum.type = sum.type < I64 ? U32 : U64;
        else if (sum.type >= F32 && !is_one_of(sum.symbol, "+ min max"))
            sum.type = I32;
        PUSH(&g->arena, g->sums, sum);
    }
}

static const char *element_type(struct generator *g, const struct array *array)
{
    return TEXT(g, array->storage == STRUCTS ? "struct with_%s" : "%s", TYPE_NAMES[array->type]);
}

static const char *rows_of(struct generator *g, const struct array *array)
{
    const char *rows[] = {TEXT(g, "%d", SIDE), array->owners, TEXT(g, "m + %d", MARGIN), "1"};
    return rows[array->storage == GLOBAL ? READ_ONLY : array->ownership];
}

static const char *columns_of(struct generator *g, const struct array *array)
{
    const char *columns[] = {TEXT(g, "%d", SIDE), TEXT(g, "m + %d", MARGIN), array->owners,
                             TEXT(g, "%s * %d", array->owners, array->stride)};
    return columns[array->storage == GLOBAL ? READ_ONLY : array->ownership];
}

/* As a declaration has them, or as a call does. */
static const char *parameters(struct generator *g, bool declared)
{
    const char *list = declared ? TEXT(g, "int n, int m, int p, int step, %s u",
                                       TYPE_NAMES[g->scalars.items[0].type])
                                : "n, m, p, step, u";
    for (int i = 0; i < g->arrays.count; i++) {
        const struct array *array = &g->arrays.items[i];
        const char *name = array->name, *type = element_type(g, array);
        if (array->storage == GLOBAL)
            continue;
        list =
            !declared ? TEXT(g, "%s, %s_columns, %s", list, name, name)
            : array->storage == VARIABLE_ROWS
                ? TEXT(g, "%s, int %s_columns, %s (*%s)[%s_columns]", list, name, type, name, name)
                : TEXT(g, "%s, int %s_columns, %s *%s", list, name, type, name);
    }
    return list;
}

static void declare_holders(struct generator *g)
{
    for (int i = 0; i < g->arrays.count; i++) {
        const char *name = g->arrays.items[i].name;
        if (g->arrays.items[i].storage == ROW_POINTERS)
            line(g, "%s **%s_rows = %s_table;", element_type(g, &g->arrays.items[i]), name, name);
        if (g->arrays.items[i].storage == BEHIND_STRUCT)
            line(g,
                 "struct { int columns; %s *cells; } %s_holder = {%s_columns, %s}, *%s_in = "
                 "&%s_holder;",
                 element_type(g, &g->arrays.items[i]), name, name, name, name, name);
    }
}

/* A function that does part of an iteration. A variable-length array would keep it on the host. */
static void write_helper(struct generator *g, int number)
{
    const char *declared = parameters(g, true), *passed = parameters(g, false),
               *type = TYPE_NAMES[g->favourite];
    for (int i = 0; i < g->arrays.count; i++)
        if (g->arrays.items[i].storage == VARIABLE_ROWS)
            return;
    for (int d = 0; d < g->dimensions; d++) {
        struct term counter = g->counters.items[d];
        declared = TEXT(g, "%s, %s %s", declared, TYPE_NAMES[counter.type], counter.text);
        passed = TEXT(g, "%s, %s", passed, counter.text);
    }
    line(g, "static %s help%d(%s, %s *given) {", type, number, declared, type);
    declare_holders(g);
    write_helper_body(g);
    line(g, "}");
    g->helper = TEXT(g, "help%d(%s, ", number, passed);
}

/* The counter stays in [0, size + MARGIN). */
static void write_header(struct generator *g, int d)
{
    struct term counter = g->counters.items[d];
    const char *type = TYPE_NAMES[counter.type], *i = counter.text, *size = SIZES[d];
    const char *step = any_word(g, "1 1 1 1 1 1 2 3 step");
    int low = below(g, 3);
    switch (below(g, 8)) {
    case 0:
        line(g, "for (%s %s = %s + 3; %s > %d; %s -= %s) {", type, i, size, i, 3 + low, i, step);
        break;
    case 1:
        line(g, "for (%s %s = %s + 2; 3 <= %s; %s = %s - %s) {", type, i, size, i, i, i, step);
        break;
    case 2:
        line(g, "for (%s %s = %d; %s <= %s; %s += %s) {", type, i, low, i, size, i, step);
        break;
    case 3:
        line(g, "for (%s %s = %d; %s < %s; %s += %s) {", type, i, low, i, size, i, step);
        break;
    default:
        line(g, "for (%s %s = 0; %s < %s; %s++) {", type, i, i, size, i);
    }
}

static void write_nest(struct generator *g, const struct loop *loop, const char *directive)
{
    line(g, "#pragma omp %s%s", directive, loop->clauses);
    for (int d = 0; d < g->dimensions; d++)
        write_header(g, d);
    if (loop->has_last) {
        line(g, "spare = %s;", term_for(g, g->favourite, 1).text);
        PUSH(&g->arena, g->locals, whole_range("spare", g->favourite));
    }
    write_body(g);
    if (loop->has_last)
        line(g, "last = %s;", term_for(g, g->favourite, 1).text);
    for (int d = 0; d < g->dimensions; d++)
        line(g, "}");
}

static const char *clauses_for(struct generator *g, const struct loop *loop)
{
    const char *clauses = g->dimensions > 1 ? TEXT(g, " collapse(%d)", g->dimensions) : "";
    /* gcc 12 runs no iteration of an `unsigned` that counts down under a dynamic schedule. */
    if (one_in(g, 3) && (g->dimensions > 1 || g->counters.items[0].type != U32))
        clauses = TEXT(g, "%s schedule(%s)", clauses,
                       any_word(g, "static static,33 dynamic dynamic,3 guided"));
    for (int i = 0; i < g->sums.count; i++) {
        struct sum sum = g->sums.items[i];
        if (loop->form != TARGET && !is_one_of(sum.symbol, "&& ||") && one_in(g, 6)) {
            g->sums.items[i].guard =
                is_one_of(sum.symbol, "min max") ? "critical" : any_word(g, "atomic critical");
            continue;
        }
        clauses = TEXT(g, "%s reduction(%s: %s)", clauses, sum.symbol, sum.name);
        if (loop->form == TARGET)
            clauses = TEXT(g, "%s map(tofrom: %s)", clauses, sum.name);
    }
    if (loop->has_last)
        clauses = TEXT(g, "%s private(spare) lastprivate(last)%s", clauses,
                       loop->form == TARGET ? " map(tofrom: last)" : "");
    return loop->form == COMBINED && one_in(g, 3) ? TEXT(g, "%s firstprivate(u)", clauses)
                                                  : clauses;
}

/* An orphaned loop's results must be shared, so they are static there. */
static void declare_results(struct generator *g, const struct loop *loop, const char *storage)
{
    for (int i = 0; i < g->sums.count; i++)
        line(g, "%s%s %s;", storage, TYPE_NAMES[g->sums.items[i].type], g->sums.items[i].name);
    if (loop->has_last)
        line(g, "%s%s spare, last;", storage, TYPE_NAMES[g->favourite]);
}

static void write_region(struct generator *g, const struct loop *loop)
{
    if (loop->form == COMBINED || loop->form == TARGET) {
        write_nest(g, loop,
                   loop->form == TARGET ? "target teams distribute parallel for" : "parallel for");
        return;
    }
    line(g, "#pragma omp parallel");
    line(g, "{");
    if (loop->form == GENERAL_REGION)
        line(g, "touch();");
    if (loop->form == ORPHANED)
        line(g, "orphan%d(%s);", loop->number, parameters(g, false));
    else
        write_nest(g, loop, one_in(g, 2) ? "for" : "for nowait");
    line(g, "}");
}

/* A lastprivate value is unspecified after no iteration, which small sizes may mean. */
static void write_function(struct generator *g, const struct loop *loop)
{
    if (loop->form == ORPHANED) {
        declare_results(g, loop, "static ");
        line(g, "static void orphan%d(%s) {", loop->number, parameters(g, true));
        declare_holders(g);
        write_nest(g, loop, "for");
        line(g, "}");
    }
    line(g, "static void loop%d(%s) {", loop->number, parameters(g, true));
    declare_holders(g);
    if (loop->form != ORPHANED)
        declare_results(g, loop, "");
    for (int i = 0; i < g->sums.count; i++)
        line(g, "%s = %d;", g->sums.items[i].name,
             is_one_of(g->sums.items[i].symbol, "&& ||") ? below(g, 2) : 3 + below(g, 60));
    write_region(g, loop);
    for (int i = 0; i < g->sums.count; i++)
        line(g, "SHOW(%s);", g->sums.items[i].name);
    if (loop->has_last)
        line(g, "if (n > 2 && m > 2 && p > 2) SHOW(last);");
    line(g, "}");
}

static void write_arrays(struct generator *g)
{
    for (int i = 0; i < g->arrays.count; i++) {
        const struct array *array = &g->arrays.items[i];
        const char *name = array->name, *type = element_type(g, array);
        line(g, "int %s_columns = %s;", name, columns_of(g, array));
        const char *bytes =
            TEXT(g, "sizeof(%s) * (%s) * %s_columns", type, rows_of(g, array), name);
        if (array->storage == GLOBAL)
            line(g, "adopt(\"%s\", %s, %s);", type, name, bytes);
        else
            line(g, "void *%s = provide(\"%s\", %s, sizeof(%s));", name, type, bytes, type);
        if (array->storage == ROW_POINTERS)
            line(g, "%s_table = rows_in(%s, %s, sizeof(%s) * %s_columns);", name, name,
                 rows_of(g, array), type, name);
    }
}

/* Overlapping arrays may make iterations depend on each other. On one thread that is no race, and
 * the result is that of running them in order. A target region keeps its own number of threads. */
static void write_calls(struct generator *g, const struct loop *loop)
{
    static const int LARGEST[][3] = {{105, 40, 4}, {24, 70, 4}, {9, 12, 36}};
    const int *largest = LARGEST[g->dimensions - 1];
    line(g, "static void call%d(int n, int m, int p, int step, int overlap) {", loop->number);
    line(g, "%s u = %d;", TYPE_NAMES[g->scalars.items[0].type], 1 + below(g, 9));
    line(g, "begin(%d, overlap);", loop->number);
    write_arrays(g);
    line(g, "loop%d(%s);", loop->number, parameters(g, false));
    line(g, "end();");
    line(g, "}");
    line(g, "static void try%d(void) {", loop->number);
    for (int call = 0; call < CALLS; call++) {
        int sizes[3];
        for (int d = 0; d < 3; d++)
            sizes[d] = call == 0 ? below(g, 4)
                                 : largest[d] - below(g, call % 2 ? largest[d] / 3 : largest[d]);
        int step = 1 + below(g, 3),
            overlap = call >= CALLS - 2 && loop->form != TARGET ? 1 + below(g, 1000) : 0;
        line(g, "call%d(%d, %d, %d, %d, %d);", loop->number, sizes[0], sizes[1], sizes[2], step,
             overlap);
    }
    line(g, "}");
}

static void start_loop(struct generator *g, int number)
{
    static const enum type FAVOURITES[] = {F32, F32, F64, F64, I32, U32, I64, U8, I16};
    g->arrays.count = g->sums.count = g->scalars.count = g->locals.count = g->counters.count = 0;
    g->favourite = FAVOURITES[below(g, COUNT(FAVOURITES))];
    g->single_width = one_in(g, 2);
    g->dimensions = one_in(g, 3) ? 2 + one_in(g, 4) : 1;
    for (int d = 0; d < g->dimensions; d++)
        PUSH(&g->arena, g->counters,
             {TEXT(g, "i%d", d), one_in(g, 2) ? I32 : (enum type)(I32 + below(g, 4)), SIDE});
    PUSH(&g->arena, g->scalars, {"u", any_type(g), 10});
    PUSH(&g->arena, g->scalars, {"n", I32, SIDE});
    choose_arrays(g, number);
    choose_sums(g);
}

/* Only the first loop may be orphaned, since its results take their names at file scope. */
void write_loop(struct generator *g, int number)
{
    start_loop(g, number);
    struct loop loop = {.number = number, .form = one_in(g, 2) ? COMBINED : (enum form)below(g, 5)};
    if (loop.form == ORPHANED && number)
        loop.form = COMBINED;
    else if (!number && one_in(g, 5))
        loop.form = ORPHANED;
    loop.has_last = one_in(g, 4);
    loop.clauses = clauses_for(g, &loop);
    line(g, "%s", "");
    for (int i = 0; i < g->arrays.count; i++)
        if (g->arrays.items[i].storage == ROW_POINTERS)
            line(g, "static void *%s_table;", g->arrays.items[i].name);
        else if (g->arrays.items[i].storage == GLOBAL)
            line(g, "static %s %s[%d][%d];", TYPE_NAMES[g->arrays.items[i].type],
                 g->arrays.items[i].name, SIDE, SIDE);
    g->helper = NULL;
    if (loop.form != TARGET && one_in(g, 3))
        write_helper(g, number);
    write_function(g, &loop);
    write_calls(g, &loop);
}
