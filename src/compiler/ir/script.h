/* What to add to a file's text so that its host code has watched copies; see <yoke/watch.h>. The
 * front end writes it, and emission follows it. */
#ifndef YOKE_IR_SCRIPT_H
#define YOKE_IR_SCRIPT_H

#include "compiler/ir/site.h"

/* New text, or else a watched launch, or else some of the file's own text with its loops lifted. */
struct piece {
    const char *text;
    const struct site *site;
    const char *place; /* the site's, as a string literal */
    size_t begin, end;
};
typedef LIST(struct piece) piece_list;

/* A word that must read differently in a copy, as `__func__` must. */
struct respelling {
    size_t begin, end;
    const char *text;
};
typedef LIST(struct respelling) respelling_list; /* in order */

struct insertion {
    struct spot spot;
    piece_list pieces;
    respelling_list respellings;
};

typedef LIST(struct insertion) script; /* in order */

#endif
