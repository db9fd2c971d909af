/* Manifests as users save them. */
#include "unit/support/mutate.h"
#include "unit/support/test.h"
#include "video/inputs.h"

static struct arena arena;

/* Each pair's paths, or else the message. */
static const char *reading_of(const char *text, size_t bytes)
{
    input_list inputs = {0};
    struct yoke_status status = {""};
    bool is_read = inputs_in_text(&arena, "/in/pairs.csv", text, bytes, &inputs, &status);
    assert_int_equal(is_read, !*status.message);
    const char *all = arena_format(&arena, "%s", status.message);
    for (int i = 0; i < inputs.count; i++) {
        const char *const *paths = inputs.items[i].paths;
        assert_int_equal(*paths[DISTORTED], '/');
        all = arena_format(&arena, "%s<%s|%s>", all, paths[REFERENCE] ? paths[REFERENCE] : "",
                           paths[DISTORTED]);
    }
    return all;
}

static const char *const ALIKE[] = {
    "reference,distorted\na.mp4,\"b, c.mp4\"\n,/d.mkv\n",
    "\xef\xbb\xbfReference,DISTORTED\r\na.mp4,\"b, c.mp4\"\r\n\r\n,\r\n,/d.mkv",
    "Clips; May\n\nid;distorted;reference\n1;b, c.mp4;a.mp4\n;;\n2;/d.mkv\n",
    "reference\tdistorted\ra.mp4\tb, c.mp4\r\t/d.mkv\r",
    "sep=,\n\"reference\" , \"distorted\",note\n a.mp4 , \"b, c.mp4\",\"two\nlines\"\n,/d.mkv,,\n"};
static const char CLEAN[] = "</in/a.mp4|/in/b, c.mp4><|/d.mkv>";

TEST(manifests_read_alike_however_they_are_saved)
{
    for (int i = 0; i < COUNT(ALIKE); i++)
        assert_string_equal(reading_of(ALIKE[i], strlen(ALIKE[i])), CLEAN);
    char wide[200] = "\xff\xfe";
    for (size_t i = 0; ALIKE[0][i]; i++)
        wide[2 + 2 * i] = ALIKE[0][i];
    assert_string_equal(reading_of(wide, 2 + 2 * strlen(ALIKE[0])), CLEAN);
}

TEST(an_ambiguous_manifest_is_refused_with_its_cause)
{
    static const char *const CASES[][2] = {
        {"", "no row has the headers"},
        {"a.mp4,b.mp4\n", "no row has the headers"},
        {"reference,distorted\n", "lists no clips"},
        {"reference,distorted,distorted\na,b,c\n", "names a column twice"},
        {"reference,distorted\na,b\nc,d, e.mp4\n", "row 3 has more cells"},
        {"Title\r\n\r\nreference,distorted\r\na,b\r\n\r\nc\r\n", "row 6 names no"},
        {"reference,distorted\na\n", "names no distorted clip"},
        {"reference,distorted\na,\"b\nc,d\n", "never closes"}};
    for (int i = 0; i < COUNT(CASES); i++)
        assert_non_null(strstr(reading_of(CASES[i][0], strlen(CASES[i][0])), CASES[i][1]));
    assert_non_null(strstr(reading_of("PK\3\4\0\0", 6), "not text"));
}

TEST(a_damaged_manifest_gives_pairs_or_a_message)
{
    static const char *const PIECES[] = {"\"", ",",        ";",         "\t", "\n",
                                         "\r", "\xff\xfe", "distorted", NULL};
    for (uint64_t seed = 0; seed < (uint64_t)rounds(2000); seed++) {
        uint64_t random = seed;
        char *text = mutated(&random, ONE_OF(&random, ALIKE), PIECES);
        assert_for_seed(seed, *reading_of(text, strlen(text)));
        free(text);
        arena_free(&arena);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(manifests_read_alike_however_they_are_saved),
        cmocka_unit_test(an_ambiguous_manifest_is_refused_with_its_cause),
        cmocka_unit_test(a_damaged_manifest_gives_pairs_or_a_message)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
