/* Keeps a shared library that holds the runtime loaded, since the runtime's threads outlive a
 * dlclose. `-z nodelete` would also keep libraries with no lifted loop, and needs yoke to link. */
#include <dlfcn.h>
#include <link.h>

/* The runtime's own reference is weak, and so would not fetch a definition from the archive. */
extern const char yoke_plugin_folder[] __attribute__((visibility("hidden")));

__attribute__((constructor)) static void stay_loaded(void)
{
    Dl_info about;
    struct link_map *module;
    if (dladdr1(yoke_plugin_folder, &about, (void **)&module, RTLD_DL_LINKMAP) && *module->l_name)
        dlopen(module->l_name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}
