/* The translator's state, and what its files give each other.
 * In the C that it writes, `t` is the thread and `f` is the frame of a function that waits. */
#ifndef SOFTGPU_TRANSLATE_EMITTER_H
#define SOFTGPU_TRANSLATE_EMITTER_H

#include "base/common.h"
#include "ptx/ptx.h"

enum { MOST_MODIFIERS = 12 };

struct text {
    LIST(const char *) pieces;
};

struct emitter {
    struct arena *arena;
    struct refusal *refusal;
    struct text *out;

    const struct function *function;
    int stretch; /* counts the labels and waits so far */
    int wait_count;

    const struct instruction *instruction;
    const char *name;
    const char *modifiers[MOST_MODIFIERS]; /* null once understood */
    struct type type, source_type;         /* the opcode's first and second */
};

#define U32 ((struct type){'u', 32})
#define S32 ((struct type){'s', 32})
#define U64 ((struct type){'u', 64})
#define PREDICATE ((struct type){'p', 1})

#define FORMAT(emitter, ...) arena_format((emitter)->arena, __VA_ARGS__)
#define REJECT(emitter, ...)                                                                       \
    ptx_refuse((emitter)->refusal, (emitter)->instruction->line, __VA_ARGS__)

/* instruction.c */
void put(struct emitter *emitter, const char *format, ...) __attribute__((format(printf, 2, 3)));
void emit_instruction(struct emitter *emitter, const struct instruction *instruction);
_Noreturn void reject_unknown(struct emitter *emitter);
bool has_modifier(const struct emitter *emitter, const char *word);
/* Takes the first modifier that is among `words`; null if there is none. */
const char *take(struct emitter *emitter, const char *words);
void take_all(struct emitter *emitter, const char *words);
enum space take_space(struct emitter *emitter);
/* Returns -1 if there is none. `suffix` is "i" for the modes that round to an integer. */
int take_rounding(struct emitter *emitter, const char *suffix);
bool type_is_in(struct emitter *emitter, struct type type, const char *names);
void need_type(struct emitter *emitter, struct type type, const char *names);

/* operand.c */
const char *c_type(struct emitter *emitter, struct type type);
void need_operands(struct emitter *emitter, int count);
const struct operand *operand_at(struct emitter *emitter, int index);
const char *read_operand(struct emitter *emitter, const struct operand *operand, struct type type);
const char *input(struct emitter *emitter, int index, struct type type);
/* With subnormal floats made zero if `flushes`. */
const char *flushed(struct emitter *emitter, const char *value, struct type type, bool flushes);
void write_operand(struct emitter *emitter, const struct operand *operand, struct type type,
                   const char *value);
/* Writes the first operand, which may be a pair: `second` goes to its predicate. */
void write_pair(struct emitter *emitter, struct type type, const char *first, const char *second);
const char *parameter_storage(struct emitter *emitter, const struct symbol *symbol);

/* arithmetic.c */
void emit_arithmetic(struct emitter *emitter);
/* Applies .ftz and .sat to a float result, and gives it the GPU's NaN. */
const char *finished_float(struct emitter *emitter, const char *value, bool flushes);

/* convert.c */
void emit_convert(struct emitter *emitter);
void emit_compare(struct emitter *emitter);
void emit_move(struct emitter *emitter);

/* memory.c */
void emit_load(struct emitter *emitter);
void emit_store(struct emitter *emitter);
void emit_atomic(struct emitter *emitter);
void emit_address_conversion(struct emitter *emitter);
void emit_space_test(struct emitter *emitter);
void emit_fence(struct emitter *emitter);

/* control.c */
void emit_branch(struct emitter *emitter);
void emit_indexed_branch(struct emitter *emitter);
void emit_call(struct emitter *emitter);
void emit_end(struct emitter *emitter);
void emit_sleep(struct emitter *emitter);
void emit_barrier(struct emitter *emitter);
void emit_shuffle(struct emitter *emitter);
void emit_vote(struct emitter *emitter);
void find_waiting_functions(struct ptx_module *module);

#endif
