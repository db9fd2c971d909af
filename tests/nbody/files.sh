#!/usr/bin/env bash
# The command line of `yoke nbody`, and the files that it writes.
# shellcheck source=tests/nbody/common.sh
. "$(dirname "$0")/common.sh"

test_text_keeps_every_bit_and_tipsy_single_precision() {
    nbody --plummer 50 --until 0.01 --out a.txt --out a.CSV --out a.tipsy
    nbody a.CSV --until 0 --out b.txt
    cmp a.txt b.txt
    nbody - --until 0 --out c.txt < <(cat a.CSV)
    cmp a.txt c.txt
    nbody a.tipsy --until 0 --out d.txt --out d.std
    expect_true "$(gap a.txt d.txt) < 1e-6"
    cmp a.tipsy d.std
}

test_tipsy_is_written_in_its_standard_form() {
    echo "0 1 2 0 0 0 0 -1" >one.txt
    nbody one.txt --dt 0.5 --until 0.5 --softening 0.25 --out one.tipsy
    od -An -v -tx1 one.tipsy | tr -d ' \n' | fold -w8 | xargs >words
    expect_text words "3fe00000 00000000 00000001 00000003 00000000 00000001 00000000 00000000 \
3f800000 40000000 00000000 bf000000 00000000 00000000 bf800000 3e800000 00000000"
    echo "0 1e40 0 0 0 0 0 0" >heavy.txt
    refused 1 "too large for Tipsy" heavy.txt --out heavy.tipsy
}

test_names_stay_text() {
    printf '%s\n' name,m,x,y,z,vx,vy,vz '=1+1,0,1,0,0,0,0,0' '"<b>, ""c""",1,2,0,0,0,0,0' -1,0,3,0,0,0,0,0 >in.csv
    nbody in.csv --until 0 --out end.csv --out end.txt --out plot.svg
    expect_text end.csv "id,m,x,y,z,vx,vy,vz
\"'=1+1\",0,1,0,0,0,0,0
\"<b>, \"\"c\"\"\",1,2,0,0,0,0,0
-1,0,3,0,0,0,0,0"
    expect_text <(cut -d' ' -f1,3 end.txt | xargs) "0 1 1 2 -1 3"
    expect_in plot.svg '&#60;b&#62;'
}

test_snapshots_are_the_runs_that_end_there() {
    write_binary
    nbody binary.txt --method hermite --until 0.25 --snapshots snap.txt --every 0.1
    expect_text <(echo snap*) "snap-000000.txt snap-000002.txt snap-000004.txt"
    cmp binary.txt snap-000000.txt
    nbody binary.txt --method hermite --until 0.1 --dt 0.05 --out end.txt
    cmp end.txt snap-000002.txt
}

# Each orbit is an ellipse of eccentricity 1/2, so its height is sqrt(3) / 2 of its width.
test_the_plot_draws_orbits_to_scale() {
    write_binary
    nbody binary.txt --until $PERIOD --dt 0.0002 --out plot.svg
    grep -m1 '<path.*#1f77b4' plot.svg | grep -o 'L[0-9.]* [0-9.]*' | tr -d L |
        awk 'NR == 1 { l = r = $1; t = b = $2 } $1 < l { l = $1 } $1 > r { r = $1 } $2 < t { t = $2 } $2 > b { b = $2 }
             END { exit !(NR > 2000 && NR <= 4096 && ((b - t) / (r - l) - 0.866)^2 < 1e-5) }' ||
        fail "the orbit has another shape"
    expect_in plot.svg "Energy"
    ! grep -qE 'nan|inf' plot.svg || fail "the plot has no number somewhere"
}

test_bad_input_names_its_line_and_costs_no_file() {
    echo precious >end.txt
    printf '%s\n' "0 1 0 0 0 0 0 0" "" "1 1 1 0 0 0 0 0" "2 0 -0 0 0 1 0 0" >in.txt
    refused 1 "'in.txt': line 4: this body is at the same position as that of line 1" in.txt --out end.txt
    echo "3 1 2 nan 0 0 0 0" >>in.txt
    refused 1 "line 5: y is NaN" in.txt --out end.txt
    refused 1 "No such file" absent.txt --out end.txt
    refused 1 "Is a directory" . --out end.txt
    expect_text end.txt precious
    expect_text <(echo end*) end.txt
}

test_a_file_that_cannot_be_written_stops_the_run_at_once() {
    refused 1 "cannot write 'no/end.txt'" --plummer 100 --until 1e9 --out no/end.txt
    refused 1 "cannot write 'no/run'" --plummer 100 --until 1e9 --checkpoint no/run
    ln -s /dev/full full.txt
    refused 1 "No space left" --plummer 5 --until 0 --out full.txt --out other.txt
    [ -s other.txt ] || fail "one failure cost another file"
}

test_misuse() {
    refused 2 "needs one input"
    refused 2 "needs one input" a.txt --plummer 5
    refused 2 "use direct, tree or hermite" --plummer 5 --method euler
    refused 2 "--dt cannot be '0'" --plummer 5 --dt 0
    refused 2 "--until cannot be 'nan'" --plummer 5 --until nan
    refused 2 "--plummer cannot be '2.5'" --plummer 2.5
    refused 2 "--theta needs a value" --plummer 5 --theta
    refused 2 "does not take '--colour'" --plummer 5 --colour
    refused 2 "end it in .txt" --plummer 5 --out end.png
    refused 2 "go together" --plummer 5 --snapshots s.txt
    refused 2 "not a whole number of steps" --plummer 5 --snapshots s.txt --every 0.15 --dt 0.1
    refused 2 "beyond the limit" --plummer 5 --until 1e20
    refused 2 "-n cannot be '0'" --plummer 5 -n 0
    run_expecting 0 yoke nbody -n 2 --help
    expect_in out "usage: yoke nbody"
    run_expecting 0 yoke nbody --method=HERMITE --plummer=1e1
    expect_in out "bodies  10"
}

run_tests "$@"
