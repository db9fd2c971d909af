# The metrics of `yoke video` have the same bits on the GPU as on the CPU, and are timed with the GPU
# and without. So is the whole command, if this machine has the same release of FFmpeg's libraries:
# those are too large for the pack.
# shellcheck shell=bash
# shellcheck source=bench/figures.sh
. "$PACK/bench/figures.sh"

# compare_video WHAT COMMAND...
compare_video() {
    local devices
    rm -f ./*.times
    YOKE_DEVICES=cpu "${@:2}" >expected 2>err || fail "'${*:2}' failed: $(cat err)"
    same_as expected YOKE_REQUIRE=gpu YOKE_DEVICES=cpu,cuda YOKE_SPLIT=force:1 "${@:2}"
    for devices in cpu cpu,cuda; do
        same_as expected YOKE_DEVICES=$devices stopwatch $devices.times "${@:2}"
    done
    echo "$1: $(shown cpu) s on the CPU, $(shown cpu,cuda) s on CPU + GPU."
}

# check_video WIDTH HEIGHT FRAMES. The clips are noise, and the same with its darkest samples raised.
check_video() {
    local frame bits
    for bits in 8 10; do
        compare_video "Video metrics, $3 frames of $1x$2 in $bits bits" "$PACK/bench/video-metrics" "$@" $bits
    done
    if ! yoke video --help >/dev/null 2>err; then
        echo "The command 'yoke video' is not checked: $(head -n 1 err)"
        return
    fi
    echo "YUV4MPEG2 W$1 H$2 F25:1 C420" | tee a.y4m >b.y4m
    for ((frame = 0; frame < $3; frame++)); do
        echo FRAME | tee -a a.y4m >>b.y4m
        head -c $(($1 * $2 * 3 / 2)) /dev/urandom | tee -a a.y4m | tr '\000-\077' '\100' >>b.y4m
    done
    compare_video "yoke video, $3 frames of $1x$2" \
        yoke video --json --metrics psnr,ssim,gssim,msssim,siti,blockiness,blur a.y4m b.y4m
    rm a.y4m b.y4m
}

echo
if [ ! -e "$PACK/bench/video-metrics" ]; then
    echo "This pack was built without yoke video."
elif grep -q 'Software GPU' devices; then
    check_video 48 32 2
else
    check_video 1920 1080 100
fi
