/* Turns PTX into C. Pure: no files, no compiler. */
#ifndef SOFTGPU_TRANSLATE_TRANSLATE_H
#define SOFTGPU_TRANSLATE_TRANSLATE_H

#include "ptx/ptx.h"

/* The C exports a `thread_entry` for each kernel, named for the id of the kernel's symbol. */
#define ENTRY_NAME "kernel%d"

struct translation {
    struct ptx_module module;
    const char *source;
    struct refusal refusal;
};

/* On failure, `refusal` says why. */
bool translate(struct arena *arena, const char *ptx, struct translation *translation);

#endif
