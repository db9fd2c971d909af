/* Two accesses clash if a sum of strides times trip numbers can fall in a small interval. Strides
 * usually nest as an array's dimensions do, so taking the largest first leaves each few values.
 * Only what survives that meets the general solver, which knows how the counters are tied. */
#include "memory/proof.h"

#include "base/common.h"
#include "memory/inequalities.h"

#include <stdlib.h>

enum { FEW_VALUES = 4, MOST_CASES = 256, ANY_ITERATIONS = -1 };

/* The unknowns that share a stride, added up with these signs. */
struct group {
    int64_t stride;
    struct interval range;
    short signs[MAX_UNKNOWNS];
};

/* Unknown k is the first access's trip in loop k, and YOKE_MAX_DEPTH + k is the second's. Loops
 * outside `level` have only the first kind. In loop `level` the first access comes later. */
struct question {
    const struct reach *sides[2];
    int level;
    /* An outer loop's two strides stay in groups of their own. That settles a[i][j] against
     * a[j][i], where their difference would hide the rows. */
    bool splits;
    struct group groups[MAX_UNKNOWNS];
    int count, cases;
};

static int unknown_of(const struct question *question, int side, int k)
{
    return side && k >= question->level ? YOKE_MAX_DEPTH + k : k;
}

static void add_group(struct question *question, struct group group)
{
    if (!group.stride)
        return;
    if (group.stride < 0) {
        group.stride = -group.stride;
        group.range = (struct interval){-group.range.high, -group.range.low};
        for (int k = 0; k < MAX_UNKNOWNS; k++)
            group.signs[k] = (short)-group.signs[k];
    }
    int at = 0;
    while (at < question->count && question->groups[at].stride > group.stride)
        at++;
    struct group *found = &question->groups[at];
    if (at == question->count || found->stride != group.stride) {
        memmove(found + 1, found, (size_t)(question->count++ - at) * sizeof *found);
        *found = (struct group){.stride = group.stride};
    }
    found->range.low += group.range.low;
    found->range.high += group.range.high;
    for (int k = 0; k < MAX_UNKNOWNS; k++)
        found->signs[k] = (short)(found->signs[k] + group.signs[k]);
}

/* Returns false if the two accesses cannot be in such iterations at all. */
static bool add_loop(struct question *question, int k)
{
    const struct reach *a = question->sides[0], *b = question->sides[1];
    struct group first = {a->address.strides[k], a->context->counters[k].trips, {0}};
    struct group second = {-b->address.strides[k], b->context->counters[k].trips, {0}};
    first.signs[k] = second.signs[unknown_of(question, 1, k)] = 1;
    if (k == question->level && first.range.high <= second.range.low)
        return false;
    if (k < question->level) {
        first.range = second.range = (struct interval){MAX(first.range.low, second.range.low),
                                                       MIN(first.range.high, second.range.high)};
        if (question->splits && first.stride != -second.stride)
            add_group(question, second);
        else
            first.stride += second.stride;
    } else if (k == question->level && first.stride == -second.stride) {
        first.signs[YOKE_MAX_DEPTH + k] = -1;
        first.range = (struct interval){MAX(first.range.low - second.range.high, 1),
                                        first.range.high - second.range.low};
    } else {
        add_group(question, second);
    }
    add_group(question, first);
    return first.range.low <= first.range.high;
}

static void add_between(struct inequalities *system, struct inequality row, struct interval range)
{
    row.constant = -range.low;
    inequalities_add(system, &row);
    for (int k = 0; k < MAX_UNKNOWNS; k++)
        row.factors[k] = -row.factors[k];
    row.constant = range.high;
    inequalities_add(system, &row);
}

static void add_context(struct inequalities *system, const struct question *question, int side)
{
    const struct context *context = question->sides[side]->context;
    for (int k = 0; k < context->depth; k++) {
        struct inequality row = {0};
        row.factors[unknown_of(question, side, k)] = 1;
        add_between(system, row, context->counters[k].trips);
    }
    for (int i = 0; i < context->constraint_count; i++) {
        struct inequality row = {.constant = context->constraints[i].rest.high};
        for (int k = 0; k < context->depth; k++)
            row.factors[unknown_of(question, side, k)] = context->constraints[i].strides[k];
        inequalities_add(system, &row);
    }
}

/* The groups from `open` on must add up to something in `target`. */
static bool may_be_solved(const struct question *question, int open, struct interval target)
{
    struct inequalities system;
    system.count = 0;
    add_context(&system, question, 0);
    add_context(&system, question, 1);
    struct inequality rest = {0}, order = {.constant = -1};
    for (int i = 0; i < question->count; i++) {
        struct inequality row = {0};
        for (int k = 0; k < MAX_UNKNOWNS; k++) {
            row.factors[k] = question->groups[i].signs[k];
            rest.factors[k] += i < open ? 0 : row.factors[k] * question->groups[i].stride;
        }
        add_between(&system, row, question->groups[i].range);
    }
    add_between(&system, rest, target);
    if (question->level != ANY_ITERATIONS) {
        order.factors[question->level] = 1;
        order.factors[YOKE_MAX_DEPTH + question->level] = -1;
        inequalities_add(&system, &order);
    }
    return inequalities_may_hold(&system);
}

static bool may_reach(struct question *question, int open, struct interval target)
{
    if (open == question->count)
        return target.low <= 0 && target.high >= 0 && may_be_solved(question, open, target);
    struct group *group = &question->groups[open];
    struct interval rest = {0, 0}, whole = group->range;
    int64_t divisor = group->stride;
    for (int i = open + 1; i < question->count; i++) {
        rest.low += question->groups[i].stride * question->groups[i].range.low;
        rest.high += question->groups[i].stride * question->groups[i].range.high;
        divisor = greatest_divisor(divisor, question->groups[i].stride);
    }
    int64_t low = MAX(whole.low, ceiling_divide(target.low - rest.high, group->stride));
    int64_t high = MIN(whole.high, floor_divide(target.high - rest.low, group->stride));
    if (low > high || ceiling_divide(target.low, divisor) > floor_divide(target.high, divisor))
        return false;
    if (high - low >= FEW_VALUES || ++question->cases > MOST_CASES)
        return may_be_solved(question, open, target);
    bool reached = false;
    for (int64_t value = low; value <= high && !reached; value++) {
        group->range = (struct interval){value, value};
        int64_t taken = value * group->stride;
        reached = may_reach(question, open + 1,
                            (struct interval){target.low - taken, target.high - taken});
    }
    group->range = whole;
    return reached;
}

/* Keeps every sum in this file far from overflow. No real array is that large. */
static bool is_tame(const struct reach *reach)
{
    const int64_t limit = FORM_LIMIT >> 6;
    struct interval range;
    for (int k = 0; k < reach->context->depth; k++)
        if (reach->address.strides[k] &&
            labs(reach->address.strides[k]) > limit / (reach->context->counters[k].trips.high + 1))
            return false;
    return form_range(&reach->address, reach->context, &range) && -limit < range.low &&
           range.high < limit;
}

static bool ask(const struct reach *later, const struct reach *earlier, int level, bool splits)
{
    struct question question;
    question.splits = splits;
    question.sides[0] = later;
    question.sides[1] = earlier;
    question.level = level;
    question.count = question.cases = 0;
    for (int k = 0; k < MAX(later->context->depth, earlier->context->depth); k++)
        if (!add_loop(&question, k))
            return false;
    struct interval a = later->address.rest, b = earlier->address.rest;
    return may_reach(&question, 0,
                     (struct interval){b.low - a.high - later->access->bytes + 1,
                                       b.high - a.low + earlier->access->bytes - 1});
}

static bool may_clash(const struct reach *later, const struct reach *earlier, int level)
{
    return !is_tame(later) || !is_tame(earlier) ||
           (ask(later, earlier, level, false) && (level < 1 || ask(later, earlier, level, true)));
}

/* Data may send a write anywhere, but C keeps it within the object that its pointer is into, and
 * from objects of another type. */
static bool cannot_reach(const struct nest *nest, const struct reach *write,
                         const struct reach *captured)
{
    const struct yoke_access *a = write->access, *b = captured->access;
    int64_t base = nest->arguments[a->argument].integer;
    if (!(a->flags & YOKE_ACCESS_SCATTERED) || nest->shape->arrays[a->argument].spacing)
        return false;
    if ((b->flags & YOKE_ACCESS_WHOLE) &&
        (base < captured->hull.low || base > captured->hull.high + 1))
        return true;
    return (a->flags & YOKE_ACCESS_TYPED) && (a->bytes != b->bytes || a->is_real != b->is_real);
}

static bool pair_is_independent(const struct nest *nest, const struct reach *write,
                                const struct reach *other, unsigned scope_flags)
{
    const struct yoke_shape *shape = nest->shape;
    if (!intervals_meet(write->hull, other->hull) ||
        (shape->arrays[write->access->argument].flags & YOKE_ARRAY_TERMS))
        return true;
    if (other->access->kind == YOKE_ACCESS_CAPTURED)
        return cannot_reach(nest, write, other) || !may_clash(write, other, ANY_ITERATIONS);
    if (write->access->argument != other->access->argument) {
        unsigned flags = shape->arrays[write->access->argument].flags |
                         shape->arrays[other->access->argument].flags;
        if (flags & YOKE_ARRAY_FRESH)
            return true;

        if (flags & YOKE_ARRAY_APART)
            return !may_clash(write, other, ANY_ITERATIONS);
    }
    if (scope_flags & PROOF_IN_ORDER)
        return true;
    for (int k = 0; k < MIN(write->context->depth, other->context->depth); k++) {
        int index = write->context->counters[k].scope;
        if (index != other->context->counters[k].scope || (k && k == write->access->held_from))
            break;
        if ((shape->scopes[index].kind == YOKE_SCOPE_DIMENSION ||
             (shape->scopes[index].flags & scope_flags)) &&
            (may_clash(write, other, k) || (write != other && may_clash(other, write, k))))
            return false;
    }
    return true;
}

bool nest_is_independent(const struct nest *nest, unsigned scope_flags, struct clash *clash)
{
    for (int w = 0; w < nest->reach_count; w++) {
        const struct reach *write = &nest->reaches[w];
        for (int i = 0; i < nest->reach_count && write->access->kind == YOKE_ACCESS_WRITE; i++) {
            const struct reach *other = &nest->reaches[i];
            bool already_seen = other->access->kind == YOKE_ACCESS_REREAD ||
                                (other->access->kind == YOKE_ACCESS_WRITE && i < w);
            if (!already_seen && !pair_is_independent(nest, write, other, scope_flags)) {
                *clash = (struct clash){write->access->argument, other->access->argument};
                return false;
            }
        }
    }
    return true;
}

bool nest_leaves_indexes(const struct nest *nest)
{
    const struct reach *end = nest->reaches + nest->reach_count;
    for (const struct reach *read = nest->reaches; read < end; read++) {
        if (read->access->kind != YOKE_ACCESS_READ ||
            !(nest->shape->arrays[read->access->argument].flags & YOKE_ARRAY_INDEXES))
            continue;
        for (const struct reach *write = nest->reaches; write < end; write++)
            if (write->access->kind == YOKE_ACCESS_WRITE && intervals_meet(read->hull, write->hull))
                return false;
    }
    return true;
}
