#include "compiler/analysis/liveness.h"

static struct variable_set flow(struct kernel *kernel, struct stmt *list, struct variable_set live,
                                const struct variable_set *at_break);

/* Starting from the last pass's answer keeps nested loops from multiplying the passes. */
static struct variable_set flow_loop(struct kernel *kernel, struct stmt *loop)
{
    struct variable_set head = loop->body ? loop->body->live_before : (struct variable_set){0};
    if (loop->kind == STMT_FOR) {
        set_join(&head, &loop->live_after);
        expr_add_uses(loop->step, &head);
        if (loop->value)
            expr_add_uses(loop->value, &head);
    }
    struct variable_set entry;
    do
        entry = flow(kernel, loop->body, head, &loop->live_after);
    while (set_join(&head, &entry));
    if (loop->kind == STMT_FOR) {
        set_remove(&head, loop->variable);
        expr_add_uses(loop->first, &head);
    }
    return head;
}

static struct variable_set flow_stmt(struct kernel *kernel, struct stmt *stmt,
                                     const struct variable_set *at_break)
{
    struct variable_set live = stmt->live_after;
    if (stmt_is_loop(stmt))
        return flow_loop(kernel, stmt);
    if (stmt->kind == STMT_BREAK)
        return *at_break;
    if (stmt->kind == STMT_ASSIGN) {
        if (!set_has(&live, stmt->variable))
            return live;
        set_remove(&live, stmt->variable);
    } else if (stmt->kind == STMT_IF) {
        struct variable_set other = flow(kernel, stmt->other, live, at_break);
        live = flow(kernel, stmt->body, live, at_break);
        set_join(&live, &other);
    } else {
        expr_add_uses(stmt->offset, &live);
    }
    expr_add_uses(stmt->value, &live);
    return live;
}

static struct stmt *reversed(struct stmt *list)
{
    struct stmt *done = NULL;
    while (list) {
        struct stmt *next = list->next;
        list->next = done;
        done = list;
        list = next;
    }
    return done;
}

static struct variable_set flow(struct kernel *kernel, struct stmt *list, struct variable_set live,
                                const struct variable_set *at_break)
{
    struct stmt *last = reversed(list);
    for (struct stmt *stmt = last; stmt; stmt = stmt->next) {
        stmt->live_after = live;
        stmt->live_before = live = flow_stmt(kernel, stmt, at_break);
    }
    reversed(last);
    return live;
}

static bool is_dead(const struct stmt *stmt)
{
    if (stmt->kind == STMT_ASSIGN)
        return !set_has(&stmt->live_after, stmt->variable);
    bool empty = !stmt->body && !stmt->other;
    return empty && (stmt->kind == STMT_IF || (stmt->kind == STMT_FOR && stmt->dimension < 0));
}

static bool remove_dead(struct stmt **link)
{
    bool removed = false;
    while (*link) {
        struct stmt *stmt = *link;
        removed |= remove_dead(&stmt->body);
        removed |= remove_dead(&stmt->other);
        if (stmt->kind == STMT_BREAK && stmt->next) {
            stmt->next = NULL;
            removed = true;
        }
        if (is_dead(stmt)) {
            *link = stmt->next;
            removed = true;
        } else {
            link = &stmt->next;
        }
    }
    return removed;
}

void prune(struct kernel *kernel)
{
    struct variable_set results = {0};
    for (int i = 0; i < kernel->sums.count; i++)
        set_add(&results, kernel->sums.items[i]);
    do {
        stmt_list all = all_stmts(kernel, kernel->body);
        for (int i = 0; i < all.count; i++)
            all.items[i]->live_before = (struct variable_set){0};
        flow(kernel, kernel->body, results, &results);
    } while (remove_dead(&kernel->body));
}

bool loop_carries(const struct stmt *loop, const struct variable_set *assigned,
                  const struct variable *variable)
{
    return variable->kind == VARIABLE_LOCAL && set_has(assigned, variable) &&
           (set_has(&loop->live_after, variable) || set_has(&loop->body->live_before, variable));
}
