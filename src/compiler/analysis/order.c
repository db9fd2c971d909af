#include "compiler/analysis/order.h"

#include "compiler/analysis/dependence.h"
#include "compiler/analysis/shape.h"

static const char *why_writes_scatter(struct kernel *kernel, const struct shape *shape,
                                      access_list all)
{
    for (const struct access *write = all.items; write < all.items + all.count; write++) {
        const char *name = write->array->name;
        if (!write->writes || write->array->is_result)
            continue;
        if (write->stmt->is_atomic)
            return arena_format(kernel->arena,
                                "it updates elements of '%s' under '#pragma omp atomic'", name);
        if (write->array == shape->scattered_write || !offset_is_affine(kernel, write->offset))
            return arena_format(
                kernel->arena,
                "line %d writes '%s' at an index that is not linear in the loop counters",
                write->stmt->line, name);
    }
    return NULL;
}

/* A plain dependence is more likely a race, whose author should see that the loop did not lift. */
static bool excuses_dependence(const struct kernel *kernel, access_list all)
{
    uint64_t written = 0, excused = 0;
    for (const struct access *access = all.items; access < all.items + all.count; access++) {
        written |= (uint64_t)access->writes << access->array->id;
        excused |=
            (uint64_t)(access->array->per_thread || !access->offset->stable || kernel->knows_thread)
            << access->array->id;
    }
    return written & excused;
}

static bool gathers_what_it_writes(access_list all)
{
    uint64_t written = 0, gathered = 0;
    for (const struct access *access = all.items; access < all.items + all.count; access++) {
        written |= (uint64_t)access->writes << access->array->id;
        gathered |= (uint64_t)!access->offset->stable << access->array->id;
    }
    return written & gathered;
}

const char *choose_order(struct site *site)
{
    struct kernel *kernel = site->kernel;
    access_list all = all_accesses(kernel, kernel->body);
    const char *limit = why_writes_scatter(kernel, site->shape, all);
    for (struct stmt *loop = kernel->body; !limit && loop && loop->dimension >= 0;
         loop = loop->body)
        if ((limit = predict_dependence(kernel, loop)) && !excuses_dependence(kernel, all))
            return limit;
    kernel->ordered = limit;
    for (int i = 0; i < all.count && site->shape->scattered; i++)
        kernel->ordered |= all.items[i].writes && !all.items[i].array->is_result;
    kernel->only_gathers =
        kernel->ordered && !limit && !site->is_static && !gathers_what_it_writes(all);
    site->home_limit = limit;
    if (kernel->ordered && kernel->fatal)
        return "it may end the program, and its iterations cannot be proved independent";
    if (kernel->ordered && site->scheduled_later)
        return "its threads' shares depend on 'schedule(runtime)'";
    return NULL;
}
