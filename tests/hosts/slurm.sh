#!/usr/bin/env bash
# Jobs under a real Slurm of one node. Its daemons live in namespaces of the test's own, so they
# reach no network and none outlives it.
PATH=$PATH:/usr/sbin:/sbin
APART=(unshare --net --mount --uts --ipc --pid --fork --mount-proc --kill-child)
if [ -z "${IS_APART:-}" ]; then
    if ! type slurmctld slurmd srun munged ip >/dev/null 2>&1 || ! "${APART[@]}" true 2>/dev/null; then
        echo "skipped: this needs Slurm, MUNGE, ip and root"
        exit 77
    fi
    IS_APART=1 exec "${APART[@]}" bash -c 'bash "$@"; exit' - "$0" "$@"
fi
# shellcheck source=tests/common.sh
. "$(dirname "$0")/../common.sh"
has_ranks || skip "there is no MPI"
# shellcheck source=tests/hosts/scenes.sh
. "$TESTS/hosts/scenes.sh"

node_is_idle() { [ "$(sinfo -h -o %t 2>/dev/null)" = idle ]; }

start_slurm() {
    local home=/run/slurm
    mount -t tmpfs -o mode=755 tmpfs /run
    mkdir -p $home/{state,spool} /run/munge
    # Slurm resolves names only if there is an address besides the loopback's.
    echo "127.0.0.1 localhost node0" >$home/hosts
    mount --bind $home/hosts /etc/hosts
    hostname node0
    ip link set lo up
    ip link add hub up type bridge
    ip address add 192.0.2.10/24 dev hub

    export SLURM_CONF=$home/slurm.conf
    cat >$SLURM_CONF <<END
ClusterName=test
SlurmctldHost=node0
StateSaveLocation=$home/state
SlurmdSpoolDir=$home/spool
SlurmctldLogFile=$home/controller.log
SlurmdLogFile=$home/node.log
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0
NodeName=node0 CPUs=4
PartitionName=all Nodes=node0 Default=YES
END
    (umask 077 && head -c 128 /dev/urandom >$home/key)
    munged --key-file $home/key --log-file $home/munge.log --seed-file $home/seed
    slurmctld
    slurmd
    eventually node_is_idle
}

start_slurm
export YOKE_SPLIT=force YOKE_REPORT=report.json

both_took_part() {
    expect_text out "$RESULT"
    expect_json report.json '[.devices[.loops[].shares[].device].rank] | unique == [0, 1]'
}

test_the_manuals_batch_script() {
    sed -n '/^#!\/bin\/bash/,/^```/p' "$TESTS/../docs/clusters.md" | sed '$d' >job.sh
    cp "$SUBJECT" prog
    sbatch --wait --quiet --nodes=1 --ntasks-per-node=2 --cpus-per-task=1 -o out -e err job.sh ||
        fail "the job failed: $(cat err)"
    mv run-*.json report.json
    both_took_part
    expect_in err "rank 1 cpu"
}

test_mpich_joins_by_pmi2() {
    has_mpich || return 0
    run_expecting 0 srun --mpi=pmi2 -n 2 "$SUBJECT"
    both_took_part
}

test_without_pmi_rank_0_runs_alone_and_says_why() {
    run_expecting 0 srun --mpi=none -n 2 "$SUBJECT"
    expect_text out "$RESULT"
    expect_in err "rank 0 runs alone: srun gave MPI no way to join its tasks; add --mpi=pmix"
}

test_yoke_run_works_in_an_allocation() {
    run_expecting 0 salloc --quiet -n 2 yoke run -n 2 "$SUBJECT"
    both_took_part
}

test_the_job_has_the_programs_status() {
    run_expecting 1 srun --mpi=pmix -n 2 "$SUBJECT" files
    expect_text out "$("$WORK/plain" files || true)"
}

test_an_application_runs_once() {
    yoke nbody --plummer 50 --until 0.002 --out alone.csv >/dev/null
    run_expecting 0 srun --mpi=pmix -n 2 yoke nbody --plummer 50 --until 0.002 --out shared.csv
    cmp alone.csv shared.csv
    expect_json report.json '[.devices[.loops[].shares[].device].rank] | unique == [0, 1]'
}

run_tests
