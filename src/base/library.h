/* Loads a shared library when it is first needed, so that programs run where it is absent. */
#ifndef YOKE_BASE_LIBRARY_H
#define YOKE_BASE_LIBRARY_H

#include "base/status.h"

struct library_symbol {
    const char *name;
    void *pointer; /* where to store its address */
};

/* Loads the first of `files`, a list that ends in null, and finds all of `symbols` in it.
 * `global` shows its symbols to libraries loaded later. It stays loaded. */
bool library_load(const char *const *files, bool global, const struct library_symbol *symbols,
                  int count, struct yoke_status *status);

/* For a table of pointers that are named and typed as the library's header declares them.
 * The second macro's extra step lets the header rename a function, as cuda.h does. */
#define LIBRARY_POINTER(name) __typeof__(name) *(name);
#define LIBRARY_NAME(name) #name

#endif
