# The GPU server on this machine's GPUs: results, faults, shares and costs.
# shellcheck shell=bash

# in_scene FUNCTION: runs it in a folder of its own, and ends what it started.
in_scene() (
    mkdir "$1" && cd "$1" || exit 1
    trap end_scene EXIT
    "$1"
)

check_results() {
    start_server server
    all_are_right yoke remote --server "$SOCKET" --
    is_right as ann client
    VIA=$TCP is_right as ann client
    ! as ann "$PROGRAMS/static" 2>err && grep -q 'cudart shared' err || fail "a static runtime got: $(cat err)"
    same_as "$PACK/programs/large.expected" YOKE_REQUIRE=gpu YOKE_DEVICES=cuda:0 \
        yoke remote --server "$TCP" --key ann.key -- "$PACK/programs/large"
    echo "Ten CUDA programs, the driver's calls and one of yoke's are right through the server."
}

# measure_loss LABEL BURST BURSTS
measure_loss() {
    local round way
    rm -f ./*.times
    for ((round = 0; round < 3; round++)); do
        for way in direct control; do actor race 1000 "${@:2}" >>$way.times; done
        as one actor race 1000 "${@:2}" >>unix.times
        VIA=$TCP as one actor race 1000 "${@:2}" >>tcp.times
    done
    printf '  %-24s %7sx %7sx %7sx  1.03x %s\n' "$1" "$(ratio unix direct)" "$(ratio tcp direct)" \
        "$(ratio control direct)" "$(verdict "$(median unix) <= 1.03 * $(median direct) && $(median tcp) <= 1.03 * $(median direct)")"
}

measure_all() {
    add_weighted_tenants
    start_server server
    LEAD_S=10 measure_server
    printf '\n%-26s %8s %8s %8s  %s\n' "kernels of 1 ms, by direct" unix tcp control target
    measure_loss "queued" 250 4
    measure_loss "a wait after each" 1 1000
}

check_serving() (
    # shellcheck source=tests/remote/scenes.sh
    . "$PACK/bench/scenes.sh"
    # shellcheck source=bench/serve/measures.sh
    . "$PACK/bench/measures.sh"
    PROGRAMS=$PACK/serve
    in_scene check_results
    # The tests and the benchmark play the rest on the software GPU.
    ! grep -q 'Software GPU' devices || [ -n "${WHOLE:-}" ] || exit 0

    if has_namespaces; then
        in_scene across_namespaces
        echo "They are right from another network namespace too."
    else
        echo "Another network namespace is not tried, since this user cannot make one."
    fi
    # From here on the server has one GPU, so that its clients meet. A context takes up to 600 MiB.
    export CUDA_VISIBLE_DEVICES=0
    mebibytes=$(nvidia-smi -i 0 --query-gpu=memory.free --format=csv,noheader,nounits 2>/dev/null) ||
        mebibytes=50000
    CROWD=$((mebibytes / 600 - 2 < 64 ? (mebibytes / 600 - 2) / 2 * 2 : 64))
    ((CROWD == 64)) || echo "The GPU has room for $CROWD clients, and not for 64."
    for scene in $(compgen -A function scene_); do
        in_scene "$scene"
        echo "ok: ${scene#scene_}" | tr _ ' '
    done
    in_scene measure_all
)

echo
if [ ! -e "$PACK/serve" ]; then
    echo "The GPU server is not checked, since the pack was built without it."
elif [ -n "${CUDA_VISIBLE_DEVICES:-}" ]; then
    echo "The GPU server is not checked, since CUDA_VISIBLE_DEVICES is set."
else
    check_serving
fi
