#!/usr/bin/env bash
# Bad inputs, the outputs, and misuse.
# shellcheck source=tests/video/common.sh disable=SC2046
. "$(dirname "$0")/common.sh"

ff $(made 64x48 30) -f lavfi -t 0.1 -i sine -map 0 a.y4m -map 0 -crf 20 -movflags faststart a.mp4 \
    -map 0 -crf 40 b.mp4 -map 0 a.mkv -map 0 -qscale:v 2 a.avi -map 0 a.ts -map 1 sound.mp4

test_a_bad_file_gets_its_own_row() {
    local name
    for name in a.{y4m,mp4,mkv,avi} b.mp4; do
        head -c $(($(stat -c %s ../$name) * 3 / 4)) ../$name >cut-$name
    done
    : >empty.mp4
    seq 1000 >words.txt
    mkfifo pipe.mp4
    printf 'YUV4MPEG2 W20000 H16 F25:1\nFRAME\n' >huge.y4m
    manifest ../a.y4m cut-* empty.mp4 absent.mp4 words.txt pipe.mp4 huge.y4m ../sound.mp4 ../b.mp4
    manifest absent.y4m ../a.mp4
    for piece in 0 1; do
        run_expecting 1 yoke video --manifest pairs.csv --json --piece $piece
        expect_in err "12 of 13 could not be scored"
        for name in cut-*; do row "$name" '.frames == 0 and .psnr_y == null and (.error | contains("truncated"))'; done
    done
    row empty.mp4 '.error == "cannot read the distorted clip: it is empty"'
    row absent.mp4 '.error | contains("No such file")'
    row ../a.mp4 '.error | contains("the reference: No such file")'
    row words.txt '.error | contains("video")'
    row ../sound.mp4 '.error | contains("no video")'
    row pipe.mp4 '.error | contains("not a regular file")'
    row huge.y4m '.error | contains("past the limit")'
    row ../b.mp4 '.error == null and .frames == 30'
    diff <(jq -r .distorted out) <(tail -n +2 pairs.csv | cut -d'"' -f4) || fail "the rows are out of order"
}

# Each of these would reach a.ts, by one of FFmpeg's protocols other than a plain file.
test_only_local_files_are_read() {
    local address
    for address in "$WORK/a.ts" "async:$WORK/a.ts" "crypto:$WORK/a.ts"; do
        printf '#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n%s\n#EXT-X-ENDLIST\n' "$address" >list.m3u8
        if [[ $address == /* ]]; then video list.m3u8; else run_expecting 1 yoke video list.m3u8; fi
    done
    run_expecting 1 yoke video "concat:$WORK/a.ts"
    expect_in out "No such file"
}

test_outputs_agree_and_keep_names_as_text() {
    local sly=$'=<b>,"x"\xff.mp4'
    cp ../b.mp4 "$sly"
    manifest ../a.y4m ../a.mp4 "$sly" ../a.y4m
    manifest "" ../b.mp4
    video --manifest pairs.csv --out all.jsonl --out all.CSV --out all.html --frames frames.csv
    cmp out all.jsonl
    [ "$(wc -l <all.CSV) $(wc -l <frames.csv)" = "5 121" ] || fail "a table has the wrong length"
    expect_in all.CSV "reference,distorted,frames,error,psnr_y,psnr_avg,ssim_y,ssim_all,si,ti,"
    expect_in all.CSV "\"../a.mp4\",30,,$(jq -s '.[0].psnr_y' out),"
    expect_in all.CSV '"../a.y4m",30,,inf,inf,1.0,1.0,'
    expect_in all.CSV "\"'=<b>,\"\"x\"\""
    expect_in frames.csv '"../a.y4m","../a.y4m",29,29,1.16,inf,inf,1.0,1.0,'
    expect_in all.html '<h2>1. =&#60;b&#62;'
    expect_in all.html '<h2>2. ../a.mp4'
    ! grep -q '<b>' all.html || fail "a name became markup"
    [ "$(grep -c '<img' all.html) $(grep -c '<svg' all.html)" = "7 14" ] || fail "the page lacks a figure"
    grep -m1 -o 'base64,[^"]*' all.html | cut -d, -f2 | base64 -d >still.jpg
    video still.jpg
    expect_json out '.width == 64 and .si > 50'

    video ../a.y4m ../b.mp4 --frames frames.jsonl
    expect_json out "$(near ssim_y "$(jq -s 'map(.ssim_y) | add / length' frames.jsonl)" 1e-9) and
        .worst_frame == $(jq -s 'min_by(.psnr_y).frame' frames.jsonl)"
}

test_failures_leave_room_for_the_plots() {
    manifest ../a.y4m absent-{1..201}.mp4 ../b.mp4
    run_expecting 1 yoke video --manifest pairs.csv --out all.html
    [ "$(grep -c '<h2' all.html) $(grep -c '<img' all.html)" = "201 2" ] || fail "the page lacks a section"
    expect_in all.html '<h2>202. ../b.mp4'
}

test_a_folder_is_searched_by_name() {
    mkdir -p clips/{sub,.hidden} none
    cp ../a.mp4 clips/z.MP4
    cp ../a.mkv clips/sub
    cp ../a.mkv clips/.hidden
    touch clips/notes.txt
    video clips/
    jq -r .distorted out >names
    expect_text names $'clips/sub/a.mkv\nclips/z.MP4'
    run_expecting 1 yoke video none
    expect_in err "holds no file"
}

test_misuse_is_named_and_loses_nothing() {
    refused() {
        run_expecting "$1" yoke video "${@:3}"
        expect_in err "$2"
    }
    refused 2 "give two clips"
    refused 2 "'vmaf' is not a metric" ../a.mp4 ../b.mp4 --metrics psnr,vmaf
    refused 2 "need a reference" ../a.mp4 --metrics psnr
    refused 2 "must end in" ../a.mp4 --out a.txt
    refused 1 "cannot write" ../a.mp4 --out absent/a.csv
    refused 1 "named for two outputs" ../a.mp4 --out a.csv --frames a.csv
    manifest ../a.y4m ../a.mp4
    refused 1 "is an input" --manifest pairs.csv --out ./pairs.csv
    refused 1 "is an input" --manifest pairs.csv --frames ../a.mp4
}

run_tests "$@"
