/* The built-in heart's form: four hollow ellipsoids.
 *
 * Points here are in the heart's own frame, whose origin is the middle of the mitral valve: x runs
 * from the septum to the left free wall, y to the anterior wall, and z to the apex. */
#ifndef YOKE_ECG_SHAPE_H
#define YOKE_ECG_SHAPE_H

#include "ecg/settings.h"
#include "ecg/vec.h"

enum chamber { LEFT_VENTRICLE, RIGHT_VENTRICLE, LEFT_ATRIUM, RIGHT_ATRIUM, CHAMBERS };

struct shell {
    struct vec centre, inner, outer; /* the last two are radii */
};

extern const struct shell SHELLS[CHAMBERS];

struct vec to_body(struct vec point);
struct vec to_heart(struct vec point);
struct vec direction_to_body(struct vec direction);

/* Under 1 inside the ellipsoid, and over 1 outside. */
static inline double reach(struct vec point, struct vec centre, struct vec radii)
{
    return length(shrunk(minus(point, centre), radii));
}

struct wall {
    enum chamber chamber; /* the septum is the left ventricle's */
    double depth;         /* from 0 at the endocardium to 1 at the epicardium */
    double level;         /* of a ventricle, from 0 at the base to 1 at the apex */
    struct vec outward;
};

/* Whether the point is in muscle. Walls thinner than `least` mm grow inward to that. */
bool shape_wall(struct vec point, double least, struct wall *wall);

/* Whether it is in a chamber's blood, at least about `margin` mm from the wall. */
bool shape_in_blood(struct vec point, enum chamber chamber, double margin);

/* Whether it is in the heart, or within about `margin` mm of it. */
bool shape_in_heart(struct vec point, double margin);

struct vec shape_site(struct site site);

#endif
