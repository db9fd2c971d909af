#include "memory/nest.h"

#include "base/common.h"

#include <stdlib.h>

/* The guess for a loop whose length depends on data. Measured times correct it. */
enum { UNKNOWN_TRIPS = 32 };

static bool moves_in_steps(const struct form *first, int64_t step)
{
    for (int k = 0; k < YOKE_MAX_DEPTH; k++)
        if (first->strides[k] % step)
            return false;
    return first->rest.low == first->rest.high;
}

/* Kernels hold a counter in 64 bits, so one that would wrap around cannot run. */
static void check_last_step(struct evaluation *evaluation, const struct context *context,
                            const struct yoke_scope *scope, struct interval step)
{
    const struct yoke_term *term = &evaluation->terms[scope->counter];
    const struct counter *counter = &context->counters[context->depth - 1];
    struct interval limits = term_limits(term);
    int64_t last = counter->origin + counter->step * counter->trips.high;
    if (term->bits == 64)
        evaluation->invalid |= limits.low == 0 && last + step.low < 0;
    else
        evaluation->invalid |= last + step.low < limits.low || last + step.high > limits.high;
}

/* Starts with every value from the first to the end of the type, which the condition then cuts. */
static void enter_counted(struct evaluation *evaluation, struct context *context,
                          const struct yoke_scope *scope, int index)
{
    bool descends = scope->flags & YOKE_SCOPE_DESCENDS;
    struct form first = evaluate(evaluation, context, scope->first),
                step = evaluate(evaluation, context, scope->step);
    struct interval starts, steps, limits = term_limits(&evaluation->terms[scope->counter]);
    bool known = form_range(&first, context, &starts) && form_range(&step, context, &steps) &&
                 (descends ? steps.high < 0 : steps.low > 0) && steps.low > INT32_MIN &&
                 steps.high < INT32_MAX;
    struct counter *counter = &context->counters[context->depth++];
    *counter = (struct counter){.known = known, .scope = index, .trips = {0, FORM_LIMIT}};
    if (!known) {
        context->exact = false;
        evaluation->invalid |= evaluation->terms[scope->counter].bits < 64;
        return;
    }
    bool regular = form_is_constant(&step) && moves_in_steps(&first, steps.low);
    counter->step = regular ? steps.low : descends ? -1 : 1;
    counter->origin = descends ? starts.high : starts.low;
    int64_t end = descends ? MAX(limits.low, counter->origin - FORM_LIMIT / 4)
                           : MIN(limits.high, counter->origin + FORM_LIMIT / 4);
    counter->trips.high = (end - counter->origin) / counter->step;
    context->exact &= regular;
    assume_at_most(evaluation, context, descends ? scope->counter : scope->first,
                   descends ? scope->first : scope->counter, 0);
    assume(evaluation, context, scope->condition, true);
    if (!context->empty && !(scope->flags & YOKE_SCOPE_NEVER_WRAPS))
        check_last_step(evaluation, context, scope, steps);
}

static void enter_dimension(struct evaluation *evaluation, struct context *context,
                            const struct yoke_scope *scope, int index,
                            const struct yoke_block *block)
{
    struct form first = evaluate(evaluation, context, scope->first),
                step = evaluate(evaluation, context, scope->step);
    context->counters[context->depth++] =
        (struct counter){form_is_constant(&first) && form_is_constant(&step),
                         index,
                         first.rest.low,
                         step.rest.low,
                         {block->begin[index], block->end[index] - 1}};
}

static double passes_of(const struct nest *nest, int index)
{
    const struct context *context = &nest->contexts[index];
    double passes = 1;
    for (int k = 0; k < context->depth; k++) {
        const struct counter *counter = &context->counters[k];
        int64_t trips = counter->trips.high - counter->trips.low + 1;
        bool bounded = trips < INT32_MAX / 2 ||
                       nest->shape->scopes[counter->scope].kind == YOKE_SCOPE_DIMENSION;
        passes *= bounded ? (double)trips : UNKNOWN_TRIPS;
    }
    for (; index >= 0; index = nest->shape->scopes[index].parent)
        passes *= nest->shape->scopes[index].kind == YOKE_SCOPE_REPEAT ? UNKNOWN_TRIPS : 1;
    return passes;
}

static void enter_scope(struct nest *nest, struct evaluation *evaluation, int index,
                        const struct yoke_block *block)
{
    const struct yoke_scope *scope = &nest->shape->scopes[index];
    struct context *context = &nest->contexts[index];
    *context = scope->parent < 0 ? (struct context){.exact = true} : nest->contexts[scope->parent];
    if (context->empty)
        return;
    if (scope->kind == YOKE_SCOPE_DIMENSION)
        enter_dimension(evaluation, context, scope, index, block);
    else if (scope->kind == YOKE_SCOPE_COUNTED)
        enter_counted(evaluation, context, scope, index);
    else if (scope->kind == YOKE_SCOPE_GUARD)
        assume(evaluation, context, scope->condition, true);
    context->exact &= !(scope->flags & YOKE_SCOPE_BREAKS) && scope->kind != YOKE_SCOPE_REPEAT;
    if (!context->empty)
        nest->work += passes_of(nest, index) * scope->operations;
}

static void add_reach(struct nest *nest, struct evaluation *evaluation,
                      const struct yoke_access *access)
{
    struct reach reach = {.access = access, .context = &nest->contexts[access->scope]};
    if (reach.context->empty)
        return;
    int64_t base = evaluation->arguments[access->argument].integer;
    struct form pointer = form_between(base, base),
                offset = evaluate(evaluation, reach.context, access->offset);
    reach.address = form_sum(&pointer, &offset, 1);
    if (!form_range(&reach.address, reach.context, &reach.hull)) {
        reach.address.known = false;
        reach.hull = (struct interval){-FORM_LIMIT, FORM_LIMIT};
    }
    reach.hull.high += access->bytes - 1;

    int extent =
        access->kind == YOKE_ACCESS_CAPTURED ? -1 : nest->shape->arrays[access->argument].extent;
    int64_t last = extent < 0 ? 0 : base + evaluation->arguments[extent].integer - 1;
    reach.clipped = extent >= 0 && (reach.hull.low < base || reach.hull.high > last);
    if (reach.clipped)
        reach.hull = (struct interval){MAX(reach.hull.low, base), MIN(reach.hull.high, last)};

    /* A program that is sure to run off its array gets whatever cc would give it. */
    evaluation->invalid |= reach.clipped && reach.context->exact && reach.address.known &&
                           reach.address.rest.low == reach.address.rest.high;
    if (reach.hull.low <= reach.hull.high)
        nest->reaches[nest->reach_count++] = reach;
}

bool nest_evaluate(struct nest *nest, const struct yoke_shape *shape,
                   const union yoke_value *arguments, const struct yoke_block *block,
                   index_reader *reader)
{
    size_t context_bytes = (size_t)shape->scope_count * sizeof(struct context);
    char *memory = calloc(1, context_bytes + (size_t)shape->access_count * sizeof(struct reach));
    *nest =
        (struct nest){.shape = shape, .arguments = arguments, .contexts = (struct context *)memory};
    if (!memory)
        return false;
    nest->reaches = (struct reach *)(memory + context_bytes);
    struct evaluation evaluation = {
        .terms = shape->terms, .arguments = arguments, .reader = reader, .arrays = shape->arrays};
    for (int i = 0; i < shape->scope_count; i++)
        enter_scope(nest, &evaluation, i, block);
    for (int i = 0; i < shape->access_count; i++)
        add_reach(nest, &evaluation, &shape->accesses[i]);
    return !evaluation.invalid;
}

void nest_free(struct nest *nest)
{
    free(nest->contexts);
}
