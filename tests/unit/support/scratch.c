#include "unit/support/scratch.h"

#include "base/files.h"
#include "unit/support/test.h"

#include <libgen.h>
#include <unistd.h>

int scratch_enter(void **state)
{
    *state = folder_make_temporary(NULL);
    return *state ? chdir(*state) : -1;
}

int scratch_leave(void **state)
{
    int result = chdir("/");
    folder_remove(*state);
    free(*state);
    return result;
}

const char *scratch_path(const char *name)
{
    static char path[2 * PATH_MAX];
    char folder[PATH_MAX];
    assert_non_null(getcwd(folder, sizeof folder));
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

void scratch_write(const char *path, const char *text)
{
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    assert_true(folder_make(dirname(copy)));
    assert_true(file_write(path, text, strlen(text)));
}
