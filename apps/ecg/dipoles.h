/* The current dipoles of a run of maps, without the cells that are idle. */
#ifndef YOKE_ECG_DIPOLES_H
#define YOKE_ECG_DIPOLES_H

#include "ecg/model.h"

enum { MOST_SPANS = 256 };

/* Spans that have any dipole. Span number N has the maps from N * SPAN on. */
struct batch {
    int spans;
    int numbers[MOST_SPANS];
    int first[MOST_SPANS + 1]; /* where each one's dipoles start */
    struct dipole *dipoles;
};

struct dipole_source {
    const struct model *model;
    int interval;    /* ms from map to map */
    int next, spans; /* of the whole record */
    struct batch batch;
};

struct dipole_source dipoles_start(const struct model *model, int maps, int interval);

/* Fills the batch with the next spans, as far as its memory goes. Returns false after the last. */
bool dipoles_next(struct dipole_source *source);

void dipoles_free(struct dipole_source *source);

#endif
