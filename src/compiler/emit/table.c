/* Writes each loop's descriptor and shape, and the code that registers them. */
#include "compiler/analysis/shape.h"
#include "compiler/emit/emit.h"
#include "compiler/emit/scalar.h"
#include "compiler/ir/math.h"

static void write_terms(struct writer *out, const struct shape *shape, int index)
{
    put(out, "static const struct yoke_term terms%d[] = {", index);
    for (int i = 0; i < shape->terms.count; i++) {
        const struct yoke_term *t = &shape->terms.items[i];
        put(out, "{%d, %d, %d, {%d, %d, %d}, (long)%#lxUL},", t->op, t->bits, t->flags,
            t->operands[0], t->operands[1], t->operands[2], (unsigned long)t->value);
    }
    put(out, "};");
}

static void write_scopes(struct writer *out, const struct shape *shape, int index)
{
    put(out, "static const struct yoke_scope scopes%d[] = {", index);
    for (int i = 0; i < shape->scopes.count; i++) {
        struct yoke_scope s = shape->scopes.items[i].scope;
        const struct stmt *loop = shape->scopes.items[i].loop;
        if (loop)
            s.flags |= (loop->lanes || loop->in_tile ? YOKE_SCOPE_LANES : 0) |
                       (loop->in_grid ? YOKE_SCOPE_GRID : 0);
        put(out, "{%d, %d, %d, %d, %d, %d, %d, %u},", s.kind, s.flags, s.parent, s.counter, s.first,
            s.step, s.condition, s.operations);
    }
    put(out, "};");
}

static int array_flags(const struct array *array)
{
    return (array->apart ? YOKE_ARRAY_APART : 0) |
           (array->is_result || array->scratch_bytes ? YOKE_ARRAY_FRESH : 0) |
           (array->holds_indexes ? YOKE_ARRAY_INDEXES : 0) |
           (array->holds_terms ? YOKE_ARRAY_TERMS : 0) |
           (array->scratch_bytes ? YOKE_ARRAY_SCRATCH : 0);
}

static void write_accesses(struct writer *out, const struct site *site, int index)
{
    put(out, "static const struct yoke_access accesses%d[] = {", index);
    for (int i = 0; i < site->shape->accesses.count; i++) {
        const struct yoke_access *a = &site->shape->accesses.items[i];
        put(out, "{%d, %d, %d, %d, %d, %d, %d, %d},", a->kind, a->bytes, a->scope, a->argument,
            a->offset, a->held_from, a->is_real, a->flags);
    }
    put(out, "};");
    put(out, "static const struct yoke_array arrays%d[] = {", index);
    for (int i = 0; i < site->kernel->arrays.count; i++) {
        const struct array *array = site->kernel->arrays.items[i];
        const struct rows *rows = array->rows;
        put(out, "{%s, %d, %d, %d, %d, %d, %d},",
            quoted(out->arena, array->name, strlen(array->name)),
            array->extent ? array->extent->slot : -1, array_flags(array),
            MAX(array->element_bytes, 1), rows ? rows->spacing : 0, rows ? rows->table->slot : 0,
            rows ? rows->stride->slot : 0);
    }
    put(out, "};");
}

static int write_inputs(struct writer *out, const struct site *site, int index)
{
    const struct shape *shape = site->shape;
    bool is_input[YOKE_MAX_ARGUMENTS] = {0};
    for (int i = 0; i < shape->terms.count; i++)
        if (shape->terms.items[i].op == YOKE_TERM_ARGUMENT)
            is_input[shape->terms.items[i].value] = true;
    for (int i = 0; i < shape->accesses.count; i++)
        is_input[shape->accesses.items[i].argument] = true;
    for (int i = 0; i < site->kernel->arrays.count; i++)
        if (site->kernel->arrays.items[i]->extent)
            is_input[site->kernel->arrays.items[i]->extent->slot] = true;
    const char *list = "";
    int count = 0;
    for (int i = 0; i < YOKE_MAX_ARGUMENTS; i++)
        if (is_input[i])
            list = TEXT(out, count++ ? "%s, %d" : "%s%d", list, i);
    put(out, "static const unsigned short inputs%d[] = {%s};", index, list);
    return count;
}

static void write_sum_functions(struct writer *out, struct kernel *kernel, int index)
{
    struct printer printer = {.out = out, .kernel = kernel, .dialect = DIALECT_C};
    put(out, "static const struct yoke_sum sums%d[] = {", index);
    for (int i = 0; i < kernel->sums.count; i++) {
        const struct variable *sum = kernel->sums.items[i];
        put(out, "{%s, %d, %d, %d, %d},", quoted(out->arena, sum->name, strlen(sum->name)),
            type_is_float(sum->type) ? type_bytes(sum->type) : 0, sum->guard != NULL,
            sum->terms ? sum->terms->id : -1, sum->reduction == REDUCE_MULTIPLY);
    }
    put(out, "};");
    put(out, "static void clear%d(union yoke_value *sums) {", index);
    for (int i = 0; i < kernel->sums.count; i++) {
        const struct variable *sum = kernel->sums.items[i];
        put(out, "sums[%d] = (union yoke_value){.%s = %s};", i, value_member(sum->type),
            scalar_expr(&printer, reduction_identity(kernel, sum->reduction, sum)));
    }
    put(out, "}");
    put(out, "static void merge%d(union yoke_value *sums, const union yoke_value *more) {", index);
    for (int i = 0; i < kernel->sums.count; i++) {
        struct variable *sum = kernel->sums.items[i],
                        part = {.id = MAX_VARIABLES + i, .name = "part", .type = sum->type};
        const char *member = value_member(sum->type);
        put(out, "%s %s = sums[%d].%s, %s = more[%d].%s;", type_name(sum->type),
            variable_name(&printer, sum), i, member, variable_name(&printer, &part), i, member);
        struct expr *merged = reduction_merge(kernel, sum->reduction, ir_variable(kernel, sum),
                                              ir_variable(kernel, &part));
        put(out, "sums[%d].%s = %s;", i, member, scalar_expr(&printer, merged));
    }
    put(out, "}");
}

static void write_source(struct writer *out, const char *source)
{
    while (*source) {
        size_t length = strcspn(source, "\n") + 1;
        put(out, "%s%s", quoted(out->arena, source, length), source[length] ? "" : ",");
        source += length;
    }
}

/* What the contract lets differ from cc, the order of the loop's own reductions aside. */
static unsigned latitude_of(struct kernel *kernel)
{
    unsigned flags = kernel->fast_math || kernel->contracts ? YOKE_LOOP_INEXACT : 0;
    expr_list exprs = all_exprs(kernel, kernel->body);
    for (int i = 0; i < exprs.count; i++) {
        const struct math_function *function = exprs.items[i]->function;
        if (function)
            flags |= !function->exact                         ? YOKE_LOOP_INEXACT
                     : is_one_of(function->name, "fmin fmax") ? YOKE_LOOP_EITHER_ZERO
                                                              : 0;
    }
    stmt_list stmts = all_stmts(kernel, kernel->body);
    for (int i = 0; i < stmts.count; i++)
        if (set_join(&(struct variable_set){0}, &stmts.items[i]->reorderable))
            flags |= YOKE_LOOP_INEXACT;
    return flags;
}

bool site_must_meet(const struct site *site)
{
    bool has_terms = false;
    for (int i = 0; i < site->kernel->sums.count; i++)
        has_terms |= site->kernel->sums.items[i]->terms != NULL;
    return has_terms && site->in_team && !site->team_limit;
}

static unsigned flags_of(const struct site *site)
{
    unsigned flags =
        (site->level == LEVEL_ANYWHERE ? YOKE_LOOP_ANYWHERE : 0) |
        (site->shape->uneven || site->cost ? YOKE_LOOP_UNEVEN : 0) |
        (site->dynamic ? YOKE_LOOP_DYNAMIC : 0) | (site->nowait ? YOKE_LOOP_NOWAIT : 0) |
        (site->kernel->fast_math ? YOKE_LOOP_FAST_MATH : 0) | latitude_of(site->kernel);
    for (int i = 0; i < site->kernel->arrays.count; i++)
        flags |= site->kernel->arrays.items[i]->rows ? YOKE_LOOP_ROWS : 0;
    for (int i = 0; i < site->kernel->sums.count; i++) {
        const struct variable *sum = site->kernel->sums.items[i];
        if (type_is_float(sum->type) &&
            (sum->reduction == REDUCE_ADD || sum->reduction == REDUCE_MULTIPLY))
            flags |= YOKE_LOOP_FLOAT_SUM;
        flags |= sum->terms ? YOKE_LOOP_EXACT_SUM : 0;
    }
    stmt_list stmts = all_stmts(site->kernel, site->kernel->body);
    for (int i = 0; i < stmts.count; i++)
        flags |= stmts.items[i]->is_atomic ? YOKE_LOOP_ATOMIC : 0;
    flags |= (site->kernel->ordered ? YOKE_LOOP_ORDERED : 0) |
             (site->kernel->only_gathers ? YOKE_LOOP_ONLY_GATHERS : 0) |
             (site->shape->reads_indexes ? YOKE_LOOP_INDIRECT : 0) |
             (site_must_meet(site) ? YOKE_LOOP_MEETS : 0);
    return flags;
}

static void write_descriptor(struct writer *out, const struct unit *unit, int index, int inputs,
                             bool has_estimate)
{
    const struct site *site = unit->sites.items[index];
    struct kernel *kernel = site->kernel;
    put(out, "{");
    put(out, ".hash = %#lxUL, .file = %s, .line = %d,", unit->hash + (uint64_t)index,
        quoted(out->arena, site->file, strlen(site->file)), site->line);
    put(out, ".flags = %u, .needs = %u,", flags_of(site), arithmetic_needs(kernel));
    put(out, ".dimensions = %d, .argument_count = %d, .sum_count = %d,", kernel->dimensions,
        kernel->arrays.count + site->shape->scalars.count, kernel->sums.count);
    put(out, ".shape = {terms%d, scopes%d, accesses%d, arrays%d, inputs%d, %d, %d, %d, %d},", index,
        index, index, index, index, site->shape->scopes.count, site->shape->accesses.count,
        kernel->arrays.count, inputs);
    put(out, ".team = &team, .sums = sums%d, .clear_sums = clear%d, .merge_sums = merge%d,", index,
        index, index);
    if (has_estimate)
        put(out, ".estimate = estimate%d,", index);
    for (enum yoke_isa isa = 0; isa < YOKE_ISA_COUNT; isa++) {
        struct yoke_cpu_kernel cpu =
            unit->isas[isa] ? cpu_kernel_grain(site, isa) : (struct yoke_cpu_kernel){0};
        if (unit->isas[isa])
            put(out, ".cpu[%d] = {%s, %d, %d},", isa, cpu_kernel_name(unit, index, isa), cpu.grain,
                cpu.grain_dimension);
    }
    for (enum yoke_language language = 0;
         site->level == LEVEL_ANYWHERE && language < YOKE_LANGUAGE_COUNT; language++) {
        put(out, ".sources[%d] =", language);
        write_source(out, emit_gpu(site, language));
    }
    put(out, "},");
}

const char *emit_tables(const struct unit *unit)
{
    struct writer out = {.arena = unit->arena};
    put(&out, "/* Generated by yoke: what the runtime knows of each loop. See <yoke/loop.h>. */");
    put(&out, "#include <yoke/unit.h>");
    int *inputs = NEW_ARRAY(unit->arena, int, unit->sites.count);
    bool *estimates = NEW_ARRAY(unit->arena, bool, unit->sites.count);
    for (int i = 0; i < unit->sites.count; i++) {
        const struct site *site = unit->sites.items[i];
        put(&out, "\n/* The loop at line %d. */", site->line);
        write_terms(&out, site->shape, i);
        write_scopes(&out, site->shape, i);
        write_accesses(&out, site, i);
        inputs[i] = write_inputs(&out, site, i);
        write_sum_functions(&out, site->kernel, i);
        estimates[i] = write_estimate(&out, site, i);
        for (enum yoke_isa isa = 0; isa < YOKE_ISA_COUNT; isa++)
            if (unit->isas[isa])
                put(&out, "extern yoke_kernel_function %s;", cpu_kernel_name(unit, i, isa));
    }
    put(&out, "\nstatic struct yoke_loop loops[] = {");
    for (int i = 0; i < unit->sites.count; i++)
        write_descriptor(&out, unit, i, inputs[i], estimates[i]);
    put(&out, "};");
    put(&out, "YOKE_UNIT(yoke_loop_%016lx, loops)", unit->hash);
    return writer_text(&out);
}
