#include "unit/support/draft.h"

#include "unit/support/test.h"

void draft_start(struct draft *draft, const long addresses[DRAFT_ARRAYS])
{
    draft->term_count = 0;
    draft->loop = (struct yoke_loop){.argument_count = DRAFT_ARRAYS,
                                     .shape = {.terms = draft->terms,
                                               .scopes = draft->scopes,
                                               .accesses = draft->accesses,
                                               .arrays = draft->arrays,
                                               .array_count = DRAFT_ARRAYS}};
    for (int i = 0; i < DRAFT_ARRAYS; i++) {
        draft->arrays[i] = (struct yoke_array){.name = "array", .extent = -1};
        draft->arguments[i].integer = addresses[i];
    }
}

int draft_value(struct draft *draft, long value)
{
    assert_true(draft->loop.argument_count < YOKE_MAX_ARGUMENTS);
    draft->arguments[draft->loop.argument_count].integer = value;
    return draft->loop.argument_count++;
}

void draft_extent(struct draft *draft, int array, long bytes)
{
    draft->arrays[array].extent = (short)draft_value(draft, bytes);
}

int draft_term(struct draft *draft, enum yoke_term_op op, struct kind kind, int a, int b, int c)
{
    assert_true(draft->term_count < DRAFT_TERMS);
    draft->terms[draft->term_count] = (struct yoke_term){op, kind.bits, kind.flags, {a, b, c}, 0};
    return draft->term_count++;
}

int draft_leaf(struct draft *draft, enum yoke_term_op op, struct kind kind, long value)
{
    int term = draft_term(draft, op, kind, 0, 0, 0);
    draft->terms[term].value = value;
    return term;
}

int draft_int(struct draft *draft, long value)
{
    return draft_leaf(draft, YOKE_TERM_CONSTANT, INT, value);
}

int draft_counter(struct draft *draft, int scope)
{
    return draft->scopes[scope].counter;
}

int draft_less(struct draft *draft, int left, int right)
{
    return draft_term(draft, YOKE_TERM_LESS, TRUTH, left, right, 0);
}

int draft_index(struct draft *draft, long stride, int scope, int rest)
{
    struct kind exact = {32, YOKE_TERM_SIGNED | YOKE_TERM_EXACT};
    int product = draft_term(draft, YOKE_TERM_MULTIPLY, exact, draft_int(draft, stride),
                             draft_counter(draft, scope), 0);
    return draft_term(draft, YOKE_TERM_ADD, exact, product, rest, 0);
}

int draft_scope(struct draft *draft, int parent, struct yoke_scope scope)
{
    assert_true(draft->loop.shape.scope_count < DRAFT_SCOPES);
    scope.parent = (short)parent;
    draft->scopes[draft->loop.shape.scope_count] = scope;
    return draft->loop.shape.scope_count++;
}

int draft_loop(struct draft *draft, int parent, struct kind kind, int first, int step)
{
    int counter = draft_leaf(draft, YOKE_TERM_COUNTER, kind, draft_depth(draft, parent));
    return draft_scope(
        draft, parent,
        (struct yoke_scope){
            .kind = YOKE_SCOPE_COUNTED, .counter = counter, .first = first, .step = step});
}

int draft_dimension(struct draft *draft, struct kind kind, long first, long step, long count)
{
    int start = draft_leaf(draft, YOKE_TERM_ARGUMENT, kind, draft_value(draft, first));
    int scope = draft_loop(draft, draft->loop.dimensions - 1, kind, start,
                           draft_leaf(draft, YOKE_TERM_CONSTANT, LONG, step));
    draft->scopes[scope].kind = YOKE_SCOPE_DIMENSION;
    draft->counts[draft->loop.dimensions++] = count;
    return scope;
}

int draft_for(struct draft *draft, int parent, int first, int limit)
{
    int scope =
        draft_loop(draft, parent, INT, first, draft_leaf(draft, YOKE_TERM_CONSTANT, LONG, 1));
    draft->scopes[scope].condition = draft_less(draft, draft_counter(draft, scope), limit);
    return scope;
}

int draft_guard(struct draft *draft, int parent, int condition)
{
    return draft_scope(draft, parent,
                       (struct yoke_scope){.kind = YOKE_SCOPE_GUARD, .condition = condition});
}

void draft_access(struct draft *draft, int scope, enum yoke_access_kind kind, int array, int bytes,
                  int index)
{
    assert_true(draft->loop.shape.access_count < DRAFT_ACCESSES);
    struct kind exact = {64, YOKE_TERM_SIGNED | YOKE_TERM_EXACT};
    int wide = draft_term(draft, YOKE_TERM_CAST, exact, index, 0, 0);
    int offset = draft_term(draft, YOKE_TERM_MULTIPLY, exact, wide,
                            draft_leaf(draft, YOKE_TERM_CONSTANT, LONG, bytes), 0);
    draft->accesses[draft->loop.shape.access_count++] =
        (struct yoke_access){kind, bytes, scope, array, offset, 0, false, 0};
}

int draft_depth(const struct draft *draft, int scope)
{
    int depth = 0;
    for (; scope >= 0; scope = draft->scopes[scope].parent)
        depth += draft->scopes[scope].kind <= YOKE_SCOPE_COUNTED;
    return depth;
}

long draft_iterations(const struct draft *draft)
{
    long iterations = 1;
    for (int d = 0; d < draft->loop.dimensions; d++)
        iterations *= draft->counts[d];
    return iterations;
}

bool draft_nest(const struct draft *draft, struct nest *nest)
{
    struct yoke_block block = {0};
    memcpy(block.end, draft->counts, (size_t)draft->loop.dimensions * sizeof(long));
    return nest_evaluate(nest, &draft->loop.shape, draft->arguments, &block, NULL);
}

bool draft_footprint(const struct draft *draft, struct yoke_range range,
                     struct footprint *footprint, struct spans *spans)
{
    struct nest nest;
    bool valid = draft_nest(draft, &nest);
    *spans = spans_of(&nest);
    nest_free(&nest);
    *footprint = (struct footprint){0};
    struct iterations iterations = {&draft->loop, draft->arguments, draft->counts, range, NULL};
    return valid && footprint_of(footprint, &iterations, spans);
}
