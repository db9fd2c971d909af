#include "remote/wire/image.h"

#include "base/common.h"

#include <elf.h>

#define FATBIN_MAGIC "\x50\xed\x55\xba"

struct extent {
    const char *image;
    size_t most, end;
};

static bool include(struct extent *extent, uint64_t offset, uint64_t bytes)
{
    if (offset > extent->most || bytes > extent->most - offset)
        return false;
    extent->end = MAX(extent->end, offset + bytes);
    return true;
}

static bool take(struct extent *extent, uint64_t offset, void *part, size_t bytes)
{
    if (!include(extent, offset, bytes))
        return false;
    memcpy(part, extent->image + offset, bytes);
    return true;
}

static bool measure_fatbin(struct extent *extent)
{
    struct {
        uint32_t magic;
        uint16_t version, header_bytes;
        uint64_t body_bytes;
    } header;
    return take(extent, 0, &header, sizeof header) &&
           include(extent, header.header_bytes, header.body_bytes);
}

static bool measure_cubin(struct extent *extent)
{
    Elf64_Ehdr header;
    Elf64_Shdr section;
    if (!take(extent, 0, &header, sizeof header) ||
        !include(extent, header.e_phoff, (uint64_t)header.e_phnum * header.e_phentsize) ||
        !include(extent, header.e_shoff, (uint64_t)header.e_shnum * header.e_shentsize))
        return false;
    for (uint64_t i = 0; i < header.e_shnum; i++) {
        if (!take(extent, header.e_shoff + i * header.e_shentsize, &section, sizeof section))
            return false;
        /* NVIDIA's own kinds of section include some that take no room in the file. */
        bool is_stored = section.sh_type != SHT_NOBITS && section.sh_type < SHT_LOPROC;
        if (is_stored && !include(extent, section.sh_offset, section.sh_size))
            return false;
    }
    return true;
}

size_t image_bytes(const char *image, size_t most)
{
    struct extent extent = {image, most, 0};
    if (most >= 4 && strncmp(image, FATBIN_MAGIC, 4) == 0)
        return measure_fatbin(&extent) ? extent.end : 0;
    if (most >= SELFMAG && strncmp(image, ELFMAG, SELFMAG) == 0)
        return measure_cubin(&extent) ? extent.end : 0;
    size_t length = strnlen(image, most);
    return length < most ? length + 1 : 0;
}
