#!/usr/bin/env bash
# `yoke nbody` against closed forms, published orbits and plain sums.
# shellcheck source=tests/nbody/common.sh
. "$(dirname "$0")/common.sh"

test_direct_forces_have_double_precision() {
    nbody --plummer 301 --until 0 --out cluster.txt
    for method in direct hermite "tree --theta 0"; do
        for softening in 0 0.05; do
            # shellcheck disable=SC2086
            errors_of cluster.txt $softening --method $method
            expect_true "$MEDIAN < 1e-15 && $WORST < 1e-13"
        done
    done
}

test_the_tree_errs_less_at_smaller_angles() {
    nbody --plummer 2000 --until 0 --out cluster.txt
    errors_of cluster.txt 0 --method tree --theta 1
    local wide=$MEDIAN
    errors_of cluster.txt 0 --method tree
    expect_true "$MEDIAN < 0.003 && $MEDIAN > 1e-5 && $MEDIAN < $wide / 2 && $WORST < 0.03"
}

test_the_trees_energy_is_near_that_of_all_pairs() {
    nbody --plummer 10001 --until 0 --softening 0.01
    local exact
    exact=$(jq .energy_start out)
    nbody --plummer 10001 --until 0 --softening 0.01 --method tree
    expect_json out "(.energy_is_exact | not) and (.energy_start / $exact - 1 | fabs) < 1e-3"
}

# Its half-mass radius is 0.7686, and its kinetic energy 1/4.
test_a_plummer_sphere_is_in_balance() {
    nbody --plummer 5000 --until 0 --out cluster.txt
    expect_json out '.bodies == 5000 and .steps == 0 and (.energy_start + 0.25 | fabs) < 0.015'
    awk '{ inside += $2 * ($3^2 + $4^2 + $5^2 < 0.7686^2); k += $2 * ($6^2 + $7^2 + $8^2) / 2; p += $2 * $6 }
         END { exit !((inside - 0.5)^2 < 0.02^2 && (k - 0.25)^2 < 0.01^2 && p^2 < 1e-28) }' cluster.txt ||
        fail "it is no Plummer sphere"
    nbody --plummer 5000 --until 0 --seed 2 --out other.txt
    ! cmp -s cluster.txt other.txt || fail "the seed changes nothing"
}

# miss ARGS: how far the binary is from its start after one period.
miss() {
    nbody binary.txt --until $PERIOD --out end.txt "$@"
    gap binary.txt end.txt
}

test_the_leapfrog_is_of_second_order() {
    write_binary
    local coarse fine
    coarse=$(miss --dt 0.002) fine=$(miss --dt 0.001)
    expect_true "$fine < 1e-4 && $coarse / $fine > 3.9 && $coarse / $fine < 4.1"
    expect_json out "(.energy_start + 0.75 | fabs) < 1e-15 and .steps == 2419 and .time == $PERIOD"
}

# With so large an eta, every step is the longest.
test_hermite_is_of_fourth_order() {
    write_binary
    local coarse fine
    coarse=$(miss --method hermite --eta 1 --dt 0.004) fine=$(miss --method hermite --eta 1 --dt 0.002)
    expect_true "$fine < 1e-7 && $coarse / $fine > 14 && $coarse / $fine < 18"
}

# Burrau's problem starts at rest and has close encounters. Szebehely and Peters (1967) found that
# the lightest body leaves, up and to the right, and the others go off as a pair.
test_hermite_solves_the_pythagorean_problem() {
    printf '%s\n' "3 3 1 3 0 0 0 0" "4 4 -2 -1 0 0 0 0" "5 5 1 -1 0 0 0 0" >three.txt
    nbody three.txt --method hermite --eta 0.0002 --until 70 --out end.txt
    expect_json out '(.energy_start + 769 / 60 | fabs) < 1e-13 and (.energy_error | fabs) < 1e-7'
    awk '{ x[$1] = $3; y[$1] = $4 }
         END { exit !(x[3] > 3 && y[3] > 15 && y[4] < 0 && (x[4] - x[5])^2 + (y[4] - y[5])^2 < 2) }' end.txt ||
        fail "it ends otherwise: $(cat end.txt)"
}

test_only_a_tight_pair_takes_short_steps() {
    nbody --plummer 18 --until 0 --out bodies.txt
    printf '%s\n' "a 0.005 3.005 0 0 0 0.5 0" "b 0.005 2.995 0 0 0 -0.5 0" >>bodies.txt
    nbody bodies.txt --method hermite
    expect_json out '.busiest_tenth > 0.5 and .body_steps < 4 * .steps and (.energy_error | fabs) < 1e-5'
}

test_pulls_that_cancel_do_not_stall_hermite() {
    awk 'BEGIN { print 0, 1, 0, 0, 0, 0, 0, 0
        for (i = 1; i <= 7; i++) { a = i * 2 * atan2(0, -1) / 7
            printf "%d 1e-3 %.17g %.17g 0 %.17g %.17g 0\n", i, cos(a), sin(a), -sin(a), cos(a) } }' >ring.txt
    nbody ring.txt --method hermite --until 6
    expect_json out '.steps < 2000 and (.energy_error | fabs) < 1e-6'
}

# The Sun and the Earth in metres, and a pair too small for single precision.
test_units_do_not_matter() {
    printf '%s\n' "0 1.98847e30 0 0 0 0 0 0" "1 0 1.495978707e11 0 0 0 29785.14 0" >si.txt
    nbody si.txt --G 6.6743e-11 --method hermite --dt 1e5 --until 15778860 --out end.txt
    expect_true "($(awk 'END { print $3 }' end.txt) / 1.495978707e11 + 1)^2 < 1e-8"
    for size in 1e-30 1e30; do
        printf '%s\n' "0 $size 0 0 0 0 0 0" "1 $size $size 0 0 0 0 0" >pair.txt
        nbody pair.txt --until 0
        expect_json out "(.energy_start / $size + 1 | fabs) < 1e-15"
    done
}

test_massless_bodies_and_escapers_leave_the_rest_alone() {
    nbody --plummer 200 --until 0 --out cluster.txt
    { echo "-1 0 50 0 0 0 0.1414213562 0" && echo "-1 0 50 0 0 0 0.1414213562 0" && cat cluster.txt &&
        echo "-2 1e-3 1e15 0 0 1e6 0 0"; } >more.txt
    for method in direct tree hermite; do
        nbody cluster.txt --method $method --until 0.05 --softening 0.01 --out alone.txt
        nbody more.txt --method $method --until 0.05 --softening 0.01 --out all.txt
        sed -n 3,202p all.txt >rest.txt
        expect_true "$(gap alone.txt rest.txt) < $([ $method = direct ] && echo 1e-13 || echo 1e-3)"
        expect_true "($(awk 'NR == 1 { print $6 }' all.txt) / (-0.05 / 50^2) - 1)^2 < 1e-4"
    done
}

test_bodies_without_any_mass_coast() {
    printf '%s\n' "0 0 1 2 3 1 0 0" "1 0 1 2 3 0 0 -2" >dust.txt
    printf '%s\n' "0 0 2 2 3 1 0 0" "1 0 1 2 1 0 0 -2" >expected.txt
    for method in direct tree hermite; do
        nbody dust.txt --method $method --dt 0.25 --out end.txt --out plot.svg
        expect_json out '.energy_end == 0 and .energy_error == null'
        cmp expected.txt end.txt
    done
}

test_softened_bodies_may_coincide() {
    for ((i = 0; i < 150; i++)); do echo "$i 1 1 1 1 0 0 0"; done >heap.txt
    for method in direct tree hermite; do
        nbody heap.txt --method $method --softening 0.5 --until 0.002
        expect_json out '(.energy_end + 150 * 149 | fabs) < 1e-9'
    done
}

# They meet after pi / 4.
test_a_collision_is_named() {
    printf '%s\n' "7 1 0.5 0 0 0 0 0" "8 1 -0.5 0 0 0 0 0" >fall.txt
    refused 1 "at t = 0.78539" fall.txt --method hermite --out end.txt
    expect_in err "body 1 of 2 (id 7)"
    [ ! -e end.txt ] || fail "it wrote a result"
    echo "0 1 0 0 0 1e59 0 0" >fast.txt
    refused 1 "has passed the limit" fast.txt --dt 10 --until 100
}

run_tests "$@"
