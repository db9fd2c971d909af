/* What the three client libraries share: saying why a call cannot work, and naming errors. */
#ifndef YOKE_REMOTE_CLIENT_REFUSAL_H
#define YOKE_REMOTE_CLIENT_REFUSAL_H

#include "base/common.h"

/* Says why this function of CUDA's, or this use of one, does not work through a server. A program
 * may try again and again, so it soon falls silent. */
void say_refusal(const char *what);

/* Each library has its own. It says why, and returns that library's "not supported". */
int refuse(const char *what);

/* The generated files define every function of NVIDIA's library so, and ours override them. */
#define REFUSED(name)                                                                              \
    EXPORT __attribute__((weak)) int name(void)                                                    \
    {                                                                                              \
        return refuse(#name);                                                                      \
    }

/* Generated from NVIDIA's header. It ends with a null name. */
struct error_name {
    int code;
    const char *name;
};
extern const struct error_name ERROR_NAMES[];

/* The driver and the runtime number their errors alike. These give null for an unknown one. */
const char *error_name(int code);
const char *error_text(int code);

#endif
