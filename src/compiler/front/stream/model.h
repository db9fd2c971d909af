/* A stream's loop, taken apart. find.c makes the parts, bind.c decides how each variable reaches
 * each stage, rules.c rejects what cannot work, and outline.c and rewrite.c write the new text. */
#ifndef YOKE_FRONT_STREAM_MODEL_H
#define YOKE_FRONT_STREAM_MODEL_H

#include "compiler/front/stream/effects.h"
#include "compiler/front/stream/pragma.h"

/* A variable as a clause lists it, or as if one had. */
struct datum {
    CXCursor variable;
    struct listed listed;
    size_t at;       /* the pragma that asks for it */
    int field;       /* or its index in `with`... */
    int first_field; /* ...and that of its section's start, or -1 if that is 0 */
};

/* How a stage has a variable that is declared outside it. With nothing set, it has a blank one of
 * its own. */
struct binding {
    CXCursor variable;
    const char *name;
    struct datum *in, *out, *with;
    int state;        /* its index among the addresses that serial stages get, or -1 */
    bool is_in_place; /* the stage itself declares it, or it is a global that needs no stand-in */
    bool is_needed_last; /* by a clause: a bound of an output, or the cost */
    bool is_passed_on;   /* its `out` is not listed */
    bool is_unlisted;    /* it would have to be listed, and is not */
};

/* Before its name, these hold the bounds of a section that a stage has taken. */
#define FIRST_OF "yoke_first_"
#define COUNT_OF "yoke_count_"

struct mention {
    CXCursor variable;
    size_t begin, end;
    bool decays;
};

struct span {
    size_t begin, end;
};

/* Part 0 is the source. Statements after a stage that have no pragma form a serial stage. */
struct part {
    int number;
    size_t at; /* its pragma's line, or its first statement */
    struct stream_pragma pragma;
    cursor_list statements;
    LIST(struct span) spans; /* of those, with the lines before each */
    struct effects effects;
    LIST(struct mention) mentions; /* of variables from outside it */
    LIST(struct binding *) bindings;
    bool skips, is_joined;
    int cost_field; /* if the source works out its cost; else -1 */
};

struct local {
    CXCursor variable, statement;
    size_t scope_end;
    bool is_in_block;
};

struct file {
    struct arena *arena;
    struct source source;
    struct observer observer;
    cursor_list top;
    int errors;
};

struct stream {
    struct file *file;
    struct arena *arena;
    int number; /* unique in the file */
    CXCursor function, loop, body;
    size_t at;
    struct stream_pragma pragma;
    LIST(struct local) locals; /* the function's */
    cursor_list declarations;  /* its statements that a stage may need to repeat, as for a type */
    struct effects before, after; /* of the rest of the function */
    LIST(struct part *) parts;
    cursor_list departures; /* from the source, by `return` or `goto` */

    LIST(struct datum *) sourced; /* what the source gives */
    LIST(struct datum *) with;
    cursor_list states;
    int field_count, with_count;
};

/* find.c */
struct placed_pragma {
    size_t at; /* its line */
    struct stream_pragma pragma;
    bool is_used;
};
typedef LIST(struct placed_pragma) pragma_list;

/* Null if it has complained. */
struct stream *stream_find(struct file *file, pragma_list pragmas, int index);

void complain(struct file *file, size_t at, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
int line_at(const struct stream *stream, size_t at);

/* names.c. The null cursor if none is visible there. */
CXCursor variable_named(const struct stream *stream, const char *name, size_t at);
const struct local *local_of(const struct stream *stream,
                             CXCursor variable); /* null for a global */

/* Steps to the next word of an expression that is not a member's name. Null at the end. */
const char *next_name(const char *text, const char **at);
cursor_list variables_in(const struct stream *stream, const char *expression, size_t at);

/* facts.c */
enum layout { LAYOUT_SCALAR, LAYOUT_POINTER, LAYOUT_ARRAY, LAYOUT_RECORD };
enum layout layout_of(CXCursor variable); /* an array of variable length counts as a pointer */
CXType element_of(CXCursor variable);

bool is_per_item(const struct stream *stream, CXCursor variable); /* declared in the loop's body */
bool is_in_loop(const struct stream *stream, CXCursor variable);  /* or in its header */
bool has_address_taken(const struct stream *stream, CXCursor variable);
bool declares(const struct part *part, CXCursor variable);

/* The first use of a variable, or of what it points to, that does at least `deed`; or null. */
const struct use *first_use(const struct effects *effects, CXCursor variable, bool beyond,
                            enum deed deed);
const struct use *first_overlap(const struct effects *effects, const struct use *use,
                                enum deed deed);

/* Whether a use sees what was there before the code began. Unless `strictly`, any earlier write
 * to an array or a struct, and any that may happen, is taken to prevent that. */
bool is_exposed(const struct effects *effects, const struct use *use, bool strictly);
const struct use *first_exposed(const struct effects *effects, CXCursor variable, bool beyond,
                                bool strictly);
bool always_assigns(const struct effects *effects, CXCursor variable);

/* bind.c */
void stream_bind(struct stream *stream);
struct binding *binding_of(const struct part *part, CXCursor variable); /* or null */

/* Whether a use is of the stage's own copy, rather than of what other parts see. */
bool is_private(const struct part *part, const struct use *use);

/* rules.c */
void stream_check(struct stream *stream);

/* outline.c: the functions that the stages become. */
const char *stream_functions(const struct stream *stream);
const char *function_name(const struct stream *stream, const char *kind, int number);
const char *marker_at(const struct stream *stream, size_t at); /* on a line of its own */

/* put.c */
enum { VALUE_ALIGNMENT = 16 }; /* as yoke_get promises */

/* Statements that put a datum, which `object` names, into `yoke_item`. */
const char *put_text(const struct stream *stream, const struct datum *datum, const char *object,
                     const char *first, const char *count);

/* Whether a stage after `part` frees what a pointer now points to. */
bool is_freed_after(const struct stream *stream, int part, CXCursor pointer);

/* rewrite.c */
struct change {
    struct span span;
    const char *text;
};
typedef LIST(struct change) change_list;

void stream_rewrite(const struct stream *stream, change_list *changes);

/* The text of a span with the changes made. They must not overlap. */
const char *changed_text(const struct source *source, struct span span, change_list changes);

#endif
