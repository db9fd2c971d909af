#include "runtime/models.h"

#include "base/cache.h"
#include "base/common.h"
#include "runtime/predict.h"
#include "runtime/runtime.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MODEL_FORMAT = 1 };

/* Looking takes some microseconds, and keeping some hundreds. */
static const double WORTH_RECALLING_S = 2e-6, WORTH_KEEPING_S = 0.02;

struct worker_model {
    uint64_t identity;
    double unit_s, fill, chunk_s, byte_s, packing_byte_s;
};

/* The places of the load's history follow its workers. */
struct model {
    int format, worker_count, cuts, zero;
    double unit_s, spent_s, window, cost_unit, work;
    struct worker_model workers[];
};

struct key {
    char machine[HOST_NAME_MAX + 32], loop[32];
};

/* A forced split teaches nothing of a real one, and must not depend on one. */
static bool is_wanted(const struct yoke_loop *loop)
{
    return runtime.settings.models && !runtime.settings.force_split &&
           runtime.settings.schedule == SCHEDULE_LPS &&
           (loop->flags & (YOKE_LOOP_ANYWHERE | YOKE_LOOP_UNEVEN));
}

static struct key key_of(const struct yoke_loop *loop, const struct notes *notes)
{
    struct key key;
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    snprintf(key.machine, sizeof key.machine, "%s %d %d", host, runtime.rank,
             (int)(notes->kernel - loop->cpu));
    snprintf(key.loop, sizeof key.loop, "%lx", loop->hash);
    return key;
}

static size_t model_bytes(int workers, int cuts)
{
    return sizeof(struct model) + (size_t)workers * sizeof(struct worker_model) +
           ((size_t)cuts + 1) * sizeof(double);
}

static bool is_sane(double value)
{
    return value >= 0 && value < 1e100;
}

static bool is_sound(const struct model *model, size_t bytes)
{
    bool sound = bytes >= sizeof *model && model->format == MODEL_FORMAT &&
                 model->worker_count >= 0 && model->cuts >= 0 &&
                 bytes == model_bytes(model->worker_count, model->cuts) && is_sane(model->unit_s) &&
                 model->unit_s > 0 && is_sane(model->spent_s) && is_sane(model->window) &&
                 model->window < 1 && is_sane(model->cost_unit) && is_sane(model->work);
    for (int i = 0; sound && i < model->worker_count; i++) {
        const struct worker_model *worker = &model->workers[i];
        sound = is_sane(worker->unit_s) && is_sane(worker->fill) && is_sane(worker->chunk_s) &&
                is_sane(worker->byte_s) && is_sane(worker->packing_byte_s);
    }
    return sound;
}

void models_recall(const struct launch *launch)
{
    const struct yoke_loop *loop = launch->iterations.loop;
    struct notes *notes = launch->notes;
    if (notes->has_recalled ||
        notes->unit_s * launch->work * (double)range_length(launch->iterations.range) <
            WORTH_RECALLING_S)
        return;
    notes->has_recalled = true;
    if (!is_wanted(loop))
        return;
    struct key key = key_of(loop, notes);
    size_t bytes;
    struct model *model = cache_load_model(key.machine, key.loop, &bytes);
    if (!model || !is_sound(model, bytes)) {
        free(model);
        return;
    }
    notes->earlier = model;
    notes->earlier_s = model->spent_s;
    if (notes->measured)
        return;
    notes->unit_s = model->unit_s;
    struct foresight *foresight = loop->flags & YOKE_LOOP_UNEVEN ? foresight_of(notes) : NULL;
    if (foresight) {
        foresight->cost_unit = model->cost_unit;
        foresight->work = model->work;
        forecast_restore(&foresight->forecast,
                         (const double *)(model->workers + model->worker_count), model->cuts);
    }
}

static const struct worker_model *find_worker(const struct model *model,
                                              const struct worker *worker)
{
    for (int i = 0; model && i < model->worker_count; i++)
        if (model->workers[i].identity == worker->identity)
            return &model->workers[i];
    return NULL;
}

void models_recall_worker(const struct launch *launch, struct sharing *sharing, int index)
{
    struct pairing *pairing = &sharing->pairings[index];
    struct worker *worker = worker_at(index);
    if (pairing->has_recalled || !launch->notes->has_recalled)
        return;
    pairing->has_recalled = true;
    const struct worker_model *known = find_worker(launch->notes->earlier, worker);
    if (!known || pairing->speed.unit_s)
        return;
    pairing->speed = (struct speed){known->unit_s, known->fill, .launches = 1};
    sharing->window = MAX(launch->notes->earlier->window, 0.5);
    if (!worker->has_learnt) {
        worker->chunk_s = known->chunk_s;
        worker->byte_s = known->byte_s;
        worker->packing_byte_s = known->packing_byte_s;
    }
}

/* A worker that did nothing is left out, so that a model that wrongs it lasts for one run only. */
static void keep(const struct entry *entry, const struct notes *notes)
{
    const struct foresight *foresight = notes->foresight;
    int cuts = foresight ? foresight->forecast.cuts : 0;
    struct model *model = calloc(1, model_bytes(worker_count(), cuts));
    if (!model)
        return;
    *model = (struct model){MODEL_FORMAT,
                            0,
                            cuts,
                            0,
                            notes->unit_s,
                            notes->spent_s,
                            entry->sharing ? entry->sharing->window : 0,
                            foresight ? foresight->cost_unit : 0,
                            foresight ? foresight->work : 0};
    for (int i = 0; entry->sharing && i < worker_count(); i++) {
        const struct worker *worker = worker_at(i);
        const struct pairing *pairing = &entry->sharing->pairings[i];
        if (pairing->tally.iterations)
            model->workers[model->worker_count++] = (struct worker_model){
                worker->identity, pairing->speed.unit_s, pairing->speed.fill,
                worker->chunk_s,  worker->byte_s,        worker->packing_byte_s};
    }
    if (cuts)
        memcpy(model->workers + model->worker_count, foresight->forecast.places,
               ((size_t)cuts + 1) * sizeof(double));
    struct key key = key_of(entry->loop, notes);
    cache_store_model(key.machine, key.loop, model, model_bytes(model->worker_count, cuts));
    free(model);
}

void models_keep(void)
{
    const struct entry *entry;
    for (int number = 1; (entry = registry_entry(number)); number++) {
        const struct notes *notes = notes_if_any(number);
        if (entry->loop && notes && notes->measured && is_wanted(entry->loop) &&
            (notes->spent_s > WORTH_KEEPING_S || notes->earlier_s > WORTH_KEEPING_S) &&
            (entry->sharing || notes->foresight || notes->earlier))
            keep(entry, notes);
    }
}
