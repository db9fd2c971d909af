/* Has libclang read what the host compiler has preprocessed. */
#ifndef YOKE_FRONT_PARSE_H
#define YOKE_FRONT_PARSE_H

#include "compiler/front/cursor.h"
#include "compiler/front/front.h"

/* An error outside the system's headers. */
struct flaw {
    size_t at;
    const char *message;
};

struct tree {
    CXIndex index;
    CXTranslationUnit unit; /* null if libclang could not start */
    cursor_list top;
    LIST(struct flaw) flaws;
};

/* Needs libclang loaded. A zeroed tree may be freed too. */
struct tree parse_source(const struct source *source, const struct front_options *options);
void tree_free(struct tree *tree);

#endif
