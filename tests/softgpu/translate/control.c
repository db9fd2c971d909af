/* Translates branches, calls, and the instructions that wait for other threads.
 * A thread waits by noting its place in each frame and returning. It resumes by making the same
 * calls again, each of which jumps to its noted place. */
#include "translate/emitter.h"

static const struct symbol *label_named(struct emitter *emitter, const char *name)
{
    const struct symbol *label = name ? ptx_label(emitter->instruction->scope, name) : NULL;
    if (!label)
        REJECT(emitter, "'%s' needs a label that exists", emitter->instruction->opcode);
    return label;
}

void emit_branch(struct emitter *emitter)
{
    take(emitter, "uni");
    need_operands(emitter, 1);
    put(emitter, "goto label%d; ", label_named(emitter, operand_at(emitter, 0)->name)->id);
}

static void put_trap(struct emitter *emitter)
{
    put(emitter, "t->block->services.trap(t, %d); ", emitter->instruction->line);
}

void emit_indexed_branch(struct emitter *emitter)
{
    take_all(emitter, "idx uni");
    need_operands(emitter, 2);
    const struct symbol *list = label_named(emitter, operand_at(emitter, 1)->name);
    put(emitter, "switch (%s) { ", input(emitter, 0, U32));
    for (int i = 0; i < list->targets.count; i++)
        put(emitter, "case %d: goto label%d; ", i,
            label_named(emitter, list->targets.items[i])->id);
    put(emitter, "} ");
    put_trap(emitter);
}

void emit_end(struct emitter *emitter)
{
    take(emitter, "uni");
    need_operands(emitter, 0);
    if (same_text(emitter->name, "trap"))
        put_trap(emitter);
    put(emitter, "return %s; ", same_text(emitter->name, "ret") ? "RETURNED" : "EXITED");
}

static const struct function *callee_of(const struct instruction *call)
{
    for (int i = 0; i < call->operands.count; i++) {
        const struct symbol *symbol = call->operands.items[i]->symbol;
        if (symbol && symbol->function)
            return symbol->function;
    }
    return NULL;
}

/* The callee works on the caller's own parameter variables, results first. */
static const char *call_arguments(struct emitter *emitter, const struct function *callee)
{
    const char *arguments = "";
    int count = 0;
    for (int i = 0; i < emitter->instruction->operands.count; i++) {
        const struct operand *list = operand_at(emitter, i);
        for (int j = 0; j < list->parts.count; j++, count++) {
            const struct symbol *actual = list->parts.items[j]->symbol;
            if (count >= callee->formals.count || !actual || actual->space != SPACE_PARAM ||
                actual->is_formal || actual->bytes != callee->formals.items[count]->bytes)
                REJECT(emitter, "an argument does not fit '%s'", callee->symbol->name);
            arguments = FORMAT(emitter, "%s, %s", arguments, parameter_storage(emitter, actual));
        }
    }
    if (count != callee->formals.count)
        REJECT(emitter, "the call lacks an argument of '%s'", callee->symbol->name);
    return arguments;
}

static int note_place(struct emitter *emitter)
{
    emitter->stretch++;
    put(emitter, "f->place = %d; ", emitter->wait_count);
    return emitter->wait_count++;
}

static bool is_printf(const struct function *callee)
{
    struct symbol *const *formals = callee->formals.items;
    return !callee->is_defined && same_text(callee->symbol->name, "vprintf") &&
           callee->formals.count == 3 && formals[0]->bytes == 4 && formals[1]->bytes == 8 &&
           formals[2]->bytes == 8;
}

void emit_call(struct emitter *emitter)
{
    take(emitter, "uni");
    const struct function *callee = callee_of(emitter->instruction);
    if (callee && is_printf(callee)) {
        put(emitter, "print(t, %d%s); ", emitter->instruction->line,
            call_arguments(emitter, callee));
        return;
    }
    if (!callee || !callee->is_defined || callee->is_kernel)
        REJECT(emitter, "only a function that the module defines can be called, and by its name");
    if (callee->waits)
        put(emitter, "resume%d:; ", note_place(emitter));
    put(emitter, "enum outcome outcome = function%d(t, depth + 1, top%s); ", callee->symbol->id,
        call_arguments(emitter, callee));
    put(emitter, "if (outcome != RETURNED) return outcome; t->local_bytes = top; ");
}

/* PTX allows a sleep of no time at all. */
void emit_sleep(struct emitter *emitter)
{
    need_type(emitter, emitter->type, "u32");
    need_operands(emitter, 1);
    put(emitter, "(void)%s; ", input(emitter, 0, U32));
}

static void put_wait(struct emitter *emitter, enum wait_kind kind, const char *group,
                     const char *value, const char *lane)
{
    put(emitter, "t->wait = (struct wait){%d, %d, %s, %s, %s}; ", kind, emitter->instruction->line,
        group, value, lane);
    put(emitter, "return WAITING; resume%d: t->resuming = false; ", note_place(emitter));
}

static void emit_counting_barrier(struct emitter *emitter)
{
    const char *mode = take(emitter, "popc and or");
    if (!mode)
        reject_unknown(emitter);
    bool counts = same_text(mode, "popc");
    need_type(emitter, emitter->type, counts ? "u32" : "pred");
    need_operands(emitter, 3);
    put_wait(emitter, WAIT_BARRIER, input(emitter, 1, U32), input(emitter, 2, PREDICATE), "0");
    write_operand(emitter, operand_at(emitter, 0), emitter->type,
                  same_text(mode, "and") ? "t->answer == t->unanimous" : "t->answer");
}

void emit_barrier(struct emitter *emitter)
{
    take_all(emitter, "cta aligned");
    if (take(emitter, "red")) {
        emit_counting_barrier(emitter);
        return;
    }
    if (!take(emitter, "sync"))
        reject_unknown(emitter);
    need_operands(emitter, 1);
    put_wait(emitter, take(emitter, "warp") ? WAIT_WARP : WAIT_BARRIER, input(emitter, 0, U32), "0",
             "0");
}

static const char *take_warp_mode(struct emitter *emitter, const char *modes)
{
    const char *mode = take(emitter, modes);
    if (!mode || !take(emitter, "sync"))
        reject_unknown(emitter);
    return mode;
}

void emit_shuffle(struct emitter *emitter)
{
    const char *mode = take_warp_mode(emitter, "up down bfly idx");
    need_type(emitter, emitter->type, "b32");
    need_operands(emitter, 5);
    const char *lane = FORMAT(emitter, "shuffle_lane(t, '%c', %s, %s)", mode[0],
                              input(emitter, 2, U32), input(emitter, 3, U32));
    put_wait(emitter, WAIT_SHUFFLE, input(emitter, 4, U32), input(emitter, 1, U32), lane);
    write_pair(emitter, U32, "t->answer", "t->wait.lane >= 0");
}

void emit_vote(struct emitter *emitter)
{
    const char *mode = take_warp_mode(emitter, "all any uni ballot"), *value = "t->answer";
    need_type(emitter, emitter->type, same_text(mode, "ballot") ? "b32" : "pred");
    need_operands(emitter, 3);
    put_wait(emitter, WAIT_VOTE, input(emitter, 2, U32), input(emitter, 1, PREDICATE), "0");
    if (same_text(mode, "all"))
        value = "t->answer == t->unanimous";
    else if (same_text(mode, "uni"))
        value = "t->answer == t->unanimous || !t->answer";
    write_operand(emitter, operand_at(emitter, 0), emitter->type, value);
}

static bool may_wait(const struct instruction *instruction)
{
    const char *opcode = instruction->label ? "" : instruction->opcode;
    const struct function *callee = callee_of(instruction);
    return starts_with(opcode, "bar") || starts_with(opcode, "shfl") ||
           starts_with(opcode, "vote") || (callee && callee->waits);
}

void find_waiting_functions(struct ptx_module *module)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (int i = 0; i < module->functions.count; i++) {
            struct function *function = module->functions.items[i];
            for (int j = 0; j < function->body.count && !function->waits; j++)
                if (may_wait(&function->body.items[j]))
                    changed = function->waits = true;
        }
    }
}
