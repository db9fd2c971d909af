/* Names a file's lifted loops by their contents, and not by the folder that they were built in. */
#include "compiler/driver/build.h"

#include <ctype.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static uint64_t hash_word(uint64_t hash, const char *word)
{
    return XXH3_64bits_withSeed(word, strlen(word), hash);
}

static uint64_t hash_without_markers(const char *text, size_t length)
{
    uint64_t hash = 0;
    for (const char *line = text, *end = text + length, *next; line < end; line = next) {
        next = memchr(line, '\n', (size_t)(end - line));
        next = next ? next + 1 : end;
        if (!starts_with(line, "# ") || !isdigit((unsigned char)line[2]))
            hash = XXH3_64bits_withSeed(line, (size_t)(next - line), hash);
    }
    return hash;
}

struct unit unit_of(struct build *build, const struct survey *survey)
{
    const struct target *target = build_target(build);
    struct unit unit = {.arena = build->arena,
                        .hash = hash_without_markers(survey->text, survey->length),
                        .watching = survey->watching,
                        .glibc = target->glibc};
    unit.hash += build->options.exact + 2U * build->options.never_packs;
    memcpy(unit.isas, target->isas, sizeof unit.isas);
    struct command flags = host_compiler(&build->options, ROLE(MACHINE) | ROLE(CODE));
    for (int i = 0; i < flags.words.count; i++)
        if (!strstr(flags.words.items[i], "-prefix-map="))
            unit.hash = hash_word(unit.hash, flags.words.items[i]);
    for (int i = 0; i < survey->sites.count; i++) {
        struct site *site = survey->sites.items[i];
        if (!site->kernel)
            continue;
        site->file = front_mapped_name(build->arena, &target->front, site->file);
        unit.hash = hash_word(unit.hash + (uint64_t)site->line, site->file);
        PUSH(build->arena, unit.sites, site);
    }
    return unit;
}
