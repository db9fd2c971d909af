/* The file is a header, the arrays that `transfer_arrays` lists, and a hash of both. Numbers are
 * little-endian, as on every processor that yoke supports. */
#include "nbody/checkpoint.h"

#include "common/output.h"

#include <errno.h>
#include <sys/stat.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define MAGIC "yoke nbody run\n"
enum { VERSION = 1 };

struct header {
    char magic[sizeof MAGIC];
    int64_t version, method, count, massive, id_bytes, step, blocks;
    uint64_t origin;
    double dt, softening, theta, eta, gravity, epoch, until, energy_start;
    struct {
        int64_t count, stride;
    } orbits, energies;
};

struct transfer {
    FILE *file;
    bool writes, ok;
    uint64_t hash;
};

static void transfer(struct transfer *t, void *items, size_t item_bytes, size_t count)
{
    t->ok &= (t->writes ? fwrite(items, item_bytes, count, t->file)
                        : fread(items, item_bytes, count, t->file)) == count;
    t->hash = XXH3_64bits_withSeed(items, item_bytes * count, t->hash);
}

static void transfer_vectors(struct transfer *t, struct vectors vectors, int count)
{
    for (int k = 0; k < AXES; k++)
        transfer(t, vectors.along[k], sizeof(double), count);
}

static void transfer_arrays(struct transfer *t, struct run *run)
{
    struct bodies *bodies = &run->bodies;
    transfer(t, bodies->mass, sizeof(double), bodies->count);
    transfer_vectors(t, bodies->position, bodies->count);
    transfer_vectors(t, bodies->velocity, bodies->count);
    transfer(t, bodies->of_row, sizeof(int32_t), bodies->count);
    transfer(t, (char *)bodies->ids, 1, bodies->id_bytes);
    transfer(t, run->orbits.samples, sizeof(double), run->orbits.count * (1 + run->orbits.width));
    transfer(t, run->energies.samples, sizeof(double), run->energies.count * 2);
    if (run->model.method == HERMITE) {
        transfer_vectors(t, run->hermite.pulls.acceleration, bodies->count);
        transfer_vectors(t, run->hermite.pulls.jerk, bodies->count);
        transfer(t, run->hermite.level, sizeof(int32_t), bodies->count);
        transfer(t, run->hermite.steps, sizeof(int64_t), bodies->count);
    }
    uint64_t hash = t->hash, stored = hash;
    transfer(t, &stored, sizeof stored, 1);
    t->ok &= stored == hash;
}

bool is_checkpoint(const char *path)
{
    struct stat about;
    char magic[sizeof MAGIC];
    FILE *file = stat(path, &about) == 0 && S_ISREG(about.st_mode) ? fopen(path, "rbe") : NULL;
    bool is = file && fread(magic, sizeof magic, 1, file) && !memcmp(magic, MAGIC, sizeof magic);
    if (file)
        fclose(file);
    return is;
}

bool checkpoint_write(const char *path, struct run *run, struct yoke_status *status)
{
    struct output output;
    if (!output_open(&output, path, status))
        return false;
    struct header header = {.magic = MAGIC,
                            .version = VERSION,
                            .method = run->model.method,
                            .count = run->bodies.count,
                            .massive = run->bodies.massive,
                            .id_bytes = (int64_t)run->bodies.id_bytes,
                            .step = run->step,
                            .blocks = run->hermite.blocks,
                            .origin = run->origin,
                            .dt = run->model.dt,
                            .softening = run->model.softening,
                            .theta = run->model.theta,
                            .eta = run->model.eta,
                            .gravity = run->model.gravity,
                            .epoch = run->bodies.epoch,
                            .until = run->until,
                            .energy_start = run->energy_start,
                            .orbits = {run->orbits.count, run->orbits.stride},
                            .energies = {run->energies.count, run->energies.stride}};
    struct transfer t = {.file = output.file, .writes = true};
    transfer(&t, &header, sizeof header, 1);
    transfer_arrays(&t, run);
    return output_close(&output, status);
}

static bool within(int64_t value, int64_t least, int64_t most)
{
    return value >= least && value <= most;
}

/* The hash is known only at the end, so no count is trusted beyond the file's size. */
static bool take_header(struct arena *arena, const struct header *header, off_t bytes,
                        struct run *run)
{
    if (!within(header->count, 1, MIN(bytes / (off_t)sizeof(double), MOST_BODIES)) ||
        !within(header->massive, 0, header->count) || !within(header->id_bytes, 1, bytes) ||
        !within(header->method, 0, METHODS - 1) || header->step < 0 || !(header->dt > 0))
        return false;
    run->model = (struct model){header->method, header->dt,  header->softening,
                                header->theta,  header->eta, header->gravity};
    run->bodies = bodies_allocate(arena, (int)header->count);
    run->bodies.massive = (int)header->massive;
    run->bodies.ids = arena_allocate(arena, run->bodies.id_bytes = header->id_bytes);
    run->bodies.epoch = header->epoch;
    run->origin = header->origin;
    run->step = header->step;
    run->time = (double)header->step * header->dt;
    run->until = header->until;
    run->energy_start = header->energy_start;
    run_prepare(arena, run);
    run->hermite.blocks = header->blocks;
    run->orbits.count = header->orbits.count;
    run->orbits.stride = header->orbits.stride;
    run->energies.count = header->energies.count;
    run->energies.stride = header->energies.stride;
    return within(run->orbits.count, 0, run->orbits.most) && run->orbits.stride > 0 &&
           within(run->energies.count, 0, run->energies.most) && run->energies.stride > 0;
}

static bool indexes_are_sound(const struct run *run)
{
    const struct bodies *bodies = &run->bodies;
    int ids = 0;
    for (size_t i = 0; i < bodies->id_bytes; i++)
        ids += !bodies->ids[i];
    for (int i = 0; i < bodies->count; i++)
        if (!within(bodies->of_row[i], 0, bodies->count - 1) ||
            (run->hermite.level && !within(run->hermite.level[i], 0, DEEPEST_LEVEL)))
            return false;
    return ids == bodies->count;
}

bool checkpoint_read(struct arena *arena, const char *path, struct run *run,
                     struct yoke_status *status)
{
    struct transfer t = {.file = fopen(path, "rbe"), .ok = true};
    if (!t.file)
        return status_fail(status, "cannot read '%.300s': %s", path, strerror(errno));
    struct header header = {0};
    struct stat about;
    transfer(&t, &header, sizeof header, 1);
    t.ok = t.ok && header.version == VERSION && fstat(fileno(t.file), &about) == 0 &&
           take_header(arena, &header, about.st_size, run);
    if (t.ok)
        transfer_arrays(&t, run);
    fclose(t.file);
    if (header.version > VERSION)
        return status_fail(status,
                           "cannot read '%.300s': it is a checkpoint of version %ld, from a later "
                           "yoke; this one reads up to version %d",
                           path, (long)header.version, VERSION);
    return (t.ok && indexes_are_sound(run)) ||
           status_fail(status, "cannot read '%.300s': this checkpoint is damaged or cut short",
                       path);
}
