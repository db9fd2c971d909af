/* Links as cc would, with yoke's runtime added. */
#include "compiler/driver/build.h"

#include <elf.h>
#include <stdlib.h>

static const char RUNTIME[] = "-l:libyoke.a";

/* An executable refers to `yoke_start`, which makes it join the other ranks; a shared library must
 * not. It also exports its runtime, so that the libraries which it loads use that one. */
void add_runtime_flags(struct build *build, struct command *link)
{
    const struct options *options = &build->options;
    if (!options_have(options, "-shared -nostdlib -nostartfiles -nodefaultlibs")) {
        command_add(link, "-Wl,-u,yoke_start", NULL);
        if (!options_have(options, "-static -static-pie"))
            command_add(
                link, "-Xlinker",
                arena_format(build->arena, "--dynamic-list=%s/lib/yoke/exports", build->root),
                NULL);
    }
    command_add(link, arena_format(build->arena, "-L%s/lib", build->root), RUNTIME,
                "-Wl,--push-state,--as-needed", "-lm", "-ldl", "-Wl,--pop-state", NULL);
}

/* Returns an object that records where the plug-ins are, or null. If cc rejects the user's flags,
 * the link will say so. */
static const char *compile_plugin_folder(struct build *build)
{
    const char *folder = arena_format(build->arena, "%s/lib/yoke", build->root);
    const char *text = arena_format(
        build->arena,
        "__attribute__((visibility(\"hidden\"))) const char yoke_plugin_folder[] = %s;\n",
        quoted(build->arena, folder, strlen(folder)));
    const char *source = scratch_file(build, ".c"), *object = scratch_file(build, ".o");
    struct command command = host_compiler(&build->options, ROLE(MACHINE));
    command.errors = "/dev/null";
    command_add(&command, "-w", "-g0", "-fno-sanitize=all", "-fno-lto", "-fPIC", "-c", source, "-o",
                object, NULL);
    return write_text(source, text) && run_cc(build, &command) == 0 ? object : NULL;
}

/* A program for another machine, as under -m32, must link without the runtime. */
static bool takes_runtime(struct build *build, const char *object)
{
    size_t bytes;
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)read_text(build, object, &bytes);
    return header && bytes >= sizeof *header && header->e_ident[EI_CLASS] == ELFCLASS64 &&
           has_runtime_for(build, header->e_machine);
}

static int last_object(const struct options *options)
{
    int last = -1;
    for (int i = 0; i < options->arguments.count; i++) {
        const struct argument *argument = &options->arguments.items[i];
        if (argument->role == ROLE_SOURCE ||
            (argument->role == ROLE_INPUT && ends_with(argument->word, ".o")))
            last = i;
    }
    return last;
}

int link_objects(struct build *build, struct command *link, const char *const *objects)
{
    const struct options *options = &build->options;
    const char *folder = options_have(options, "-r") ? NULL : compile_plugin_folder(build);
    bool with_runtime = folder && takes_runtime(build, folder);
    if (with_runtime)
        command_add(link, folder, NULL);
    for (int i = 0, last = last_object(options); i < options->arguments.count; i++) {
        const struct argument *argument = &options->arguments.items[i];
        if (argument->role == ROLE_SOURCE && objects)
            command_add(link, *objects++, NULL);
        else if (argument->role <= ROLE_INPUT && argument->language)
            command_add(link, "-x", argument->language, argument->word, NULL);
        else if (argument->role != ROLE_LANGUAGE)
            add_argument(link, argument);
        if (argument->role <= ROLE_INPUT && argument->language)
            command_add(link, "-x", "none", NULL);

        /* Ahead of the libraries too, or the objects would come to need the copy in one of them. */
        if (with_runtime && i == last)
            command_add(link, "-Wl,--push-state,--no-whole-archive", RUNTIME, "-Wl,--pop-state",
                        NULL);
    }
    if (with_runtime)
        add_runtime_flags(build, link);
    return run_cc(build, link);
}
