/* Reads the SOFTGPU_* variables and CUDA_VISIBLE_DEVICES. A bad value makes cuInit fail. */
#include "driver/driver.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

struct options options;

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static bool read_number(const char *text, uint64_t most, uint64_t *number)
{
    char *end;
    errno = 0;
    *number = strtoull(text, &end, 10);
    return *text >= '0' && *text <= '9' && !*end && !errno && *number <= most;
}

static uint64_t number_variable(const char *name, uint64_t unset, uint64_t most)
{
    const char *text = variable(name);
    uint64_t number = unset;
    if (!text || read_number(text, most, &number))
        return number;
    report("%s is '%s', but must be a number from 0 to %" PRIu64, name, text, most);
    options.valid = false;
    return unset;
}

/* It may have a fraction, so that a small program can outgrow the device. */
static double memory_mb(void)
{
    enum { UNSET = 1024, MOST = 1 << 19 };
    const char *text = variable("SOFTGPU_MEMORY_MB");
    if (!text)
        return UNSET;
    char *end;
    double mb = strtod(text, &end);
    if (!*end && mb >= 0 && mb <= MOST)
        return mb;
    report("SOFTGPU_MEMORY_MB is '%s', but must be a number from 0 to %d", text, MOST);
    options.valid = false;
    return UNSET;
}

/* The first bytes differ, so that a short prefix names one device. */
void device_uuid(int physical, CUuuid *uuid)
{
    memcpy(uuid->bytes, "?yoke's soft GPU", sizeof uuid->bytes);
    uuid->bytes[0] = (char)physical;
}

static bool has_uuid_prefix(int physical, const char *prefix)
{
    CUuuid uuid;
    device_uuid(physical, &uuid);
    char text[64] = "GPU", *end = text + strlen(text);
    for (int i = 0; i < COUNT(uuid.bytes); i++) {
        bool opens_group = i == 0 || (i >= 4 && i <= 10 && i % 2 == 0);
        end += sprintf(end, "%s%02x", opens_group ? "-" : "", (unsigned char)uuid.bytes[i]);
    }
    return starts_with(text, prefix);
}

/* Returns -1 unless `word` names exactly one device. */
static int device_named(const char *word, int count)
{
    uint64_t index;
    if (!starts_with(word, "GPU-"))
        return read_number(word, MOST_DEVICES, &index) && (int)index < count ? (int)index : -1;
    int found = -1, matches = 0;
    for (int physical = 0; physical < count; physical++) {
        if (has_uuid_prefix(physical, word)) {
            found = physical;
            matches++;
        }
    }
    return matches == 1 ? found : -1;
}

/* The list ends at its first entry that names no further device. */
static void read_visible_devices(int count)
{
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    if (!visible) {
        for (; options.device_count < count; options.device_count++)
            options.physical[options.device_count] = options.device_count;
        return;
    }
    char *list = must(strdup(visible)), *rest = list;
    for (uint32_t seen = 0; rest;) {
        int physical = device_named(strsep(&rest, ","), count);
        if (physical < 0 || seen >> physical & 1)
            break;
        seen |= 1U << physical;
        options.physical[options.device_count++] = physical;
    }
    free(list);
}

static bool is_exported(const char *name)
{
    char versioned[80];
    snprintf(versioned, sizeof versioned, "%s_v2", name);
    void *self = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (!self)
        return false;
    bool found = starts_with(name, "cu") && !strchr(name, '_') &&
                 (dlsym(self, versioned) || dlsym(self, name));
    dlclose(self);
    return found;
}

static CUresult fitting_error(const char *name)
{
    static const struct {
        const char *part;
        CUresult error;
    } ERRORS[] = {
        {"cuInit", CUDA_ERROR_NO_DEVICE},
        {"Alloc", CUDA_ERROR_OUT_OF_MEMORY},
        {"Create", CUDA_ERROR_OUT_OF_MEMORY},
        {"Retain", CUDA_ERROR_DEVICE_UNAVAILABLE},
        {"EnablePeerAccess", CUDA_ERROR_TOO_MANY_PEERS},
        {"ModuleLoad", CUDA_ERROR_INVALID_PTX},
        {"GetFunction", CUDA_ERROR_NOT_FOUND},
        {"Launch", CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES},
        {"Synchronize", CUDA_ERROR_LAUNCH_FAILED},
        {"Query", CUDA_ERROR_LAUNCH_FAILED},
    };
    for (int i = 0; i < COUNT(ERRORS); i++)
        if (strstr(name, ERRORS[i].part))
            return ERRORS[i].error;
    return CUDA_ERROR_UNKNOWN;
}

static bool read_injection(char *text, struct injection *injection)
{
    const char *name = strsep(&text, ":"), *first = strsep(&text, ":"), *code = text;
    uint64_t number;
    *injection = (struct injection){.first = 1, .error = fitting_error(name)};
    snprintf(injection->name, sizeof injection->name, "%s", name);
    if (code)
        injection->error =
            read_number(code, CUDA_ERROR_UNKNOWN, &number) ? (CUresult)number : error_named(code);
    return is_exported(injection->name) && injection->error &&
           (!first || (read_number(first, UINT64_MAX, &injection->first) && injection->first));
}

static void read_injections(const char *text)
{
    char *list = must(strdup(text)), *rest = list;
    bool ok = true;
    while (rest && ok)
        ok = options.injection_count < MOST_INJECTIONS &&
             read_injection(strsep(&rest, ","), &options.injections[options.injection_count++]);
    free(list);
    if (ok)
        return;
    report("SOFTGPU_FAIL is '%s', but must list up to %d of FUNCTION[:N[:CODE]]", text,
           MOST_INJECTIONS);
    options.injection_count = 0;
    options.valid = false;
}

static void open_log(const char *path)
{
    options.log = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (options.log >= 0)
        return;
    report("cannot open SOFTGPU_LOG '%s': %s", path, strerror(errno));
    options.valid = false;
}

void options_read(void)
{
    options = (struct options){.valid = true, .log = -1};
    read_visible_devices((int)number_variable("SOFTGPU_DEVICES", 1, MOST_DEVICES));
    options.memory_bytes = (uint64_t)(memory_mb() * (1 << 20));
    options.seed = number_variable("SOFTGPU_SEED", 1, UINT64_MAX);
    options.peer_access = number_variable("SOFTGPU_PEER", 1, 1);
    const char *failures = variable("SOFTGPU_FAIL"), *log = variable("SOFTGPU_LOG");
    if (failures)
        read_injections(failures);
    if (log)
        open_log(log);
}
