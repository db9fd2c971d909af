/* What moves for a range of iterations, and what a mirror lets later chunks skip. */
#include "memory/mirror.h"
#include "unit/support/invent.h"
#include "unit/support/test.h"
#include "unit/support/trace.h"

enum { A, B, C };
static const long ADDRESSES[] = {1L << 30, 2L << 30, 3L << 30};

static struct draft draft;
static struct trace trace;
static struct footprint footprint;
static struct spans spans;

/* What is known of each byte of the field, in one span. */
enum { READ = 1, WRITTEN = 2, SENT = 4, RETURNED = 8, OVERWRITTEN = 16 };
struct marks {
    unsigned char of[FIELD_BYTES];
};

static void mark(struct marks *marks, int64_t address, int64_t bytes, unsigned what)
{
    for (int64_t at = address - FIELD_START; bytes--; at++)
        marks->of[at] |= what;
}

static void mark_box(struct marks *marks, const struct box *box, int steps, int64_t address,
                     unsigned what)
{
    if (!steps)
        mark(marks, address, box->width, what);
    for (int64_t i = 0; steps && i < box->steps[steps - 1].count; i++)
        mark_box(marks, box, steps - 1, address + i * box->steps[steps - 1].stride, what);
}

static bool encloses(struct interval outer, struct interval inner)
{
    return outer.low <= inner.low && inner.high <= outer.high;
}

static void mark_moves(struct marks *marks, long seed, int span)
{
    static const unsigned MEANING[] = {
        [MOVE_IN] = SENT, [MOVE_OUT] = RETURNED | OVERWRITTEN, [MOVE_CHANGES] = SENT | RETURNED};
    for (int i = 0; i < footprint.count; i++) {
        const struct move *move = &footprint.moves[i];
        if (move->span != span)
            continue;
        assert_for_seed(seed, encloses(footprint.hulls[span], box_hull(&move->box)));
        mark_box(marks, &move->box, move->box.step_count, move->box.address,
                 MEANING[move->direction]);
    }
}

/* Returns the first and last byte that may be assumed to be mapped. */
static struct interval mark_touches(struct marks *marks, long seed, int span,
                                    struct yoke_range range)
{
    struct interval mapped = {INT64_MAX, 0};
    for (const struct touch *touch = trace.touches; touch < trace.touches + trace.count; touch++) {
        const struct yoke_access *access = touch->access;
        if (access->kind == YOKE_ACCESS_CAPTURED || spans.of_array[access->argument] != span ||
            touch->iteration < range.begin || touch->iteration >= range.end)
            continue;
        struct interval bytes = {touch->address, touch->address + access->bytes - 1};
        assert_for_seed(seed, encloses(footprint.hulls[span], bytes));
        mark(marks, bytes.low, access->bytes, access->kind == YOKE_ACCESS_READ ? READ : WRITTEN);
        mapped = (struct interval){MIN(mapped.low, bytes.low), MAX(mapped.high, bytes.high)};
    }
    for (int i = 0; i < DRAFT_ARRAYS; i++) {
        long start = draft.arguments[i].integer, extent = draft.arrays[i].extent;
        if (extent >= 0 && spans.of_array[i] == span)
            mapped =
                (struct interval){MIN(mapped.low, start),
                                  MAX(mapped.high, start + draft.arguments[extent].integer - 1)};
    }
    return mapped;
}

/* `marks` may already say what the other memory holds. */
static void check_span(struct marks *marks, long seed, int span, struct yoke_range range)
{
    mark_moves(marks, seed, span);
    struct interval mapped = mark_touches(marks, seed, span, range), hull = footprint.hulls[span];
    for (int64_t at = hull.low; at <= hull.high; at++) {
        unsigned char *byte = &marks->of[at - FIELD_START];
        assert_for_seed(seed, !(*byte & READ) || (*byte & SENT));
        assert_for_seed(seed, !(*byte & WRITTEN) || (*byte & RETURNED));
        assert_for_seed(seed, !(*byte & OVERWRITTEN) || (*byte & WRITTEN));
        *byte &= SENT;
    }
    for (const struct move *move = footprint.moves; move < footprint.moves + footprint.count;
         move++)
        if (move->span == span && !move->speculative)
            assert_for_seed(seed, encloses(mapped, box_hull(&move->box)));
}

/* Returns false if there is no footprint, or it leaves the field. */
static bool find_footprint(struct yoke_range range)
{
    footprint_free(&footprint);
    bool found = draft_footprint(&draft, range, &footprint, &spans);
    for (int span = 0; found && span < DRAFT_ARRAYS; span++)
        found = encloses((struct interval){FIELD_START, FIELD_START + FIELD_BYTES - 1},
                         footprint.hulls[span]);
    return found;
}

static struct yoke_range some_range(uint64_t *random)
{
    long iterations = draft_iterations(&draft), begin = between(random, 0, iterations - 1);
    return (struct yoke_range){begin, between(random, begin + 1, iterations)};
}

TEST(moves_carry_every_real_access_and_overwrite_nothing_else)
{
    long seeds = rounds(20000), moves[MOVE_CHANGES + 1] = {0}, strided = 0;
    for (long seed = 0; seed < seeds; seed++) {
        invent_launch(&draft, seed);
        struct yoke_range range = some_range(&(uint64_t){seed << 32});
        if (!find_footprint(range) || !trace_launch(&trace, &draft, seed))
            continue;
        for (int span = 0; span < DRAFT_ARRAYS; span++)
            check_span(&(struct marks){0}, seed, span, range);
        for (int i = 0; i < footprint.count; i++) {
            moves[footprint.moves[i].direction]++;
            strided += footprint.moves[i].box.step_count > 0;
        }
    }
    for (int direction = MOVE_IN; direction <= MOVE_CHANGES; direction++)
        assert_in_range(moves[direction], seeds / 20, LONG_MAX);
    assert_in_range(strided, seeds / 10, LONG_MAX);
}

/* Returns how many moves the mirror saved. */
static int check_chunk(struct mirror *mirror, struct marks *held, long seed,
                       struct yoke_range range)
{
    struct window before[DRAFT_ARRAYS];
    memcpy(before, mirror->windows, sizeof before);
    int wanted = footprint.count;
    mirror_admit(mirror, &footprint);
    for (int span = 0; span < DRAFT_ARRAYS; span++) {
        struct window window = mirror->windows[span];
        assert_for_seed(seed, window.address % WINDOW_ALIGNMENT == 0);
        assert_for_seed(
            seed, encloses((struct interval){window.address, window.address + window.bytes - 1},
                           footprint.hulls[span]));
        if (window.address != before[span].address || window.bytes != before[span].bytes)
            memset(&held[span], 0, sizeof held[span]);
        check_span(&held[span], seed, span, range);
    }
    return wanted - footprint.count;
}

TEST(a_mirror_skips_only_what_it_still_holds)
{
    long seeds = rounds(5000), saved = 0;
    for (long seed = 0; seed < seeds; seed++) {
        invent_launch(&draft, seed);
        if (!trace_launch(&trace, &draft, seed))
            continue;
        struct mirror mirror = {0};
        struct marks held[DRAFT_ARRAYS] = {0};
        uint64_t random = seed << 32;
        for (int chunk = 0; chunk < 4; chunk++) {
            struct yoke_range range = some_range(&random);
            if (find_footprint(range))
                saved += check_chunk(&mirror, held, seed, range);
        }
    }
    assert_in_range(saved, seeds / 10, LONG_MAX);
}

static void take_footprint(long begin, long end)
{
    footprint_free(&footprint);
    assert_true(draft_footprint(&draft, (struct yoke_range){begin, end}, &footprint, &spans));
}

/* Checks the only move of that array and direction. Offsets and sizes are in bytes. */
static const struct move *assert_move(int array, enum direction direction, long offset, long width,
                                      long runs)
{
    int found = 0, count = 0;
    for (int i = 0; i < footprint.count; i++) {
        if (footprint.moves[i].span == array && footprint.moves[i].direction == direction) {
            found = i;
            count++;
        }
    }
    assert_int_equal(count, 1);
    const struct move *move = &footprint.moves[found];
    assert_int_equal(move->box.address - ADDRESSES[array], offset);
    assert_int_equal(move->box.width, width);
    assert_int_equal(box_bytes(&move->box), width * runs);
    return move;
}

/* array[row * counter of `outer` + counter of `inner` + offset], of doubles */
static void touch_matrix(int scope, enum yoke_access_kind kind, int array, long row, int outer,
                         int inner, long offset)
{
    int column = draft_index(&draft, 1, inner, draft_int(&draft, offset));
    draft_access(&draft, scope, kind, array, 8, draft_index(&draft, row, outer, column));
}

static int start_loop(long first, long count)
{
    draft_start(&draft, ADDRESSES);
    return draft_dimension(&draft, INT, first, 1, count);
}

TEST(a_stencil_moves_its_rows_and_two_halo_rows)
{
    int i = start_loop(1, 98);
    int j = draft_for(&draft, i, draft_int(&draft, 1), draft_int(&draft, 99));
    touch_matrix(j, YOKE_ACCESS_WRITE, A, 100, i, j, 0);
    const long neighbours[] = {-100, -1, 1, 100};
    for (int n = 0; n < COUNT(neighbours); n++)
        touch_matrix(j, YOKE_ACCESS_READ, B, 100, i, j, neighbours[n]);
    take_footprint(9, 29); /* rows 10 to 29 */
    assert_int_equal(footprint.count, 2);
    assert_move(A, MOVE_OUT, 8 * 1001, 8 * 98, 20);
    assert_move(B, MOVE_IN, 8 * 901, 8 * (22 * 100 - 2), 1); /* the two far corners stay */
    assert_int_equal(footprint_bytes(&footprint, MOVE_OUT), 8 * 98 * 20);
}

/* C (40 by 30) = A (40 by 20) times B (20 by 30) */
static void draft_product(void)
{
    int i = start_loop(0, 40);
    int j = draft_for(&draft, i, draft_int(&draft, 0), draft_int(&draft, 30));
    int k = draft_for(&draft, j, draft_int(&draft, 0), draft_int(&draft, 20));
    touch_matrix(k, YOKE_ACCESS_READ, A, 20, i, k, 0);
    touch_matrix(k, YOKE_ACCESS_READ, B, 30, k, j, 0);
    touch_matrix(j, YOKE_ACCESS_WRITE, C, 30, i, j, 0);
    touch_matrix(k, YOKE_ACCESS_REREAD, C, 30, i, j, 0);
}

TEST(a_product_moves_its_own_rows_and_all_of_the_second_factor)
{
    draft_product();
    take_footprint(10, 15);
    assert_int_equal(footprint.count, 3);
    assert_move(A, MOVE_IN, 8 * 10 * 20, 8 * 5 * 20, 1);
    assert_move(B, MOVE_IN, 0, 8 * 20 * 30, 1);
    assert_move(C, MOVE_OUT, 8 * 10 * 30, 8 * 5 * 30, 1);
}

TEST(a_second_chunk_skips_the_factor_that_the_mirror_holds)
{
    struct mirror mirror = {0};
    draft_product();
    take_footprint(0, 10);
    mirror_admit(&mirror, &footprint);
    assert_int_equal(footprint_bytes(&footprint, MOVE_IN), 8 * (10 * 20 + 20 * 30));
    take_footprint(10, 15);
    mirror_admit(&mirror, &footprint);
    assert_int_equal(footprint_bytes(&footprint, MOVE_IN), 8 * 5 * 20);
    assert_int_equal(footprint_bytes(&footprint, MOVE_OUT), 8 * 5 * 30);
}

TEST(interleaved_writes_come_home_without_their_neighbours)
{
    int i = start_loop(0, 4);
    int j = draft_for(&draft, i, draft_int(&draft, 0), draft_int(&draft, 50));
    draft_access(&draft, j, YOKE_ACCESS_WRITE, A, 1,
                 draft_index(&draft, 4, j, draft_counter(&draft, i)));
    take_footprint(1, 3);
    assert_int_equal(footprint.count, 1);
    assert_int_equal(assert_move(A, MOVE_OUT, 1, 2, 50)->box.steps[0].stride, 4);
}

TEST(a_guard_on_the_counter_keeps_a_read_inside_its_array)
{
    int i = start_loop(0, 100), next = draft_index(&draft, 1, i, draft_int(&draft, 1));
    int guard = draft_guard(&draft, i, draft_less(&draft, next, draft_int(&draft, 100)));
    draft_access(&draft, guard, YOKE_ACCESS_READ, A, 8, next);
    take_footprint(90, 100);
    assert_false(assert_move(A, MOVE_IN, 8 * 91, 8 * 9, 1)->speculative);
    take_footprint(99, 100);
    assert_int_equal(footprint.count, 0);
}

TEST(a_write_that_depends_on_data_comes_home_by_difference)
{
    int i = start_loop(0, 100);
    int guard = draft_guard(&draft, i, draft_leaf(&draft, YOKE_TERM_ANY, TRUTH, 0));
    draft_access(&draft, guard, YOKE_ACCESS_WRITE, A, 4, draft_counter(&draft, i));
    take_footprint(20, 30);
    assert_true(assert_move(A, MOVE_CHANGES, 80, 40, 1)->speculative);
}

TEST(an_indirect_read_moves_a_declared_array_and_has_no_bound_otherwise)
{
    int i = start_loop(0, 100);
    draft_access(&draft, i, YOKE_ACCESS_READ, A, 8, draft_leaf(&draft, YOKE_TERM_ANY, LONG, 0));
    footprint_free(&footprint);
    assert_false(draft_footprint(&draft, (struct yoke_range){0, 10}, &footprint, &spans));
    draft_extent(&draft, A, 4000);
    take_footprint(0, 10);
    assert_false(assert_move(A, MOVE_IN, 0, 4000, 1)->speculative);
}

TEST(arrays_that_overlap_through_a_third_form_one_span)
{
    for (long gap = 799; gap <= 800; gap++) {
        draft_start(&draft, (long[]){ADDRESSES[A], ADDRESSES[A] + 2 * gap, ADDRESSES[A] + gap});
        int i = draft_dimension(&draft, INT, 0, 1, 100);
        for (int array = A; array <= C; array++)
            draft_access(&draft, i, YOKE_ACCESS_READ, array, 8, draft_counter(&draft, i));
        take_footprint(0, 100);
        for (int array = A; array <= C; array++)
            assert_int_equal(spans.of_array[array], gap == 800 ? array : A);
        assert_int_equal(spans.aligned, gap == 800);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(moves_carry_every_real_access_and_overwrite_nothing_else),
        cmocka_unit_test(a_mirror_skips_only_what_it_still_holds),
        cmocka_unit_test(a_stencil_moves_its_rows_and_two_halo_rows),
        cmocka_unit_test(a_product_moves_its_own_rows_and_all_of_the_second_factor),
        cmocka_unit_test(a_second_chunk_skips_the_factor_that_the_mirror_holds),
        cmocka_unit_test(interleaved_writes_come_home_without_their_neighbours),
        cmocka_unit_test(a_guard_on_the_counter_keeps_a_read_inside_its_array),
        cmocka_unit_test(a_write_that_depends_on_data_comes_home_by_difference),
        cmocka_unit_test(an_indirect_read_moves_a_declared_array_and_has_no_bound_otherwise),
        cmocka_unit_test(arrays_that_overlap_through_a_third_form_one_span),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
