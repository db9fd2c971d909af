#include "unit/support/invent.h"

#include "unit/support/test.h"

/* The first four are those that C computes in. */
static const struct kind KINDS[] = {
    {32, YOKE_TERM_SIGNED}, {32, 0}, {64, YOKE_TERM_SIGNED}, {64, 0},
    {8, YOKE_TERM_SIGNED},  {8, 0},  {16, YOKE_TERM_SIGNED}};

struct inventor {
    struct draft *draft;
    uint64_t random;
    int scope;                                  /* where the term in hand will be used */
    int widths[DRAFT_ARRAYS];                   /* each array's usual element... */
    long strides[DRAFT_ARRAYS][YOKE_MAX_DEPTH]; /* ...and its usual subscript */
};

static long roll(struct inventor *inventor, long low, long high)
{
    return between(&inventor->random, low, high);
}

static bool rarely(struct inventor *inventor, long count)
{
    return one_in(&inventor->random, count);
}

static struct kind some_kind(struct inventor *inventor)
{
    return rarely(inventor, 2) ? INT : KINDS[roll(inventor, 0, 3)];
}

static bool is_signed(struct kind kind)
{
    return kind.flags & YOKE_TERM_SIGNED;
}

/* The compiler's flags for a sum, a product or a cast on the linear path from an offset. */
static struct kind flagged(struct kind kind, bool in_address, bool may_wrap)
{
    if (in_address)
        kind.flags |= YOKE_TERM_EXACT | (may_wrap && kind.bits < 64 ? YOKE_TERM_WRAPS : 0);
    return kind;
}

static int cast(struct inventor *inventor, struct kind kind, int term, bool in_address)
{
    const struct yoke_term *from = &inventor->draft->terms[term];
    if (from->bits == kind.bits && (bool)(from->flags & YOKE_TERM_SIGNED) == is_signed(kind))
        return term;
    return draft_term(inventor->draft, YOKE_TERM_CAST, flagged(kind, in_address, true), term, 0, 0);
}

static int number(struct inventor *inventor, struct kind kind, long value)
{
    if (!is_signed(kind) && kind.bits < 64)
        value &= (1L << kind.bits) - 1;
    if (rarely(inventor, 2))
        return draft_leaf(inventor->draft, YOKE_TERM_CONSTANT, kind, value);
    return draft_leaf(inventor->draft, YOKE_TERM_ARGUMENT, kind,
                      draft_value(inventor->draft, value));
}

static int counter_at(const struct inventor *inventor, int depth)
{
    const struct draft *draft = inventor->draft;
    int scope = inventor->scope;
    while (draft->scopes[scope].kind > YOKE_SCOPE_COUNTED || draft_depth(draft, scope) > depth + 1)
        scope = draft->scopes[scope].parent;
    return draft->scopes[scope].counter;
}

static int leaf(struct inventor *inventor, struct kind kind, bool in_address)
{
    int depth = draft_depth(inventor->draft, inventor->scope);
    if (rarely(inventor, 12))
        return draft_leaf(inventor->draft, YOKE_TERM_ANY, kind, 0);
    if (rarely(inventor, 3))
        return number(inventor, kind, roll(inventor, -2, 7));
    return cast(inventor, kind, counter_at(inventor, roll(inventor, 0, depth - 1)), in_address);
}

static int condition(struct inventor *inventor, int height);

static int expression(struct inventor *inventor, struct kind kind, int height, bool in_address)
{
    if (height == 0)
        return leaf(inventor, kind, in_address);
    enum yoke_term_op op = rarely(inventor, 3) ? roll(inventor, YOKE_TERM_ADD, YOKE_TERM_SUBTRACT)
                                               : roll(inventor, YOKE_TERM_CAST, YOKE_TERM_EQUAL);
    if (op == YOKE_TERM_CAST) {
        struct kind from = ONE_OF(&inventor->random, KINDS);
        bool narrow = from.bits < 32;
        int inner = expression(inventor, narrow ? INT : from, height - 1, in_address && !narrow);
        return cast(inventor, kind, narrow ? cast(inventor, from, inner, false) : inner,
                    in_address && !narrow);
    }
    if (op == YOKE_TERM_LESS)
        return cast(inventor, kind, condition(inventor, height - 1), false);
    in_address &= op <= YOKE_TERM_MULTIPLY;
    bool by_number = op >= YOKE_TERM_MULTIPLY && op <= YOKE_TERM_BIT_AND && !rarely(inventor, 4);
    int a = expression(inventor, kind, height - 1, in_address);
    int b = by_number ? number(inventor, kind, roll(inventor, 1, 4))
                      : expression(inventor, kind, roll(inventor, 0, height - 1), in_address);
    if (op == YOKE_TERM_EQUAL)
        return draft_term(inventor->draft, YOKE_TERM_SELECT, kind, condition(inventor, 0), a, b);
    return draft_term(inventor->draft, op, flagged(kind, in_address, !is_signed(kind)), a, b, 0);
}

static int condition(struct inventor *inventor, int height)
{
    struct draft *draft = inventor->draft;
    if (rarely(inventor, 12))
        return draft_leaf(draft, YOKE_TERM_ANY, TRUTH, 0);
    if (rarely(inventor, 4))
        return draft_term(draft, YOKE_TERM_NOT, TRUTH, condition(inventor, height), 0, 0);
    if (height && rarely(inventor, 3)) {
        int left = condition(inventor, height - 1), right = condition(inventor, height - 1);
        bool is_or = rarely(inventor, 2);
        int fixed = draft_leaf(draft, YOKE_TERM_CONSTANT, TRUTH, is_or);
        return draft_term(draft, YOKE_TERM_SELECT, TRUTH, left, is_or ? fixed : right,
                          is_or ? right : fixed);
    }
    struct kind kind = some_kind(inventor);
    int left = expression(inventor, kind, roll(inventor, 0, height), false);
    int right = expression(inventor, kind, roll(inventor, 0, height), false);
    return draft_term(draft, rarely(inventor, 4) ? YOKE_TERM_EQUAL : YOKE_TERM_LESS, TRUTH, left,
                      right, 0);
}

static void add_dimension(struct inventor *inventor)
{
    struct kind kind = some_kind(inventor);
    long count = roll(inventor, 1, 6), size = rarely(inventor, 3) ? roll(inventor, 2, 3) : 1;
    long least = roll(inventor, is_signed(kind) ? -2 : 0, 2);
    bool descends = rarely(inventor, 4);
    draft_dimension(inventor->draft, kind, descends ? least + size * (count - 1) : least,
                    descends ? -size : size, count);
}

static int bound(struct inventor *inventor, struct kind kind, bool high)
{
    if (rarely(inventor, 2))
        return expression(inventor, kind, roll(inventor, 0, 2), false);
    return number(inventor, kind, high ? roll(inventor, 2, 6) : roll(inventor, 0, 2));
}

static int step_of(struct inventor *inventor, bool descends)
{
    long size = rarely(inventor, 3) ? roll(inventor, 2, 3) : 1;
    int step = number(inventor, LONG, descends ? -size : size);
    if (!rarely(inventor, 8))
        return step;
    int some = leaf(inventor, LONG, false);
    int extra =
        draft_term(inventor->draft, YOKE_TERM_BIT_AND, LONG, some, number(inventor, LONG, 1), 0);
    return draft_term(inventor->draft, descends ? YOKE_TERM_SUBTRACT : YOKE_TERM_ADD, LONG, step,
                      extra, 0);
}

static void add_counted(struct inventor *inventor)
{
    struct draft *draft = inventor->draft;
    struct kind kind = some_kind(inventor), compared = kind;
    if (rarely(inventor, 5))
        compared = KINDS[roll(inventor, kind.bits == 64 ? 2 : 0, 3)];
    bool descends = rarely(inventor, 3), inclusive = rarely(inventor, 3);
    int first = bound(inventor, kind, descends), limit = bound(inventor, compared, !descends);
    int index = draft_loop(draft, inventor->scope, kind, first, step_of(inventor, descends));
    struct yoke_scope *scope = &draft->scopes[index];
    int counter = cast(inventor, compared, scope->counter, false);
    int less = descends != inclusive ? draft_less(draft, limit, counter)
                                     : draft_less(draft, counter, limit);
    scope->condition = inclusive ? draft_term(draft, YOKE_TERM_NOT, TRUTH, less, 0, 0) : less;
    scope->flags = descends ? YOKE_SCOPE_DESCENDS : 0;
    scope->flags |= rarely(inventor, 3) ? YOKE_SCOPE_LANES : 0;
    scope->flags |= rarely(inventor, 8) ? YOKE_SCOPE_BREAKS : 0;
}

static void move_into_body(struct inventor *inventor)
{
    const struct yoke_loop *loop = &inventor->draft->loop;
    int last = loop->shape.scope_count - 1;
    inventor->scope = rarely(inventor, 2) ? last : roll(inventor, loop->dimensions - 1, last);
}

static void add_inner_scope(struct inventor *inventor)
{
    move_into_body(inventor);
    if (rarely(inventor, 12))
        draft_scope(inventor->draft, inventor->scope,
                    (struct yoke_scope){.kind = YOKE_SCOPE_REPEAT});
    else if (rarely(inventor, 2))
        draft_guard(inventor->draft, inventor->scope, condition(inventor, roll(inventor, 0, 2)));
    else
        add_counted(inventor);
}

/* Rows are about as long as the loops over them, so that many only just meet or only just miss. */
static void lay_out(struct inventor *inventor, int array)
{
    int depth = inventor->draft->loop.dimensions + roll(inventor, 0, 1);
    long stride = roll(inventor, 1, 2), first = roll(inventor, 0, depth - 1);
    inventor->widths[array] = 1 << roll(inventor, 0, 3);
    for (int k = 0; k < depth; k++) {
        inventor->strides[array][(first + k) % depth] = rarely(inventor, 5) ? -stride : stride;
        stride *= roll(inventor, 3, 7);
    }
    if (rarely(inventor, 10))
        draft_extent(inventor->draft, array, inventor->widths[array] * roll(inventor, 8, 400));
    if (rarely(inventor, 10))
        inventor->draft->arrays[array].flags = YOKE_ARRAY_APART;
}

static int subscript(struct inventor *inventor, int array)
{
    struct draft *draft = inventor->draft;
    struct kind kind = some_kind(inventor), exact = flagged(kind, true, !is_signed(kind));
    int sum = rarely(inventor, 3) ? expression(inventor, kind, roll(inventor, 1, 3), true)
                                  : number(inventor, kind, roll(inventor, 0, 2));
    for (int k = 0; k < draft_depth(draft, inventor->scope); k++) {
        long stride = rarely(inventor, 10) ? roll(inventor, -3, 3) : inventor->strides[array][k];
        int counter = cast(inventor, kind, counter_at(inventor, k), true);
        int part = draft_term(draft, YOKE_TERM_MULTIPLY, exact, counter,
                              number(inventor, kind, labs(stride)), 0);
        sum =
            draft_term(draft, stride < 0 ? YOKE_TERM_SUBTRACT : YOKE_TERM_ADD, exact, sum, part, 0);
    }
    return sum;
}

static void add_access(struct inventor *inventor, enum yoke_access_kind kind)
{
    move_into_body(inventor);
    int array = roll(inventor, 0, DRAFT_ARRAYS - 1);
    int bytes = rarely(inventor, 8) ? 1 << roll(inventor, 0, 3) : inventor->widths[array];
    draft_access(inventor->draft, inventor->scope, kind, array, bytes, subscript(inventor, array));
}

static long some_address(struct inventor *inventor, int array)
{
    const long gap = FIELD_BYTES / (DRAFT_ARRAYS + 1);
    if (!rarely(inventor, 3))
        return FIELD_START + (array + 1) * gap;
    return FIELD_START + gap +
           (rarely(inventor, 4) ? roll(inventor, -9, 9) : 8 * roll(inventor, -9, 9));
}

void invent_launch(struct draft *draft, uint64_t seed)
{
    struct inventor inventor = {.draft = draft, .random = seed};
    long addresses[DRAFT_ARRAYS];
    for (int i = 0; i < DRAFT_ARRAYS; i++)
        addresses[i] = some_address(&inventor, i);
    draft_start(draft, addresses);
    for (long left = rarely(&inventor, 2) ? 1 : roll(&inventor, 2, 3); left; left--)
        add_dimension(&inventor);
    for (int i = 0; i < DRAFT_ARRAYS; i++)
        lay_out(&inventor, i);
    for (long left = roll(&inventor, 0, 3); left; left--)
        add_inner_scope(&inventor);
    add_access(&inventor, YOKE_ACCESS_WRITE);
    for (long left = roll(&inventor, 0, 3); left; left--)
        add_access(&inventor, rarely(&inventor, 4) ? YOKE_ACCESS_WRITE : YOKE_ACCESS_READ);
    if (rarely(&inventor, 10))
        draft_access(draft, 0, YOKE_ACCESS_CAPTURED, draft_value(draft, some_address(&inventor, 0)),
                     4, draft_int(draft, 0));
}
