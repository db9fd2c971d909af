#include "runtime/json.h"

#include "base/common.h"

#define SYMBOL(name) {LIBRARY_NAME(name), (void *)&json.name},

struct jansson json;

bool json_start(struct yoke_status *status)
{
    static const struct library_symbol SYMBOLS[] = {JSON_CALLS(SYMBOL)};
    return library_load((const char *[]){"libjansson.so.4", NULL}, false, SYMBOLS, COUNT(SYMBOLS),
                        status);
}

json_t *json_text(const char *bytes)
{
    json_t *string = json.json_string(bytes);
    return string ? string : json.json_string("(not UTF-8)");
}
