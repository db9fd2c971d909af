/* Splits an opcode into its name, types and modifiers, and hands it to its translator.
 * An instruction is refused unless every modifier was understood. */
#include "translate/emitter.h"

static const struct {
    const char *names;
    void (*emit)(struct emitter *emitter);
} FAMILIES[] = {
    {"mov", emit_move},
    {"ld ldu", emit_load},
    {"st", emit_store},
    {"cvt", emit_convert},
    {"setp set", emit_compare},
    {"bra", emit_branch},
    {"brx", emit_indexed_branch},
    {"call", emit_call},
    {"ret exit trap", emit_end},
    {"cvta", emit_address_conversion},
    {"isspacep", emit_space_test},
    {"atom red", emit_atomic},
    {"membar fence", emit_fence},
    {"nanosleep", emit_sleep},
    {"bar barrier", emit_barrier},
    {"shfl", emit_shuffle},
    {"vote", emit_vote},
};

void put(struct emitter *emitter, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    PUSH(emitter->arena, emitter->out->pieces, arena_vformat(emitter->arena, format, arguments));
    va_end(arguments);
}

void reject_unknown(struct emitter *emitter)
{
    REJECT(emitter, "unknown instruction '%s'", emitter->instruction->opcode);
}

static int find_modifier(const struct emitter *emitter, const char *words)
{
    for (int i = 0; i < MOST_MODIFIERS; i++)
        if (emitter->modifiers[i] && is_one_of(emitter->modifiers[i], words))
            return i;
    return -1;
}

bool has_modifier(const struct emitter *emitter, const char *word)
{
    return find_modifier(emitter, word) >= 0;
}

const char *take(struct emitter *emitter, const char *words)
{
    int index = find_modifier(emitter, words);
    if (index < 0)
        return NULL;
    const char *word = emitter->modifiers[index];
    emitter->modifiers[index] = NULL;
    return word;
}

void take_all(struct emitter *emitter, const char *words)
{
    while (take(emitter, words))
        continue;
}

enum space take_space(struct emitter *emitter)
{
    for (int i = 0; i < MOST_MODIFIERS; i++)
        if (emitter->modifiers[i] && ptx_space(emitter->modifiers[i]))
            return ptx_space(take(emitter, emitter->modifiers[i]));
    return SPACE_GENERIC;
}

int take_rounding(struct emitter *emitter, const char *suffix)
{
    static const char *const NAMES[] = {
        [ROUND_NEAREST] = "rn", [ROUND_ZERO] = "rz", [ROUND_DOWN] = "rm", [ROUND_UP] = "rp"};
    for (int rounding = 0; rounding < COUNT(NAMES); rounding++)
        if (take(emitter, FORMAT(emitter, "%s%s", NAMES[rounding], suffix)))
            return rounding;
    return -1;
}

bool type_is_in(struct emitter *emitter, struct type type, const char *names)
{
    return is_one_of(type.kind == 'p' ? "pred" : FORMAT(emitter, "%c%d", type.kind, type.bits),
                     names);
}

void need_type(struct emitter *emitter, struct type type, const char *names)
{
    if (!type_is_in(emitter, type, names))
        reject_unknown(emitter);
}

static void split_opcode(struct emitter *emitter, const char *opcode)
{
    char *rest = arena_copy(emitter->arena, opcode, strlen(opcode));
    emitter->name = strsep(&rest, ".");
    emitter->type = emitter->source_type = (struct type){0};
    for (int count = 0; rest;) {
        const char *word = strsep(&rest, ".");
        struct type type = ptx_type(word);
        if (type.kind && !emitter->type.kind)
            emitter->type = type;
        else if (type.kind && !emitter->source_type.kind &&
                 is_one_of(emitter->name, "dp2a dp4a cvt set slct"))
            emitter->source_type = type;
        else if (count < MOST_MODIFIERS)
            emitter->modifiers[count++] = word;
        else
            reject_unknown(emitter);
    }
}

static void dispatch(struct emitter *emitter)
{
    for (int i = 0; i < COUNT(FAMILIES); i++) {
        if (is_one_of(emitter->name, FAMILIES[i].names)) {
            FAMILIES[i].emit(emitter);
            return;
        }
    }
    emit_arithmetic(emitter);
}

void emit_instruction(struct emitter *emitter, const struct instruction *instruction)
{
    emitter->instruction = instruction;
    if (instruction->label) {
        emitter->stretch++;
        put(emitter, "label%d:;\n", instruction->label->id);
        return;
    }
    split_opcode(emitter, instruction->opcode);
    put(emitter, "    /* %d */ ", instruction->line);
    if (instruction->guard)
        put(emitter, "if (%s) ", read_operand(emitter, instruction->guard, PREDICATE));
    put(emitter, "{ ");
    dispatch(emitter);
    put(emitter, "}\n");
    for (int i = 0; i < MOST_MODIFIERS; i++)
        if (emitter->modifiers[i])
            reject_unknown(emitter);
}
