# What the tests of `yoke video` share.
# shellcheck shell=bash disable=SC2034
# shellcheck source=tests/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../common.sh"
DATA=$TESTS/../../shared/data/video
command -v ffmpeg >/dev/null || skip "there is no ffmpeg"

ff() { ffmpeg -nostdin -v error -y "$@"; }

# made SIZE FRAMES: ffmpeg's input flags for a moving test picture.
made() { echo "-f lavfi -i testsrc2=size=$1:rate=25,trim=end_frame=$2"; }

# video ARGS: it succeeds, and leaves its rows in `out`.
video() { run_expecting 0 yoke video --json "$@"; }

# near FIELD VALUE TOLERANCE: a test in jq's language.
near() { echo "(.$1 - $2 | fabs) <= $3"; }

# row NAME TEST: it holds of the row in `out` whose distorted clip has that name.
row() {
    jq -c --arg name "$1" 'select(.distorted == $name)' out >row.json
    [ -s row.json ] || fail "there is no row for $1"
    expect_json row.json "def says(\$words): any(.notes[], .warnings[]; contains(\$words)); $2"
}

# manifest REFERENCE DISTORTED...
manifest() {
    local name
    [ -e pairs.csv ] || echo reference,distorted >pairs.csv
    for name in "${@:2}"; do
        printf '"%s","%s"\n' "$1" "${name//\"/\"\"}" >>pairs.csv
    done
}

# by_ffmpeg REFERENCE DISTORTED: a test that a row has ffmpeg's PSNR and SSIM, with frames
# paired by number.
by_ffmpeg() {
    local by_number=settb=1,setpts=N
    ffmpeg -nostdin -hide_banner -cpuflags 0 -i "$2" -i "$1" -lavfi \
        "[0]${by_number}[d];[1]$by_number,split[r][s];[d][r]psnr[e];[e][s]ssim" -f null - 2>&1 |
        sed -nE 's/.*PSNR y:([0-9.]+) .*average:([0-9.]+).*/(.psnr_y - \1 | fabs) < 2e-6 and (.psnr_avg - \2 | fabs) < 2e-6 and/p
                 s/.*SSIM Y:([0-9.]+) .*All:([0-9.]+).*/(.ssim_y - \1 | fabs) < 2e-6 and (.ssim_all - \2 | fabs) < 2e-6 and/p' >oracle
    [ "$(wc -l <oracle)" = 2 ] || fail "ffmpeg gave no scores for $2"
    echo "$(cat oracle) true"
}
