# A body of spheres, in ECGSIM's formats.
# shellcheck shell=bash

# ball RADIUS BANDS [X]: its poles are on the y axis, and are its first node and its last.
ball() {
    awk -v r="$1" -v bands="$2" -v x="${3:-0}" '
        function node(band, i) { return band == 0 ? 1 : band == bands ? nodes : 2 + (band - 1) * n + i % n }
        BEGIN {
            pi = atan2(0, -1); n = 2 * bands; print nodes = 2 + (bands - 1) * n
            for (b = 0; b <= bands; b++) for (i = 0; i < (b % bands ? n : 1); i++) {
                s = r * sin(pi * b / bands)
                printf "%d %.2f %.2f %.2f\n", node(b, i), x + s * cos(2 * pi * i / n),
                    -r * cos(pi * b / bands), s * sin(2 * pi * i / n)
            }
            print 2 * nodes - 4
            for (b = 0; b < bands; b++) for (i = 0; i < n; i++) {
                if (b) print ++t, node(b, i), node(b + 1, i), node(b, i + 1)
                if (b + 1 < bands) print ++t, node(b, i + 1), node(b + 1, i), node(b + 1, i + 1)
            }
        }'
}

# phantom FOLDER HEART-RADIUS BANDS: a wave crosses the heart from right to left at 1 m/s. The arms
# are at the poles of a torso of radius 150 mm.
phantom() {
    mkdir -p "$1"
    ball 150 "$3" >"$1/thorax.tri"
    ball "$2" "$3" >"$1/heart.tri"
    awk 'NR == 1 { print $1, 1; last = $1 + 1 } NR > 1 && NR <= last { print 50 + $3 }' \
        "$1/heart.tri" >"$1/depol.txt"
    printf '%s\t%s\n' V1 2 V2 4 V3 6 V4 10 V5 12 V6 16 RA 1 LA "$(head -n 1 "$1/thorax.tri")" LL 20 \
        >"$1/electrodes.tsv"
}
