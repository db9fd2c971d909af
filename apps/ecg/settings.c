#include "ecg/settings.h"

#include "base/common.h"
#include "common/lines.h"

#include <ctype.h>
#include <errno.h>
#include <ini.h>
#include <stdlib.h>

struct key {
    const char *sections; /* those that have it */
    const char *name;
    bool of_tissue; /* whether `offset` is into the section's properties */
    size_t offset;
    double least, most;
    const char *unit;
};

/* The tissues' come first, in their order. */
static const char *const SECTIONS[] = {"sinus-node",
                                       "atria",
                                       "ventricles",
                                       "border-zone",
                                       "av-node",
                                       "his-bundle",
                                       "left-bundle",
                                       "anterior-fascicle",
                                       "posterior-fascicle",
                                       "right-bundle",
                                       "left-purkinje",
                                       "right-purkinje",
                                       "accessory-path",
                                       "infarct",
                                       "stimulus",
                                       "body",
                                       "record"};

#define MUSCLE "sinus-node atria ventricles border-zone"
#define STRANDS                                                                                    \
    "av-node his-bundle left-bundle anterior-fascicle posterior-fascicle right-bundle "            \
    "left-purkinje right-purkinje accessory-path"
#define PROPERTY(member) true, offsetof(struct properties, member)
#define AT(member) false, offsetof(struct settings, member)

static const char ANGLE[] = "degrees: 0 lateral, 90 anterior, 180 right, 270 inferior";
static const char LEVEL[] = "0 at the base, 1 at the apex";
static const char DEPTH[] = "0 inside the left ventricle, 1 outside it, 2 outside the right";

static const struct key KEYS[] = {
    {MUSCLE " " STRANDS, "speed", PROPERTY(speed), 0, 10, "m/s"},
    {MUSCLE, "cross-speed", PROPERTY(cross_speed), 0.01, 10, "m/s"},
    {MUSCLE, "height", PROPERTY(height), 0, 200, "mV"},
    {MUSCLE, "rise", PROPERTY(rise), 0.5, 50, "ms"},
    {MUSCLE, "duration", PROPERTY(duration), 50, 1000, "ms"},
    {MUSCLE, "fall", PROPERTY(fall), 10, 1000, "ms"},
    {STRANDS, "refractory", PROPERTY(refractory), 50, 5000, "ms"},
    {"sinus-node av-node his-bundle", "rate", PROPERTY(rate), 0, 300, "beats a minute"},
    {"av-node", "slowing", PROPERTY(slowing), 0, 10, "times the usual delay"},
    {"av-node", "recovery", PROPERTY(recovery), 1, 5000, "ms"},
    {"ventricles", "fibre-turn", AT(fibre_turn), -180, 180, "degrees"},
    {"ventricles", "wall-gradient", AT(wall_gradient), -200, 200, "ms"},
    {"ventricles", "apex-gradient", AT(apex_gradient), -200, 200, "ms"},
    {"left-purkinje", "entry-delay", AT(left_entry), 0, 100, "ms"},
    {"right-purkinje", "entry-delay", AT(right_entry), 0, 100, "ms"},
    {"accessory-path", "angle", AT(accessory.angle), -360, 360, ANGLE},
    {"accessory-path", "depth", AT(accessory.depth), 0, 2, DEPTH},
    {"infarct", "angle", AT(infarct.site.angle), -360, 360, ANGLE},
    {"infarct", "level", AT(infarct.site.level), 0, 1, LEVEL},
    {"infarct", "depth", AT(infarct.site.depth), 0, 2, DEPTH},
    {"infarct", "radius", AT(infarct.radius), 0, 50, "mm"},
    {"infarct", "border", AT(infarct.border), 0, 50, "mm"},
    {"stimulus", "angle", AT(stimulus.site.angle), -360, 360, ANGLE},
    {"stimulus", "level", AT(stimulus.site.level), 0, 1, LEVEL},
    {"stimulus", "depth", AT(stimulus.site.depth), 0, 2, DEPTH},
    {"stimulus", "start", AT(stimulus.start), 0, 60000, "ms"},
    {"stimulus", "interval", AT(stimulus.interval), 50, 60000, "ms"},
    {"stimulus", "count", AT(stimulus.count), 0, 1200, "pulses"},
    {"body", "lungs", AT(body.lungs), 0.01, 100, "times the torso's conductivity"},
    {"body", "blood", AT(body.blood), 0.01, 100, "times the torso's conductivity"},
    {"body", "cells", AT(body.cells), 0.01, 2, "times the torso's conductivity"},
    {"record", "duration", AT(duration), 10, 60000, "ms"},
};

struct reading {
    struct settings *settings;
    struct lines lines;
    struct yoke_status *status;
    bool failed, has_any;
};

static size_t offset_of(const struct key *key, int section)
{
    size_t tissue = offsetof(struct settings, tissues) + section * sizeof(struct properties);
    return key->offset + (key->of_tissue ? tissue : 0);
}

/* In any letter case, and with a space or an underscore for a hyphen. */
static bool is_named(const char *typed, const char *name)
{
    for (; *typed && *name; typed++, name++)
        if ((strchr(" _", *typed) ? '-' : tolower((unsigned char)*typed)) != *name)
            return false;
    return !*typed && !*name;
}

static void append(char *list, size_t bytes, const char *word)
{
    size_t used = strlen(list);
    snprintf(list + used, bytes - used, "%s%s", used ? ", " : "", word);
}

/* The key's own unit may follow the number, and a comma may stand for the point where it cannot be
 * grouping thousands. */
static bool read_value(const struct key *key, const char *text, double *value)
{
    char plain[64], *end;
    snprintf(plain, sizeof plain, "%s", text + (*text == '"'));
    plain[strcspn(plain, "\"#;")] = '\0';
    char *comma = strchr(plain, ',');
    if (comma && (*plain == '0' || strspn(comma + 1, "0123456789") != 3))
        *comma = '.';
    *value = strtod(plain, &end);
    char unit[64] = "";
    sscanf(end, " %63s", unit);
    size_t letters = strcspn(key->unit, ":");
    return end > plain && *value >= key->least && *value <= key->most &&
           (!*unit || (strlen(unit) == letters && strncasecmp(unit, key->unit, letters) == 0));
}

static bool set_key(struct reading *reading, int section, const char *name, const char *text)
{
    char known[200] = "";
    for (const struct key *key = KEYS; key < KEYS + COUNT(KEYS); key++) {
        if (!is_one_of(SECTIONS[section], key->sections))
            continue;
        append(known, sizeof known, key->name);
        if (is_named(name, key->name))
            return read_value(key, text,
                              (double *)((char *)reading->settings + offset_of(key, section))) ||
                   lines_fail(&reading->lines, reading->status,
                              "%s cannot be '%.40s'; use a number from %g to %g (%s)", key->name,
                              text, key->least, key->most, key->unit);
    }
    return lines_fail(&reading->lines, reading->status, "[%s] has no '%.40s'; use %s",
                      SECTIONS[section], name, known);
}

static bool set(struct reading *reading, const char *section, const char *name, const char *text)
{
    if (!*section && is_named(name, "format"))
        return same_text(text, "1") || lines_fail(&reading->lines, reading->status,
                                                  "this yoke reads format 1, not %.40s", text);
    if (!*section)
        return lines_fail(&reading->lines, reading->status,
                          "'%.40s' must follow a heading, such as [ventricles]", name);
    for (int i = 0; i < COUNT(SECTIONS); i++)
        if (is_named(section, SECTIONS[i]))
            return set_key(reading, i, name, text);
    return lines_fail(&reading->lines, reading->status,
                      "there is no [%.40s]; 'yoke ecg --print-case' shows every section", section);
}

static int on_setting(void *data, const char *section, const char *name, const char *text)
{
    struct reading *reading = data;
    reading->failed |= !set(reading, section, name, text);
    reading->has_any = true;
    return !reading->failed;
}

/* inih would take an indented line as more of the last value, and counts only lines that it sees.
 */
static char *next_line(char *line, int bytes, void *data)
{
    struct reading *reading = data;
    const char *text = reading->failed ? NULL : lines_next(&reading->lines, reading->status);
    if (!text)
        return NULL;
    snprintf(line, bytes, "%.*s", bytes - 3, text + strspn(text, " \t"));
    char last = line[strcspn(line, *line == '[' ? "]" : "=:;#")];
    if (strchr(";#", *line) || (last && !strchr(";#", last)))
        return line;
    reading->failed = true;
    lines_fail(&reading->lines, reading->status,
               "'%.40s' is neither [section] nor name = value; start a comment with #", line);
    return NULL;
}

bool settings_read(struct settings *settings, FILE *file, const char *name,
                   struct yoke_status *status)
{
    struct reading reading = {settings, {.file = file, .name = name}, status, false, false};
    int error = ini_parse_stream(next_line, &reading, on_setting, &reading);
    if (reading.failed || reading.lines.failed)
        return false;
    return (!error && reading.has_any) ||
           status_fail(status, "cannot read '%.150s': it holds no settings", name);
}

bool settings_apply(struct settings *settings, const char *name, struct yoke_status *status)
{
    const char *text = case_text(name);
    FILE *file = text ? fmemopen((char *)text, strlen(text), "r") : fopen(name, "re");
    if (!file)
        return status_fail(status, "cannot read '%.150s': %s; a case is a file, or " CASE_NAMES,
                           name, strerror(errno));
    bool ok = settings_read(settings, file, name, status);
    fclose(file);
    return ok;
}

void settings_print(const struct settings *settings, FILE *file)
{
    fputs("format = 1\n", file);
    for (int section = 0; section < COUNT(SECTIONS); section++) {
        fprintf(file, "\n[%s]\n", SECTIONS[section]);
        for (const struct key *key = KEYS; key < KEYS + COUNT(KEYS); key++) {
            if (!is_one_of(SECTIONS[section], key->sections))
                continue;
            double value = *(const double *)((const char *)settings + offset_of(key, section));
            fprintf(file, "%-13s = %-6.15g ; %s\n", key->name, value, key->unit);
        }
    }
}
