#include "stream/item.h"

#include "base/clock.h"

#include <stdlib.h>
#include <sys/mman.h>

/* For room of an unstated size. */
static const size_t LARGEST_ROOM = (size_t)16 << 30, LEAST_ROOM = (size_t)1 << 20;

struct work *work_new(const struct graph *graph, uint64_t nodes, int count)
{
    size_t columns = (size_t)graph->column_count;
    struct work *work = zeroed(1, sizeof *work + columns * sizeof(struct column) +
                                      (columns + (size_t)graph->node_count) * sizeof(double) +
                                      (size_t)count * sizeof(uint64_t));
    *work = (struct work){.nodes = nodes, .count = count, .columns = (struct column *)(work + 1)};
    work->seconds = (double *)(work->columns + columns);
    work->bytes = work->seconds + graph->node_count;
    work->skipped = (uint64_t *)(work->bytes + columns);
    return work;
}

void work_free(const struct graph *graph, struct work *work)
{
    for (int c = 0; work && c < graph->column_count; c++)
        column_free(&work->columns[c]);
    free(work);
}

static void free_room(struct column *room)
{
    if (room->bytes)
        munmap(room->bytes, room->capacity);
}

void item_free(struct yoke_item *item)
{
    for (int i = 0; i < YOKE_MAX_FIELDS; i++) {
        column_free(&item->staged[i]);
        free_room(&item->rooms[i]);
    }
    column_free(&item->brood);
}

static _Noreturn void misuse(const struct yoke_item *item, const char *deed, int number)
{
    say("%s: stage '%s' %s %d", item->scene->graph->name, item->node->stage.name, deed, number);
    abort();
}

static bool has_field(unsigned long fields, int field)
{
    return field >= 0 && field < YOKE_MAX_FIELDS && (fields >> field & 1);
}

EXPORT const void *yoke_get(struct yoke_item *item, int field, unsigned long *bytes)
{
    if (!has_field(item->node->stage.in, field))
        misuse(item, "has no input field", field);
    const struct value *value = item->values[item->node->in[field]];
    if (bytes)
        *bytes = value->bytes;
    return value->data;
}

/* The source may put a field that no stage takes. */
EXPORT void *yoke_put(struct yoke_item *item, int field, const void *from, unsigned long bytes)
{
    bool is_source = item->node == item->scene->graph->nodes;
    if (!has_field(is_source ? ~0UL : item->node->stage.out, field) || !item->outputs[field])
        misuse(item, "has no output field", field);
    struct column *column = item->outputs[field];
    size_t mark = item->marks[field];
    struct value *old = column->used > mark ? (struct value *)(column->bytes + mark) : NULL;
    if (old && from == old->data) {
        old->bytes = MIN(bytes, old->bytes);
        column->used = mark + value_room(old->bytes);
        memset(old->data + old->bytes, 0, value_room(old->bytes) - sizeof *old - old->bytes);
        return old->data;
    }
    column->used = mark;
    return column_put(column, from, bytes);
}

static void put_missing(struct yoke_item *item)
{
    EACH_BIT (field, item->node->stage.out)
        if (item->outputs[field]->used == item->marks[field])
            column_put(item->outputs[field], NULL, 0);
}

EXPORT int yoke_yield(struct yoke_item *item)
{
    if (!(item->node->stage.flags & YOKE_YIELDS))
        misuse(item, "yields, but its flags lack YOKE_YIELDS, which is", YOKE_YIELDS);
    put_missing(item);
    if (!is_replicated(item->node))
        return item->scene->hand_on(item);
    column_put(&item->brood, NULL, 0); /* so that an item with no fields counts too */
    EACH_BIT (field, item->node->stage.out)
        column_move(&item->brood, &item->staged[field]);
    return true;
}

EXPORT void yoke_skip(struct yoke_item *item)
{
    if (!(item->node->stage.flags & YOKE_SKIPS))
        misuse(item, "skips, but its flags lack YOKE_SKIPS, which is", YOKE_SKIPS);
    item->skips = true;
}

EXPORT const void *yoke_with(struct yoke_item *item, int index, unsigned long *bytes)
{
    if (index < 0 || index >= item->scene->with_count)
        misuse(item, "has no 'with' of number", index);
    if (bytes)
        *bytes = item->scene->with[index].count;
    return item->scene->with[index].start;
}

EXPORT void *yoke_context(struct yoke_item *item)
{
    return is_replicated(item->node) ? NULL : item->scene->context;
}

EXPORT void *yoke_room(struct yoke_item *item, int number, unsigned long bytes)
{
    if (!has_field(~0UL, number))
        misuse(item, "has no room of number", number);
    struct column *room = &item->rooms[number];
    size_t wanted = bytes ? bytes : LARGEST_ROOM;
    if (room->used >= wanted)
        return room->bytes;
    free_room(room);
    for (size_t size = MAX(wanted, LEAST_ROOM); size >= MAX(bytes, LEAST_ROOM); size /= 4) {
        char *start = mmap(NULL, size, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (start != MAP_FAILED) {
            *room = (struct column){start, MAX(wanted, size), size};
            return start;
        }
    }
    misuse(item, "is out of memory for room number", number);
}

void item_start_source(struct yoke_item *item)
{
    item->node = item->scene->graph->nodes;
    for (int field = 0; field < YOKE_MAX_FIELDS; field++)
        item->outputs[field] = &item->staged[field];
}

static void unpack(struct yoke_item *item)
{
    const struct value *brood = item->values[item->node->in[0]];
    const struct value *value = (const struct value *)brood->data;
    while ((const char *)value < brood->data + brood->bytes) {
        value = value_next(value);
        EACH_BIT (field, item->node->stage.out) {
            yoke_put(item, (int)field, value->data, value->bytes);
            value = value_next(value);
        }
        yoke_yield(item);
    }
}

static void call_stage(struct yoke_item *item, struct work *work)
{
    const struct node *node = item->node;
    void (*run)(struct yoke_item *) = work->substitutes ? node->stage.fatal : node->stage.run;
    item->skips = work->skipped[work->done] & node->after;
    item->work = work;
    if (!item->skips && node->unpacks)
        unpack(item);
    else if (!item->skips && run)
        run(item);
    else
        item->skips = true;
    item->work = NULL;
    work->skipped[work->done] |= item->skips ? BIT(node - item->scene->graph->nodes) : 0;
}

static void run_yielder(struct yoke_item *item, struct work *work)
{
    const struct node *node = item->node;
    EACH_BIT (field, node->stage.out) {
        item->outputs[field] = &item->staged[field];
        item->marks[field] = item->staged[field].used = 0;
    }
    item->brood.used = 0;
    call_stage(item, work);
    if (node->brood != NONE) {
        column_put(&work->columns[node->brood], item->brood.bytes, item->brood.used);
        work->bytes[node->brood] += (double)item->brood.used;
    }
}

/* An output that stays within the work takes the place of the last item's. */
static void run_plain(struct yoke_item *item, struct work *work)
{
    const struct node *node = item->node;
    EACH_BIT (field, node->stage.out) {
        struct column *column = item->outputs[field] = &work->columns[node->out[field]];
        if (!(item->scene->graph->columns[node->out[field]].readers & ~work->nodes))
            column->used = 0;
        item->marks[field] = column->used;
    }
    call_stage(item, work);
    put_missing(item);
    EACH_BIT (field, node->stage.out) {
        const struct value *value =
            (const struct value *)(item->outputs[field]->bytes + item->marks[field]);
        item->values[node->out[field]] = value;
        work->bytes[node->out[field]] += (double)value->bytes;
    }
}

void item_rewind(struct yoke_item *item, const struct work *work)
{
    const struct graph *graph = item->scene->graph;
    item->node = &graph->nodes[first_of(work->nodes)];
    for (int c = 0; c < graph->column_count; c++)
        item->values[c] = column_first(&work->columns[c]);
}

void item_advance(struct yoke_item *item, const struct work *work)
{
    const struct graph *graph = item->scene->graph;
    for (int c = 0; c < graph->column_count; c++)
        if (column_enters(graph, c, work->nodes))
            item->values[c] = value_next(item->values[c]);
}

/* Reading the clock costs as much as a trivial item, so a lone serial node is timed as a whole. */
void item_perform(struct yoke_item *item, struct work *work)
{
    const struct graph *graph = item->scene->graph;
    bool times_each = work->limit_s || (work->nodes & (work->nodes - 1));
    double start_s = clock_seconds(), last_s = start_s;
    item_rewind(item, work);
    for (work->done = 0; work->done < work->count; work->done++) {
        if (work->limit_s && last_s - start_s > work->limit_s)
            break;
        EACH_BIT (number, work->nodes) {
            item->node = &graph->nodes[number];
            (item->node->stage.flags & YOKE_YIELDS ? run_yielder : run_plain)(item, work);
            double now_s = times_each ? clock_seconds() : last_s;
            work->seconds[number] += now_s - last_s;
            last_s = now_s;
        }
        item_advance(item, work);
    }
    if (!times_each)
        work->seconds[first_of(work->nodes)] = clock_seconds() - start_s;
}
