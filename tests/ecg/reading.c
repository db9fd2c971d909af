/* Settings and ECGSIM's files: as users type them, and damaged at random. */
#include "unit/support/mutate.h"
#include "unit/support/test.h"

#include "base/files.h"
#include "ecg/readers.h"

#include <sys/mman.h>

static struct arena arena;
static struct yoke_status status;
static const char *path; /* of a file in memory */

static const char SURFACE[] = "4\n1 0 0 0\n2 1.5 0 0\n3 0 1.5 0\n4 0 0 1.5\n"
                              "4\n1 1 2 3\n2 1 4 2\n3 2 4 3\n4 1 3 4\n";
static const char TIMES[] = "4 1\n10.5\n20\n30.25\n40\n";
static const char PLACES[] =
    "V1-V6, RA to LL\nV1 1\n2,v2\nV3;3;chest\nV4 4\nV5 1\nV6 2\nRA 3\nLA 4\nLL 1.4 0 0\n";
static const char SETTINGS[] =
    "format = 1\n[av-node]\nspeed = 0.05 ; m/s\n[infarct]\nradius = 12\n";

static const char *holding(const char *text)
{
    assert_true(file_write(path, text, strlen(text)));
    return path;
}

static void assert_says(bool ok, const char *words)
{
    if (ok || !strstr(status.message, words))
        fail_msg("'%s' lacks '%s'", ok ? "success" : status.message, words);
}

TEST(settings_read_as_people_type_them)
{
    const char *const texts[] = {SETTINGS,
                                 "\xef\xbb\xbf# mine\r\n[AV Node]\r\n\r\n  Speed: 0,05 "
                                 "m/s\r\n[infarct]\r\n  radius=12mm # big",
                                 "[av_node]\nspeed = \"5e-2\"\n[Infarct] ; scar\nradius = 12;\n"};
    for (int i = 0; i < COUNT(texts); i++) {
        struct settings settings = NORMAL_CASE;
        assert_true(settings_apply(&settings, holding(texts[i]), &status));
        assert_true(settings.tissues[AV_NODE].speed == 0.05 && settings.infarct.radius == 12);
    }
}

TEST(wrong_settings_are_named_with_their_line)
{
    const char *const cases[][2] = {
        {"[atria]\n\nsped = 1", "line 3: [atria] has no 'sped'; use speed, cross-speed"},
        {"[atrium]\nspeed = 1", "there is no [atrium]"},
        {"speed = 1", "must follow a heading"},
        {"[atria]\nspeed = nan", "use a number from 0 to 10 (m/s)"},
        {"[atria]\nspeed = 5 cm/s", "cannot be '5 cm/s'"},
        {"[record]\nduration = 10,000", "cannot be '10,000'"},
        {"[atria]\nspeed 1", "line 2: 'speed 1' is neither"},
        {"# empty", "it holds no settings"},
        {"format = 2", "reads format 1, not 2"},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        struct settings settings = NORMAL_CASE;
        assert_says(settings_apply(&settings, holding(cases[i][0]), &status), cases[i][1]);
    }
}

TEST(a_printed_case_reads_back_whole)
{
    struct settings read = {0};
    FILE *file = fopen(path, "we");
    if (file) {
        settings_print(&NORMAL_CASE, file);
        fclose(file);
    }
    assert_true(settings_apply(&read, path, &status));
    assert_memory_equal(&read, &NORMAL_CASE, sizeof read);
}

TEST(times_read_in_any_layout)
{
    const char *const texts[] = {TIMES,
                                 "10.5\n20\n30.25\n40",
                                 "Times, in ms\n1 4\n10.5 20 30.25 40\n",
                                 "4,1\n10.5,\n20,\n,\n30.25,\n40,\n",
                                 "4;1\r10,5;\r20;\r30,25;\r40;\r",
                                 "10,5\n20\n30,25\n40"};
    for (int i = 0; i < COUNT(texts); i++) {
        double times[4];
        assert_true(read_times(holding(texts[i]), 4, times, &status));
        assert_memory_equal(times, ((double[]){10.5, 20, 30.25, 40}), sizeof times);
    }
    double times[4];
    assert_says(read_times(holding("3 1\n1\n2\n3"), 4, times, &status), "the heart has 4 nodes");
    assert_says(read_times(holding("1\n2\n3"), 4, times, &status), "it ends where");
    assert_says(read_times(holding("1\n2\n3\n4\n5"), 4, times, &status), "line 5: there is more");
    assert_says(read_times(holding("1\nNaN\n3\n4"), 4, times, &status), "line 2: 'NaN' is not");
    assert_says(read_times(holding("1.5\n1,200\n3\n4"), 4, times, &status), "one decimal mark");
}

TEST(an_electrode_is_a_node_or_a_point)
{
    struct surface torso;
    int nodes[ELECTRODES];
    assert_true(read_surface(&arena, holding(SURFACE), &torso, &status));
    assert_true(read_electrodes(holding(PLACES), &torso, 1, nodes, &status));
    assert_memory_equal(nodes, ((int[]){0, 1, 2, 3, 0, 1, 2, 3, 1}), sizeof nodes);
    assert_says(read_electrodes(path, &torso, 1000, nodes, &status),
                "line 10: that point is not on");
    assert_says(read_electrodes(holding("v1,1\nC1,2"), &torso, 1, nodes, &status),
                "V1 is given twice");
    assert_says(read_electrodes(holding("V1 5"), &torso, 1, nodes, &status), "a node from 1 to 4");
    assert_says(read_electrodes(holding("V1 1"), &torso, 1, nodes, &status), "no row for V2");
}

static void read_damaged(int kind, const struct surface *torso, long seed)
{
    struct settings settings = NORMAL_CASE;
    struct surface surface;
    double times[4];
    int nodes[ELECTRODES];
    status.message[0] = '\0';
    if (kind == 0 && read_surface(&arena, path, &surface, &status))
        assert_for_seed(seed, surface_volume(&surface) >= 0);
    else if (kind == 1 && read_times(path, 4, times, &status))
        assert_for_seed(seed, isfinite(times[0]) && isfinite(times[3]));
    else if (kind == 2 && read_electrodes(path, torso, 1, nodes, &status))
        assert_in_range(nodes[LEFT_LEG], 0, 3);
    else if (kind == 3 && settings_apply(&settings, path, &status))
        assert_in_range(settings.infarct.radius, 0, 50);
    else
        assert_for_seed(seed, strstr(status.message, path));
}

TEST(a_damaged_file_is_read_or_named)
{
    const char *const texts[] = {SURFACE, TIMES, PLACES, SETTINGS};
    const char *const pieces[] = {"\n", ",", ";", " 0", "-1", "1e308", "99999999999", "nan",
                                  "[",  "]", "=", "\"", "#",  "\r",    NULL};
    struct surface torso;
    assert_true(read_surface(&arena, holding(SURFACE), &torso, &status));
    for (long seed = 0; seed < rounds(3000); seed++) {
        char *text = mutated(&(uint64_t){seed}, texts[seed % 4], pieces);
        holding(text);
        free(text);
        read_damaged(seed % 4, &torso, seed);
    }
}

int main(void)
{
    path = arena_format(&arena, "/proc/self/fd/%d", memfd_create("sample", MFD_CLOEXEC));
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(settings_read_as_people_type_them),
        cmocka_unit_test(wrong_settings_are_named_with_their_line),
        cmocka_unit_test(a_printed_case_reads_back_whole),
        cmocka_unit_test(times_read_in_any_layout),
        cmocka_unit_test(an_electrode_is_a_node_or_a_point),
        cmocka_unit_test(a_damaged_file_is_read_or_named),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failed;
}
