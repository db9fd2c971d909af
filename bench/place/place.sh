#!/usr/bin/env bash
# place.sh [gains] [qaplib] [recorder] [costs]: the figures of docs/placement.md. `./dev bench place` runs it.
set -euo pipefail
HERE=$(cd "$(dirname "$0")" && pwd)
BUILD=${BUILD:-$HERE/../../build}
DATA=$HERE/../../../shared/data
# shellcheck source=bench/figures.sh
. "$HERE/../figures.sh"
# shellcheck source=bench/place/patterns.sh
. "$HERE/patterns.sh"
WORK=$(mktemp -d)
trap 'rm -rf "$WORK"' EXIT
cd "$WORK"
unset CUDA_VISIBLE_DEVICES HIP_VISIBLE_DEVICES ROCR_VISIBLE_DEVICES
export PATH=$BUILD/bin:$PATH LC_ALL=C OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
TIMEFORMAT='%3U %3S'

fail() {
    echo "bench: $*" >&2
    exit 1
}

# cpu_seconds COMMAND...: leaves its output in `out`.
cpu_seconds() { { time "$@" >out; } 2>&1 | awk '{ print $1 + $2 }'; }

# as_graph: a JSON matrix as Scotch's graph, whose weights are whole and the same both ways.
as_graph() {
    jq -r '. as $m | ([.[][] | select(. > 0)] | max) as $top
        | [keys[] as $a | [keys[] as $b | ($m[$a][$b] + $m[$b][$a]) / $top * 500 | select(. > 0) | "\(ceil) \($b)"]]
        | 0, "\(length) \(map(length) | add)", "0 010", (.[] | "\(length) \(join(" "))")'
}

# scotch_cost METRIC: the cost, by yoke's own sum, of the best of Scotch's strategies.
scotch_cost() {
    jq --arg metric "$1" '.[$metric] | map(map(if $metric == "bandwidth" and . > 0 then 1 / . else . end))' \
        machine.json >prices.json
    jq -R 'split(",") | map(tonumber)' traffic.csv | jq -s . >flows.json
    as_graph <prices.json | amk_grf >machine.tgt
    as_graph <flows.json >traffic.grf
    for strategy in -cb -cq -cbq; do
        scotch_gmap -b0 -Cd $strategy traffic.grf machine.tgt | tail -n +2 | sort -n | cut -f2 | jq -sc .
    done | jq -s --slurpfile price prices.json --slurpfile flow flows.json '
        map(select((unique | length) == length) | . as $map
            | [keys[] as $a | keys[] as $b | $flow[0][$a][$b] * $price[0][$map[$a]][$map[$b]]] | add) | min'
}

# gains_on NAME FILE
gains_on() {
    local shape metric scotch
    yoke topo "$2" --json >machine.json
    for shape in ring 2-D 3-D random; do
        pattern $shape "$(jq .gpus machine.json)" >traffic.csv
        printf '%-14s %-7s' "$1" $shape
        for metric in bandwidth latency distance; do
            cpu_seconds yoke place --topology "$2" --traffic traffic.csv --metric $metric --json >>solve.times
            scotch=$(scotch_cost $metric)
            jq -e ".cost <= .default_cost and .cost <= ($scotch // .cost) * (1 + 1e-9)" out >/dev/null ||
                fail "the map is worse than the default or than Scotch's"
            jq -r "100 * .predicted_gain, 100 * (1 - ($scotch // nan) / .default_cost) + 1e-9" out |
                xargs printf ' %6.1f%% (%6.1f%%)'
        done
        echo
    done
}

gains() {
    printf '%-22s %17s %17s %17s\n' "Predicted gain (Scotch)" bandwidth latency distance
    gains_on DGX-1 "$DATA/topology/smi-dgx1-v100.txt"
    gains_on "16 GCDs, XGMI" "$DATA/topology/nccl-rccl-16gcd-xgmi.xml"
    gains_on DGX-2 "$DATA/topology/hwloc-dgx2-16xv100.xml"
    sed '/<distances2hetero/,/<\/distances2hetero/d' "$DATA/topology/hwloc-dgx2-16xv100.xml" >pcie.xml
    gains_on "DGX-2's PCIe" pcie.xml
    echo "The slowest whole command took $(sort -g solve.times | tail -n 1) s of CPU."
}

qaplib() {
    local name size value seconds
    printf '\n%-8s %4s %10s %10s %7s %6s\n' QAPLIB size listed found gap "CPU s"
    while read -r name size value _; do
        seconds=$(cpu_seconds yoke place --qap "$DATA/qaplib/$name.dat" --json)
        printf '%-8s %4d %10d %10d %6.3f%% %6.2f\n' "$name" "$size" "$value" "$(jq .cost out)" \
            "$(jq "100 * (.cost / $value - 1)" out)" "$seconds"
    done < <(tail -n +2 "$DATA/qaplib/optima.tsv")
}

# excess SERIES: how much longer it took than the plain run of the same round, with the standard error.
excess() {
    paste plain.times "$1.times" | awk '{ x = 100 * log($3 / $1); sum += x; squares += x * x }
        END { printf "%+.1f%% +- %.1f", sum / NR, sqrt((squares - sum * sum / NR) / NR / (NR > 1 ? NR - 1 : 1)) }'
}

recorder() {
    local round lammps=(lmp -in "$HERE/melt.in" -log none) launch=(mpirun --oversubscribe -n 8)
    local record=(yoke place --record traffic.json --)
    "${record[@]}" "${launch[@]}" --mca pml ob1,monitoring --mca pml_monitoring_enable 2 \
        --mca pml_monitoring_enable_output 3 --mca pml_monitoring_filename lammps "${lammps[@]}" >/dev/null 2>&1
    jq -r '.flows[] | select(.[2] == "p2p") | "\(.[0]) \(.[1]) \(.[4]) \(.[5])"' traffic.json | sort >recorded
    awk '$1 == "E" { print $2, $3, $4, $6 }' lammps.*.prof | sort | cmp - recorded ||
        fail "the recorder and Open MPI's monitoring disagree"
    awk '{ bytes += $3; messages += $4 } END {
        printf "\nLAMMPS: %d bytes in %d messages, the same for each of %d pairs as by monitoring.\n", bytes, messages, NR }' recorded

    # The three take turns to go first.
    local series=(plain recorded control) turn
    for ((round = 0; round < 5 * ${ROUNDS:-5}; round++)); do
        for turn in 0 1 2; do
            local name=${series[(round + turn) % 3]} prefix=()
            [ "$name" != recorded ] || prefix=("${record[@]}")
            "$BUILD/bench/stopwatch" one "${prefix[@]}" "${launch[@]}" "${lammps[@]}" >/dev/null 2>&1
            cat one >>"$name.times"
        done
    done
    echo "The whole command takes $(shown plain) s; recorded, $(excess recorded); a control, $(excess control)."
}

# The recorder's own costs, each at its best, which other load disturbs least.
costs() {
    local round record=(yoke place --record traffic.json --)
    mpicc -O2 "$HERE/call_cost.c" -o call_cost
    for ((round = 0; round < ${ROUNDS:-5}; round++)); do
        mpirun -n 1 ./call_cost >>call.times
        "${record[@]}" mpirun -n 1 ./call_cost 2>/dev/null >>recorded-call.times
        "$BUILD/bench/stopwatch" one mpirun --version >/dev/null && cat one >>start.times
        "$BUILD/bench/stopwatch" one "${record[@]}" mpirun --version >/dev/null 2>&1 || cat one >>recorded-start.times
    done
    echo "A message takes $(least call) ns, and $(least recorded-call) ns when recorded."
    echo "A launcher that starts nothing takes $(least start) s, and $(least recorded-start) s when recorded."
}

least() { cut -d' ' -f1 "$1.times" | sort -g | sed -n 1p; }

(($#)) || set -- gains qaplib recorder costs
for part; do
    if [[ $part == recorder || $part == costs || -d $DATA ]]; then $part; else echo "skipped $part: there is no ../shared/data"; fi
done
