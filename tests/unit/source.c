/* The reader of preprocessed text. */
#include "compiler/front/source.h"
#include "unit/support/mutate.h"
#include "unit/support/test.h"

static struct arena arena;
static struct source source;

static const char PROGRAM[] = "# 0 \"heat.c\"\n"
                              "# 1 \"/usr/include/math.h\" 1 3 4\n"
                              "#pragma omp declare simd\n"
                              "static int twice(int x) {\n"
                              "#pragma omp simd\n"
                              "  { return '}' + x; } }\n"
                              "# 40 \"heat.c\" 2\n"
                              "void f(void) {\n"
                              "  #  pragma  omp parallel for\r\n"
                              "  for (;;) puts(\"#pragma omp for\");\n"
                              "}";

static void read_text(const char *text)
{
    arena_free(&arena);
    source_read(&source, &arena, text, strlen(text));
}

static size_t offset_of(const char *part)
{
    return (size_t)(strstr(source.text, part) - source.text);
}

TEST(markers_give_each_line_its_file_and_number)
{
    read_text(PROGRAM);
    assert_string_equal(source_spot(&source, offset_of("twice")).marker,
                        "# 2 \"/usr/include/math.h\"");
    assert_string_equal(source_spot(&source, offset_of("puts")).marker, "# 42 \"heat.c\"");
    assert_int_equal(source_line_at(&source, source.length)->number, 43);
    assert_true(source_line_at(&source, offset_of("twice"))->system);
    assert_false(source_line_at(&source, offset_of("puts"))->system);
}

TEST(a_3_in_a_file_name_marks_no_system_header)
{
    read_text("# 3 \"3mm 3.c\" 2\nint x;\n");
    assert_false(source_line_at(&source, offset_of("int"))->system);
}

TEST(file_names_lose_their_escapes)
{
    read_text("# 1 \"a \\\"b\\\"\\\\caf\\303\\251\\n.c\"\nint x;\n");
    assert_string_equal(source_file_name(&source, offset_of("int")), "a \"b\"\\café\n.c");
}

TEST(loops_in_system_headers_and_pragmas_in_strings_are_no_directives)
{
    read_text(PROGRAM);
    assert_int_equal(source.directives.count, 2);
    const struct directive *loop = &source.directives.items[1];
    assert_string_equal(loop->name, "parallel for");
    assert_int_equal(loop->start, offset_of("  #  pragma"));
    assert_int_equal(source_skip_blanks(&source, loop->end), offset_of("for (;;)"));
    assert_int_equal(source_directive_from(&source, loop->start), 1);
    assert_int_equal(source_directive_from(&source, loop->start + 1), 2);
}

TEST(pragmas_are_blanked_unless_they_change_a_layout)
{
    read_text("#pragma omp for\n#pragma pack(1)\n#pragma GCC ivdep\nx\n");
    assert_string_equal(source.plain, "               \n#pragma pack(1)\n                 \nx\n");
}

static const char *plain_header(const char *text)
{
    static char marked[256];
    int start = sprintf(marked, "# 1 \"h\" 3\n");
    snprintf(marked + start, sizeof marked - (size_t)start, "%s", text);
    read_text(marked);
    return source.plain + start;
}

TEST(only_the_function_bodies_of_system_headers_are_blanked)
{
    assert_string_equal(plain_header("int f() {\n{ '}'; } } int x;"),
                        "int f() {\n         } int x;");
    const char *const kept[] = {"struct __attribute__((packed)) { int x; } s;",
                                "int *p = (int[]){1};", "enum { A };",
                                "\n# 1 \"user.c\"\nint f() { x; }"};
    for (int i = 0; i < COUNT(kept); i++)
        assert_string_equal(plain_header(kept[i]), kept[i]);
}

TEST(a_name_that_ends_in_a_keyword_is_no_tag)
{
    assert_string_equal(plain_header("int construct() { x; }"), "int construct() {    }");
    assert_string_equal(plain_header("int set_union() { x; }"), "int set_union() {    }");
}

TEST(a_step_takes_a_whole_literal)
{
    read_text("\"a\\\"b\" '\\'' 0xab'cd'ef; L'1'");
    assert_int_equal(source_step(&source, 0), offset_of(" '"));
    assert_int_equal(source_step(&source, offset_of("'")), offset_of(" 0x"));
    assert_int_equal(source_step(&source, offset_of("0x")), offset_of(";"));
    assert_int_equal(source_step(&source, offset_of("'1'")), source.length);
}

static void assert_offsets_are_kept(long seed)
{
    for (size_t at = 0; at < source.length; at++) {
        assert_for_seed(seed, source.plain[at] == source.text[at] || source.plain[at] == ' ');
        size_t next = source_step(&source, at);
        assert_for_seed(seed, at < next && next <= source.length);
    }
    for (int i = 0; i < source.lines.count; i++) {
        size_t offset = source.lines.items[i].offset;
        assert_for_seed(seed, offset == 0 || source.text[offset - 1] == '\n');
        assert_for_seed(seed, source_line_at(&source, offset) == &source.lines.items[i]);
        assert_for_seed(seed, strlen(source_file_name(&source, offset)) <= source.length);
    }
    for (int i = 0; i < source.directives.count; i++)
        assert_for_seed(seed,
                        source_directive_from(&source, source.directives.items[i].start) == i);
}

TEST(any_text_is_read_with_every_offset_kept)
{
    static const char *const PIECES[] = {"\n",
                                         "#",
                                         "\"",
                                         "'",
                                         "\\",
                                         "\\777",
                                         "{",
                                         "}",
                                         "(",
                                         ")",
                                         "\n# 2147483646 \"",
                                         "\n# 99999999999999999999 \"x\"",
                                         "\n#pragma omp ",
                                         " 3",
                                         "struct",
                                         NULL};
    for (long seed = 0; seed < rounds(10000); seed++) {
        char *text = mutated(&(uint64_t){seed}, PROGRAM, PIECES);
        read_text(text);
        assert_offsets_are_kept(seed);
        free(text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(markers_give_each_line_its_file_and_number),
        cmocka_unit_test(a_3_in_a_file_name_marks_no_system_header),
        cmocka_unit_test(file_names_lose_their_escapes),
        cmocka_unit_test(loops_in_system_headers_and_pragmas_in_strings_are_no_directives),
        cmocka_unit_test(pragmas_are_blanked_unless_they_change_a_layout),
        cmocka_unit_test(only_the_function_bodies_of_system_headers_are_blanked),
        cmocka_unit_test(a_name_that_ends_in_a_keyword_is_no_tag),
        cmocka_unit_test(a_step_takes_a_whole_literal),
        cmocka_unit_test(any_text_is_read_with_every_offset_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
