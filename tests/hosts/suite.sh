#!/usr/bin/env bash
# suite.sh [NAME]...: compares tests/programs, or those named, with cc under forced splits: on each
# MPI with 1, 2, 3 and 7 ranks, and on four hosts. MPIRUNS lists the launchers, and RANKS the counts.
# shellcheck source=tests/hosts/cluster.sh
. "$(dirname "$0")/cluster.sh"
SHARES=true
# shellcheck source=tests/setups.sh
. "$TESTS/setups.sh"

for source in "$TESTS"/programs/*.c; do
    name=$(basename "$source" .c)
    [[ $# = 0 || " $* " = *" $name "* ]] || continue
    build_both "$source" -O2 -fyoke-isa=sse2
    for mpirun in ${MPIRUNS:-mpirun $(command -v mpirun.mpich)}; do
        # With a hostfile even one rank starts under the launcher.
        for ranks in ${RANKS-1 2 3 7}; do
            shared_by "$ranks" env -u UCX_TLS yoke run --mpirun "$mpirun" -n "$ranks" \
                --hostfile <(echo localhost) ./program
        done
        shared_by 4 yoke run --mpirun "$mpirun" --hostfile "$HOSTS" ./program
        echo "ok: $name under $mpirun"
    done
done
