/* What the files that turn one C loop into IR share. */
#ifndef YOKE_FRONT_LOWER_H
#define YOKE_FRONT_LOWER_H

#include "compiler/front/cursor.h"
#include "compiler/ir/query.h"

#include <setjmp.h>

/* A function that holds directives. */
struct function {
    CXCursor cursor;
    cursor_list escaping; /* variables whose address it takes */
    bool has_goto;
};

/* A directive with the statement that it governs. */
struct construct {
    const struct directive *directive;
    CXCursor statement;
    struct construct *outer;
    struct region *region; /* for a `parallel` */
};

/* Where an object is. */
enum place_kind {
    PLACE_MEMORY,   /* array, offset */
    PLACE_PRIVATE,  /* declaration, field: it lives in IR variables, one for each scalar in it */
    PLACE_CAPTURED, /* declaration, path: it is outside the loop, and the host can name it */
    PLACE_NULL      /* only as a pointer's target */
};

struct place {
    enum place_kind kind;
    CXType type;
    struct array *array;
    struct expr *offset;
    CXCursor declaration;
    long field;

    /* A C expression for a captured object. In memory, one that has the same type, if any: only
     * the host knows the size of a variable-length array. */
    const char *path;
};

/* A number, or else a pointer to `target`. */
struct value {
    struct expr *number;
    struct place target;
};

/* A private pointer is an offset into the one array at which it ever points. */
struct binding {
    CXCursor declaration;
    long field;
    struct variable *variable;
    struct array *array;
};

/* A variable from outside the body, and whether the body has its own copy. */
struct sharing {
    CXCursor declaration;
    bool is_private;
};

struct lowering {
    const struct source *source;
    struct arena *arena;
    const struct function *function;
    const struct construct *construct;
    const struct construct *parallel; /* the region around a `for` directive, or null */
    struct site *site;
    struct kernel *kernel;
    jmp_buf refused;

    CXCursor body;
    cursor_list modified; /* variables that the body assigns, wholly or in part */
    LIST(struct sharing) sharings;
    LIST(struct binding) bindings;

    struct stmt **tail;       /* where the next statement goes */
    struct variable *skipped; /* set by `continue` in the innermost loop */
    int line, depth, nodes;
};

/* Leaves the loop on the host. The reason completes "loop stays on the host's threads: ". */
_Noreturn void refuse(struct lowering *lower, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Brackets each recursive step, so that a huge loop is refused and overflows nothing. */
void enter(struct lowering *lower);
void leave(struct lowering *lower);

void append(struct lowering *lower, struct stmt *stmt);
struct expr *in_temporary(struct lowering *lower, struct expr *value);

/* loop.c: the directive and its loop headers. Leaves `site->kernel` null if it refuses. */
void lower_loop(struct lowering *lower);

/* header.c: returns the loop as a FOR with no body. */
struct stmt *lower_header(struct lowering *lower, CXCursor loop, int dimension);

/* statement.c */
void lower_statement(struct lowering *lower, CXCursor statement);
void lower_loop_body(struct lowering *lower, CXCursor body);

/* expression.c */
struct value lower_value(struct lowering *lower, CXCursor expression);
struct expr *lower_number(struct lowering *lower, CXCursor expression);
struct expr *lower_condition(struct lowering *lower, CXCursor expression);
void lower_effects(struct lowering *lower, CXCursor expression);
struct expr *lower_constant(struct lowering *lower, CXCursor cursor); /* null if it is none */

/* choice.c: && and || and ?: */
struct expr *lower_logical(struct lowering *lower, bool is_and, CXCursor left, CXCursor right);
struct expr *lower_conditional(struct lowering *lower, CXCursor expression);

/* call.c */
struct expr *lower_call(struct lowering *lower, CXCursor call);

/* place.c */
enum type number_type(struct lowering *lower, CXType type);
struct expr *convert(struct lowering *lower, struct expr *number, CXType type);
struct place lower_place(struct lowering *lower, CXCursor expression);
struct place place_of_variable(struct lowering *lower, CXCursor declaration, CXType type);
struct value place_read(struct lowering *lower, struct place place);
void place_write(struct lowering *lower, struct place place, struct value value);
struct value place_address(struct lowering *lower, struct place place);
struct value pointer_add(struct lowering *lower, struct value pointer, struct expr *elements);
struct expr *place_bytes(struct lowering *lower, struct place place);
struct expr *capture(struct lowering *lower, const char *name, const char *source, enum type type);
struct array *capture_array(struct lowering *lower, const char *name, const char *source);

/* The members of a struct, or the elements of a small array. */
typedef LIST(struct place) place_list;
place_list place_parts(struct lowering *lower, struct place place);
void place_copy(struct lowering *lower, struct place to, struct place from);

/* sharing.c: OpenMP's data-sharing rules */
void find_modified(struct lowering *lower);
void find_escaping(struct arena *arena, struct function *function);
bool variable_is_private(struct lowering *lower, CXCursor declaration);
bool variable_escapes(const struct lowering *lower, CXCursor declaration);
bool variable_is_copied(const struct lowering *lower, const char *name); /* by a clause */

/* reuse.c: whether code in `scope` may read the value that the loop leaves in a variable */
bool variable_is_reused(const struct lowering *lower, CXCursor variable, CXCursor scope);

#endif
