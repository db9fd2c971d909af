/* One run of the compiler: its options, its scratch folder, and the steps that share them. */
#ifndef YOKE_DRIVER_BUILD_H
#define YOKE_DRIVER_BUILD_H

#include "compiler/driver/options.h"
#include "compiler/emit/emit.h"
#include "compiler/front/front.h"

/* What the host compiler generates code for. */
struct target {
    struct front_options front;
    bool isas[YOKE_ISA_COUNT];
    int glibc;
};

struct build {
    struct arena *arena;
    struct options options;
    const char *root;    /* of yoke's installation */
    const char *scratch; /* removed at exit */
    int files;           /* made there so far */
    int lifters;         /* processes forked so far, whose files there have names of their own */
    bool is_lifter;
    struct {
        const char *file; /* null until cc has been asked for them */
        pid_t process;
    } predefined; /* cc's macros */
    struct target *target;
};

/* A C file, preprocessed and analysed. */
struct survey {
    const struct argument *source;
    bool is_read;
    const char *text; /* null if it could not be preprocessed */
    size_t length;
    bool has_directives;
    bool has_streams; /* the text has been rewritten for them */
    bool is_misused;  /* a `#pragma yoke` is, as has been said; no object may be left */
    site_list sites;
    script watching;
};
typedef LIST(struct survey) survey_list;

/* scratch.c */
const char *scratch_file(struct build *build, const char *suffix);
const char *read_text(struct build *build, const char *path, size_t *length); /* null on failure */
bool write_text(const char *path, const char *text); /* says why it fails */
bool is_ordinary_file(const char *path);

/* For a command that host_compiler began. One that @files have made too long goes in an @file. */
pid_t start_cc(struct build *build, const struct command *command);
int run_cc(struct build *build, const struct command *command);

/* survey.c */
void survey_read(struct build *build, struct survey *survey); /* does nothing the second time */
void survey_loops(struct build *build, struct survey *survey);

/* For cc's own pass over the sources, in which `#pragma yoke` is not to be called unknown. */
void allow_own_pragmas(struct build *build, struct command *command);

/* macros.c */
void expand_pragmas(struct build *build, struct survey *survey, struct command *preprocessor);

/* target.c */
void ask_for_target(struct build *build); /* so that cc answers while the caller does other work */
const struct target *build_target(struct build *build); /* asks cc, once */

/* yoke's own machine has one. For another, as ELF numbers them, an -L must name its folder. */
bool has_runtime_for(struct build *build, int machine);

/* lines.c */
const char *repeat_line_marks(struct arena *arena, const char *text);

/* unit.c */
struct unit unit_of(struct build *build, const struct survey *survey);

/* lift.c: replaces `object`, which cc has made from the source, with one whose loops are lifted.
 * The first step does not need the object yet. If that cannot be done the object stays, so this
 * fails only if -fyoke-emit cannot write, or a pragma is misused. */
struct lifting *lift_start(struct build *build, const struct survey *survey);
bool lift_finish(struct lifting *lifting, const char *object);
void lift_abandon(struct lifting *lifting); /* in place of finishing */

/* lifter.c: runs `cc`, which makes `objects`, and lifts their loops. There is one object for each
 * survey. Returns the exit status. */
int compile_and_lift(struct build *build, const struct command *cc, survey_list surveys,
                     const char *const *objects);

/* link.c: finishes `link` with the user's arguments, and returns its status. `objects` stand for
 * the C files, in order; if it is null, cc compiles those as it links. */
int link_objects(struct build *build, struct command *link, const char *const *objects);
void add_runtime_flags(struct build *build, struct command *link);

/* drive.c, showme.c and explain.c return the exit status. */
int drive(struct build *build);
int show(struct build *build);
int explain(struct build *build, bool as_json);
void print_remarks(site_list sites, FILE *out);

#endif
