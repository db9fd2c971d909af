#!/usr/bin/env bash
# Real clips, against the values of ffmpeg 5.1 and of Wang's definition.
# shellcheck source=tests/video/common.sh
. "$(dirname "$0")/common.sh"
[ -d "$DATA" ] || skip "there is no ../shared/data"

test_carphone_has_the_known_scores() {
    video "$DATA"/carphone_{pristine,distorted}.mp4 --metrics psnr,ssim,gssim
    expect_json out ".frames == 120 and .warnings == [] and $(near psnr_y 24.792713 1e-6) and
        $(near psnr_avg 26.403764 1e-6) and $(near ssim_y 0.751344 1e-6) and
        $(near ssim_all 0.793978 1e-6) and $(near gssim 0.746427 1e-6)"
    video "$DATA/carphone_pristine.mp4" --metrics siti
    expect_json out "$(near si 110.650864 5e-7) and $(near ti 8.091025 5e-7)"
}

test_another_codec_container_and_time_base() {
    video "$DATA"/flower.{mp4,webm}
    expect_json out ".frames == 150 and .warnings == [] and $(near psnr_y 45.16 0.005)"
}

test_a_rung_at_a_third_of_the_rate() {
    video "$DATA"/bbb_ladder_{200,80}k.mp4
    expect_json out '.frames == 80 and .missing_frames == 162 and .psnr_y > 40'
}

test_heavy_compression_does_not_hide_dropped_frames() {
    ff -i "$DATA/carphone_distorted.mp4" -vf "select='gt(n,6)*not(between(n,60,69))',setpts=N/FRAME_RATE/TB" cut.y4m
    video "$DATA/carphone_pristine.mp4" cut.y4m
    expect_json out '.frames == 103 and .missing == [{first: 0, last: 6}, {first: 60, last: 69}]'
    ff -i "$DATA/carphone_distorted.mp4" -vf trim=start_frame=2,setpts=N/FRAME_RATE/TB late.y4m
    video "$DATA/carphone_pristine.mp4" late.y4m
    expect_json out '.missing == [{first: 0, last: 1}]'
}

# The phone's clock is uneven, and many of its frames equal the one before.
test_an_even_clock_is_not_taken_for_drops_and_repeats() {
    ff -i "$DATA/phone_2004_h263.3gp" -vf trim=start_frame=3,setpts=N/15/TB -r 15 even.y4m
    video "$DATA/phone_2004_h263.3gp" even.y4m
    expect_json out '.identical and .repeated_frames == 0 and .missing == [{first: 0, last: 2}]'
}

test_unrelated_clips_are_flagged() {
    video "$DATA/phone_2004_h263.3gp" "$DATA/carphone_pristine.mp4"
    expect_json out .unrelated
}

test_blockiness_and_blur_rise_along_ladders() {
    local step outputs=() kind
    mkdir mpeg4 h264 blur
    for step in 1 2 3 4; do
        outputs+=(-frames:v 15 -c:v mpeg4 -qscale:v $((step * step * 2 - 1)) "mpeg4/$step.avi")
        outputs+=(-frames:v 15 -c:v libx264 -threads 1 -crf $((step * 10 + 5)) "h264/$step.mp4")
        outputs+=(-frames:v 15 -vf "gblur=sigma=$((step - 1)).3" "blur/$step.y4m")
    done
    ff -i "$DATA/carphone_pristine.mp4" "${outputs[@]}"
    for kind in mpeg4:blockiness h264:blockiness blur:blur; do
        video "${kind%:*}"
        jq -s "map(.${kind#*:})" out >values
        expect_json values 'length == 4 and . == unique'
    done
}

run_tests "$@"
