#!/usr/bin/env bash
# devices.sh SETUP: leads and maps have the bits that plain cc's build gives, on any mix of devices.
# shellcheck source=tests/ecg/common.sh
. "$(dirname "$0")/common.sh"

small_body
RUN=("${SMALL[@]}" --map-every 8 --json --out leads.csv --out maps.vtk)
OMP_NUM_THREADS=1 "$BUILD/tests/ecg/ecg-oracle" "${RUN[@]}" >expected
cat leads.csv maps.vtk >>expected

# same_on DEVICES [VARIABLE=VALUE]... COMMAND...: each of the five loops ran on that many devices.
same_on() {
    rm leads.csv maps.vtk
    run_expecting 0 env YOKE_REPORT=report.json YOKE_SPLIT=force:1 "${@:2}" "${RUN[@]}"
    cat out leads.csv maps.vtk | cmp - expected || fail "'${*:2}' differs from cc"
    expect_json report.json "[.loops[].shares | map(select(.iterations > 0)) | length] == [range(5) | $1]"
}

case $1 in
threads)
    same_on 1 OMP_NUM_THREADS=3 yoke ecg
    for isa in scalar sse2 avx2; do same_on 1 YOKE_ISA=$isa yoke ecg; done
    ;;
ranks)
    has_ranks || skip "there is no MPI"
    same_on 3 yoke ecg -n 3
    ;;
opencl)
    has_opencl || skip "there is no OpenCL device"
    same_on 2 YOKE_DEVICES=cpu,opencl:0 yoke ecg
    ;;
cuda)
    has_softgpu || skip "the software GPU needs the CUDA toolkit"
    same_on 2 LD_LIBRARY_PATH="$BUILD/softgpu" YOKE_DEVICES=cpu,cuda yoke ecg
    ;;
esac
