#!/usr/bin/env bash
# devices.sh SETUP: every frame gets the same scores there as in one piece on one thread.
# shellcheck source=tests/video/common.sh disable=SC2046
. "$(dirname "$0")/common.sh"

case $1 in
ranks) has_ranks || skip "there is no MPI" ;;
opencl) has_opencl || skip "there is no OpenCL device" ;;
cuda) has_softgpu || skip "the software GPU needs the CUDA toolkit" ;;
esac

METRICS=psnr,ssim,gssim,msssim,siti,blockiness,blur,frozen,black
if [[ $1 == @(opencl|cuda) ]]; then
    ff $(made 66x50 2) a.y4m -crf 35 b.mp4 -crf 35 -pix_fmt yuv420p10 c.mp4
    # Building all the kernels takes a while.
    if [ -n "${EVERY_GPU:-}" ]; then
        manifest a.y4m b.mp4 c.mp4
        loops=14
    else
        manifest a.y4m b.mp4
        METRICS=psnr,gssim loops=4
    fi
else
    ff $(made 64x48 90) -g 13 -crf 10 a.mp4 a.y4m \
        -g 10 -x264-params open-gop=1:scenecut=0 open.mp4 \
        -g 10 -x264-params intra-refresh=1 refresh.mkv \
        -g 12 -bf 2 -c:v mpeg2video b.ts -g 12 -bf 2 -c:v mpeg4 b.avi -g 9 -c:v libvpx b.webm \
        -g 7 -vf "select='gt(n,2)*not(between(n,40,44))',setpts=N/25/TB" dropped.mp4
    manifest a.mp4 open.mp4 refresh.mkv b.{ts,avi,webm} dropped.mp4 a.y4m
    manifest "" open.mp4
fi
OMP_NUM_THREADS=1 video --manifest pairs.csv --metrics $METRICS --piece 1000 --frames expected.csv
mv out expected

# same [VARIABLE=VALUE]... -- FLAGS
same() {
    local variables=()
    while [ "$1" != -- ]; do variables+=("$1") && shift; done
    run_expecting 0 env YOKE_REPORT=report.json "${variables[@]}" \
        yoke video --json --manifest pairs.csv --metrics $METRICS --frames frames.csv "${@:2}"
    diff expected out >&2 && diff expected.csv frames.csv >&2 || fail "the scores differ"
}

SCORED='.streams[0].stages[] | select(.name == "score")'
on_gpu() {
    same YOKE_SPLIT=force:1 OMP_NUM_THREADS=1 "$@"
    expect_json report.json "[.loops[] | select(.shares | length == 2)] | length == $loops"
}

case $1 in
cuts)
    same OMP_NUM_THREADS=3 -- --piece 0
    expect_json report.json "$SCORED | .items > 60"
    [ -n "$SANITIZE" ] || for isa in scalar sse2 avx2; do same YOKE_ISA=$isa -- --piece 0.002; done
    ;;
ranks)
    same YOKE_SPLIT=force:1 -- -n 3 --piece 0
    expect_json report.json "$SCORED | [.shares[] | select(.items > 0)] | length == 3"
    ;;
opencl) on_gpu -- --devices cpu,opencl:0 ;;
cuda) on_gpu "LD_LIBRARY_PATH=$BUILD/softgpu" -- --devices cpu,cuda ;;
resume)
    # Nobody reads the frames, so the job cannot end before it is killed.
    mkfifo blocked
    exec 3<>blocked
    YOKE_JOURNAL=journal yoke video --manifest pairs.csv --metrics $METRICS --piece 0 --frames blocked >/dev/null &
    has_worked() { [ -e journal ] && [ "$(stat -c %s journal)" -gt 100000 ]; }
    eventually has_worked
    kill -KILL $!
    ! wait $! || fail "the job ended by itself"
    same -- --piece 0 --journal journal
    size=$(stat -c %s journal)
    same -- --piece 0 --journal journal
    [ "$(stat -c %s journal)" = "$size" ] || fail "finished work was done again"
    cp a.mp4 open.mp4
    video --manifest pairs.csv --metrics $METRICS --piece 0 --journal journal
    [ "$(head -n 1 out | jq .identical)" = true ] || fail "a changed file was taken from the journal"
    ;;
esac
