#!/usr/bin/env bash
# devices.sh SETUP: each method gives the same bits there as on one thread.
# shellcheck source=tests/nbody/common.sh
. "$(dirname "$0")/common.sh"

case $1 in
threads) variables=(OMP_NUM_THREADS=3) flags=() ;;
ranks)
    has_ranks || skip "there is no MPI"
    variables=() flags=(-n 3) devices=3
    ;;
opencl)
    has_opencl || skip "there is no OpenCL device"
    variables=() flags=(--devices "cpu,opencl:0") devices=2
    ;;
cuda)
    has_softgpu || skip "the software GPU needs the CUDA toolkit"
    variables=("LD_LIBRARY_PATH=$BUILD/softgpu") flags=(--devices "cpu,cuda") devices=2
    ;;
esac

# same_bits LOOPS ARGS, where LOOPS is how many have to be shared.
same_bits() {
    OMP_NUM_THREADS=1 nbody "${@:2}" --out expected.txt
    mv out expected
    run_expecting 0 env "${variables[@]}" YOKE_SPLIT=force:1 YOKE_REPORT=report.json \
        yoke nbody --json "${@:2}" "${flags[@]}" --out end.txt
    cmp expected.txt end.txt && cmp expected out || fail "'${*:2}' gives other bits"
    [ -z "${devices:-}" ] ||
        expect_json report.json "[.loops[] | select(.shares | length == $devices)] | length == $1"
}

same_bits 2 --plummer 203 --until 0.002
same_bits 2 --plummer 400 --until 0.001 --method tree --theta 0.8
same_bits 4 --plummer 260 --until 0.001 --method hermite --softening 0.02 --eta 0.1
if [ "$1" = threads ]; then
    for isa in scalar sse2 avx2; do
        variables=("YOKE_ISA=$isa")
        for method in direct tree hermite; do same_bits 0 --plummer 260 --until 0.001 --method $method; done
    done
fi
# Only so many bodies take their energy from the tree, which is too much for the software GPU.
[ "$1" = cuda ] || same_bits 1 --plummer 10001 --until 0 --method tree --theta 1
