/* The front end: from cc's preprocessed text to a site, with its IR, for each OpenMP loop. */
#ifndef YOKE_FRONT_FRONT_H
#define YOKE_FRONT_FRONT_H

#include "compiler/ir/site.h"

struct front_options {
    const char *const *flags; /* those that change types or the language, as clang spells them */
    int flag_count;
    bool from_gcc; /* the text uses gcc's types and attributes */
    bool signed_wraps, fast_math, contracts;
    bool interposable;   /* it is built for a shared library, whose functions others may replace */
    const char *refusal; /* why no loop may lift, or null */
};

/* `text` ends in a null byte. A site's kernel is null where the front end refused it. */
site_list front_read(struct arena *arena, const char *text, size_t length,
                     const struct front_options *options);

#endif
