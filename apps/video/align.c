/* The *guess* pairs frames by number if the clips have equally many, and otherwise by time. Dynamic
 * programming then finds the cheapest *path* through a band of frames around the guess, a window at
 * a time. A frame pays the logarithm of how much worse its partner fits than the best in the band,
 * so the same prices suit lossless and ruined clips; a step that neither the clock nor the count
 * explains pays a fixed price. The path overrules the guess only where it is clearly better.
 *
 * Numbers before the reference's first frame and after its last stand for having no partner. */
#include "video/align.h"

#include <math.h>
#include <stdlib.h>

enum { WINDOW = 512, SETTLED = 384 }; /* the rest of a window is looked at again by the next */
enum { REACH = 32, MOST_SURPLUS = 1000, MOST_STATES = 2 * (REACH + MOST_SURPLUS) + 1 };

static const float JUMP = 2, UNPAIRED = 1, UNEVEN_STEP = 0.3F, OTHER_STEP = 0.05F;

/* What a path earns by pairing the two last frames: never enough to pay for a jump. */
static const float ENDING_TOGETHER = 1.9F;

/* Fits that differ by less than this are equal. */
static const float NOISE = 0.2F;

/* To leave the guess, a path must gain this much on average, or this much at one frame. */
static const float MEAN_GAIN = 0.5F, SURE_GAIN = 3;

/* Or this much in all, if it runs ahead by just the frames that the distorted clip lacks. */
static const float EXPLAINED_GAIN = 1;

/* A frame tells nothing if its best fit leaves this share of the pictures' variance, plus a floor.
 */
static const float LIKENESS = 0.3F, FLAT = THUMB_CELLS * 16 * 16;

struct row {
    long guess, by_time;
    long lowest; /* the band's first frame */
    long chosen;
};

struct aligner {
    struct spool *references, *frames;
    double period_s; /* the reference's mean */
    bool counts_agree, rates_differ;
    long by_time; /* the latest that was found */
    long lack;    /* the reference's frames after the last guess */

    /* The last frame that is settled, if `first` is not 0. */
    long first;
    struct row settled;

    int count, states;
    struct row rows[WINDOW];
    bool tells[WINDOW];
    float fits[WINDOW]; /* the logarithm of the least distance, where it tells */
    float *prices;      /* by row, then state */
    int16_t *origins;   /* likewise: the state in the row before */
};

static double time_of(struct spool *spool, long number)
{
    return ((const struct sighting *)spool_at(spool, number))->time_s;
}

static double mean_period_s(struct spool *spool)
{
    return spool->count > 1 ? time_of(spool, spool->count - 1) / (double)(spool->count - 1) : 1;
}

static long nearest_in_time(struct aligner *aligner, double time_s)
{
    struct spool *references = aligner->references;
    long at = aligner->by_time, last = references->count - 1;
    while (at > 0 && time_of(references, at) > time_s)
        at--;
    for (double earlier_s; at < last; at++)
        if (earlier_s = time_of(references, at),
            !is_nearer_later(time_s, earlier_s, time_of(references, at + 1)))
            break;
    aligner->by_time = at;
    double beyond = at == last ? (time_s - time_of(references, last)) / aligner->period_s : 0;
    return at + (long)fmin(fmax(beyond + 0.45, 0), 1e9);
}

/* A change of brightness counts for little. Cells that only round alike are not quite equal. */
static float distance(const struct thumbnail *a, const struct thumbnail *b)
{
    int sum = 0, squares = 0;
    for (int i = 0; i < THUMB_CELLS; i++) {
        int16_t difference = (int16_t)(a->cells[i] - b->cells[i]);
        sum += difference;
        squares += difference * difference;
    }
    return (float)(squares - 0.98 * sum * sum / THUMB_CELLS) + (a->hash == b->hash ? 0.01F : 1);
}

static float variance_of(const struct thumbnail *thumbnail)
{
    double sum = 0, squares = 0;
    for (int i = 0; i < THUMB_CELLS; i++) {
        sum += thumbnail->cells[i];
        squares += thumbnail->cells[i] * thumbnail->cells[i];
    }
    return (float)(squares - sum * sum / THUMB_CELLS);
}

static const struct thumbnail *thumbnail_at(struct spool *spool, long number)
{
    return &((const struct sighting *)spool_at(spool, number))->thumbnail;
}

static bool is_real(const struct aligner *aligner, long number)
{
    return number >= 0 && number < aligner->references->count;
}

static void price_row(struct aligner *aligner, int number)
{
    const struct thumbnail *own = thumbnail_at(aligner->frames, aligner->first + number);
    float *prices = aligner->prices + number * aligner->states, least = INFINITY;
    long lowest = aligner->rows[number].lowest, best = NO_PARTNER;
    for (int state = 0; state < aligner->states; state++) {
        if (is_real(aligner, lowest + state) &&
            (prices[state] = distance(own, thumbnail_at(aligner->references, lowest + state))) <
                least) {
            least = prices[state];
            best = lowest + state;
        }
    }
    bool tells = aligner->tells[number] =
        best != NO_PARTNER &&
        least <
            FLAT + LIKENESS *
                       (variance_of(own) + variance_of(thumbnail_at(aligner->references, best))) /
                       2;
    aligner->fits[number] = tells ? logf(least) : 0;
    for (int state = 0; state < aligner->states; state++)
        prices[state] = tells && is_real(aligner, lowest + state)
                            ? MAX(logf(prices[state] / least) - NOISE, 0)
                            : 0;
}

/* It costs more to leave out a frame that fits much better than most. */
static void price_having_no_partner(struct aligner *aligner)
{
    float sum = 0, count = 0;
    for (int i = 0; i < aligner->count; i++) {
        sum += aligner->fits[i];
        count += aligner->tells[i];
    }
    for (int i = 0; i < aligner->count; i++)
        for (int state = 0; aligner->tells[i] && state < aligner->states; state++)
            if (!is_real(aligner, aligner->rows[i].lowest + state))
                aligner->prices[i * aligner->states + state] =
                    UNPAIRED + MAX(sum / count - aligner->fits[i] - 1, 0);
}

static struct row guess_for(struct aligner *aligner, long frame)
{
    long by_time = nearest_in_time(aligner, time_of(aligner->frames, frame));
    return (struct row){.guess = aligner->counts_agree ? frame : by_time, .by_time = by_time};
}

/* The band keeps the offset that was found last, and is wider by the frames that one clip would
 * then have to spare. */
static void lay_out_window(struct aligner *aligner)
{
    long offset = aligner->settled.chosen - aligner->settled.guess;
    long spare = aligner->lack - offset;
    long surplus = aligner->references->count - 1 - aligner->settled.chosen -
                   (aligner->frames->count - MAX(aligner->first, 1));
    long below = REACH + MIN(MAX(-spare, 0), MOST_SURPLUS);
    long above = REACH + MIN(MAX(MAX(spare, aligner->rates_differ ? 0 : surplus), 0), MOST_SURPLUS);
    aligner->count = (int)MIN(WINDOW, aligner->frames->count - aligner->first);
    aligner->states = (int)(below + 1 + above);
    size_t cells = (size_t)aligner->count * (size_t)aligner->states;
    aligner->prices = grow_or_end(aligner->prices, cells, sizeof *aligner->prices);
    aligner->origins = grow_or_end(aligner->origins, cells, sizeof *aligner->origins);
    for (int i = 0; i < aligner->count; i++) {
        aligner->rows[i] = guess_for(aligner, aligner->first + i);
        aligner->rows[i].lowest = aligner->rows[i].guess + offset - below;
        price_row(aligner, i);
    }
    price_having_no_partner(aligner);
}

/* Extends the cheapest paths to the states of `before` by one row. */
static void step(struct aligner *aligner, int number, const struct row *before, const float *totals,
                 float *next)
{
    const struct row *row = &aligner->rows[number];
    long usual = row->guess - before->guess, timed = row->by_time - before->by_time;
    const struct {
        long length;
        float price;
    } STEPS[] = {{usual, 0},
                 {timed, OTHER_STEP},
                 {1, OTHER_STEP},
                 {timed + 1, UNEVEN_STEP},
                 {MAX(timed - 1, 0), UNEVEN_STEP}};
    int kinds = aligner->rates_differ ? COUNT(STEPS) : COUNT(STEPS) - 2, cheapest = 0;
    long shift = row->lowest - before->lowest, seen = 0;
    for (int state = 0; state < aligner->states; state++) {
        for (; seen <= state + shift && seen < aligner->states; seen++)
            cheapest = totals[seen] < totals[cheapest] ? (int)seen : cheapest;
        long origin = cheapest;
        float total = totals[cheapest] + JUMP;
        for (int kind = 0; kind < kinds; kind++) {
            long from = state + shift - STEPS[kind].length;
            if (from >= 0 && from < aligner->states && totals[from] + STEPS[kind].price <= total) {
                total = totals[from] + STEPS[kind].price;
                origin = from;
            }
        }
        next[state] = total + aligner->prices[number * aligner->states + state];
        aligner->origins[number * aligner->states + state] = (int16_t)origin;
    }
}

static void find_path(struct aligner *aligner)
{
    float totals[2][MOST_STATES] = {{0}};
    struct row *rows = aligner->rows, start = aligner->settled;
    if (aligner->first) {
        start.lowest = rows->lowest - (rows->guess - start.guess);
        for (int state = 0; state < aligner->states; state++)
            totals[1][state] = start.lowest + state == start.chosen ? 0 : INFINITY;
        step(aligner, 0, &start, totals[1], totals[0]);
    } else {
        for (int state = 0; state < aligner->states; state++)
            totals[0][state] =
                aligner->prices[state] + (rows->lowest + state == rows->guess ? 0 : JUMP);
    }
    for (int i = 1; i < aligner->count; i++)
        step(aligner, i, &rows[i - 1], totals[(i - 1) % 2], totals[i % 2]);
    float *last = totals[(aligner->count - 1) % 2];
    const struct row *final = &rows[aligner->count - 1];
    long end = aligner->references->count - 1 - final->lowest;
    if (aligner->first + aligner->count == aligner->frames->count &&
        is_real(aligner, final->guess) && end >= 0 && end < aligner->states)
        last[end] -= ENDING_TOGETHER;
    int state = 0;
    for (int other = 1; other < aligner->states; other++)
        state = last[other] < last[state] ? other : state;
    for (int i = aligner->count - 1; i >= 0; i--) {
        rows[i].chosen = rows[i].lowest + state;
        state = i ? aligner->origins[i * aligner->states + state] : 0;
    }
}

static float gain_at(const struct aligner *aligner, int number)
{
    const struct row *row = &aligner->rows[number];
    const float *prices = aligner->prices + number * aligner->states;
    long guessed = row->guess - row->lowest;
    return guessed < 0 || guessed >= aligner->states
               ? INFINITY
               : prices[guessed] - prices[row->chosen - row->lowest];
}

/* Heavy compression lags behind its source, so a neighbour often fits a little better. */
static void drop_weak_detours(struct aligner *aligner)
{
    struct row *rows = aligner->rows;
    for (int first = 0, end; first < aligner->count; first = end + 1) {
        float sum = 0, most = 0;
        for (end = first; end < aligner->count && rows[end].chosen != rows[end].guess; end++) {
            sum += gain_at(aligner, end);
            most = MAX(most, gain_at(aligner, end));
        }
        bool is_under_way = !first && aligner->settled.chosen != aligner->settled.guess;
        bool is_explained = end == aligner->count && aligner->lack > 0 && sum >= EXPLAINED_GAIN &&
                            rows[end - 1].chosen - rows[end - 1].guess == aligner->lack;
        if (!is_under_way && !is_explained && sum < MEAN_GAIN * (float)(end - first) &&
            most < SURE_GAIN)
            for (int i = first; i < end; i++)
                rows[i].chosen = rows[i].guess;
    }
}

static bool are_equal(struct aligner *aligner, long a, long b)
{
    if (!is_real(aligner, a) || !is_real(aligner, b))
        return false;
    uint64_t hash = thumbnail_at(aligner->references, a)->hash;
    return hash == thumbnail_at(aligner->references, b)->hash;
}

/* Among equal frames of the reference, the clock alone has picked. Where it repeats some and leaves
 * others out, neither is true, so the frames are spread evenly over them. */
static void spread_over_equal_frames(struct aligner *aligner)
{
    struct row *rows = aligner->rows;
    for (int first = 0, end; first < aligner->count; first = end) {
        long low = rows[first].chosen, high = low, used = 1;
        for (end = first + 1; end < aligner->count; end++) {
            while (high < rows[end].chosen && are_equal(aligner, low, high + 1))
                high++;
            if (high < rows[end].chosen)
                break;
            used += rows[end].chosen > rows[end - 1].chosen;
        }
        if (used == end - first)
            continue;
        long before = first            ? rows[first - 1].chosen
                      : aligner->first ? aligner->settled.chosen
                                       : -1;
        while (low - 1 > before && are_equal(aligner, low, low - 1))
            low--;
        while (aligner->first + end == aligner->frames->count && are_equal(aligner, high, high + 1))
            high++;
        for (int i = first; i < end && used <= high - low; i++)
            rows[i].chosen = low + (i - first) * (high + 1 - low) / (end - first);
    }
}

bool align(struct spool sightings[SIDES], struct spool *partners)
{
    struct aligner aligner = {.references = &sightings[REFERENCE], .frames = &sightings[DISTORTED]};
    long total = aligner.frames->count, paired = 0, alike = 0, earliest = 0, latest = 0;
    aligner.period_s = mean_period_s(aligner.references);
    aligner.counts_agree = aligner.references->count == total;
    aligner.rates_differ = fabs(mean_period_s(aligner.frames) / aligner.period_s - 1) > 0.01;
    aligner.lack = aligner.references->count - 1 - guess_for(&aligner, total - 1).guess;
    aligner.by_time = 0;
    while (aligner.first < total) {
        lay_out_window(&aligner);
        find_path(&aligner);
        drop_weak_detours(&aligner);
        spread_over_equal_frames(&aligner);
        int settled = aligner.first + aligner.count == total ? aligner.count : SETTLED;
        for (int i = 0; i < settled; i++) {
            long partner =
                is_real(&aligner, aligner.rows[i].chosen) ? aligner.rows[i].chosen : NO_PARTNER;
            spool_append(partners, &partner);
            if (partner == NO_PARTNER)
                continue;
            earliest = paired++ ? earliest : partner;
            latest = partner;
            alike += aligner.tells[i];
        }
        aligner.settled = aligner.rows[settled - 1];
        aligner.first += settled;
    }
    free(aligner.prices);
    free(aligner.origins);
    /* One frame in common must not pass for a perfect copy. */
    bool overlaps = 4 * paired >= total || 4 * (latest + 1 - earliest) >= aligner.references->count;
    return overlaps && 2 * alike >= MAX(paired, 1);
}
