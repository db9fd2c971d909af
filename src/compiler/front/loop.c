/* Lowers one loop directive: checks its clauses, then builds its dimensions and its body. */
#include "compiler/front/lower.h"

#include <stdlib.h>

enum { SMALLEST_STATIC_CHUNK = 32, SHORTEST_SIMD = 256 };

static void check_construct(struct lowering *lower)
{
    static const char *const LIFTED[] = {"for",
                                         "parallel for",
                                         "target parallel for",
                                         "target teams distribute parallel for",
                                         "target teams distribute",
                                         "parallel loop",
                                         "target parallel loop",
                                         "target teams loop"};
    const char *name = lower->construct->directive->name;
    const struct clause *bind = directive_clause(lower->construct->directive, "bind");
    lower->site->is_simd = same_text(name, "simd") ||
                           (same_text(name, "loop") && bind && same_text(bind->value, "thread"));
    bool lifted = lower->site->is_simd || construct_is_worksharing(lower->construct);
    if (bind && !same_text(name, "loop"))
        refuse(lower, "yoke does not lift a loop with the clause '%s'", bind->text);
    for (int i = 0; i < COUNT(LIFTED); i++)
        lifted |= same_text(name, LIFTED[i]) ||
                  same_text(name, arena_format(lower->arena, "%s simd", LIFTED[i]));
    if (!lifted)
        refuse(lower, "yoke does not lift '#pragma omp %s'", name);
    if (lower->construct->statement.kind != CXCursor_ForStmt)
        refuse(lower, "no 'for' loop follows the directive");
    for (const struct construct *outer = lower->construct->outer; outer; outer = outer->outer) {
        const struct directive *directive = outer->directive;
        if ((directive_is(directive, "target") && !directive_clause(directive, "data")) ||
            directive_is(directive, "teams") || directive_is(directive, "simd") ||
            directive_is(directive, "loop"))
            refuse(lower, "it is inside '#pragma omp %s'", directive->name);
    }
}

/* The host evaluates such a clause again if the loop runs as written. */
static const char *pure_value(struct lowering *lower, const struct clause *clause,
                              const char *value)
{
    const char *word = "";
    for (const char *at = value; *at; at++) {
        bool assigns = at[0] == '=' && at[1] != '=' && at > value && !strchr("=!<>", at[-1]);
        bool calls =
            *at == '(' && *word && !starts_with(word, "omp_get_") && !same_text(word, "sizeof");
        if (assigns || calls || starts_with(at, "++") || starts_with(at, "--"))
            refuse(lower, "its clause '%s' may have a side effect", clause->text);
        if (is_word_character(*at)) {
            word = next_word(lower->arena, &at);
            at--;
        } else if (*at != ' ') {
            word = "";
        }
    }
    return value;
}

static void read_schedule(struct lowering *lower, const struct clause *clause)
{
    struct site *site = lower->site;
    const char *rest = clause->value, *kind = next_word(lower->arena, &rest);
    site->dynamic = is_one_of(kind, "dynamic guided runtime");
    site->is_static = same_text(kind, "static");
    site->scheduled_later = same_text(kind, "runtime");
    if ((rest = strchr(rest, ',')))
        site->chunk = pure_value(lower, clause, rest + 1);
    if (same_text(kind, "runtime"))
        site->team_refusal = "its threads' shares depend on 'schedule(runtime)'";
}

/* Returns false for a clause that yoke does not know. */
static bool read_clause(struct lowering *lower, const struct clause *clause)
{
    struct site *site = lower->site;
    if (same_text(clause->name, "num_threads"))
        site->threads = pure_value(lower, clause, clause->value);
    else if (same_text(clause->name, "schedule"))
        read_schedule(lower, clause);
    else if (same_text(clause->name, "if") &&
             (!*clause->modifier || same_text(clause->modifier, "parallel")))
        site->condition = pure_value(lower, clause, clause->value);
    else if (is_one_of(clause->name, "if device num_teams thread_limit"))
        pure_value(lower, clause, clause->value);
    else if (same_text(clause->name, "default"))
        return is_one_of(clause->value, "shared none");
    else if (same_text(clause->name, "nowait"))
        return site->nowait = site->in_team;
    else if (same_text(clause->name, "lastprivate"))
        return !*clause->modifier;
    else if (same_text(clause->name, "reduction"))
        return !strchr(clause->modifier, ',');
    else if (same_text(clause->name, "copyin")) {
        bind_to_thread(lower, clause->value, true);
    } else
        return is_one_of(clause->name,
                         "private firstprivate shared collapse bind proc_bind map defaultmap "
                         "dist_schedule is_device_ptr order simdlen safelen aligned nontemporal");
    return true;
}

static void add_clause(struct lowering *lower, const char **clauses, const struct clause *clause,
                       const char *names)
{
    if (is_one_of(clause->name, names))
        *clauses = arena_format(lower->arena, "%s %s", *clauses, clause->text);
}

static void read_clauses(struct lowering *lower)
{
    struct site *site = lower->site;
    const struct directive *own = lower->construct->directive;
    site->team_clauses = site->fork_clauses = "";
    site->region_clauses = directive_is(own, "simd") ? " simd" : "";
    for (int i = 0; i < own->clauses.count; i++) {
        const struct clause *clause = &own->clauses.items[i];
        if (!read_clause(lower, clause))
            refuse(lower, "yoke does not lift a loop with the clause '%s'", clause->text);
        add_clause(lower, &site->team_clauses, clause,
                   "private firstprivate lastprivate reduction nowait");
        add_clause(lower, &site->fork_clauses, clause, "num_threads if proc_bind copyin");
        add_clause(lower, &site->region_clauses, clause,
                   "private firstprivate lastprivate reduction collapse schedule safelen");
    }
}

/* These matter only if the region dissolves, so one that yoke cannot repeat just keeps it whole. */
static void read_region_clauses(struct lowering *lower)
{
    const struct directive *parallel = lower->parallel->directive;
    for (int i = 0; i < parallel->clauses.count && lower->site->region->only_loops; i++) {
        const struct clause *clause = &parallel->clauses.items[i];
        if (is_one_of(clause->name, "num_threads if"))
            read_clause(lower, clause);
        add_clause(lower, &lower->site->region_clauses, clause, "num_threads if proc_bind");
    }
}

/* An inner `simd` only permits what kernels do anyway, and lets its reductions be reordered. */
void check_inner_directives(struct lowering *lower, size_t begin, size_t end)
{
    const struct source *source = lower->source;
    for (int i = source_directive_from(source, begin);
         i < source->directives.count && source->directives.items[i].start < end; i++) {
        const struct directive *inner = &source->directives.items[i];
        bool harmless = same_text(inner->name, "simd");
        for (int c = 0; c < inner->clauses.count; c++)
            harmless &= is_one_of(inner->clauses.items[c].name,
                                  "reduction simdlen safelen aligned nontemporal");
        if (!harmless && !is_guard(inner))
            refuse(lower, "it reaches '#pragma omp %s' at line %d", inner->name,
                   source_line_at(source, inner->start)->number);
    }
}

/* The last iteration stores each lastprivate value into a small array of its own, so that every
 * device hands it back as it does any other write. */
static void store_results(struct lowering *lower)
{
    struct kernel *kernel = lower->kernel;
    struct stmt *stores = NULL, *loop = kernel->body;
    for (int i = 0; i < lower->bindings.count; i++) {
        struct binding binding = lower->bindings.items[i];
        const char *name = cursor_name(lower->arena, binding.declaration);
        if (binding.instance || binding.variable->kind == VARIABLE_COUNTER ||
            cursor_encloses(lower->body, binding.declaration) ||
            !directive_lists(lower->construct->directive, "lastprivate", name))
            continue;
        CXType declared = cursor_type(binding.declaration);
        if (declared.kind == CXType_Pointer || declared.kind == CXType_Record ||
            type_is_array(declared))
            refuse(lower, "'%s' is lastprivate, and is not a number", name);
        enum type type = number_type(lower, declared);
        struct stmt *store = new_stmt(kernel, STMT_STORE, lower->line);
        store->array = capture_array(
            lower, name, arena_format(lower->arena, "&yoke_result%d", lower->site->results.count),
            clang.getCursorType(binding.declaration));
        store->array->is_result = true;
        store->offset = ir_integer(kernel, TYPE_I64, 0);
        store->value = ir_variable(kernel, binding.variable);
        store->next = stores;
        stores = store;
        PUSH(lower->arena, lower->site->results, {name, type});
    }
    for (int d = 0; stores && d < kernel->dimensions; d++, loop = loop->body) {
        struct expr *last = capture(lower, "last", arena_format(lower->arena, "yoke_last%d", d),
                                    loop->variable->type);
        stores =
            new_if(kernel, lower->line,
                   ir_binary(kernel, OP_EQUAL, ir_variable(kernel, loop->variable), last), stores);
    }
    *lower->tail = stores;
}

static void lower_nest(struct lowering *lower)
{
    struct kernel *kernel = lower->kernel;
    const struct clause *collapse = directive_clause(lower->construct->directive, "collapse");
    char *rest = "";
    long depth = collapse ? strtol(collapse->value, &rest, 0) : 1;
    if (*rest || depth < 1 || depth > YOKE_MAX_DIMENSIONS)
        refuse(lower, "'collapse' must be a plain number from 1 to %d", YOKE_MAX_DIMENSIONS);
    lower->tail = &kernel->body;
    lower->body = lower->construct->statement;
    for (kernel->dimensions = 0; kernel->dimensions < depth; kernel->dimensions++) {
        CXCursor loop = lower->body;
        while (loop.kind == CXCursor_CompoundStmt && cursor_children(lower->arena, loop).count == 1)
            loop = cursor_last_child(loop);
        if (loop.kind != CXCursor_ForStmt)
            refuse(lower, "there is code between its collapsed loops");
        struct stmt *dimension = lower_header(lower, loop, kernel->dimensions);
        append(lower, dimension);
        lower->tail = &dimension->body;
        lower->body = cursor_last_child(loop);
        size_t header_end = cursor_begin(lower->body);
        int inner = source_directive_from(lower->source, cursor_begin(loop));
        if (inner < lower->source->directives.count)
            header_end = MIN(header_end, lower->source->directives.items[inner].start);
        lower->site->body = source_spot(lower->source, header_end);
        lower->site->body_end = statement_end(lower->source, lower->body);
    }
}

/* A team's threads must keep their own chunks, and a call for each small one would not pay. */
static void check_chunk(struct lowering *lower, const struct stmt *body)
{
    struct site *site = lower->site;
    if (site->chunk && !site->dynamic && !list_has_loop(body) &&
        strtol(site->chunk, NULL, 0) < SMALLEST_STATIC_CHUNK)
        site->team_refusal = "its static chunks may be too short to fill vectors";
    long trips = 1;
    for (const struct stmt *loop = lower->kernel->body; loop && loop->dimension >= 0;
         loop = loop->body)
        trips = MIN(trips * (loop->trips ? loop->trips : SHORTEST_SIMD), SHORTEST_SIMD);
    site->shortest = !site->is_simd ? 0 : list_has_loop(body) ? SHORTEST_SIMD / 16 : SHORTEST_SIMD;
    if (trips < site->shortest)
        refuse(lower, "it is too short to repay a launch");
}

/* Merging turns any true value into 1, even in a variable that the loop never uses. */
static void check_logical_sums(struct lowering *lower)
{
    const struct directive *own = lower->construct->directive;
    int unused = 0;
    for (int i = 0; i < own->clauses.count; i++)
        for (const char *at = own->clauses.items[i].value;
             at && is_one_of(own->clauses.items[i].modifier, "&& ||"); at = strchr(at + 1, ','))
            unused++;
    for (int i = 0; i < lower->kernel->sums.count; i++)
        unused -= is_one_of(reduction_symbol(lower->kernel->sums.items[i]->reduction), "&& ||");
    if (unused > 0)
        refuse(lower, "it never uses one of its && or || reductions");
}

/* A team that meets hands all of a reduction to one thread, and yields no other result. */
static const char *team_limit_of(struct lowering *lower)
{
    const struct directive *own = lower->construct->directive;
    if (lower->thread_limit)
        return lower->thread_limit;
    if (lower->site->results.count)
        return "it has a lastprivate value, and its team does more than this loop";
    if (lower->site->dynamic && lower->site->nowait)
        return "with 'nowait' and a dynamic schedule, its threads may be in different launches";
    for (int i = 0; i < lower->bindings.count; i++) {
        const struct binding *binding = &lower->bindings.items[i];
        const char *name = binding->variable->name;
        if (binding->variable->reduction != REDUCE_NONE &&
            (!(binding->variable->guard || directive_lists(own, "reduction", name)) ||
             clang.Cursor_getStorageClass(binding->declaration) == CX_SC_Register))
            return arena_format(lower->arena, "each thread may go on to use its own part of '%s'",
                                name);
    }
    return NULL;
}

void lower_loop(struct lowering *lower)
{
    if (setjmp(lower->refused))
        return;
    struct site *site = lower->site;
    check_construct(lower);
    site->end =
        source_spot(lower->source, statement_end(lower->source, lower->construct->statement));
    read_clauses(lower);
    if (lower->parallel)
        read_region_clauses(lower);
    check_inner_directives(lower, lower->construct->directive->end, site->end.offset);
    lower_nest(lower);
    struct stmt **body = lower->tail;
    find_modified(lower, lower->body);
    lower_body(lower, lower->body, FRAME_ITERATION);
    store_results(lower);

    check_chunk(lower, *body);
    check_logical_sums(lower);
    site->team_limit = team_limit_of(lower);
    site->kernel = lower->kernel;
}
