#include "base/library.h"

#include <dlfcn.h>
#include <string.h>

bool library_load(const char *const *files, bool global, const struct library_symbol *symbols,
                  int count, struct yoke_status *status)
{
    void *library = NULL;
    for (int i = 0; files[i] && !library; i++) {
        library = dlopen(files[i], RTLD_NOW | (global ? RTLD_GLOBAL : RTLD_LOCAL));
        if (!library && i == 0)
            status_fail(status, "%s", dlerror());
    }
    if (!library)
        return false;
    for (int i = 0; i < count; i++) {
        void *address = dlsym(library, symbols[i].name);
        if (!address)
            return status_fail(status, "%s", dlerror());
        memcpy(symbols[i].pointer, (const void *)&address, sizeof address);
    }
    return true;
}
