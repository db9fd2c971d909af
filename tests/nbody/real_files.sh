#!/usr/bin/env bash
# NBabel's clusters and published orbits, against the facts in their SOURCES.tsv.
# shellcheck source=tests/nbody/common.sh
. "$(dirname "$0")/common.sh"
[ -d "$DATA" ] || skip "there is no ../shared/data"

test_the_figure_eight_returns() {
    nbody "$DATA/figure8.txt" --dt 0.000632591398 --until 6.32591398 --out end.txt
    expect_json out '.steps == 10000 and (.energy_start + 1.28714199 | fabs) < 1e-8'
    expect_true "$(gap "$DATA/figure8.txt" end.txt) < 1e-5"
}

test_the_leapfrog_errs_as_nbabels_does() {
    nbody "$DATA/input128" --dt 0.001 --until 0.1
    expect_json out '.bodies == 128 and .steps == 100 and (.energy_start + 0.25 | fabs) < 1e-12'
    expect_json out '((.energy_end / .energy_start - 1 | fabs) - 8.65e-7 | fabs) < 5e-10'
}

test_hermite_holds_the_energy() {
    nbody "$DATA/input128" --method hermite --until 1
    expect_json out '(.energy_end / .energy_start - 1 | fabs) < 1e-5'
    nbody "$DATA/solar_system.txt" --method hermite --until 100
    expect_json out '(.energy_start + 1.12282899e-4 | fabs) < 1e-12 and (.energy_error | fabs) < 1e-6'
}

test_the_trees_forces() {
    for name in input128 input1k input2k; do
        errors_of "$DATA/$name" 0 --method tree --theta 0.5
        expect_true "$MEDIAN < 0.003"
    done
}

run_tests "$@"
