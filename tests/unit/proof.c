/* The launch-time proof: where accesses can reach, and whether iterations are independent. */
#include "memory/proof.h"
#include "unit/support/invent.h"
#include "unit/support/test.h"
#include "unit/support/trace.h"

enum { A, B, C, BASE = 1 << 20 };

static struct draft draft;
static struct trace trace;

static const struct reach *reach_of(const struct nest *nest, const struct yoke_access *access)
{
    for (int i = 0; i < nest->reach_count; i++)
        if (nest->reaches[i].access == access)
            return &nest->reaches[i];
    return NULL;
}

static bool is_reached(const struct nest *nest, const struct touch *touch)
{
    const struct reach *reach = reach_of(nest, touch->access);
    return reach && reach->hull.low <= touch->address &&
           touch->address + touch->access->bytes - 1 <= reach->hull.high;
}

TEST(every_real_access_lies_inside_its_reach)
{
    long seeds = rounds(15000), checked = 0, wrapped = 0;
    for (long seed = 0; seed < seeds; seed++) {
        invent_launch(&draft, seed);
        if (!trace_launch(&trace, &draft, seed))
            continue;
        struct nest nest;
        bool valid = draft_nest(&draft, &nest);
        assert_for_seed(seed, !(valid && trace.wrapped));
        for (int i = 0; valid && i < trace.count; i++)
            assert_for_seed(seed, is_reached(&nest, &trace.touches[i]));
        checked += valid && trace.count;
        wrapped += trace.wrapped;
        nest_free(&nest);
    }
    assert_in_range(checked, seeds / 3, seeds);
    assert_in_range(wrapped, seeds / 50, seeds);
}

/* The outermost loop in which they differ decides whether they can run at once. */
static bool run_side_by_side(const struct touch *a, const struct touch *b, unsigned scope_flags)
{
    for (int k = 0; k < MIN(a->depth, b->depth) && a->counters[k].scope == b->counters[k].scope;
         k++) {
        const struct yoke_scope *scope = &draft.scopes[a->counters[k].scope];
        if (a->counters[k].value != b->counters[k].value)
            return scope->kind == YOKE_SCOPE_DIMENSION || (scope->flags & scope_flags);
    }
    return false;
}

static bool must_not_meet(const struct touch *a, const struct touch *b, unsigned scope_flags)
{
    const struct yoke_access *x = a->access, *y = b->access;
    if (x->kind != YOKE_ACCESS_WRITE && y->kind != YOKE_ACCESS_WRITE)
        return false;
    if (x->kind == YOKE_ACCESS_CAPTURED || y->kind == YOKE_ACCESS_CAPTURED)
        return true;
    unsigned flags = draft.arrays[x->argument].flags | draft.arrays[y->argument].flags;
    return (x->argument != y->argument && (flags & YOKE_ARRAY_APART)) ||
           run_side_by_side(a, b, scope_flags);
}

static bool trace_clashes(unsigned scope_flags)
{
    const struct touch *end = trace.touches + trace.count;
    for (const struct touch *a = trace.touches; a < end; a++)
        for (const struct touch *b = a + 1; b < end && b->address < a->address + a->access->bytes;
             b++)
            if (must_not_meet(a, b, scope_flags))
                return true;
    return false;
}

enum verdict { INVALID, CLASHES, INDEPENDENT };

static enum verdict verdict(unsigned scope_flags)
{
    struct nest nest;
    enum verdict found = !draft_nest(&draft, &nest)                                    ? INVALID
                         : nest_is_independent(&nest, scope_flags, &(struct clash){0}) ? INDEPENDENT
                                                                                       : CLASHES;
    nest_free(&nest);
    return found;
}

TEST(iterations_proved_independent_never_clash)
{
    long seeds = rounds(30000), proved = 0, clashing = 0, missed = 0;
    for (long seed = 0; seed < seeds; seed++) {
        unsigned scope_flags = seed % 2 ? YOKE_SCOPE_LANES : YOKE_SCOPE_GRID;
        invent_launch(&draft, seed);
        enum verdict found = verdict(scope_flags);
        if (found == INVALID || !trace_launch(&trace, &draft, seed) || trace.count < 2)
            continue;
        bool clashes = trace_clashes(scope_flags);
        assert_for_seed(seed, !(found == INDEPENDENT && clashes));
        proved += found == INDEPENDENT;
        clashing += clashes;
        missed += found == CLASHES && !clashes;
    }
    assert_in_range(proved, seeds / 8, seeds);
    assert_in_range(clashing, seeds / 10, seeds);
    assert_in_range(missed, 0, proved / 2);
}

/* Starts `for (i = 0; i < count; i++)`, with B `distance` bytes after A. */
static int start_loop(long count, long distance)
{
    draft_start(&draft, (long[]){BASE, BASE + distance, 1L << 40});
    return draft_dimension(&draft, INT, 0, 1, count);
}

/* array[stride * counter + offset], of doubles */
static void touch(int scope, enum yoke_access_kind kind, int array, long stride, long offset)
{
    draft_access(&draft, scope, kind, array, 8,
                 draft_index(&draft, stride, 0, draft_int(&draft, offset)));
}

static enum verdict copy_between_arrays(long distance)
{
    int i = start_loop(100, distance);
    touch(i, YOKE_ACCESS_WRITE, A, 1, 0);
    touch(i, YOKE_ACCESS_READ, B, 1, 0);
    return verdict(0);
}

TEST(a_copy_is_independent_in_place_or_apart_and_nowhere_between)
{
    for (long distance = -810; distance <= 810; distance++)
        assert_int_equal(copy_between_arrays(distance),
                         distance == 0 || labs(distance) >= 800 ? INDEPENDENT : CLASHES);
}

TEST(a_clash_names_the_written_array_first)
{
    int i = start_loop(100, 8);
    touch(i, YOKE_ACCESS_READ, A, 1, 0);
    touch(i, YOKE_ACCESS_WRITE, B, 1, 0);
    struct nest nest;
    struct clash clash;
    assert_true(draft_nest(&draft, &nest));
    assert_false(nest_is_independent(&nest, 0, &clash));
    assert_int_equal(clash.written, B);
    assert_int_equal(clash.other, A);
    nest_free(&nest);
}

TEST(even_elements_may_be_written_while_odd_ones_are_read)
{
    int i = start_loop(1000000, 0);
    touch(i, YOKE_ACCESS_WRITE, A, 2, 0);
    touch(i, YOKE_ACCESS_READ, A, 2, 7);
    assert_int_equal(verdict(0), INDEPENDENT);
    touch(i, YOKE_ACCESS_READ, A, 2, 6);
    assert_int_equal(verdict(0), CLASHES);
}

static enum verdict fill_rows(long row_length, long columns)
{
    int i = start_loop(1000, 0);
    int j = draft_for(&draft, i, draft_int(&draft, 0), draft_int(&draft, columns));
    draft_access(&draft, j, YOKE_ACCESS_WRITE, A, 8,
                 draft_index(&draft, row_length, i, draft_counter(&draft, j)));
    return verdict(0);
}

TEST(rows_clash_once_the_inner_loop_runs_past_their_end)
{
    assert_int_equal(fill_rows(1000, 1000), INDEPENDENT);
    assert_int_equal(fill_rows(1000, 1001), CLASHES);
}

/* for (j = i + from; j < 500; j++) a[i][j] = a[j][i]; */
static enum verdict mirror_triangle(long from)
{
    int i = start_loop(500, 0);
    int j = draft_for(&draft, i, draft_index(&draft, 1, i, draft_int(&draft, from)),
                      draft_int(&draft, 500));
    draft_access(&draft, j, YOKE_ACCESS_WRITE, A, 8,
                 draft_index(&draft, 500, i, draft_counter(&draft, j)));
    draft_access(&draft, j, YOKE_ACCESS_READ, A, 8,
                 draft_index(&draft, 500, j, draft_counter(&draft, i)));
    return verdict(0);
}

TEST(one_triangle_may_be_copied_onto_the_other)
{
    assert_int_equal(mirror_triangle(1), INDEPENDENT);
    assert_int_equal(mirror_triangle(0), INDEPENDENT);
    assert_int_equal(mirror_triangle(-1), CLASHES);
}

TEST(an_inner_loop_is_checked_only_for_kernels_that_run_it_side_by_side)
{
    int i = start_loop(100, 0);
    int j = draft_for(&draft, i, draft_int(&draft, 0), draft_int(&draft, 10));
    draft.scopes[j].flags = YOKE_SCOPE_LANES;
    touch(j, YOKE_ACCESS_WRITE, A, 1, 0);
    assert_int_equal(verdict(YOKE_SCOPE_GRID), INDEPENDENT);
    assert_int_equal(verdict(YOKE_SCOPE_LANES), CLASHES);
}

/* a[base + i], in unsigned ints */
static enum verdict write_from_unsigned(long base)
{
    draft_start(&draft, (long[]){BASE, 0, 0});
    int i = draft_dimension(&draft, UNSIGNED, 0, 1, 100);
    int sum = draft_term(
        &draft, YOKE_TERM_ADD, (struct kind){32, YOKE_TERM_EXACT | YOKE_TERM_WRAPS},
        draft_leaf(&draft, YOKE_TERM_CONSTANT, UNSIGNED, base), draft_counter(&draft, i), 0);
    draft_access(&draft, i, YOKE_ACCESS_WRITE, A, 1, sum);
    return verdict(0);
}

TEST(an_unsigned_subscript_that_wraps_keeps_kernels_off)
{
    assert_int_equal(write_from_unsigned(UINT32_MAX - 99), INDEPENDENT);
    assert_int_equal(write_from_unsigned(UINT32_MAX - 98), INVALID);
}

TEST(running_off_a_declared_array_keeps_kernels_off)
{
    for (long count = 100; count <= 101; count++) {
        int i = start_loop(count, 0);
        draft_extent(&draft, A, 800);
        touch(i, YOKE_ACCESS_WRITE, A, 1, 0);
        assert_int_equal(verdict(0), count == 100 ? INDEPENDENT : INVALID);
    }
}

TEST(a_fresh_array_overlaps_no_other)
{
    int i = start_loop(100, 1 << 20);
    touch(i, YOKE_ACCESS_WRITE, A, 1, 0);
    draft_access(&draft, i, YOKE_ACCESS_READ, B, 8, draft_leaf(&draft, YOKE_TERM_ANY, INT, 0));
    assert_int_equal(verdict(0), CLASHES);
    draft.arrays[A].flags = YOKE_ARRAY_FRESH;
    assert_int_equal(verdict(0), INDEPENDENT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_real_access_lies_inside_its_reach),
        cmocka_unit_test(iterations_proved_independent_never_clash),
        cmocka_unit_test(a_copy_is_independent_in_place_or_apart_and_nowhere_between),
        cmocka_unit_test(a_clash_names_the_written_array_first),
        cmocka_unit_test(even_elements_may_be_written_while_odd_ones_are_read),
        cmocka_unit_test(rows_clash_once_the_inner_loop_runs_past_their_end),
        cmocka_unit_test(one_triangle_may_be_copied_onto_the_other),
        cmocka_unit_test(an_inner_loop_is_checked_only_for_kernels_that_run_it_side_by_side),
        cmocka_unit_test(an_unsigned_subscript_that_wraps_keeps_kernels_off),
        cmocka_unit_test(running_off_a_declared_array_keeps_kernels_off),
        cmocka_unit_test(a_fresh_array_overlaps_no_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
