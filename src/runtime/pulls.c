#include "runtime/pulls.h"

#include "base/common.h"
#include "runtime/runtime.h"

#include <stdlib.h>

enum { MOST_PULLS = 1024 };

static struct pull pulls[MOST_PULLS];
static int count;

/* The texts are copied, since their library may be unloaded. */
void pulls_note(const char *place, const char *cause, int64_t bytes)
{
    if (!*runtime.settings.report || runtime.rank)
        return;
    struct pull *pull = pulls;
    while (pull < pulls + count &&
           !(same_text(pull->place, place) && same_text(pull->cause, cause)))
        pull++;
    if (pull == pulls + count) {
        if (count == MOST_PULLS || !(pull->place = strdup(place)) || !(pull->cause = strdup(cause)))
            return;
        count++;
    }
    pull->times++;
    pull->bytes += bytes;
}

const struct pull *pull_at(int index)
{
    return index < count ? &pulls[index] : NULL;
}
