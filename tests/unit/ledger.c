/* The ledger drives real copies between small memories, beside one memory that all writes go to. */
#include "memory/ledger.h"

#include "unit/support/test.h"

enum { BYTES = 400, WORKERS = 3 };

static struct interval any_interval(uint64_t *random, int64_t start)
{
    int64_t low = between(random, 0, BYTES - 1);
    return (struct interval){start + low, start + between(random, low, MIN(low + 150, BYTES - 1))};
}

TEST(stretches_agree_with_a_tag_for_each_byte)
{
    for (long seed = 0; seed < rounds(300); seed++) {
        uint64_t random = seed;
        struct stretches set = {0};
        int64_t tags[BYTES] = {0};
        for (int step = 0; step < 40; step++) {
            struct interval bytes = any_interval(&random, 0), rest = any_interval(&random, 0),
                            gaps = rest, gap;
            int64_t tag = between(&random, 0, 2), seen = 0;
            if (tag)
                stretches_add(&set, bytes, tag);
            else
                stretches_remove(&set, bytes);
            for (int64_t at = bytes.low; at <= bytes.high; at++)
                tags[at] = tag;
            int64_t wanted = interval_bytes(rest);
            for (struct stretch found; stretches_take(&set, &rest, &found);)
                for (int64_t at = found.bytes.low; at <= found.bytes.high; at++, seen++)
                    assert_for_seed(seed, tags[at] == found.tag);
            while (stretches_take_gap(&set, &gaps, &gap))
                for (int64_t at = gap.low; at <= gap.high; at++, seen++)
                    assert_for_seed(seed, !tags[at]);
            assert_for_seed(seed, seen == wanted);
            for (int i = 1; i < set.count; i++)
                assert_for_seed(seed, set.items[i - 1].bytes.high +
                                              (set.items[i - 1].tag == set.items[i].tag) <
                                          set.items[i].bytes.low);
        }
        stretches_free(&set);
    }
}

struct world {
    struct ledger ledger;
    char home[BYTES], workers[WORKERS][BYTES], truth[BYTES];
};

static char *memory_of(struct world *world, int memory)
{
    return memory == AT_HOME ? world->home : world->workers[memory];
}

/* Returns how many bytes moved. */
static int64_t supply(struct world *world, int memory, struct interval bytes)
{
    struct parcels parcels = {0};
    int64_t moved = 0;
    ledger_plan(&world->ledger, memory, bytes, &parcels);
    for (const struct parcel *parcel = parcels.items; parcel < parcels.items + parcels.count;
         parcel++) {
        int64_t offset = parcel->bytes.low - (intptr_t)world->home;
        if (memory == AT_HOME)
            ledger_land(&world->ledger, parcel->bytes, memory_of(world, parcel->from) + offset);
        else
            memcpy(world->workers[memory] + offset, memory_of(world, parcel->from) + offset,
                   (size_t)interval_bytes(parcel->bytes));
        ledger_deliver(&world->ledger, parcel);
        moved += interval_bytes(parcel->bytes);
    }
    free(parcels.items);
    return moved;
}

/* It keeps clear of every eighth byte, which another thread writes at home, unannounced. */
static void write_somewhere(struct world *world, uint64_t *random, int memory)
{
    int64_t first = 8 * between(random, 0, 20) + between(random, 0, 2);
    struct box box = {.address = (intptr_t)world->home + first, .width = between(random, 1, 4)};
    box_repeat(&box, 8, between(random, 1, 4));
    box_repeat(&box, 48, between(random, 1, 4));
    supply(world, memory, box_hull(&box));
    assert_true(memory == AT_HOME || ledger_expect(&world->ledger, &box));
    for (int64_t run = 0; run < box_bytes(&box) / box.width; run++)
        for (int64_t at = box_run(&box, run) - (intptr_t)world->home, left = box.width; left--;
             at++)
            world->truth[at] = memory_of(world, memory)[at] = (char)next_random(random);
    ledger_write(&world->ledger, memory, box_hull(&box), 1);
}

TEST(every_memory_reads_the_latest_write_and_gaps_are_left_alone)
{
    for (long seed = 0; seed < rounds(300); seed++) {
        static struct world world;
        uint64_t random = seed;
        world = (struct world){0};
        memset(world.workers, -1, sizeof world.workers);
        for (int step = 0; step < 50; step++) {
            int memory = (int)between(&random, AT_HOME, WORKERS - 1);
            long foreign = 8 * between(&random, 0, BYTES / 8 - 1) + 7;
            world.home[foreign] = world.truth[foreign] = (char)step;
            write_somewhere(&world, &random, (int)between(&random, AT_HOME, WORKERS - 1));
            struct interval bytes = any_interval(&random, (intptr_t)world.home);
            supply(&world, memory, bytes);
            assert_for_seed(seed, supply(&world, memory, bytes) == 0);
            for (int64_t at = bytes.low - (intptr_t)world.home;
                 at <= bytes.high - (intptr_t)world.home; at++)
                assert_for_seed(seed,
                                memory_of(&world, memory)[at] == world.truth[at] || at % 8 == 7);
        }
        supply(&world, AT_HOME, ALL_MEMORY);
        assert_for_seed(seed, memcmp(world.home, world.truth, BYTES) == 0);
        ledger_free(&world.ledger);
    }
}

TEST(only_an_owner_can_spoil_bytes)
{
    struct ledger ledger = {0};
    ledger_write(&ledger, 1, (struct interval){100, 199}, 1);
    assert_true(ledger_spoil(&ledger, 0, ALL_MEMORY));
    assert_true(ledger_spoil(&ledger, 1, (struct interval){200, 299}));
    assert_false(ledger_spoil(&ledger, 1, (struct interval){199, 299}));
    ledger_free(&ledger);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stretches_agree_with_a_tag_for_each_byte),
        cmocka_unit_test(every_memory_reads_the_latest_write_and_gaps_are_left_alone),
        cmocka_unit_test(only_an_owner_can_spoil_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
