/* Predicted loads, against formulas. */
#include "schedule/forecast.h"
#include "schedule/crew.h"
#include "unit/support/test.h"

#include <math.h>

enum { N = 100000, CHUNKS = 50, SAMPLES = 1000 };

static const struct yoke_range ALL = {0, N};

static struct forecast with_costs(double (*cost)(long iteration))
{
    static struct yoke_sample samples[SAMPLES];
    struct forecast forecast = {0};
    forecast_pick(samples, SAMPLES, ALL);
    for (int i = 0; i < SAMPLES; i++) {
        assert_in_range(samples[i].iteration, i * (N / SAMPLES), (i + 1) * (N / SAMPLES) - 1);
        samples[i].cost = cost(samples[i].iteration);
    }
    forecast_take_costs(&forecast, samples, SAMPLES, ALL);
    return forecast;
}

static double rising(long iteration)
{
    return (double)iteration;
}

static double at_random(long iteration)
{
    return pow((double)between(&(uint64_t){iteration}, 1, 1000), -1.0);
}

static double nonsense(long iteration)
{
    const double costs[] = {NAN, -1, INFINITY, 0, -INFINITY, 1e308};
    return costs[iteration % COUNT(costs)];
}

TEST(samples_of_a_triangle_find_its_middle)
{
    struct forecast forecast = with_costs(rising);
    assert_float_equal(load_reaching(forecast_load(&forecast, ALL), N / 2.0) / N, sqrt(0.5), 0.005);
    forecast_free(&forecast);
}

TEST(samples_of_noise_predict_a_nearly_even_load)
{
    struct forecast forecast = with_costs(at_random);
    for (long at = 0; at < N; at += N / 4)
        assert_float_equal(
            load_of(forecast_load(&forecast, ALL), (struct yoke_range){at, at + N / 4}) / N, 0.25,
            0.03);
    forecast_free(&forecast);
}

TEST(any_costs_give_a_load_that_rises)
{
    struct forecast forecast = with_costs(nonsense);
    const struct load *load = forecast_load(&forecast, ALL);
    for (long at = 0; at < N; at += 100)
        assert_true(load_of(load, (struct yoke_range){at, at + 100}) > 0);
    assert_float_equal(load_of(load, ALL), N, 1e-3);
    forecast_free(&forecast);
}

/* The integral of a Cauchy peak on a floor. */
static double peak_before(double at, double centre)
{
    return at / N + 2 * atan((at - centre) / (N / 30.0));
}

/* Runs a launch in chunks of equal predicted load. Returns the error that the forecast admits to.
 */
static double launch(struct forecast *forecast, double centre)
{
    struct timing timings[CHUNKS];
    const struct load *load = forecast_load(forecast, ALL);
    for (long i = 0, begin = 0; i < CHUNKS; i++) {
        long end = i + 1 < CHUNKS ? lround(load_reaching(load, (double)(i + 1) * N / CHUNKS)) : N;
        timings[CHUNKS - 1 - i] = (struct timing){
            {begin, end}, peak_before((double)end, centre) - peak_before((double)begin, centre), 0};
        begin = end;
    }
    return forecast_learn(forecast, ALL, timings, CHUNKS, 4);
}

/* The last launch alone would put it a whole step short. */
TEST(history_expects_a_drifting_peak_where_it_will_be)
{
    struct forecast forecast = {0};
    double centre = 0.3 * N, step = 0.01 * N;
    for (int i = 0; i < 10; i++, centre += step)
        launch(&forecast, centre);
    double predicted = load_reaching(forecast_load(&forecast, ALL),
                                     N * (peak_before(centre, centre) - peak_before(0, centre)) /
                                         (peak_before(N, centre) - peak_before(0, centre)));
    assert_float_equal(predicted, centre, step / 10);
    assert_true(launch(&forecast, centre) < 0.06);
    forecast_free(&forecast);
}

TEST(history_takes_over_from_costs_that_are_wrong)
{
    struct forecast forecast = with_costs(rising);
    assert_true(launch(&forecast, 0.2 * N) > 0.5);
    for (int i = 0; i < 6; i++)
        launch(&forecast, 0.2 * N);
    assert_ptr_equal(forecast_load(&forecast, ALL), &forecast.by_history);
    assert_true(launch(&forecast, 0.2 * N) < 0.06);
    forecast_free(&forecast);
}

TEST(a_crew_hands_out_each_iteration_once)
{
    struct forecast forecast = with_costs(rising);
    for (long seed = 0; seed < rounds(1000); seed++) {
        uint64_t random = seed;
        struct berth berths[8];
        int taken[8] = {0};
        unsigned char runs[2000] = {0};
        long begin = between(&random, 0, N - COUNT(runs)),
             length = between(&random, 1, one_in(&random, 3) ? 9 : COUNT(runs));
        struct crew crew = {{begin, begin + length},
                            one_in(&random, 2) ? &EVEN_LOAD : forecast_load(&forecast, ALL),
                            1 << between(&random, 0, 5),
                            (double)between(&random, 1, 9) / 10,
                            (double)between(&random, 0, 20),
                            (double)between(&random, 1, 500),
                            between(&random, 1, 8),
                            berths};
        crew_start(&crew);

        /* Some of the threads may never come. */
        long present = between(&random, 1, crew.threads), thread = 0;
        for (struct yoke_range chunk;
             range_length(chunk = crew_take(&crew, thread, taken[thread]++));
             thread = between(&random, 0, present - 1))
            for (long i = chunk.begin; i < chunk.end; i++)
                runs[i - begin]++;
        for (long i = 0; i < COUNT(runs); i++)
            assert_for_seed(seed, runs[i] == (i < length));
    }
    forecast_free(&forecast);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(samples_of_a_triangle_find_its_middle),
        cmocka_unit_test(samples_of_noise_predict_a_nearly_even_load),
        cmocka_unit_test(any_costs_give_a_load_that_rises),
        cmocka_unit_test(history_expects_a_drifting_peak_where_it_will_be),
        cmocka_unit_test(history_takes_over_from_costs_that_are_wrong),
        cmocka_unit_test(a_crew_hands_out_each_iteration_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
