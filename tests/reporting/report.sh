#!/usr/bin/env bash
# report.sh [TEST]: `yoke report`. first.json is a real run's, from before reports had a timeline.
# full.json is made up, with round numbers from which full.txt was worked out.
# shellcheck source=tests/common.sh
. "$(dirname "$0")/../common.sh"
FULL=$TESTS/reporting/full.json

test_tables_give_each_figure() {
    run_expecting 0 yoke report "$FULL"
    diff "$TESTS/reporting/full.txt" out
}

test_first_reports_still_open() {
    run_expecting 0 yoke report "$TESTS/reporting/first.json" -o page.html
    expect_in out "gradients.c:40: 33.4 ms in 122 launches"
    expect_in out "rank 1 cpu     228,651  52.1%  246 µs  33.2 ms      -"
    expect_in page.html "recorded no timeline"
}

test_a_run_of_today_opens() {
    run_expecting 0 yoke run --report run.json "$TESTS/system/scale.c" -fyoke-isa=scalar $SANITIZE
    run_expecting 0 yoke report - -o page.html <run.json
    grep -qE 'scale.c:14: .* in 3 launches' out || fail "$(cat out)"
    expect_in out "300,000  100.0%"
    [ "$(grep -c '^<rect' page.html)" = "$(jq '.timeline.spans | length' run.json)" ]
}

# The picture is 100,000 wide for the 2 s, and a lane is 1 high.
test_page_places_each_span_and_needs_nothing_else() {
    run_expecting 0 yoke report "$FULL" --output=page.html
    expect_in page.html '<rect class="c1" x="5000.0000" y="0.15" width="12500.0000"'
    expect_in page.html '<rect class="c0" x="25000.0000" y="2.15" width="75000.0000"'
    expect_in page.html "a box may stand for several launches"
    ! grep -E 'src=|href=|url\(|@import|https?:' page.html || fail "it refers to another file"
}

test_names_stay_text() {
    jq '(.. | strings) |= "</title><script>\"&\u001b[2J\u009b"' "$FULL" >"<b>.json"
    run_expecting 0 yoke report "<b>.json" -o page.html
    [ "$(grep -o '<script\|</title>\|<b>' page.html | xargs)" = "</title> <script" ] || fail "markup got in"
    expect_in page.html "&#60;/title&#62;&#60;script&#62;&#34;&#38;"
    expect_in out '</title><script>"&?[2J?:41'
    ! grep $'\033' out page.html || fail "a control code got in"
}

test_a_file_saved_on_windows_reads_the_same() {
    sed 's/$/\r/' "$FULL" | iconv -t UTF-16 >wide.json
    run_expecting 0 yoke report wide.json
    diff "$TESTS/reporting/full.txt" out
}

test_the_common_folder_is_given_once() {
    jq '.loops[].file = "/home/ann/src/a.c" | .pulls[].file = "/home/ann/support.c"' "$FULL" >deep.json
    run_expecting 0 yoke report deep.json
    expect_in out "  The files are in /home/ann/"
    grep -q '^src/a.c:41: ' out && grep -q '^  support.c:60 ' out || fail "$(cat out)"
}

test_many_unused_devices_take_one_line() {
    jq '.devices = [range(1024) | {id: ., rank: ., kind: "cpu", name: ""}] | .gpus_sought = false |
        .loops[0].unused = [range(1; 1024) | {device: ., reason: "far"}]' "$FULL" >many.json
    run_expecting 0 yoke report many.json
    expect_in out "Unused: rank 1 cpu, rank 2 cpu, rank 3 cpu, rank 4 cpu and 1019 more: far."
    expect_in out "none was looked for"
}

test_a_bad_report_is_named_and_the_page_is_kept() {
    local change message
    echo old >page.html
    while IFS='|' read -r change message; do
        jq "$change" "$FULL" >bad.json
        run_expecting 1 yoke report bad.json -o page.html
        expect_in err "yoke: cannot read 'bad.json': $message"
    done <<'END'
.format = 2|it has format 2, but this yoke reads format 1
del(.wall_s)|it is not a run's report, or not a whole one: it has no "wall_s"
.loops[1].shares[1].device = 4|"loops[1].shares[1].device" is not the id of a device
.loops[0].seconds = "1"|"loops[0].seconds" is not a number
.devices[1].id = 0|"devices[1].id" is not unique
.timeline.spans[2].loop = 2|"timeline.spans[2].loop" is not the index of a loop
END
    head -c 300 "$FULL" >cut.json
    run_expecting 1 yoke report cut.json -o page.html
    expect_in err "the JSON breaks at line 4"
    expect_text page.html old
}

test_misuse_loses_nothing() {
    cp "$FULL" run.json
    run_expecting 1 yoke report run.json -o ./run.json
    cmp "$FULL" run.json
    run_expecting 1 yoke report run.json -o /dev/full
    expect_in err "No space left on device"
    run_expecting 2 yoke report
    run_expecting 2 yoke report run.json -o
    run_expecting 2 yoke report run.json other.json
    run_expecting 0 yoke report --help
    expect_in out "usage: yoke report"
}

run_tests "${1:-}"
