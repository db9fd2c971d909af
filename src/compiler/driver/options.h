/* Sorts cc's command line: what to do, which files to lift, and which step each flag is for. */
#ifndef YOKE_DRIVER_OPTIONS_H
#define YOKE_DRIVER_OPTIONS_H

#include "base/process.h"
#include "base/status.h"

#include <yoke/loop.h>

enum mode {
    MODE_LINK,
    MODE_COMPILE,
    MODE_OTHER /* -E, -S, --version and the like: cc alone does it */
};

/* What --showme asks for. */
enum show { SHOW_NOTHING, SHOW_ALL, SHOW_COMPILE, SHOW_LINK, SHOW_VERSION };

enum role {
    ROLE_SOURCE,       /* a C file, preprocessed or not */
    ROLE_INPUT,        /* any other file */
    ROLE_OUTPUT,       /* -o and -c */
    ROLE_LANGUAGE,     /* -x */
    ROLE_DEPENDENCIES, /* -MD and its kind */
    ROLE_PREPROCESSOR,
    ROLE_DIAGNOSTICS,
    ROLE_LINKER,
    ROLE_MACHINE, /* it says what to generate code for, so kernels need it too */
    ROLE_CODE     /* any other flag */
};

struct argument {
    enum role role;
    const char *word, *value; /* `value` is a flag's next word, or null */
    const char *language;     /* for a file, the -x in force, or null */
};

struct options {
    struct arena *arena;
    LIST(struct argument) arguments;
    enum mode mode;
    const char *output;
    bool from_response_file;
    enum show show;
    bool explain, exact, never_packs;
    enum { WATCH_SOME, WATCH_ALL, WATCH_NONE } watch;
    const char *emit_folder;
    bool isas[YOKE_ISA_COUNT], isas_named;
};

/* Expands @files first. */
bool options_parse(struct options *options, struct arena *arena, int count, char **given,
                   struct yoke_status *status);

/* The last flag that starts with `prefix`, or null. */
const char *options_find(const struct options *options, const char *prefix);
bool options_have(const struct options *options, const char *flags); /* any of these, exactly */

const char *source_language(const struct argument *source); /* as -x names it */

struct command host_program(struct arena *arena); /* YOKE_CC's words */

/* The host compiler, with OpenMP on and contraction off, and the arguments of the given roles. */
#define ROLE(name) (1U << ROLE_##name)
#define EVERY_ROLE (~0U)
struct command host_compiler(const struct options *options, unsigned roles);
void add_argument(struct command *command, const struct argument *argument);

#endif
