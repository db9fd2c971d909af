/* Whole files and folders. */
#ifndef YOKE_BASE_FILES_H
#define YOKE_BASE_FILES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

/* All set errno on failure. */

/* Returns malloc's memory, with a null byte after the contents. `bytes` may be null. */
char *file_read(const char *path, size_t *bytes);
bool file_write(const char *path, const void *contents, size_t bytes);

/* Whether all that was written to it arrived. `file` may be null, from an fopen that failed. */
bool file_finish(FILE *file);

bool folder_make(const char *path); /* with its parents */

/* A new private folder under `parent`, or under $TMPDIR if that is null. Returns malloc's memory.
 */
char *folder_make_temporary(const char *parent);
void folder_remove(const char *path);

#endif
