/* The sorter of cc's command line, and its @files. */
#include "compiler/driver/options.h"
#include "compiler/driver/response.h"
#include "unit/support/mutate.h"
#include "unit/support/scratch.h"
#include "unit/support/test.h"

static struct arena arena;
static struct options options;
static struct yoke_status status;

/* Each space ends a word, so two in a row make an empty one. */
static bool parses(const char *line)
{
    arena_free(&arena);
    LIST(char *) words = {0};
    for (char *rest = arena_format(&arena, "%s", line), *word; (word = strsep(&rest, " "));)
        PUSH(&arena, words, word);
    return options_parse(&options, &arena, words.count, words.items, &status);
}

static const struct options *after(const char *line)
{
    assert_true(parses(line));
    return &options;
}

static const char *command_for(unsigned roles)
{
    struct command command = host_compiler(&options, roles);
    const char *line = "";
    for (int i = 0; i < command.words.count; i++)
        line = arena_format(&arena, "%s%s%s", line, i ? " " : "", command.words.items[i]);
    return line;
}

static const char *words_for(unsigned roles)
{
    unsetenv("YOKE_CC");
    return command_for(roles) + strlen("cc -fopenmp -ffp-contract=off");
}

TEST(each_flag_goes_to_its_step_with_its_value)
{
    after("-O2 -I inc -DN=3 -include pre.c -Wall a.c -march=native -MD -MF a.d -std=c11 b.o -g "
          "-Wl,-z,now -undef -u start -l m -Wp,-MD,x.d -o out.c -Wa,-q --param k=1 -pedantic");
    assert_string_equal(words_for(ROLE(SOURCE)), " a.c");
    assert_string_equal(words_for(ROLE(INPUT)), " b.o");
    assert_string_equal(words_for(ROLE(OUTPUT)), " -o out.c");
    assert_string_equal(words_for(ROLE(DEPENDENCIES)), " -MD -MF a.d -Wp,-MD,x.d");
    assert_string_equal(words_for(ROLE(PREPROCESSOR)), " -I inc -DN=3 -include pre.c -undef");
    assert_string_equal(words_for(ROLE(DIAGNOSTICS)), " -Wall -pedantic");
    assert_string_equal(words_for(ROLE(LINKER)), " -Wl,-z,now -u start -l m");
    assert_string_equal(words_for(ROLE(MACHINE)), " -march=native -g -Wa,-q");
    assert_string_equal(words_for(ROLE(CODE)), " -O2 -std=c11 --param k=1");
}

TEST(the_mode_is_what_cc_would_do)
{
    assert_int_equal(after("a.c b.o")->mode, MODE_LINK);
    assert_int_equal(after("-lwhole")->mode, MODE_LINK);
    assert_int_equal(after("-shared -Wl,--whole-archive,a.a")->mode, MODE_LINK);
    assert_int_equal(after("-MMD -c a.c")->mode, MODE_COMPILE);
    assert_int_equal(after("-Xlinker -E a.c")->mode, MODE_LINK);
    const char *const others[] = {"-c -E a.c",
                                  "-S a.c",
                                  "-MM a.c",
                                  "-fsyntax-only a.c",
                                  "-v",
                                  "-c",
                                  "--version a.c",
                                  "-print-search-dirs a.c",
                                  "-o a.c",
                                  "a.h -o a.h.gch",
                                  "-x c-header a.c",
                                  "--preprocess a.c"};
    for (int i = 0; i < COUNT(others); i++)
        assert_int_equal(after(others[i])->mode, MODE_OTHER);
}

TEST(the_last_output_and_the_last_flag_win)
{
    assert_null(after("a.c")->output);
    assert_string_equal(after("-o first a.c -osecond")->output, "second");
    assert_string_equal(options_find(after("-std=c99 -std=c11 -D -std=c17"), "-std="), "-std=c11");
}

TEST(a_language_holds_until_the_next)
{
    after("a.txt -x c b.txt - @flags -xc++ c.c -x none d.c e.C f.i");
    assert_string_equal(words_for(ROLE(SOURCE)), " b.txt d.c f.i");
    assert_string_equal(words_for(ROLE(INPUT)), " a.txt - @flags c.c e.C");
}

TEST(own_flags_are_kept_from_cc)
{
    after("-fyoke-explain a.c -fyoke-emit=a=b -fyoke-isa=sse2,wide");
    assert_string_equal(words_for(EVERY_ROLE), " a.c");
    assert_true(options.explain && options.isas_named);
    assert_string_equal(options.emit_folder, "a=b");
    for (int isa = 0; isa < YOKE_ISA_COUNT; isa++)
        assert_int_equal(options.isas[isa], isa == YOKE_ISA_SSE2 || isa == YOKE_ISA_WIDE);
}

TEST(a_bad_own_flag_is_named_with_the_way_out)
{
    assert_false(parses("-fyoke-emit="));
    assert_string_equal(status.message,
                        "'-fyoke-emit=' is not a flag; yoke's own are "
                        "-fyoke-exact, -fyoke-explain, -fyoke-emit=DIR, "
                        "-fyoke-isa=LIST, -fyoke-pack=none and -fyoke-watch=all or none");
    assert_false(parses("-fyoke-isa=avx2,mmx"));
    assert_string_equal(
        status.message,
        "-fyoke-isa cannot name 'mmx'; use scalar, sse2, avx2, avx512, neon or wide");
}

TEST(the_host_compiler_may_be_several_words)
{
    after("-ffp-contract=fast a.c");
    setenv("YOKE_CC", " ccache  clang", true);
    assert_string_equal(command_for(ROLE(MACHINE)),
                        "ccache clang -fopenmp -ffp-contract=off -ffp-contract=fast");
    setenv("YOKE_CC", "", true);
    assert_string_equal(command_for(0), "cc -fopenmp -ffp-contract=off");
}

TEST(any_line_reaches_cc_whole_and_in_order)
{
    static const char *const PIECES[] = {" ",   "-",          " -o ",         " -x ", " -x",
                                         " -I", " -Xlinker ", ".c",           "@",    "=",
                                         ",",   " -fyoke-",   " -fyoke-isa=", NULL};
    for (long seed = 0; seed < rounds(10000); seed++) {
        char *line = mutated(&(uint64_t){seed}, "-O2 -x c a.c -I inc -o out -lm -MF a.d", PIECES);
        bool parsed = parses(line);
        if (!strstr(line, "-fyoke-"))
            assert_for_seed(seed, parsed && same_text(words_for(EVERY_ROLE) + 1, line));
        else
            assert_for_seed(seed, parsed || strstr(status.message, "-fyoke-"));
        free(line);
    }
}

TEST(long_spellings_mean_the_short_ones)
{
    assert_int_equal(after("--compile a.c --output=a.o --include pre.c --output-pch=x")->mode,
                     MODE_COMPILE);
    assert_string_equal(options.output, "a.o");
    assert_string_equal(words_for(EVERY_ROLE), " -c a.c -o a.o -include pre.c --output-pch=x");
}

TEST(clangs_precompiled_header_is_for_the_preprocessor)
{
    after("-Xclang -include-pch -Xclang a.pch -Xclang -fno-pch-timestamp a.c");
    assert_string_equal(words_for(ROLE(PREPROCESSOR)), " -Xclang -include-pch -Xclang a.pch");
}

/* Each word, in brackets. */
static const char *listed(word_list words)
{
    const char *text = "";
    for (int i = 0; i < words.count; i++)
        text = arena_format(&arena, "%s[%s]", text, words.items[i]);
    return text;
}

TEST(a_response_file_is_quoted_as_for_gcc)
{
    static const char *const CASES[][2] = {{"", ""},
                                           {" \r\n\t", ""},
                                           {" a\tb\r\nc\n", "[a][b][c]"},
                                           {"'a b' \"c'd\" e\\ f", "[a b][c'd][e f]"},
                                           {"a'b c'\"d\"e", "[ab cde]"},
                                           {"'a\\'b' \\\\", "[a'b][\\]"},
                                           {"'' a", "[][a]"},
                                           {"\"a b", "[a b]"},
                                           {"a\\", "[a]"},
                                           {"#a $b", "[#a][$b]"}};
    for (int i = 0; i < COUNT(CASES); i++)
        assert_string_equal(listed(response_split(&arena, CASES[i][0])), CASES[i][1]);
}

TEST(response_files_nest_and_hold_any_argument)
{
    scratch_write("outer", "-c @folder/inner -o");
    scratch_write("folder/inner", "-fyoke-explain @empty 'a b.c'");
    scratch_write("empty", "");
    assert_int_equal(after("@outer a.o @absent @folder")->mode, MODE_COMPILE);
    assert_true(options.explain);
    assert_string_equal(options.output, "a.o");
    assert_string_equal(words_for(ROLE(SOURCE)), " a b.c");
    assert_string_equal(words_for(ROLE(INPUT)), " @absent @folder");
}

TEST(a_response_file_that_names_itself_meets_the_limit)
{
    scratch_write("self", "@self @self");
    assert_false(parses("@self"));
    assert_string_equal(status.message,
                        "'@self' is past the limit of 2000 @files; does one name itself?");
}

TEST(any_response_file_splits_into_words_that_survive_quoting)
{
    static const char *const PIECES[] = {" ", "\n", "'", "\"", "\\", "''", "\\\\", "@", NULL};
    for (long seed = 0; seed < rounds(10000); seed++) {
        arena_free(&arena);
        char *text =
            mutated(&(uint64_t){seed}, "-c 'a b.c' -DS=\\\"x\\\" \"-I c\"\n-o a.o", PIECES);
        word_list words = response_split(&arena, text);
        word_list again = response_split(
            &arena, response_join(&arena, (const char *const *)words.items, words.count));
        assert_for_seed(seed,
                        again.count == words.count && same_text(listed(again), listed(words)));
        free(text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_flag_goes_to_its_step_with_its_value),
        cmocka_unit_test(the_mode_is_what_cc_would_do),
        cmocka_unit_test(the_last_output_and_the_last_flag_win),
        cmocka_unit_test(a_language_holds_until_the_next),
        cmocka_unit_test(own_flags_are_kept_from_cc),
        cmocka_unit_test(a_bad_own_flag_is_named_with_the_way_out),
        cmocka_unit_test(the_host_compiler_may_be_several_words),
        cmocka_unit_test(any_line_reaches_cc_whole_and_in_order),
        cmocka_unit_test(long_spellings_mean_the_short_ones),
        cmocka_unit_test(clangs_precompiled_header_is_for_the_preprocessor),
        cmocka_unit_test(a_response_file_is_quoted_as_for_gcc),
        SCRATCH_TEST(response_files_nest_and_hold_any_argument),
        SCRATCH_TEST(a_response_file_that_names_itself_meets_the_limit),
        cmocka_unit_test(any_response_file_splits_into_words_that_survive_quoting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
