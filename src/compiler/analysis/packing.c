#include "compiler/analysis/packing.h"

#include "compiler/analysis/cost.h"

/* In simple instructions for each iteration: of sifting it, and of sorting it too. */
static const double SIFTING_COST = 4, SORTING_COST = 24;

/* Packed lanes gather what they would have loaded at once, and that may cost this much more. */
static const double MOST_GATHERING = 1.5;

struct search {
    struct kernel *kernel;
    struct variance variance;
    struct variable_set sums;
    struct variable_set irregular; /* they may jump from one iteration to the next */
    unsigned stored;               /* a bit for each type, before the statement in hand */
};

/* Where a value changes smoothly, neighbours are alike already. */
static bool is_irregular(const struct search *search, const struct expr *expr)
{
    for (int i = 0; i < expr->operand_count; i++)
        if (is_irregular(search, expr->operands[i]))
            return true;
    bool jumps = expr->op == OP_LOAD || expr->op == OP_REMAINDER || expr->op == OP_BIT_AND ||
                 expr->op == OP_BIT_XOR;
    return (jumps && expr_varies(&search->variance, expr)) ||
           (expr->variable && set_has(&search->irregular, expr->variable));
}

/* A statement before the key, and the types that may have been stored before it. */
struct step {
    struct stmt stmt; /* a copy, alone in its list */
    unsigned stored;
};
typedef LIST(struct step) step_list;

/* Returns the first statement that is or holds a loop or, failing that, the costliest branch. */
static struct stmt *find_key(struct search *search, struct stmt *list, step_list *steps)
{
    struct stmt *key = NULL;
    int most = 0;
    for (struct stmt *stmt = list; stmt; stmt = stmt->next) {
        if (stmt_is_loop(stmt) || list_has_loop(stmt->body) || list_has_loop(stmt->other)) {
            key = stmt;
            break;
        }
        int size = all_exprs(search->kernel, stmt->body).count +
                   all_exprs(search->kernel, stmt->other).count;
        key = size > most ? stmt : key;
        most = MAX(most, size);
    }
    for (struct stmt *stmt = list; key && stmt != key; stmt = stmt->next) {
        struct step step = {*stmt, search->stored};
        step.stmt.next = NULL;
        PUSH(search->kernel->arena, *steps, step);
        stmt_list all = all_stmts(search->kernel, &step.stmt);
        bool jumps = false;
        for (int i = 0; i < all.count; i++)
            jumps |= all.items[i]->value && is_irregular(search, all.items[i]->value);
        search->stored |= types_stored_in(search->kernel, &step.stmt);
        struct variable_set assigned = assigned_in(&step.stmt);
        if (jumps)
            set_join(&search->irregular, &assigned);
    }
    return key;
}

static bool sets_meet(const struct variable_set *a, const struct variable_set *b)
{
    for (int i = 0; i < COUNT(a->words); i++)
        if (a->words[i] & b->words[i])
            return true;
    return false;
}

/* Links the steps that give the `needed` variables their values. Returns false if they cannot run
 * early, and again later. */
static bool slice(const struct search *search, step_list steps, struct variable_set *needed,
                  struct stmt **list)
{
    for (int i = steps.count - 1; i >= 0; i--) {
        struct step *step = &steps.items[i];
        struct variable_set assigned = assigned_in(&step->stmt);
        if (!sets_meet(&assigned, needed))
            continue;
        stmt_list all = all_stmts(search->kernel, &step->stmt);
        for (int s = 0; s < all.count; s++) {
            const struct stmt *part = all.items[s];
            if (part->kind == STMT_STORE ||
                expr_may_read(search->kernel, part->value, step->stored) ||
                (part->variable && set_has(&search->sums, part->variable)))
                return false;
            expr_add_uses(part->value, needed);
        }
        struct stmt *copy = NEW(search->kernel->arena, struct stmt);
        *copy = step->stmt;
        copy->next = *list;
        *list = copy;
    }
    return !sets_meet(needed, &search->sums);
}

static void find_trips(struct search *search, struct stmt *loop, step_list steps,
                       struct variable_set *needed, struct packing *packing)
{
    struct kernel *kernel = search->kernel;
    if (!loop || loop->kind != STMT_FOR || !loop->value ||
        (!is_irregular(search, loop->first) && !is_irregular(search, for_limit(loop))) ||
        !stmt_diverges(&search->variance, loop))
        return;
    struct expr *first = ir_cast(kernel, TYPE_U32, loop->first),
                *limit = ir_cast(kernel, TYPE_U32, for_limit(loop));
    struct expr *trips = ir_cast(kernel, TYPE_I32,
                                 ir_binary(kernel, OP_SUBTRACT, loop->descends ? first : limit,
                                           loop->descends ? limit : first));
    struct variable_set more = *needed;
    struct stmt *inner = NULL;
    expr_add_uses(trips, &more);
    if (expr_may_read(search->kernel, trips, search->stored) ||
        !slice(search, steps, &more, &inner))
        return;
    *needed = more;
    expr_list all = all_exprs(kernel, loop->body);
    for (int i = 0; i < all.count; i++)
        packing->is_slow |=
            all.items[i]->op == OP_DIVIDE || all.items[i]->op == OP_CALL ||
            (all.items[i]->op == OP_LOAD && expr_varies(&search->variance, all.items[i]));
    packing->inner = inner;
    packing->trips = trips;
    packing->least_waste = (int)(SORTING_COST / lane_cost(&search->variance, loop->body)) + 1;
}

static bool find_guard(struct search *search, struct stmt *choice, step_list steps,
                       struct packing *packing)
{
    double costs[] = {lane_cost(&search->variance, choice->body),
                      lane_cost(&search->variance, choice->other)};
    bool is_other = costs[1] > costs[0];
    if (costs[is_other] < 2 * (costs[!is_other] + SIFTING_COST) ||
        !stmt_diverges(&search->variance, choice) || !is_irregular(search, choice->value) ||
        expr_may_read(search->kernel, choice->value, search->stored))
        return false;
    packing->guard = is_other ? ir_unary(search->kernel, OP_NOT, choice->value) : choice->value;
    packing->heavy = is_other ? choice->other : choice->body;
    struct variable_set needed = {0};
    step_list inner_steps = {0};
    expr_add_uses(packing->guard, &needed);
    struct stmt *loop = find_key(search, packing->heavy, &inner_steps);
    find_trips(search, loop, inner_steps, &needed, packing);
    return slice(search, steps, &needed, &packing->lead);
}

struct packing *find_packing(struct kernel *kernel, struct stmt *loop)
{
    struct search search = {.kernel = kernel,
                            .variance = variance_of(kernel, loop, NULL, loop->lanes)};
    if (kernel->never_packs || !search.variance.diverges)
        return NULL;
    struct variance packed = search.variance;
    packed.is_packed = true;
    if (lane_cost(&packed, loop->body) > MOST_GATHERING * lane_cost(&search.variance, loop->body))
        return NULL;
    for (int i = 0; i < loop->lanes->sums.count; i++)
        set_add(&search.sums, loop->lanes->sums.items[i].variable);

    struct packing *packing = NEW(kernel->arena, struct packing);
    step_list steps = {0};
    struct stmt *key = find_key(&search, loop->body, &steps);
    if (key && key->kind == STMT_IF)
        return find_guard(&search, key, steps, packing) ? packing : NULL;
    find_trips(&search, key, steps, &(struct variable_set){0}, packing);
    return packing->trips ? packing : NULL;
}
