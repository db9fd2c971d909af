#!/usr/bin/env bash
# Each output format holds the same numbers, read here by its specification alone.
# shellcheck source=tests/ecg/common.sh
. "$(dirname "$0")/common.sh"

# Standard input has rows of the sample, the lead from 0, and mV: one for each number of leads.csv.
matches_csv() {
    awk -v tolerance="$1" -v leads="${2:-12}" '
        NR == FNR { if (NR > 1) for (i = split($0, cells, ","); i > 1; i--) mv[NR - 2, i - 2] = cells[i]; rows = NR - 1; next }
        { seen++; large += $3 ^ 2 > 0.002; if (($3 - mv[$1, $2]) ^ 2 > tolerance ^ 2) wrong = $0 }
        END { if (wrong || !large || seen != leads * rows) { print seen, large, wrong; exit 1 } }' leads.csv - ||
        fail "it differs from the CSV"
}

# field FILE OFFSET BYTES
field() { dd if="$1" bs=1 skip="$2" count="$3" status=none | xargs; }

test_csv_has_the_twelve_leads() {
    small_body
    ecg "${SMALL[@]}" --out leads.csv
    [ "$(head -n 1 leads.csv)" = time_ms,I,II,III,aVR,aVL,aVF,V1,V2,V3,V4,V5,V6 ] || fail "its header"
    awk -F, 'NR > 1 { print $1, 2, $3 - $2; print $1, 3, -($2 + $3) / 2
                      print $1, 4, ($2 - $4) / 2; print $1, 5, ($3 + $4) / 2 }' leads.csv | matches_csv 1e-5 4
}

test_wfdb() {
    small_body
    ecg "${SMALL[@]}" --out leads.csv --out beat.hea
    [ "$(head -n 1 beat.hea)" = "beat 12 1000 400" ] || fail "its record line is wrong"
    od -An -v -td2 -w24 --endian=little beat.dat >samples
    awk '{ for (i = 1; i <= 12; i++) print NR - 1, i - 1, $i / 1000 }' samples | matches_csv 0.00051
    expect_in beat.hea "beat.dat 16 1000(0)/mV 16 0 0 $(awk '{ sum += $12 } END { print sum }' samples) 0 V6"
    refuses 2 "no name for a WFDB record" --out "a b.hea"
}

# 400 samples make two data records of 0.2 s. The thirteenth signal is EDF+'s annotations.
test_edf() {
    small_body
    ecg "${SMALL[@]}" --out leads.csv --out beat.EDF
    local at=(184 8 192 5 236 8 244 8 252 4 272 16 1504 8 1608 8 1712 8 1816 8 1920 8 3064 8) i fields=
    for ((i = 0; i < ${#at[@]}; i += 2)); do fields+="$(field beat.EDF "${at[@]:i:2}")|"; done
    [[ $fields =~ ^3584\|EDF\+C\|2\|0\.20*\|13\|ECG\ II\|mV\|-32\|32\|-32000\|32000\|200\|$ ]] || fail "its header has $fields"
    od -An -v -td2 -j3584 -w$((2 * (12 * 200 + $(field beat.EDF $((3064 + 12 * 8)) 8)))) --endian=little beat.EDF |
        awk '{ for (i = 0; i < 2400; i++) print (NR - 1) * 200 + i % 200, int(i / 200), $(i + 1) / 1000 }' |
        matches_csv 0.00051
}

# A millimetre is 4 pixels, and the first row's baseline is at 160.
test_svg_is_at_25_mm_a_second_and_10_mm_a_millivolt() {
    small_body
    echo 'format = 1' >'<b>&.ini'
    ecg "${SMALL[@]}" --case '<b>&.ini' --out leads.csv --out paper.svg
    grep -m 1 '<polyline' paper.svg | grep -oE '[0-9.]+,[0-9.-]+' |
        awk -F, '{ printf "%.0f 0 %f\n", ($1 / 4 - 15) * 40, (160 - $2) / 40 }' | matches_csv 0.0002 1
    expect_in paper.svg '&#60;b&#62;&#38;.ini'
}

# Maps come from dipoles and leads do not, so this also bounds what the idle cells would have added.
test_maps_agree_with_the_leads() {
    small_body
    ecg "${SMALL[@]}" --out leads.csv --out torso.txt --json
    [ "$(head -n 1 torso.txt)" = "26 400" ] || fail "the matrix has another size"
    awk 'NR == 2 { split($0, right) }
         NR == 3 { for (i = 1; i <= NF; i++) print i - 1, 6, $i }
         NR == 27 { for (i = 1; i <= NF; i++) print i - 1, 0, $i - right[i] }' torso.txt | matches_csv 0.0002 2
    expect_json out '.maps.most_dipoles <= .cells and .maps.all_dipoles < 0.8 * 400 * .cells'
}

# array FILE NAME: the torso's 26 values.
array() {
    local heading="$2 1 52 float"
    od -An -v -tf4 -w4 --endian=big -N104 -j$(($(grep -abo "$heading" "$1" | cut -d: -f1) + ${#heading} + 1)) "$1"
}

test_vtk_in_one_file_or_a_series() {
    small_body
    ecg "${SMALL[@]}" --map-every 50 --out torso.txt --out all.vtk --out 'map-###.vtk'
    [ "$(echo map-*)" = "$(echo map-{000..350..50}.vtk)" ] || fail "it wrote $(echo map-*)"
    [ "$(grep -aE '^(POINTS|CELLS|POINT_DATA|FIELD) ' all.vtk | xargs)" = \
        "POINTS 52 float CELLS 96 384 POINT_DATA 52 FIELD maps 10" ] || fail "its sizes are wrong"
    paste <(array all.vtk potential_00050_ms) <(array map-050.vtk potential) <(tail -n +2 torso.txt | cut -d' ' -f2) |
        awk '$1 != $2 || ($1 - $3) ^ 2 > 1e-12 { exit 1 } { sum += $1 ^ 2 } END { exit NR != 26 || sum < 0.001 }' ||
        fail "the maps differ"
}

test_mistakes_are_refused_before_the_run() {
    refuses 2 "end it in .csv, .edf" --out leads.xls
    refuses 2 "use normal, lbbb, rbbb, wpw, infarct or av-block" --case lbb
    refuses 1 "cannot read 'mine.ini': No such file" --case mine.ini
    refuses 2 "from 0.5 to 4" --spacing 0
    refuses 1 "cannot write 'none/leads.csv'" --out kept.csv --out none/leads.csv
    [ ! -e kept.csv ] || fail "it ran"
    ecg --case WPW --duration 700 --print-case
    expect_in out "duration      = 700 "
}

test_a_full_disk_is_named() {
    small_body
    for extension in csv edf dat svg vtk txt; do
        ln -s /dev/full full.$extension
        refuses 1 "cannot write 'full.$extension': No space" "${SMALL[@]}" --out full.$extension
    done
}

run_tests "$@"
