/* The pairing, on seeded clips that are longer than its window and than a spool's memory. */
#include "video/align.h"
#include "unit/support/test.h"

enum { LONGEST = 4000 };

static struct spool sightings[SIDES] = {{.record_bytes = sizeof(struct sighting)},
                                        {.record_bytes = sizeof(struct sighting)}};
static struct spool partners = {.record_bytes = sizeof(long)};
static long truth[LONGEST];

static void clear(void)
{
    spool_clear(&sightings[REFERENCE]);
    spool_clear(&sightings[DISTORTED]);
    spool_clear(&partners);
}

static void shake(uint64_t *random, struct sighting *frame, long by)
{
    for (int i = 0; by && i < THUMB_CELLS; i++) {
        long cell = frame->thumbnail.cells[i] + between(random, -by, by);
        frame->thumbnail.cells[i] = (int16_t)MIN(MAX(cell, 0), 4095);
        frame->thumbnail.hash = *random;
    }
}

static void make_reference(uint64_t *random, long count, long motion)
{
    struct sighting frame = {0};
    shake(random, &frame, 4095);
    for (long i = 0; i < count; i++) {
        frame.time_s = (double)i / 25;
        shake(random, &frame, motion);
        spool_append(&sightings[REFERENCE], &frame);
    }
}

static void deliver(uint64_t *random, long number, long noise, bool keeps_time)
{
    struct sighting frame = *(const struct sighting *)spool_at(&sightings[REFERENCE], number);
    long count = sightings[DISTORTED].count;
    truth[count] = number;
    frame.time_s = (double)(keeps_time ? number - truth[0] : count) / 25;
    shake(random, &frame, noise);
    spool_append(&sightings[DISTORTED], &frame);
}

static bool finds_the_truth(void)
{
    bool is_right = partners.count == sightings[DISTORTED].count;
    for (long i = 0; is_right && i < partners.count; i++)
        is_right = *(const long *)spool_at(&partners, i) == truth[i];
    clear();
    return is_right;
}

TEST(dropped_frames_are_found_wherever_they_fall)
{
    for (uint64_t seed = 0; seed < (uint64_t)rounds(12); seed++) {
        uint64_t random = seed;
        long count = seed ? between(&random, 100, 1000) : LONGEST,
             noise = between(&random, 0, 1) * 8;
        bool keeps_time = one_in(&random, 2);
        make_reference(&random, count, 60);
        for (long i = between(&random, 0, 60); i < count;
             i += one_in(&random, 200) ? between(&random, 2, 70) : 1)
            deliver(&random, i, noise, keeps_time);
        assert_for_seed(seed, align(sightings, &partners) && finds_the_truth());
    }
}

TEST(noise_that_hides_the_motion_does_not_move_the_pairs)
{
    for (uint64_t seed = 0; seed < (uint64_t)rounds(4); seed++) {
        uint64_t random = seed;
        make_reference(&random, 900, (long)seed % 4);
        for (long i = 0; i < 900; i++)
            deliver(&random, i, 100, true);
        assert_for_seed(seed, align(sightings, &partners) && finds_the_truth());
    }
}

TEST(an_uneven_clock_repeats_none_of_several_equal_frames)
{
    for (uint64_t seed = 0; seed < (uint64_t)rounds(4); seed++) {
        uint64_t random = seed;
        struct sighting frame = {0};
        for (long i = 0; i < 300; i++) {
            if (i % 6 == 0)
                shake(&random, &frame, 2000);
            frame.time_s = i ? ((double)i + (double)between(&random, -45, 45) / 100) / 25 : 0;
            spool_append(&sightings[REFERENCE], &frame);
        }
        for (long i = 0; i < 294; i++) {
            frame = *(const struct sighting *)spool_at(&sightings[REFERENCE], truth[i] = i);
            frame.time_s = ((double)i + (i ? 0.4 : 0)) / 25;
            spool_append(&sightings[DISTORTED], &frame);
        }
        assert_for_seed(seed, align(sightings, &partners) && finds_the_truth());
    }
}

TEST(unrelated_clips_keep_their_order)
{
    uint64_t random = 1;
    make_reference(&random, 600, 60);
    for (long i = 0; i < 600; i++)
        deliver(&random, i, 0, true);
    spool_clear(&sightings[REFERENCE]);
    make_reference(&random, 600, 60);
    assert_false(align(sightings, &partners));
    assert_true(finds_the_truth());
}

TEST(a_clip_played_backwards_is_unrelated)
{
    uint64_t random = 1;
    make_reference(&random, 40, 60);
    for (long i = 39; i >= 0; i--)
        deliver(&random, i, 0, false);
    assert_false(align(sightings, &partners));
    clear();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dropped_frames_are_found_wherever_they_fall),
        cmocka_unit_test(noise_that_hides_the_motion_does_not_move_the_pairs),
        cmocka_unit_test(an_uneven_clock_repeats_none_of_several_equal_frames),
        cmocka_unit_test(a_clip_played_backwards_is_unrelated),
        cmocka_unit_test(unrelated_clips_keep_their_order)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
