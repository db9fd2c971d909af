/* Lowers what each thread has to itself and keeps in memory: `threadprivate` variables, private
 * arrays that cannot become numbers, and the copies of an array under `reduction`.
 *
 * The program's OpenMP makes and merges those copies. So the loop runs inside a team, where each
 * thread passes its own to the kernel. A `parallel for` is first taken apart into a team and a
 * `for`. */
#include "compiler/front/lower.h"

enum { LARGEST_SCRATCH_BYTES = 256 << 10 };

/* A `simd` loop already runs on its caller's thread, but yoke does not apply its clauses. */
void bind_to_thread(struct lowering *lower, const char *name, bool needs_clause)
{
    struct site *site = lower->site;
    const char *limit = arena_format(lower->arena, "each thread has its own '%s'", name);
    if (!site->in_team && (needs_clause || !site->is_simd)) {
        lower->wish.forks |= starts_with(lower->construct->directive->name, "parallel");
        refuse(lower, "%s", limit);
    }
    if (site->region)
        site->region->only_loops = false;
    lower->thread_limit = lower->thread_limit ? lower->thread_limit : limit;
}

bool variable_is_threadprivate(const struct lowering *lower, CXCursor declaration)
{
    if (!variable_is_global(declaration))
        return false;
    for (int i = 0; i < lower->source->threadprivates.count; i++)
        if (directive_lists(
                &lower->source->directives.items[lower->source->threadprivates.items[i]], "",
                cursor_name(lower->arena, declaration)))
            return true;
    return clang.getCursorTLSKind(declaration) != CXTLS_None;
}

bool variable_is_per_thread(const struct lowering *lower, CXCursor declaration)
{
    return variable_is_threadprivate(lower, declaration) ||
           (lower->site->in_team &&
            variable_is_copied(lower, cursor_name(lower->arena, declaration))) ||
           (lower->parallel && cursor_encloses(lower->parallel->statement, declaration));
}

bool variable_is_spilled(const struct lowering *lower, CXCursor declaration)
{
    return cursor_list_has(lower->attempt.spilled, declaration);
}

/* Unrolling is tried first, since numbers can fill vector lanes and go anywhere. */
void wish_to_spill(struct lowering *lower, struct place place)
{
    CXCursor declaration = place.declaration;
    if (!lower->attempt.unrolls)
        lower->wish.unrolls = true;
    else if (variable_is_array(declaration) && !variable_is_global(declaration))
        cursor_list_add(lower->arena, &lower->wish.spilled, declaration);
}

/* For an array that the body declares, the host declares another. Calls are not recursive, so one
 * serves all of a function's. */
struct place scratch_place(struct lowering *lower, struct place place)
{
    long long bytes = clang.Type_getSizeOf(place.type);
    if (place.type.kind != CXType_ConstantArray || bytes <= 0 || bytes > LARGEST_SCRATCH_BYTES)
        refuse(lower, "its private array '%s' has no fixed size, or takes more than %d KiB",
               place.path, LARGEST_SCRATCH_BYTES >> 10);
    bind_to_thread(lower, place.path, false);
    const char *source =
        arena_format(lower->arena, "yoke_scratch%zu", cursor_begin(place.declaration));
    place.array = capture_array(lower, place.path, source, place.type);
    place.array->scratch_bytes = bytes;
    place.array->per_thread = true;
    place.array->extent =
        capture(lower, "extent", arena_format(lower->arena, "sizeof(%s)", source), TYPE_I64)
            ->variable;
    return (struct place){.kind = PLACE_MEMORY,
                          .type = place.type,
                          .array = place.array,
                          .offset = ir_integer(lower->kernel, TYPE_I64, 0),
                          .declaration = place.declaration};
}
