#include "runtime/rows.h"

#include "base/common.h"
#include "runtime/memo.h"

#include <yoke/watch.h>

/* Each thread may have to read the whole table, which must cost little beside its part of the loop.
 */
enum { LEAST_WORK_PER_ROW = 8 };

/* So large that the rest of an address cannot hide how many strides it holds. */
static const int64_t TRIAL_STRIDE = INT64_C(1) << 34;

static bool evaluate_with_stride(struct nest *nest, const struct yoke_call *call, int64_t stride)
{
    const struct yoke_shape *shape = &call->loop->shape;
    for (int i = 0; i < shape->array_count; i++) {
        if (shape->arrays[i].spacing) {
            call->arguments[i].integer = 0;
            call->arguments[shape->arrays[i].stride].integer = stride;
        }
    }
    struct yoke_block block = whole_block(call->counts, call->loop->dimensions);
    return nest_evaluate(nest, shape, call->arguments, &block, NULL);
}

/* The rows that an array's accesses reach. With a stride of 0 they show only their offsets within
 * a row, which must be small beside the trial's stride. */
static bool find_range(const struct nest *trial, const struct nest *flat, int array,
                       struct interval *rows)
{
    for (const struct reach *reach = flat->reaches; reach < flat->reaches + flat->reach_count;
         reach++)
        if (reach->access->argument == array &&
            MAX(-reach->hull.low, reach->hull.high) >= TRIAL_STRIDE / 2)
            return false;
    *rows = (struct interval){INT64_MAX, INT64_MIN};
    for (const struct reach *reach = trial->reaches; reach < trial->reaches + trial->reach_count;
         reach++) {
        if (reach->access->argument != array)
            continue;
        if (!reach->address.known)
            return false;
        rows->low = MIN(rows->low, floor_divide(reach->hull.low + TRIAL_STRIDE / 2, TRIAL_STRIDE));
        rows->high =
            MAX(rows->high, floor_divide(reach->hull.high + TRIAL_STRIDE / 2, TRIAL_STRIDE));
    }
    return true;
}

static int64_t row_pointer(int64_t table, int spacing, int64_t row)
{
    int64_t pointer;
    memcpy(&pointer, pointer_at(table + spacing * row), sizeof pointer);
    return pointer;
}

static enum obstacle measure(const struct yoke_call *call, int index, struct interval rows)
{
    const struct yoke_array *array = &call->loop->shape.arrays[index];
    int64_t table = call->arguments[array->table].integer;
    call->arguments[index].integer = call->arguments[array->stride].integer = 0;
    if (rows.low > rows.high)
        return NO_OBSTACLE;
    if (!is_readable(
            (struct interval){table + array->spacing * rows.low,
                              table + array->spacing * rows.high + (int64_t)sizeof(void *) - 1}))
        return BAD_POINTER;
    if (call->watched)
        yoke_reach(pointer_at(table + array->spacing * rows.low),
                   (size_t)(array->spacing * (rows.high - rows.low)) + sizeof(void *), false,
                   call->watched);
    uint64_t first = (uint64_t)row_pointer(table, array->spacing, rows.low);
    uint64_t stride = rows.low < rows.high
                          ? (uint64_t)row_pointer(table, array->spacing, rows.low + 1) - first
                          : 0;
    uint64_t base = first - stride * (uint64_t)rows.low, differences = 0;
    for (int64_t row = rows.low; row <= rows.high; row++)
        differences |=
            (uint64_t)row_pointer(table, array->spacing, row) ^ (base + stride * (uint64_t)row);
    call->arguments[index].integer = (long)base;
    call->arguments[array->stride].integer = (long)stride;
    return differences ? UNEVEN_ROWS : NO_OBSTACLE;
}

enum obstacle find_rows(const struct yoke_call *call, int threads)
{
    const struct yoke_shape *shape = &call->loop->shape;
    struct nest trial, flat;
    bool known = evaluate_with_stride(&trial, call, TRIAL_STRIDE);
    known &= evaluate_with_stride(&flat, call, 0);
    enum obstacle obstacle = known ? NO_OBSTACLE : UNEVEN_ROWS;
    double affordable = trial.work / LEAST_WORK_PER_ROW / threads;
    for (int i = 0; i < shape->array_count && !obstacle; i++) {
        struct interval rows;
        if (!shape->arrays[i].spacing)
            continue;
        if (!find_range(&trial, &flat, i, &rows))
            obstacle = UNEVEN_ROWS;
        else if (rows.low < rows.high && (affordable -= (double)(rows.high - rows.low)) < 0)
            obstacle = SHORT_ROWS;
        else
            obstacle = measure(call, i, rows);
    }
    nest_free(&trial);
    nest_free(&flat);
    return obstacle;
}
