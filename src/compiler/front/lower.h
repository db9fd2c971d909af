/* What the files that turn one C loop into IR share. */
#ifndef YOKE_FRONT_LOWER_H
#define YOKE_FRONT_LOWER_H

#include "compiler/front/attributes.h"
#include "compiler/ir/query.h"

#include <setjmp.h>

/* A function that the file defines. */
struct function {
    CXCursor cursor;
    const char *problem;  /* why libclang's view of it cannot be trusted, or null */
    bool surveyed;        /* the rest is filled when it is first needed */
    cursor_list escaping; /* variables whose address it takes */
    bool has_goto;
};

typedef LIST(struct function) function_list; /* in source order */

struct function *function_at(function_list functions, size_t offset); /* or null */

/* A directive with the statement that it governs. */
struct construct {
    const struct directive *directive;
    CXCursor statement;
    struct construct *outer;
    struct region *region; /* for a `parallel` */
    cursor_list bounds;    /* of a lifted loop: what the host evaluates of its headers */
};

/* Whether it is a `for` on its own, or a `loop` that means the same. */
bool construct_is_worksharing(const struct construct *construct);

/* A loop that is refused may lift in another way. */
struct attempt {
    bool unrolls;        /* see unroll.c */
    bool forks;          /* a `parallel for` becomes a team and a `for`; see thread.c */
    cursor_list spilled; /* private arrays that stay in memory; likewise */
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
    CXCursor declaration; /* or the call or the literal that made the object */
    int instance;         /* which inlined call it belongs to; 0 for the loop's own text */
    long field;
    const char *member; /* the name of the struct's member in which it lies, or null */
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
    int instance;
    long field;
    struct variable *variable;
    struct array *array;
    const struct value *known; /* what it holds throughout, if the front end can tell */
};

/* What a jump can leave. `skipped` is set by one that only skips the rest of the body. */
enum frame_kind { FRAME_ITERATION = 1, FRAME_LOOP = 2, FRAME_SWITCH = 4, FRAME_CALL = 8 };

struct frame {
    enum frame_kind kind;
    struct frame *outer;
    struct stmt **start;
    struct variable *skipped;
    int loops; /* as the lowering had when it opened */
};

/* A call whose body is being lowered in its place. */
struct inlining {
    const struct function *function;
    const struct inlining *outer;
    int instance;
    struct place result;
};

/* A variable from outside the body, and whether the body has its own copy. */
struct sharing {
    CXCursor declaration;
    bool is_private;
};

struct lowering {
    const struct source *source;
    struct arena *arena;
    const struct front_options *options;
    function_list functions;
    const struct function *function;
    const struct construct *construct;
    const struct construct *parallel; /* the region around a `for` directive, or null */
    struct site *site;
    struct kernel *kernel;
    jmp_buf refused;

    CXCursor body;
    cursor_list modified;  /* variables that the body assigns, wholly or in part */
    cursor_list addressed; /* variables whose address an inlined function takes */
    cursor_list visible;   /* globals that have passed check_visible */
    LIST(struct sharing) sharings;
    LIST(struct binding) bindings;

    struct stmt **tail; /* where the next statement goes */
    struct frame *frame;
    const struct inlining *inlining;
    int loops; /* the LOOPs that are open */
    int line, depth, nodes, instances;
    const struct directive *guard; /* the `atomic` or `critical` around the statement in hand */
    bool has_inlined;
    struct attempt attempt, wish;
    const char *thread_limit; /* why its threads cannot share a launch, or null */
    cursor_list bounds;
    int copies; /* that unrolling makes of the code in hand */
};

/* Leaves the loop on the host. The reason completes "loop stays on the host's threads: ". */
_Noreturn void refuse(struct lowering *lower, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Brackets each recursive step, so that a huge loop is refused and overflows nothing. */
void enter(struct lowering *lower);
void leave(struct lowering *lower);

void append(struct lowering *lower, struct stmt *stmt);
struct expr *in_temporary(struct lowering *lower, struct expr *value);

/* region.c: gives a `parallel` its `region`. `constructs` has one for each directive. */
void make_region(const struct source *source, const struct function *function,
                 const struct construct *constructs, struct construct *parallel);

/* loop.c: the directive and its loop headers. Leaves `site->kernel` null if it refuses. */
void lower_loop(struct lowering *lower);
void check_inner_directives(struct lowering *lower, size_t begin, size_t end);

/* header.c: returns the loop as a FOR with no body. */
struct stmt *lower_header(struct lowering *lower, CXCursor loop, int dimension);

/* statement.c */
void lower_statement(struct lowering *lower, CXCursor statement);
void lower_body(struct lowering *lower, CXCursor body, enum frame_kind kind);
void lower_if(struct lowering *lower, cursor_list parts); /* the condition, and one or two arms */
size_t block_gap(const struct source *source, CXCursor block, cursor_list parts); /* 0 if none */
void check_block(struct lowering *lower, CXCursor block, cursor_list parts);

/* jump.c: break, continue and return */
void open_frame(struct lowering *lower, struct frame *frame, enum frame_kind kind);
void close_frame(struct lowering *lower);
void lower_jump(struct lowering *lower, CXCursor jump);
void leave_iteration(struct lowering *lower);
struct stmt *open_loop(struct lowering *lower);
void close_loop(struct lowering *lower, struct stmt *loop);

/* fatal.c: returns false, having done nothing, unless the code is sure to end the program. */
bool lower_fatal(struct lowering *lower, CXCursor code);

/* guarded.c: `atomic` and `critical` */
bool is_guard(const struct directive *directive);
void lower_guarded(struct lowering *lower, const struct directive *guard, CXCursor statement);
const char *guard_in_force(struct lowering *lower); /* what follows "omp", or null */
void check_guard(struct lowering *lower, const struct variable *variable);

/* thread.c: what each thread has to itself, and a launch can use only inside that thread. */
void bind_to_thread(struct lowering *lower, const char *name, bool needs_clause);
bool variable_is_threadprivate(const struct lowering *lower, CXCursor declaration);
bool variable_is_per_thread(const struct lowering *lower, CXCursor declaration);
bool variable_is_spilled(const struct lowering *lower, CXCursor declaration);
void wish_to_spill(struct lowering *lower, struct place place);
struct place scratch_place(struct lowering *lower, struct place place);

/* rows.c: a pointer that each iteration reads from a table. `target` has its type. */
struct value read_row_pointer(struct lowering *lower, struct place place, struct place target);

/* switch.c */
void lower_switch(struct lowering *lower, CXCursor statement);

/* table.c: what a place in memory holds, if it is in a constant table; else null. */
struct expr *table_entry(struct lowering *lower, struct place place, enum type type);
bool indexes_table(CXCursor cursor, void *counter); /* by just that variable; for cursor_any */

/* unroll.c: returns false, having done nothing, if the loop is not one to unroll. */
bool lower_unrolled(struct lowering *lower, struct for_parts parts);

/* object.c: the making of private objects. A null initialiser zeroes one. */
void lower_declaration(struct lowering *lower, CXCursor declaration);
void initialise(struct lowering *lower, struct place place, CXCursor initialiser);
void define(struct lowering *lower, struct place place, CXCursor initialiser);
struct place unnamed_place(struct lowering *lower, CXCursor maker, const char *name);

/* order.c: C leaves the order of most operands open, so none may depend on another's call. */
struct operand {
    struct stmt **begin, **end;
    struct expr *expr;
};

struct operand operand_since(const struct lowering *lower, struct stmt **begin, struct value value);
void check_order(struct lowering *lower, struct operand a, struct operand b);
void lower_operands(struct lowering *lower, cursor_list cursors, struct value *values);

/* expression.c */
struct value lower_value(struct lowering *lower, CXCursor expression);
struct expr *lower_number(struct lowering *lower, CXCursor expression);
struct expr *lower_condition(struct lowering *lower, CXCursor expression);
struct value cast_pointer(struct lowering *lower, struct value value, CXType pointee);
void lower_effects(struct lowering *lower, CXCursor expression);
struct expr *lower_constant(struct lowering *lower, CXCursor cursor); /* null if it is none */

/* choice.c: && and || and ?: */
struct expr *lower_logical(struct lowering *lower, bool is_and, CXCursor left, CXCursor right);
struct expr *lower_conditional(struct lowering *lower, CXCursor expression);

/* call.c. A struct is the `target` of the value. */
struct value lower_call(struct lowering *lower, CXCursor call);

/* inline.c */
struct value lower_inlined(struct lowering *lower, CXCursor call, CXCursor definition);
void check_visible(struct lowering *lower, CXCursor global);

/* bytes.c: memset and memcpy. Returns false if `name` is neither. */
bool lower_bytes(struct lowering *lower, CXCursor call, const char *name, struct value *result);

/* peek.c: what the host reads from memory before the launch; null if it cannot. */
struct variable *peek(struct lowering *lower, struct place place, enum type type);
const char *host_address(struct lowering *lower, struct place place); /* likewise */

/* type.c */
enum type number_type(struct lowering *lower, CXType type);
struct expr *convert(struct lowering *lower, struct expr *number, CXType type);
CXType pointee_of(CXType type);

/* capture.c. `source` is C for the host. */
struct expr *capture(struct lowering *lower, const char *name, const char *source, enum type type);
struct array *capture_array(struct lowering *lower, const char *name, const char *source,
                            CXType element);
struct expr *read_captured(struct lowering *lower, struct place place, enum type type);
struct value place_address(struct lowering *lower, struct place place);

/* place.c */
struct place lower_place(struct lowering *lower, CXCursor expression);
struct place place_of_variable(struct lowering *lower, CXCursor declaration, CXType type);
struct value place_read(struct lowering *lower, struct place place);
void place_write(struct lowering *lower, struct place place, struct value value);
struct value pointer_add(struct lowering *lower, struct value pointer, struct expr *elements);
struct expr *place_bytes(struct lowering *lower, struct place place);
struct binding *find_binding(struct lowering *lower, struct place place, enum type type);
bool holds_pointer(struct place place);

/* The members of a struct, or the elements of a small array. */
typedef LIST(struct place) place_list;
place_list place_parts(struct lowering *lower, struct place place);
void place_copy(struct lowering *lower, struct place to, struct place from);

/* sharing.c: OpenMP's data-sharing rules */
void find_modified(struct lowering *lower, CXCursor code);
bool variable_is_modified(const struct lowering *lower, CXCursor declaration);
bool variable_is_addressed(const struct lowering *lower, CXCursor declaration);
void find_escaping(struct arena *arena, struct function *function);
struct variable *new_sum(struct lowering *lower, const char *name, enum type type,
                         enum reduction reduction);
bool variable_is_private(struct lowering *lower, CXCursor declaration);
bool variable_escapes(const struct lowering *lower, CXCursor declaration);
bool construct_copies(const struct construct *construct, const char *name); /* it may be null */
bool variable_is_copied(const struct lowering *lower, const char *name);    /* by a clause */

/* reuse.c: whether code in `scope` may read the value that the loop leaves in a variable */
bool variable_is_reused(const struct lowering *lower, CXCursor variable, CXCursor scope);

#endif
