/* Points and directions. The body's frame is ECGSIM's: x forward, y to the left and z up. Lengths
 * are in mm, times in ms and potentials in mV, so a speed in mm/ms is also in m/s. */
#ifndef YOKE_ECG_VEC_H
#define YOKE_ECG_VEC_H

#include <math.h>

struct vec {
    double x, y, z;
};

static inline struct vec vec(double x, double y, double z)
{
    return (struct vec){x, y, z};
}

static inline struct vec plus(struct vec a, struct vec b)
{
    return vec(a.x + b.x, a.y + b.y, a.z + b.z);
}

static inline struct vec minus(struct vec a, struct vec b)
{
    return vec(a.x - b.x, a.y - b.y, a.z - b.z);
}

static inline struct vec times(double factor, struct vec a)
{
    return vec(factor * a.x, factor * a.y, factor * a.z);
}

/* Each coordinate by its own factor, or divisor. */
static inline struct vec stretched(struct vec a, struct vec by)
{
    return vec(a.x * by.x, a.y * by.y, a.z * by.z);
}

static inline struct vec shrunk(struct vec a, struct vec by)
{
    return vec(a.x / by.x, a.y / by.y, a.z / by.z);
}

static inline double dot(struct vec a, struct vec b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline struct vec cross(struct vec a, struct vec b)
{
    return vec(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

static inline double length(struct vec a)
{
    return sqrt(dot(a, a));
}

static inline double distance(struct vec a, struct vec b)
{
    return length(minus(a, b));
}

/* A null vector stays null. */
static inline struct vec unit(struct vec a)
{
    return length(a) > 0 ? times(1 / length(a), a) : a;
}

static inline double radians(double degrees)
{
    return degrees * M_PI / 180;
}

struct bounds {
    struct vec low, high;
};

static inline struct bounds bounds_with(struct bounds bounds, struct vec a)
{
    struct vec low = bounds.low, high = bounds.high;
    return (struct bounds){vec(fmin(low.x, a.x), fmin(low.y, a.y), fmin(low.z, a.z)),
                           vec(fmax(high.x, a.x), fmax(high.y, a.y), fmax(high.z, a.z))};
}

#endif
