/* The journal's file: whatever is done to it, an entry is either right or absent. */
#include "stream/journal.h"

#include "base/files.h"
#include "unit/support/scratch.h"
#include "unit/support/test.h"

enum { ITEMS = 4, HEADER_BYTES = 16, RECORD_BYTES = 96 };

static void nothing(struct yoke_item *item)
{
    (void)item;
}

static struct graph *new_graph(void)
{
    const struct yoke_stage stages[] = {{.run = nothing, .flags = YOKE_REPLICATE, .out = 1},
                                        {.run = nothing, .in = 1}};
    return graph_new(&(struct yoke_stream){.stages = stages, .stage_count = 2},
                     &(struct yoke_status){0});
}

static struct key key_of(long item)
{
    return (struct key){(uint64_t)item * 7, (uint64_t)item << 50};
}

/* Item N's result is 100 + N. Returns the file's contents. */
static char *write_journal(size_t *bytes)
{
    struct yoke_status status;
    struct graph *graph = new_graph();
    struct journal *journal = journal_open("journal", &status);
    struct work *work = work_new(graph, BIT(1), ITEMS);
    struct key keys[ITEMS];
    for (; work->done < ITEMS; work->done++) {
        keys[work->done] = key_of(work->done);
        column_put(&work->columns[0], &(long){100 + work->done}, sizeof(long));
    }
    assert_true(journal_add(journal, graph, work, keys, &status));
    journal_close(journal);
    work_free(graph, work);
    graph_free(graph);
    return file_read("journal", bytes);
}

/* -1 if the file is refused. */
static int entries_in(const char *contents, size_t bytes)
{
    assert_true(file_write("copy", contents, bytes));
    struct journal *journal = journal_open("copy", &(struct yoke_status){0});
    int count = journal ? 0 : -1;
    for (long item = 0; journal && item <= ITEMS; item++) {
        struct column entry = journal_find(journal, key_of(item));
        if (entry.used)
            assert_int_equal(*(const long *)value_next(column_first(&entry))->data, 100 + item);
        count += entry.used > 0;
        column_free(&entry);
    }
    if (journal)
        journal_close(journal);
    return count;
}

TEST(a_torn_tail_costs_only_its_own_record)
{
    size_t bytes, kept;
    char *contents = write_journal(&bytes);
    assert_int_equal(bytes, HEADER_BYTES + ITEMS * RECORD_BYTES);
    for (size_t length = 0; length <= bytes; length++) {
        size_t whole = (MAX(length, (size_t)HEADER_BYTES) - HEADER_BYTES) / RECORD_BYTES;
        assert_int_equal(entries_in(contents, length), whole);
        free(file_read("copy", &kept));
        assert_int_equal(kept, HEADER_BYTES + whole * RECORD_BYTES);
    }
    free(contents);
}

TEST(a_damaged_byte_is_never_taken_for_a_result)
{
    size_t bytes;
    char *contents = write_journal(&bytes);
    uint64_t random = 1;
    for (int at = 0; at < (int)bytes; at++) {
        char damage = (char)between(&random, 1, 255);
        contents[at] ^= damage;
        assert_int_equal(entries_in(contents, bytes),
                         at < HEADER_BYTES ? -1 : (at - HEADER_BYTES) / RECORD_BYTES);
        contents[at] ^= damage;
    }
    free(contents);
}

TEST(format_1_still_opens)
{
    uint64_t file[(HEADER_BYTES + RECORD_BYTES) / 8] = {
        0, 0, 0x330df43c5f664993, 64, 7, 1UL << 50, 1, 0, 'y', 0, 8, 0, 101, 0};
    memcpy(file, "yoke journal 1\n", HEADER_BYTES);
    assert_int_equal(entries_in((const char *)file, sizeof file), 1);
}

TEST(a_later_format_is_left_alone)
{
    struct yoke_status status;
    scratch_write("journal", "yoke journal 2\nand more");
    assert_null(journal_open("journal", &status));
    assert_non_null(strstr(status.message, "a newer yoke"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_torn_tail_costs_only_its_own_record),
        SCRATCH_TEST(a_damaged_byte_is_never_taken_for_a_result),
        SCRATCH_TEST(format_1_still_opens),
        SCRATCH_TEST(a_later_format_is_left_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
