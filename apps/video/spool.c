#include "video/spool.h"

#include "base/status.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

enum { PAGE_RECORDS = 64 };

FILE *nameless_file(void)
{
    const char *folder = getenv("TMPDIR");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/yoke-video-XXXXXX", folder && *folder ? folder : "/tmp");
    int file = mkstemp(path);
    if (file < 0)
        return NULL;
    unlink(path);
    return fdopen(file, "w+");
}

static void transfer(struct spool *spool, char *records, long number, bool writes)
{
    size_t bytes = PAGE_RECORDS * spool->record_bytes;
    off_t offset = number * (off_t)bytes;
    errno = ENOSPC;
    if (spool->error || !(spool->file || (spool->file = nameless_file())) ||
        (writes ? pwrite(fileno(spool->file), records, bytes, offset)
                : pread(fileno(spool->file), records, bytes, offset)) != (ssize_t)bytes) {
        spool->error = spool->error ? spool->error : errno;
        memset(records, 0, bytes);
    }
}

static char *record_at(struct spool *spool, long index, bool changes)
{
    long number = index / PAGE_RECORDS;
    __typeof__(*spool->pages) *page = &spool->pages[number % SPOOL_PAGES];
    if (!page->records) {
        page->records = grow_or_end(NULL, PAGE_RECORDS, spool->record_bytes);
    } else if (page->number != number) {
        if (page->is_changed)
            transfer(spool, page->records, page->number, true);
        if (number * PAGE_RECORDS < spool->count)
            transfer(spool, page->records, number, false);
        page->is_changed = false;
    }
    page->number = number;
    page->is_changed |= changes;
    return page->records + (size_t)(index % PAGE_RECORDS) * spool->record_bytes;
}

void spool_append(struct spool *spool, const void *record)
{
    memcpy(record_at(spool, spool->count, true), record, spool->record_bytes);
    spool->count++;
}

const void *spool_at(struct spool *spool, long index)
{
    return record_at(spool, index, false);
}

void spool_clear(struct spool *spool)
{
    for (int i = 0; i < SPOOL_PAGES; i++)
        free(spool->pages[i].records);
    if (spool->file)
        fclose(spool->file);
    *spool = (struct spool){.record_bytes = spool->record_bytes};
}
