#include "stream/capacity.h"

#include "base/common.h"

static int allowed_cores(const struct seat *seat)
{
    return MAX(MIN(CPU_COUNT(&seat->cores), seat->quota), 1);
}

/* Unlike a loop's data, an item is copied wherever it runs, so rank 0 has no claim to more. */
void divide_means(struct means *means, int count)
{
    for (int rank = 0; rank < count; rank++) {
        struct means *own = &means[rank];
        struct seat host = own->seat;
        int neighbours = 0, turn = 0;
        for (int other = 0; other < count; other++) {
            if (means[other].lost || means[other].seat.host != host.host)
                continue;
            CPU_OR(&host.cores, &host.cores, &means[other].seat.cores);
            host.quota = MAX(host.quota, means[other].seat.quota);
            neighbours++;
            turn += other < rank;
        }
        if (own->lost || !neighbours)
            continue;
        int share = (allowed_cores(&host) + neighbours - 1 - turn) / neighbours;
        own->cores = own->seat.threads ? own->seat.threads : allowed_cores(&own->seat);
        own->slots = own->seat.threads ? own->cores : MIN(MAX(share, 1), own->cores);
        own->memory_share = own->memory / (uint64_t)neighbours;
    }
}

bool means_meet(const struct means *means, const struct yoke_needs *needs)
{
    return means->slots && !means->lost && (!needs->gpu || means->gpus > 0) &&
           means->cores >= needs->cores && means->memory >= needs->memory;
}

void load_add(struct load *load, const struct yoke_needs *needs, int sign)
{
    load->tasks += sign;
    load->cores += sign * needs->cores;
    load->gpus += sign * needs->gpu;
    load->memory += (uint64_t)sign * needs->memory;
}

bool load_has_room(const struct load *load, const struct means *means,
                   const struct yoke_needs *needs, int depth)
{
    return load->tasks < depth ||
           (load->cores + needs->cores <= depth * means->slots &&
            (!needs->gpu || load->gpus < depth * means->gpus) &&
            (!needs->memory || load->memory + needs->memory <= depth * means->memory_share));
}
