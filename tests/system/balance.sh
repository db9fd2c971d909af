#!/usr/bin/env bash
# Predicted loads, the cost pragma, the models in the cache, and what the report and the trace show.
# shellcheck source=tests/common.sh
. "$(dirname "$0")/../common.sh"
# shellcheck source=tests/setups.sh
. "$TESTS/setups.sh"

plain_cc -w -O2 "$TESTS/system/balance.c" -o plain
./plain >expected
quietly yoke_cc -O2 -Wall -Werror -fyoke-isa=sse2,neon "$TESTS/system/balance.c" -o program
arrive() { ln -s "$WORK/expected" "$WORK/program" .; }

# History may overrule costs, if the machine is busy.
test_each_loop_has_its_predictor() {
    arrive
    same_result ALONE=1 ./program
    expect_json report.json '[.loops[].predictor] as $all | [["shape", "pragma", "history", "shape"], $all[:4]] | transpose |
        all(.[1] == .[0] or .[1] == "history") and $all[4] == "even"'
    expect_json report.json '.schedule == "lps" and .loops[2].prediction_error > 0 and .loops[4].prediction_error == null'
}

test_every_schedule_gives_the_same_result() {
    arrive
    for schedule in static dynamic dynamic,1 "Dynamic, 64" guided; do
        same_result YOKE_SCHEDULE="$schedule" OMP_NUM_THREADS=3 ./program
    done
    same_result OMP_NUM_THREADS=19 ./program
    YOKE_SCHEDULE=static,4 run_expecting 2 ./program
}

# misused TEXT MESSAGE, where TEXT stands before the loop
misused() {
    printf 'int main(void) {\nstatic int a[99];\n%b\nfor (int i = 0; i < 99; i++) a[i] = i;\nreturn a[0]; }\n' "$1" >bad.c
    run_expecting 1 yoke cc -fyoke-isa=scalar -c bad.c
    expect_in err "bad.c:3:1: error: $2"
    [ ! -e bad.o ] || fail "an object is left"
}

test_a_misused_pragma_is_an_error() {
    misused '#pragma yoke cots(i)\n#pragma omp parallel for' "'#pragma yoke cots' is unknown"
    misused '#pragma yoke cost(i\n#pragma omp parallel for' "'#pragma yoke cost' takes one expression"
    misused '#pragma yoke cost(a[i] <<= 1)\n#pragma omp parallel for' "the expression of '#pragma yoke cost' must have no side"
    misused '#pragma yoke cost(i)' "'#pragma yoke cost' must stand on the line before"
    misused '#pragma yoke cost(lengths[i])\n#pragma omp parallel for' ""
    expect_in err lengths
}

test_a_model_is_kept_and_damage_costs_only_time() {
    arrive
    export XDG_CACHE_HOME=$PWD YOKE_ISA=scalar
    same_result ./program
    [ ! -e yoke ] || fail "YOKE_MODELS=0 kept a model"
    export YOKE_MODELS=1
    same_result ./program
    local model models=(yoke/*.model)
    [ -s "${models[0]}" ] || fail "no model was kept"
    same_result ./program
    for model in "${models[@]}"; do head -c 100 /dev/urandom | dd of="$model" bs=1 seek=20 conv=notrunc status=none; done
    same_result ./program
    truncate -s 17 "${models[@]}"
    same_result ./program
    XDG_CACHE_HOME=/proc/nowhere same_result ./program
}

test_the_trace_and_the_report_account_for_every_iteration() {
    has_ranks || return 0
    arrive
    same_result YOKE_TRACE=trace.json YOKE_SPLIT=even OMP_NUM_THREADS=1 yoke run -n 2 ./program
    expect_json trace.json '[.traceEvents[] | select(.ph == "X")] | group_by(.pid) |
        length == 2 and (map(map(.args.iterations) | add) | add) == 31 * 3000 and all(.[][]; .ts >= 0 and .dur >= 0)'
    expect_json report.json '.wall_s as $wall | .timeline | .complete and ([.spans[].iterations] | add) == 31 * 3000 and
        all(.spans[]; .start_s + .seconds < $wall + 0.1)'
    expect_json report.json 'all(.loops[]; .unused == [] and ([.shares[].bytes] | add) == .bytes_moved)'

    same_result OMP_NUM_THREADS=1 YOKE_LOOPS=-balance.c:14 yoke run -n 2 ./program
    expect_json report.json '.loops[0].unused | map(.reason) == ["every launch ran as written", "every launch ran as written"]'
    expect_json report.json '.loops[4].unused | length == 1 and .[0].device == 1'
}

# Each rank is sent two tasks of the library's loop before it can refuse the first.
test_long_runs_arrive_and_a_rank_may_lack_a_loop() {
    has_ranks || return 0
    local source=("$TESTS/system/freight.c" -O2 "-fyoke-isa=sse2,neon") library=(-DLIBRARY -DSTEP=loaded -DFACTOR=3 -shared -fPIC)
    plain_cc "${source[@]}" "${library[@]}" -o plain.so
    plain_cc "${source[@]}" -DSTEP=own -DFACTOR=5 -o plain
    ./plain ./plain.so >expected
    quietly yoke_cc "${source[@]}" "${library[@]}" -o lifted.so
    quietly yoke_cc "${source[@]}" -DSTEP=own -DFACTOR=5 -o program
    same_result "$SPLIT" YOKE_DEVICES=cpu YOKE_RESIDENT=0 yoke run -n 3 ./program -- ./lifted.so
    expect_json report.json '[.loops[].shares | map(select(.iterations > 0)) | length] | sort == [1, 3]'
}

run_tests "${1:-}"
