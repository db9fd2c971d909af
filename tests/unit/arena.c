/* The arena and its growing lists. */
#include "base/arena.h"
#include "unit/support/test.h"

#include <stdalign.h>

static bool is_filled_with(const char *memory, long bytes, char value)
{
    return !bytes || (memory[0] == value && memcmp(memory, memory + 1, (size_t)bytes - 1) == 0);
}

TEST(allocations_are_aligned_zeroed_and_apart)
{
    struct arena arena = {0};
    uint64_t random = 0;
    char *pieces[1000];
    long sizes[COUNT(pieces)];
    for (int i = 0; i < COUNT(pieces); i++) {
        sizes[i] = between(&random, 0, one_in(&random, 50) ? 200000 : 300);
        pieces[i] = arena_allocate(&arena, (size_t)sizes[i]);
        assert_int_equal((uintptr_t)pieces[i] % alignof(max_align_t), 0);
        assert_true(is_filled_with(pieces[i], sizes[i], 0));
        memset(pieces[i], 1 + i % 100, (size_t)sizes[i]);
    }
    for (int i = 0; i < COUNT(pieces); i++)
        assert_true(is_filled_with(pieces[i], sizes[i], (char)(1 + i % 100)));
    arena_free(&arena);
    assert_null(arena.blocks);
}

TEST(texts_of_any_length_end_in_a_null_byte)
{
    struct arena arena = {0};
    assert_string_equal(arena_copy(&arena, "0123456789abcdefgh", 16), "0123456789abcdef");
    assert_string_equal(arena_format(&arena, "%s:%d", "heat.c", 41), "heat.c:41");
    assert_string_equal(arena_format(&arena, "%s", ""), "");
    assert_int_equal(strlen(arena_format(&arena, "%100000d", 7)), 100000);
    arena_free(&arena);
}

TEST(lists_keep_their_items_as_they_grow_and_shrink)
{
    struct arena arena = {0};
    LIST(int) rising = {0}, stack = {0};
    for (int i = 0; i < 30000; i++) {
        PUSH(&arena, rising, i);
        PUSH(&arena, stack, stack.count);
        stack.count -= i % 3 == 0;
    }
    assert_int_equal(rising.count, 30000);
    assert_int_equal(stack.count, 20000);
    for (int i = 0; i < rising.count; i++)
        assert_int_equal(rising.items[i], i);
    for (int i = 0; i < stack.count; i++)
        assert_int_equal(stack.items[i], i);
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(allocations_are_aligned_zeroed_and_apart),
        cmocka_unit_test(texts_of_any_length_end_in_a_null_byte),
        cmocka_unit_test(lists_keep_their_items_as_they_grow_and_shrink),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
