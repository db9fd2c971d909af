/* Response files: an argument `@FILE` stands for the words in FILE, quoted by gcc's rules. */
#ifndef YOKE_DRIVER_RESPONSE_H
#define YOKE_DRIVER_RESPONSE_H

#include "base/arena.h"
#include "base/status.h"

/* As in gcc. It is what ends a file that names itself. */
enum { MAX_RESPONSE_FILES = 2000 };

typedef LIST(char *) word_list;

word_list response_split(struct arena *arena, const char *text);
const char *response_join(struct arena *arena, const char *const *words, int count);

/* Appends `words` to `expanded`, with each `@FILE` replaced, at any depth. One that names no
 * readable file stays, for cc to report. */
bool response_expand(struct arena *arena, int count, char **words, word_list *expanded,
                     struct yoke_status *status);

#endif
