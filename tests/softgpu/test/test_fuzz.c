/* Damaged PTX is refused with a message, or else it becomes C that compiles. */
#include "test/harness.h"
#include "translate/translate.h"

enum { MUTANTS = 6000, COMPILED = 25 };

static const char SOURCE[] =
    "struct pair { double a; int b[3]; };"
    "__device__ int counter = 5, *pointer = &counter; __constant__ float table[] = {1, 2, 3};"
    "__device__ __noinline__ pair bump(pair p, char c) { __syncthreads(); p.b[c]++; return p; }"
    "extern \"C\" __global__ void __launch_bounds__(64) probe(pair p, pair *out, int n) {"
    "    extern __shared__ float dynamic[]; __shared__ int fixed[32];"
    "    fixed[threadIdx.x] = n; dynamic[n] = logf(table[n]);"
    "    *out = bump(p, fixed[3]);"
    "    if (n > 2) atomicAdd(pointer, __shfl_down_sync(~0u, n, 1) + __syncthreads_count(n)); }";

static const char SEPARATORS[] = " \t\n.,;[]{}()";

/* Moves `at` to the start of a word or a mark, and returns its length. */
static size_t piece_at(const char *text, size_t *at)
{
    while (*at && !strchr(SEPARATORS, text[*at - 1]))
        --*at;
    size_t length = strcspn(text + *at, SEPARATORS);
    return MAX(length, 1);
}

/* Replaces a piece with nothing, a stray byte, an extreme number or another piece. */
static const char *mutated(struct arena *arena, const char *text, uint64_t *seed)
{
    static const char *const NUMBERS[] = {"0", "-1", "4294967296", "99999999999999999999", "1e9"};
    size_t length = strlen(text), at = next_random(seed) % length;
    size_t other = next_random(seed) % length;
    size_t removed = piece_at(text, &at), copied = piece_at(text, &other);
    const char *choices[] = {"", arena_format(arena, "%c", (int)(1 + next_random(seed) % 255)),
                             NUMBERS[next_random(seed) % COUNT(NUMBERS)],
                             arena_copy(arena, text + other, copied)};
    uint64_t choice = next_random(seed) % 8;
    const char *rest = next_random(seed) % 50 ? text + at + removed : "";
    return arena_format(arena, " %.*s%s%s", (int)at, text, choices[MIN(choice, 3)], rest);
}

static void mutants_are_refused_or_compile(void **state)
{
    (void)state;
    const char *original = compile_cuda(SOURCE);
    struct translation plain, translation;
    assert_true(translate(&scratch, original, &plain));
    uint64_t seed = 1;
    int refused = 0, compiled = 0;
    for (int i = 0; i < MUTANTS; i++) {
        struct arena arena = {0};
        const char *mutant = mutated(&arena, original, &seed);
        if (i % 4 == 3)
            mutant = mutated(&arena, mutant, &seed);
        if (!translate(&arena, mutant, &translation)) {
            assert_true(starts_with(translation.refusal.message, "PTX line "));
            refused++;
        } else if (compiled < COMPILED && strlen(translation.source) != strlen(plain.source)) {
            OK(cuModuleUnload(load_module(mutant)));
            compiled++;
        }
        arena_free(&arena);
    }
    assert_true(refused > MUTANTS / 2);
    assert_int_equal(compiled, COMPILED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {ON_GPU(mutants_are_refused_or_compile)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
