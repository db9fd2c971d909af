/* The parser of `#pragma yoke stream` and `#pragma yoke stage` lines. */
#include "compiler/front/stream/pragma.h"
#include "unit/support/mutate.h"
#include "unit/support/test.h"

static struct arena arena;

static struct stream_pragma parsed(const char *text)
{
    struct stream_pragma pragma;
    assert_null(stream_pragma_parse(&arena, text, &pragma));
    return pragma;
}

static void expect_problem(const char *text, const char *part)
{
    const char *problem = stream_pragma_parse(&arena, text, &(struct stream_pragma){0});
    if (!problem || !strstr(problem, part))
        fail_msg("'%s' gave '%s'", text, problem ? problem : "no problem");
}

TEST(lists_hold_variables_and_sections)
{
    struct stream_pragma pragma =
        parsed(" stage replicate,in ( a , p [ big ? 1 : 2 : f(x, y[0]) ])in(q[:n]) \r");
    assert_true(pragma.is_stage && pragma.replicates);
    assert_int_equal(pragma.in.count, 3);
    assert_null(pragma.in.items[0].count);
    assert_string_equal(pragma.in.items[1].name, "p");
    assert_string_equal(pragma.in.items[1].first, "big ? 1 : 2");
    assert_string_equal(pragma.in.items[1].count, "f(x, y[0])");
    assert_string_equal(pragma.in.items[2].first, "0");
}

TEST(memory_is_read_as_people_write_it)
{
    static const char *const SAME[] = {"2G", "2g", "2 GB", "2GiB", "2gb"};
    for (int i = 0; i < COUNT(SAME); i++)
        assert_string_equal(
            parsed(arena_format(&arena, "stage replicate needs(memory:%s)", SAME[i])).memory,
            "2 * 1073741824.0");
    struct stream_pragma pragma =
        parsed("stage replicate needs(GPU, cores: n + 1, memory: 2 * size)");
    assert_true(pragma.needs_gpu);
    assert_string_equal(pragma.cores, "n + 1");
    assert_string_equal(pragma.memory, "2 * size");
}

TEST(each_mistake_is_named)
{
    expect_problem("stream in(a)", "a stream has no clause 'in'");
    expect_problem("stage in(a", "never closed");
    expect_problem("stage in()", "'in' needs something");
    expect_problem("stage in(a,)", "'' is neither");
    expect_problem("stage in(s.x)", "'s.x' is neither");
    expect_problem("stage in(p[3])", "'p[3]' is neither");
    expect_problem("stage in(p[0:])", "'p[0:]' is neither");
    expect_problem("stage in(a) in(a)", "'a' is listed twice");
    expect_problem("stage replicate(2)", "takes no parentheses");
    expect_problem("stage replicate needs(gpus)", "'gpus' is not a need");
    expect_problem("stage replicate cost(1) cost(2)", "given twice");
    expect_problem("stage needs(gpu)", "'replicate'");
    expect_problem("stage name(a b)", "one word");
    expect_problem("stage ;", "expected a clause");
}

TEST(any_text_is_parsed_or_refused)
{
    static const char *const PIECES[] = {"(", ")",  "[", "]",   ":",      "?",
                                         ",", "\"", "'", "in(", "needs(", NULL};
    int accepted = 0;
    for (long seed = 0; seed < rounds(5000); seed++) {
        uint64_t random = (uint64_t)seed;
        char *text = mutated(
            &random, "stage replicate in(a, p[0:n]) out(r) cost(s.n) needs(gpu, memory: 2G)",
            PIECES);
        struct stream_pragma pragma;
        if (!stream_pragma_parse(&arena, text, &pragma)) {
            accepted++;
            for (int i = 0; i < pragma.in.count; i++)
                assert_for_seed(seed, *pragma.in.items[i].name &&
                                          !pragma.in.items[i].first == !pragma.in.items[i].count);
        }
        free(text);
        arena_free(&arena);
    }
    assert_true(accepted > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_hold_variables_and_sections),
        cmocka_unit_test(memory_is_read_as_people_write_it),
        cmocka_unit_test(each_mistake_is_named),
        cmocka_unit_test(any_text_is_parsed_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
