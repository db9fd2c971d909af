/* One action potential of one cell, as its height above rest. */
#ifndef YOKE_ECG_PULSE_H
#define YOKE_ECG_PULSE_H

struct pulse {
    float start, height;
    float rise_rate;             /* 1 over the upstroke's time */
    float fall_start, fall_rate; /* the end of the plateau, and likewise */
    int cell;
};

/* How far through the fall it is steepest. */
#define STEEPEST_FALL 0.737

static inline float part_done(float part)
{
    part = part > 0 ? part : 0;
    return part < 1 ? part : 1;
}

/* It leaves the plateau slowly and ends quickly. Polynomials give the same bits on every device. */
static inline float pulse_at(const struct pulse *pulse, float time)
{
    float risen = part_done((time - pulse->start) * pulse->rise_rate);
    float fallen = part_done((time - pulse->fall_start) * pulse->fall_rate);
    float left = 1 - fallen * fallen * fallen;
    return pulse->height * risen * risen * (3 - 2 * risen) * left * left;
}

#endif
