#include "remote/wire/key.h"

#include "base/common.h"
#include "remote/wire/fields.h"

#include <openssl/crypto.h>
#include <strings.h>

bool key_set_tenant(struct key *key, const char *name, struct yoke_status *status)
{
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                 "0123456789.-_");
    if (!length || name[length] || length > LONGEST_TENANT)
        return status_fail(status, "a tenant's name is 1 to %d letters, digits, '.', '-' and '_'",
                           LONGEST_TENANT);
    memcpy(key->tenant, name, length + 1);
    return true;
}

bool key_set_secret(struct key *key, const char *hex, struct yoke_status *status)
{
    size_t bytes = 0;
    return (OPENSSL_hexstr2buf_ex(key->secret, KEY_BYTES, &bytes, hex, '\0') &&
            bytes == KEY_BYTES) ||
           status_fail(status, "a key is %d hexadecimal digits", 2 * KEY_BYTES);
}

void key_print_secret(FILE *file, const struct key *key)
{
    fputs("key = ", file);
    for (int i = 0; i < KEY_BYTES; i++)
        fprintf(file, "%02x", key->secret[i]);
    fputc('\n', file);
}

void key_file_print(FILE *file, const struct key *key)
{
    fprintf(file, "format = %d\ntenant = %s\n", FIELDS_FORMAT, key->tenant);
    key_print_secret(file, key);
}

struct reading {
    struct key *key;
    bool has_secret;
};

static bool take_field(void *context, const struct field *field, struct yoke_status *status)
{
    struct reading *reading = context;
    if (*field->section)
        return status_fail(status, "this is a tenants file; a client needs the key file that "
                                   "'yoke serve --add-tenant' printed");
    if (strcasecmp(field->name, "tenant") == 0 && !*reading->key->tenant)
        return key_set_tenant(reading->key, field->value, status);
    if (strcasecmp(field->name, "key") == 0 && !reading->has_secret)
        return reading->has_secret = key_set_secret(reading->key, field->value, status);
    return status_fail(status, "a key file has one 'tenant', one 'key' and nothing else");
}

bool key_file_read(struct key *key, const char *path, const char *tenant,
                   struct yoke_status *status)
{
    *key = (struct key){0};
    struct reading reading = {.key = key};
    if (!fields_read(path, take_field, &reading, status))
        return false;
    if (!*key->tenant || !reading.has_secret)
        return status_fail(status, "cannot read '%s': it lacks the line '%s = ...'", path,
                           reading.has_secret ? "tenant" : "key");
    if (tenant && strcasecmp(tenant, key->tenant) != 0)
        return status_fail(status, "'%s' is the key of %s, not of %s", path, key->tenant, tenant);
    return true;
}
