#!/usr/bin/env bash
# Times `yoke video` beside ffmpeg on two cores. `./dev bench video` runs it; PARTS picks among:
# short raw coded siti balance memory. The clips are made from SOURCE, and kept in the build folder.
set -euo pipefail
ROOT=$(cd "$(dirname "$0")/../.." && pwd)
BUILD=${BUILD:-$ROOT/build}
# shellcheck source=bench/figures.sh
. "$ROOT/bench/figures.sh"
SOURCE=$(realpath -m "${SOURCE:-$ROOT/../shared/data/video/bigbuckbunny_720p.mp4}")
[ -e "$SOURCE" ] && source=(-stream_loop -1 -i "$SOURCE") || source=(-f lavfi -i testsrc2=size=1280x720) SOURCE=testsrc2
mkdir -p "$BUILD/bench/video-clips/${SOURCE##*/}"
cd "$BUILD/bench/video-clips/${SOURCE##*/}"
rm -f ./*.times
export PATH=$BUILD/bin:$PATH LC_ALL=C YOKE_DEVICES=cpu YOKE_SUMMARY=0 OMP_NUM_THREADS=2
read -ra CORES < <(awk '/^Cpus_allowed_list/ { n = split($2, spans, ",")
    for (i = 1; i <= n; i++) { m = split(spans[i], ends, "-"); for (c = ends[1]; c <= ends[m]; c++) printf "%d ", c }
    print "" }' /proc/self/status)
taskset -cp "${CORES[0]},${CORES[1]}" $$ >/dev/null

fail() {
    echo "bench: $*" >&2
    exit 1
}

ff() { ffmpeg -nostdin -v error -y "$@"; }
X264=(-an -c:v libx264 -preset veryfast)
BOTH='[1]split[r][s];[0][r]psnr[e];[e][s]ssim'

# 100 QCIF and 100 CIF pairs of 2 s, which are copies of two. The long pair is the CIF one 60 times.
make_short() {
    [ ! -e mixed.csv ] || return 0
    local size i kind
    for size in qcif cif; do
        ff "${source[@]}" -frames:v 50 -s $size "${X264[@]}" -crf 18 $size-0-r.mp4 \
            -frames:v 50 -s $size "${X264[@]}" -crf 32 $size-0-d.mp4
        for i in {0..99}; do
            ((!i)) || for kind in r d; do cp $size-0-$kind.mp4 "$size-$i-$kind.mp4"; done
            echo "$size-$i-r.mp4,$size-$i-d.mp4"
        done
    done | sed '1i reference,distorted' >short.csv
    for kind in r d; do ff -stream_loop 59 -i cif-0-$kind.mp4 -c copy long-$kind.mp4; done
    sed '$a long-r.mp4,long-d.mp4' short.csv >mixed.csv
}

make_hd() {
    [ ! -e hd.made ] || return 0
    ff "${source[@]}" -s 1920x1080 -an -frames:v 120 hd-r.y4m
    ff -i hd-r.y4m "${X264[@]}" -crf 18 hd-r.mp4 "${X264[@]}" -crf 30 hd-d.mp4 -frames:v 40 siti.y4m
    ff -i hd-d.mp4 hd-d.y4m
    touch hd.made
}

# agree FIELD PATTERN: yoke's first row has the value that follows the pattern in ffmpeg's log.
agree() {
    local own peer
    own=$(jq -s ".[0].$1" yoke.out) peer=$(grep -oP -m1 "$2\K[0-9.]+" peer.err | head -n 1)
    holds "$peer > 0 && ($own / $peer - 1) ^ 2 < 1e-8" || fail "$1 is $own, but $peer by ffmpeg"
}

timed() {
    "$BUILD/bench/stopwatch" one "${@:2}" >"$1.out" 2>"$1.err" || fail "'${*:2}' failed: $(cat "$1.err")"
    cat one >>"$1.times"
}

row() { printf '%-34s %8s %8s %8s %8s  %-7s %s\n' "$@"; }

# race WHAT TARGET CHECK: times the commands in `own` and `peer`.
race() {
    rm -f ./*.times
    for _ in $(seq "${ROUNDS:-3}"); do
        timed peer "${peer[@]}"
        timed yoke yoke video --json "${own[@]}"
        $3
        timed again "${peer[@]}"
    done
    row "$1" "$(shown yoke) s" "$(shown peer) s" "$(ratio peer yoke)x" "$(ratio peer again)" ">= $2x" \
        "$(verdict "$(ratio peer yoke) >= $2")"
}

same_scores() { agree psnr_y 'PSNR y:' && agree ssim_y 'SSIM Y:'; }
same_siti() { agree si '^Average: '; }

measure_short() {
    make_short
    sed -E "1d; s/(.*),(.*)/-i \2 -i \1 -lavfi $BOTH -f null -/" short.csv >short.args
    own=(--manifest short.csv) peer=(xargs -a short.args -P2 -L1 ffmpeg -nostdin -hide_banner)
    race "200 short pairs, by xargs -P2" 4 same_scores
}

measure_pair() {
    make_hd
    own=("hd-r.$1" "hd-d.$1") peer=(ffmpeg -nostdin -i "hd-d.$1" -i "hd-r.$1" -lavfi "$BOTH" -f null -)
    race "$2" "$3" same_scores
}

measure_raw() { measure_pair y4m "1080p y4m pair, 120 frames" 3; }
measure_coded() { measure_pair mp4 "1080p H.264 pair, 120 frames" 1.1; }

measure_siti() {
    make_hd
    own=(siti.y4m --metrics siti) peer=(ffmpeg -nostdin -i siti.y4m -vf siti=print_summary=1 -f null -)
    race "siti of 1080p y4m, 40 frames" 20 same_siti
}

# streamed SERIES COMMAND...: the stream's own seconds, which leave out the launcher's.
streamed() {
    YOKE_REPORT=$1.json OMP_NUM_THREADS=1 "${@:2}" --json --manifest mixed.csv >"$1.out" 2>err || fail "$(cat err)"
    jq '.streams[0].seconds' "$1.json" >>"$1.times"
}

# Rank 1 shares its core with a busy loop, and so has half of it: the ideal is 2/3 of one core's time.
measure_balance() {
    make_short
    cat >rank.sh <<END
#!/bin/sh
[ "\${OMPI_COMM_WORLD_RANK:-\$PMI_RANK}" = 0 ] && exec taskset -c ${CORES[0]} yoke video "\$@"
exec taskset -c ${CORES[1]} yoke video "\$@"
END
    chmod +x rank.sh
    for _ in $(seq "${ROUNDS:-3}"); do
        streamed serial taskset -c "${CORES[0]}" yoke video
        taskset -c "${CORES[1]}" sh -c 'while :; do :; done' &
        trap 'kill $!' EXIT
        streamed ranks yoke run -n 2 ./rank.sh --
        kill $!
        trap - EXIT
        cmp serial.out ranks.out || fail "two ranks give other scores"
        streamed serial_again taskset -c "${CORES[0]}" yoke video
    done
    local ideal percent
    ideal=$(awk "BEGIN { printf \"%.3f\", $(median serial) / 1.5 }")
    percent=$(awk "BEGIN { printf \"%.1f\", 100 * $ideal / $(median ranks) }")
    row "1 long + 200 short, against ideal" "$(shown ranks) s" "$ideal s" "$percent%" \
        "$(ratio serial serial_again)" ">= 90%" "$(verdict "$percent >= 90")"
}

measure_memory() {
    local count kind
    [ -e tiny.mp4 ] || ff "${source[@]}" -frames:v 100 -s 64x48 "${X264[@]}" tiny.mp4
    [ -e tiny.y4m ] || ff -i tiny.mp4 tiny.y4m
    for count in 500 2000; do
        for kind in mkv mp4; do
            [ -e tiny-$count.$kind ] || ff -stream_loop $((count - 1)) -i tiny.mp4 -c copy tiny-$count.$kind
            timed $kind-$count yoke video tiny-$count.$kind tiny-$count.$kind
        done
        { echo reference,distorted && seq $((4 * count)) | sed 's/.*/tiny.y4m,tiny.y4m/'; } >many.csv
        timed many-$count yoke video --manifest many.csv
    done
    for kind in mkv mp4; do
        echo "Peak memory, $kind pairs of 50,000 and 200,000 frames: $(median $kind-500 2) and $(median $kind-2000 2) MB"
    done
    echo "Peak memory, 2,000 and 8,000 pairs: $(median many-500 2) and $(median many-2000 2) MB"
}

echo "$(sed -n 's/^model name\s*: //p;T;q' /proc/cpuinfo), 2 cores; $(ffmpeg -version | sed 's/ Copyright.*//;q'); clips from ${SOURCE##*/}"
row "" yoke peer "" control target ""
for part in ${PARTS:-short raw coded siti balance memory}; do
    "measure_$part"
done
