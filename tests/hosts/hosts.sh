#!/usr/bin/env bash
# hosts.sh [TEST]: `yoke run --hostfile` on four hosts that share no disk. MPIRUN picks the
# MPI, and THOROUGH adds the slower tests.
MPIRUN=${MPIRUN:-mpirun}
# shellcheck source=tests/hosts/cluster.sh
. "$(dirname "$0")/cluster.sh"
# shellcheck source=tests/hosts/scenes.sh
. "$TESTS/hosts/scenes.sh"
export YOKE_MPIRUN=$MPIRUN

has_no_copy() { [ -z "$(on "$1" 'ls -d /tmp/yoke-* /var/tmp/yoke-* 2>/dev/null')" ]; }

test_hosts_get_the_program_and_keep_no_copy() {
    on node1 "[ ! -e '$SUBJECT' ] && [ ! -e '$BUILD/lib' ]"
    all_take_part 4 --hostfile "$HOSTS"
    eventually has_no_copy node1
}

test_mpich_reaches_the_hosts_too() {
    has_mpich || return 0
    all_take_part 5 --mpirun mpirun.mpich --hostfile "$HOSTS" -n 5
    ends_when_killed 1 --mpirun mpirun.mpich --hostfile "$HOSTS" -n 2
}

test_main_runs_where_the_files_are() {
    printf 'node1\nnode2\n' >others
    echo "a line" >input
    YOKE_SUMMARY=1 YOKE_SPLIT=force run_expecting 0 yoke run --hostfile others "$SUBJECT" -- files
    expect_text output "a line"
    expect_in err "yoke: node1 does not share this folder, so rank 0 runs here"
    expect_in err "rank 2 cpu"
    [ -z "$(find . -name '.yoke-*')" ] || fail "a token was left"
}

test_a_shared_disk_is_used_in_place() {
    add_host 4
    echo node4 >shared
    printf '#!/bin/sh\necho "$0 on $(hostname) in $PWD"\nexit 3\n' >where
    chmod +x where
    run_expecting 3 yoke run --hostfile shared ./where
    expect_text out "./where on node4 in $PWD"
    expect_text err ""
}

test_variables_and_own_libraries_travel() {
    cat >shows.c <<'END'
#include <stdio.h>
#include <stdlib.h>
void show(void) { printf("%s %s\n", getenv("YOKE_SCHEDULE"), getenv("OMP_SCHEDULE")); }
END
    plain_cc -shared -fPIC shows.c -o libshows.so
    echo 'void show(void); int main(void) { show(); }' >main.c
    yoke_cc main.c -L. -lshows -Wl,-rpath,"$PWD" -o "it's a program"
    printf 'node0\nnode3\n' >two
    YOKE_CLUSTER=0 YOKE_SCHEDULE=guided OMP_SCHEDULE='dynamic, 4' \
        run_expecting 0 yoke run --hostfile two "./it's a program"
    expect_text out $'guided dynamic, 4\nguided dynamic, 4'
}

# node2's libm becomes one from before glibc 2.29, which changed `log`.
test_each_unfit_host_is_named_and_nothing_runs() {
    local libm
    libm=$(realpath "$($YOKE_CC -print-file-name=libm.so.6)")
    echo 'GLIBC_2.2.5 { global: log; };' >versions
    echo 'double log(double x) { return x; }' |
        $YOKE_CC -shared -fPIC -xc - -Wl,--version-script=versions -o $TOOLS/old-libm.so
    on node2 "mount --bind $TOOLS/old-libm.so $libm"
    printf '#!/bin/sh\necho "mpirun (Open MPI) 1.10.7"\n' >$TOOLS/old-mpirun
    chmod +x $TOOLS/old-mpirun
    local mpirun
    mpirun=$(realpath "$(command -v "$MPIRUN")")
    on node3 "mount --bind $TOOLS/old-mpirun $mpirun"
    printf 'node0\nnode1\nnode2\nnode3\nnode9\n' >five
    run_expecting 1 yoke run --hostfile five "$SUBJECT"
    expect_text out ""
    expect_in err "yoke: node2 has too old a libc: the program needs glibc 2."
    expect_in err "yoke: node3 has another build of MPI: Open MPI 1.10.7, not "
    expect_in err "yoke: node9 cannot be reached: ssh: connect to host node9 port 22: No route to host"
    [ "$(wc -l <err)" = 3 ] || fail "not three lines: $(cat err)"

    on node2 "umount $libm"
    run_expecting 1 yoke devices --hostfile five --json
    expect_json out '[.hosts[] | [.name, .usable, .devices[0].kind]] == [["node0", true, "cpu"],
        ["node1", true, "cpu"], ["node2", true, "cpu"], ["node3", false, null], ["node9", false, null]]'
    expect_text err "yoke: 2 of 5 hosts cannot take part in a run"
    on node3 "umount $mpirun"
}

test_a_host_that_forbids_programs_in_tmp_takes_part() {
    on node1 "mount -o remount,noexec /tmp"
    all_take_part 2 --hostfile "$HOSTS" -n 2
    on node1 "mount -o remount,exec /tmp"
}

test_a_killed_rank_ends_the_job() {
    ends_when_killed 2 --hostfile "$HOSTS" -n 3
    expect_in err "yoke: rank 2 on node2 was ended by signal 9"
    eventually has_no_copy node2
}

# ssh ends when it gives up on a host, as this one's does here.
thorough_a_lost_host_ends_the_job() {
    local status=0
    start_endless --hostfile "$HOSTS" -n 2
    ip link set port1 down
    kill -KILL "$(pgrep -f '/ssh .* node1 sh$')"
    wait $! || status=$?
    ip link set port1 up
    [ $status = 1 ] || fail "it ended with $status"
    expect_in err "yoke: lost contact with node1, so the job ends"
    eventually has_no_copy node1
}

# 10 Mb/s each way. A launch would move 8 MB, in 7 s.
test_a_light_loop_stays_home_behind_a_slow_link() {
    local limit="root tbf rate 10mbit burst 16kb latency 1s"
    tc qdisc add dev port1 $limit || return 0 # this kernel cannot slow a link
    on node1 "tc qdisc add dev wire $limit"
    run_expecting 0 yoke run --hostfile "$HOSTS" -n 2 --report report.json "$SUBJECT" -- light
    expect_text out "$("$WORK/plain" light)"
    jq -r '"behind the slow link: \(.wall_s) s"' report.json
    expect_json report.json '.loops[] | select(.launches == 200) | .shares[0].iterations >= 0.99 * 200 * 524288'
    if [ -n "${THOROUGH:-}" ]; then
        run_expecting 0 yoke run --hostfile "$HOSTS" -n 2 --report report.json "$SUBJECT" -- heavy
        jq -c '.loops[0].shares' report.json
        expect_json report.json '.loops[0].shares | length == 2'
    fi
    tc qdisc del dev port1 root
    on node1 "tc qdisc del dev wire root"
}

run_tests "${1:-${THOROUGH:+$(compgen -A function test_; compgen -A function thorough_)}}"
