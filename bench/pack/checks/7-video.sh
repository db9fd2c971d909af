# `yoke video` gives the same scores on the GPU as on the CPU, and is timed with the GPU and without.
# FFmpeg's libraries are too large for the pack, so this machine must have the same release of them.
# shellcheck shell=bash
# shellcheck source=bench/figures.sh
. "$PACK/bench/figures.sh"

# check_video WIDTH HEIGHT FRAMES: noise, against the same with its darkest samples raised.
check_video() {
    local frame devices run=(yoke video --json --metrics "psnr,ssim,gssim,msssim,siti,blockiness,blur" a.y4m b.y4m)
    echo "YUV4MPEG2 W$1 H$2 F25:1 C420" | tee a.y4m >b.y4m
    for ((frame = 0; frame < $3; frame++)); do
        echo FRAME | tee -a a.y4m >>b.y4m
        head -c $(($1 * $2 * 3 / 2)) /dev/urandom | tee -a a.y4m | tr '\000-\077' '\100' >>b.y4m
    done
    YOKE_DEVICES=cpu "${run[@]}" >expected 2>err || fail "yoke video failed: $(cat err)"
    same_as expected YOKE_REQUIRE=gpu YOKE_DEVICES=cpu,cuda YOKE_SPLIT=force:1 "${run[@]}"
    for devices in cpu cpu,cuda; do
        same_as expected YOKE_DEVICES=$devices stopwatch $devices.times "${run[@]}"
    done
    echo "yoke video, $3 frames of $1x$2: $(shown cpu) s on the CPU, $(shown cpu,cuda) s on CPU + GPU."
    rm a.y4m b.y4m
}

echo
if ! yoke video --help >/dev/null 2>err; then
    echo "yoke video is not checked: $(head -n 1 err)"
elif grep -q 'Software GPU' devices; then
    check_video 48 32 2
else
    check_video 1920 1080 100
fi
