#!/usr/bin/env bash
# Real machines' files and QAPLIB, against the facts in their SOURCES.tsv and optima.tsv.
# shellcheck source=tests/placement/common.sh
. "$(dirname "$0")/common.sh"
[[ -d $DATA/topology && -d $DATA/qaplib ]] || skip "there is no ../shared/data"

declare -A FACTS=(
    [hwloc-dgx2-16xv100.xml]='[.bandwidth[][]] | unique == [0, 150]'
    [hwloc-power8-4xp100-v3.xml]='.bandwidth[0][1] == 40 and .links[0][2] == "SYS"'
    [hwloc-power8-4xp100.xml]='.bandwidth[0][1] == 40 and .links[0][2] == "SYS"'
    [hwloc-tioga-8gcd-mi250x.xml]='[.bandwidth[][]] | unique == [0, 100]'
    [nccl-azure-ncv4-4xa100.xml]='[.links[][]] | unique == ["", "SYS"]'
    [nccl-azure-ndv4-8xa100.xml]='.links[0][1:3] == ["PIX", "SYS"]'
    [nccl-rccl-16gcd-xgmi.xml]='.links[0][1] == "XGMI4" and ([.links[0][] | select(test("XGMI"))] | length) == 3'
    [nvbandwidth-8gpu.txt]='.bandwidth[1][0] == 276.07 and .bandwidth[0][0] == 0'
    [p2p-4gpu-mixed-nvlink.txt]='.bandwidth | .[0] == [0, 48.34, 24.22, 9.79] and .[2][3] == 38.3 and .[3][2] == 48.34'
    [p2p-4xm60.txt]='.bandwidth[0][1] == 5.86'
    [p2p-4xrtx6000ada.txt]='.bandwidth[0][1] == 26.33 and .latency[0][1] == 1.24'
    [p2p-7xgeforce-old-format.txt]='.bandwidth[1][5] == 11.35 and .bandwidth[0][3] == 0.4 and .latency[1][2] == 7.45'
    [p2p-8xa100-excerpt.txt]='.bandwidth[0][1] == 274.55 and .estimated.latency'
    [rocm-4xmi210.txt]='([.links[][]] | unique) == ["", "XGMI"] and ([.distance[][]] | unique) == [0, 15]'
    [smi-4gpu-mixed-nvlink.txt]='.links[0] == ["", "NV2", "NV1", "NODE"]'
    [smi-4xm60-soc-unindented.txt]='[.links[][]] | unique == ["", "SYS"]'
    [smi-4xrtx6000ada-2socket.txt]='.links[0][1:3] == ["NODE", "SYS"]'
    [smi-7gpu-soc-escapes.txt]='.links[0][3] == "PHB" and .links[3][4] == "SYS"'
    [smi-8xa100-nvswitch-17nics.txt]='[.links[][]] | unique == ["", "NV12"]'
    [smi-8xh100-nvswitch-nics.txt]='([.links[][]] | unique) == ["", "NV18"] and .cards[3].cores == ""'
    [smi-8xpcie-2socket-escapes.txt]='.links[0] | [.[1, 2, 4]] == ["PIX", "NODE", "SYS"]'
    [smi-dgx1-v100.txt]='.links[0] | [.[3, 1, 5]] == ["NV2", "NV1", "SYS"]'
    [smi-power9-4xv100.txt]='.links[0][1:3] == ["NV3", "SYS"]'
)

test_every_machine_reads_as_its_source_says() {
    local name gpus
    while IFS=$'\t' read -r name _ _ gpus _; do
        [ -f "$DATA/topology/$name" ] || continue
        answers ".gpus == $gpus and (${FACTS[$name]:-true})" topo "$DATA/topology/$name"
        for edit in 's/$/\r/' 's/\t/ /g' '/= Self/{s/ Self//;q}'; do
            sed "$edit" "$DATA/topology/$name" | yoke topo - --json | cmp - out || fail "$name after $edit"
        done
    done <"$DATA/topology/SOURCES.tsv"
}

# Only rank 2 and rank 0 are on GPUs at any distance, so the cost is what one sends the other.
test_monitoring_files_are_found_by_any_name() {
    local folder=$DATA/topology/traffic-ompi-monitoring
    jq -rn 'range(8) as $a | [range(8) | if $a == 2 and . == 0 then 1 else 0 end] | @csv' >distances
    for name in "$folder" "$folder/halo" "$folder/halo.3.prof"; do
        answers '.default_cost == 655360 + 92' place --topology distances --metric distance --traffic "$name"
    done
    refuses 1 "rank 7 is missing" place --topology distances --traffic "$folder"/halo.[0-6].prof
}

test_qaplib() {
    local name size value
    while read -r name size value _; do
        answers "(.map | sort) == [range($size)] and .cost >= $value and
            .cost <= (if $size <= 30 then 1 else 1.005 end) * $value" place --qap "$DATA/qaplib/$name.dat"
    done < <(tail -n +2 "$DATA/qaplib/optima.tsv")
}

run_tests "$@"
