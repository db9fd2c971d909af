/* The reader of reports under fuzzing, and the way that quantities are written. */
#include "base/files.h"
#include "report/run/sections.h"
#include "unit/support/mutate.h"
#include "unit/support/test.h"

TEST(quantities_keep_three_digits_across_each_unit)
{
    struct arena arena = {0};
    assert_string_equal(seconds_text(&arena, 0.0009996), "1.00 ms");
    assert_string_equal(seconds_text(&arena, 0.0009994), "999 µs");
    assert_string_equal(seconds_text(&arena, 0.09996), "100 ms");
    assert_string_equal(seconds_text(&arena, 9.996), "10.0 s");
    assert_string_equal(seconds_text(&arena, 86400), "86400 s");
    assert_string_equal(bytes_text(&arena, 999), "999 B");
    assert_string_equal(bytes_text(&arena, 1e12), "1.00 TB");
    assert_string_equal(count_text(&arena, 0), "0");
    assert_string_equal(count_text(&arena, 12345678), "12,345,678");
    assert_string_equal(percent_text(&arena, part_of(1, 0)), "-");
    arena_free(&arena);
}

/* Every figure in it must be finite. */
static bool writes_soundly(struct arena *arena, const struct run *run, bool is_page)
{
    char *text = NULL;
    size_t length;
    struct document document = {arena, open_memstream(&text, &length), is_page};
    assert_non_null(document.file);
    write_run(&document, run, "title");
    fclose(document.file);
    bool sound = strstr(text, "Run") && !strstr(text, "nan") && !strstr(text, "inf%") &&
                 !strstr(text, "inf\"");
    free(text);
    return sound;
}

TEST(damaged_reports_are_shown_or_refused)
{
    static const char *const PIECES[] = {"0", "9", "-", "e300", "e-300", ".5", "null", "[]", NULL};
    char *original = file_read(FIXTURES "/full.json", NULL);
    long seeds = rounds(4000), shown = 0, refused = 0;
    for (long seed = 0; seed < seeds; seed++) {
        uint64_t random = (uint64_t)seed;
        char *text = mutated(&random, original, PIECES);
        json_t *root = json_loads(text, 0, NULL);
        struct arena arena = {0};
        struct yoke_status status = {""};
        struct run run;
        if (root && run_read(&run, &arena, root, &status)) {
            assert_for_seed(seed, writes_soundly(&arena, &run, seed % 2));
            shown++;
        } else if (root) {
            assert_for_seed(seed, strchr(status.message, '"'));
            refused++;
        }
        json_decref(root);
        arena_free(&arena);
        free(text);
    }
    free(original);
    assert_in_range(MIN(shown, refused), seeds / 100, seeds);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quantities_keep_three_digits_across_each_unit),
        cmocka_unit_test(damaged_reports_are_shown_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
