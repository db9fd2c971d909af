#include "runtime/lodgings.h"

#include "base/common.h"
#include "base/status.h"
#include "runtime/errands.h"

/* Every window starts on a page, so that a rank's copy meets the caches as the original does. */
enum { PAGE = 4096 };

struct house {
    bool used;
    struct interval core;
    struct window window;
    struct stretches workers; /* the numbers of those that have its buffer */
};

static struct house *houses;
static int house_count;
static struct stretches cores; /* tagged with the house's number */

struct lodging lodging_at(int64_t address, int64_t *last)
{
    struct stretch core = {0};
    stretches_take(&cores, &(struct interval){address, FORM_LIMIT}, &core);
    *last = core.bytes.high;
    return (struct lodging){(int)core.tag, houses[core.tag].window};
}

struct interval lodgings_over(struct interval bytes)
{
    struct interval hull = {FORM_LIMIT, -FORM_LIMIT};
    for (struct stretch part; stretches_take(&cores, &bytes, &part);) {
        hull.low = MIN(hull.low, houses[part.tag].core.low);
        hull.high = houses[part.tag].core.high;
    }
    return hull;
}

bool lodgings_hold(struct interval bytes)
{
    struct interval rest = bytes;
    struct stretch part;
    return stretches_take(&cores, &rest, &part) &&
           interval_bytes(part.bytes) == interval_bytes(bytes);
}

struct interval lodgings_roomiest(struct interval hull)
{
    struct interval best = {0, -1}, rest = hull;
    for (struct stretch part; stretches_take(&cores, &rest, &part);) {
        const struct house *house = &houses[part.tag];
        if (house->window.address <= hull.low &&
            hull.high < house->window.address + house->window.bytes &&
            interval_bytes(house->core) > interval_bytes(best))
            best = house->core;
    }
    return best;
}

void lodgings_extend(struct interval hull)
{
    struct stretch part = {0};
    stretches_take(&cores, &(struct interval){hull.low, hull.high}, &part);
    houses[part.tag].core = hull;
    stretches_add(&cores, hull, part.tag);
}

/* A stencil first writes an array's interior, and then reads all of it. */
bool lodgings_add(struct interval core, bool has_grown)
{
    int number = 0;
    while (number < house_count && houses[number].used)
        number++;
    if (number == MOST_LODGINGS)
        return false;
    if (number == house_count)
        houses = grow_or_end(houses, (size_t)++house_count, sizeof *houses);
    int64_t room = interval_bytes(core) / (has_grown ? 2 : 12);
    int64_t start = MAX(core.low - room, 0) / PAGE * PAGE;
    houses[number] = (struct house){
        true, core, {start, ceiling_divide(core.high + 1 + room - start, PAGE) * PAGE}, {0}};
    stretches_add(&cores, core, number);
    return true;
}

void lodgings_remove(struct interval bytes)
{
    for (struct stretch part; stretches_take(&cores, &bytes, &part);) {
        struct house *house = &houses[part.tag];
        for (int i = 0; i < house->workers.count; i++)
            for (int64_t worker = house->workers.items[i].bytes.low;
                 worker <= house->workers.items[i].bytes.high; worker++)
                errands_add((int)worker,
                            (struct chore){.kind = CHORE_RELEASE, .lodging.number = (int)part.tag});
        stretches_remove(&cores, house->core);
        stretches_free(&house->workers);
        house->used = false;
    }
    errands_run();
}

/* After a failure the worker may have some of them, so all count as made, and the caller removes
 * them. */
bool lodgings_reserve(int worker, const struct stays *stays)
{
    struct interval only = {worker, worker};
    for (int span = 0; span < YOKE_MAX_ARRAYS; span++) {
        struct stretches *workers =
            stays->spans >> span & 1 ? &houses[stays->of_span[span].number].workers : NULL;
        if (workers && !stretches_meet(workers, only)) {
            stretches_add(workers, only, 0);
            errands_add(worker,
                        (struct chore){.kind = CHORE_RESERVE, .lodging = stays->of_span[span]});
        }
    }
    return errands_run();
}

int64_t lodgings_bytes(void)
{
    return stretches_bytes(&cores);
}
