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
    struct target *target;
};

/* A C file, preprocessed and analysed. */
struct survey {
    const char *text;
    size_t length;
    site_list sites;
};

/* survey.c */
const char *scratch_file(struct build *build, const char *suffix);
const char *read_text(struct build *build, const char *path, size_t *length); /* null on failure */
bool survey_source(struct build *build, const char *source, struct survey *survey);

/* target.c: asks cc, once. */
const struct target *build_target(struct build *build);

/* lift.c: replaces `object`, which cc has made from `source`, with one whose loops are lifted.
 * If that cannot be done the object stays, so this fails only if -fyoke-emit cannot write. */
bool lift_object(struct build *build, const char *source, const char *object);

/* drive.c and explain.c return the exit status. */
int drive(struct build *build);
int explain(struct build *build, bool as_json);
void print_remarks(site_list sites, FILE *out);

#endif
