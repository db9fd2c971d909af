/* Finds the PTX in what a caller loads: plain text, or a fatbin as nvcc writes it. */
#include "driver/driver.h"

#include <elf.h>

#define FATBIN_MAGIC "\x50\xed\x55\xba"

enum { KIND_PTX = 1, ARCHITECTURE = 90, COMPRESSED = 0x2000 | 0x8000 };

struct fatbin_header {
    uint32_t magic;
    uint16_t version, header_bytes;
    uint64_t body_bytes;
};

struct entry_header {
    uint16_t kind, version;
    uint32_t header_bytes;
    uint64_t body_bytes;
    uint32_t unused[3], architecture, name[2];
    uint64_t flags;
};

static CUresult damaged(void)
{
    return MISUSE(CUDA_ERROR_INVALID_IMAGE, "the fatbin is damaged");
}

/* Takes the PTX for the newest architecture that the device runs. */
static CUresult search_entries(struct arena *arena, const char *at, uint64_t left, const char **ptx)
{
    uint32_t best = 0;
    while (left) {
        struct entry_header entry;
        if (left < sizeof entry)
            return damaged();
        memcpy(&entry, at, sizeof entry);
        if (entry.header_bytes < sizeof entry || entry.header_bytes > left ||
            entry.body_bytes > left - entry.header_bytes)
            return damaged();
        if (entry.kind == KIND_PTX && !(entry.flags & COMPRESSED) && entry.architecture > best &&
            entry.architecture <= ARCHITECTURE) {
            best = entry.architecture;
            *ptx = arena_copy(arena, at + entry.header_bytes, entry.body_bytes);
        }
        at += entry.header_bytes + entry.body_bytes;
        left -= entry.header_bytes + entry.body_bytes;
    }
    if (!best)
        return MISUSE(CUDA_ERROR_NO_BINARY_FOR_GPU,
                      "the fatbin has no uncompressed PTX for compute_%d or older; "
                      "build it with nvcc --no-compress -arch=compute_%d",
                      ARCHITECTURE, ARCHITECTURE);
    return CUDA_SUCCESS;
}

CUresult image_find_ptx(struct arena *arena, const char *image, size_t bytes, const char **ptx)
{
    if (starts_with(image, ELFMAG))
        return MISUSE(CUDA_ERROR_NO_BINARY_FOR_GPU, "a cubin cannot run here; load PTX instead");
    if (!starts_with(image, FATBIN_MAGIC)) {
        *ptx = image;
        return strstr(image, ".version")
                   ? CUDA_SUCCESS
                   : MISUSE(CUDA_ERROR_INVALID_IMAGE, "the image is neither PTX nor a fatbin");
    }
    struct fatbin_header header;
    if (bytes < sizeof header)
        return damaged();
    memcpy(&header, image, sizeof header);
    if (header.header_bytes > bytes || header.body_bytes > bytes - header.header_bytes)
        return damaged();
    return search_entries(arena, image + header.header_bytes, header.body_bytes, ptx);
}
