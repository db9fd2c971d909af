/* `generate SEED` prints a random program. */
#include "generate.h"

#include <stdio.h>
#include <stdlib.h>

enum { LOOPS = 3 };

const char *const TYPE_NAMES[TYPE_COUNT] = {"int8_t",   "uint8_t", "int16_t", "uint16_t", "int",
                                            "unsigned", "long",    "size_t",  "float",    "double"};

int below(struct generator *g, int bound)
{
    return bound > 1 ? (int)(next_random(&g->random) % (uint64_t)bound) : 0;
}

bool one_in(struct generator *g, int count)
{
    return below(g, count) == 0;
}

const char *any_word(struct generator *g, const char *words)
{
    int count = 1;
    for (const char *at = words; *at; at++)
        count += *at == ' ';
    for (int skipped = below(g, count); skipped; skipped--)
        words += strcspn(words, " ") + 1;
    return arena_copy(&g->arena, words, strcspn(words, " "));
}

enum type any_type(struct generator *g)
{
    return g->single_width || one_in(g, 2) ? g->favourite : (enum type)below(g, TYPE_COUNT);
}

void line(struct generator *g, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vformat(&g->arena, format, arguments);
    va_end(arguments);
    g->indent -= *text == '}';
    printf("%*s%s\n", *text == '#' ? 0 : 4 * g->indent, "", text);
    g->indent += ends_with(text, "{");
}

static void write_loops(struct generator *g)
{
    for (int i = 0; i < LOOPS; i++)
        write_loop(g, i);
    line(g, "\nint main(void) {");
    for (int i = 0; i < LOOPS; i++)
        line(g, "try%d();", i);
    line(g, "return 0;");
    line(g, "}");
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: generate SEED\n", stderr);
        return 2;
    }
    struct generator g = {.random = strtoull(argv[1], NULL, 10)};
    line(&g, "#include \"support.h\"");
    (one_in(&g, 2) ? write_steps : write_loops)(&g);
    arena_free(&g.arena);
    return 0;
}
