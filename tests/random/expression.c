/* Random expressions and subscripts. */
#include "generate.h"

#include <math.h>
#include <sys/param.h>

static const double BOUNDS[TYPE_COUNT] = {0x1p7,  0x1p8,  0x1p15, 0x1p16,
                                          0x1p31, 0x1p32, 0x1p63, 0x1p64};

struct term whole_range(const char *text, enum type type)
{
    return (struct term){text, type, BOUNDS[type]};
}

static enum type common_type(enum type a, enum type b)
{
    return MAX(MAX(a, b), I32);
}

/* A negative operand becomes huge in an unsigned type. */
static struct term bounded(const char *text, enum type type, double bound)
{
    return (struct term){text, type, type == U32 || type == U64 ? BOUNDS[type] : bound};
}

/* In [0, SIDE). */
static const char *any_index(struct generator *g)
{
    const char *counter =
        one_in(g, 2) ? g->counters.items[g->counters.count - 1].text : ANY(g, g->counters).text;
    switch (below(g, 16)) {
    case 0:
        return TEXT(g, "%d", below(g, MARGIN));
    case 1:
        return TEXT(g, "%s + %d", counter, below(g, MARGIN));
    case 2:
        return TEXT(g, "%s > 0 ? %s - 1 : 0", counter, counter);
    case 3:
        return TEXT(g, "(%s + %s) %% (m + 1)", counter, ANY(g, g->counters).text);
    case 4:
        return TEXT(g, "%d - %s", SIDE - 1, counter);
    case 5:
        return TEXT(g, "%s %s 2", counter, any_word(g, "/ >> % & ^"));
    case 6:
        return TEXT(g, "%s + 1 < n ? %s + 1 : n", counter, counter);
    case 7:
        return one_in(g, 2) ? TEXT(g, "%s & 63", any_integer(g, 0).text) : counter;
    default:
        return counter;
    }
}

/* In [0, m + MARGIN). One iteration's inner loops may well depend on themselves. */
static const char *any_slot(struct generator *g)
{
    int inner = g->counters.count - g->dimensions;
    if (!inner || one_in(g, 10))
        return TEXT(g, "%d", below(g, 3));
    int which = one_in(g, 4) ? g->dimensions + below(g, inner) : g->counters.count - 1;
    const char *counter = g->counters.items[which].text;
    return one_in(g, 8) ? TEXT(g, "%s + %d", counter, 1 + below(g, 3)) : counter;
}

struct term element_at(struct generator *g, const struct array *array, const char *row,
                       const char *column)
{
    const char *name = array->name;
    const char *flat = TEXT(g, "(%s) * %s_columns + (%s)", row, name, column);
    switch (array->storage) {
    case FLAT:
        return whole_range(TEXT(g, "%s[%s]", name, flat), array->type);
    case POINTER_SUM:
        return whole_range(TEXT(g, "(*(%s + (%s) + %s_columns * (%s)))", name, column, name, row),
                           array->type);
    case BEHIND_STRUCT:
        return whole_range(
            TEXT(g, "%s_in->cells[(%s) * %s_in->columns + (%s)]", name, row, name, column),
            array->type);
    case ROW_POINTERS:
        return whole_range(TEXT(g, "%s_rows[%s][%s]", name, row, column), array->type);
    case STRUCTS:
        return whole_range(TEXT(g, "%s[%s].%s", name, flat, any_word(g, "x x y")), array->type);
    default:
        return whole_range(TEXT(g, "%s[%s][%s]", name, row, column), array->type);
    }
}

struct term any_element(struct generator *g, const struct array *array)
{
    const char *row = array->owner, *column = array->owner;
    if (array->ownership == READ_ONLY) {
        row = one_in(g, 3) ? "0" : any_index(g);
        column = any_index(g);
    } else if (array->ownership == OWNS_ELEMENTS) {
        row = "0";
        column = TEXT(g, "(%s) * %d + %d", column, array->stride, below(g, array->stride));
    } else {
        *(array->ownership == OWNS_ROW ? &column : &row) = any_slot(g);
    }
    return element_at(g, array, row, column);
}

static struct term any_constant(struct generator *g)
{
    enum type type = any_type(g);
    if (type >= F32)
        return (struct term){any_word(g, "0.0 1.0 2.0 0.5 0.1 3.7 1e-3 1e10 (-1.25)"), F64, 0};
    int value = one_in(g, 4) ? below(g, 30000) : below(g, 9);
    return (struct term){TEXT(g, one_in(g, 5) ? "(-%d)" : "%d", value), I32, value};
}

static struct term any_leaf(struct generator *g)
{
    switch (below(g, 8)) {
    case 0: {
        struct term constant = any_constant(g);
        bool single = constant.type == F64 && g->favourite == F32;
        return single ? (struct term){TEXT(g, "(float)%s", constant.text), F32, 0} : constant;
    }
    case 1:
        return ANY(g, g->scalars);
    case 2:
        return ANY(g, g->counters);
    case 3:
    case 4:
        return g->locals.count ? ANY(g, g->locals) : ANY(g, g->scalars);
    default:
        return any_element(g, &ANY(g, g->arrays));
    }
}

/* A float that the integer cannot hold would be undefined, so a guard keeps it away. */
static struct term converted(struct generator *g, enum type type, struct term term)
{
    const char *name = TYPE_NAMES[type];
    if (type >= F32 || term.type < F32)
        return whole_range(TEXT(g, "((%s)%s)", name, term.text), type);
    const char *text = term.text;
    text = TEXT(g, "(%s > %d && %s < 100 ? (%s)%s : (%s)7)", text, type % 2 ? -1 : -100, text, name,
                text, name);
    return bounded(text, common_type(type, type), 100);
}

struct term any_integer(struct generator *g, int depth)
{
    struct term term = any_term(g, depth);
    enum type type = g->single_width ? I32 : (enum type)below(g, F32);
    return term.type < F32 ? term : converted(g, type, term);
}

struct term term_for(struct generator *g, enum type type, int depth)
{
    return type < F32 ? any_integer(g, depth) : any_term(g, depth);
}

static double bound_after(struct term left, char symbol, struct term right)
{
    return symbol == '*' ? left.bound * right.bound : left.bound + right.bound;
}

bool may_overflow(struct term left, char symbol, struct term right)
{
    enum type type = common_type(left.type, right.type);
    return (type == I32 || type == I64) && bound_after(left, symbol, right) >= BOUNDS[type] / 2;
}

static struct term arithmetic(struct generator *g, int depth)
{
    struct term left = any_term(g, depth), right = any_term(g, depth);
    enum type type = common_type(left.type, right.type);
    char symbol = *any_word(g, type >= F32 ? "+ + - * * /" : "+ - *");
    if (may_overflow(left, symbol, right))
        return whole_range(TEXT(g, "((%s)((%s)%s %c %s))", TYPE_NAMES[type], TYPE_NAMES[type + 1],
                                left.text, symbol, right.text),
                           type);
    return bounded(TEXT(g, "(%s %c %s)", left.text, symbol, right.text), type,
                   bound_after(left, symbol, right));
}

/* The guarded form traps if a lane that should be idle divides. */
static struct term division(struct generator *g, int depth)
{
    struct term left = any_integer(g, depth);
    const char *symbol = any_word(g, "/ %");
    if (one_in(g, 2))
        return bounded(TEXT(g, "(%s %s %d)", left.text, symbol, 1 + below(g, 40)),
                       common_type(left.type, I32), left.bound);
    const char *divisor = TEXT(g, "((int)(%s & 7) - 2)", any_integer(g, 0).text);
    return bounded(TEXT(g, "(%s ? %s / 2 %s %s : 1)", divisor, left.text, symbol, divisor),
                   common_type(left.type, I32), left.bound + 1);
}

static struct term bitwise(struct generator *g, int depth)
{
    struct term left = any_integer(g, depth), right = any_integer(g, 0);
    enum type own = common_type(left.type, I32), modular = own < I64 ? U32 : U64;
    const char *count =
        one_in(g, 2) ? TEXT(g, "%d", below(g, 32)) : TEXT(g, "(%s & 31)", right.text);
    switch (below(g, 5)) {
    case 0:
        return whole_range(TEXT(g, "((%s)%s << %s)", TYPE_NAMES[modular], left.text, count),
                           modular);
    case 1:
        return bounded(TEXT(g, "(%s >> %s)", left.text, count), own, left.bound);
    case 2:
        return bounded(TEXT(g, "(~%s)", left.text), own, left.bound + 1);
    case 3:
        return bounded(TEXT(g, "(%s & 1023)", left.text), own, 1023);
    default:
        return whole_range(TEXT(g, "(%s %s %s)", left.text, any_word(g, "& | ^"), right.text),
                           common_type(own, right.type));
    }
}

/* Only those that IEEE 754 fixes. Adding 0 hides which of two zeros fmin and fmax choose. */
static struct term call(struct generator *g, int depth)
{
    enum type type = any_type(g) == F32 ? F32 : F64;
    const char *suffix = type == F32 ? "f" : "", *first = any_term(g, depth).text;
    if (!one_in(g, 4))
        return whole_range(TEXT(g, "%s%s(%s)",
                                any_word(g, "sqrt sqrt fabs floor ceil trunc rint round"), suffix,
                                first),
                           type);
    const char *name = any_word(g, "fmin fmax fmin fmax fmod fdim");
    return whole_range(TEXT(g, "(%s%s(%s, %s) + 0)", name, suffix, first, any_term(g, 0).text),
                       type);
}

const char *any_condition(struct generator *g, int depth)
{
    if (depth > 0 && one_in(g, 4)) {
        const char *left = any_condition(g, depth - 1), *symbol = any_word(g, "&& ||");
        return TEXT(g, "%s(%s %s %s)", one_in(g, 4) ? "!" : "", left, symbol,
                    any_condition(g, depth - 1));
    }
    const char *left = one_in(g, 3) ? ANY(g, g->counters).text : any_term(g, depth).text;
    const char *symbol = any_word(g, "< < <= > >= == !=");
    if (one_in(g, 4))
        return TEXT(g, "(%s %% %d %s 1)", any_integer(g, 0).text, 2 + below(g, 3), symbol);
    return TEXT(g, "(%s %s %s)", left, symbol,
                one_in(g, 4) ? any_word(g, "n m 3") : any_term(g, 0).text);
}

static struct term choice(struct generator *g, int depth)
{
    const char *condition = any_condition(g, depth);
    struct term yes = any_term(g, depth), no = any_term(g, depth);
    return bounded(TEXT(g, "(%s ? %s : %s)", condition, yes.text, no.text),
                   common_type(yes.type, no.type), fmax(yes.bound, no.bound));
}

struct term any_term(struct generator *g, int depth)
{
    if (depth-- <= 0)
        return any_leaf(g);
    bool numerical = g->single_width && g->favourite >= F32;
    switch (below(g, 12)) {
    case 0:
        return numerical ? call(g, depth) : division(g, depth);
    case 1:
    case 2:
        return numerical ? arithmetic(g, depth) : bitwise(g, depth);
    case 3:
        return g->single_width && !numerical ? any_leaf(g) : call(g, depth);
    case 4:
        return choice(g, depth);
    case 5: {
        enum type type = any_type(g);
        return converted(g, type, any_term(g, depth));
    }
    case 6:
        return one_in(g, 2) ? (struct term){any_condition(g, 0), I32, 1} : any_leaf(g);
    default:
        return arithmetic(g, depth);
    }
}
