/* Writes a loop's CUDA or OpenCL kernel. Threads stride over the grid's loops, flattened so that
 * neighbours touch neighbouring memory. Reductions fold within a block, then on the host. */
#include "compiler/analysis/layout.h"
#include "compiler/analysis/shape.h"
#include "compiler/emit/emit.h"
#include "compiler/emit/scalar.h"
#include "compiler/ir/math.h"

#include <yoke/backend.h>

enum { CLASSES = 32, POINTS_PER_THREAD = 4 };

static const struct language {
    enum dialect dialect;
    const char *kernel, *function, *global, *shared, *barrier;
    const char *thread, *group, *groups;
    const char *f32_from_bits, *f64_from_bits, *add;
} LANGUAGES[YOKE_LANGUAGE_COUNT] = {
    [YOKE_LANGUAGE_CUDA] = {DIALECT_CUDA, "extern \"C\" __global__", "static __device__", "",
                            "__shared__", "__syncthreads()", "threadIdx.x", "blockIdx.x",
                            "gridDim.x", "__int_as_float", "__longlong_as_double", "atomicAdd"},
    [YOKE_LANGUAGE_OPENCL] = {DIALECT_OPENCL, "__kernel", "static", "__global ", "__local",
                              "barrier(CLK_LOCAL_MEM_FENCE)", "get_local_id(0)", "get_group_id(0)",
                              "get_num_groups(0)", "as_float", "as_double", "atomic_add"},
};

unsigned arithmetic_needs(struct kernel *kernel)
{
    unsigned needs = 0;
    expr_list all = all_exprs(kernel, kernel->body);
    for (int i = 0; i < kernel->sums.count; i++)
        PUSH(kernel->arena, all, ir_variable(kernel, kernel->sums.items[i]));
    for (int i = 0; i < all.count; i++) {
        const struct expr *expr = all.items[i];
        if (expr->type == TYPE_F64)
            needs |= YOKE_NEEDS_DOUBLE;
        if (expr->type == TYPE_F32)
            needs |=
                YOKE_NEEDS_FLOAT | (expr->op == OP_DIVIDE || expr->function == math_find("sqrt")
                                        ? YOKE_NEEDS_FLOAT_DIVISION
                                        : 0);
    }
    return needs;
}

static void write_prelude(struct printer *printer, const struct language *language)
{
    struct writer *out = printer->out;
    bool doubles = arithmetic_needs(printer->kernel) & YOKE_NEEDS_DOUBLE;
    if (language->dialect == DIALECT_OPENCL) {
        put(out, "#pragma OPENCL FP_CONTRACT OFF");
        if (doubles)
            put(out, "#pragma OPENCL EXTENSION cl_khr_fp64 : enable");
    }
    for (enum type type = TYPE_I8; type <= (doubles ? TYPE_F64 : TYPE_F32); type++)
        put(out, "typedef %s %s;", type_c_name(type), type_name(type));
    put(out, "#define yoke_f32_from_bits(bits) %s((i32)(bits))", language->f32_from_bits);
    put(out, "#define yoke_f64_from_bits(bits) %s((i64)(bits))", language->f64_from_bits);
    for (enum type type = TYPE_F32; type <= (doubles ? TYPE_F64 : TYPE_F32); type++) {
        const char *t = type_name(type);
        put(out, "%s inline %s yoke_fmin_%s(%s a, %s b) { return a < b || b != b ? a : b; }",
            language->function, t, t, t, t);
        put(out, "%s inline %s yoke_fmax_%s(%s a, %s b) { return a > b || b != b ? a : b; }",
            language->function, t, t, t, t);
    }
}

static void write_parameters(struct printer *printer, const struct language *language,
                             const struct shape *shape)
{
    struct writer *out = printer->out;
    const struct kernel *kernel = printer->kernel;
    put(out, "%s void yoke_kernel(", language->kernel);
    for (int i = 0; i < kernel->arrays.count; i++)
        put(out, "    %schar *buffer%d, i64 offset%d,", language->global, i, i);
    for (int i = 0; i < shape->scalars.count; i++)
        put(out, "    i64 word%d,", shape->scalars.items[i]->slot);
    for (int d = 0; d < kernel->dimensions; d++)
        put(out, "    i64 begin%d, i64 end%d,", d, d);
    put(out, "    %si64 *sums)", language->global);
}

static void declare_inputs(struct printer *printer, const struct language *language)
{
    struct writer *out = printer->out;
    struct kernel *kernel = printer->kernel;
    struct variable_set used = used_variables(kernel);
    for (int i = 0; i < kernel->arrays.count; i++)
        put(out,
            language->dialect == DIALECT_CUDA
                ? "%sconst u64 %s = __cvta_generic_to_global(buffer%d) + offset%d;"
                : "%schar *const %s = buffer%d + offset%d;",
            language->global, array_name(printer, kernel->arrays.items[i]), i, i);
    for (int i = 0; i < kernel->variables.count; i++) {
        const struct variable *variable = kernel->variables.items[i];
        const char *type = type_name(variable->type), *name = variable_name(printer, variable);
        if (variable->reduction != REDUCE_NONE)
            put(out, "%s %s = %s;", type, name,
                scalar_expr(printer, reduction_identity(kernel, variable->reduction, variable)));
        else if (variable->kind == VARIABLE_ARGUMENT && set_has(&used, variable))
            put(out,
                type_is_float(variable->type) ? "const %s %s = yoke_%s_from_bits(word%d);"
                                              : "const %s %s = (%s)word%d;",
                type, name, type, variable->slot);
    }
}

/* Its loops, from the one along which neighbouring threads lie to the outermost. */
struct grid {
    const struct stmt *loops[YOKE_MAX_DEPTH + 1];
    int count;
    struct stmt *body;
    const struct packing *packing; /* of the innermost, or null */
};

static struct grid declare_grid(struct printer *printer)
{
    struct grid grid = {{fastest_in_grid(printer->kernel)}, 1, printer->kernel->body, NULL};
    const char *points = "1";
    for (; grid.body && grid.body->in_grid; grid.body = grid.body->body) {
        const struct stmt *loop = grid.body;
        scalar_own_range(printer, loop);
        points =
            TEXT(printer->out, "%s * %s_trips", points, variable_name(printer, loop->variable));
        grid.packing = loop->lanes ? loop->lanes->packing : NULL;
        if (loop != grid.loops[0]) {
            memmove((void *)&grid.loops[2], (const void *)&grid.loops[1],
                    (size_t)(grid.count++ - 1) * sizeof(void *));
            grid.loops[1] = loop;
        }
    }
    put(printer->out, "const u64 points = %s;", points);
    return grid;
}

/* The counters and the locals of the iteration at `point`. */
static void declare_point(struct printer *printer, const struct grid *grid)
{
    struct writer *out = printer->out;
    put(out, "u64 trip, rest = point;");
    for (int i = 0; i < grid->count; i++) {
        const char *name = variable_name(printer, grid->loops[i]->variable);
        put(out, "trip = rest;");
        if (i + 1 < grid->count) { /* a GPU divides 32-bit numbers several times faster */
            put(out, "rest = points >> 32 ? trip / %s_trips : (u32)trip / (u32)%s_trips;", name,
                name);
            put(out, "trip -= rest * %s_trips;", name);
        }
        put(out, "const i64 %s = %s;", name, scalar_counter_at(printer, grid->loops[i], "trip"));
    }
    scalar_declare_locals(printer);
}

/* Class 0 is light, and each one above has twice the trips. */
static void write_classing(struct printer *printer, const struct language *language,
                           const struct grid *grid)
{
    struct writer *out = printer->out;
    const struct packing *packing = grid->packing;
    put(out, "for (u32 at = %s; at < size; at += %d) {", language->thread, YOKE_GROUP_SIZE);
    put(out, "const u64 point = tile + at;");
    put(out, "u32 kind = 0;");
    declare_point(printer, grid);
    scalar_list(printer, packing->lead);
    put(out, "if (%s) {", packing->guard ? scalar_expr(printer, packing->guard) : "1");
    scalar_list(printer, packing->inner);
    put(out, "for (i32 left = %s; kind++, left > 1; left >>= 1);",
        packing->trips ? scalar_expr(printer, packing->trips) : "0");
    put(out, "}");
    put(out, "seats[at] = %s(&classes[kind], 1U) * %d + kind;", language->add, CLASSES);
    put(out, "}");
}

/* A block sorts a tile of points by class, so that the threads of a warp run like iterations. */
static void write_packed_grid(struct printer *printer, const struct language *language,
                              const struct grid *grid)
{
    struct writer *out = printer->out;
    int most = POINTS_PER_THREAD * YOKE_GROUP_SIZE;
    put(out, "%s u32 classes[%d], seats[%d], picks[%d];", language->shared, CLASSES, most, most);
    put(out, "const u64 whole = points >= (u64)%s * %d ? %d : %d;", language->groups, most, most,
        YOKE_GROUP_SIZE);
    put(out, "for (u64 tile = %s * whole; tile < points; tile += %s * whole) {", language->group,
        language->groups);
    put(out, "const u32 size = points - tile < whole ? points - tile : whole;");
    put(out, "if (%s < %d) classes[%s] = 0;", language->thread, CLASSES, language->thread);
    put(out, "%s;", language->barrier);
    write_classing(printer, language, grid);
    put(out, "%s;", language->barrier);
    put(out, "for (u32 at = %s; at < size; at += %d) {", language->thread, YOKE_GROUP_SIZE);
    put(out, "u32 place = seats[at] / %d;", CLASSES);
    put(out, "for (u32 kind = seats[at] %% %d + 1; kind < %d; kind++) place += classes[kind];",
        CLASSES, grid->packing->trips ? CLASSES : 2);
    put(out, "picks[place] = at;");
    put(out, "}");
    put(out, "%s;", language->barrier);
    put(out, "for (u32 at = %s; at < size; at += %d) {", language->thread, YOKE_GROUP_SIZE);
    put(out, "const u64 point = tile + picks[at];");
    declare_point(printer, grid);
    scalar_list(printer, grid->body);
    put(out, "}");
    put(out, "}");
}

static void write_grid(struct printer *printer, const struct language *language)
{
    struct grid grid = declare_grid(printer);
    if (grid.packing) {
        write_packed_grid(printer, language, &grid);
        return;
    }
    put(printer->out,
        "for (u64 point = (u64)%s * %d + %s; point < points; point += (u64)%s * %d) {",
        language->group, YOKE_GROUP_SIZE, language->thread, language->groups, YOKE_GROUP_SIZE);
    declare_point(printer, &grid);
    scalar_list(printer, grid.body);
    put(printer->out, "}");
}

static void write_block_sum(struct printer *printer, const struct language *language, int index)
{
    struct writer *out = printer->out;
    struct kernel *kernel = printer->kernel;
    struct variable *sum = kernel->sums.items[index], *part = NEW(kernel->arena, struct variable);
    *part = (struct variable){.id = MAX_VARIABLES, .name = "part", .type = sum->type};
    const char *type = type_name(sum->type), *name = variable_name(printer, sum),
               *thread = language->thread;
    struct expr *merged = reduction_merge(kernel, sum->reduction, ir_variable(kernel, sum),
                                          ir_variable(kernel, part));
    put(out, "%s %s parts%d[%d];", language->shared, type, index, YOKE_GROUP_SIZE);
    put(out, "parts%d[%s] = %s;", index, thread, name);
    put(out, "for (u32 reach = %d; reach; reach /= 2) {", YOKE_GROUP_SIZE / 2);
    put(out, "%s;", language->barrier);
    put(out, "if (%s < reach) {", thread);
    put(out, "%s %s = parts%d[%s + reach];", type, variable_name(printer, part), index, thread);
    put(out, "parts%d[%s] = %s = %s;", index, thread, name, scalar_expr(printer, merged));
    put(out, "}");
    put(out, "}");
    put(out, "if (%s == 0)", thread);
    put(out, "    *(%s%s *)(sums + %s * %d + %d) = %s;", language->global,
        type_is_float(sum->type) ? type : "i64", language->group, kernel->sums.count, index, name);
}

const char *emit_gpu(const struct site *site, enum yoke_language which)
{
    const struct language *language = &LANGUAGES[which];
    struct writer out = {.arena = site->kernel->arena};
    struct printer printer = {.out = &out, .kernel = site->kernel, .dialect = language->dialect};
    put(&out, "/* Generated by yoke. */");
    write_prelude(&printer, language);
    write_parameters(&printer, language, site->shape);
    put(&out, "{");
    declare_inputs(&printer, language);
    write_grid(&printer, language);
    for (int i = 0; i < site->kernel->sums.count; i++)
        write_block_sum(&printer, language, i);
    put(&out, "}");
    return writer_text(&out);
}
