/* Fuzzes the compiler from text to generated sources, with small programs changed token by token.
 */
#include "compiler/analysis/analyse.h"
#include "compiler/emit/emit.h"
#include "compiler/front/front.h"
#include "unit/support/test.h"

/* Tokens are one space apart. */
static const char *const PROGRAMS[] = {
    "#pragma omp parallel for \n for ( i = 1 ; i < n - 1 ; i ++ ) "
    "a [ i ] = ( b [ i - 1 ] + b [ i + 1 ] ) * 0.5 ;",

    "#pragma omp parallel for collapse( 2 ) private( k , s ) \n for ( i = 0 ; i < n ; i ++ ) "
    "for ( j = m ; j >= 0 ; j -= 3 ) { s = 0 ; for ( k = 0 ; k < m ; k ++ ) "
    "s += a [ i * m + k ] * g [ k ] [ j ] ; v [ i ] [ j ] = s ; }",

    "#pragma omp parallel for reduction( + : s ) reduction( max : k ) schedule( dynamic , 4 ) \n "
    "for ( u = 0 ; u < n ; u += 2 ) { if ( c [ u ] > k && u != 7 ) k = c [ u ] ; "
    "s += sqrt ( fabs ( p [ u ] . x ) ) / ( float ) ( u % 3 ) ; }",

    "#pragma omp parallel for lastprivate( t ) \n for ( i = 0 ; i <= n ; ++ i ) { int w = 0 ; "
    "t = a [ i ] ; while ( w < m ) { t = t * t + 1 ; if ( t > 4 ) break ; w ++ ; } "
    "c [ i ] = w > 3 ? w << 1 : - w ; }",

    "#pragma omp parallel \n { \n #pragma omp for nowait \n for ( i = 0 ; i < n ; i ++ ) "
    "{ if ( ! c [ i ] ) continue ; p [ i ] . y = b [ c [ i ] & 7 ] ; } \n #pragma omp for \n "
    "for ( long w = n ; w > 0 ; w -- ) { double * r = a + w ; * r -= exp ( t ) ; } }",

    "#pragma omp target teams distribute parallel for \n for ( i = 0 ; i < n ; i ++ ) { "
    "int w = i ; do { w /= 2 ; c [ i ] ^= ( char ) w ; } while ( w > 1 || ! m ) ; "
    "for ( int z = i ; z < 8 ; z ++ ) g [ i ] [ z ] *= fmin ( s , sizeof ( int ) ) ; }",

    "while ( m -- > 0 ) { p [ m ] . y += c [ 1 ] ; \n #pragma omp parallel for private( j ) \n for "
    "( i = 0 ; i "
    "< p [ 0 ] . y ; i ++ ) "
    "for ( j = ( int ) c [ i ] ; j < n ; j ++ ) a [ i ] += b [ p [ j ] . y ] ; for ( k = 0 ; k < n "
    "; k ++ ) s += a [ k ] ; }"};

static const char OPENING[] =
    "double sqrt(double), fabs(double), exp(double), fmin(double, double); float g[8][8];\n"
    "struct point { float x; int y; };\n"
    "void f(int n, int m, double *a, const double *b, short *c, struct point *p, float v[n][m]) {\n"
    "int i, j, k = 0; unsigned long u; double s = 0; float t = 1;\n";

/* A token is mostly swapped for one of its own family, which tends to keep the program valid. */
static const char *const FAMILIES[] = {
    ("i j k n m u w s t 0 1 2 3 4 7 8 0.5 -1 0u 64 2147483647 (-2147483647-1) 9223372036854775807 "
     "(-9223372036854775807-1) 1e39f 'a' (i=j) k++ (n,m) *c c[i] (n?:m) (n/0) (i<j) ({1;}) p->y"),
    "a b c g[1] v[i] (a+n) (&s) (n?a:b) \"text\" ((char*)a)",
    "+ - * / % << >> & | ^ < <= > >= == != && ||",
    "= += -= *= /= %= ^= &= |= <<= >>=",
    "++ --",
    "int long float double char short unsigned _Bool __int128",
    "sqrt fabs exp - ! ~ sizeof (long) (unsigned) (_Bool)",
    "break continue ; return k++"};

typedef LIST(const char *) token_list;

static struct arena arena;
static const char *text_in_hand;

static token_list tokens_of(const char *text)
{
    token_list tokens = {0};
    char *rest = arena_format(&arena, "%s", text);
    do
        PUSH(&arena, tokens, strsep(&rest, " "));
    while (rest);
    return tokens;
}

static const char *any_token(uint64_t *random, token_list tokens)
{
    return tokens.items[between(random, 0, tokens.count - 1)];
}

/* Null if the token has no family. */
static const char *relative_of(uint64_t *random, const char *token)
{
    for (int i = 0; i < COUNT(FAMILIES); i++)
        if (is_one_of(token, FAMILIES[i]))
            return any_token(random, tokens_of(FAMILIES[i]));
    return NULL;
}

static void change_a_token(uint64_t *random, token_list tokens)
{
    bool wildly = one_in(random, 8);
    for (const char *next = NULL; !next;) {
        const char **token = &tokens.items[between(random, 0, tokens.count - 1)];
        next = !wildly             ? relative_of(random, *token)
               : one_in(random, 2) ? ""
                                   : any_token(random, tokens);
        *token = next ? next : *token;
    }
}

static const char *program_of(token_list tokens)
{
    const char *text = OPENING;
    for (int i = 0; i < tokens.count; i++)
        text = arena_format(&arena, "%s %s", text, tokens.items[i]);
    return arena_format(&arena, "%s\n}\n", text);
}

static void assert_is_whole(const char *code)
{
    int braces = 0, parentheses = 0;
    for (const char *at = code; *at; at++) {
        braces += (*at == '{') - (*at == '}');
        parentheses += (*at == '(') - (*at == ')');
    }
    assert_int_equal(braces, 0);
    assert_int_equal(parentheses, 0);
    assert_null(strstr(code, "(null)"));
}

static void emit_everything(struct unit *unit, const char *text)
{
    for (int isa = 0; isa < YOKE_ISA_COUNT; isa++) {
        unit->isas[isa] = true;
        assert_is_whole(emit_cpu(unit, isa));
    }
    assert_is_whole(emit_tables(unit)); /* which holds the GPU kernels */
    assert_non_null(strstr(emit_host(unit, text, strlen(text), ""), "yoke_"));
}

/* Returns the highest level that a loop reached. */
static int compile(const char *text, const struct front_options *options)
{
    text_in_hand = text;
    site_list sites;
    struct front *front = front_open(&arena, text, strlen(text), options, &sites);
    analyse_sites(sites);
    struct unit unit = {.arena = &arena, .watching = front_close(front), .glibc = 35};
    int highest = LEVEL_HOST;
    for (int i = 0; i < sites.count; i++) {
        struct site *site = sites.items[i];
        assert_int_equal(site->level == LEVEL_HOST, !site->kernel);
        assert_true(site->level == LEVEL_ANYWHERE || (site->reason && *site->reason));
        highest = MAX(highest, (int)site->level);
        if (site->kernel)
            PUSH(&arena, unit.sites, site);
    }
    if (unit.sites.count)
        emit_everything(&unit, text);
    text_in_hand = NULL;
    arena_free(&arena);
    return highest;
}

static int show_what_failed(void **state __attribute__((unused)))
{
    if (text_in_hand)
        fprintf(stderr, "while compiling:\n%s", text_in_hand);
    return 0;
}

TEST(the_unchanged_programs_run_anywhere)
{
    for (int i = 0; i < COUNT(PROGRAMS); i++)
        assert_int_equal(compile(program_of(tokens_of(PROGRAMS[i])), &(struct front_options){0}),
                         LEVEL_ANYWHERE);
}

TEST(a_changed_program_lifts_or_stays_with_a_reason)
{
    long seeds = rounds(400), lifted = 0;
    for (long seed = 0; seed < seeds; seed++) {
        uint64_t random = seed;
        token_list tokens = tokens_of(PROGRAMS[seed % COUNT(PROGRAMS)]);
        for (long changes = between(&random, 1, 3); changes; changes--)
            change_a_token(&random, tokens);
        struct front_options options = {
            .signed_wraps = seed % 5 == 0, .fast_math = seed % 7 == 0, .exact = seed % 3 == 0};
        lifted += compile(program_of(tokens), &options) != LEVEL_HOST;
    }
    assert_in_range(lifted, seeds / 8, seeds * 7 / 8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(the_unchanged_programs_run_anywhere, show_what_failed),
        cmocka_unit_test_teardown(a_changed_program_lifts_or_stays_with_a_reason, show_what_failed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
