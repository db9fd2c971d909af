#include "remote/broker/tenants.h"

#include "base/common.h"
#include "remote/wire/fields.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <openssl/rand.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/file.h>
#include <unistd.h>

const char *const PRIORITY_NAMES[PRIORITY_COUNT] = {"low", "normal", "high"};
static const char UNITS[] = "KMGT";

struct terms usual_terms(void)
{
    return (struct terms){
        .weight = 1, .priority = PRIORITY_NORMAL, .memory_bytes = NO_QUOTA, .most_clients = 64};
}

/* Plain decimals only. Returns what follows, or null. */
static const char *read_number(const char *text, double *number)
{
    char *end;
    *number = strtod(text, &end);
    return end > text && end == text + strspn(text, "0123456789.") ? end : NULL;
}

static bool read_weight(struct terms *terms, const char *text)
{
    const char *rest = read_number(text, &terms->weight);
    return rest && !*rest && terms->weight >= 0.01 && terms->weight <= 10000;
}

/* A bare number is refused: nobody means a quota of 8 bytes. */
static bool read_memory(struct terms *terms, const char *text)
{
    double bytes;
    const char *rest = read_number(text, &bytes);
    terms->memory_bytes = NO_QUOTA;
    if (!rest)
        return strcasecmp(text, "unlimited") == 0;
    rest += strspn(rest, " ");
    const char *unit = *rest ? strchr(UNITS, toupper((unsigned char)*rest++)) : NULL;
    if (!unit || (*rest && strcasecmp(rest, "B") != 0 && strcasecmp(rest, "iB") != 0))
        return false;
    bytes *= (double)(1ULL << 10 * (unit - UNITS + 1));
    if (bytes < 1024 || bytes > 0x1p60)
        return false;
    terms->memory_bytes = (uint64_t)bytes / 1024 * 1024;
    return true;
}

static bool read_priority(struct terms *terms, const char *text)
{
    for (terms->priority = 0; terms->priority < PRIORITY_COUNT; terms->priority++)
        if (strcasecmp(text, PRIORITY_NAMES[terms->priority]) == 0)
            return true;
    return false;
}

static bool read_clients(struct terms *terms, const char *text)
{
    char *end;
    long count = strtol(text, &end, 10);
    terms->most_clients = (int)count;
    return !*end && count >= 1 && count <= MOST_CLIENTS;
}

static const struct {
    const char *name;
    bool (*read)(struct terms *terms, const char *text);
    const char *expected;
} FIELDS[] = {
    {"key", NULL, NULL},
    {"weight", read_weight, "a number from 0.01 to 10000, such as 2 or 0.5"},
    {"memory", read_memory, "a size with its unit, such as 512M or 8G, or 'unlimited'"},
    {"priority", read_priority, "low, normal or high"},
    {"clients", read_clients, "a whole number from 1 to 256"},
};

static int find_field(const char *name)
{
    for (int i = 0; i < COUNT(FIELDS); i++)
        if (strcasecmp(name, FIELDS[i].name) == 0)
            return i;
    return -1;
}

bool terms_set(struct terms *terms, const char *name, const char *value, struct yoke_status *status)
{
    int i = find_field(name);
    if (i < 0)
        return status_fail(
            status, "'%.20s' is no field; use weight, memory, priority, clients or key", name);
    if (!FIELDS[i].read)
        return key_set_secret(&terms->key, value, status);
    return FIELDS[i].read(terms, value) || status_fail(status, "%s cannot be '%.20s'; use %s",
                                                       FIELDS[i].name, value, FIELDS[i].expected);
}

static bool enrol(struct roster *roster, const char *name, struct yoke_status *status)
{
    if (strcasecmp(name, OWNER) == 0)
        return status_fail(status, "the name '" OWNER "' is kept for whoever runs the server");
    for (int i = 0; i < roster->count; i++)
        if (strcasecmp(name, roster->tenants[i].key.tenant) == 0)
            return status_fail(status, "there is already a tenant %s", name);
    if (roster->count == MOST_TENANTS)
        return status_fail(status, "a server has at most %d tenants", MOST_TENANTS);
    roster->tenants[roster->count] = usual_terms();
    return key_set_tenant(&roster->tenants[roster->count++].key, name, status);
}

struct reading {
    struct roster *roster;
    unsigned given[MOST_TENANTS]; /* a bit for each of FIELDS */
};

static bool take_field(void *context, const struct field *field, struct yoke_status *status)
{
    struct reading *reading = context;
    if (!field->name)
        return enrol(reading->roster, field->section, status);
    int tenant = reading->roster->count - 1, index = find_field(field->name);
    if (tenant < 0)
        return status_fail(status, "'%.20s' comes before any tenant's [NAME]", field->name);
    unsigned bit = index < 0 ? 0 : 1U << index;
    if (reading->given[tenant] & bit)
        return status_fail(status, "'%s' is given twice", FIELDS[index].name);
    reading->given[tenant] |= bit;
    return terms_set(&reading->roster->tenants[tenant], field->name, field->value, status);
}

bool roster_read(struct roster *roster, const char *path, struct yoke_status *status)
{
    struct reading reading = {.roster = roster};
    roster->count = 0;
    if (!fields_read(path, take_field, &reading, status))
        return false;
    for (int i = 0; i < roster->count; i++)
        if (!(reading.given[i] & 1))
            return status_fail(status, "cannot read '%s': tenant %s has no key", path,
                               roster->tenants[i].key.tenant);
    return true;
}

static void print_terms(FILE *file, const struct terms *terms)
{
    fprintf(file, "\n[%s]\nweight = %.10g\n", terms->key.tenant, terms->weight);
    uint64_t size = terms->memory_bytes >> 10;
    const char *unit = UNITS;
    for (; unit[1] && size % 1024 == 0; unit++)
        size >>= 10;
    if (terms->memory_bytes == NO_QUOTA)
        fputs("memory = unlimited\n", file);
    else
        fprintf(file, "memory = %" PRIu64 "%c\n", size, *unit);
    fprintf(file, "priority = %s\nclients = %d\n", PRIORITY_NAMES[terms->priority],
            terms->most_clients);
    key_print_secret(file, &terms->key);
}

/* Appending keeps the comments that its owner has written. The key goes out first, so that no
 * tenant is added whose key was lost. */
static bool append(FILE *file, const char *path, struct terms *terms, FILE *key_file,
                   struct yoke_status *status)
{
    struct roster roster = {0};
    flock(fileno(file), LOCK_EX);
    bool is_new = lseek(fileno(file), 0, SEEK_END) == 0;
    if ((!is_new && !roster_read(&roster, path, status)) ||
        !enrol(&roster, terms->key.tenant, status))
        return false;
    if (RAND_priv_bytes(terms->key.secret, KEY_BYTES) != 1)
        return status_fail(status, "there is no randomness for a key");
    key_file_print(key_file, &terms->key);
    if (fflush(key_file) != 0)
        return status_fail(status, "cannot print the key: %s", strerror(errno));
    if (is_new)
        fprintf(file, "format = %d\n", FIELDS_FORMAT);
    print_terms(file, terms);
    return (fflush(file) == 0 && fsync(fileno(file)) == 0) ||
           status_fail(status, "cannot write '%s': %s", path, strerror(errno));
}

bool roster_add(const char *path, struct terms *terms, FILE *key_file, struct yoke_status *status)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "a");
    if (!file)
        return status_fail(status, "cannot write '%s': %s", path, strerror(errno));
    bool ok = append(file, path, terms, key_file, status);
    fclose(file);
    return ok;
}
