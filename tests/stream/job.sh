#!/usr/bin/env bash
# Mapping, back-pressure, exits, lost ranks and the journal. `job.sh PREFIX` runs the functions whose
# names start so. KILLS=N sets how many seeded kills each of the two campaigns makes.
# shellcheck source=tests/stream/support.sh
. "$(dirname "$0")/support.sh"

JOB=$WORK/job PLAIN=$WORK/plain

# stage NAME: in jq's language, of report.json.
stage() { echo "(.streams[0].stages[] | select(.name == \"$1\"))"; }

threads_bound_memory() {
    "$PLAIN" large 1000 1000 >expected 2>/dev/null
    gives expected "$JOB" large 1000 1000
    [ -n "$SANITIZE" ] || (($(cut -d' ' -f1 err) < 150)) || fail "1000 MiB of items took $(cat err)"
}

threads_do_not_wait_for_a_source_that_waits() {
    mkfifo questions answers
    "$JOB" <questions >answers &
    exec 3>questions
    seq 3001 >&3
    timeout 60 head -n 3001 answers >out
    exec 3>&-
    wait $!
    seq 2 2 6002 | cmp - out
}

# exits_like_cc PART COMMAND...
exits_like_cc() {
    EXIT=$1 AT=25 run_expecting 3 "$PLAIN" work 60
    mv out expected
    EXIT=$1 AT=25 run_expecting 3 "${@:2}" work 60
    cmp expected out >&2 || fail "an exit from the $1 lost or added output: $(cat err)"
    expect_text err ""
}

threads_exit_after_the_earlier_items() {
    exits_like_cc source "$JOB"
    exits_like_cc replica "$JOB"
    exits_like_cc sink "$JOB"
}

threads_refuse_an_unmet_need_by_name() {
    run_expecting 1 "$JOB" gpu 3
    expect_text out ""
    expect_text err "yoke: gpu: stage 'kernel' needs a gpu, but no rank has one; 'yoke devices' may tell why"
    run_expecting 1 "$JOB" greedy 1000
    expect_in err "stage 'greedy' needs 1048576000 MiB of memory, but no rank has more than"
}

# resumed RESULTS COMMAND...: it gives `expected`, with that many of stage 'fill' from the journal.
resumed() {
    gives expected env YOKE_JOURNAL=journal YOKE_REPORT=report.json "${@:2}"
    expect_json report.json "$(stage fill).from_journal $1"
}

threads_journal_skips_only_what_is_the_same() {
    "$PLAIN" work 40 >expected
    resumed "== 0" "$JOB" work 40
    resumed "== 40" "$JOB" work 40
    expect_json report.json "$(stage fill).items + $(stage sum).items == 3" # those that are skipped
    "$PLAIN" work 50 >expected
    resumed "== 40" "$JOB" work 50
    "$PLAIN" work 40 1 >expected
    resumed "== 0" "$JOB" work 40 1
    sed 's/%ld MiB/%ld MIB/' "$JOB" >changed && chmod +x changed
    resumed "== 0" ./changed work 40 1
    truncate -s 100001 journal
    "$PLAIN" work 40 >expected
    resumed "| . > 0 and . < 40" "$JOB" work 40
    resumed "== 40" "$JOB" work 40
}

threads_journal_says_why_it_cannot_be_written() {
    run_expecting 1 env YOKE_JOURNAL=/dev/full "$JOB" work 40
    expect_text err "yoke: work: cannot write the journal '/dev/full': No space left on device"
    (ulimit -f 200 && run_expecting 1 env YOKE_JOURNAL=journal "$JOB" work 400)
    expect_in err "cannot write the journal '$PWD/journal': File too large"
    "$PLAIN" work 40 >expected
    resumed "> 0" "$JOB" work 40
    echo "my results" >precious
    run_expecting 1 env YOKE_JOURNAL=precious "$JOB" work 40
    expect_in err "precious' is not a journal"
    expect_text precious "my results"
}

ranks_exit_after_the_earlier_items() {
    exits_like_cc replica forced yoke run -n 3 "$JOB" --
}

ranks_fuse_a_cheap_stage_and_spread_it_once_it_is_heavy() {
    "$PLAIN" large 160 160 >expected 2>/dev/null
    gives expected yoke run -n 2 --report report.json "$JOB" -- large 160 120
    expect_json report.json '[.streams[0].mappings[] | [.ranks, .fused_with]] |
        index([[1, "source"]]) != null and last == [2, null]'
    run_expecting 0 yoke report report.json
    expect_in out "1 rank, fused with source"
    expect_in out "The bottleneck is "
    grep -qE '^ *peek +replicated +source +0, 1 +160 ' out || fail "no graph in: $(cat out)"
}

ranks_outlast_one_that_stalls() {
    "$PLAIN" work 60 >expected
    YOKE_PATIENCE=1 DOOM=19 AT=1 gives expected forced yoke run -n 2 "$JOB" -- work 60
    expect_in err "rank 1 has stopped answering"
    YOKE_PATIENCE=1 DOOM=0 AT=1 gives expected forced yoke run -n 2 "$JOB" -- work 60
    expect_in err "rank 1 has st"
}

ranks_resume_after_the_whole_job_is_killed() {
    "$PLAIN" work 200 >expected
    local seed at
    for seed in $(seq "${KILLS:-2}"); do
        RANDOM=$seed at=$((RANDOM % 197))
        rm -f journal rank.*
        ! VICTIM=all AT=$at yoke run -n $((1 + seed % 3)) --journal journal "$JOB" -- work 200 >out 2>err ||
            fail "seed $seed: the job was not killed"
        resumed "> $at" yoke run -n $((1 + seed / 3 % 3)) "$JOB" -- work 200
    done
}

gpu_stage_runs_only_on_the_rank_that_has_one() {
    cat >rank.sh <<END
#!/bin/sh
[ "\$OMPI_COMM_WORLD_RANK" != 2 ] || export LD_LIBRARY_PATH="$BUILD/softgpu" CUDA_VISIBLE_DEVICES=0
exec "$JOB" gpu 12
END
    chmod +x rank.sh
    "$PLAIN" gpu 12 >expected
    gives expected forced yoke run -n 3 --devices cpu,cuda --report report.json ./rank.sh
    expect_json report.json "$(stage kernel) | .ranks == [2] and [.shares[] | [.rank, .items]] == [[2, 12]]"
    expect_json report.json "$(stage anywhere).shares | length == 3"
    expect_json report.json '[.devices[.loops[].shares[].device] | select(.kind == "cuda").rank] == [2]'
}

losses_of_workers_lose_nothing() {
    "$PLAIN" work 400 >expected
    local seed at victim
    for seed in $(seq "${KILLS:-2}"); do
        RANDOM=$seed at=$((RANDOM % 150)) victim=$((1 + RANDOM % (1 + seed % 3)))
        rm -f rank.*
        VICTIM=$victim AT=$at gives expected forced yoke run -n $((2 + seed % 3)) "$JOB" -- work 400
        expect_in err "rank $victim on $(hostname) was ended by signal 9"
    done
}

losses_leave_the_other_ranks_to_later_loops_and_streams() {
    "$PLAIN" again 200 >expected
    VICTIM=1 AT=20 gives expected forced yoke run -n 3 --report report.json "$JOB" -- again 200
    expect_json report.json '[.streams[0].ranks[].lost] == [false, true, false]'
    expect_json report.json '[.devices[.loops[0].shares[].device].rank] == [0, 2]'
}

losses_from_one_item_are_reported() {
    "$PLAIN" work 30 | grep -v '^1 ' >expected
    DOOM=11 AT=1 run_expecting 1 forced yoke run -n 4 "$JOB" -- work 30
    cmp expected out >&2 || fail "the other items did not all finish"
    expect_in err "yoke: work: item 1 has killed two ranks in stage 'fill', and is not tried again"
}

[[ $1 == threads* ]] || has_ranks || skip "no MPI"
[[ $1 != gpu* ]] || has_softgpu || skip "no software GPU"
[[ $1 != losses* ]] || needs_open_mpi_5
plain_cc -O1 "$TESTS/stream/job.c" -o "$PLAIN"
quietly yoke_cc -O1 -fyoke-isa=scalar -fyoke-watch=none "$TESTS/stream/job.c" -o "$JOB"
run_group "$1"
