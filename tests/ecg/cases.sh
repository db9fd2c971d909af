#!/usr/bin/env bash
# Each built-in case meets its clinical criteria, as measured from its CSV.
# shellcheck source=tests/ecg/common.sh
. "$(dirname "$0")/common.sh"

# measured ARGS: leaves the measures in `waves`, and checks that the summary in `out` agrees.
measured() {
    ecg "$@" --out leads.csv --json
    awk -f "$TESTS/ecg/waves.awk" leads.csv >waves
    expect_near "$(jq .pr_ms out)" "$(jq .pr waves)" 15
    expect_near "$(jq .qrs_ms out)" "$(jq .qrs waves)" 20
    expect_near "$(jq .qt_ms out)" "$(jq .qt waves)" 20
    expect_near "$(jq .axis_deg out)" "$(jq .axis waves)" 10
}

# At 60 beats a minute, QTc is QT.
is_normal() {
    expect_json waves '.pr >= 120 and .pr <= 200 and .qrs <= 110 and .qt >= 350 and .qt <= 450'
    expect_json waves '.axis >= -30 and .axis <= 90'
    expect_json waves '.V1.area < 0 and -.V1.s > 2 * .V1.r and .V6.area > 0 and .V6.r > -5 * .V6.s'
    expect_json waves '[.I, .II, .V4, .V5, .V6] | all(.t > 0.08 and .r > 0.5 and .r < 3)'
    expect_json waves '.V5.to_half_r_ms < 40 and ([.V1, .V2, .V3] | all(.st | fabs < 0.1))'
}

test_normal() {
    measured
    is_normal
    expect_json out '.cells > 47000 and .cells < 53000 and .rate_per_min == 60 and .qtc_ms == .qt_ms'
}

test_left_bundle_branch_block() {
    measured --case lbbb
    expect_json waves '.qrs >= 120 and .V1.r < 0.1 and .V1.s < -1 and .V1.t > 0.3'
    expect_json waves '[.I, .V6] | all(.r_ms >= 80 and .s > -0.1 and .t < -0.1)'
}

test_right_bundle_branch_block() {
    measured --case rbbb
    expect_json waves '.V1.phases | length == 3 and .[0] > 0 and .[1] < 0 and .[2] > .[0]'
    expect_json waves '.qrs >= 120 and .V1.t < 0 and ([.I, .V6] | all(.s_ms >= 40 and .s < -0.15))'
}

test_pre_excitation() {
    measured --case wpw
    expect_json waves '.pr < 120 and .qrs > 110'
    expect_json waves '[.II, .V5] | all(.at_30_ms > 0.15 and .at_30_ms < .r / 4 and .to_half_r_ms > 60)'
}

test_anterior_infarct() {
    measured --case infarct
    expect_json waves '[.V2, .V3] | all(.phases[0] < -0.5 and .st > 0.15)'
    expect_json waves '.III.st < -0.05'
}

test_av_block_lengthens_pr_until_a_beat_drops() {
    ecg --case av-block --spacing 3 --duration 4000 --json --out leads.csv --out paper.svg
    expect_json out '(.p_onsets_ms | length) == 5 and (.beats | length) == 4'
    expect_json out '[.beats[].pr_ms] | .[0] > 200 and .[0] < .[1] and .[1] < .[2] and .[3] < .[1]'
    [ "$(awk -F, '{ beats += $13 > 0.7 && !high; high = $13 > 0.7 } END { print beats }' <(tail -n +2 leads.csv))" = 4 ] ||
        fail "V6 does not show four beats"
    [ "$(grep -c '<polyline' paper.svg)" = $((12 + 1 + 4)) ] || fail "the paper has no rhythm strip"
}

test_a_settings_file_changes_a_case() {
    printf '[av-node]\nspeed = 0.04\n' >slow.ini
    measured --case rbbb --case slow.ini --spacing 2.5
    expect_json waves '.pr > 220 and .qrs >= 120'
}

run_tests "$@"
