/* The kernel cache: what it returns is what was stored, or nothing. */
#include "base/cache.h"
#include "base/files.h"
#include "unit/support/scratch.h"
#include "unit/support/test.h"

#include <glob.h>

static const char BINARY[] = "a kernel\0with a null byte in it";

static bool holds(const char *toolchain, const char *source, const void *binary, size_t bytes)
{
    size_t length = 0;
    void *found = cache_load(toolchain, source, &length);
    bool present = found;
    if (present) {
        assert_int_equal(length, bytes);
        assert_memory_equal(found, binary, bytes);
    }
    free(found);
    return present;
}

static bool holds_binary(void)
{
    return holds("gpu", "source", BINARY, sizeof BINARY);
}

/* Stores the binary, and returns the name of the only file in the cache. */
static const char *store_binary(void)
{
    static char path[PATH_MAX];
    setenv("XDG_CACHE_HOME", scratch_path("new/cache"), true);
    cache_store("gpu", "source", BINARY, sizeof BINARY);
    glob_t files;
    assert_int_equal(glob("new/cache/yoke/*", 0, NULL, &files), 0);
    assert_int_equal(files.gl_pathc, 1);
    snprintf(path, sizeof path, "%s", files.gl_pathv[0]);
    globfree(&files);
    return path;
}

TEST(an_entry_is_found_only_by_its_own_toolchain_and_source)
{
    store_binary();
    assert_true(holds_binary());
    assert_false(holds("other gpu", "source", BINARY, sizeof BINARY));
    assert_false(holds("gpu", "source ", BINARY, sizeof BINARY));
    assert_false(holds("gpus", "ource", BINARY, sizeof BINARY));
}

TEST(storing_again_replaces_an_entry)
{
    store_binary();
    cache_store("gpu", "source", "new", 3);
    assert_true(holds("gpu", "source", "new", 3));
}

/* The header's bytes include the version. */
TEST(an_entry_with_any_byte_changed_is_a_miss)
{
    const char *path = store_binary();
    size_t bytes = 0;
    char *entry = file_read(path, &bytes);
    assert_int_equal(bytes, 16 + sizeof BINARY);
    for (size_t i = 0; i < bytes; i++) {
        entry[i]++;
        assert_true(file_write(path, entry, bytes));
        assert_false(holds_binary());
        entry[i]--;
    }
    free(entry);
    store_binary();
    assert_true(holds_binary());
}

TEST(an_entry_of_any_other_length_is_a_miss)
{
    const char *path = store_binary();
    size_t bytes = 0;
    char *entry = file_read(path, &bytes);
    for (size_t kept = 0; kept <= bytes + 1; kept++) {
        assert_true(file_write(path, entry, kept));
        assert_int_equal(holds_binary(), kept == bytes);
    }
    free(entry);
}

static void assert_folder(const char *expected)
{
    char *folder = cache_folder();
    assert_string_equal(folder ? folder : "none", expected);
    free(folder);
}

TEST(the_folder_follows_the_xdg_rules)
{
    setenv("HOME", "/home/ada", true);
    setenv("XDG_CACHE_HOME", "/fast", true);
    assert_folder("/fast/yoke");
    setenv("XDG_CACHE_HOME", "relative", true);
    assert_folder("/home/ada/.cache/yoke");
    unsetenv("XDG_CACHE_HOME");
    assert_folder("/home/ada/.cache/yoke");
    unsetenv("HOME");
    assert_folder("none");
}

TEST(with_no_home_nothing_is_kept)
{
    unsetenv("XDG_CACHE_HOME");
    unsetenv("HOME");
    cache_store("gpu", "source", BINARY, sizeof BINARY);
    assert_false(holds_binary());
}

/* Permissions do not stop root, but a file in the folder's place does. */
TEST(with_a_home_that_cannot_be_written_nothing_is_kept)
{
    scratch_write("home", "a file");
    unsetenv("XDG_CACHE_HOME");
    setenv("HOME", scratch_path("home"), true);
    cache_store("gpu", "source", BINARY, sizeof BINARY);
    assert_false(holds_binary());
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(an_entry_is_found_only_by_its_own_toolchain_and_source),
        SCRATCH_TEST(storing_again_replaces_an_entry),
        SCRATCH_TEST(an_entry_with_any_byte_changed_is_a_miss),
        SCRATCH_TEST(an_entry_of_any_other_length_is_a_miss),
        SCRATCH_TEST(the_folder_follows_the_xdg_rules),
        SCRATCH_TEST(with_no_home_nothing_is_kept),
        SCRATCH_TEST(with_a_home_that_cannot_be_written_nothing_is_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
