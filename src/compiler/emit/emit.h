/* The sources that one C file turns into. */
#ifndef YOKE_EMIT_EMIT_H
#define YOKE_EMIT_EMIT_H

#include "compiler/emit/writer.h"
#include "compiler/ir/script.h"

/* One translation unit's lifted loops. */
struct unit {
    struct arena *arena;
    site_list sites;
    script watching;
    uint64_t hash; /* of its text and flags; it makes the unit's symbols its own */
    bool isas[YOKE_ISA_COUNT];
    int glibc; /* N of glibc 2.N; 0 if libmvec is not to be used */
};

/* splice.c: the user's preprocessed text, with calls in place of the loops. `headers` is the text
 * of <yoke/call.h> and <yoke/watch.h>. */
const char *emit_host(const struct unit *unit, const char *text, size_t length,
                      const char *headers);

/* cpu.c: every loop's kernel for one instruction set. */
const char *emit_cpu(const struct unit *unit, enum yoke_isa isa);
const char *cpu_kernel_name(const struct unit *unit, int index, enum yoke_isa isa);
struct yoke_cpu_kernel cpu_kernel_grain(const struct site *site, enum yoke_isa isa);
bool leaves_loops_to_cc(const struct unit *unit); /* so cc should vectorise too */

/* gpu.c */
const char *emit_gpu(const struct site *site, enum yoke_language which);
unsigned arithmetic_needs(struct kernel *kernel);

/* estimate.c: returns false, having written nothing, if it could tell no iteration from another. */
bool write_estimate(struct writer *file, const struct site *site, int index);

/* table.c: the descriptors of <yoke/loop.h>, and their registration. */
const char *emit_tables(const struct unit *unit);
bool site_must_meet(const struct site *site); /* see YOKE_LOOP_MEETS */

#endif
