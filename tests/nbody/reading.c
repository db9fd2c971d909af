/* The readers of `yoke nbody`: tables as users save them, Tipsy's variants, and checkpoints. */
#include "base/files.h"
#include "nbody/checkpoint.h"
#include "nbody/formats.h"
#include "unit/support/mutate.h"
#include "unit/support/scratch.h"
#include "unit/support/test.h"

#include <math.h>

static struct arena arena;

/* Each row's id and values, or else the message. */
static const char *reading_of(const void *bytes, size_t count)
{
    struct rows rows = {0};
    struct yoke_status status = {""};
    assert_true(file_write("in", bytes, count));
    bool ok = rows_read("in", false, &rows, &status);
    const char *text = arena_format(&arena, "%s", ok ? "" : status.message), *id = rows.ids;
    for (int r = 0; ok && r < rows.count; r++, id = next_id(id)) {
        text = arena_format(&arena, "%s%s:", text, id);
        for (int c = 0; c < COLUMNS; c++) {
            assert_true(isfinite(rows.items[r].values[c]));
            text = arena_format(&arena, "%s %g", text, rows.items[r].values[c]);
        }
        text = arena_format(&arena, "%s;", text);
    }
    assert_true(ok ? rows.count > 0 : starts_with(text, "cannot read 'in': "));
    rows_free(&rows);
    return text;
}

static const char *reading(const char *text)
{
    return reading_of(text, strlen(text));
}

static const char TWO[] = "0: 1.5 1 2 3 4 5 6;1: 0 -0.25 0 0 0 0 2000;";

static const char *const SAME[] = {
    "0 1.5 1 2 3 4 5 6\n1 0 -0.25 0 0 0 0 2e3\n",
    "\xef\xbb\xbf  0\t1.5  1 2 3 4 5 6 \r\n\r\n1 0 \xe2\x88\x92.25\302\2400 0 0 0 2.0D+03",
    "Run 7, with x and y\r# 2 bodies\r0 1,5 1 2 3 4 5 6\r1 0 -0,25 0 0 0 0 2000\r",
    "0, 1.5, 1, 2, 3, 4, 5, 6\n1, 0, -0.25, 0, 0, 0, 0, 2000\n",
    "id,m,x,y,z,vx,vy,vz\n0,1.5,1,2,3,4,5,6\n,,,,,,,\n1,0,-0.25,0,0,0,0,2000,,\n",
    "sep=;\nMy \"stars\nMass;X;Y;Z;V_x;V_y;V_z\n1,5;1;2;3;4;5;6\n0;-0,25;0;0;0;0;2000\n",
    "vz,vy,vx,note,z,y,x,m\n6,5,4,\"a, b\",3,2,1,\"1,5\"\n2000,0,0,,0,0,\"-0,25\",0\n",
    "\tm (kg)\tx [m]\ty\tz\tvx\tvy\tvz\n9\t1.5\t1\t2\t3\t4\t5\t6\n9\t0\t-.25\t0\t0\t0\t0\t2e3\n",
    "# x y z m vx vy vz\n1 2 3 1.5 4 5 6\n# 9 9 9 9 9 9 9\n-0.25 0 0 0 0 0 2000\n",
    "\"m\" \"x\" \"y\" \"z\" \"vx\" \"vy\" \"vz\"\n1.5 1 2 3 4 5 6\n0 -0.25 0 0 0 0 2000\n",
    "| m | x | y | z | vx | vy | vz |\n|---|---|\n|1.5|1|2|3|4|5|6|\n|0|-0.25|0|0|0|0|2000|\n"};

TEST(tables_read_alike_however_they_are_saved)
{
    for (int i = 0; i < COUNT(SAME); i++)
        assert_string_equal(reading(SAME[i]), TWO);
    for (int big = 0; big < 2; big++) {
        char wide[200] = {big ? '\xfe' : '\xff', big ? '\xff' : '\xfe'};
        size_t length = strlen(SAME[4]);
        for (size_t i = 0; i < length; i++)
            wide[2 + 2 * i + big] = SAME[4][i];
        assert_string_equal(reading_of(wide, 2 + 2 * length), TWO);
    }
}

static void assert_says(const char *text, const char *words)
{
    if (!strstr(text, words))
        fail_msg("'%s' lacks '%s'", text, words);
}

TEST(a_bad_table_is_refused_with_its_line)
{
#define HEADER "m;x;y;z;vx;vy;vz\n"
    static const char *const BAD[][2] = {
        {"", "no bodies"},
        {HEADER, "no bodies"},
        {"0 1 0 0\n1 1 1 0 0 0 0 0\n", "line 1: the row is too short"},
        {"0 1 0 0 0 0 0 0\r\n\r\n1 1 1 0 0 0 0\r\n", "line 3: the row is too short"},
        {"0 1 0 0 0 0 0 0\nthe end\n", "line 2: the row is too short"},
        {"0 1 0 0 0 0 0 0 0\n", "line 1: the row is too long"},
        {"0 1 0 zero 0 0 0 0\n", "line 1: y is 'zero', which is not a number"},
        {"0 1 0 0 0 -NaN 0 0\n", "line 1: vx is NaN"},
        {"0 1 0 0 1e999 0 0 0\n", "line 1: z is inf"},
        {"0 -1 0 0 0 0 0 0\n", "line 1: the mass is negative"},
        {"m,x,y,z,vx,vy\n", "line 1: the header has no column 'vz'"},
        {"m,x,y,z,vx,vy,vz,X\n", "line 1: the header names 'X' twice"},
        {"m,x,y,z,vx,vy,vz\n1,5,0,0,0,0,0,0\n", "line 2: the row is too long"},
        {HEADER "1;;0;0;0;0;0\n", "line 2: x is empty"},
        {HEADER "#REF!;0;0;0;0;0;0\n1;1;0;0;0;0;0\n", "line 2: m is '#REF!'"},
        {HEADER "1,000;0;0;0;0;0;0\n", "line 2: a comma before three digits"},
        {HEADER "1,5;0;0;0;0;0;0\n1.000;1;0;0;0;0;0\n", "line 3: '1.000' is in doubt"}};
    for (int i = 0; i < COUNT(BAD); i++)
        assert_says(reading(BAD[i][0]), BAD[i][1]);
    assert_says(reading_of("PK\3\4\0\0", 6), "not text");
    assert_says(reading(arena_format(&arena, "%70000s", "1")), "longer than the limit");
}

struct bytes {
    char items[256];
    size_t count;
    bool is_big_endian;
};

static void put(struct bytes *bytes, const void *value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        bytes->items[bytes->count++] =
            ((const char *)value)[bytes->is_big_endian ? size - 1 - i : i];
}

/* One particle each of gas, dark matter and stars, which have 12, 9 and 11 numbers. */
static struct bytes tipsy_file(bool is_big_endian, bool is_padded, int doubles)
{
    struct bytes bytes = {.is_big_endian = is_big_endian};
    put(&bytes, &(double){0.5}, sizeof(double));
    for (int w = 0; w < 5 + is_padded; w++)
        put(&bytes, &(int32_t[]){3, 3, 1, 1, 1, 0}[w], sizeof(int32_t));
    for (int kind = 0; kind < 3; kind++) {
        for (int n = 0; n < (int[]){12, 9, 11}[kind]; n++) {
            double value = 20 * kind + n;
            if (n >= 1 && n <= doubles)
                put(&bytes, &value, sizeof value);
            else
                put(&bytes, &(float){(float)value}, sizeof(float));
        }
    }
    return bytes;
}

TEST(each_variant_of_tipsy_reads)
{
    for (int variant = 0; variant < 12; variant++) {
        struct bytes file = tipsy_file(variant & 1, variant & 2, variant / 4 * 3);
        assert_string_equal(reading_of(file.items, file.count),
                            "0: 0 1 2 3 4 5 6;1: 20 21 22 23 24 25 26;2: 40 41 42 43 44 45 46;");
        assert_says(reading_of(file.items, file.count - 1),
                    "has 3 particles, which take 160 bytes");
    }
}

TEST(damaged_files_give_finite_rows_or_a_message)
{
    static const char *const PIECES[] = {"\"",   ",",     ";", "\t", "\r",       "#",
                                         "nan",  "1e400", "x", "id", "\xff\xfe", "\xef\xbb\xbf",
                                         "\n\n", "1,000", NULL};
    for (long seed = 1; seed <= rounds(1500); seed++) {
        uint64_t random = seed;
        char *text = mutated(&random, ONE_OF(&random, SAME), PIECES);
        reading(text);
        free(text);
        struct bytes file = tipsy_file(seed & 1, true, 0);
        file.items[between(&random, 0, (long)file.count - 1)] = (char)next_random(&random);
        reading_of(file.items, file.count);
        arena_free(&arena);
    }
}

static bool opens(const char *bytes, size_t count, struct yoke_status *status)
{
    struct arena own = {0};
    struct run run = {0};
    assert_true(file_write("copy", bytes, count));
    bool ok = checkpoint_read(&own, "copy", &run, status);
    run_free(&run);
    arena_free(&own);
    return ok;
}

TEST(no_damage_to_a_checkpoint_goes_unseen)
{
    struct yoke_status status;
    size_t count;
    char *bytes = file_read(FIRST_CHECKPOINT, &count);
    assert_true(opens(bytes, count, &status));
    for (size_t at = 0; at < count; at++) {
        char bit = (char)(1 << at % 7);
        assert_for_seed(at, !opens(bytes, at, &status));
        bytes[at] ^= bit;
        assert_for_seed(at, !opens(bytes, count, &status));
        bytes[at] ^= bit;
    }
    bytes[16] = 2;
    assert_false(opens(bytes, count, &status));
    assert_says(status.message, "version 2, from a later yoke");
    free(bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {SCRATCH_TEST(tables_read_alike_however_they_are_saved),
                                       SCRATCH_TEST(a_bad_table_is_refused_with_its_line),
                                       SCRATCH_TEST(each_variant_of_tipsy_reads),
                                       SCRATCH_TEST(damaged_files_give_finite_rows_or_a_message),
                                       SCRATCH_TEST(no_damage_to_a_checkpoint_goes_unseen)};
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failures;
}
