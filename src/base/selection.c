#include "base/selection.h"

#include "base/status.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_LOOP_ENTRIES = 64 };

/* One of YOKE_LOOPS's entries: [-]FILE[:LINE]. */
struct loop_entry {
    const char *file;
    int length, whole_length;
    uint64_t line; /* 0 for all */
    bool excludes, valid;
};

static bool next_loop_entry(const char **rest, struct loop_entry *entry)
{
    const char *start = *rest + strspn(*rest, ",; \t");
    *rest = start + strcspn(start, ",;");
    *entry = (struct loop_entry){
        .file = start + (*start == '-'), .excludes = *start == '-', .valid = true};
    entry->length = entry->whole_length = (int)(*rest - entry->file);
    const char *colon = memrchr(entry->file, ':', (size_t)entry->length);
    if (colon) {
        char *end;
        entry->line = strtoull(colon + 1, &end, 10);
        entry->length = (int)(colon - entry->file);
        entry->valid =
            isdigit((unsigned char)colon[1]) && entry->line && end + strspn(end, " \t") == *rest;
    }
    while (entry->length && isblank((unsigned char)entry->file[entry->length - 1]))
        entry->length--;
    entry->valid &= memchr(entry->file, '.', (size_t)entry->length) != NULL;
    return *start;
}

bool selection_read(struct selection *selection, const char *value)
{
    bool is_word = strcasecmp(value, "none") == 0 || strcasecmp(value, "all") == 0;
    selection->none = strcasecmp(value, "none") == 0;
    snprintf(selection->entries, sizeof selection->entries, "%s", is_word ? "" : value);
    int count = 0;
    struct loop_entry entry;
    for (const char *rest = selection->entries; next_loop_entry(&rest, &entry);)
        if (!entry.valid || ++count > MOST_LOOP_ENTRIES)
            return false;
    return true;
}

bool selection_picks(const struct selection *selection, const char *file, int line, uint64_t *named)
{
    bool restricted = selection->none, included = false, excluded = false;
    struct loop_entry entry;
    uint64_t bit = 1;
    for (const char *rest = selection->entries; next_loop_entry(&rest, &entry); bit <<= 1) {
        int folder = (int)strlen(file) - entry.length;
        restricted |= !entry.excludes;
        if (folder < 0 || (folder && file[folder - 1] != '/') ||
            strncmp(file + folder, entry.file, (size_t)entry.length) != 0 ||
            (entry.line && entry.line != (uint64_t)line))
            continue;
        *named |= bit;
        *(entry.excludes ? &excluded : &included) = true;
    }
    return !excluded && (included || !restricted);
}

void selection_warn_of_unused(const struct selection *selection, uint64_t named)
{
    struct loop_entry entry;
    for (const char *rest = selection->entries; next_loop_entry(&rest, &entry); named >>= 1)
        if (!(named & 1))
            say("warning: YOKE_LOOPS names '%.*s', where no loop is lifted; give the line of the "
                "pragma",
                entry.whole_length, entry.file);
}
