/* The boundary elements against closed forms, and the surfaces that they lie on. */
#include "unit/support/test.h"

#include "ecg/conductor.h"
#include "ecg/shape.h"

static struct arena arena;
static struct yoke_status status;

static struct surface ball(int nodes, double radius)
{
    struct surface surface = surface_sphere(&arena, nodes);
    for (int i = 0; i < nodes; i++)
        surface.nodes.items[i] = times(radius, surface.nodes.items[i]);
    return surface;
}

/* At each of the conductor's points, times 4 pi. */
static double *potentials_of(const struct conductor *conductor, struct vec at, struct vec moment)
{
    struct dipole dipole = {at.x, at.y, at.z, {{moment.x}, {moment.y}, {moment.z}}};
    int count = conductor->points.count;
    float *in_free_space = NEW_ARRAY(&arena, float, SPAN *count);
    sum_dipoles(1, count, (int[]){0, 1}, &dipole, &conductor->points, in_free_space);
    double *values = NEW_ARRAY(&arena, double, count);
    for (int i = 0; i < count; i++)
        values[i] = in_free_space[i];
    conductor_solve(conductor, 1, values);
    return values;
}

/* The relative error in the root mean square, but for a constant. */
static double error_of(const double *values, const double *exact, int count)
{
    double offset = 0, wrong = 0, all = 0;
    for (int i = 0; i < count; i++)
        offset += (values[i] - exact[i]) / count;
    for (int i = 0; i < count; i++) {
        wrong += pow(values[i] - exact[i] - offset, 2);
        all += pow(exact[i], 2);
    }
    return sqrt(wrong / all);
}

/* On an insulated sphere about the origin. */
static double closed_form(struct vec node, struct vec at, struct vec moment)
{
    struct vec way = minus(node, at);
    double radius = length(node), range = length(way);
    return 2 * dot(moment, way) / pow(range, 3) +
           dot(moment, plus(unit(node), unit(way))) / (radius * (range + dot(unit(node), way)));
}

TEST(a_dipole_in_a_sphere_gives_the_closed_form)
{
    enum { NODES = 1282 };
    const double radius = 100, depths[][2] = {{0.5, 0.005}, {0.8, 0.015}};
    struct body body = {0};
    PUSH(&arena, body.boundaries, {ball(NODES, radius), 1});
    const struct surface *sphere = &body.boundaries.items[0].surface;
    assert_int_equal(sphere->triangles.count, 2560);
    struct conductor conductor;
    assert_true(conductor_build(&arena, &body, 0, &conductor, &status));
    for (int depth = 0; depth < COUNT(depths); depth++) {
        double worst = 0, exact[NODES];
        for (uint64_t seed = 1; seed <= 24; seed++) {
            uint64_t random = seed;
            struct vec way = unit(vec(between(&random, -99, 99), between(&random, -99, 99),
                                      between(&random, -99, 99)));
            struct vec at = times(depths[depth][0] * radius, way);
            struct vec moment = seed % 2 ? way : cross(way, vec(1, 2, 3));
            for (int i = 0; i < NODES; i++)
                exact[i] = closed_form(sphere->nodes.items[i], at, moment);
            worst = fmax(worst, error_of(potentials_of(&conductor, at, moment), exact, NODES));
        }
        print_message("at %g of the radius: at most %.2f%%\n", depths[depth][0], 100 * worst);
        assert_true(worst < depths[depth][1]);
    }
}

/* Around a dipole in the middle of a core, the potential is a multiple of that with no core. */
TEST(a_core_of_blood_or_lung_gives_the_closed_form_on_the_skin_and_under_it)
{
    enum { NODES = 250, WATCHED = 30 };
    const double outer = 100, core = 40, between = 70, conductivities[] = {0.2, 3};
    for (int i = 0; i < COUNT(conductivities); i++) {
        struct body body = {.heart = ball(WATCHED, between)};
        PUSH(&arena, body.boundaries, {ball(NODES, outer), 1});
        body_add(&arena, &body, ball(NODES, core), conductivities[i]);
        struct conductor conductor;
        assert_true(conductor_build(&arena, &body, 0, &conductor, &status));
        conductor_see_heart(&arena, &conductor);
        const double *values = potentials_of(&conductor, vec(0, 0, 0), vec(1, 0, 0));
        double part = pow(core / outer, 3), exact[2 * NODES + WATCHED];
        double gain = 3 / (conductivities[i] * (1 + 2 * part) + 2 - 2 * part);
        for (int at = 0; at < COUNT(exact); at++) {
            double radius = at < NODES ? outer : at < 2 * NODES ? core : between;
            exact[at] = gain * conductor.points.x[at] * (1 / pow(radius, 3) + 2 / pow(outer, 3));
        }
        assert_true(error_of(values, exact, NODES) < 0.03);
        assert_true(error_of(values + 2L * NODES, exact + 2L * NODES, WATCHED) < 0.03);
    }
}

TEST(spheres_are_closed_and_any_winding_comes_out_the_same)
{
    for (uint64_t seed = 1; seed <= (uint64_t)rounds(40); seed++) {
        uint64_t random = seed;
        int nodes = (int)between(&random, 12, 300);
        struct surface plain = ball(nodes, 1), mixed = ball(nodes, 1);
        for (int i = 0; i < mixed.triangles.count; i++) {
            struct triangle old = mixed.triangles.items[i];
            long first = between(&random, 0, 2), way = between(&random, 1, 2);
            for (int corner = 0; corner < 3; corner++)
                mixed.triangles.items[i].corners[corner] = old.corners[(first + way * corner) % 3];
        }
        assert_for_seed(seed, plain.triangles.count == 2 * nodes - 4);
        assert_for_seed(seed, surface_orient(&plain, &status) && surface_orient(&mixed, &status));
        assert_memory_equal(plain.triangles.items, mixed.triangles.items,
                            plain.triangles.count * sizeof(struct triangle));
        assert_for_seed(seed, surface_encloses(&mixed, vec(0.1, 0.2, 0.3)));
        assert_for_seed(seed, !surface_encloses(&mixed, vec(0.7, 0.7, 0.3)));
    }
}

TEST(the_built_in_organs_lie_inside_the_torso_and_clear_of_each_other)
{
    struct body body = body_build(&arena, &NORMAL_CASE);
    assert_int_equal(body.boundaries.count, 5);
    const struct boundary *all = body.boundaries.items;
    for (int a = 1; a < 5; a++)
        for (int node = 0; node < all[a].surface.nodes.count; node++) {
            struct vec at = all[a].surface.nodes.items[node];
            for (int b = 0; b < 5; b++)
                assert_true(a == b || surface_encloses(&all[b].surface, at) == !b);
            assert_int_equal(surface_encloses(&body.heart, at), all[a].jump > 0);
            assert_false(shape_wall(to_heart(at), 0, &(struct wall){0}));
        }
    for (int a = 0; a < ELECTRODES; a++)
        for (int b = 0; b < a; b++)
            assert_int_not_equal(body.electrodes[a], body.electrodes[b]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_dipole_in_a_sphere_gives_the_closed_form),
        cmocka_unit_test(a_core_of_blood_or_lung_gives_the_closed_form_on_the_skin_and_under_it),
        cmocka_unit_test(spheres_are_closed_and_any_winding_comes_out_the_same),
        cmocka_unit_test(the_built_in_organs_lie_inside_the_torso_and_clear_of_each_other),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failed;
}
