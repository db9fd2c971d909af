#include "report/run/units.h"

#include "base/common.h"

/* Three digits, in the largest unit that leaves one before the point. */
static const char *scaled(struct arena *arena, double value, const char *const *units, int count)
{
    int unit = 0;
    for (; value >= 999.5 && unit + 1 < count; unit++)
        value /= 1000;
    int decimals = !unit || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
    return arena_format(arena, "%.*f %s", decimals, value, units[unit]);
}

const char *seconds_text(struct arena *arena, double seconds)
{
    static const char *const UNITS[] = {"ns", "µs", "ms", "s"};
    return seconds < 0    ? "-"
           : seconds == 0 ? "0 s"
                          : scaled(arena, seconds * 1e9, UNITS, COUNT(UNITS));
}

const char *bytes_text(struct arena *arena, double bytes)
{
    static const char *const UNITS[] = {"B", "kB", "MB", "GB", "TB", "PB"};
    return bytes < 0 ? "-" : scaled(arena, bytes, UNITS, COUNT(UNITS));
}

const char *count_text(struct arena *arena, double count)
{
    if (count < 0)
        return "-";
    const char *digits = arena_format(arena, "%.0f", count);
    char *text = arena_allocate(arena, 2 * strlen(digits)), *end = text;
    for (size_t left = strlen(digits); left; left--) {
        *end++ = *digits++;
        if (left > 1 && left % 3 == 1)
            *end++ = ',';
    }
    return text;
}

const char *percent_text(struct arena *arena, double part)
{
    return part < 0 ? "-" : arena_format(arena, "%.1f%%", 100 * part);
}
