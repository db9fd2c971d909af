#include "compiler/front/libclang.h"

#include "base/common.h"
#include "base/library.h"

struct clang_calls clang;

#define SYMBOL(name) {"clang_" #name, (void *)&clang.name},

/* The file that yoke was built with comes first, and then one of that name wherever it may be. */
bool libclang_load(struct yoke_status *status)
{
    static const struct library_symbol SYMBOLS[] = {CLANG_CALLS(SYMBOL)};
    static bool is_loaded;
    const char *const files[] = {LIBCLANG_FILE, LIBCLANG_NAME, NULL};
    is_loaded = is_loaded || library_load(files, false, SYMBOLS, COUNT(SYMBOLS), status);
    return is_loaded;
}
