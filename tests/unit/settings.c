/* The YOKE_* variables: their values, their errors and their misspellings. */
#include "base/settings.h"
#include "unit/support/mutate.h"
#include "unit/support/scratch.h"
#include "unit/support/test.h"

#include <fcntl.h>
#include <unistd.h>

enum { CUDA, OPENCL };

static struct settings settings;
static struct yoke_status status;

static bool reads(const char *variable)
{
    return settings_read(&settings, (char *[]){"PATH=/bin", (char *)variable, NULL}, &status);
}

static const struct settings *after(const char *variable)
{
    assert_true(reads(variable));
    return &settings;
}

static const char *error_for(const char *variable)
{
    assert_false(reads(variable));
    return status.message;
}

TEST(an_empty_value_leaves_the_default)
{
    const char *const variables[] = {NULL,           "YOKE_DEVICES=", "YOKE_REQUIRE= \r",
                                     "YOKE_SPLIT=",  "YOKE_CLUSTER=", "YOKE_ISA=\t",
                                     "YOKE_REPORT=", "YOKE_CC=clang"};
    for (int i = 0; i < COUNT(variables); i++) {
        after(variables[i]);
        assert_true(settings.use_cpu && settings.cluster);
        assert_false(settings.devices_named || settings.require_gpu || settings.force_split ||
                     settings.summary || *settings.report || *settings.plugin_folder);
        assert_int_equal(settings.schedule, SCHEDULE_LPS);
        assert_int_equal(settings.isa_cap, YOKE_ISA_COUNT);
    }
    assert_true(settings_read(&settings, NULL, &status));
}

TEST(devices_are_listed_in_any_case_and_with_any_separator)
{
    const char *const lists[] = {"YOKE_DEVICES=cpu,cuda,opencl:12",
                                 "YOKE_DEVICES= CUDA, OpenCL:12;Cpu:0,\r"};
    const struct named_device expected[] = {{CUDA, EVERY_DEVICE}, {OPENCL, 12}};
    for (int i = 0; i < COUNT(lists); i++) {
        assert_true(after(lists[i])->use_cpu && settings.devices_named);
        assert_int_equal(settings.named_count, COUNT(expected));
        assert_memory_equal(settings.named, expected, sizeof expected);
    }
    assert_false(after("YOKE_DEVICES=cuda:0")->use_cpu);
}

TEST(each_word_selects_its_value)
{
    assert_true(after("YOKE_REQUIRE=GPU")->require_gpu);
    assert_int_equal(after("YOKE_SCHEDULE=lps")->schedule, SCHEDULE_LPS);
    assert_int_equal(after("YOKE_SCHEDULE=Static")->schedule, SCHEDULE_STATIC);
    assert_int_equal(after("YOKE_SCHEDULE=dynamic\r\n")->schedule, SCHEDULE_DYNAMIC);
    assert_int_equal(after("YOKE_SCHEDULE=  guided ")->schedule, SCHEDULE_GUIDED);
    assert_int_equal(after("YOKE_ISA=scalar")->isa_cap, YOKE_ISA_SCALAR);
    assert_int_equal(after("YOKE_ISA=sse2")->isa_cap, YOKE_ISA_SSE2);
    assert_int_equal(after("YOKE_ISA=AVX2")->isa_cap, YOKE_ISA_AVX2);
    assert_int_equal(after("YOKE_ISA=avx512")->isa_cap, YOKE_ISA_AVX512);
    assert_int_equal(after("YOKE_ISA=neon")->isa_cap, YOKE_ISA_NEON);
    assert_false(after("YOKE_CLUSTER=0")->cluster);
    assert_true(after("YOKE_SUMMARY=1")->summary);
}

TEST(a_split_takes_any_64_bit_seed)
{
    assert_true(after("YOKE_SPLIT=FORCE")->force_split);
    assert_int_equal(after("YOKE_SPLIT=force:0")->split_seed, 0);
    assert_int_equal(after("YOKE_SPLIT=force:18446744073709551615")->split_seed, UINT64_MAX);
}

TEST(paths_become_absolute)
{
    assert_string_equal(after("YOKE_REPORT=/runs/My Run.json\r")->report, "/runs/My Run.json");
    assert_string_equal(after("YOKE_REPORT=run.json")->report, scratch_path("run.json"));
    assert_string_equal(after("YOKE_PLUGINS=lib")->plugin_folder, scratch_path("lib"));
}

TEST(a_bad_value_is_named_with_the_way_out)
{
    assert_string_equal(error_for("YOKE_DEVICES=cpu,gpu"),
                        "YOKE_DEVICES cannot be 'cpu,gpu'; use a list of cpu, cuda and opencl, "
                        "such as 'cpu,cuda' or 'opencl:1'");
    assert_string_equal(error_for("YOKE_REQUIRE=1"), "YOKE_REQUIRE cannot be '1'; use 'gpu'");
    assert_string_equal(error_for("YOKE_SCHEDULE=auto"),
                        "YOKE_SCHEDULE cannot be 'auto'; use lps, static, dynamic or guided, or a "
                        "chunk as in 'dynamic,64'");
    assert_string_equal(
        error_for("YOKE_SPLIT=force:x"),
        "YOKE_SPLIT cannot be 'force:x'; use 'even', 'force' or 'force:SEED', where SEED "
        "is a whole number");
    assert_string_equal(error_for("YOKE_ISA=wide"),
                        "YOKE_ISA cannot be 'wide'; use scalar, sse2, avx2, avx512 or neon");
}

TEST(a_carriage_return_does_not_garble_the_message)
{
    assert_string_equal(error_for("YOKE_CLUSTER= no\r"), "YOKE_CLUSTER cannot be 'no'; use 0 or 1");
}

TEST(bad_numbers_and_empty_lists_are_refused)
{
    const char *const variables[] = {
        "YOKE_DEVICES=,",       "YOKE_DEVICES=cpu:1",    "YOKE_DEVICES=cuda:",
        "YOKE_DEVICES=cuda:-1", "YOKE_DEVICES=cuda:1:2", "YOKE_DEVICES=cuda:2147483648",
        "YOKE_SPLIT=force:",    "YOKE_SPLIT=force:-1",   "YOKE_SPLIT=force:18446744073709551616",
        "YOKE_SPLIT=force:1.5", "YOKE_SPLIT=7",          "YOKE_SUMMARY=2"};
    for (int i = 0; i < COUNT(variables); i++)
        assert_false(reads(variables[i]));
}

TEST(what_does_not_fit_is_refused_rather_than_cut_short)
{
    char variable[PATH_MAX + 32] = "YOKE_DEVICES=", *end = strchr(variable, '\0');
    for (int i = 0; i < MAX_NAMED_DEVICES; i++)
        end += sprintf(end, "cuda:%d,", i);
    assert_int_equal(after(variable)->named_count, MAX_NAMED_DEVICES);
    sprintf(end, "opencl");
    assert_false(reads(variable));

    sprintf(variable, "YOKE_REPORT=/%0*d", PATH_MAX - 2, 0);
    assert_int_equal(strlen(after(variable)->report), PATH_MAX - 1);
    sprintf(variable, "YOKE_REPORT=/%0*d", PATH_MAX - 1, 0);
    assert_true(ends_with(error_for(variable), "0'; use a shorter path"));
}

/* It lasts until the next call. */
static const char *warning_for(const char *variable)
{
    static char warning[256];
    int saved = dup(STDERR_FILENO), file = open("errors", O_RDWR | O_CREAT, 0600);
    if (saved < 0 || file < 0)
        abort();
    assert_int_equal(dup2(file, STDERR_FILENO), STDERR_FILENO);
    settings_warn_of_strangers((char *[]){"PATH=/bin", (char *)variable, NULL});
    dup2(saved, STDERR_FILENO);
    memset(warning, 0, sizeof warning);
    assert_true(pread(file, warning, (size_t)lseek(file, 0, SEEK_CUR), 0) >= 0);
    close(saved);
    close(file);
    return warning;
}

TEST(a_misspelt_name_gets_the_nearest_setting)
{
    assert_string_equal(warning_for("YOKE_DEVICE=cpu"),
                        "yoke: YOKE_DEVICE is not a setting; did you mean YOKE_DEVICES?\n");
    assert_string_equal(warning_for("YOKE_SPILT=force"),
                        "yoke: YOKE_SPILT is not a setting; did you mean YOKE_SPLIT?\n");
    assert_string_equal(warning_for("YOKE_isa=avx2"),
                        "yoke: YOKE_isa is not a setting; did you mean YOKE_ISA?\n");
    assert_string_equal(warning_for("YOKE_BANANA=1"), "yoke: YOKE_BANANA is not a setting\n");
    assert_string_equal(warning_for("YOKE_CC=clang"), "");
    assert_string_equal(warning_for("YOKEL=1"), "");
}

TEST(a_damaged_variable_is_read_or_refused_by_name)
{
    static const char *const VARIABLES[] = {"YOKE_DEVICES=cpu,cuda:1,opencl", "YOKE_SPLIT=force:12",
                                            "YOKE_ISA=avx2", "YOKE_REPORT=a/b", "YOKE_CLUSTER=0"};
    static const char *const PIECES[] = {
        ",", ":", "=", " ", "\r", "cuda", "-1", "%s%n", "99999999999999999999999999999999999999",
        NULL};
    long seeds = rounds(5000), refused = 0;
    for (long seed = 0; seed < seeds; seed++) {
        uint64_t random = seed;
        const char *original = ONE_OF(&random, VARIABLES);
        char *variable = mutated(&random, original, PIECES);
        if (!reads(variable)) {
            assert_for_seed(seed, !strncmp(status.message, variable, strcspn(variable, "=")));
            assert_for_seed(seed, !*warning_for(variable));
            refused++;
        } else if (starts_with(variable, "YOKE_") && *warning_for(variable)) {
            assert_for_seed(seed, strstr(warning_for(variable), " is not a setting"));
        }
        assert_for_seed(seed, settings.named_count <= MAX_NAMED_DEVICES);
        free(variable);
    }
    assert_in_range(refused, seeds / 20, seeds);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(an_empty_value_leaves_the_default),
        SCRATCH_TEST(devices_are_listed_in_any_case_and_with_any_separator),
        SCRATCH_TEST(each_word_selects_its_value),
        SCRATCH_TEST(a_split_takes_any_64_bit_seed),
        SCRATCH_TEST(paths_become_absolute),
        SCRATCH_TEST(a_bad_value_is_named_with_the_way_out),
        SCRATCH_TEST(a_carriage_return_does_not_garble_the_message),
        SCRATCH_TEST(bad_numbers_and_empty_lists_are_refused),
        SCRATCH_TEST(what_does_not_fit_is_refused_rather_than_cut_short),
        SCRATCH_TEST(a_misspelt_name_gets_the_nearest_setting),
        SCRATCH_TEST(a_damaged_variable_is_read_or_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
