#include "compiler/analysis/stage.h"

#include "compiler/analysis/cost.h"
#include "compiler/analysis/variance.h"

/* Fewer trips than this keep their vectors in the first cache anyway. */
enum { LEAST_TRIPS = 16, MOST_LOADS = 8, MOST_STAGES = 4 };

struct stager {
    struct kernel *kernel;
    struct variance variance;
    struct variable_set inner; /* what the body assigns */
    uint64_t written;          /* a bit for each array */
    int stages;
};

static bool is_same_throughout(const struct stager *s, const struct expr *expr)
{
    return expr->stable && !expr_varies(&s->variance, expr) && !expr_uses_any(expr, &s->inner);
}

static bool gains(const struct stager *s, const struct stmt *loop, struct expr *load, bool in_tile)
{
    struct expr *offset = load->operands[0];
    struct variable_set others = s->inner;
    set_remove(&others, loop->variable);
    if (!offset->stable || expr_varies(&s->variance, offset) != BY_LANE ||
        !expr_uses(offset, loop->variable) || expr_uses_any(offset, &others) ||
        s->written >> load->array->id & 1)
        return false;
    return pattern_of(&s->variance, offset, load->type) == PATTERN_SCATTERED ||
           (in_tile && jumps_with(s->kernel, offset, loop->variable));
}

static void add_loads(struct stager *s, struct stmt *loop, struct expr *expr, struct stage *stage)
{
    for (int i = 0; i < expr->operand_count; i++)
        add_loads(s, loop, expr->operands[i], stage);
    for (int i = 0; i < stage->loads.count; i++)
        if (expr_equal(stage->loads.items[i], expr))
            return;
    if (expr->op == OP_LOAD && stage->loads.count < MOST_LOADS &&
        gains(s, loop, expr, stage->serves_rows))
        PUSH(s->kernel->arena, stage->loads, expr);
}

/* Only what every trip loads may be copied ahead. */
static void try_loop(struct stager *s, struct stmt *loop, bool serves_rows)
{
    if (loop->kind != STMT_FOR || !loop->value || list_has_loop(loop->body) ||
        list_breaks(loop->body) || loop->step->op != OP_CONSTANT ||
        !is_same_throughout(s, loop->first) || !is_same_throughout(s, for_limit(loop)) ||
        (serves_rows && loop->trips && loop->trips < LEAST_TRIPS) || s->stages == MOST_STAGES)
        return;
    struct stage stage = {.serves_rows = serves_rows, .number = s->stages};
    for (struct stmt *stmt = loop->body; stmt; stmt = stmt->next)
        if (stmt->value)
            add_loads(s, loop, stmt->value, &stage);
    if (!stage.loads.count)
        return;
    for (int i = 0; i < stage.loads.count; i++)
        stage.loads.items[i]->array->apart = true;
    loop->stage = NEW(s->kernel->arena, struct stage);
    *loop->stage = stage;
    s->stages++;
}

static void search(struct stager *s, struct stmt *list, bool in_tile, bool repeats)
{
    for (; list; list = list->next) {
        if (stmt_diverges(&s->variance, list))
            continue;
        if (in_tile || repeats)
            try_loop(s, list, in_tile);
        search(s, list->body, in_tile, repeats || stmt_is_loop(list));
        search(s, list->other, in_tile, repeats);
    }
}

void find_stages(struct kernel *kernel, const struct stmt *loop, const struct stmt *rows)
{
    struct stager s = {kernel, variance_of(kernel, loop, rows, loop->lanes),
                       .inner = assigned_in(loop->body)};
    access_list all = all_accesses(kernel, kernel->body);
    for (int i = 0; i < all.count; i++)
        s.written |= (uint64_t)all.items[i].writes << all.items[i].array->id;
    search(&s, loop->body, rows, false);
    loop->lanes->stages = s.stages;
    if (s.stages) /* lanes that walked through rows were kept few */
        vector_cost(&s.variance, &loop->lanes->widest_bytes);
}
