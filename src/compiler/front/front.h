/* The front end: from cc's preprocessed text to a site, with its IR, for each OpenMP loop, and to
 * watched copies of the code around those. */
#ifndef YOKE_FRONT_FRONT_H
#define YOKE_FRONT_FRONT_H

#include "base/status.h"
#include "compiler/ir/script.h"

struct front_options {
    const char *const *flags; /* those that change types or the language, as clang spells them */
    int flag_count;
    bool from_gcc; /* the text uses gcc's types and attributes */
    bool signed_wraps, fast_math, contracts, exact, aliases_freely;
    bool interposable; /* it is built for a shared library, whose functions others may replace */
    bool collects_garbage;          /* the linker may be asked to drop its unused functions */
    LIST(const char *) prefix_maps; /* OLD=NEW, as in -ffile-prefix-map */
    long watched_tokens; /* a file with no lifted loop is watched only if its code has no more */
    bool never_watches, never_packs;
    const char *refusal; /* why no loop may lift, or null */
};

/* Loads libclang ahead of need, for a caller that would otherwise only wait. */
bool front_prepare(struct yoke_status *status);

/* `text` ends in a null byte. A site's kernel is null where the front end refused it. Returns
 * null, having said why, if a `#pragma yoke` is misused. */
struct front *front_open(struct arena *arena, const char *text, size_t length,
                         const struct front_options *options, site_list *sites);

/* Once the sites have their levels. */
script front_close(struct front *front);

/* A file's name as __FILE__ would give it. */
const char *front_mapped_name(struct arena *arena, const struct front_options *options,
                              const char *file);

#endif
