/* Tipsy's binary format: a header, then the gas, the dark matter and the stars. A particle is its
 * mass, position and velocity, and then numbers of its kind's own, all in single precision. */
#include "nbody/formats.h"

#include "common/big_endian.h"

#include <endian.h>
#include <float.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

/* The words of the header that follow its time. Some writers leave out the padding. */
enum { TOTAL, DIMENSIONS, GAS, DARK, STARS, PADDING, WORDS };
enum { WORD = 4, HEADER_BYTES = sizeof(double) + WORDS * WORD, MOST_PARTICLE_BYTES = 18 * WORD };

static const int OWN_WORDS[WORDS] = {[GAS] = 5, [DARK] = 2, [STARS] = 4};

struct layout {
    bool is_big_endian; /* "standard" files are; "native" ones are mostly not */
    double time;
    uint32_t words[WORDS];
    int header_bytes;
    int doubles; /* how many of the columns from POSITION on: ChaNGa can write 3 or 6 */
};

static uint32_t word_at(const char *bytes, bool is_big_endian)
{
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return is_big_endian ? be32toh(word) : le32toh(word);
}

static double real_at(const char *bytes, bool is_double, bool is_big_endian)
{
    union {
        uint32_t word;
        uint64_t words;
        float single;
        double twice;
    } real = {.word = word_at(bytes, is_big_endian)};
    if (!is_double)
        return real.single;
    memcpy(&real.words, bytes, sizeof real.words);
    real.words = is_big_endian ? be64toh(real.words) : le64toh(real.words);
    return real.twice;
}

/* No text has the number 3 in four bytes. */
static bool read_header(FILE *file, struct layout *layout)
{
    char bytes[HEADER_BYTES];
    if (pread(fileno(file), bytes, sizeof bytes, 0) != sizeof bytes)
        return false;
    const char *words = bytes + sizeof(double);
    layout->is_big_endian = word_at(words + DIMENSIONS * WORD, true) == AXES;
    layout->time = real_at(bytes, true, layout->is_big_endian);
    for (int w = 0; w < WORDS; w++)
        layout->words[w] = word_at(words + w * WORD, layout->is_big_endian);
    return layout->words[DIMENSIONS] == AXES;
}

bool is_tipsy(FILE *file)
{
    return read_header(file, &(struct layout){0});
}

static int particle_bytes(const struct layout *layout, int kind)
{
    return (COLUMNS + layout->doubles + OWN_WORDS[kind]) * WORD;
}

static int64_t file_bytes(const struct layout *layout)
{
    int64_t bytes = layout->header_bytes;
    for (int kind = GAS; kind <= STARS; kind++)
        bytes += (int64_t)layout->words[kind] * particle_bytes(layout, kind);
    return bytes;
}

/* Only the file's size tells which variant it is. */
static bool find_layout(FILE *file, struct layout *layout, struct yoke_status *status)
{
    struct stat about;
    if (!read_header(file, layout) || fstat(fileno(file), &about) != 0)
        return status_fail(status, "it has no Tipsy header");
    const uint32_t *words = layout->words;
    if (!words[TOTAL] || words[TOTAL] != (int64_t)words[GAS] + words[DARK] + words[STARS])
        return status_fail(status,
                           "its Tipsy header has %u particles in all, with %u of gas, %u of dark "
                           "matter and %u stars",
                           words[TOTAL], words[GAS], words[DARK], words[STARS]);
    for (layout->doubles = 0; layout->doubles <= 2 * AXES; layout->doubles += AXES)
        for (int missing = 0; missing <= WORD; missing += WORD) {
            layout->header_bytes = HEADER_BYTES - missing;
            if (file_bytes(layout) == about.st_size)
                return true;
        }
    layout->doubles = 0;
    layout->header_bytes = HEADER_BYTES;
    return status_fail(
        status, "its Tipsy header has %u particles, which take %ld bytes, but the file has %ld",
        words[TOTAL], (long)file_bytes(layout), (long)about.st_size);
}

bool tipsy_read(FILE *file, struct rows *rows, struct yoke_status *status)
{
    struct layout layout = {0};
    if (!find_layout(file, &layout, status))
        return false;
    rows->place_name = "particle";
    rows->epoch = layout.time;
    bool ok = fseek(file, layout.header_bytes, SEEK_SET) == 0;
    for (int kind = GAS; kind <= STARS; kind++) {
        for (uint32_t n = 0; n < layout.words[kind]; n++) {
            char bytes[MOST_PARTICLE_BYTES], *at = bytes;
            struct row row = {.place = rows->count + 1};
            if (!ok || !fread(bytes, particle_bytes(&layout, kind), 1, file))
                return status_fail(status, "particle %ld is cut short", row.place);
            for (int c = 0; c < COLUMNS; c++) {
                bool is_double = c >= POSITION && c < POSITION + layout.doubles;
                row.values[c] = real_at(at, is_double, layout.is_big_endian);
                at += is_double ? 2 * WORD : WORD;
            }
            if (!rows_add(rows, &row, NULL, status))
                return false;
        }
    }
    return true;
}

bool tipsy_can_hold(const struct bodies *bodies, struct yoke_status *status)
{
    for (int r = 0; r < bodies->count; r++) {
        struct row row = bodies_row(bodies, r);
        for (int c = 0; c < COLUMNS; c++)
            if (fabs(row.values[c]) > FLT_MAX)
                return status_fail(status,
                                   "%s of body %ld is %g, too large for Tipsy's single precision; "
                                   "use .txt or .csv",
                                   COLUMN_NAMES[c], row.place, row.values[c]);
    }
    return true;
}

/* As dark matter, whose own numbers are its softening and its potential. */
void tipsy_write(FILE *file, const struct bodies *bodies, double time, double softening)
{
    uint32_t words[WORDS] = {[TOTAL] = bodies->count, [DIMENSIONS] = AXES, [DARK] = bodies->count};
    uint64_t bits;
    time += bodies->epoch;
    memcpy(&bits, &time, sizeof bits);
    put_word(file, bits >> 32);
    put_word(file, (uint32_t)bits);
    for (int w = 0; w < WORDS; w++)
        put_word(file, words[w]);
    for (int r = 0; r < bodies->count; r++) {
        struct row row = bodies_row(bodies, r);
        for (int c = 0; c < COLUMNS; c++)
            put_single(file, (float)row.values[c]);
        put_single(file, (float)softening);
        put_single(file, 0);
    }
}
