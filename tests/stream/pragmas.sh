#!/usr/bin/env bash
# The pragmas, against plain cc. `pragmas.sh PREFIX` runs the functions whose names start so.
# shellcheck source=tests/stream/support.sh
. "$(dirname "$0")/support.sh"

# both SOURCE [FLAGS]: leaves `plain` and `program`.
both() {
    plain_cc -O1 "$@" -o plain
    quietly yoke_cc -O1 -Wall -Wextra -fyoke-isa=scalar "$@" -o program
}

forms_give_the_same_output() {
    both "$TESTS/stream/forms.c"
    ./plain >expected
    gives expected env YOKE_JOURNAL=journal ./program
    gives expected env YOKE_JOURNAL=journal YOKE_REPORT=report.json ./program
    expect_json report.json '.streams[0].stages[1] | .from_journal == 40 and .items == 0'
    gives expected env YOKE_REPORT=report.json ./program
    expect_json report.json '.streams | length == 9'
    expect_json report.json '[.loops[] | .launches - .as_written] == [6, 6]'
    ! has_ranks || gives expected forced yoke run -n 3 ./program
}

rules_are_enforced_by_name() {
    cp "$TESTS/stream/wrong.c" .
    run_expecting 1 yoke_cc -c wrong.c
    [ ! -e wrong.o ] || fail "an object was left"
    local line message count=0
    while read -r line message; do
        grep "^wrong.c:$line:1: error: " err >got || fail "line $line has no error: $(cat err)"
        expect_in got "$message"
        count=$((count + 1))
    done < <(awk -F '/\\* error: | \\*/' '/\/\* error:/ { print NR + 1, $2 }' wrong.c)
    [ "$(wc -l <err)" = "$count" ] || fail "there are not $count errors, but: $(cat err)"
}

# refused STAGE-CLAUSES MESSAGE
refused() {
    printf 'void f(int m) {\n#pragma yoke stream\nfor (int n = 0; n < m; n++)\n#pragma yoke stage %s\n;}' "$1" >bad.c
    run_expecting 1 yoke_cc -c bad.c
    expect_in err "bad.c:4:1: error: $2"
}

rules_cover_the_clauses() {
    refused "replicat in(n)" "a stage has no clause 'replicat'"
    refused "replicate cost(nn)" "use of undeclared identifier 'nn'"
    printf 'void f(int n) {\n#pragma yoke stage\nn++;}' >bad.c
    run_expecting 1 yoke_cc -c bad.c
    expect_in err "bad.c:2:1: error: a stage must be a statement directly in the body"
}

# example NAME INPUT [ARGS]
example() {
    both "$TESTS/../examples/stream/$1.c" -lz
    ./plain "${@:3}" <"$2" >expected
    gives expected ./program "${@:3}" <"$2"
    has_ranks || return 0
    gives expected yoke run -n 2 ./program -- "${@:3}" <"$2"
    gives expected forced yoke run -n 5 --report report.json ./program -- "${@:3}" <"$2"
    expect_json report.json '.streams[0].stages[1].shares | length == 5'
}

examples_compress() {
    cat "$TESTS"/../src/*/*.c "$TESTS"/../src/*/*/*.c >text
    example compress text 1
    gzip -dc expected | cmp - text
}

examples_nearest() {
    cat "$TESTS"/../docs/*.md >text
    example nearest text "the prgram" 1
    expect_in expected "the program"
}

examples_zoom() { example zoom /dev/null 6; }

run_group "$1"
