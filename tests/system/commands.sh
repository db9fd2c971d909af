#!/usr/bin/env bash
# `yoke cc`, `yoke explain`, `yoke run` and `yoke devices`, as a user types them.
# shellcheck source=tests/common.sh
. "$(dirname "$0")/../common.sh"
SCALE=$TESTS/system/scale.c
RESULT=199998

# lifted_loops_are COUNT COMMAND...
lifted_loops_are() {
    local count=$1
    shift
    YOKE_REPORT=report.json run_expecting 0 "$@"
    expect_json report.json "[.loops[] | select(.as_written == 0)] | length == $count"
}

write_library() {
    cat >twice.c <<'END'
void twice(int n, int *a)
{
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        a[i] = FACTOR * i;
}
END
    cat >main.c <<'END'
#include <stdio.h>
void twice(int n, int *a);
int main(void)
{
    int a[100], sum = 0;
    twice(100, a);
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < 100; i++)
        sum += a[i];
    return printf("%d\n", sum) < 0;
}
END
}

test_several_files_compile_and_link_in_steps() {
    write_library
    quietly yokecc $SANITIZE -c -DFACTOR=2 twice.c main.c
    ar rc libtwice.a twice.o
    quietly yokecc $SANITIZE main.o -L. -ltwice
    lifted_loops_are 2 ./a.out
    expect_text out 9900
}

test_sources_link_with_objects_of_plain_cc() {
    write_library
    plain_cc -c -DFACTOR=3 twice.c
    quietly yoke_cc main.c twice.o -o mixed
    lifted_loops_are 1 ./mixed
    expect_text out 14850
}

test_c_error_is_the_message_of_cc() {
    printf 'void f(int *a)\n{\n#pragma omp parallel for\nfor (int i = 0; i < 9; i++)\na[i] = b;\n}\n' >bad.c
    plain_cc -c bad.c 2>expected && fail "cc took it"
    run_expecting 1 yoke cc -c bad.c -lm
    diff expected err
    expect_in err "bad.c:5:"
    [ ! -e bad.o ] || fail "an object was left"
    run_expecting 1 yoke explain bad.c
    expect_in err "bad.c:5:"
    run_expecting 1 yoke run bad.c
    expect_in err "bad.c:5:"
}

test_strict_c89_builds_without_a_warning() {
    printf 'void f(int *a)\n{\nint i;\n#pragma omp parallel for\nfor (i = 0; i < 9; i++)\na[i] = i;\n}\n' >old.c
    run_expecting 0 yoke cc -std=c89 -pedantic -Wall -Wextra -Werror -fyoke-explain -c old.c
    expect_text err "old.c:4:1: remark: loop runs anywhere: vector lanes across 'i'"
}

test_source_saved_on_windows_under_an_odd_name_lifts() {
    local name='my "loop" $(x) é.c'
    { printf '\357\273\277' && sed 's/$/\r/' "$SCALE"; } >"$name"
    quietly yoke_cc "$name" -o program
    lifted_loops_are 1 ./program
    expect_text out $RESULT
    [ "$(jq -r '.loops[0] | "\(.file):\(.line)"' report.json)" = "$name:14" ] || fail "$(cat report.json)"
}

test_emit_writes_each_generated_source() {
    quietly yoke cc -c -fyoke-emit=made/here "$SCALE"
    expect_in made/here/scale.host.i yoke_launch
    expect_in made/here/scale.scalar.c "#line 16"
    expect_in made/here/scale.14.cu __global__
    expect_in made/here/scale.14.cl "FP_CONTRACT OFF"
    expect_in made/here/scale.14.ir "[lanes:"
    touch file
    run_expecting 1 yoke cc -c -fyoke-emit=file/below "$SCALE"
    expect_in err "cannot write"
}

test_explain_gives_each_level_and_reason() {
    cat >loops.c <<'END'
int lookup(int);
void f(int n, int *a, int *b, int s)
{
#pragma omp parallel for
    for (int i = 0; i < n; i++) a[i] = lookup(i);
#pragma omp parallel for
    for (int i = 1; i < n; i++) a[i] = a[i - 1];
#pragma omp parallel for
    for (int i = 0; i < n; i++) s += a[i];
#pragma omp for nowait schedule(dynamic)
    for (int i = 0; i < n; i++) a[i] = b[i];
#pragma omp parallel for
    for (int i = 0; i < n; i++) a[i] = b[i];
}
END
    run_expecting 0 yoke explain --json loops.c -O2
    expect_json out '.format == 1 and [.loops[] | "\(.file):\(.line) \(.level)"] ==
        ["loops.c:4 host", "loops.c:6 host", "loops.c:8 host", "loops.c:10 vector", "loops.c:12 anywhere"]'
    run_expecting 0 yoke explain loops.c
    expect_in out "loops.c:4:1: remark: loop stays on the host's threads: it calls 'lookup'"
    expect_in out "line 7 may use an element of 'a' that another iteration writes"
    expect_in out "every iteration may write 's', which the threads share"
}

test_function_named_like_an_exit_may_return() {
    printf 'void err(int);\nvoid f(int *a) {\n#pragma omp parallel for\nfor (int i = 0; i < 9; i++) if (a[i]) err(i);\n}\n' >own.c
    run_expecting 0 yoke explain own.c
    expect_in out "it calls 'err', whose body is not in this file"
}

test_loop_past_a_limit_stays_on_the_host() {
    {
        printf 'void f(int *a) {\n#pragma omp parallel for\nfor (int i = 0; i < 9; i++) a[i] = i'
        printf ' + i%.0s' {1..3000}
        printf ';\n}\n'
    } >long.c
    run_expecting 0 yoke cc -c -fyoke-explain long.c
    expect_in err "stays on the host's threads: it nests more than 400 deep"
}

# Each thread writes enough for its stores to bypass the cache, from every alignment.
test_stream_larger_than_the_cache_is_whole() {
    cat >stream.c <<'END'
#include <stdio.h>
enum { N = 9000000 };
static int a[N + 16];
int main(void)
{
    long wrong = 0;
    for (int start = 0; start < 16; start += 3) {
#pragma omp parallel for
        for (int i = start; i < N + start; i++) a[i] = i - start;
        for (int i = start; i < N + 16; i++) wrong += a[i] != (i < N + start ? i - start : 0);
    }
    return printf("%ld\n", wrong) < 0;
}
END
    quietly yoke_cc -O2 stream.c -o stream
    for isa in avx2 avx512; do
        lifted_loops_are 1 env YOKE_ISA=$isa ./stream
        expect_text out 0
    done
}

test_run_builds_a_source_and_says_who_worked() {
    run_expecting 0 yoke run --devices cpu "$SCALE" $SANITIZE
    expect_text out $RESULT
    grep -qxE 'yoke: 1 loop took [0-9.]+ s of [0-9.]+ s: rank 0 cpu 100%' err || fail "$(cat err)"
    [ "$(ls)" = $'err\nout' ] || fail "it left $(ls)"
}

test_run_names_another_language() {
    touch prog.cpp
    run_expecting 1 yoke run prog.cpp
    expect_in err "yoke lifts only C"
}

test_help_takes_a_command() {
    run_expecting 0 yoke help run
    expect_in out "usage: yoke run"
}

test_misuse_exits_2_and_names_the_cause() {
    local words
    while IFS='|' read -r words cause; do
        # shellcheck disable=SC2086
        run_expecting 2 yoke $words
        expect_in err "$cause"
    done <<'END'
|usage: yoke COMMAND
frobnicate|'frobnicate' is not a command
heat.c|did you mean 'yoke run heat.c'?
run|run needs a program or a C file
run -n 0 a.c|-n cannot be '0'
run -n|-n needs a value
run --fast a.c|run has no option '--fast'
run --hostfile absent a.c|cannot read the hostfile 'absent'
run a.c argument|put '--' before the program's arguments
run ./program argument|put '--' before the program's arguments
explain|explain needs a C file
devices now|devices does not take 'now'
cc -fyoke-fast a.c|'-fyoke-fast' is not a flag
END
}

test_bad_hostfile_is_named_with_its_line() {
    printf 'localhost\r\nThe big ones\r\n' >titled
    run_expecting 2 yoke run --hostfile titled "$SCALE"
    expect_in err "titled:2: 'The big ones' is not one host"
    echo "-oProxyCommand" >option
    run_expecting 2 yoke run --hostfile option "$SCALE"
    expect_in err "option:1:"
    echo "# none" >empty
    run_expecting 2 yoke run --hostfile empty "$SCALE"
    expect_in err "names no host"
}

test_every_command_has_help() {
    for command in "" cc explain run devices; do
        run_expecting 0 yoke $command --help
        expect_in out "usage: yoke $command"
    done
}

test_ranks_are_refused_for_a_program_of_plain_cc() {
    plain_cc "$SCALE" -o plain
    run_expecting 1 yoke run -n 2 ./plain
    expect_in err "was not built by yoke"
}

test_devices_lists_the_cpu_and_why_others_are_absent() {
    YOKE_PLUGINS=/nowhere run_expecting 0 yoke devices --json
    expect_json out '.format == 1 and (.devices | map({kind, used})) == [{kind: "cpu", used: true}]'
    expect_json out '[.absent[] | select(.reason | contains("/nowhere")) | .kind] == ["cuda", "opencl", "mpi"]'
}

run_tests "${1:-}"
