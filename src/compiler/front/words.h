/* Steps through preprocessed text by words and tokens. */
#ifndef YOKE_FRONT_WORDS_H
#define YOKE_FRONT_WORDS_H

#include "base/arena.h"
#include "base/common.h"

/* As cc's preprocessor spells the start of such a line. */
#define YOKE_PRAGMA "#pragma yoke"
bool is_yoke_pragma(const char *line);

bool is_word_character(char c);
bool text_has_word(const char *text, const char *word);

/* One past the word, the literal or else the character at `at`, which is before `end`. */
const char *past_token(const char *at, const char *end);

/* A copy without the blanks at its ends. */
const char *trimmed(struct arena *arena, const char *begin, const char *end);

/* Skips blanks and takes a word, which may be empty. */
const char *next_word(struct arena *arena, const char **text);

#endif
