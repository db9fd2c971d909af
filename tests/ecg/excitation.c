/* The spread of excitation, in a block of muscle and in the built-in heart. */
#include "unit/support/test.h"

#include "ecg/activity.h"

static struct arena arena;
static struct yoke_status status;

enum { SIDE = 12 };

static int cell_at(int x, int y, int z)
{
    return (z * SIDE + y) * SIDE + x;
}

/* Cells of 1 mm with fibres along x, stimulated at the first corner from 100 ms on. */
static struct pulses in_block(int stimuli, double interval)
{
    struct heart heart;
    assert_true(heart_start(&arena, &heart, (struct bounds){.high = {SIDE, SIDE, SIDE}}, 1));
    const int *stride = heart.lattice.stride;
    for (int i = 0; i < SIDE * SIDE * SIDE; i++)
        heart_add_muscle(&arena, &heart,
                         i % SIDE + 1 + (i / SIDE % SIDE + 1) * stride[1] +
                             (i / SIDE / SIDE + 1) * stride[2],
                         (struct cell){.tissue = VENTRICLES, .fibre = {1, 0, 0}});
    struct settings settings = {
        .tissues[VENTRICLES] = {0.5, 0.25, 100, 5, 300, 200, .rate = 0},
        .stimulus = {.start = 100, .interval = interval, .count = stimuli},
        .duration = 2000,
    };
    struct activity activity;
    assert_true(excite(&arena, &heart, &settings, &activity, &status));
    return activity.of[OF_VENTRICLES];
}

/* The cell's pulse of that number, from 0; or null. */
static const struct pulse *pulse_of(struct pulses pulses, int cell, int number)
{
    for (int i = 0; i < pulses.list.count; i++)
        if (pulses.list.items[i].cell == cell && !number--)
            return &pulses.list.items[i];
    return NULL;
}

TEST(a_wave_is_faster_along_the_fibres)
{
    struct pulses pulses = in_block(1, 0);
    assert_int_equal(pulses.list.count, SIDE * SIDE * SIDE);
    assert_float_equal(pulse_of(pulses, cell_at(10, 0, 0), 0)->start, 120, 1e-3);
    assert_float_equal(pulse_of(pulses, cell_at(0, 10, 0), 0)->start, 140, 1e-3);
    assert_float_equal(pulse_of(pulses, cell_at(10, 10, 10), 0)->start, 160, 1e-3);
}

/* With no sinus node the first cycle counts as 1500 ms, so the first pulse lasts 343 ms. */
TEST(refractory_muscle_ignores_a_stimulus_and_an_early_beat_is_brief)
{
    assert_null(pulse_of(in_block(2, 300), 0, 1));
    const struct pulse *second = pulse_of(in_block(2, 512), 0, 1);
    assert_non_null(second);
    assert_float_equal(second->fall_start + 1 / second->fall_rate, 612 + 0.8 * 300, 1e-2);
}

TEST(a_pulse_is_at_rest_outside_its_time_and_steepest_where_it_is_said_to_be)
{
    const struct pulse *pulse = pulse_of(in_block(1, 0), 0, 0);
    float steepest = pulse->fall_start + STEEPEST_FALL / pulse->fall_rate, drops[3];
    assert_true(pulse_at(pulse, 100) == 0 && pulse_at(pulse, 105) == 100 &&
                pulse_at(pulse, 444) == 0);
    for (int i = 0; i < 3; i++)
        drops[i] = pulse_at(pulse, steepest + 2 * i - 3) - pulse_at(pulse, steepest + 2 * i - 1);
    assert_true(drops[1] > drops[0] && drops[1] > drops[2]);
}

struct outcome {
    struct heart heart;
    struct activity activity;
    int cells[SOURCES];
};

static struct outcome in_heart(const char *text, double spacing, double duration)
{
    struct settings settings = NORMAL_CASE;
    FILE *file = fmemopen((char *)text, strlen(text), "r");
    assert_true(settings_read(&settings, file, "text", &status));
    fclose(file);
    settings.duration = duration;
    struct outcome outcome = {0};
    heart_grow_muscle(&arena, &outcome.heart, &settings, spacing);
    heart_wire(&arena, &outcome.heart, &settings);
    assert_true(excite(&arena, &outcome.heart, &settings, &outcome.activity, &status));
    for (int i = 0; i < outcome.heart.muscle; i++)
        outcome.cells[is_atrial(outcome.heart.cells.items[i].tissue) ? OF_ATRIA : OF_VENTRICLES]++;
    return outcome;
}

static void assert_beats(const struct outcome *outcome, int atrial, int ventricular)
{
    assert_int_equal(outcome->activity.of[OF_ATRIA].list.count, atrial * outcome->cells[OF_ATRIA]);
    assert_int_equal(outcome->activity.of[OF_VENTRICLES].list.count,
                     ventricular * outcome->cells[OF_VENTRICLES]);
}

TEST(every_cell_fires_once_a_beat_at_any_spacing)
{
    const char *const names[] = {"normal", "lbbb", "rbbb", "wpw"};
    for (uint64_t seed = 0; seed < (uint64_t)rounds(4); seed++) {
        uint64_t random = seed;
        struct outcome outcome =
            in_heart(case_text(names[seed % 4]), between(&random, 280, 400) / 100.0, 1900);
        assert_beats(&outcome, 2, 2);
    }
}

TEST(in_complete_block_the_his_bundle_escapes)
{
    struct outcome outcome = in_heart("[av-node]\nspeed = 0\n[his-bundle]\nrate = 40", 4, 3500);
    assert_beats(&outcome, 4, 2);
    assert_in_range(outcome.activity.of[OF_VENTRICLES].list.items[0].start, 1500, 1530);
}

TEST(a_paced_beat_leaves_the_next_sinus_beat_no_muscle_to_excite)
{
    struct outcome outcome = in_heart("[stimulus]\ncount = 1\nstart = 1000", 4, 1900);
    assert_beats(&outcome, 2, 2);
    const struct pulse *paced =
        pulse_of(outcome.activity.of[OF_VENTRICLES], outcome.heart.stimulated, 1);
    assert_true(paced->start == 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wave_is_faster_along_the_fibres),
        cmocka_unit_test(refractory_muscle_ignores_a_stimulus_and_an_early_beat_is_brief),
        cmocka_unit_test(a_pulse_is_at_rest_outside_its_time_and_steepest_where_it_is_said_to_be),
        cmocka_unit_test(every_cell_fires_once_a_beat_at_any_spacing),
        cmocka_unit_test(in_complete_block_the_his_bundle_escapes),
        cmocka_unit_test(a_paced_beat_leaves_the_next_sinus_beat_no_muscle_to_excite),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failed;
}
