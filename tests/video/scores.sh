#!/usr/bin/env bash
# The metrics against ffmpeg's, in each kind of format; and stretches that were put there.
# shellcheck source=tests/video/common.sh disable=SC2046
. "$(dirname "$0")/common.sh"

test_psnr_and_ssim_are_those_of_ffmpeg() {
    local format outputs=() formats=(yuv420p yuv422p10 yuv444p16 gray)
    for format in "${formats[@]}"; do
        outputs+=(-vf "scale=91:55,format=$format" -c:v rawvideo "$format.nut")
        outputs+=(-vf "noise=alls=30:allf=t,scale=91:55,format=$format" -c:v rawvideo "noisy-$format.nut")
        manifest "$format.nut" "noisy-$format.nut"
    done
    ff $(made 128x72 4) "${outputs[@]}"
    video --manifest pairs.csv
    for format in "${formats[@]}"; do
        row "noisy-$format.nut" "$(by_ffmpeg "$format.nut" "noisy-$format.nut")"
    done
}

# Such frames start at any address. Rows of 642 bytes are no whole number of words.
test_large_raw_frames_are_measured_where_they_lie() {
    local size
    for size in 648x410 642x410; do
        ff $(made $size 8) a.y4m -vf noise=alls=30:allf=t b.y4m
        video a.y4m b.y4m --piece 0
        expect_json out ".frames == 8 and $(by_ffmpeg a.y4m b.y4m)"
    done
    truncate -s -10 b.y4m
    run_expecting 1 yoke video a.y4m b.y4m
    expect_in out truncated
}

test_the_greatest_error_of_the_widest_picture_is_0_db() {
    local level
    for level in 000 377; do
        { printf 'YUV4MPEG2 W16384 H8 F25:1 Cmono\nFRAME\n' && head -c 131072 /dev/zero | tr '\0' "\\$level"; } >$level.y4m
    done
    video 000.y4m 377.y4m
    expect_json out '.psnr_y == 0'
}

test_siti_is_that_of_ffmpeg() {
    local name si ti
    ff $(made 90x54 5) limited.y4m -pix_fmt yuvj420p full.y4m -pix_fmt yuv422p10 -strict -1 ten.y4m
    video . --metrics SiTi
    for name in limited full ten; do
        read -r si ti < <(ffmpeg -nostdin -i $name.y4m -vf siti=print_summary=1 -f null - 2>&1 |
            awk '/^Average/ { before = last; last = $2 } END { print before, last }')
        row ./$name.y4m "$(near si "$si" 2e-5) and $(near ti "$ti" 2e-5) and (has(\"blur\") | not)"
    done
}

test_frozen_and_black_stretches_are_found() {
    ff $(made 128x96 80) -vf "select='not(between(n,11,29))',fps=25,drawbox=c=black:t=fill:enable='between(n,50,69)'" clip.y4m
    video clip.y4m
    expect_json out '.frozen == [{first: 10, last: 29, start_s: 0.4, end_s: 1.2}] and .frozen_s == 0.8 and
        .black == [{first: 50, last: 69, start_s: 2, end_s: 2.8}] and (.warnings | length) == 2'
}

test_flat_and_tiny_pictures_give_no_nan() {
    ff -f lavfi -i color=gray:size=64x48:d=0.2 flat.y4m -vf scale=2:2 tiny.y4m
    manifest flat.y4m flat.y4m
    manifest tiny.y4m tiny.y4m
    video --manifest pairs.csv --metrics psnr,ssim,gssim,msssim,siti,blockiness,blur
    row flat.y4m '[.ssim_all, .gssim, .msssim, .si, .ti, .blockiness, .blur] == [1, 1, 1, 0, 0, 1, 0] and .warnings == []'
    row tiny.y4m '.identical and .ssim_y == null and .blur == null and says("too small for gssim")'
}

run_tests "$@"
