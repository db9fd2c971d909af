/* A case: all that a user may set of the heart, the body and the record. docs/ecg.md has each. */
#ifndef YOKE_ECG_SETTINGS_H
#define YOKE_ECG_SETTINGS_H

#include "base/status.h"

#include <stdio.h>

enum tissue {
    /* Muscle, which lies on the lattice and makes the ECG. */
    SINUS_NODE,
    ATRIA,
    VENTRICLES,
    BORDER_ZONE,
    /* Insulated strands, which are too thin to be seen from outside. */
    AV_NODE,
    HIS_BUNDLE,
    LEFT_BUNDLE,
    ANTERIOR_FASCICLE,
    POSTERIOR_FASCICLE,
    RIGHT_BUNDLE,
    LEFT_PURKINJE,
    RIGHT_PURKINJE,
    ACCESSORY_PATH,
    TISSUES
};

struct properties {
    double speed, cross_speed;           /* along and across the fibres; 0 blocks */
    double height, rise, duration, fall; /* of muscle's action potential, at 60 beats a minute */
    double refractory;                   /* of a strand */
    double rate;                         /* a minute, at which it fires if nothing excites it */
    double slowing, recovery;            /* a beat that comes early is slower, by up to this */
};

/* A place in the ventricles. */
struct site {
    double angle; /* degrees around the long axis: 0 lateral, 90 anterior, 180 right */
    double level; /* from 0 at the base to 1 at the apex */
    double depth; /* from 0 inside the left ventricle, by 1 outside it, to 2 outside the right */
};

struct settings {
    struct properties tissues[TISSUES];
    double fibre_turn;              /* degrees, across the wall */
    double wall_gradient;           /* ms by which the epicardium's action potential is briefer */
    double apex_gradient;           /* likewise the apex's than the base's */
    double left_entry, right_entry; /* ms from muscle back into each Purkinje net */
    struct site accessory;
    struct {
        struct site site;
        double radius, border;
    } infarct;
    struct {
        struct site site;
        double start, interval, count;
    } stimulus;
    struct {
        double lungs, blood, cells; /* conductivities, as parts of the torso's */
    } body;
    double duration;
};

/* cases.c */
extern const struct settings NORMAL_CASE;
#define CASE_NAMES "normal, lbbb, rbbb, wpw, infarct or av-block"
const char *case_text(const char *name); /* null if there is no such case */

/* Changes what the case of that name, or else the file, mentions. */
bool settings_apply(struct settings *settings, const char *name, struct yoke_status *status);
bool settings_read(struct settings *settings, FILE *file, const char *name,
                   struct yoke_status *status);

/* As a file that gives the same settings. */
void settings_print(const struct settings *settings, FILE *file);

#endif
