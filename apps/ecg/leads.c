/* A lead is linear in the cells' potentials. So its weight for each cell is found once, and no step
 * needs dipoles or a solution of its own. */
#include "ecg/leads.h"

const char *const LEAD_NAMES[LEADS] = {"I",  "II", "III", "aVR", "aVL", "aVF",
                                       "V1", "V2", "V3",  "V4",  "V5",  "V6"};

/* The chest's channels are numbered as their electrodes are. */
enum { CHANNEL_I = V6 + 1, CHANNEL_II };

enum { BLOCK = 32 }; /* samples that share a range of pulses */

static float *lead_transfer(struct arena *arena, const struct conductor *conductor)
{
    const int *electrodes = conductor->body->electrodes;
    int size = conductor->size;
    double *mixes = NEW_ARRAY(arena, double, CHANNELS *size);
    for (int chest = V1; chest <= V6; chest++) {
        mixes[chest * size + electrodes[chest]] += 1;
        for (int limb = RIGHT_ARM; limb <= LEFT_LEG; limb++)
            mixes[chest * size + electrodes[limb]] -= 1.0 / 3; /* Wilson's central terminal */
    }
    for (int channel = CHANNEL_I; channel <= CHANNEL_II; channel++) {
        mixes[channel * size + electrodes[channel == CHANNEL_I ? LEFT_ARM : LEFT_LEG]] += 1;
        mixes[channel * size + electrodes[RIGHT_ARM]] -= 1;
    }
    conductor_transfer(conductor, CHANNELS, mixes);
    float *transfer = NEW_ARRAY(arena, float, CHANNELS *size);
    for (int node = 0; node < size; node++)
        for (int channel = 0; channel < CHANNELS; channel++)
            transfer[node * CHANNELS + channel] = mixes[channel * size + node];
    return transfer;
}

static struct points cell_points(struct arena *arena, const struct heart *heart)
{
    int count = heart->muscle;
    struct points points = {count, NEW_ARRAY(arena, float, count), NEW_ARRAY(arena, float, count),
                            NEW_ARRAY(arena, float, count), NULL};
    for (int cell = 0; cell < count; cell++) {
        points.x[cell] = heart->cells.items[cell].place.x;
        points.y[cell] = heart->cells.items[cell].place.y;
        points.z[cell] = heart->cells.items[cell].place.z;
    }
    return points;
}

static float *cell_weights(struct arena *arena, const struct model *model)
{
    struct points cells = cell_points(arena, &model->heart), nodes = model->conductor.points;
    size_t count = cells.count;
    nodes.count = model->conductor.size;
    float *fields = NEW_ARRAY(arena, float, count *CHANNELS * 3);
    find_lead_fields(&cells, &nodes, lead_transfer(arena, &model->conductor), fields);

    float *weights = NEW_ARRAY(arena, float, count *CHANNELS), scale = dipole_scale(model);
    for (size_t cell = 0; cell < count; cell++)
        for (int axis = 0; axis < 3; axis++)
            for (int channel = 0; channel < CHANNELS; channel++) {
                float weight = scale * fields[(channel * 3 + axis) * count + cell];
                weights[model->faces[cell].behind[axis] * CHANNELS + channel] += weight;
                weights[model->faces[cell].ahead[axis] * CHANNELS + channel] -= weight;
            }
    return weights;
}

static struct leads blank_leads(struct arena *arena, int samples)
{
    struct leads leads = {.samples = samples};
    for (int lead = 0; lead < LEADS; lead++)
        leads.mv[lead] = NEW_ARRAY(arena, float, samples);
    return leads;
}

static void add_channels(struct leads *leads, const float *channels, int stride)
{
    for (int sample = 0; sample < leads->samples; sample++) {
        float one = channels[CHANNEL_I * stride + sample];
        float two = channels[CHANNEL_II * stride + sample];
        float limbs[] = {one, two, two - one, -(one + two) / 2, one - two / 2, two - one / 2};
        for (int lead = 0; lead < LEADS; lead++)
            leads->mv[lead][sample] +=
                lead < LEAD_V1 ? limbs[lead] : channels[(lead - LEAD_V1) * stride + sample];
    }
}

struct record record_leads(struct arena *arena, const struct model *model)
{
    struct arena scratch = {0};
    int samples = (int)model->settings.duration, blocks = (samples + BLOCK - 1) / BLOCK;
    const float *weights = cell_weights(&scratch, model);
    float *channels = NEW_ARRAY(&scratch, float, CHANNELS *blocks *BLOCK);
    int *first = NEW_ARRAY(&scratch, int, blocks), *end = NEW_ARRAY(&scratch, int, blocks);
    struct record record = {.whole = blank_leads(arena, samples)};
    for (int source = 0; source < SOURCES; source++) {
        const struct pulses *pulses = &model->activity.of[source];
        record.of[source] = blank_leads(arena, samples);
        if (!pulses->list.count)
            continue;
        for (int block = 0; block < blocks; block++)
            pulses_during(pulses, block * BLOCK, (block + 1) * BLOCK, &first[block], &end[block]);
        sum_leads(blocks, BLOCK, first, end, pulses->list.items, weights, channels);
        add_channels(&record.of[source], channels, blocks * BLOCK);
        add_channels(&record.whole, channels, blocks * BLOCK);
    }
    arena_free(&scratch);
    return record;
}
