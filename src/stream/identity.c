#include "stream/identity.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* An executable or a shared library, as it is loaded. */
struct module {
    uintptr_t address; /* to look for */
    struct dl_phdr_info about;
};

static int startup_modules;

struct key key_add(struct key key, const void *bytes, size_t count)
{
    XXH128_hash_t parts[] = {{key.low, key.high}, XXH3_128bits(bytes, count)};
    XXH128_hash_t hash = XXH3_128bits(parts, sizeof parts);
    return (struct key){hash.low64, hash.high64};
}

struct key key_of_item(struct key stream, const struct yoke_item *item)
{
    stream.low += (uint64_t)(item->node - item->scene->graph->nodes);
    EACH_BIT (field, item->node->stage.in) {
        const struct value *value = item->values[item->node->in[field]];
        stream = key_add(stream, value->data, value->bytes);
    }
    return stream;
}

static int count_module(struct dl_phdr_info *about, size_t bytes, void *count)
{
    (void)about;
    (void)bytes;
    ++*(int *)count;
    return 0;
}

void identity_note_libraries(void)
{
    dl_iterate_phdr(count_module, &startup_modules);
}

static int match_module(struct dl_phdr_info *about, size_t bytes, void *context)
{
    struct module *module = context;
    (void)bytes;
    for (const ElfW(Phdr) *part = about->dlpi_phdr; part < about->dlpi_phdr + about->dlpi_phnum;
         part++) {
        if (part->p_type == PT_LOAD &&
            module->address - (about->dlpi_addr + part->p_vaddr) < part->p_memsz) {
            module->about = *about;
            return 1;
        }
    }
    return 0;
}

static struct dl_phdr_info module_at(uintptr_t address)
{
    struct module module = {address, {.dlpi_name = ""}};
    dl_iterate_phdr(match_module, &module);
    return module.about;
}

static bool add_file_part(struct key *key, int file, size_t begin, size_t end)
{
    char buffer[1 << 16];
    for (size_t count; begin < end; begin += count) {
        count = MIN(sizeof buffer, end - begin);
        if (pread(file, buffer, count, (off_t)begin) != (ssize_t)count)
            return false;
        *key = key_add(*key, buffer, count);
    }
    return true;
}

/* What gets loaded, but for the header and the build id. Those vary with debugging information,
 * and so with the folder in which the program was built. */
static bool add_contents(struct key *key, const struct dl_phdr_info *about,
                         struct yoke_status *status)
{
    const char *path = *about->dlpi_name ? about->dlpi_name : "/proc/self/exe";
    const ElfW(Phdr) *parts = about->dlpi_phdr, *end = parts + about->dlpi_phnum;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    bool is_read = file >= 0;
    for (const ElfW(Phdr) *part = parts; is_read && part < end; part++) {
        size_t at = MAX(part->p_offset, sizeof(ElfW(Ehdr))), last = part->p_offset + part->p_filesz;
        if (part->p_type != PT_LOAD)
            continue;
        for (const ElfW(Phdr) *note = parts; note < end; note++) {
            if (note->p_type == PT_NOTE && note->p_offset >= at && note->p_offset < last) {
                is_read &= add_file_part(key, file, at, note->p_offset);
                at = note->p_offset + note->p_filesz;
            }
        }
        is_read &= add_file_part(key, file, at, last);
    }
    if (!is_read)
        status_fail(status, "cannot read '%.300s' to identify the program: %s", path,
                    strerror(errno));
    if (file >= 0)
        close(file);
    return is_read;
}

/* The executable's is kept, as it is asked for by every stream. */
static bool key_of_module(struct key *key, const struct dl_phdr_info *about,
                          struct yoke_status *status)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct key executable;
    pthread_mutex_lock(&lock);
    *key = *about->dlpi_name ? (struct key){0} : executable;
    bool is_known = key->low || add_contents(key, about, status);
    if (is_known && !*about->dlpi_name)
        executable = *key;
    pthread_mutex_unlock(&lock);
    return is_known;
}

struct survey {
    int left;
    struct key key;
    struct yoke_status *status;
};

static int add_startup_module(struct dl_phdr_info *about, size_t bytes, void *context)
{
    struct survey *survey = context;
    (void)bytes;
    bool is_vdso = (uintptr_t)about->dlpi_phdr - getauxval(AT_SYSINFO_EHDR) < (size_t)getpagesize();
    if (!is_vdso && !add_contents(&survey->key, about, survey->status))
        return -1;
    return --survey->left <= 0;
}

static bool key_of_program(struct key *key, struct yoke_status *status)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct key program;
    struct survey survey = {.left = startup_modules, .status = status};
    pthread_mutex_lock(&lock);
    if (!program.low && dl_iterate_phdr(add_startup_module, &survey) >= 0)
        program = survey.key;
    *key = program;
    pthread_mutex_unlock(&lock);
    return key->low;
}

bool key_of_stream(struct key *key, const struct yoke_stream *stream, struct yoke_status *status)
{
    if (!key_of_program(key, status))
        return false;
    for (int i = 0; i < stream->stage_count; i++) {
        const struct yoke_stage *stage = &stream->stages[i];
        struct dl_phdr_info about = module_at((uintptr_t)stage->run);
        struct key file;
        if (!key_of_module(&file, &about, status))
            return false;
        uint64_t facts[] = {file.low,     file.high, (uintptr_t)stage->run - about.dlpi_addr,
                            stage->flags, stage->in, stage->out};
        *key = key_add(*key, facts, sizeof facts);
    }
    for (int i = 0; i < stream->with_count; i++)
        *key = key_add(*key, stream->with[i].start, stream->with[i].count);
    return true;
}

void address_put(struct column *column, stage_function *function)
{
    struct dl_phdr_info about = module_at((uintptr_t)function);
    size_t name_bytes = strlen(about.dlpi_name) + 1;
    struct address *address = column_put(column, NULL, sizeof *address + name_bytes);
    *address = (struct address){.offset = (uintptr_t)function - about.dlpi_addr};
    memcpy(address->file, about.dlpi_name, name_bytes);
    if (function)
        key_of_module(&address->file_key, &about, &(struct yoke_status){0});
}

bool address_find(const struct address *address, stage_function **function,
                  struct yoke_status *status)
{
    *function = NULL;
    if (!address->offset)
        return true;
    struct link_map *map;
    void *handle = dlopen(*address->file ? address->file : NULL, RTLD_NOW);
    if (!handle || dlinfo(handle, RTLD_DI_LINKMAP, (void *)&map) != 0)
        return status_fail(status, "%.400s", dlerror());
    struct dl_phdr_info about = module_at((uintptr_t)map->l_ld);
    struct key key;
    if (!key_of_module(&key, &about, status))
        return false;
    if (!same_key(key, address->file_key))
        return status_fail(status, "it has another build of %.400s",
                           *address->file ? address->file : "the program");
    *function = (stage_function *)pointer_at((int64_t)(map->l_addr + address->offset));
    return true;
}
