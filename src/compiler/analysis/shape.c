#include "compiler/analysis/shape.h"

#include "compiler/analysis/polynomial.h"
#include "compiler/ir/math.h"

enum { MOST_TERMS = 4096, MOST_STEPS = 1 << 18, SMALL_RANGE_BITS = 16 };

struct builder {
    struct kernel *kernel;
    struct shape *shape;
    LIST(const struct stmt *) loops;  /* the enclosing FORs, outermost first */
    LIST(const struct stmt *) stores; /* those that this iteration is sure to have made */
    struct variable_set counters, unbounded_counters[2]; /* the second, if indexes are read */
    uint64_t written;                                    /* a bit for each array */
    bool follows_loads;                                  /* terms may read indexes... */
    bool in_guard;                                       /* ...but not for a guard */
    bool is_scattered;
    int steps;
};

static unsigned short intern(struct builder *builder, struct yoke_term term)
{
    struct shape *shape = builder->shape;
    for (int i = 0; i < shape->terms.count; i++) {
        const struct yoke_term *old = &shape->terms.items[i];
        if (old->op == term.op && old->value == term.value && old->bits == term.bits &&
            old->flags == term.flags &&
            memcmp(old->operands, term.operands, sizeof term.operands) == 0)
            return (unsigned short)i;
    }
    shape->too_large |= shape->terms.count == MOST_TERMS;
    if (!shape->too_large)
        PUSH(builder->kernel->arena, shape->terms, term);
    return (unsigned short)(shape->terms.count - 1);
}

static enum yoke_term_op extreme_op(const struct expr *select)
{
    struct expr *const *sides = select->operands[0]->operands;
    if (select->operands[0]->op != OP_LESS && select->operands[0]->op != OP_LESS_EQUAL)
        return YOKE_TERM_SELECT;
    for (int larger = 0; larger < 2; larger++)
        if (expr_equal(sides[larger], select->operands[1]) &&
            expr_equal(sides[!larger], select->operands[2]))
            return larger ? YOKE_TERM_MAX : YOKE_TERM_MIN;
    return YOKE_TERM_SELECT;
}

/* The same value with only the operators that terms have. */
static struct expr *simplified(struct kernel *kernel, struct expr *expr)
{
    struct expr *left = expr->operands[0], *right = expr->operands[1];
    switch (expr->op) {
    case OP_NEGATE:
        return ir_binary(kernel, OP_SUBTRACT, ir_integer(kernel, expr->type, 0), left);
    case OP_COMPLEMENT:
        return ir_binary(kernel, OP_BIT_XOR, ir_integer(kernel, expr->type, -1), left);
    case OP_LESS_EQUAL:
        return ir_unary(kernel, OP_NOT, ir_binary(kernel, OP_LESS, right, left));
    case OP_NOT_EQUAL:
        return ir_unary(kernel, OP_NOT, ir_binary(kernel, OP_EQUAL, left, right));
    case OP_AND:
        return ir_select(kernel, left, right, ir_integer(kernel, TYPE_TRUTH, 0));
    case OP_OR:
        return ir_select(kernel, left, ir_integer(kernel, TYPE_TRUTH, 1), right);
    default:
        return NULL;
    }
}

static void describe_leaf(const struct builder *builder, const struct expr *expr,
                          struct yoke_term *term)
{
    term->op = expr->variable->kind == VARIABLE_ARGUMENT ? YOKE_TERM_ARGUMENT : YOKE_TERM_COUNTER;
    term->value = expr->variable->slot;
    for (int depth = 0; depth < builder->loops.count; depth++)
        if (builder->loops.items[depth]->variable == expr->variable)
            term->value = depth;
}

static bool is_index(const struct builder *builder, const struct expr *expr)
{
    return expr->op == OP_ANY && expr->array && !(builder->written >> expr->array->id & 1);
}

static bool is_bounded(const struct builder *builder, const struct expr *expr, bool reading);

/* `in_address` holds while the path from an offset has been linear. */
static unsigned short term_of(struct builder *builder, struct expr *expr, bool in_address)
{
    static const unsigned char OPS[] = {[OP_CONSTANT] = YOKE_TERM_CONSTANT,
                                        [OP_ANY] = YOKE_TERM_ANY,
                                        [OP_CAST] = YOKE_TERM_CAST,
                                        [OP_NOT] = YOKE_TERM_NOT,
                                        [OP_ADD] = YOKE_TERM_ADD,
                                        [OP_SUBTRACT] = YOKE_TERM_SUBTRACT,
                                        [OP_MULTIPLY] = YOKE_TERM_MULTIPLY,
                                        [OP_DIVIDE] = YOKE_TERM_DIVIDE,
                                        [OP_REMAINDER] = YOKE_TERM_REMAINDER,
                                        [OP_SHIFT_LEFT] = YOKE_TERM_SHIFT_LEFT,
                                        [OP_SHIFT_RIGHT] = YOKE_TERM_SHIFT_RIGHT,
                                        [OP_BIT_AND] = YOKE_TERM_BIT_AND,
                                        [OP_BIT_OR] = YOKE_TERM_BIT_OR,
                                        [OP_BIT_XOR] = YOKE_TERM_BIT_XOR,
                                        [OP_LESS] = YOKE_TERM_LESS,
                                        [OP_EQUAL] = YOKE_TERM_EQUAL,
                                        [OP_SELECT] = YOKE_TERM_SELECT};
    struct kernel *kernel = builder->kernel;
    if ((builder->shape->too_large |= ++builder->steps > MOST_STEPS))
        return 0;
    struct expr *simpler = simplified(kernel, expr);
    if (simpler)
        return term_of(builder, simpler, in_address);

    struct yoke_term term = {.op = OPS[expr->op], .value = expr->integer};
    term.bits = (unsigned char)(expr->type == TYPE_TRUTH ? 1 : 8 * type_bytes(expr->type));
    term.flags = type_is_signed(expr->type) ? YOKE_TERM_SIGNED : 0;
    in_address &= is_linear(kernel, expr);
    if (in_address)
        term.flags |= YOKE_TERM_EXACT | (may_wrap(kernel, expr) ? YOKE_TERM_WRAPS : 0);
    if (expr->op == OP_VARIABLE)
        describe_leaf(builder, expr, &term);
    if (expr->op == OP_SELECT)
        term.op = (unsigned char)extreme_op(expr);
    if (expr->op == OP_ANY) {
        if (builder->follows_loads && !builder->in_guard && is_index(builder, expr) &&
            is_bounded(builder, expr, true)) {
            term.op = YOKE_TERM_LOAD;
            term.value = expr->array->id;
            term.operands[0] = term_of(builder, expr->operands[0], true);
            builder->shape->reads_indexes = expr->array->holds_indexes = true;
        }
        return intern(builder, term);
    }
    int skipped = term.op == YOKE_TERM_MIN || term.op == YOKE_TERM_MAX;
    for (int i = skipped; i < expr->operand_count; i++)
        term.operands[i - skipped] = term_of(builder, expr->operands[i], in_address);
    return intern(builder, term);
}

/* Predicts whether a launch will find a useful range for a closed form. */
static bool is_bounded(const struct builder *builder, const struct expr *expr, bool reading)
{
    if (expr->type == TYPE_TRUTH || 8 * type_bytes(expr->type) <= SMALL_RANGE_BITS)
        return true;
    bool bounded[3] = {true, true, true};
    for (int i = 0; i < expr->operand_count; i++)
        bounded[i] = is_bounded(builder, expr->operands[i], reading);
    switch (expr->op) {
    case OP_ANY:
        return reading && is_index(builder, expr) && (bounded[0] || expr->array->extent);
    case OP_VARIABLE:
        return !set_has(&builder->unbounded_counters[reading], expr->variable);
    case OP_BIT_AND:
        return bounded[0] || bounded[1];
    case OP_REMAINDER:
        return bounded[1];
    case OP_SHIFT_RIGHT:
        return bounded[0] ||
               8L * type_bytes(expr->type) - expr->operands[1]->integer <= SMALL_RANGE_BITS;
    default:
        return bounded[0] && bounded[1] && bounded[2];
    }
}

static int add_scope(struct builder *builder, int parent, struct yoke_scope scope,
                     const struct stmt *loop)
{
    struct shape *shape = builder->shape;
    scope.parent = (short)parent;
    shape->too_large |= shape->scopes.count == YOKE_MAX_SCOPES;
    if (shape->scopes.count < YOKE_MAX_SCOPES)
        PUSH(builder->kernel->arena, shape->scopes, {scope, loop});
    return shape->scopes.count - 1;
}

static int add_guard(struct builder *builder, int parent, struct expr *condition, bool holds)
{
    condition = holds ? condition : ir_unary(builder->kernel, OP_NOT, condition);
    builder->in_guard = true;
    struct yoke_scope guard = {.kind = YOKE_SCOPE_GUARD,
                               .condition = term_of(builder, condition, false)};
    builder->in_guard = false;
    return add_scope(builder, parent, guard, NULL);
}

static void add_access(struct builder *builder, struct yoke_access access)
{
    struct shape *shape = builder->shape;
    for (int i = 0; i < shape->accesses.count; i++)
        if (memcmp(&shape->accesses.items[i], &access, sizeof access) == 0)
            return;
    shape->too_large |= shape->accesses.count == YOKE_MAX_ACCESSES;
    if (!shape->too_large)
        PUSH(builder->kernel->arena, shape->accesses, access);
}

static void add_array_access(struct builder *builder, int scope, enum yoke_access_kind kind,
                             const struct array *array, struct expr *offset, enum type type)
{
    for (int i = 0; i < builder->stores.count && kind == YOKE_ACCESS_READ; i++) {
        const struct stmt *store = builder->stores.items[i];
        if (store->array == array && store->value->type == type && offset->stable &&
            expr_equal(store->offset->closed, offset))
            kind = YOKE_ACCESS_REREAD;
    }
    struct shape *shape = builder->shape;
    bool is_scattered = !is_bounded(builder, offset, false);
    builder->is_scattered |= is_scattered;
    shape->scattered = is_scattered && !array->extent ? array : shape->scattered;
    shape->scattered_write =
        is_scattered && kind == YOKE_ACCESS_WRITE ? array : shape->scattered_write;
    shape->unbounded =
        !is_bounded(builder, offset, true) && !array->extent ? array : shape->unbounded;
    bool is_typed = !builder->kernel->aliases_freely && type_bytes(type) > 1;
    add_access(builder,
               (struct yoke_access){(unsigned char)kind, (unsigned char)type_bytes(type),
                                    (unsigned short)scope, (unsigned short)array->id,
                                    term_of(builder, offset, true), 0, type_is_float(type),
                                    (is_scattered || !offset->stable ? YOKE_ACCESS_SCATTERED : 0) |
                                        (is_typed ? YOKE_ACCESS_TYPED : 0)});
}

unsigned own_operations(const struct expr *expr)
{
    if (!expr->operand_count || expr->stable)
        return 0;
    return expr->op == OP_CALL ? (expr->function->exact ? 4 : 20) : expr->op == OP_DIVIDE ? 4 : 1;
}

static void add_expr(struct builder *builder, int scope, const struct expr *expr)
{
    for (int i = 0; i < expr->operand_count; i++)
        add_expr(builder, scope, expr->operands[i]);
    if (expr->op == OP_LOAD)
        add_array_access(builder, scope, YOKE_ACCESS_READ, expr->array, expr->operands[0]->closed,
                         expr->type);
    builder->shape->scopes.items[scope].scope.operations += own_operations(expr);
}

static void add_list(struct builder *builder, int scope, const struct stmt *list);

static void add_loop(struct builder *builder, int parent, const struct stmt *loop)
{
    struct yoke_scope scope = {.kind = YOKE_SCOPE_REPEAT, .operations = 1};
    scope.flags = (list_breaks(loop->body) ? YOKE_SCOPE_BREAKS : 0) |
                  (loop->descends ? YOKE_SCOPE_DESCENDS : 0) |
                  (loop->never_wraps ? YOKE_SCOPE_NEVER_WRAPS : 0);
    builder->shape->uneven |= list_breaks(loop->body);
    if (loop->kind == STMT_FOR) {
        scope.kind = loop->value ? YOKE_SCOPE_COUNTED : YOKE_SCOPE_DIMENSION;
        PUSH(builder->kernel->arena, builder->loops, loop);
        scope.counter = term_of(builder, ir_variable(builder->kernel, loop->variable), false);
        scope.first = term_of(builder, loop->first->closed, false);
        scope.step = term_of(builder, loop->step->closed, false);
    }
    if (scope.kind == YOKE_SCOPE_COUNTED) {
        const struct expr *bounds[] = {loop->first->closed, for_limit(loop)->closed};
        scope.condition = term_of(builder, loop->value->closed, false);
        for (int i = 0; i < COUNT(bounds); i++) {
            builder->shape->uneven |=
                !bounds[i]->stable || expr_uses_any(bounds[i], &builder->counters);
            for (int reading = 0; reading < 2; reading++)
                if (!is_bounded(builder, bounds[i], reading))
                    set_add(&builder->unbounded_counters[reading], loop->variable);
        }
    }
    if (loop->kind == STMT_FOR)
        set_add(&builder->counters, loop->variable);
    add_list(builder, add_scope(builder, parent, scope, loop), loop->body);
    builder->loops.count -= loop->kind == STMT_FOR;
}

static void add_list(struct builder *builder, int scope, const struct stmt *list)
{
    int stores = builder->stores.count;
    for (const struct stmt *stmt = list; stmt && !builder->shape->too_large; stmt = stmt->next) {
        for (int i = 0; i < COUNT(stmt->exprs) && scope >= 0; i++)
            if (stmt->exprs[i])
                add_expr(builder, scope, stmt->exprs[i]);
        if (stmt_is_loop(stmt))
            add_loop(builder, scope, stmt);
        if (stmt->kind == STMT_STORE) {
            add_array_access(builder, scope, YOKE_ACCESS_WRITE, stmt->array, stmt->offset->closed,
                             stmt->value->type);
            PUSH(builder->kernel->arena, builder->stores, stmt);
        }
        if (stmt->kind != STMT_IF)
            continue;
        builder->shape->uneven |= list_has_loop(stmt->body) || list_has_loop(stmt->other);
        bool leaves = stmt->body && stmt->body->kind == STMT_BREAK;
        if (stmt->body && !leaves)
            add_list(builder, add_guard(builder, scope, stmt->value->closed, true), stmt->body);
        if (stmt->other)
            add_list(builder, add_guard(builder, scope, stmt->value->closed, false), stmt->other);
        if (leaves)
            scope = add_guard(builder, scope, stmt->value->closed, false);
    }
    builder->stores.count = stores;
}

static int add_scalar(struct builder *builder, struct variable *variable)
{
    PUSH(builder->kernel->arena, builder->shape->scalars, variable);
    return variable->slot = builder->kernel->arrays.count + builder->shape->scalars.count - 1;
}

static void add_watch(struct builder *builder, const struct variable *watched)
{
    struct variable *address = NEW(builder->kernel->arena, struct variable);
    *address = (struct variable){.name = watched->name,
                                 .type = TYPE_U64,
                                 .kind = VARIABLE_ARGUMENT,
                                 .source = watched->address};
    add_access(
        builder,
        (struct yoke_access){
            YOKE_ACCESS_CAPTURED, (unsigned char)type_bytes(watched->type), 0,
            (unsigned short)add_scalar(builder, address),
            term_of(builder, ir_integer(builder->kernel, TYPE_I64, 0), false), 0,
            type_is_float(watched->type),
            watched->address[0] == '&' && !strchr(watched->address, '.') ? YOKE_ACCESS_WHOLE : 0});
}

static struct builder build(struct kernel *kernel, bool follows_loads)
{
    struct builder builder = {.kernel = kernel,
                              .shape = NEW(kernel->arena, struct shape),
                              .follows_loads = follows_loads};
    access_list all = all_accesses(kernel, kernel->body);
    for (int i = 0; i < all.count; i++)
        builder.written |= (uint64_t)all.items[i].writes << all.items[i].array->id;
    for (int i = 0; i < kernel->variables.count; i++)
        if (kernel->variables.items[i]->kind == VARIABLE_ARGUMENT)
            add_scalar(&builder, kernel->variables.items[i]);
    add_list(&builder, -1, kernel->body);
    for (int i = 0; i < kernel->variables.count; i++)
        if (kernel->variables.items[i]->address)
            add_watch(&builder, kernel->variables.items[i]);
    builder.shape->too_large |=
        kernel->arrays.count + builder.shape->scalars.count > YOKE_MAX_ARGUMENTS;
    return builder;
}

/* Reading indexes takes time at launch, so only a loop that needs them has such terms. */
struct shape *shape_of(struct kernel *kernel)
{
    struct builder builder = build(kernel, false);
    return builder.is_scattered && !builder.shape->too_large ? build(kernel, true).shape
                                                             : builder.shape;
}

void shape_note_held(struct shape *shape, const struct stmt *loop, const struct array *array)
{
    for (int i = 0; i < shape->accesses.count; i++) {
        struct yoke_access *access = &shape->accesses.items[i];
        int at = access->argument == array->id ? access->scope : -1, depth = 0;
        while (at >= 0 && shape->scopes.items[at].loop != loop)
            at = shape->scopes.items[at].scope.parent;
        if (at < 0)
            continue;
        while ((at = shape->scopes.items[at].scope.parent) >= 0)
            depth += shape->scopes.items[at].scope.kind <= YOKE_SCOPE_COUNTED;
        access->held_from = (unsigned short)depth;
    }
}
