/* Runs a test in an empty folder of its own. */
#ifndef YOKE_UNIT_SCRATCH_H
#define YOKE_UNIT_SCRATCH_H

#define SCRATCH_TEST(test) cmocka_unit_test_setup_teardown(test, scratch_enter, scratch_leave)

int scratch_enter(void **state);
int scratch_leave(void **state);

/* The absolute path of a name in the folder. It lasts until the next call. */
const char *scratch_path(const char *name);

/* Makes the folders on the way too. */
void scratch_write(const char *path, const char *text);

#endif
