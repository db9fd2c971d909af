/* Makes a random OpenMP C program from a seed.
 *
 * Its result is fixed by C and OpenMP alone: it has no race and no undefined behaviour, and its
 * floating-point reductions are exact in any order. An iteration owns the elements that it writes,
 * and signed arithmetic is tracked so that it cannot overflow. */
#ifndef YOKE_TESTS_GENERATE_H
#define YOKE_TESTS_GENERATE_H

#include "base/arena.h"
#include "base/common.h"

/* In C's order of conversion, from int on. */
enum type { I8, U8, I16, U16, I32, U32, I64, U64, F32, F64, TYPE_COUNT };
extern const char *const TYPE_NAMES[TYPE_COUNT];

/* An expression. `bound` is the largest magnitude that an integer can have. */
struct term {
    const char *text;
    enum type type;
    double bound;
};

enum storage {
    FLAT,
    POINTER_SUM,
    VARIABLE_ROWS,
    STRUCTS,
    GLOBAL,
    BEHIND_STRUCT,
    ROW_POINTERS,
    STORAGE_COUNT
};

/* Each array is `NAME_rows` by `NAME_columns`. In one that is written, an iteration owns a row, a
 * column or a few elements of a row. */
enum ownership { READ_ONLY, OWNS_ROW, OWNS_COLUMN, OWNS_ELEMENTS };

struct array {
    const char *name;
    enum type type;
    enum storage storage;
    enum ownership ownership;
    const char *owner, *owners; /* an iteration's number, and how many numbers there are */
    int stride;                 /* how many elements OWNS_ELEMENTS gives it */
};

struct sum {
    const char *name, *symbol;
    enum type type;
    const char *guard; /* atomic or critical in place of a clause; or null */
};

/* Every counter and every size is below SIDE, with MARGIN to spare. */
enum { SIDE = 120, MARGIN = 8 };

struct generator {
    struct arena arena;
    uint64_t random;
    int names, indent;

    /* Of the loop in hand. */
    enum type favourite;
    bool single_width; /* it keeps to one type, as numerical code does */
    LIST(struct array) arrays;
    LIST(struct sum) sums;
    LIST(struct term) scalars, locals; /* only locals are assigned */
    LIST(struct term) counters;        /* the shared-out ones, then the inner ones */
    int dimensions;
    const char *helper; /* a call of its helper function, but for the last argument; or null */
    bool in_helper;
};

int below(struct generator *g, int bound);
bool one_in(struct generator *g, int count);
const char *any_word(struct generator *g, const char *words); /* of those that spaces separate */
enum type any_type(struct generator *g);
void line(struct generator *g, const char *format, ...) __attribute__((format(printf, 2, 3)));
#define TEXT(g, ...) arena_format(&(g)->arena, __VA_ARGS__)
#define ANY(g, list) ((list).items[below(g, (list).count)])

/* expression.c */
struct term whole_range(const char *text, enum type type);
struct term element_at(struct generator *g, const struct array *array, const char *row,
                       const char *column);
struct term any_element(struct generator *g, const struct array *array);
struct term any_term(struct generator *g, int depth);
struct term any_integer(struct generator *g, int depth);
struct term term_for(struct generator *g, enum type type, int depth); /* safe to assign to it */
const char *any_condition(struct generator *g, int depth);
bool may_overflow(struct term left, char symbol, struct term right);

/* statement.c */
void write_block(struct generator *g, int depth);
void write_assignment(struct generator *g, struct term target);
struct term write_declaration(struct generator *g);
void write_reduction(struct generator *g);
bool may_nest(const struct generator *g);
void open_for(struct generator *g, bool plain); /* its counter stays in [0, m + 4) */
void close_for(struct generator *g);
void write_body(struct generator *g);
void write_helper_body(struct generator *g);

/* loop.c: writes `loopN` and `tryN`, which calls it on several sizes and prints what it did. */
void write_loop(struct generator *g, int number);

/* steps.c: writes a whole program of another kind. */
void write_steps(struct generator *g);

/* idiom.c */
void write_idiom(struct generator *g); /* where `may_nest` */
void write_uneven_body(struct generator *g);

#endif
