# What tests on one host and on several have in common.
# shellcheck shell=bash
SUBJECT=$WORK/subject
yoke_cc -O2 -fyoke-isa=scalar "$TESTS/hosts/subject.c" -o "$SUBJECT"
plain_cc -O2 "$TESTS/hosts/subject.c" -o "$WORK/plain"
RESULT=$("$WORK/plain")
export YOKE_SUMMARY=0 OMP_NUM_THREADS=1

has_mpich() { has_plugin mpich && command -v mpirun.mpich >/dev/null; }

# all_take_part RANKS [OPTIONS]
all_take_part() {
    YOKE_SPLIT=force run_expecting 0 yoke run --report report.json "${@:2}" "$SUBJECT"
    expect_text out "$RESULT"
    expect_text err ""
    expect_json report.json "[.devices[.loops[].shares[].device].rank] | unique == [range($1)]"
}

process_of_rank() {
    local process
    for process in $(pgrep -f "^[^ ]*/subject endless $WORK"); do
        if grep -qzxE "(OMPI_COMM_WORLD|PMI)_RANK=$1" "/proc/$process/environ"; then echo "$process"; fi
    done
}

no_rank_is_left() { ! pgrep -f "subject endless $WORK" >/dev/null; }
has_two_lines() {
    kill -0 $! || fail "it ended by itself: $(cat err)"
    [ "$(wc -l <out)" -ge 2 ]
}

# start_endless [OPTIONS]: returns once a launch has been shared. $! is `yoke run`.
start_endless() {
    : >out
    YOKE_SPLIT=force yoke run "$@" "$SUBJECT" -- endless "$WORK" >out 2>err &
    eventually has_two_lines
}

# ends_when_killed RANK [OPTIONS]: what it printed must begin what cc's build prints.
ends_when_killed() {
    local status=0 start
    start_endless "${@:2}"
    start=${EPOCHREALTIME/./}
    kill -KILL "$(process_of_rank "$1")"
    wait $! || status=$?
    echo "rank $1 killed: status $status after $(((${EPOCHREALTIME/./} - start) / 1000)) ms"
    ((status)) || fail "it succeeded"
    expect_in err "ended by signal 9 (Killed)"
    [ "$(uniq out)" = "$("$WORK/plain" endless "$WORK" | head -n 2)" ] || fail "it printed: $(uniq out)"
    eventually no_rank_is_left
}
