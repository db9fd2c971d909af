#include "base/settings.h"

#include "base/common.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <time.h>
#include <unistd.h>

const char *const GPU_KINDS[GPU_KIND_COUNT] = {"cuda", "opencl"};
const char *const ISA_NAMES[YOKE_ISA_COUNT] = {"scalar", "sse2", "avx2", "avx512", "neon", "wide"};

const char *const SCHEDULE_NAMES[] = {"lps", "static", "dynamic", "guided"};

enum { LONGEST_NAME = 64, LONGEST_QUOTE = 100 };

static int find_word(const char *word, const char *const *words, int count)
{
    for (int i = 0; i < count; i++)
        if (strcasecmp(word, words[i]) == 0)
            return i;
    return -1;
}

static bool read_number(const char *text, uint64_t *number)
{
    char *end;
    errno = 0;
    *number = strtoull(text, &end, 10);
    return isdigit((unsigned char)*text) && !*end && !errno;
}

static bool read_device(struct settings *settings, char *item)
{
    const char *name = strsep(&item, ":");
    uint64_t index = 0;
    if (item && (!read_number(item, &index) || index > INT_MAX))
        return false;
    if (strcasecmp(name, "cpu") == 0) {
        settings->use_cpu = true;
        return index == 0;
    }
    int kind = find_word(name, GPU_KINDS, GPU_KIND_COUNT);
    if (kind < 0 || settings->named_count == MAX_NAMED_DEVICES)
        return false;
    settings->named[settings->named_count++] =
        (struct named_device){kind, item ? (int)index : EVERY_DEVICE};
    return true;
}

static bool read_devices(struct settings *settings, char *value)
{
    settings->devices_named = true;
    settings->use_cpu = false;
    for (char *item; (item = strsep(&value, ",; \t"));)
        if (*item && !read_device(settings, item))
            return false;
    return settings->use_cpu || settings->named_count;
}

static bool read_require(struct settings *settings, char *value)
{
    settings->require_gpu = true;
    return strcasecmp(value, "gpu") == 0;
}

static bool read_schedule(struct settings *settings, char *value)
{
    int kind = find_word(strsep(&value, ", "), SCHEDULE_NAMES, COUNT(SCHEDULE_NAMES));
    uint64_t chunk = 0;
    if (value &&
        (kind != SCHEDULE_DYNAMIC || !read_number(value + strspn(value, ", "), &chunk) || !chunk))
        return false;
    settings->schedule = (enum schedule_kind)MAX(kind, 0);
    settings->chunk = (long)MIN(chunk, (uint64_t)INT_MAX);
    return kind >= 0;
}

static bool read_split(struct settings *settings, char *value)
{
    settings->force_split = true;
    settings->split_seed = (uint64_t)time(NULL) ^ (uint64_t)getpid() << 32;
    if ((settings->splits_evenly = strcasecmp(value, "even") == 0))
        return true;
    return strcasecmp(strsep(&value, ":"), "force") == 0 &&
           (!value || read_number(value, &settings->split_seed));
}

static bool read_isa(struct settings *settings, char *value)
{
    int isa = find_word(value, ISA_NAMES, YOKE_ISA_WIDE);
    settings->isa_cap = (enum yoke_isa)MAX(isa, 0);
    return isa >= 0;
}

static bool read_switch(bool *setting, const char *value)
{
    *setting = same_text(value, "1");
    return *setting || same_text(value, "0");
}

static bool read_cluster(struct settings *settings, char *value)
{
    return read_switch(&settings->cluster, value);
}

static bool read_summary(struct settings *settings, char *value)
{
    return read_switch(&settings->summary, value);
}

static bool read_check(struct settings *settings, char *value)
{
    return read_switch(&settings->check, value);
}

static bool read_resident(struct settings *settings, char *value)
{
    return read_switch(&settings->resident, value);
}

static bool read_patience(struct settings *settings, char *value)
{
    uint64_t seconds;
    bool is_number = read_number(value, &seconds);
    settings->patience_s = (double)seconds;
    return is_number && seconds;
}

static bool read_ship(struct settings *settings, char *value)
{
    return read_switch(&settings->ship, value);
}

static bool read_models(struct settings *settings, char *value)
{
    return read_switch(&settings->models, value);
}

static bool read_loops(struct settings *settings, char *value)
{
    return selection_read(&settings->loops, value);
}

/* Made absolute, because the program may change its folder before yoke uses the path. */
static bool read_path(char path[PATH_MAX], const char *value)
{
    char folder[PATH_MAX];
    if (*value == '/' || !getcwd(folder, sizeof folder))
        return snprintf(path, PATH_MAX, "%s", value) < PATH_MAX;
    return snprintf(path, PATH_MAX, "%s/%s", folder, value) < PATH_MAX;
}

static bool read_report(struct settings *settings, char *value)
{
    return read_path(settings->report, value);
}

static bool read_trace(struct settings *settings, char *value)
{
    return read_path(settings->trace, value);
}

static bool read_journal(struct settings *settings, char *value)
{
    return read_path(settings->journal, value);
}

static bool read_plugins(struct settings *settings, char *value)
{
    return read_path(settings->plugin_folder, value);
}

static const struct {
    const char *name;
    bool (*read)(struct settings *settings, char *value); /* null if the runtime ignores it */
    const char *expected;
} TABLE[] = {
    {"YOKE_DEVICES", read_devices,
     "a list of cpu, cuda and opencl, such as 'cpu,cuda' or 'opencl:1'"},
    {"YOKE_REQUIRE", read_require, "'gpu'"},
    {"YOKE_SCHEDULE", read_schedule,
     "lps, static, dynamic or guided, or a chunk as in 'dynamic,64'"},
    {"YOKE_SPLIT", read_split, "'even', 'force' or 'force:SEED', where SEED is a whole number"},
    {"YOKE_ISA", read_isa, "scalar, sse2, avx2, avx512 or neon"},
    {"YOKE_CLUSTER", read_cluster, "0 or 1"},
    {"YOKE_SUMMARY", read_summary, "0 or 1"},
    {"YOKE_CHECK", read_check, "0 or 1"},
    {"YOKE_RESIDENT", read_resident, "0 or 1"},
    {"YOKE_MODELS", read_models, "0 or 1"},
    {"YOKE_LOOPS", read_loops,
     "'none', or up to 64 places such as '-heat.c:41,-solve.c' (all but those) or 'heat.c:41' "
     "(only that)"},
    {"YOKE_REPORT", read_report, "a shorter path"},
    {"YOKE_TRACE", read_trace, "a shorter path"},
    {"YOKE_JOURNAL", read_journal, "a shorter path"},
    {"YOKE_PATIENCE", read_patience, "a whole number of seconds, from 1"},
    {"YOKE_PLUGINS", read_plugins, "a shorter path"},
    {"YOKE_SHIP", read_ship, "0 or 1"},
    {"YOKE_MPIRUN", NULL, NULL},
    {"YOKE_CC", NULL, NULL},
    {"YOKE_SERVER", NULL, NULL},
    {"YOKE_KEY", NULL, NULL},
};

static int find_setting(const char *variable)
{
    for (int i = 0; i < COUNT(TABLE); i++)
        if (starts_with(variable, TABLE[i].name) && variable[strlen(TABLE[i].name)] == '=')
            return i;
    return -1;
}

/* Blanks at either end come from scripts saved with CRLF, and from careless quoting. */
static int trim(const char **value)
{
    *value += strspn(*value, " \t");
    size_t length = strlen(*value);
    while (length && isspace((unsigned char)(*value)[length - 1]))
        length--;
    return (int)length;
}

bool settings_read(struct settings *settings, char *const *environment, struct yoke_status *status)
{
    *settings = (struct settings){.use_cpu = true,
                                  .cluster = true,
                                  .resident = true,
                                  .models = true,
                                  .patience_s = 10,
                                  .isa_cap = YOKE_ISA_COUNT};
    for (; environment && *environment; environment++) {
        int i = find_setting(*environment);
        if (i < 0 || !TABLE[i].read)
            continue;
        const char *value = strchr(*environment, '=') + 1;
        int length = trim(&value);
        char copy[PATH_MAX];
        bool fits = snprintf(copy, sizeof copy, "%.*s", length, value) < PATH_MAX;
        if (!fits || (length && !TABLE[i].read(settings, copy)))
            return status_fail(status, "%s cannot be '%.*s'; use %s", TABLE[i].name,
                               MIN(length, LONGEST_QUOTE), value, TABLE[i].expected);
    }
    settings->force_split |= settings->check;
    return true;
}

static int edit_distance(const char *a, int a_length, const char *b)
{
    int row[LONGEST_NAME + 1] = {0};
    for (int i = 0; i <= a_length; i++)
        row[i] = i;
    for (; *b; b++) {
        int diagonal = row[0]++;
        for (int i = 1; i <= a_length; i++) {
            int replace = diagonal + (toupper((unsigned char)a[i - 1]) != *b);
            diagonal = row[i];
            row[i] = MIN(replace, MIN(row[i], row[i - 1]) + 1);
        }
    }
    return row[a_length];
}

void settings_warn_of_strangers(char *const *environment)
{
    for (; environment && *environment; environment++) {
        if (!starts_with(*environment, "YOKE_") || find_setting(*environment) >= 0)
            continue;
        int length = (int)MIN(strcspn(*environment, "="), (size_t)LONGEST_NAME), least = 3;
        const char *nearest = NULL;
        for (int i = 0; i < COUNT(TABLE); i++) {
            int distance = edit_distance(*environment, length, TABLE[i].name);
            if (distance < least) {
                least = distance;
                nearest = TABLE[i].name;
            }
        }
        if (nearest)
            say("%.*s is not a setting; did you mean %s?", length, *environment, nearest);
        else
            say("%.*s is not a setting", length, *environment);
    }
}
