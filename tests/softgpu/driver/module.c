/* Loads and unloads modules, with their kernels and their variables. */
#include "base/files.h"
#include "driver/driver.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

static CUmodule modules;

static void module_free(CUmodule module)
{
    for (int i = 0; module->globals && i < module->translation.module.globals.count; i++)
        if (module->globals[i])
            region_free(region_at(module->globals[i]));
    if (module->library)
        dlclose(module->library);
    arena_free(&module->arena);
    free(module);
}

/* It needs no lock, as no other thread knows the module yet. */
static CUresult compile(CUmodule module, const char *image, size_t bytes)
{
    struct translation *translation = &module->translation;
    const char *ptx = NULL;
    CUresult error = image_find_ptx(&module->arena, image, bytes, &ptx);
    if (error)
        return error;
    if (!translate(&module->arena, ptx, translation))
        return MISUSE(translation->refusal.too_new ? CUDA_ERROR_UNSUPPORTED_PTX_VERSION
                                                   : CUDA_ERROR_INVALID_PTX,
                      "%s", translation->refusal.message);
    if (!(module->library = native_load(&module->arena, translation->source)))
        return CUDA_ERROR_JIT_COMPILER_NOT_FOUND;
    for (int i = 0; i < translation->module.functions.count; i++) {
        const struct function *function = translation->module.functions.items[i];
        if (!function->is_kernel)
            continue;
        const char *name = arena_format(&module->arena, ENTRY_NAME, function->symbol->id);
        PUSH(&module->arena, module->kernels,
             {module, function, (thread_entry *)dlsym(module->library, name)});
    }
    return CUDA_SUCCESS;
}

static void initialise(CUmodule module, const struct symbol *variable, char *host)
{
    if (variable->contents.count)
        memcpy(host, variable->contents.items, variable->contents.count);
    for (int i = 0; i < variable->relocations.count; i++) {
        const struct relocation *relocation = &variable->relocations.items[i];
        uint64_t address = module->globals[relocation->target->place] + relocation->addend;
        memcpy(host + relocation->offset, &address, sizeof address);
    }
}

/* A variable can point only to itself and to earlier ones. */
static CUresult create_variables(CUmodule module)
{
    const struct ptx_module *parsed = &module->translation.module;
    module->globals = NEW_ARRAY(&module->arena, uint64_t, parsed->globals.count);
    for (int i = 0; i < parsed->globals.count; i++) {
        const struct symbol *variable = parsed->globals.items[i];
        const struct region *region =
            region_create(module->context, variable->bytes,
                          variable->space == SPACE_CONST ? ALLOCATION_CONSTANT : ALLOCATION_GLOBAL);
        if (!region)
            return CUDA_ERROR_OUT_OF_MEMORY;
        module->globals[i] = region->address;
        initialise(module, variable, region->host);
    }
    return CUDA_SUCCESS;
}

static CUresult load(CUmodule *loaded, const char *image, size_t bytes)
{
    CUmodule module = must(calloc(1, sizeof *module));
    module->context = context_current();
    pthread_mutex_unlock(&driver_lock);
    CUresult error = compile(module, image, bytes);
    pthread_mutex_lock(&driver_lock);
    if (error || (error = create_variables(module))) {
        module_free(module);
        return error;
    }
    module->next = modules;
    *loaded = modules = module;
    return CUDA_SUCCESS;
}

static bool module_is_live(CUmodule handle)
{
    CUmodule module = modules;
    while (module && module != handle)
        module = module->next;
    return module;
}

bool function_is_live(CUfunction function)
{
    for (CUmodule module = modules; module; module = module->next)
        for (int i = 0; i < module->kernels.count; i++)
            if (function == &module->kernels.items[i])
                return true;
    return false;
}

/* Frees the module `one`, and all those of `context`. */
static void unload_matching(CUmodule one, CUcontext context)
{
    CUmodule *link = &modules;
    while (*link) {
        CUmodule module = *link;
        if (module != one && module->context != context) {
            link = &module->next;
            continue;
        }
        *link = module->next;
        module_free(module);
    }
}

void modules_free_all(CUcontext context)
{
    unload_matching(NULL, context);
}

EXPORT CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    ENTER(NEEDS_CONTEXT);
    return leave(module && image ? load(module, image, SIZE_MAX) : CUDA_ERROR_INVALID_VALUE);
}

EXPORT CUresult cuModuleLoad(CUmodule *module, const char *fname)
{
    ENTER(NEEDS_CONTEXT);
    if (!module || !fname)
        return leave(CUDA_ERROR_INVALID_VALUE);
    size_t bytes;
    char *image = file_read(fname, &bytes);
    if (!image)
        return leave(
            MISUSE(CUDA_ERROR_FILE_NOT_FOUND, "cannot read '%s': %s", fname, strerror(errno)));
    CUresult result = load(module, image, bytes);
    free(image);
    return leave(result);
}

EXPORT CUresult cuModuleUnload(CUmodule hmod)
{
    ENTER(NEEDS_CONTEXT);
    if (!module_is_live(hmod))
        return leave(MISUSE(CUDA_ERROR_INVALID_HANDLE, "that is not a module to unload"));
    queue_drain(1U << hmod->context->device, NULL);
    unload_matching(hmod, NULL);
    return leave(context_current()->fault);
}

EXPORT CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name)
{
    ENTER(NEEDS_CONTEXT);
    if (!hfunc || !name)
        return leave(CUDA_ERROR_INVALID_VALUE);
    if (!module_is_live(hmod))
        return leave(MISUSE(CUDA_ERROR_INVALID_HANDLE, "that is not a loaded module"));
    for (int i = 0; i < hmod->kernels.count; i++) {
        if (same_text(name, hmod->kernels.items[i].function->symbol->name)) {
            *hfunc = &hmod->kernels.items[i];
            return leave(CUDA_SUCCESS);
        }
    }
    return leave(CUDA_ERROR_NOT_FOUND);
}

EXPORT CUresult cuModuleGetGlobal(CUdeviceptr *dptr, size_t *bytes, CUmodule hmod, const char *name)
{
    ENTER(NEEDS_CONTEXT);
    if (!module_is_live(hmod))
        return leave(MISUSE(CUDA_ERROR_INVALID_HANDLE, "that is not a loaded module"));
    const struct ptx_module *parsed = &hmod->translation.module;
    for (int i = 0; name && i < parsed->globals.count; i++) {
        if (!same_text(name, parsed->globals.items[i]->name))
            continue;
        if (dptr)
            *dptr = hmod->globals[i];
        if (bytes)
            *bytes = parsed->globals.items[i]->bytes;
        return leave(CUDA_SUCCESS);
    }
    return leave(name ? CUDA_ERROR_NOT_FOUND : CUDA_ERROR_INVALID_VALUE);
}
