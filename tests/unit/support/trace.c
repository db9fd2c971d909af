#include "unit/support/trace.h"

#include "unit/support/test.h"

struct run {
    struct trace *trace;
    const struct draft *draft;
    uint64_t random;
    struct touch here;
    long passes_left;
    bool abandoned;
};

static int64_t in_type(const struct yoke_term *term, uint64_t value)
{
    int spare = 64 - term->bits;
    return term->flags & YOKE_TERM_SIGNED ? (int64_t)(value << spare) >> spare
                                          : (int64_t)(value << spare >> spare);
}

static bool is_less(const struct yoke_term *type, int64_t a, int64_t b)
{
    return type->flags & YOKE_TERM_SIGNED ? a < b : (uint64_t)a < (uint64_t)b;
}

static uint64_t divided(struct run *run, const struct yoke_term *term, int64_t a, int64_t b)
{
    bool whole = term->op == YOKE_TERM_DIVIDE;
    if ((run->abandoned |= b == 0 || (b == -1 && (a == INT64_MIN || a == INT32_MIN))))
        return 0;
    if (term->flags & YOKE_TERM_SIGNED)
        return whole ? a / b : a % b;
    return whole ? (uint64_t)a / (uint64_t)b : (uint64_t)a % (uint64_t)b;
}

static uint64_t shifted(struct run *run, const struct yoke_term *term, int64_t a, int64_t by)
{
    if ((run->abandoned |= by < 0 || by >= term->bits))
        return 0;
    if (term->op == YOKE_TERM_SHIFT_LEFT)
        return (uint64_t)a << by;
    return term->flags & YOKE_TERM_SIGNED ? (uint64_t)(a >> by) : (uint64_t)a >> by;
}

static uint64_t combined(struct run *run, const struct yoke_term *term, int64_t a, int64_t b)
{
    bool less = is_less(&run->draft->terms[term->operands[0]], a, b);
    switch (term->op) {
    case YOKE_TERM_ADD:
        return (uint64_t)a + (uint64_t)b;
    case YOKE_TERM_SUBTRACT:
        return (uint64_t)a - (uint64_t)b;
    case YOKE_TERM_MULTIPLY:
        return (uint64_t)a * (uint64_t)b;
    case YOKE_TERM_DIVIDE:
    case YOKE_TERM_REMAINDER:
        return divided(run, term, a, b);
    case YOKE_TERM_SHIFT_LEFT:
    case YOKE_TERM_SHIFT_RIGHT:
        return shifted(run, term, a, b);
    case YOKE_TERM_BIT_AND:
        return a & b;
    case YOKE_TERM_BIT_OR:
        return a | b;
    case YOKE_TERM_BIT_XOR:
        return a ^ b;
    case YOKE_TERM_MIN:
        return less ? a : b;
    case YOKE_TERM_MAX:
        return less ? b : a;
    case YOKE_TERM_LESS:
        return less;
    default:
        return a == b;
    }
}

static int64_t value_of(struct run *run, int index);

static uint64_t raw_value(struct run *run, const struct yoke_term *term)
{
    switch (term->op) {
    case YOKE_TERM_CONSTANT:
        return term->value;
    case YOKE_TERM_ARGUMENT:
        return run->draft->arguments[term->value].integer;
    case YOKE_TERM_COUNTER:
        return run->here.counters[term->value].value;
    case YOKE_TERM_ANY:
        return next_random(&run->random) >> (one_in(&run->random, 64) ? 0 : 61);
    case YOKE_TERM_CAST:
        return value_of(run, term->operands[0]);
    case YOKE_TERM_NOT:
        return !value_of(run, term->operands[0]);
    case YOKE_TERM_SELECT:
        return value_of(run, term->operands[value_of(run, term->operands[0]) ? 1 : 2]);
    default: {
        int64_t left = value_of(run, term->operands[0]);
        return combined(run, term, left, value_of(run, term->operands[1]));
    }
    }
}

static int64_t value_of(struct run *run, int index)
{
    const struct yoke_term *term = &run->draft->terms[index];
    uint64_t raw = raw_value(run, term);
    int64_t value = in_type(term, raw);
    if (value != (int64_t)raw && (term->flags & YOKE_TERM_EXACT))
        *(term->flags & YOKE_TERM_WRAPS ? &run->trace->wrapped : &run->abandoned) = true;
    return value;
}

static void note_access(struct run *run, const struct yoke_access *access)
{
    const struct draft *draft = run->draft;
    int64_t offset = value_of(run, access->offset);
    int extent = access->argument < DRAFT_ARRAYS ? draft->arrays[access->argument].extent : -1;
    run->abandoned |=
        run->trace->count == MOST_TOUCHES || offset < -(1L << 47) || offset > 1L << 47 ||
        (extent >= 0 && (offset < 0 || offset + access->bytes > draft->arguments[extent].integer));
    if (run->abandoned)
        return;
    run->here.access = access;
    run->here.address = draft->arguments[access->argument].integer + offset;
    run->trace->touches[run->trace->count++] = run->here;
}

static void run_scope(struct run *run, int index);

static void run_body(struct run *run, int index)
{
    const struct yoke_shape *shape = &run->draft->loop.shape;
    run->abandoned |= --run->passes_left < 0;
    for (int i = 0; i < shape->access_count; i++)
        if (shape->accesses[i].scope == index)
            note_access(run, &shape->accesses[i]);
    for (int i = index + 1; i < shape->scope_count; i++)
        if (shape->scopes[i].parent == index)
            run_scope(run, i);
    run->here.iteration += index == run->draft->loop.dimensions - 1;
}

static bool goes_on(struct run *run, int index, long trip)
{
    const struct yoke_scope *scope = &run->draft->scopes[index];
    if (scope->kind == YOKE_SCOPE_DIMENSION)
        return trip < run->draft->counts[index];
    return !((scope->flags & YOKE_SCOPE_BREAKS) && one_in(&run->random, 4)) &&
           value_of(run, scope->condition);
}

static void run_loop(struct run *run, int index)
{
    const struct yoke_scope *scope = &run->draft->scopes[index];
    int64_t first = value_of(run, scope->first), step = value_of(run, scope->step);
    int64_t *counter = &run->here.counters[run->here.depth].value;
    run->here.counters[run->here.depth++].scope = index;
    *counter = first;
    for (long trip = 0; !run->abandoned && goes_on(run, index, trip); trip++) {
        run_body(run, index);
        uint64_t next = (uint64_t)*counter + (uint64_t)step;
        *counter = in_type(&run->draft->terms[scope->counter], next);
        run->trace->wrapped |= *counter != (int64_t)next && scope->kind == YOKE_SCOPE_COUNTED;
    }
    run->here.depth--;
}

static void run_scope(struct run *run, int index)
{
    const struct yoke_scope *scope = &run->draft->scopes[index];
    if (scope->kind == YOKE_SCOPE_REPEAT)
        for (long left = between(&run->random, 0, 2); left; left--)
            run_body(run, index);
    else if (scope->kind != YOKE_SCOPE_GUARD)
        run_loop(run, index);
    else if (value_of(run, scope->condition))
        run_body(run, index);
}

static int by_address(const void *a, const void *b)
{
    const struct touch *left = a, *right = b;
    return (left->address > right->address) - (left->address < right->address);
}

bool trace_launch(struct trace *trace, const struct draft *draft, uint64_t seed)
{
    struct run run = {.trace = trace, .draft = draft, .random = ~seed, .passes_left = 2000};
    trace->count = 0;
    trace->wrapped = false;
    run_scope(&run, 0);
    if (!run.abandoned)
        qsort(trace->touches, (size_t)trace->count, sizeof trace->touches[0], by_address);
    return !run.abandoned;
}
