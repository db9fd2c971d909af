/* Writes a module's C: the prelude, then each function around its translated instructions. */
#include "translate/translate.h"

#include "translate/emitter.h"

/* The library carries the text of the two headers, so that it needs no file when it runs. */
__asm__(".pushsection .rodata\n"
        "PRELUDE:\n"
        ".incbin \"" SOFTGPU_SOURCE "/machine/abi.h\"\n"
        ".incbin \"" SOFTGPU_SOURCE "/translate/prelude.h\"\n"
        ".byte 0\n"
        ".popsection");
extern const char PRELUDE[] __attribute__((visibility("hidden")));

static void put_signature(struct emitter *emitter, const struct function *function)
{
    if (function->is_kernel) {
        put(emitter, "enum outcome " ENTRY_NAME "(struct thread *t)", function->symbol->id);
        return;
    }
    put(emitter, "static enum outcome function%d(struct thread *t, int depth, u32 below",
        function->symbol->id);
    for (int i = 0; i < function->formals.count; i++)
        put(emitter, ", char *v%d", function->formals.items[i]->id);
    put(emitter, ")");
}

static bool is_in_frame(const struct emitter *emitter, const struct symbol *symbol)
{
    return emitter->function->waits && (symbol->kind == SYMBOL_VARIABLE || symbol->outlives);
}

static void put_storage(struct emitter *emitter, bool in_frame)
{
    for (int i = 0; i < emitter->function->storage.count; i++) {
        const struct symbol *symbol = emitter->function->storage.items[i];
        if (is_in_frame(emitter, symbol) != in_frame)
            continue;
        if (symbol->kind == SYMBOL_VARIABLE)
            put(emitter, "    _Alignas(16) char v%d[%u];\n", symbol->id, symbol->bytes);
        else
            put(emitter, "    %s v%d;\n", c_type(emitter, symbol->type), symbol->id);
        if (in_frame)
            put(emitter, "#define v%d f->v%d\n", symbol->id, symbol->id);
    }
}

static void put_resumption(struct emitter *emitter)
{
    put(emitter, "    struct {\n    int place;\n");
    put_storage(emitter, true);
    put(emitter, "    } *restrict f = t->block->services.frame(t, depth, sizeof *f);\n"
                 "    if (t->resuming) switch (f->place) {\n");
    for (int i = 0; i < emitter->wait_count; i++)
        put(emitter, "    case %d: goto resume%d;\n", i, i);
    put(emitter, "    }\n");
}

/* Any other register is set before its first use. */
static void put_poison(struct emitter *emitter)
{
    for (int i = 0; i < emitter->function->storage.count; i++) {
        const struct symbol *symbol = emitter->function->storage.items[i];
        if (symbol->outlives && symbol->type.kind == 'f')
            put(emitter, "    v%d = f%d_of(POISON_WORD);\n", symbol->id, symbol->type.bits);
        else if (symbol->outlives)
            put(emitter, "    v%d = POISON_WORD;\n", symbol->id);
    }
}

static void put_entering(struct emitter *emitter, const struct function *function)
{
    if (function->local_bytes || !function->is_kernel)
        put(emitter, "    t->block->services.enter(t, depth, top, %d);\n", function->line);
    for (int i = 0; i < function->formals.count; i++) {
        const struct symbol *formal = function->formals.items[i];
        if (formal->is_addressed)
            put(emitter, "    copy_to_local(t, base + %u, %s, %u, %d);\n", formal->local_offset,
                parameter_storage(emitter, formal), formal->bytes, function->line);
    }
}

/* The body is translated first, since that shows which registers the frame must keep. */
static void put_function(struct emitter *emitter, const struct function *function)
{
    struct text body = {0}, *out = emitter->out;
    emitter->function = function;
    emitter->stretch = 1;
    emitter->wait_count = 0;
    emitter->out = &body;
    for (int i = 0; i < function->body.count; i++)
        emit_instruction(emitter, &function->body.items[i]);
    emitter->out = out;

    put(emitter, "\n/* %s */\n", function->symbol->name);
    put_signature(emitter, function);
    put(emitter, "\n{\n%s", function->is_kernel ? "    const u32 depth = 0, below = 0;\n" : "");
    put(emitter, "    const u32 base = (below + %u) & -%uU, top = base + %u;\n",
        function->local_alignment - 1, function->local_alignment, function->local_bytes);
    put_storage(emitter, false);
    if (function->waits)
        put_resumption(emitter);
    put_poison(emitter);
    put_entering(emitter, function);
    for (int i = 0; i < body.pieces.count; i++)
        PUSH(emitter->arena, out->pieces, body.pieces.items[i]);
    put(emitter, "    return RETURNED;\n}\n");
}

static const char *joined(struct arena *arena, const struct text *text)
{
    size_t bytes = 1;
    for (int i = 0; i < text->pieces.count; i++)
        bytes += strlen(text->pieces.items[i]);
    char *whole = arena_allocate(arena, bytes), *end = whole;
    for (int i = 0; i < text->pieces.count; i++)
        end = stpcpy(end, text->pieces.items[i]);
    return whole;
}

static const char *module_source(struct arena *arena, const struct ptx_module *module,
                                 struct refusal *refusal)
{
    struct text text = {0};
    struct emitter emitter = {.arena = arena, .refusal = refusal, .out = &text};
    PUSH(arena, text.pieces, PRELUDE);
    for (int i = 0; i < module->functions.count; i++) {
        put_signature(&emitter, module->functions.items[i]);
        put(&emitter, ";\n");
    }
    for (int i = 0; i < module->functions.count; i++)
        put_function(&emitter, module->functions.items[i]);
    return joined(arena, &text);
}

bool translate(struct arena *arena, const char *ptx, struct translation *translation)
{
    *translation = (struct translation){0};
    if (setjmp(translation->refusal.escape))
        return false;
    ptx_parse(arena, ptx, &translation->module, &translation->refusal);
    find_waiting_functions(&translation->module);
    translation->source = module_source(arena, &translation->module, &translation->refusal);
    return true;
}
