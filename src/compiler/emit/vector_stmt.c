/* Writes statements in lanes, turning branches that lanes disagree on into masks. */
#include "compiler/analysis/recurrence.h"
#include "compiler/analysis/reduction.h"
#include "compiler/emit/vector.h"

enum { CHEAP_BRANCH_NODES = 24, MOST_UNROLLED_NODES = 800 };

struct flow {
    int mask;      /* of the active lanes; 0 if all are */
    int loop_mask; /* of the lanes still in the innermost loop; 0 if they leave together */
    struct variable_set kept; /* what idle lanes still need */
    const struct stmt *count; /* an assignment that in effect adds one to its variable */
};

static void write_stmt(struct vectoriser *v, struct stmt *stmt, const struct flow *flow);
static void write_list(struct vectoriser *v, struct stmt *list, const struct flow *flow);

static bool needs_copy(const struct vectoriser *v, const struct variable *variable,
                       struct copy copy)
{
    unsigned varies = variable_varies(&v->variance, variable);
    return (!copy.row || (varies & BY_ROW)) && (!copy.vector || (varies & BY_LANE));
}

static const char *any_active(struct vectoriser *v, int mask)
{
    const char *all = NULL;
    EACH_COPY (v, copy, mask)
        all =
            all ? TEXT(v->out, "%s | %s", all, mask_name(v, mask, copy)) : mask_name(v, mask, copy);
    return TEXT(v->out, "yoke_any(%s)", all);
}

static void write_assign(struct vectoriser *v, const struct variable *variable, struct expr *value,
                         const struct flow *flow)
{
    EACH_COPY (v, copy, flow->mask) {
        if (!needs_copy(v, variable, copy))
            continue;
        const char *name = vector_name(v, variable, copy), *text;
        if (variable_varies(&v->variance, variable) & BY_LANE) {
            enum type type = vector_held_type(v, variable);
            text = type == variable->type ? vector_value(v, value, copy)
                                          : vector_repeated(v, type, row_value(v, value, copy.row));
            if (flow->mask && set_has(&flow->kept, variable))
                text = mask_blend(v, type, mask_name(v, flow->mask, copy), text, name);
        } else {
            text = row_value(v, value, copy.row);
        }
        put(v->out, "%s = %s;", name, text);
    }
}

/* A mask's lanes are -1, so subtracting it counts, in one instruction. */
static void write_count(struct vectoriser *v, const struct variable *variable, int mask)
{
    enum type type = vector_held_type(v, variable);
    EACH_COPY (v, copy, mask) {
        const char *ones = mask_for_width(v, mask_name(v, mask, copy), type);
        put(v->out, "%s -= %s;", vector_name(v, variable, copy), ones);
    }
}

static bool counts_lanes(const struct vectoriser *v, const struct stmt *stmt,
                         const struct flow *flow)
{
    if (stmt->kind != STMT_ASSIGN || !flow->mask || v->target->isa->has_bit_masks ||
        stmt->variable->type != TYPE_I32 ||
        !(variable_varies(&v->variance, stmt->variable) & BY_LANE))
        return false;
    const struct expr *sum = stmt->value;
    return stmt == flow->count ||
           (sum->op == OP_ADD && sum->operands[0]->variable == stmt->variable &&
            sum->operands[1]->op == OP_CONSTANT && sum->operands[1]->integer == 1);
}

/* An idle lane's term is the zero that changes no sum, not even another zero's sign. */
static void write_in_order(struct vectoriser *v, const struct stmt *assign, const struct flow *flow)
{
    enum type type = assign->variable->type;
    bool adds = assign->value->op == OP_ADD;
    EACH_COPY (v, copy, flow->mask) {
        const char *terms = vector_value(v, added_term(assign), copy);
        if (flow->mask)
            terms = mask_blend(v, type, mask_name(v, flow->mask, copy), terms,
                               vector_repeated(v, type, adds ? "-0.0" : "0.0"));
        put(v->out, "yoke_in_order(%s, %s, %s);", variable_name(v->printer, assign->variable),
            adds ? "+=" : "-=", terms);
    }
}

/* All loads come before any store, so that cc can share them between copies. */
static void write_store(struct vectoriser *v, const struct stmt *store, const struct flow *flow)
{
    LIST(const char *) values = {0};
    EACH_COPY (v, copy, flow->mask)
        PUSH(v->out->arena, values, vector_value(v, store->value, copy));
    const char **value = values.items;
    EACH_COPY (v, copy, v->fresh_lanes ? v->fresh_lanes : flow->mask) {
        if (v->stale_rows)
            put(v->out, "if (%s <= %d) {", v->stale_rows, copy.row);
        vector_store(v, store, *value++, copy);
        if (v->stale_rows)
            put(v->out, "}");
    }
}

int vector_narrow(struct vectoriser *v, int mask, struct expr *condition)
{
    int inner = ++v->names;
    EACH_COPY (v, copy, mask) {
        const char *lanes =
            mask ? mask_name(v, mask, copy) : TEXT(v->out, "~(%s){0}", vector_type(v, TYPE_TRUTH));
        if (condition)
            lanes = TEXT(v->out, "%s & %s", lanes, vector_value(v, condition, copy));
        put(v->out, "%s %s = %s;", vector_type(v, TYPE_TRUTH), mask_name(v, inner, copy), lanes);
    }
    return inner;
}

int vector_first(struct vectoriser *v, const char *count)
{
    int mask = ++v->names;
    for (struct copy copy = {0}; copy.vector < v->vectors; copy.vector++) {
        const char *lanes =
            mask_first(v, TEXT(v->out, "(i64)(%s) - %d", count, copy.vector * v->lanes));
        put(v->out, "%s %s = %s;", mask_type(v), mask_name(v, mask, copy), lanes);
    }
    return mask;
}

/* Testing whether any lane is active is a branch, which short safe code is better without. */
static bool needs_active_lane(struct vectoriser *v, struct stmt *list)
{
    expr_list all = all_exprs(v->printer->kernel, list);
    for (int i = 0; i < all.count; i++)
        if (all.items[i]->op == OP_LOAD || all.items[i]->op == OP_CALL ||
            expr_divides_unsafely(all.items[i]))
            return true;
    stmt_list stmts = all_stmts(v->printer->kernel, list);
    for (int i = 0; i < stmts.count; i++)
        if (stmt_is_loop(stmts.items[i]) || stmts.items[i]->kind == STMT_STORE)
            return true;
    return all.count > CHEAP_BRANCH_NODES;
}

static void write_if_active(struct vectoriser *v, struct stmt *list, const struct flow *flow)
{
    if (list == v->skipped)
        return;
    bool tests = needs_active_lane(v, list);
    if (tests)
        put(v->out, "if (%s) {", any_active(v, flow->mask));
    write_list(v, list, flow);
    if (tests)
        put(v->out, "}");
}

static void write_if(struct vectoriser *v, struct stmt *choice, const struct flow *flow)
{
    if (!stmt_diverges(&v->variance, choice)) {
        put(v->out, "if (%s) {", scalar_expr(v->printer, choice->value));
        write_list(v, choice->body, flow);
        if (choice->other)
            put(v->out, "} else {");
        write_list(v, choice->other, flow);
        put(v->out, "}");
        return;
    }
    struct flow yes = *flow, no = *flow;
    yes.mask = vector_narrow(v, flow->mask, choice->value);
    if (choice->other) {
        no.mask = vector_narrow(v, flow->mask, NULL);
        EACH_COPY (v, copy, 0)
            put(v->out, "%s &= ~%s;", mask_name(v, no.mask, copy), mask_name(v, yes.mask, copy));
    }
    add_kept(&v->variance, choice, choice->body, &yes.kept);
    add_kept(&v->variance, choice, choice->other, &no.kept);
    write_if_active(v, choice->body, &yes);
    write_if_active(v, choice->other, &no);
}

static void open_for(struct vectoriser *v, const struct stmt *loop)
{
    const char *name = variable_name(v->printer, loop->variable);
    if (loop->dimension >= 0) {
        scalar_own_range(v->printer, loop);
        put(v->out, "for (u64 %s_trip = 0; %s_trip < %s_trips; %s_trip++) {", name, name, name,
            name);
        put(v->out, "const i64 %s = %s;", name,
            scalar_counter_at(v->printer, loop, TEXT(v->out, "%s_trip", name)));
        return;
    }
    bool same_limit = !expr_varies(&v->variance, loop->value);
    if (same_limit && loop->trips &&
        loop->trips * all_exprs(v->printer->kernel, loop->body).count <= MOST_UNROLLED_NODES &&
        !list_has_loop(loop->body) && !v->row_loop)
        put(v->out, "_Pragma(\"GCC unroll %ld\")", loop->trips + 1);
    put(v->out, "for (i64 %s = %s; %s; %s += %s) {", name, scalar_expr(v->printer, loop->first),
        same_limit
            ? scalar_staying(v->printer, loop, name, scalar_expr(v->printer, for_limit(loop)))
            : "",
        name, scalar_expr(v->printer, loop->step));
}

static void write_in_turn(struct vectoriser *v, struct stmt *list, const struct flow *flow)
{
    for (int vector = 0, all = v->vectors; vector < all; vector++) {
        v->first_vector = vector;
        v->vectors = vector + 1;
        for (struct stmt *stmt = list; stmt; stmt = stmt->next)
            write_stmt(v, stmt, flow);
    }
    v->first_vector = 0;
    put(v->out, "if (!%s) break;", any_active(v, flow->mask));
}

/* A variable that is needed after its loop is up to date all through it. */
static const struct stmt *count_of(const struct stmt *loop)
{
    bool counts = loop->update && set_has(&loop->live_after, loop->update->variable) &&
                  loop->step->op == OP_CONSTANT && loop->step->integer == 1;
    return counts ? loop->update : NULL;
}

static void write_loop(struct vectoriser *v, struct stmt *loop, const struct flow *flow)
{
    struct kernel *kernel = v->printer->kernel;
    struct flow inner = *flow;
    inner.loop_mask = 0;
    inner.count = count_of(loop);
    if (vector_stages(v, loop, flow->mask)) {
        vector_open_stage(v, loop);
        write_list(v, loop->body, &inner);
        vector_close_stage(v);
        return;
    }
    if (stmt_diverges(&v->variance, loop))
        inner.mask = inner.loop_mask = vector_narrow(v, flow->mask, NULL);
    add_kept(&v->variance, loop, loop->body, &inner.kept);

    bool counts_in_lanes = loop->variable && variable_varies(&v->variance, loop->variable);
    if (counts_in_lanes)
        write_assign(v, loop->variable, loop->first, flow);
    if (loop->variable && !counts_in_lanes)
        open_for(v, loop);
    else
        put(v->out, "for (;;) {");
    if (loop->value && expr_varies(&v->variance, loop->value)) {
        EACH_COPY (v, copy, inner.mask) {
            const char *staying = vector_value(v, loop->value, copy);
            put(v->out, "%s &= %s;", mask_name(v, inner.mask, copy), staying);
        }
        put(v->out, "if (!%s) break;", any_active(v, inner.mask));
    }
    if (is_recurrence(&v->variance, loop))
        write_in_turn(v, loop->body, &inner);
    else
        write_list(v, loop->body, &inner);
    if (counts_in_lanes)
        write_assign(v, loop->variable,
                     ir_binary(kernel, OP_ADD, ir_variable(kernel, loop->variable),
                               ir_cast(kernel, loop->variable->type, loop->step)),
                     flow);
    put(v->out, "}");
}

static void write_break(struct vectoriser *v, const struct flow *flow)
{
    if (flow->mask == flow->loop_mask || !flow->loop_mask) {
        put(v->out, "break;");
        return;
    }
    EACH_COPY (v, copy, 0)
        put(v->out, "%s &= ~%s;", mask_name(v, flow->loop_mask, copy),
            mask_name(v, flow->mask, copy));
}

static void write_stmt(struct vectoriser *v, struct stmt *stmt, const struct flow *flow)
{
    scalar_line_mark(v->printer, stmt->line);
    if (stmt->kind == STMT_ASSIGN && set_has(&v->layout->in_order, stmt->variable))
        write_in_order(v, stmt, flow);
    else if (counts_lanes(v, stmt, flow))
        write_count(v, stmt->variable, flow->mask);
    else if (stmt->kind == STMT_ASSIGN)
        write_assign(v, stmt->variable, stmt->value, flow);
    else if (stmt->kind == STMT_STORE)
        write_store(v, stmt, flow);
    else if (stmt->kind == STMT_IF)
        write_if(v, stmt, flow);
    else if (stmt->kind == STMT_BREAK)
        write_break(v, flow);
    else
        write_loop(v, stmt, flow);
}

static void write_list(struct vectoriser *v, struct stmt *list, const struct flow *flow)
{
    for (struct stmt *stmt = list; stmt; stmt = stmt->next) {
        write_stmt(v, stmt, flow);
        if (!flow->loop_mask || stmt->kind != STMT_IF || !stmt_breaks(stmt))
            continue;
        if (flow->mask == flow->loop_mask) {
            put(v->out, "if (!%s) break;", any_active(v, flow->mask));
            continue;
        }
        EACH_COPY (v, copy, 0)
            put(v->out, "%s &= %s;", mask_name(v, flow->mask, copy),
                mask_name(v, flow->loop_mask, copy));
        write_if_active(v, stmt->next, flow);
        return;
    }
}

static void declare_counters(struct vectoriser *v, const struct stmt *loop, int stride)
{
    const char *name = variable_name(v->printer, loop->variable);
    EACH_COPY (v, copy, 0)
        if (needs_copy(v, loop->variable, copy))
            put(v->out, "const i64 %s = %s;", vector_name(v, loop->variable, copy),
                scalar_counter_at(v->printer, loop,
                                  v->variance.is_packed ? "batch"
                                                        : TEXT(v->out, "(%s_trip + %d)", name,
                                                               copy.row + copy.vector * stride)));
}

void vector_declare(struct vectoriser *v)
{
    const struct kernel *kernel = v->printer->kernel;
    declare_counters(v, v->loop, v->lanes);
    if (v->row_loop)
        declare_counters(v, v->row_loop, 0);
    else
        vector_declare_stages(v);
    struct variable_set fresh = assigned_in(v->loop->body);
    for (int i = 0; i < v->layout->sums.count; i++)
        set_remove(&fresh, v->layout->sums.items[i].variable);
    for (int i = 0; i < kernel->variables.count; i++) {
        const struct variable *variable = kernel->variables.items[i];
        unsigned varies = variable_varies(&v->variance, variable);
        EACH_COPY (v, copy, 0)
            if (varies && set_has(&fresh, variable) && needs_copy(v, variable, copy))
                put(v->out, "%s %s = {0};",
                    varies & BY_LANE ? vector_type(v, vector_held_type(v, variable))
                                     : type_name(variable->type),
                    vector_name(v, variable, copy));
    }
}

/* Lanes that the mask leaves out need only their sums. */
void vector_list(struct vectoriser *v, struct stmt *list, int mask)
{
    struct flow flow = {.mask = mask};
    for (int i = 0; i < v->layout->sums.count; i++)
        set_add(&flow.kept, v->layout->sums.items[i].variable);
    write_list(v, list, &flow);
}

void vector_body(struct vectoriser *v)
{
    vector_declare(v);
    vector_list(v, v->loop->body, 0);
}
