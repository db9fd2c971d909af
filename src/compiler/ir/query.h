/* Questions about IR, and sets of its variables. */
#ifndef YOKE_IR_QUERY_H
#define YOKE_IR_QUERY_H

#include "compiler/ir/ir.h"

static inline bool set_has(const struct variable_set *set, const struct variable *variable)
{
    return set->words[variable->id / 64] >> variable->id % 64 & 1;
}

static inline void set_add(struct variable_set *set, const struct variable *variable)
{
    set->words[variable->id / 64] |= UINT64_C(1) << variable->id % 64;
}

static inline void set_remove(struct variable_set *set, const struct variable *variable)
{
    set->words[variable->id / 64] &= ~(UINT64_C(1) << variable->id % 64);
}

/* Returns whether `set` grew. */
bool set_join(struct variable_set *set, const struct variable_set *more);

bool expr_equal(const struct expr *a, const struct expr *b);
bool expr_is_invariant(const struct expr *expr); /* an integer of constants and arguments */
bool expr_has_op(const struct expr *expr, enum op op);
bool expr_uses(const struct expr *expr, const struct variable *variable);
bool expr_uses_any(const struct expr *expr, const struct variable_set *set);
void expr_add_uses(const struct expr *expr, struct variable_set *set);
bool expr_divides_unsafely(const struct expr *expr); /* this node alone: by 0, or by -1 */
bool expr_may_trap(const struct expr *expr);         /* it loads, or divides unsafely */

/* Strips conversions that lose nothing. */
struct expr *expr_unwidened(struct expr *expr);

struct expr *expr_replace(struct kernel *kernel, struct expr *expr, const struct variable *old,
                          struct expr *replacement);

/* Every statement in a list, nested ones too, in source order. */
typedef LIST(struct stmt *) stmt_list;
stmt_list all_stmts(struct kernel *kernel, struct stmt *list);

/* Every expression node in them, operands first. */
typedef LIST(struct expr *) expr_list;
expr_list all_exprs(struct kernel *kernel, struct stmt *list);

/* Every load and store in them. */
struct access {
    struct stmt *stmt;
    struct array *array;
    struct expr *offset;
    enum type type;
    bool writes;
};
typedef LIST(struct access) access_list;
access_list all_accesses(struct kernel *kernel, struct stmt *list);

/* A bit for each type that the list stores; and whether C's rules let such stores change what an
 * expression loads. */
unsigned types_stored_in(struct kernel *kernel, struct stmt *list);
bool expr_may_read(const struct kernel *kernel, const struct expr *expr, unsigned stored);

/* Variables that the list assigns, its loops' counters included. */
struct variable_set assigned_in(const struct stmt *list);

bool stmt_is_loop(const struct stmt *stmt);
bool stmt_breaks(const struct stmt *stmt); /* it may leave the loop that holds it */
bool list_breaks(const struct stmt *list);
bool list_has_loop(const struct stmt *list);
void for_estimate_trips(struct stmt *loop, const struct expr *limit); /* which may be null */
struct expr *for_limit(const struct stmt *loop);

#endif
