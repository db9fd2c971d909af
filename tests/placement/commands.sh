#!/usr/bin/env bash
# `yoke topo` and `yoke place`, up to the moment that a rank starts.
# shellcheck source=tests/placement/common.sh
. "$(dirname "$0")/common.sh"

test_help_and_misuse() {
    run_expecting 0 yoke topo --help
    expect_in out "usage: yoke topo"
    run_expecting 0 yoke place --help
    expect_in out "--traffic FILE"
    refuses 2 "does not take '--jsn'" topo --jsn
    refuses 2 "should end in .svg" topo --out picture.png
    refuses 2 "needs one of" place
    refuses 2 "--traffic needs a value" place --traffic
    refuses 2 "use bandwidth, latency or distance" place --traffic x --metric speed
    refuses 2 "goes after '--'" place --traffic x ./app
    refuses 2 "needs a command" place --record x
    refuses 2 "the launcher goes first" place --traffic x -- true
    refuses 1 "cannot read 'absent': No such file" topo absent
    refuses 1 "it has no topology" topo "$TESTS/../.gitignore"
    refuses 1 "it is traffic" topo "$FIXTURES/monitoring.prof"
    refuses 1 "nvidia-smi has 4" topo "$FIXTURES/smi.txt" "$FIXTURES/p2p.txt"
}

test_saved_json_reads_the_same_and_measurements_outrank_labels() {
    printf '0 1 2 3\n4 0 5 6\n7 8 0 9\n10 11 12 0\n' >measured
    answers '.bandwidth[0] == [0, 1, 2, 3] and .links[0][1] == "NV2" and
        .estimated == {bandwidth: false, latency: true, distance: true}' topo measured "$FIXTURES/smi.txt"
    jq -S 'del(.source)' out >first
    yoke topo - --json <out | jq -S 'del(.source)' | cmp - first
}

test_names_stay_text_in_the_picture() {
    cp "$FIXTURES/smi.txt" $'<b>&\xff.txt'
    run_expecting 0 yoke topo $'<b>&\xff.txt' --out picture.svg
    expect_in picture.svg '&#60;b&#62;&#38;&#65533;.txt'
    [ "$(grep -c '>NV12<' picture.svg)" = 2 ] || fail "the picture lacks a link"
}

test_this_machine_by_nvml_or_hwloc() {
    use_mock_machine
    answers '.links[0] == ["", "NV1", "NV1", "NV2", "NV2", "SYS", "SYS", "SYS"] and
        .bandwidth[0][3] == 50 and .cards[7].name == "Mock 7"' topo
    MOCK_NVML=switch answers '.links[0][7] == "NV6" and .bandwidth[0][7] == 300' topo
    unset HWLOC_SYNTHETIC HWLOC_THISSYSTEM
    MOCK_NVML=broken HWLOC_XMLFILE=$FIXTURES/hwloc.xml answers \
        '.vendor == "amd" and .bandwidth[0][2] == 100 and .cards[2].cores == "0"' topo
    MOCK_NVML=broken SOFTGPU_DEVICES=0 HWLOC_SYNTHETIC=pu:1 refuses 1 "Driver Not Loaded" topo
}

test_measuring_copies_between_every_pair() {
    has_softgpu || return 0
    use_mock_machine
    export MOCK_NVML=broken SOFTGPU_DEVICES=3
    answers '.gpus == 3 and .estimated == {bandwidth: false, latency: false, distance: true} and
        ([.bandwidth[][], .latency[][] | select(. > 0)] | length) == 12' topo --measure
    SOFTGPU_FAIL=cuMemcpyPeerAsync:400 refuses 1 "cuMemcpyPeerAsync failed" topo --measure
    CUDA_VISIBLE_DEVICES=1 refuses 1 "leaves 1 of 3" topo --measure
}

# With weights 1, 2 and 5, a DGX-1's optima gain 56%, 50% and 20%.
test_gains_on_a_dgx1() {
    use_mock_machine
    for known in ring:56 2-D:50 3-D:20; do
        pattern "${known%:*}" 8 >traffic.csv
        answers ".optimal and (.predicted_gain * 100 | round) == ${known#*:}" place --traffic traffic.csv
    done
    run_expecting 0 yoke place --traffic traffic.csv
    expect_in out "Predicted gain: 20.0%"
    expect_in out "srun --gpu-bind=map_gpu:"
    MOCK_NVML=switch run_expecting 0 yoke place --traffic traffic.csv
    expect_in out "All channels are alike, so there is nothing to gain"
}

test_each_metric_has_its_own_sum() {
    local flags=(place --topology "$FIXTURES/smi.txt" --traffic "$FIXTURES/traffic.json")
    answers '.default_cost == 1000 / 12.5 + 500 / 25 and .buffers == "gpu"' "${flags[@]}"
    answers '.default_cost == 1000 * 3.5 + 500 * 2' "${flags[@]}" --metric distance
    answers '.default_cost == 1 * 3 + 50 * 2 + 2 * 2' "${flags[@]}" --metric latency --buffers all
}

test_subsets_sharing_and_nodes() {
    local flags=(place --topology "$FIXTURES/smi.txt" --traffic ring.csv)
    pattern ring 2 >ring.csv
    answers '(.map | sort) == [2, 3]' "${flags[@]}"
    CUDA_VISIBLE_DEVICES=3,0,1 answers '(.map | sort) == [0, 1]' "${flags[@]}"
    pattern ring 10 >ring.csv
    answers '[.map | group_by(.)[] | length] | sort == [2, 2, 3, 3]' "${flags[@]}"
    answers '.map | sort == [2, 2, 2, 2, 2, 3, 3, 3, 3, 3]' "${flags[@]}" --ranks-per-node 2
}

# sees LIST [VARIABLE=VALUE]... [-- FLAGS]: a rank gets that list. The only map is 1, 2, 0.
sees() {
    local wanted=$1 variables=()
    shift
    while (($#)) && [ "$1" != -- ]; do
        variables+=("$1")
        shift
    done
    printf '0 1 9\n1 0 99\n1 1 0\n' >machine
    printf '0 20 0\n0 0 0\n0 0 0\n' >traffic
    env "${variables[@]}" yoke place --topology machine --traffic traffic "${@:2}" -- env >out
    grep -qx "$wanted" out || fail "no $wanted under ${variables[*]}: $(grep VISIBLE out)"
    expect_in out CUDA_DEVICE_ORDER=PCI_BUS_ID
}

test_every_launcher_and_list() {
    for launcher in OMPI_COMM_WORLD_LOCAL_RANK MV2_COMM_WORLD_LOCAL_RANK MPI_LOCALRANKID \
        FLUX_TASK_LOCAL_ID SLURM_LOCALID; do
        sees CUDA_VISIBLE_DEVICES=2,1,0 SLURM_LOCALID=0 $launcher=1 -- --picks zero
    done
    sees CUDA_VISIBLE_DEVICES=1,2,0 SLURM_LOCALID=1
    sees ROCR_VISIBLE_DEVICES=1,2,0 SLURM_LOCALID=1 ROCR_VISIBLE_DEVICES=2,0,1
    sees HIP_VISIBLE_DEVICES=2,0,1 SLURM_LOCALID=1 ROCR_VISIBLE_DEVICES=2,0,1 HIP_VISIBLE_DEVICES=0,1,2
    export SLURM_LOCALID=0
    local flags=(place --topology "$FIXTURES/hwloc.xml" --traffic traffic --no-bind -- env)
    ROCR_VISIBLE_DEVICES=GPU-abc1,GPU-abc2,GPU-abc0 run_expecting 0 yoke "${flags[@]}"
    grep -qE '^ROCR_VISIBLE_DEVICES=GPU-abc[02],GPU-abc[02],GPU-abc1$' out || fail "$(grep ROCR out)"
    ROCR_VISIBLE_DEVICES=0,7 refuses 1 "names GPU 7" "${flags[@]}"
    ROCR_VISIBLE_DEVICES='' refuses 1 "hides every GPU" "${flags[@]}"
    SLURM_STEP_NUM_TASKS=4 refuses 1 "the job has 4 ranks, but the traffic is that of 3" "${flags[@]}"
}

# Ranks 4 and 5 are alone on the third node, so they get the best pair.
test_a_rank_finds_its_node() {
    pattern ring 6 >ring.csv
    local flags=(place --topology "$FIXTURES/smi.txt" --traffic ring.csv --no-bind -- env)
    export SLURM_STEP_NUM_TASKS=6 SLURM_STEP_TASKS_PER_NODE='1,3(x1),2' SLURM_NODEID=2
    SLURM_PROCID=5 SLURM_LOCALID=1 run_expecting 0 yoke "${flags[@]}"
    grep -qE '^CUDA_VISIBLE_DEVICES=[23],[23],0,1$' out || fail "$(grep CUDA out)"
    SLURM_PROCID=1 SLURM_LOCALID=0 refuses 1 "does not fit the layout" "${flags[@]}"
}

test_a_rank_moves_to_the_cores_of_its_gpu() {
    use_mock_machine
    local allowed first last
    allowed=$(awk '/^Cpus_allowed_list/ { print $2 }' /proc/self/status)
    first=${allowed%%[-,]*} last=${allowed##*[-,]}
    pattern ring 2 >ring.csv
    export MOCK_CORES="$first $last" CUDA_VISIBLE_DEVICES=6,7 SLURM_LOCALID=0
    taskset -c "$first" yoke place --traffic ring.csv -- grep _list /proc/self/status >out
    expect_in out "Cpus_allowed_list:	$last"
    MOCK_CORES="1000 1000" refuses 0 "stays where it is" place --traffic ring.csv -- true
}

run_tests "$@"
