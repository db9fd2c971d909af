/* Whole files and folders, and the errors that they report. */
#include "base/files.h"
#include "unit/support/scratch.h"
#include "unit/support/test.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

TEST(a_file_of_any_size_reads_back_with_a_null_byte_after_it)
{
    static char contents[100000];
    for (int i = 0; i < COUNT(contents); i++)
        contents[i] = (char)(i % 251);
    const size_t sizes[] = {sizeof contents, 16385, 16384, 1, 0};
    for (int i = 0; i < COUNT(sizes); i++) {
        assert_true(file_write("data", contents, sizes[i]));
        size_t bytes = SIZE_MAX;
        char *found = file_read("data", &bytes);
        assert_int_equal(bytes, sizes[i]);
        assert_memory_equal(found, contents, bytes);
        assert_int_equal(found[bytes], 0);
        free(found);
    }
}

static void assert_fails_with(bool succeeded, int cause)
{
    int found = errno;
    assert_false(succeeded);
    assert_int_equal(found, cause);
}

TEST(a_failure_leaves_its_cause_in_errno)
{
    assert_fails_with(file_read("absent", NULL), ENOENT);
    assert_fails_with(file_read(".", NULL), EISDIR);
    assert_fails_with(file_write("absent/data", "x", 1), ENOENT);
    assert_fails_with(file_write("/dev/full", "x", 1), ENOSPC);
    assert_fails_with(folder_make_temporary("absent"), ENOENT);
}

TEST(a_folder_is_made_with_its_parents_and_may_exist_already)
{
    assert_true(folder_make(scratch_path("a//b/c/")));
    assert_true(folder_make("a/b"));
    assert_true(file_write("a/b/c/data", "x", 1));
}

TEST(a_file_in_the_way_is_no_folder)
{
    scratch_write("taken", "");
    assert_fails_with(folder_make("taken/inner"), ENOTDIR);
    assert_fails_with(folder_make("taken"), ENOTDIR);
}

TEST(temporary_folders_are_private_and_distinct)
{
    char *first = folder_make_temporary("."), *second = folder_make_temporary(".");
    assert_true(starts_with(first, "./yoke-"));
    assert_string_not_equal(first, second);
    struct stat about;
    assert_int_equal(stat(first, &about), 0);
    assert_int_equal(about.st_mode & (S_IFMT | ACCESSPERMS), S_IFDIR | S_IRWXU);
    free(first);
    free(second);
}

TEST(removing_a_folder_does_not_follow_its_links)
{
    scratch_write("kept/data", "x");
    scratch_write("doomed/a/b/data", "x");
    assert_int_equal(symlink("../kept", "doomed/link"), 0);
    folder_remove("doomed");
    assert_int_equal(access("doomed", F_OK), -1);
    assert_int_equal(access("kept/data", F_OK), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_file_of_any_size_reads_back_with_a_null_byte_after_it),
        SCRATCH_TEST(a_failure_leaves_its_cause_in_errno),
        SCRATCH_TEST(a_folder_is_made_with_its_parents_and_may_exist_already),
        SCRATCH_TEST(a_file_in_the_way_is_no_folder),
        SCRATCH_TEST(temporary_folders_are_private_and_distinct),
        SCRATCH_TEST(removing_a_folder_does_not_follow_its_links),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
