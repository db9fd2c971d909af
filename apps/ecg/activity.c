#include "ecg/activity.h"

void pulses_add(struct arena *arena, struct pulses *pulses, int cell,
                const struct properties *tissue, double start, double duration)
{
    double fall = fmin(tissue->fall, duration);
    PUSH(arena, pulses->list,
         {.start = start,
          .height = tissue->height,
          .rise_rate = 1 / tissue->rise,
          .fall_start = start + duration - fall,
          .fall_rate = 1 / fall,
          .cell = cell});
    pulses->longest = fmax(pulses->longest, duration);
}

static int first_from(const struct pulses *pulses, double time)
{
    int low = 0, high = pulses->list.count;
    while (low < high) {
        int middle = low + (high - low) / 2;
        if (pulses->list.items[middle].start < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void pulses_during(const struct pulses *pulses, double from, double to, int *first, int *end)
{
    *first = first_from(pulses, from - pulses->longest);
    *end = first_from(pulses, to);
}
