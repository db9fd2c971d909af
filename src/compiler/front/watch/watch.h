/* What the files that write watched copies share. <yoke/watch.h> tells what those are for.
 *
 * A function gets a *twin*, a watched copy under another name, that other watched code calls. A
 * *root*, whose loops may launch something, also gets a watched copy inside itself, to which it
 * switches when called from plain code. Whatever cannot be watched is *opaque*: it settles, and
 * then runs as written. */
#ifndef YOKE_FRONT_WATCH_WATCH_H
#define YOKE_FRONT_WATCH_WATCH_H

#include "compiler/front/lower.h"

/* Pieces that go in at an offset of the text, which then resumes at `resume`. */
struct edit {
    size_t offset, resume;
    int order; /* among those at one offset */
    piece_list pieces;
};
typedef LIST(struct edit) edit_list;

/* Of some code. */
struct effects {
    bool announces; /* it has an edit whose place in the order of evaluation matters */
    bool is_edited;
    bool writes;        /* it may change memory or a global */
    bool disturbs;      /* a call in it may */
    bool is_loud;       /* it may launch a loop */
    bool recurses;      /* so it may do that too, for all that is known yet */
    bool uses_stream;   /* it may, which the runtime must hear of even while nothing is resident */
    const char *opaque; /* why it cannot be watched, or null */
};

#define SETTLES                                                                                    \
    ((struct effects){.announces = true, .is_edited = true, .writes = true, .disturbs = true})

struct subject {
    struct function *function;
    enum { UNSEEN, OPEN, EXAMINED } state;
    bool is_for_device, is_watchable, may_have_twin;
    bool has_statics;      /* so its twin, if any, only calls it */
    size_t split;          /* where a root's copy starts: after its statics, or its setting up */
    int references, calls; /* to it, by name */
    struct effects effects;
    bool is_root, has_site, needs_twin, needs_declaration, is_listed;
    edit_list edits, root_edits; /* of the whole body, and of what follows the split */
    respelling_list respellings;
    LIST(struct subject *) callees;
    LIST(const char *) labels; /* after the split */
};

struct watcher {
    struct arena *arena;
    const struct source *source;
    const struct front_options *options;
    const struct construct *constructs; /* one for each directive */
    struct site *const *sites;          /* likewise */
    function_list functions;
    struct subject *subjects; /* one for each function */
    struct subject *subject;  /* in hand */
    int order, depth;
    size_t oldest_entry; /* of the statements that may jump to a label seen so far */
    size_t switch_begin; /* of the innermost one */
    edit_list tails;     /* see statements.c */
};

/* subjects.c */
script watch_file(struct watcher *watcher, cursor_list top);
struct subject *subject_of(struct watcher *watcher, CXCursor function); /* or null */
bool examine(struct watcher *watcher, struct subject *subject); /* false if calls nest too deep */
bool is_inert(const struct subject *subject);                   /* it needs no watching */

/* script.c: once every subject knows what it needs. */
script write_script(struct watcher *watcher);

/* survey.c: fills in what does not depend on other functions. */
void survey_subject(struct watcher *watcher, struct subject *subject);
bool is_transparent(const struct construct *construct);

/* statements.c */
struct effects watch_body(struct watcher *watcher, CXCursor body); /* of the subject in hand */
struct effects watch_statement(struct watcher *watcher, CXCursor statement);

/* expressions.c. A *full* one takes care of being opaque itself. */
enum use { USE_ADDRESS, USE_READ, USE_WRITE };
struct effects watch_expression(struct watcher *watcher, CXCursor expression, enum use use);
struct effects watch_full(struct watcher *watcher, CXCursor expression);
struct effects watch_parts(struct watcher *watcher, CXCursor cursor); /* in no order */
void join_in_order(struct effects *effects, struct effects more);
void join_in_no_order(struct effects *effects, struct effects more);
bool is_in_shared_memory(struct watcher *watcher, CXCursor lvalue);

/* calls.c */
struct effects watch_call(struct watcher *watcher, CXCursor call);
bool refer_to_twin(struct watcher *watcher, struct subject *callee, CXCursor name); /* if it can */
const char *twin_name(struct watcher *watcher, const struct subject *subject);

/* library.c: returns false, having done nothing, for a function that it does not know. */
bool watch_library_call(struct watcher *watcher, CXCursor call, const char *name,
                        struct effects *effects);

/* edits.c. Take an `order` before visiting what an opening encloses. */
int next_order(struct watcher *watcher);
void add_edit(struct watcher *watcher, size_t offset, int order, const char *text);
void enclose(struct watcher *watcher, CXCursor cursor, int order, const char *before,
             const char *after);
const char *place_at(struct watcher *watcher, size_t offset);
const char *settling(struct watcher *watcher, size_t offset, const char *cause);
const char *as_literal(struct watcher *watcher, const char *text);
void add_text(struct watcher *watcher, piece_list *pieces, const char *text);
void add_source(struct watcher *watcher, piece_list *pieces, size_t begin, size_t end);
void add_edited(struct watcher *watcher, piece_list *pieces, edit_list edits, size_t begin,
                size_t end);
/* The watched text of a pure expression; null if it is opaque. */
const char *watched_text(struct watcher *watcher, CXCursor expression);

#define SAY(watcher, ...) arena_format((watcher)->arena, __VA_ARGS__)

#endif
