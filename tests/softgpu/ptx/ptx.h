/* A parsed PTX module. Everything in it belongs to one arena. */
#ifndef SOFTGPU_PTX_PTX_H
#define SOFTGPU_PTX_PTX_H

#include "base/arena.h"
#include "machine/abi.h"

#include <setjmp.h>

struct type {
    char kind; /* b, u, s, f, or p for a predicate; 0 for none */
    int bits;
};

enum symbol_kind { SYMBOL_REGISTER, SYMBOL_RANGE, SYMBOL_VARIABLE, SYMBOL_LABEL, SYMBOL_FUNCTION };

/* A pointer to another variable among a variable's first contents. */
struct relocation {
    uint32_t offset;
    const struct symbol *target;
    uint64_t addend;
};

struct symbol {
    enum symbol_kind kind;
    const char *name;
    int id; /* unique in the module */
    struct type type;

    enum space space;
    uint32_t bytes, alignment;
    uint32_t place;        /* global: index; shared: slot; kernel parameter: offset */
    uint32_t local_offset; /* of a local, or of a parameter's addressable copy */
    bool is_formal, is_addressed;
    LIST(char) contents; /* the rest is zero */
    LIST(struct relocation) relocations;

    struct symbol **members; /* of a range such as %r<9>, made when first named */
    uint32_t member_count;
    struct function *function;
    LIST(const char *) targets; /* of a label that names a list of branch targets */

    int stretch;   /* the first stretch of straight code that names this register */
    bool outlives; /* its value is needed beyond that stretch */
};

struct scope {
    struct scope *outer;
    LIST(struct symbol *) symbols;
};

enum operand_kind {
    OPERAND_SYMBOL,
    OPERAND_NAME, /* not declared so far: a label, a special register or the sink */
    OPERAND_INTEGER,
    OPERAND_FLOAT,
    OPERAND_DOUBLE,
    OPERAND_ADDRESS, /* [part + offset] */
    OPERAND_VECTOR,  /* {parts} */
    OPERAND_LIST,    /* (parts) */
    OPERAND_PAIR,    /* part|part */
};

struct operand {
    enum operand_kind kind;
    bool negated;
    struct symbol *symbol;
    const char *name;
    uint64_t bits, offset;
    LIST(struct operand *) parts;
};

struct instruction {
    int line;
    const struct symbol *label; /* if set, this is only a label */
    const struct scope *scope;
    const char *opcode;
    struct operand *guard;
    LIST(struct operand *) operands;
};

struct function {
    const struct symbol *symbol;
    int line;
    bool is_kernel, is_defined;
    bool waits;                    /* it, or something that it calls, waits for other threads */
    LIST(struct symbol *) formals; /* results first */
    int result_count;
    LIST(struct symbol *) storage; /* its registers and the parameters of its calls */
    LIST(struct instruction) body;
    uint32_t parameter_bytes, shared_bytes, local_bytes, local_alignment;
    uint32_t most_threads[3], exact_threads[3]; /* zeros if it does not say */
};

/* Shared slot 0 is the null address and slot 1 is the launch's dynamic memory. */
enum { DYNAMIC_SLOT = 1, FIRST_STATIC_SLOT = 2 };

struct ptx_module {
    int target; /* as in sm_75 */
    LIST(struct function *) functions;
    LIST(struct symbol *) globals;
    LIST(uint32_t) shared_bytes; /* of each static slot */
};

/* Parsing and translating stop at the first problem, by jumping to `escape`. */
struct refusal {
    jmp_buf escape;
    char message[256];
    bool too_new;
};

_Noreturn void ptx_refuse(struct refusal *refusal, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

void ptx_parse(struct arena *arena, const char *text, struct ptx_module *module,
               struct refusal *refusal);

/* These take a name without its dot. They give no kind, or the generic space, for other words. */
struct type ptx_type(const char *name);
enum space ptx_space(const char *name);

struct symbol *ptx_label(const struct scope *scope, const char *name);

#endif
