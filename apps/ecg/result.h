/* What a run gave, and the files that hold it. */
#ifndef YOKE_ECG_RESULT_H
#define YOKE_ECG_RESULT_H

#include "ecg/maps.h"
#include "ecg/measure.h"

struct result {
    struct arena *arena;
    const char *name; /* of the case */
    const struct model *model;
    struct record record;
    struct measures measures;
    struct maps maps; /* none unless a file needs them */
    const float *activation;
};

enum need { NEEDS_LEADS, NEEDS_TORSO_MAPS, NEEDS_ALL_MAPS };

/* files.c. Checks, before a run, that the name means a format and can be written. */
bool result_knows(const char *path, enum need *need, struct yoke_status *status);
bool result_probe(struct arena *arena, const char *path, struct yoke_status *status);
bool result_write(const struct result *result, const char *path, struct yoke_status *status);

/* signals.c */
void write_csv(const struct result *result, FILE *file);
bool write_edf(const struct result *result, const char *path, struct yoke_status *status);
bool write_wfdb(const struct result *result, const char *path, struct yoke_status *status);

/* paper.c */
void write_svg(const struct result *result, FILE *file);

/* meshes.c. A VTK file holds the maps from `first` up to `end`. */
void write_vtk(const struct result *result, int first, int end, FILE *file);
void write_matrix(const struct result *result, FILE *file);

/* summary.c */
const char *measures_line(const struct result *result);
void print_summary(const struct result *result);
void print_summary_json(const struct result *result);

#endif
