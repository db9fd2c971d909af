/* The parser of `#pragma omp` lines. */
#include "compiler/front/directive.h"
#include "unit/support/mutate.h"
#include "unit/support/test.h"

static struct arena arena;

/* As "constructs|name<modifier>(value)|...". */
static const char *parsed(const char *text)
{
    struct directive directive = directive_parse(&arena, text);
    const char *shown = directive.name;
    for (int i = 0; i < directive.clauses.count; i++) {
        const struct clause *clause = &directive.clauses.items[i];
        shown = arena_format(&arena, "%s|%s<%s>(%s)", shown, clause->name, clause->modifier,
                             clause->value);
    }
    return shown;
}

TEST(combined_constructs_form_one_name)
{
    assert_string_equal(parsed(" parallel \t for\r"), "parallel for");
    assert_string_equal(parsed("target teams distribute parallel for simd nowait"),
                        "target teams distribute parallel for simd|nowait<>()");
    assert_string_equal(parsed("declare simd"), "declare|simd<>()");
    assert_string_equal(parsed("cancel for"), "cancel|for<>()");
}

TEST(clauses_are_parted_by_blanks_or_commas_or_nothing)
{
    assert_string_equal(parsed("for private ( i, j ),collapse(2)nowait"),
                        "for|private<>(i, j)|collapse<>(2)|nowait<>()");
}

TEST(only_the_first_outer_colon_ends_a_modifier)
{
    assert_string_equal(parsed("for reduction( + : s, h[0:n])"), "for|reduction<+>(s, h[0:n])");
    assert_string_equal(parsed("target map(a[0:n])"), "target|map<>(a[0:n])");
    assert_string_equal(parsed("parallel num_threads(big ? 8 : f(1))"),
                        "parallel|num_threads<>(big ? 8 : f(1))");
    assert_string_equal(parsed("parallel if(parallel: a ? b : c)"),
                        "parallel|if<parallel>(a ? b : c)");
}

TEST(punctuation_inside_a_literal_is_not_syntax)
{
    assert_string_equal(parsed("parallel if(c == ':')"), "parallel|if<>(c == ':')");
    assert_string_equal(parsed("parallel if(c != '(') reduction(+:s)"),
                        "parallel|if<>(c != '(')|reduction<+>(s)");
    assert_string_equal(parsed("parallel if(has(\"\\\"))\")) private(i)"),
                        "parallel|if<>(has(\"\\\"))\"))|private<>(i)");
    assert_string_equal(parsed("parallel if(n > 1'000) private(i)"),
                        "parallel|if<>(n > 1'000)|private<>(i)");
}

TEST(each_directive_governs_a_loop_or_a_statement_or_nothing)
{
    const struct {
        const char *text;
        bool is_loop, standalone;
    } cases[] = {{"for", true, false},
                 {"simd", true, false},
                 {"teams loop", true, false},
                 {"master taskloop", true, false},
                 {"parallel", false, false},
                 {"parallel sections", false, false},
                 {"critical(update)", false, false},
                 {"atomic update", false, false},
                 {"ordered simd", false, false},
                 {"target data map(a)", false, false},
                 {"barrier", false, true},
                 {"flush(a)", false, true},
                 {"cancellation point for", false, true},
                 {"declare simd", false, true},
                 {"target update to(a)", false, true},
                 {"target enter data map(to: a)", false, true}};
    for (int i = 0; i < COUNT(cases); i++) {
        struct directive directive = directive_parse(&arena, cases[i].text);
        assert_int_equal(directive.is_loop, cases[i].is_loop);
        assert_int_equal(directive.standalone, cases[i].standalone);
    }
}

TEST(a_variable_is_found_by_its_whole_name_in_any_clause_of_the_kind)
{
    struct directive directive =
        directive_parse(&arena, "for private(ij, i2, $i, éi) reduction(max:low) private(k,j)");
    assert_null(directive_lists(&directive, "private", "i"));
    assert_null(directive_lists(&directive, "reduction", "max"));
    assert_string_equal(directive_lists(&directive, "private", "j")->text, "private(k,j)");
    assert_null(directive_clause(&directive, "firstprivate"));
    assert_null(directive_clause(NULL, "private"));
}

static void assert_clauses_come_from(const struct directive *directive, const char *text, long seed)
{
    for (int i = 0; i < directive->clauses.count; i++) {
        const struct clause *clause = &directive->clauses.items[i];
        const char *found = strstr(text, clause->text);
        assert_for_seed(seed, found && starts_with(clause->text, clause->name));
        assert_for_seed(seed, strstr(clause->text, clause->modifier));
        assert_for_seed(seed, strstr(clause->text, clause->value));
        text = found ? found + strlen(clause->text) : text;
    }
}

TEST(any_text_parses_into_pieces_of_itself_in_order)
{
    static const char *const TEXTS[] = {
        "parallel for reduction(+:s) schedule(monotonic: static, n ? 1 : 2) if(c == ')')",
        "target teams distribute parallel for map(tofrom: a[0:n][:m]), collapse(2) nowait"};
    static const char *const PIECES[] = {"(", ")", "[",  "]",  ":",     "?",          ",",
                                         " ", "'", "\"", "\\", " for ", " parallel ", NULL};
    for (long seed = 0; seed < rounds(20000); seed++) {
        char *text = mutated(&(uint64_t){seed}, TEXTS[seed % COUNT(TEXTS)], PIECES);
        struct directive directive = directive_parse(&arena, text);
        assert_clauses_come_from(&directive, text, seed);
        free(text);
        arena_free(&arena);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(combined_constructs_form_one_name),
        cmocka_unit_test(clauses_are_parted_by_blanks_or_commas_or_nothing),
        cmocka_unit_test(only_the_first_outer_colon_ends_a_modifier),
        cmocka_unit_test(punctuation_inside_a_literal_is_not_syntax),
        cmocka_unit_test(each_directive_governs_a_loop_or_a_statement_or_nothing),
        cmocka_unit_test(a_variable_is_found_by_its_whole_name_in_any_clause_of_the_kind),
        cmocka_unit_test(any_text_parses_into_pieces_of_itself_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
