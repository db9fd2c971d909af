#include "runtime/json.h"

#include "base/common.h"

#define SYMBOL(name) {LIBRARY_NAME(name), (void *)&json.name},

struct jansson json;

bool json_start(struct yoke_status *status)
{
    static const struct library_symbol SYMBOLS[] = {JSON_CALLS(SYMBOL)};
    /* The build's own may be one that the loader does not know, as from conda-forge or Spack. */
    static const char *const FILES[] = {"libjansson.so.4", JANSSON_FOLDER "/libjansson.so.4", NULL};
    return library_load(FILES, false, SYMBOLS, COUNT(SYMBOLS), status);
}

json_t *json_text(const char *bytes)
{
    json_t *string = json.json_string(bytes);
    return string ? string : json.json_string("(not UTF-8)");
}
