/* Parses the text with libclang, and pairs each directive with the statement after it. With
 * -fopenmp libclang would hide the loops, so it sees the text without its pragmas. */
#include "compiler/front/front.h"

#include "compiler/front/cost_pragma.h"
#include "compiler/front/parse.h"
#include "compiler/front/watch/watch.h"

#include <limits.h>

enum { MOST_ATTEMPTS = 10 };

/* Parsing more than this would take long beside compiling a small file. */
enum { LARGEST_WATCHED_TEXT = 400 << 10 };

struct front {
    struct arena *arena;
    const struct front_options *options;
    struct source source;
    struct construct *constructs; /* one for each directive */
    struct site **sites;          /* likewise; null where it is no loop */
    function_list functions;
    struct tree tree; /* zeroed if there was no need to parse */
    int next, last;   /* the directives of the function in hand that have no statement yet */
};

/* An error inside a function spoils that function; one outside may have spoilt any type. */
static void blame_functions(struct front *front)
{
    const char *general = NULL;
    for (int i = front->tree.flaws.count - 1; i >= 0; i--) {
        struct flaw flaw = front->tree.flaws.items[i];
        struct function *function = function_at(front->functions, flaw.at);
        *(function ? &function->problem : &general) =
            arena_format(front->arena, "libclang cannot parse line %d: %s",
                         source_line_at(&front->source, flaw.at)->number, flaw.message);
    }
    for (int i = 0; general && i < front->functions.count; i++)
        front->functions.items[i].problem = general;
}

/* Statements come in source order, outermost first, as the directives do. */
static bool attach(CXCursor cursor, void *context)
{
    struct front *front = context;
    if (!clang.isStatement(cursor.kind) && !clang.isExpression(cursor.kind))
        return false;
    for (; front->next < front->last; front->next++) {
        struct construct *construct = &front->constructs[front->next];
        size_t start = source_skip_blanks(&front->source, construct->directive->end);
        if (start > cursor_begin(cursor))
            return false;
        if (start == cursor_begin(cursor) && !construct->directive->standalone)
            construct->statement = cursor;
    }
    return true;
}

/* Returns false if libclang lost a statement that a directive governs. */
static bool nest_constructs(struct front *front, const struct function *function, int first)
{
    struct construct *open = NULL;
    for (struct construct *at = front->constructs + first; at < front->constructs + front->last;
         at++) {
        while (open && cursor_end(open->statement) <= at->directive->start)
            open = open->outer;
        at->outer = open;
        if (!clang.Cursor_isNull(at->statement))
            open = at;
        else if (!at->directive->standalone && !directive_is(at->directive, "ordered"))
            return false;
    }
    for (int i = first; i < front->last; i++)
        if (directive_is(front->constructs[i].directive, "parallel") &&
            !front->constructs[i].directive->is_loop)
            make_region(&front->source, function, front->constructs, &front->constructs[i]);
    return true;
}

/* Returns whether it has changed `attempt` to one that may do better. */
static bool try_site(struct front *front, const struct function *function, int index,
                     struct attempt *attempt)
{
    struct site *site = front->sites[index];
    struct lowering lower = {.source = &front->source,
                             .arena = front->arena,
                             .options = front->options,
                             .functions = front->functions,
                             .attempt = *attempt,
                             .wish = *attempt,
                             .function = function,
                             .construct = &front->constructs[index],
                             .site = site,
                             .kernel = NEW(front->arena, struct kernel),
                             .line = site->line};
    *lower.kernel = (struct kernel){.arena = front->arena,
                                    .signed_wraps = front->options->signed_wraps,
                                    .fast_math = front->options->fast_math,
                                    .contracts = front->options->contracts,
                                    .exact = front->options->exact,
                                    .never_packs = front->options->never_packs,
                                    .aliases_freely = front->options->aliases_freely};
    site->in_team = construct_is_worksharing(lower.construct);
    for (const struct construct *outer = lower.construct->outer;
         site->in_team && outer && !lower.parallel; outer = outer->outer)
        lower.parallel = outer->region ? outer : NULL;
    site->region = lower.parallel ? lower.parallel->region : NULL;
    site->in_team |= site->forks = attempt->forks;
    lower_loop(&lower);
    front->constructs[index].bounds = lower.bounds;
    bool has_wish = lower.wish.unrolls != attempt->unrolls || lower.wish.forks != attempt->forks ||
                    lower.wish.spilled.count != attempt->spilled.count;
    *attempt = lower.wish;
    return !site->kernel && has_wish;
}

static void lower_site(struct front *front, const struct function *function, int index)
{
    struct site fresh = *front->sites[index];
    struct attempt attempt = {0};
    for (int i = 1; try_site(front, function, index, &attempt) && i < MOST_ATTEMPTS; i++)
        *front->sites[index] = fresh;
}

static void read_function(struct front *front, struct function *function)
{
    CXCursor cursor = function->cursor;
    int first = source_directive_from(&front->source, cursor_begin(cursor));
    front->next = first;
    front->last = source_directive_from(&front->source, cursor_end(cursor));
    if (first >= front->last)
        return;
    const char *problem = function->problem;
    if (!problem) {
        cursor_any(cursor, attach, front);
        find_escaping(front->arena, function);
        if (!nest_constructs(front, function, first))
            problem = function->problem = "libclang cannot parse the function around it";
    }
    for (int i = first; i < front->last; i++) {
        if (front->sites[i] && problem)
            front->sites[i]->reason = problem;
        else if (front->sites[i])
            lower_site(front, function, i);
    }
}

static void read_functions(struct front *front)
{
    front->constructs = NEW_ARRAY(front->arena, struct construct, front->source.directives.count);
    for (int i = 0; i < front->source.directives.count; i++)
        front->constructs[i] = (struct construct){.directive = &front->source.directives.items[i],
                                                  .statement = clang.getNullCursor()};
    front->tree = parse_source(&front->source, front->options);
    cursor_list top = front->tree.top;
    for (int i = 0; i < top.count; i++)
        if (top.items[i].kind == CXCursor_FunctionDecl && clang.isCursorDefinition(top.items[i]))
            PUSH(front->arena, front->functions, {.cursor = top.items[i]});
    blame_functions(front);
    for (int i = 0; i < front->functions.count; i++)
        read_function(front, &front->functions.items[i]);
}

static struct site *new_site(struct front *front, const struct directive *directive)
{
    struct site *site = NEW(front->arena, struct site);
    site->file = source_file_name(&front->source, directive->start);
    site->line = source_line_at(&front->source, directive->start)->number;
    site->reason = front->options->refusal ? front->options->refusal
                                           : "libclang cannot parse the function around it";
    site->directive = source_spot(&front->source, directive->start);
    site->after_directive = source_spot(&front->source, directive->end);
    if ((site->cost = directive->cost)) {
        site->cost_marker = source_spot(&front->source, directive->cost_start).marker;
        site->cost_line = source_line_at(&front->source, directive->cost_start)->number;
    }
    return site;
}

static bool is_small(const struct front *front)
{
    long most = front->options->watched_tokens;
    return front->source.code_tokens && front->source.code_tokens <= most &&
           (most == LONG_MAX || front->source.length <= LARGEST_WATCHED_TEXT);
}

static void do_without_libclang(site_list sites, const char *cause)
{
    say("warning: loops stay as written, since libclang cannot be loaded: %s", cause);
    for (int i = 0; i < sites.count; i++)
        sites.items[i]->reason = "libclang cannot be loaded";
}

bool front_prepare(struct yoke_status *status)
{
    return libclang_load(status);
}

struct front *front_open(struct arena *arena, const char *text, size_t length,
                         const struct front_options *options, site_list *sites)
{
    struct front *front = NEW(arena, struct front);
    *front = (struct front){.arena = arena, .options = options};
    source_read(&front->source, arena, text, length);
    if (!attach_costs(&front->source))
        return NULL;
    int count = front->source.directives.count;
    front->sites = NEW_ARRAY(arena, struct site *, count);
    *sites = (site_list){0};
    for (int i = 0; i < count; i++) {
        const struct directive *directive = &front->source.directives.items[i];
        if (directive->is_loop) {
            front->sites[i] = new_site(front, directive);
            PUSH(arena, *sites, front->sites[i]);
        }
    }
    if (options->refusal || (!sites->count && (!is_small(front) || options->never_watches)))
        return front;
    struct yoke_status absence;
    if (libclang_load(&absence))
        read_functions(front);
    else if (sites->count)
        do_without_libclang(*sites, absence.message);
    return front;
}

script front_close(struct front *front)
{
    bool is_wanted = is_small(front);
    for (int i = 0; i < front->source.directives.count; i++)
        is_wanted |= front->sites[i] && front->sites[i]->kernel;
    struct watcher watcher = {.arena = front->arena,
                              .source = &front->source,
                              .options = front->options,
                              .constructs = front->constructs,
                              .sites = front->sites,
                              .functions = front->functions};
    script all = is_wanted && front->tree.unit && !front->options->never_watches
                     ? watch_file(&watcher, front->tree.top)
                     : (script){0};
    tree_free(&front->tree);
    return all;
}

const char *front_mapped_name(struct arena *arena, const struct front_options *options,
                              const char *file)
{
    for (int i = options->prefix_maps.count - 1; i >= 0; i--) {
        const char *old = options->prefix_maps.items[i], *equals = strrchr(old, '=');
        if (equals && strncmp(file, old, (size_t)(equals - old)) == 0)
            return arena_format(arena, "%s%s", equals + 1, file + (equals - old));
    }
    return file;
}
