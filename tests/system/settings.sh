#!/usr/bin/env bash
# The YOKE_* variables and the report, on one rank and on several.
# shellcheck source=tests/common.sh
. "$(dirname "$0")/../common.sh"
SCALE=$WORK/scale
RESULT=199998
yoke_cc -O2 -fyoke-isa=sse2,neon "$TESTS/system/scale.c" -o "$SCALE"

# refused VARIABLE=VALUE TEXT: the program does not start.
refused() {
    run_expecting 2 env "$1" "$SCALE"
    expect_text out ""
    expect_in err "$2"
}

test_bad_settings_are_named() {
    refused YOKE_DEVICES=tpu "YOKE_DEVICES cannot be 'tpu'; use a list of cpu, cuda and opencl"
    refused YOKE_SCHEDULE=fast "YOKE_SCHEDULE cannot be 'fast'; use lps, static, dynamic or guided"
    refused YOKE_SPLIT=force:x "YOKE_SPLIT cannot be 'force:x'"
    refused YOKE_ISA=mmx "YOKE_ISA cannot be 'mmx'"
    refused YOKE_REPORT=no/such/folder.json "cannot write the report"
}

test_device_that_does_not_exist_is_an_error() {
    refused YOKE_DEVICES=cpu,cuda:77 "YOKE_DEVICES names cuda"
    refused YOKE_DEVICES=opencl:77 "YOKE_DEVICES names opencl"
}

test_misspelt_setting_gets_a_hint() {
    run_expecting 0 env YOKE_DEVICE=cpu "$SCALE"
    expect_text out $RESULT
    expect_text err "yoke: YOKE_DEVICE is not a setting; did you mean YOKE_DEVICES?"
}

test_requiring_a_gpu_fails_a_run_without_one() {
    run_expecting 1 env YOKE_REQUIRE=gpu YOKE_DEVICES=cpu "$SCALE"
    expect_text out $RESULT
    expect_in err "no GPU did any work"
}

test_report_has_the_fixed_fields() {
    YOKE_DEVICES=cpu YOKE_REPORT=report.json "$SCALE" >out
    expect_json report.json '.format == 1 and .wall_s > 0 and
        (.devices | map({id, rank, kind})) == [{id: 0, rank: 0, kind: "cpu"}]'
    expect_json report.json '.loops | length == 1 and (.[0] | (.file | endswith("scale.c")) and
        .line == 14 and .launches == 3 and .seconds > 0 and .bytes_moved == 0 and
        (.shares | map({device, iterations})) == [{device: 0, iterations: 300000}])'
}

# as_written_under SELECTION COUNT
as_written_under() {
    YOKE_LOOPS=$1 YOKE_REPORT=report.json run_expecting 0 "$SCALE"
    expect_text out $RESULT
    expect_json report.json ".loops[0].as_written == $2"
}

test_loops_can_be_switched_off_by_place() {
    local selection
    for selection in none NONE -scale.c -scale.c:14 "-other.c:3, -system/scale.c:14 " other.c; do
        as_written_under "$selection" 3
    done
    expect_json report.json '.loops[0].as_written_reason == "YOKE_LOOPS leaves it out" and .outside_s == .wall_s'
    for selection in all scale.c:14 -ale.c -scale.c:15; do
        as_written_under "$selection" 0
    done
    expect_json report.json '.outside_s + .loops[0].seconds - .wall_s | fabs < 1e-4'
    expect_in err "YOKE_LOOPS names 'scale.c:15', where no loop is lifted"
    refused YOKE_LOOPS=off "YOKE_LOOPS cannot be 'off'"
    refused YOKE_LOOPS=-scale.c:x "YOKE_LOOPS cannot be"
}

# Whichever way each launch goes, it runs once and is counted once.
test_brief_launches_with_changing_bounds_add_up() {
    cat >brief.c <<'END'
#include <stdio.h>
int main(void)
{
    static long a[3008], sum;
    for (int k = 0; k < 3000; k++) {
#pragma omp parallel for reduction(+ : sum)
        for (int i = k; i < k + 8; i++) sum += ++a[i];
    }
#pragma omp parallel
    for (int k = 0; k < 3000; k++) {
#pragma omp for reduction(+ : sum)
        for (int i = k; i < k + 8; i++) sum += a[i]--;
    }
    return printf("%ld\n", sum) < 0;
}
END
    plain_cc -O2 brief.c -o plain
    quietly yoke_cc -O2 -fyoke-isa=scalar brief.c -o brief
    YOKE_REPORT=report.json run_expecting 0 ./brief
    expect_text out "$(./plain)"
    expect_json report.json '[.loops[].launches] == [3000, 3000] and
        (.loops[0] | .shares[0].iterations + 8 * .as_written) == 24000'
}

test_check_passes_a_sound_program() {
    run_expecting 0 yoke run --check "$SCALE"
    expect_text out $RESULT
    expect_in err "yoke: check passed: 3 comparisons with the loops as written"
}

test_check_names_the_element_that_a_race_changes() {
    [ -z "$SANITIZE" ] || return 0
    quietly yoke_cc -O2 -fyoke-isa=scalar "$TESTS/system/race.c" -o race
    YOKE_CHECK=1 run_expecting 1 ./race
    grep -qE "race.c:[0-9]+: error: 'copies' at index 7 is [0-9]+ as written, but [0-9]+ by yoke" err || fail "$(cat err)"
    expect_in err "not checked, and run as written: one iteration may write in 'to' what another uses in 'from'"
    expect_in err "check failed"
}

test_program_needs_nothing_of_yoke_to_run() {
    run_expecting 0 env -i YOKE_PLUGINS=/nowhere YOKE_SPLIT=force "$SCALE"
    expect_text out $RESULT
    expect_text err ""
    ldd "$SCALE" >libraries
    ! grep -E 'libyoke|mpi|OpenCL|cuda|clang\.|hwloc|jansson' libraries || fail "it links those"
}

# With YOKE_RESIDENT=0, 12 bytes for each iteration that left rank 0's CPU, which is device 0.
ONLY_REGIONS_MOVE='.loops[0] | ([.shares[].iterations] | add) == 300000 and .bytes_moved > 0 and
    .bytes_moved == 12 * ([.shares[] | select(.device > 0) | .iterations] | add)'

opencl_alone_meets_the_requirement() {
    run_expecting 0 env YOKE_DEVICES=opencl:0 YOKE_REQUIRE=gpu YOKE_REPORT=report.json "$SCALE"
    expect_text out $RESULT
    expect_json report.json '[.devices[].kind] == ["opencl"] and .loops[0].bytes_moved == 1200000'
}

# PoCL and its LLVM install handlers for a dozen signals.
opencl_leaves_the_signals_to_the_program() {
    cat >signals.c <<'END'
#include <signal.h>
#include <stdio.h>
int main(void)
{
    struct sigaction before[32], after;
    int sum = 0, changed = 0;
    for (int number = 1; number < 32; number++) sigaction(number, NULL, &before[number]);
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < 100; i++) sum += i;
    for (int number = 1; number < 32; number++)
        changed += sigaction(number, NULL, &after) == 0 && after.sa_handler != before[number].sa_handler;
    return printf("%d %d\n", sum, changed) < 0;
}
END
    quietly yoke_cc signals.c -o signals
    YOKE_DEVICES=opencl:0 YOKE_REQUIRE=gpu run_expecting 0 ./signals
    expect_text out "4950 0"
}

opencl_gets_only_its_regions() {
    export YOKE_RESIDENT=0
    YOKE_DEVICES=cpu,opencl:0 YOKE_SPLIT=force YOKE_REPORT=report.json "$SCALE" >out
    expect_json report.json "$ONLY_REGIONS_MOVE"
}

opencl_on_a_cpu_is_not_used_unless_named() {
    YOKE_DEVICES='' YOKE_SPLIT=force YOKE_REPORT=report.json "$SCALE" >out
    expect_json report.json 'all(.devices[]; .name | startswith("pthread") | not)'
}

opencl_that_cannot_build_is_dropped_with_one_warning() {
    run_expecting 0 env XDG_CACHE_HOME="$PWD" POCL_EXTRA_BUILD_FLAGS=-Dget_group_id=absent+ \
        YOKE_DEVICES=cpu,opencl:0 YOKE_SPLIT=force "$SCALE"
    expect_text out $RESULT
    [ "$(grep -c '^yoke: ' err)" = 1 ] || fail "not one warning: $(cat err)"
    expect_in err "failed to build a kernel, and the run goes on without it"
}

opencl_kernels_are_cached_and_damage_costs_only_time() {
    export XDG_CACHE_HOME=$PWD YOKE_DEVICES=opencl:0 YOKE_REQUIRE=gpu
    "$SCALE" >out
    local entry=(yoke/*.kernel) inode
    inode=$(stat -c %i "${entry[@]}")
    "$SCALE" >out
    [ "$(stat -c %i yoke/*)" = "$inode" ] || fail "the kernel was built again"
    truncate -s 100 "${entry[0]}"
    run_expecting 0 "$SCALE"
    expect_text out $RESULT
    [ "$(stat -c %s "${entry[0]}")" -gt 100 ] || fail "the entry was not replaced"
}

ranks_get_only_their_regions() {
    export YOKE_RESIDENT=0
    YOKE_SPLIT=force run_expecting 0 yoke run -n 3 --devices cpu --report report.json "$SCALE"
    expect_json report.json "$ONLY_REGIONS_MOVE"
    expect_json report.json '[.devices[].rank] == [0, 1, 2]'
    grep -qE '^yoke: 1 loop took .*: rank 0 cpu .*, rank 1 cpu .*, rank 2 cpu' err || fail "$(cat err)"
}

ranks_give_the_same_result_under_every_schedule() {
    for schedule in lps static dynamic guided; do
        OMP_NUM_THREADS=1 YOKE_SCHEDULE=$schedule run_expecting 0 yoke run -n 2 "$SCALE"
        expect_text out $RESULT
    done
}

ranks_report_a_bad_setting_once() {
    run_expecting 2 yoke run -n 3 --devices cuda:77 "$SCALE"
    [ "$(grep -c . err)" = 1 ] || fail "not one line: $(cat err)"
    expect_in err "YOKE_DEVICES names cuda"
}

ranks_join_under_plain_mpirun_unless_told_not_to() {
    local mpirun=(mpirun --allow-run-as-root --oversubscribe --bind-to none -n 2)
    run_expecting 0 "${mpirun[@]}" "$SCALE"
    expect_text out $RESULT
    YOKE_CLUSTER=0 run_expecting 0 "${mpirun[@]}" "$SCALE"
    expect_text out $RESULT$'\n'$RESULT
}

ranks_come_from_a_hostfile() {
    printf '\357\273\277# two ranks here\r\n\r\nlocalhost\tSlots = 2\r\n' >hosts
    YOKE_SPLIT=force run_expecting 0 yoke run --hostfile hosts -n 2 --report report.json "$SCALE"
    expect_text out $RESULT
    expect_json report.json '[.devices[].rank] | unique == [0, 1]'
    run_expecting 0 yoke run --hostfile hosts --report report.json "$SCALE"
    expect_json report.json '[.devices[].rank] | unique == [0]'
}

ranks_on_one_host_divide_its_gpus() {
    export POCL_DEVICES="pthread basic" YOKE_SPLIT=force
    YOKE_DEVICES=opencl:1 yoke devices >/dev/null 2>&1 || return 0
    run_expecting 0 yoke run -n 2 --devices opencl:0,opencl:1 --report report.json "$SCALE"
    expect_text out $RESULT
    expect_json report.json '(.loops[0].shares | length) == 2 and
        (.devices | map([.rank, .kind]) == [[0, "opencl"], [1, "opencl"]] and .[0].name != .[1].name)'
}

case $1 in
opencl_) has_opencl || skip "there is no OpenCL device" ;;
ranks_) has_ranks || skip "there is no MPI" ;;
esac
run_tests "$(compgen -A function "$1")"
