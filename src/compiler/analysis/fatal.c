#include "compiler/analysis/fatal.h"

#include "compiler/ir/math.h"

/* What an iteration may have done so far. Arrays are bits. */
struct history {
    struct kernel *kernel;
    uint64_t read, written;
    bool inexact;
    LIST(const struct stmt *) stores; /* those that it is sure to have made */
    int loops;                        /* the inner ones that are open */
    bool is_due;                      /* a fatal path has been met since the last verdict */
    const char *reason;
};

static void note_reads(struct history *history, const struct expr *expr)
{
    for (int i = 0; i < expr->operand_count; i++)
        note_reads(history, expr->operands[i]);
    history->inexact |= expr->op == OP_CALL && !expr->function->exact;
    bool is_input = expr->op == OP_LOAD;
    for (int i = 0; i < history->stores.count && is_input; i++) {
        const struct stmt *store = history->stores.items[i];
        is_input = store->array != expr->array || store->value->type != expr->type ||
                   !store->offset->stable || !expr_equal(store->offset, expr->operands[0]);
    }
    history->read |= is_input ? UINT64_C(1) << expr->array->id : 0;
}

static void give_verdict(struct history *history)
{
    struct kernel *kernel = history->kernel;
    history->is_due = false;
    if (history->inexact || kernel->fast_math || kernel->contracts)
        history->reason =
            "it may end the program on a value whose last bits may differ in a kernel";
    for (int i = 0; i < kernel->arrays.count; i++) {
        kernel->arrays.items[i]->apart |= history->written >> i & 1;
        if ((history->read & history->written) >> i & 1)
            history->reason = arena_format(
                kernel->arena, "it may end the program after it has changed '%s', which it reads",
                kernel->arrays.items[i]->name);
    }
}

/* Inside an inner loop, what comes later in the text may have happened on an earlier trip. */
static void follow(struct history *history, const struct stmt *list)
{
    int stores = history->stores.count;
    for (const struct stmt *stmt = list; stmt; stmt = stmt->next) {
        for (int i = 0; i < COUNT(stmt->exprs); i++)
            if (stmt->exprs[i])
                note_reads(history, stmt->exprs[i]);
        if (stmt->kind == STMT_STORE) {
            history->written |= UINT64_C(1) << stmt->array->id;
            PUSH(history->kernel->arena, history->stores, stmt);
        }
        bool repeats = stmt_is_loop(stmt) && stmt->dimension < 0;
        history->inexact |= set_join(&(struct variable_set){0}, &stmt->reorderable);
        history->loops += repeats;
        /* The two arms of an IF do not follow each other. */
        uint64_t read = history->read, written = history->written;
        bool inexact = history->inexact;
        follow(history, stmt->body);
        if (stmt->other && !history->loops) {
            struct history taken = *history;
            history->read = read;
            history->written = written;
            history->inexact = inexact;
            follow(history, stmt->other);
            history->read |= taken.read;
            history->written |= taken.written;
            history->inexact |= taken.inexact;
        } else {
            follow(history, stmt->other);
        }
        history->loops -= repeats;
        history->is_due |= stmt->variable == history->kernel->fatal;
        if (history->is_due && !history->loops)
            give_verdict(history);
    }
    history->stores.count = stores;
}

const char *check_fatal_paths(struct kernel *kernel)
{
    struct history history = {.kernel = kernel};
    if (kernel->fatal)
        follow(&history, kernel->body);
    return history.reason;
}
