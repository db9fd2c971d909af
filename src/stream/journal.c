#include "stream/journal.h"

#include "base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define FAMILY "yoke journal "
static const char HEADER[16] = FAMILY "1\n";

/* A job that has just been killed may hold the lock for a moment more. */
static const double LOCK_WAIT_S = 3;

struct record {
    uint64_t checksum, bytes;
    struct key key;
};

/* A slot of the index holds a record's offset in units of 16 bytes, below a part of its key. */
enum { OFFSET_BITS = 42, OFFSET_UNIT = 16 };

struct journal {
    char *path;
    int file;
    pthread_mutex_t lock;
    uint64_t end;
    bool is_broken;            /* a write has failed, and nothing after it could be read... */
    struct yoke_status damage; /* ...for this reason */
    uint64_t *slots;
    size_t slot_count;
};

static bool fail(const struct journal *journal, const char *verb, struct yoke_status *status)
{
    return status_fail(status, "cannot %s the journal '%.300s': %s", verb, journal->path,
                       strerror(errno));
}

static uint64_t checksum_of(const struct record *record)
{
    return key_add((struct key){0}, &record->bytes,
                   sizeof *record - sizeof record->checksum + record->bytes)
        .low;
}

/* Past its limit on a file's size a process would be killed rather than told. */
static bool append(struct journal *journal, const char *bytes, size_t count,
                   struct yoke_status *status)
{
    struct rlimit limit;
    errno = EFBIG;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && journal->end + count > limit.rlim_cur)
        return fail(journal, "write", status);
    while (count) {
        ssize_t written = pwrite(journal->file, bytes, count, (off_t)journal->end);
        if (written < 0 && errno != EINTR)
            return fail(journal, "write", status);
        written = MAX(written, 0);
        bytes += written;
        count -= (size_t)written;
        journal->end += (uint64_t)written;
    }
    return true;
}

/* Reads the record that `in` is at, of which at most `left` bytes can be there. */
static bool read_record(FILE *in, uint64_t left, struct column *buffer)
{
    struct record head;
    if (left < sizeof head || fread(&head, sizeof head, 1, in) != 1 ||
        head.bytes > left - sizeof head || head.bytes % OFFSET_UNIT || !head.bytes)
        return false;
    buffer->used = 0;
    column_append(buffer, &head, sizeof head);
    column_reserve(buffer, head.bytes);
    buffer->used += fread(buffer->bytes + sizeof head, 1, head.bytes, in);
    return buffer->used == sizeof head + head.bytes &&
           checksum_of((const struct record *)buffer->bytes) == head.checksum;
}

/* Returns how many records are whole, and sets the end. Given slots, it also fills those. */
static size_t scan(struct journal *journal, FILE *in, uint64_t size)
{
    struct column buffer = {0};
    size_t count = 0;
    fseek(in, sizeof HEADER, SEEK_SET);
    for (journal->end = sizeof HEADER; read_record(in, size - journal->end, &buffer); count++) {
        struct key key = ((const struct record *)buffer.bytes)->key;
        if (journal->slots && count < journal->slot_count - 1) {
            size_t at = key.low % journal->slot_count;
            uint64_t tag = key.high >> OFFSET_BITS;
            while (journal->slots[at] && journal->slots[at] >> OFFSET_BITS != tag)
                at = (at + 1) % journal->slot_count;
            journal->slots[at] = tag << OFFSET_BITS | journal->end / OFFSET_UNIT;
        }
        journal->end += buffer.used;
    }
    column_free(&buffer);
    return count;
}

static bool read_records(struct journal *journal, uint64_t size, struct yoke_status *status)
{
    FILE *in = fopen(journal->path, "rbe");
    if (!in)
        return fail(journal, "read", status);
    size_t count = scan(journal, in, size);
    journal->slot_count = count + count / 2 + 2;
    journal->slots = zeroed(journal->slot_count, sizeof *journal->slots);
    scan(journal, in, journal->end);
    bool is_read = !ferror(in) || fail(journal, "read", status);
    fclose(in);
    return is_read &&
           (ftruncate(journal->file, (off_t)journal->end) == 0 || fail(journal, "shorten", status));
}

static bool take_lock(struct journal *journal, struct yoke_status *status)
{
    for (double start_s = clock_seconds();
         flock(journal->file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK; pause_since(start_s))
        if (clock_seconds() - start_s > LOCK_WAIT_S)
            return status_fail(status, "the journal '%.300s' is in use by another job",
                               journal->path);
    return true;
}

static bool load(struct journal *journal, struct yoke_status *status)
{
    struct stat about;
    char header[sizeof HEADER];
    if (journal->file < 0)
        return fail(journal, "open", status);
    if (!take_lock(journal, status))
        return false;
    if (fstat(journal->file, &about) != 0)
        return fail(journal, "read", status);
    size_t count = MIN((size_t)about.st_size, sizeof header);
    if (pread(journal->file, header, count, 0) != (ssize_t)count)
        return fail(journal, "read", status);
    if (memcmp(header, HEADER, count) == 0)
        return count < sizeof HEADER ? append(journal, HEADER, sizeof HEADER, status)
                                     : read_records(journal, (uint64_t)about.st_size, status);
    bool is_newer = count == sizeof header && memcmp(header, FAMILY, strlen(FAMILY)) == 0;
    return status_fail(status, "'%.300s' is %s, and has been left as it is", journal->path,
                       is_newer ? "the journal of a newer yoke" : "not a journal");
}

struct journal *journal_open(const char *path, struct yoke_status *status)
{
    struct journal *journal = zeroed(1, sizeof *journal);
    journal->path = memcpy(zeroed(strlen(path) + 1, 1), path, strlen(path));
    journal->file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    pthread_mutex_init(&journal->lock, NULL);
    if (load(journal, status))
        return journal;
    journal_close(journal);
    return NULL;
}

void journal_close(struct journal *journal)
{
    if (journal->file >= 0)
        close(journal->file);
    free(journal->slots);
    free(journal->path);
    free(journal);
}

struct journal *journal_shared(const char *path, struct yoke_status *status)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct journal *shared;
    pthread_mutex_lock(&lock);
    struct journal *journal = shared = shared ? shared : journal_open(path, status);
    pthread_mutex_unlock(&lock);
    return journal;
}

/* Two keys that the index cannot tell apart cost only the older one's result. */
struct column journal_find(const struct journal *journal, struct key key)
{
    struct column entry = {0};
    if (!journal->slots)
        return entry;
    size_t at = key.low % journal->slot_count;
    while (journal->slots[at] && journal->slots[at] >> OFFSET_BITS != key.high >> OFFSET_BITS)
        at = (at + 1) % journal->slot_count;
    off_t offset = (off_t)(journal->slots[at] & (BIT(OFFSET_BITS) - 1)) * OFFSET_UNIT;
    struct record head;
    if (!offset || pread(journal->file, &head, sizeof head, offset) != sizeof head ||
        !same_key(head.key, key))
        return entry;
    column_reserve(&entry, head.bytes);
    offset += (off_t)sizeof head;
    for (ssize_t count = 1; entry.used < head.bytes && count > 0;
         entry.used += (size_t)MAX(count, 0))
        count = pread(journal->file, entry.bytes + entry.used, head.bytes - entry.used,
                      offset + (off_t)entry.used);
    if (entry.used < head.bytes)
        column_free(&entry);
    return entry;
}

void entry_apply(const struct graph *graph, struct column entry, struct work *work)
{
    const struct value *value = column_first(&entry);
    work->skipped[work->done++] = value->bytes ? 0 : work->nodes;
    for (int c = 0; c < graph->column_count; c++) {
        if (column_leaves(graph, c, work->nodes)) {
            value = value_next(value);
            column_put(&work->columns[c], value->data, value->bytes);
        }
    }
}

static void add_records(struct column *records, const struct graph *graph, const struct work *work,
                        const struct key *keys)
{
    const struct value *values[MAX_COLUMNS];
    for (int c = 0; c < graph->column_count; c++)
        values[c] = column_leaves(graph, c, work->nodes) ? column_first(&work->columns[c]) : NULL;
    for (int i = 0; i < work->done; i++) {
        size_t start = records->used;
        column_append(records, &(struct record){.key = keys[i]}, sizeof(struct record));
        column_put(records, "y", !(work->skipped[i] & work->nodes));
        for (int c = 0; c < graph->column_count; c++) {
            if (values[c]) {
                column_put(records, values[c]->data, values[c]->bytes);
                values[c] = value_next(values[c]);
            }
        }
        struct record *record = (struct record *)(records->bytes + start);
        record->bytes = records->used - start - sizeof *record;
        record->checksum = checksum_of(record);
        if (work->skipped[i] & graph->nodes[first_of(work->nodes)].after)
            records->used = start; /* it did not run */
    }
}

bool journal_add(struct journal *journal, const struct graph *graph, const struct work *work,
                 const struct key *keys, struct yoke_status *status)
{
    struct column records = {0};
    add_records(&records, graph, work, keys);
    pthread_mutex_lock(&journal->lock);
    bool is_written =
        !journal->is_broken && append(journal, records.bytes, records.used, &journal->damage);
    if ((journal->is_broken = !is_written))
        *status = journal->damage;
    pthread_mutex_unlock(&journal->lock);
    column_free(&records);
    return is_written;
}

bool journal_sync(struct journal *journal, struct yoke_status *status)
{
    return fdatasync(journal->file) == 0 || errno == EINVAL || fail(journal, "write", status);
}
