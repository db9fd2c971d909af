/* Strided boxes against plain sets of bytes, and the cutting of ranges into rectangles. */
#include "memory/box.h"
#include "memory/blocks.h"
#include "unit/support/test.h"

enum { SPACE = 1024, MIDDLE = SPACE / 2 };

struct bytes {
    bool has[SPACE];
};

static struct bytes bytes_of(const struct box *box)
{
    struct bytes bytes = {0};
    for (int64_t run = 0; run < box_bytes(box) / box->width; run++)
        memset(bytes.has + box_run(box, run), true, (size_t)box->width);
    return bytes;
}

static bool includes(const struct bytes *outer, const struct bytes *inner)
{
    for (int i = 0; i < SPACE; i++)
        if (inner->has[i] && !outer->has[i])
            return false;
    return true;
}

static bool box_is(const struct box *box, const struct bytes *expected)
{
    struct bytes found = bytes_of(box);
    return memcmp(&found, expected, sizeof found) == 0;
}

static void repeat_bytes(struct bytes *bytes, long stride, long count)
{
    struct bytes once = *bytes;
    for (int i = 0; i < SPACE; i++)
        for (long copy = 1; once.has[i] && copy < count; copy++)
            bytes->has[i + copy * stride] = true;
}

/* Builds the same thing twice: as a box, and byte by byte. */
static struct box some_box(uint64_t *random, struct bytes *bytes)
{
    static const long STRIDES[] = {0, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, -3, -4, -8, -24};
    long start = MIDDLE + between(random, -8, 8), width = between(random, 1, 6);
    struct box box = box_of_interval((struct interval){start, start + width - 1});
    *bytes = (struct bytes){0};
    memset(bytes->has + start, true, (size_t)width);
    for (long steps = between(random, 0, 3); steps; steps--) {
        long stride = ONE_OF(random, STRIDES), count = between(random, 1, 4);
        box_repeat(&box, stride, count);
        repeat_bytes(bytes, stride, count);
    }
    return box;
}

TEST(a_repeated_box_holds_exactly_the_repeated_bytes)
{
    for (long seed = 0; seed < rounds(10000); seed++) {
        struct bytes bytes;
        struct box box = some_box(&(uint64_t){seed}, &bytes);
        assert_for_seed(seed, box_is(&box, &bytes));
        struct interval hull = box_hull(&box);
        assert_for_seed(seed, memchr(bytes.has, true, SPACE) == bytes.has + hull.low);
        assert_for_seed(seed, memrchr(bytes.has, true, SPACE) == bytes.has + hull.high);
    }
}

TEST(filling_gaps_loses_no_byte_and_keeps_the_ends)
{
    for (long seed = 0; seed < rounds(5000); seed++) {
        struct bytes bytes;
        struct box box = some_box(&(uint64_t){seed}, &bytes), filled = box;
        box_fill_gaps(&filled);
        struct bytes more = bytes_of(&filled);
        assert_for_seed(seed, includes(&more, &bytes));
        assert_for_seed(seed, filled.address == box.address);
        assert_for_seed(seed, box_hull(&filled).high == box_hull(&box).high);
    }
}

TEST(a_gap_is_filled_up_to_a_quarter_of_a_run)
{
    struct box near = {0, 80, 1, {{100, 3}}}, far = {0, 80, 1, {{101, 3}}};
    box_fill_gaps(&near);
    box_fill_gaps(&far);
    assert_int_equal(box_bytes(&near), 280);
    assert_int_equal(box_bytes(&far), 240);
}

/* Often the same steps a little way off, since only such boxes can join. */
static struct box some_neighbour(uint64_t *random, struct box box, struct bytes *bytes)
{
    if (one_in(random, 3))
        return some_box(random, bytes);
    box.address += one_in(random, 2) ? between(random, -8, 8) : 4 * between(random, -24, 24);
    box.width += one_in(random, 3) ? between(random, 1 - box.width, 2) : 0;
    *bytes = bytes_of(&box);
    return box;
}

TEST(boxes_join_only_into_their_exact_union)
{
    long seeds = rounds(20000), contained = 0, grown = 0;
    for (long seed = 0; seed < seeds; seed++) {
        uint64_t random = seed;
        struct bytes bytes, more_bytes;
        struct box box = some_box(&random, &bytes),
                   more = some_neighbour(&random, box, &more_bytes);
        bool contains = box_contains(&box, &more);
        assert_for_seed(seed, !contains || includes(&bytes, &more_bytes));
        bool absorbed = box_absorb(&box, &more);
        for (int i = 0; absorbed && i < SPACE; i++)
            bytes.has[i] |= more_bytes.has[i];
        assert_for_seed(seed, box_is(&box, &bytes));
        contained += contains;
        grown += absorbed && !contains && box.step_count;
    }
    assert_in_range(contained, seeds / 50, seeds);
    assert_in_range(grown, seeds / 50, seeds);
}

TEST(gathering_and_scattering_copy_the_box_and_nothing_else)
{
    for (long seed = 0; seed < rounds(2000); seed++) {
        struct bytes bytes;
        struct box box = some_box(&(uint64_t){seed}, &bytes);
        char from[SPACE], to[SPACE] = {0}, packed[8 * SPACE];
        for (int i = 0; i < SPACE; i++)
            from[i] = (char)(1 + i % 127);
        box_gather(&box, (intptr_t)from, packed);
        box_scatter(&box, (intptr_t)to, packed);
        for (int i = 0; i < SPACE; i++)
            assert_for_seed(seed, to[i] == (bytes.has[i] ? from[i] : 0));
    }
}

TEST(scattering_changes_spares_what_others_wrote_meanwhile)
{
    enum { WIDTH = 70, STRIDE = 100 };
    for (int changed = 0; changed < 2 * WIDTH; changed++) {
        char home[2 * STRIDE], expected[2 * STRIDE], before[2 * WIDTH] = {0},
                                                                after[2 * WIDTH] = {0};
        memset(home, 'o', sizeof home);
        memset(expected, 'o', sizeof expected);
        after[changed] = expected[changed / WIDTH * STRIDE + changed % WIDTH] = 'x';
        box_scatter_changes(&(struct box){(intptr_t)home, WIDTH, 1, {{STRIDE, 2}}}, before, after);
        assert_memory_equal(home, expected, sizeof home);
    }
}

TEST(the_size_of_a_vast_box_stops_at_the_limit)
{
    struct box box = {0, 1L << 30, 2, {{1L << 31, 1L << 20}, {(1L << 31) + 1, 1L << 20}}};
    assert_int_equal(box_bytes(&box), FORM_LIMIT);
}

/* Walks the block in source order. Returns the number of the iteration that must come next. */
static long walk(const struct yoke_block *block, const long *counts, int dimensions, int d,
                 long number, long next)
{
    if (d == dimensions) {
        assert_int_equal(number, next);
        return next + 1;
    }
    assert_in_range(block->end[d], block->begin[d] + 1, counts[d]);
    for (long at = block->begin[d]; at < block->end[d]; at++)
        next = walk(block, counts, dimensions, d + 1, number * counts[d] + at, next);
    return next;
}

TEST(blocks_cover_a_range_exactly_and_in_order)
{
    for (long seed = 0; seed < rounds(10000); seed++) {
        uint64_t random = seed;
        int dimensions = between(&random, 1, YOKE_MAX_DIMENSIONS), blocks = 0;
        long counts[YOKE_MAX_DIMENSIONS] = {0}, total = 1;
        for (int d = 0; d < dimensions; d++)
            total *= counts[d] = between(&random, 1, 5);
        long next = between(&random, 0, total);
        struct yoke_range range = {next, between(&random, next, total)};
        for (struct yoke_block block = {0}; take_block(&range, counts, dimensions, &block);
             blocks++)
            next = walk(&block, counts, dimensions, 0, 0, next);
        assert_for_seed(seed, next == range.end);
        assert_for_seed(seed, blocks <= 2 * dimensions - 1); /* footprints allocate for this many */
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_repeated_box_holds_exactly_the_repeated_bytes),
        cmocka_unit_test(filling_gaps_loses_no_byte_and_keeps_the_ends),
        cmocka_unit_test(a_gap_is_filled_up_to_a_quarter_of_a_run),
        cmocka_unit_test(boxes_join_only_into_their_exact_union),
        cmocka_unit_test(gathering_and_scattering_copy_the_box_and_nothing_else),
        cmocka_unit_test(scattering_changes_spares_what_others_wrote_meanwhile),
        cmocka_unit_test(the_size_of_a_vast_box_stops_at_the_limit),
        cmocka_unit_test(blocks_cover_a_range_exactly_and_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
