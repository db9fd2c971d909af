#!/usr/bin/env bash
# yokecc in cc's place: under build systems, debuggers, caches, other linkers and other hosts.
# shellcheck source=tests/common.sh
. "$(dirname "$0")/../common.sh"
# One vector kernel keeps the many builds short.
ONE=-fyoke-isa=sse2

# A test that lacks a tool passes over the rest of itself.
needs() {
    local tool
    for tool; do
        command -v "$tool" >/dev/null || { echo "skipped: no $tool" && exit 0; }
    done
}

# lifts COUNT COMMAND...: it prints what `expected` holds, having run that many loops as kernels.
lifts() {
    rm -f report.json
    YOKE_REPORT=report.json run_expecting 0 "${@:2}"
    diff "$WORK/expected" out
    expect_json report.json "[.loops[] | select(.launches > 0 and .as_written == 0)] | length == $1"
}

cat >fill.c <<'END'
void fill(int n, int *a)
{
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        a[i] = 3 * i;
    a[0] = 7;
}
END
cat >sum.c <<'END'
int sum(int n, const int *a)
{
    int s = 0;
#pragma omp parallel for reduction(+ : s)
    for (int i = 0; i < n; i++)
        s += a[i];
    return s;
}
END
cat >main.c <<'END'
#include <stdio.h>
#ifdef __cplusplus
extern "C" {
#endif
void fill(int n, int *a);
int sum(int n, const int *a);
#ifdef __cplusplus
}
#endif
int main(void)
{
    int a[100];
    fill(100, a);
    return printf("%d\n", sum(100, a)) < 0;
}
END
cat >load.c <<'END'
#include <dlfcn.h>
#include <stdio.h>
int main(void)
{
    int a[100], total = 0;
    for (int round = 0; round < 2; round++) {
        void *one = dlopen("./libfill.so", RTLD_NOW), *two = dlopen("./libsum.so", RTLD_NOW);
#pragma omp parallel for
        for (int i = 0; i < 100; i++)
            a[i] = -1;
        ((void (*)(int, int *))dlsym(one, "fill"))(100, a);
        total = ((int (*)(int, int *))dlsym(two, "sum"))(100, a);
        dlclose(one);
        dlclose(two);
    }
    return printf("%d\n", total) < 0;
}
END
plain_cc main.c fill.c sum.c -o plain
./plain >expected
yokecc $ONE -fPIC -c main.c fill.c sum.c

test_response_files_nest_and_may_exceed_the_kernels_limit() {
    cp ../fill.c 'a b.c'
    echo "-c 'a b.c' @inner" >outer
    echo "$ONE -o a\\ b.o" >inner
    quietly yokecc @outer
    $YOKE_CC -c -x c /dev/null -o empty.o
    { echo "'a b.o' ../main.o ../sum.o" && printf "%.0s$(printf './%.0s' {1..500})empty.o\n" {1..150}; } >inputs
    (ulimit -s 512 && quietly yokecc @inputs) # which allows 128 KiB of arguments
    lifts 2 ./a.out
}

test_dependency_files_are_those_of_cc() {
    local flags
    mkdir cc yoke
    for flags in "-c -MD" "-c -MMD -MP -MF x.d -MT t" "-c -Wp,-MD,y.d" "-shared -fPIC -MMD -o z.so"; do
        # shellcheck disable=SC2086
        (cd cc && plain_cc $flags ../../fill.c && cd ../yoke && yokecc $ONE $flags ../../fill.c)
    done
    diff -r -x '*.o' -x '*.so' cc yoke
    diff <(ls -A cc) <(ls -A yoke)
}

test_preprocessed_text_lifts_and_assembly_links() {
    quietly yokecc -E -C -P ../fill.c -o fill.i
    quietly yokecc -S ../sum.c
    plain_cc -S ../sum.c -o - | diff - sum.s
    quietly yokecc $ONE ../main.o fill.i sum.s
    lifts 1 ./a.out
}

test_probes_and_odd_outputs_behave_as_in_cc() {
    quietly yokecc $ONE -c ../fill.c -o /dev/null
    quietly yokecc ../main.o ../fill.o ../sum.o -o /dev/null
    [ -c /dev/null ] || fail "/dev/null was replaced"
    echo 'int f(void);' >f.h
    quietly yokecc f.h -o f.h.gch
    quietly yokecc -x c - -x none ../main.o ../sum.o <../fill.c
    lifts 1 ./a.out
    quietly yokecc -x c <(cat ../fill.c) -x none ../main.o ../sum.o
    lifts 1 ./a.out
    diff <($YOKE_CC -dumpversion) <(yokecc -dumpversion)
}

test_program_for_another_machine_links_without_the_runtime() {
    needs aarch64-linux-gnu-gcc qemu-aarch64
    YOKE_CC=aarch64-linux-gnu-gcc run_expecting 0 yokecc -fyoke-explain ../{main,fill,sum}.c
    expect_in err "no -L names a folder with a libyoke.a"
    qemu-aarch64 -L /usr/aarch64-linux-gnu ./a.out | diff ../expected -
}

test_debugger_finds_lines_in_host_code_and_kernels() {
    needs gdb
    quietly yokecc $ONE -g ../main.c ../fill.c ../sum.o
    gdb -nx -batch -ex 'rbreak ^yoke_.*_0_' -ex run -ex delete -ex 'advance fill.c:5' -ex frame \
        -ex 'break fill.c:6' -ex continue -ex 'print n' ./a.out >out 2>&1
    grep -qE '^#0 .*yoke_.* at .*fill.c:5$' out || fail "$(cat out)"
    grep -qE '^Breakpoint .* fill .* at .*fill.c:6$' out || fail "$(cat out)"
    expect_in out '$1 = 100'
}

test_objects_are_the_same_from_any_folder() {
    local folder
    for folder in "$PWD/one" "$PWD/other"; do
        mkdir "$folder"
        cp ../fill.c "$folder"
        (cd "$folder" && yokecc $ONE -g -ffile-prefix-map="$folder"=. -c "$folder/fill.c")
    done
    cmp one/fill.o other/fill.o
    expect_in one/fill.o fill.sse2.c
}

test_address_sanitizer_names_the_line_in_a_kernel() {
    printf '#include <stdlib.h>\nvoid fill(int, int *);\nint main(void) { fill(99, malloc(40)); }\n' >over.c
    quietly yokecc $ONE -g -fsanitize=address,undefined over.c ../fill.c
    OMP_NUM_THREADS=1 run_expecting 1 ./a.out
    grep -qE 'in yoke_.* .*fill.c:5' err || fail "$(cat err)"
}

test_thread_sanitizer_sees_the_loops_as_written() {
    run_expecting 0 yoke explain -fsanitize=undefined,thread ../fill.c
    expect_in out "lifts nothing under '-fsanitize=thread'"
}

test_each_linker_takes_the_runtime() {
    local linker
    for linker in bfd gold lld; do
        needs ld.$linker
        quietly yokecc -fuse-ld=$linker -Wl,--gc-sections ../main.o ../fill.o ../sum.o
        lifts 2 ./a.out
    done
}

test_static_and_link_time_optimised_programs_lift() {
    quietly yokecc $ONE -O2 -flto ../main.c ../fill.c ../sum.o
    lifts 2 ./a.out
    run_expecting 0 yokecc -static ../main.o ../fill.o ../sum.o
    YOKE_SUMMARY=1 run_expecting 0 ./a.out
    diff ../expected out
    expect_in err "2 loops"
}

test_shared_libraries_lift_in_any_program() {
    quietly yokecc -shared -Wl,--no-undefined ../fill.o -o libfill.so
    quietly yokecc -shared ../sum.o -o libsum.so
    export LD_LIBRARY_PATH=.
    $YOKE_CC ../main.c -L. -lfill -lsum -o linked
    lifts 2 ./linked
    $YOKE_CC -Wno-unknown-pragmas ../load.c -ldl -o loading
    lifts 1 ./loading # each library has its own runtime, and the last report stands
    quietly yokecc $ONE ../load.c -o loading
    lifts 3 ./loading

    # The program does not come to need the runtime in a library.
    quietly yokecc ../main.o ../sum.o -L. -lfill -o linked
    lifts 2 ./linked
    plain_cc -shared -fPIC ../fill.c -o libfill.so
    lifts 1 ./linked
}

test_library_with_nothing_lifted_unloads() {
    echo 'static int calls; int count(void) { return ++calls; }' >count.c
    cat >reload.c <<'END'
#include <dlfcn.h>
static int once(void)
{
    void *library = dlopen("./count.so", RTLD_NOW);
    int calls = ((int (*)(void))dlsym(library, "count"))();
    return calls + dlclose(library);
}
int main(void) { return once() != once(); }
END
    quietly yokecc -shared -fPIC count.c -o count.so
    plain_cc reload.c -ldl
    quietly ./a.out
}

test_showme_lets_another_compiler_link() {
    run_expecting 0 yokecc --showme -c 'a b.c'
    expect_text out "$YOKE_CC -fopenmp -ffp-contract=off -c 'a b.c'"
    run_expecting 0 yokecc --showme:compile
    expect_text out "-fopenmp -ffp-contract=off"
    run_expecting 2 yokecc --showme:all
    expect_in err "--showme:link"
    needs g++
    # shellcheck disable=SC2046
    quietly g++ -x c++ ../main.c -x none ../fill.o ../sum.o $(yokecc --showme:link)
    lifts 2 ./a.out
    YOKE_DEVICES=cpu,cpus run_expecting 2 ./a.out # the start-up code is there
    expect_in a.out "$BUILD/lib/yoke"
}

test_ccache_keeps_lifted_objects_until_yoke_changes() {
    needs ccache
    export CCACHE_DIR=$PWD/cache
    ccache yokecc $ONE -c ../fill.c
    rm fill.o
    ccache yokecc $ONE -c ../fill.c
    ccache --print-stats >stats
    expect_in stats $'direct_cache_hit\t1'
    quietly yokecc ../main.o fill.o ../sum.o
    lifts 2 ./a.out
    expect_in "$BUILD/bin/yokecc" "$(sha256sum <"$BUILD/libexec/yoke/yoke-compiler" | cut -c-64)"
    run_expecting 0 yokecc --showme:version
    expect_in out "$(sha256sum <"$BUILD/include/yoke/kernel.h" | cut -c-64)"
    expect_in out "$($YOKE_CC --version | head -1)"
}

test_host_compiler_that_is_yoke_stands_aside() {
    mkdir bin wrapped
    ln -s "$BUILD/bin/yokecc" bin/cc
    printf '#!/bin/sh\nexec %q "$@"\n' "$BUILD/bin/yokecc" >wrapped/cc
    chmod +x wrapped/cc
    YOKE_CC=yokecc quietly yokecc $ONE -c ../fill.c
    YOKE_CC='' PATH=$PWD/bin:$PWD/wrapped:$PATH quietly cc $ONE ../main.o fill.o ../sum.c
    lifts 2 ./a.out
    run_expecting 1 env YOKE_CC= PATH="$PWD/bin" cc -c ../fill.c
    expect_in err "the host compiler is yoke itself"
}

test_clang_takes_link_flags_under_werror() {
    needs clang-19
    YOKE_CC=clang-19 quietly yokecc $ONE -Werror -g -fuse-ld=bfd -Wa,--noexecstack ../{main,fill,sum}.c
    lifts 2 ./a.out
}

test_terminated_build_leaves_nothing() {
    mkdir scratch
    # This compiler ends yoke, its parent, on reaching the first generated file.
    printf '#!/bin/sh\ncase "$*" in *.host.i*) kill $PPID ;; esac\nexec %s "$@"\n' "$YOKE_CC" >ending
    chmod +x ending
    TMPDIR=$PWD/scratch YOKE_CC=./ending run_expecting 143 yokecc $ONE -c ../fill.c 2>/dev/null
    [[ ! -e fill.o && -z $(find scratch -name 'yoke-*') ]] || fail "it left $(ls -R)"
}

test_crash_while_lifting_leaves_the_object_of_cc() {
    printf '#!/bin/sh\ncase "$*" in *-dM*) kill -KILL $PPID && exit ;; esac\nexec %s "$@"\n' "$YOKE_CC" >killing
    chmod +x killing
    YOKE_CC=./killing run_expecting 0 yokecc -c ../fill.c
    expect_in err "loops stay as written"
    plain_cc -c ../fill.c -o plain.o
    cmp plain.o fill.o
}

test_libclang_is_loaded_only_to_parse() {
    LD_DEBUG=files run_expecting 0 yokecc $ONE -c ../fill.c
    expect_in err libclang
    LD_DEBUG=files run_expecting 0 yokecc ../main.o fill.o ../sum.o
    ! grep -m1 libclang err || fail "a link loaded libclang"
}

test_one_core_compiles_one_generated_file_at_a_time() {
    needs taskset
    cat >counting <<END
#!/bin/sh
case "\$*" in *-fno-lto*) mkdir busy || touch overlapped; trap 'rmdir busy' EXIT; echo >>started ;; esac
$YOKE_CC "\$@"
END
    chmod +x counting
    YOKE_CC=./counting quietly taskset -c "$(taskset -cp $$ | grep -o '[0-9]*$')" yokecc -fyoke-isa=sse2,neon -c ../fill.c
    [[ ! -e overlapped && $(wc -l <started) == 3 ]] || fail "$(ls) $(wc -l <started)"
}

test_setting_up_for_a_launch_gets_no_watched_copy() {
    cat >steps.c <<'END'
#include <stdio.h>
void fill(int n, int *a);
void steps(int *a, FILE *log)
{
    a[1] = 1111;
    fputs("2222", log);
    for (int step = 0; step < 3333; step++)
        fill(100, a);
}
END
    quietly yokecc -c -fyoke-emit=. steps.c
    # The function as written, its twin, and the copy inside it.
    [ "$(for mark in 1111 2222 3333; do grep -cw $mark steps.host.i; done | xargs)" = "2 3 3" ] ||
        fail "$(cat steps.host.i)"
}

test_cmake_finds_openmp_and_builds_in_parallel() {
    needs cmake make g++
    cp ../main.c main.cpp
    cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.20)
project(mixed C CXX)
find_package(OpenMP REQUIRED COMPONENTS C)
add_library(fill SHARED ../fill.c)
add_library(sum STATIC ../sum.c)
add_executable(main main.cpp)
target_link_libraries(fill PRIVATE OpenMP::OpenMP_C)
target_link_libraries(main fill sum)
END
    CC=yokecc CXX=g++ CFLAGS=$ONE run_expecting 0 cmake -B made -G "Unix Makefiles"
    run_expecting 0 make -C made -j3
    lifts 2 made/main
}

test_mpi_program_keeps_its_own_ranks() {
    needs mpicc mpirun
    cat >ranks.c <<'END'
#include <mpi.h>
#include <stdio.h>
int main(int argc, char **argv)
{
    int rank, size;
    long own = 0, all;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
#pragma omp parallel for reduction(+ : own)
    for (int i = 0; i < 1000; i++)
        own += i * (rank + 1);
    MPI_Allreduce(&own, &all, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
    printf("%d of %d: %ld of %ld\n", rank, size, own, all);
    return MPI_Finalize();
}
END
    export YOKE_CC=mpicc
    plain_cc ranks.c -o plain
    quietly yokecc $ONE ranks.c -o lifted
    run_expecting 0 yoke run -n 2 ./plain
    sort out >expected
    expect_in expected "1 of 2"
    run_expecting 0 yoke run -n 2 --report report.json ./lifted
    sort out | diff expected -
    expect_json report.json '.loops[0].shares[0].iterations == 1000'
    expect_json report.json.1 '.loops[0].shares[0].iterations == 1000'
}

test_an_instruction_set_that_cc_fails_on_is_left_out() {
    [ "$(uname -m)" = x86_64 ] || return 0
    printf '#!/bin/sh\ncase "$*" in *.sse2.c*) echo "internal compiler error" >&2; exit 4 ;; esac\nexec %s "$@"\n' "$HOST_CC" >fragile
    chmod +x fragile
    YOKE_CC=$PWD/fragile run_expecting 0 yoke_cc -fyoke-isa=sse2 "$TESTS/system/scale.c" -o scale
    expect_in err "get no sse2 kernels"
    YOKE_REPORT=report.json run_expecting 0 ./scale
    expect_text out 199998
    expect_json report.json '.loops[0].shares[0].iterations == 300000'
}

run_tests "${1:-}"
