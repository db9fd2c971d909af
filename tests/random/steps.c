/* A random time-step program: a few loops on the same arrays, with the host's accesses between.
 * All its arithmetic is unsigned, and any two arrays that a loop gets are different ones. */
#include "generate.h"

enum { KERNELS = 3, ARRAYS = 3, SLACK = 16 };

/* Of `from`, at an element's index. */
static const char *any_read(struct generator *g, const char *at)
{
    switch (below(g, 9)) {
    case 0:
        return TEXT(g, "from[%s + %d]", at, below(g, SLACK));
    case 1:
        return TEXT(g, "from[CELLS - 1 - (%s)]", at);
    case 2:
        return TEXT(g, "(%s > 0 ? from[%s - 1] : u)", at, at);
    case 3:
        return TEXT(g, "from[near[%s]]", at);
    case 4:
        return one_in(g, 2) ? TEXT(g, "from[shuffled[near[%s]]]", at) : "from[u % CELLS]";
    case 5:
        return TEXT(g, "to[%s]", at);
    default:
        return TEXT(g, "from[%s]", at);
    }
}

static const char *any_value(struct generator *g, const char *at)
{
    const char *first = any_read(g, at);
    return TEXT(g, "%s * %dU + (%s ^ u)", first, 3 + 2 * below(g, 40), any_read(g, at));
}

static void open_loop(struct generator *g, const char *clauses, const char *header)
{
    const char *schedule =
        one_in(g, 4) ? TEXT(g, " schedule(%s)", any_word(g, "static,40 dynamic,7 guided")) : "";
    line(g, "#pragma omp parallel for reduction(+ : sum)%s%s", clauses, schedule);
    line(g, "for (%s) {", header);
}

static void write_flat(struct generator *g)
{
    const char *header = TEXT(g, "int i = %d; i < %s; i += %s", below(g, 3),
                              any_word(g, "CELLS CELLS count"), any_word(g, "1 1 1 2 5"));
    if (one_in(g, 8)) {
        line(g, "#pragma omp simd reduction(+ : sum)");
        line(g, "for (%s) {", header);
    } else {
        open_loop(g, "", header);
    }
    if (one_in(g, 5))
        line(g, "if (%s %% 3)", one_in(g, 2) ? "from[i]" : "i");
    line(g, "%s %s;", one_in(g, 6) ? "sum +=" : "to[i] =", any_value(g, "i"));
    line(g, "}");
}

static void write_grid(struct generator *g)
{
    bool by_columns = one_in(g, 4);
    const char *rows = "int y = 1; y < HIGH - 1; y++",
               *columns = TEXT(g, "int x = 1; x < %s; x++", any_word(g, "WIDE WIDE-1 WIDE-1 4"));
    open_loop(g, one_in(g, 3) ? " collapse(2)" : "", by_columns ? columns : rows);
    line(g, "for (%s) {", by_columns ? rows : columns);
    line(g, "int at = y * WIDE + x;");
    line(g, "to[at] = from[at - WIDE] + from[%s] + %s;",
         one_in(g, 4) ? "x * HIGH + y" : "at + WIDE",
         one_in(g, 2) ? any_value(g, "at") : "from[at - 1] * 3U");
    line(g, "}");
    line(g, "}");
}

static void write_sparse(struct generator *g)
{
    open_loop(g, "", "int i = 0; i < CELLS / 4; i++");
    line(g, "unsigned row = u;");
    line(g, "for (long k = starts[i]; k < starts[i + 1]; k++)");
    line(g, "    row = row * 5 + from[%s];", any_word(g, "k near[k] near[k] shuffled[k]"));
    line(g, "to[%s] = row;", any_word(g, "i i 4*i"));
    line(g, "}");
}

static void write_scattered(struct generator *g)
{
    int kind = 1 + below(g, 4);
    open_loop(g, "", "int i = 0; i < count; i++");
    if (kind == 1) {
        line(g, "#pragma omp atomic");
        line(g, "to[near[i] / 3] %s= from[i];", any_word(g, "+ - ^"));
    } else if (kind == 2) {
        line(g, "to[shuffled[i]] += from[i] + u;");
    } else {
        const char *name = kind == 3 ? "own" : "local";
        line(g, "unsigned local[80];");
        line(g, "for (int k = 0; k < 80; k++)");
        line(g, "    %s[k] = from[i] + k * u;", name);
        line(g, "to[i] = %s[from[i + 1] %% 80];", name);
    }
    line(g, "}");
}

static void write_histogram(struct generator *g)
{
    open_loop(g, " reduction(+ : to[:32])", "int i = 0; i < count; i++");
    line(g, "to[from[i] %% 32] += i;");
    line(g, "}");
}

static void write_kernel(struct generator *g, int number)
{
    static void (*const KINDS[])(struct generator *g) = {
        write_flat, write_flat,   write_flat,   write_flat,      write_grid,      write_grid,
        write_grid, write_sparse, write_sparse, write_scattered, write_scattered, write_histogram};
    line(g, "static unsigned kernel%d(cell *to, const cell *from, int count, unsigned u) {",
         number);
    line(g, "unsigned sum = 0;");
    KINDS[number ? below(g, COUNT(KINDS)) : below(g, 7)](g);
    line(g, "return sum;");
    line(g, "}");
}

static const char *any_place(struct generator *g)
{
    return one_in(g, 4) ? TEXT(g, "(seen + %d) %% CELLS", below(g, 999))
                        : TEXT(g, "(step * %d + %d) %% CELLS", below(g, 300), below(g, 3000));
}

static void write_launch(struct generator *g, const char *to, const char *from)
{
    const char *callee =
        one_in(g, 6) ? "kernels[step % 3]" : TEXT(g, "kernel%d", below(g, KERNELS));
    const char *result = one_in(g, 6)   ? TEXT(g, "v.held[%d] =", below(g, 4))
                         : one_in(g, 6) ? "tail[step] +="
                                        : "seen +=";
    const char *shift = one_in(g, 4) ? TEXT(g, " + %d", below(g, SLACK)) : "";
    line(g, "%s %s(%s%s, %s, CELLS - %s, %s);", result, callee, to, shift, from,
         any_word(g, "0 0 step 77 CELLS/2"), any_word(g, "step 7"));
}

static void write_step_statement(struct generator *g)
{
    int first = below(g, ARRAYS);
    const char *to = TEXT(g, "v.at[%d]", first),
               *from = TEXT(g, "v.at[%d]", (first + 1 + below(g, ARRAYS - 1)) % ARRAYS);
    const char *place = any_place(g);
    if (one_in(g, 5))
        line(g, "if (step %% %d == 1)", 2 + below(g, 2));
    switch (below(g, 26)) {
    case 0:
    case 1:
        line(g, "seen = seen * 3 + %s[%s];", from, place);
        break;
    case 2:
    case 3:
        line(g, "%s[%s] %s= %s[%s];", to, place, any_word(g, "+ ^"), from, any_place(g));
        break;
    case 4:
        line(g, "for (int i = step; i < CELLS; i += %s) %s[i] += %s;", any_word(g, "1 WIDE 501"),
             to, one_in(g, 2) ? "i" : TEXT(g, "%s[i]", from));
        break;
    case 5:
        line(g, "%s(%s + %s / 2, %s + step, %d * sizeof(cell));", any_word(g, "memcpy memmove"), to,
             place, from, below(g, 200));
        break;
    case 6:
        line(g, "memset(%s + %s / 2, step, %d);", to, place, below(g, 200));
        break;
    case 7:
        line(g, "near[%s] = %s;", place, any_place(g));
        break;
    case 8:
        line(g, "%s",
             one_in(g, 2) ? "touch();"
                          : TEXT(g, "seen += meddle(%s, %s * sizeof(cell));", to, place));
        break;
    case 9:
        line(g, "seen += probe(%s, %s);", to, place);
        break;
    case 10:
    case 11:
        line(g, "{ cell *swap = %s; %s = %s; %s = swap; }", to, to, from, from);
        break;
    default:
        write_launch(g, to, from);
    }
}

static void write_declarations(struct generator *g)
{
    line(g, "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>");
    line(g, "typedef %s cell;", any_word(g, "uint8_t uint16_t unsigned unsigned size_t size_t"));
    line(g, "enum { WIDE = %d, HIGH = %d, CELLS = WIDE * HIGH, ROOM = CELLS + %d };",
         20 + below(g, 90), 24 + below(g, 40), 2 * SLACK);
    const char *index = any_word(g, "int int long");
    line(g, "static %s indexes[3][ROOM];", index);
    if (one_in(g, 3))
        line(g, "static %s near[ROOM], shuffled[ROOM], starts[ROOM];", index);
    else
        line(g, "static %s *near = indexes[0], *shuffled = indexes[1], *starts = indexes[2];",
             index);
    line(g, "static unsigned own[80];");
    line(g, "#pragma omp threadprivate(own)");
    line(g, "static cell probe(cell *cells, int at) {");
    line(g, "return cells[at]++ + cells[at / 2];");
    line(g, "}");
}

void write_steps(struct generator *g)
{
    static const char *const STORAGE[] = {"calloc(ROOM, sizeof(cell))", "global", "automatic"};
    write_declarations(g);
    for (int i = 0; i < KERNELS; i++)
        write_kernel(g, i);
    line(g, "static unsigned (*const kernels[])(cell *, const cell *, int, unsigned) = {kernel0, "
            "kernel1, kernel2};");
    line(g, "int main(void) {");
    line(g, "static cell global[ROOM];");
    line(g, "%sstruct { cell *at[%d]; unsigned held[4]; } v;", one_in(g, 3) ? "static " : "",
         ARRAYS);
    line(g, "cell automatic[ROOM], *tail;");
    line(g, "unsigned seen = 0;");
    for (int i = 0; i < ARRAYS; i++)
        line(g, "v.at[%d] = %s;", i, STORAGE[one_in(g, 2 + i) ? i : 0]);
    line(g, "tail = v.at[0] + CELLS - 9;");
    line(g, "memset(v.held, 0, sizeof v.held);");

    line(g, "for (int i = 0; i < ROOM; i++) {");
    line(g, "v.at[0][i] = v.at[1][i] = i * 2654435761U >> 9, v.at[2][i] = i;");
    line(g, "near[i] = (i + i * i %% %d) %% CELLS;", 2 + below(g, 200));
    line(g, "shuffled[i] = i * 7919L %% CELLS;");
    line(g, "starts[i] = i ? starts[i - 1] + i * i %% 7 %% 5 : 0;");
    line(g, "}");
    line(g, "for (int step = 0; step < %d; step++) {", 3 + below(g, 4));
    write_launch(g, "v.at[1]", "v.at[0]");
    for (int count = 4 + below(g, 8); count; count--)
        write_step_statement(g);
    line(g, "printf(\"%%u %%u\\n\", seen, v.held[step %% 4]);");
    line(g, "}");
    line(g, "for (int a = 0; a < %d; a++) {", ARRAYS);
    line(g, "for (int i = 0; i < ROOM; i++) seen = seen * 31 + v.at[a][i];");
    line(g, "printf(\"%%u\\n\", seen);");
    line(g, "}");
    line(g, "return 0;");
    line(g, "}");
}
