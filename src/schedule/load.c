#include "schedule/load.h"

#include "base/common.h"
#include "base/status.h"

const struct load EVEN_LOAD;

/* The knot that starts the stretch in which a value lies. */
static const struct knot *find(const struct load *load, double value, bool is_sum)
{
    const struct knot *low = load->knots;
    for (int length = load->count - 1; length > 1;) {
        int half = length / 2;
        low += (is_sum ? low[half].sum : low[half].at) <= value ? half : 0;
        length -= half;
    }
    return low;
}

static double between(double from, double to, double part, double whole)
{
    return part >= whole ? to : part <= 0 ? from : from + (to - from) * (part / whole);
}

double load_before(const struct load *load, double at)
{
    if (!load->count)
        return at;
    const struct knot *k = find(load, at, false);
    return between(k[0].sum, k[1].sum, at - k[0].at, k[1].at - k[0].at);
}

double load_reaching(const struct load *load, double sum)
{
    if (!load->count)
        return sum;
    const struct knot *k = find(load, sum, true);
    return between(k[0].at, k[1].at, sum - k[0].sum, k[1].sum - k[0].sum);
}

double load_of(const struct load *load, struct yoke_range range)
{
    return load_before(load, (double)range.end) - load_before(load, (double)range.begin);
}

struct knot *load_resize(struct load *load, int count)
{
    load->knots = reserve_or_end(load->knots, &load->capacity, count, sizeof *load->knots);
    load->count = count;
    return load->knots;
}

void load_normalise(struct load *load)
{
    struct knot first = load->knots[0], last = load->knots[load->count - 1];
    double scale = (last.at - first.at) / last.sum;
    for (int i = 0; i < load->count; i++)
        load->knots[i].sum = first.at + load->knots[i].sum * scale;
}

void load_excerpt(const struct load *load, struct yoke_range range, struct knot *knots, int count)
{
    double begin = (double)range.begin, end = (double)range.end;
    double low = load_before(load, begin), high = load_before(load, end);
    for (int i = 0; i < count; i++) {
        double at = load_reaching(load, between(low, high, i, count - 1));
        knots[i] = (struct knot){MIN(MAX(at, begin), end), between(begin, end, i, count - 1)};
    }
    knots[0].at = begin;
    knots[count - 1].at = end;
}
