/* The server's readers and its small structures, and the client's distrust of a server. */
#include "remote/broker/tenants.h"
#include "remote/client/driver/client.h"
#include "remote/wire/image.h"
#include "unit/support/mutate.h"
#include "unit/support/scratch.h"
#include "unit/support/test.h"

#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#define KEY "key = 000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f"
static const char TENANTS[] =
    "format = 1\n[ann]\nweight = 2.5\nmemory = 1.5G\npriority = high\n" KEY
    "\n\n[bob]\nclients = 3\n" KEY "\n";

static struct roster roster;
static struct yoke_status status;

static bool reads(const char *text)
{
    scratch_write("tenants", text);
    return roster_read(&roster, "tenants", &status);
}

static void assert_is_ann_and_bob(void)
{
    const struct terms *ann = &roster.tenants[0], *bob = &roster.tenants[1];
    assert_int_equal(roster.count, 2);
    assert_true(ann->weight == 2.5 && ann->priority == PRIORITY_HIGH && bob->weight == 1);
    assert_int_equal(ann->memory_bytes, 1536 << 20);
    assert_true(bob->memory_bytes == NO_QUOTA && bob->most_clients == 3);
    assert_int_equal(bob->key.secret[31], 31);
}

TEST(a_tenants_file_reads_however_it_was_typed)
{
    assert_true(reads(TENANTS));
    assert_is_ann_and_bob();
    assert_true(reads(
        "\xef\xbb\xbf# ours\r\nFormat=1\r\n\r\n [ ann ] ; first\r\n\tWEIGHT: 2.50 # more\r"
        "  Memory = 1536 MiB\r\n priority = High\r\n" KEY "\r\n[bob]\r\n" KEY "\r\nclients=3"));
    assert_is_ann_and_bob();
}

TEST(a_mistake_in_it_is_named_with_its_line)
{
    static const char *const CASES[][2] = {
        {"[ann]\n" KEY, "tenants:1: the file must open with 'format = 1'"},
        {"format = 2\n", "reads format 1, not '2'"},
        {"format = 1\n[ann]\nwieght = 2\n", "tenants:3: 'wieght' is no field"},
        {"format = 1\n[ann]\nweight = 2,5\n", "weight cannot be '2,5'"},
        {"format = 1\n[ann]\nweight = 1\nweight = 2\n", "tenants:4: 'weight' is given twice"},
        {"format = 1\n[ann]\n" KEY "\n[Ann]\n", "tenants:4: there is already a tenant Ann"},
        {"format = 1\n[ann]\nkey = 00\n", "a key is 64 hexadecimal digits"},
        {"format = 1\n[ann]\n", "tenant ann has no key"},
        {"format = 1\n[a\"}]\n", "letters, digits"},
    };
    for (int i = 0; i < COUNT(CASES); i++)
        if (reads(CASES[i][0]) || !strstr(status.message, CASES[i][1]))
            fail_msg("case %d: %s", i, status.message);
}

TEST(a_damaged_file_is_refused_or_gives_sound_terms)
{
    static const char *const PIECES[] = {"[",  "]\n", "=",  "nan", "1e99",
                                         "-1", "T",   "\r", ";",   NULL};
    for (long seed = 1; seed <= rounds(1500); seed++) {
        uint64_t random = seed;
        char *text = mutated(&random, TENANTS, PIECES);
        bool is_read = reads(text);
        assert_for_seed(seed, is_read || strstr(status.message, "tenants"));
        for (int i = 0; is_read && i < roster.count; i++) {
            const struct terms *terms = &roster.tenants[i];
            assert_for_seed(seed, terms->weight >= 0.01 && terms->weight <= 10000 &&
                                      terms->priority < PRIORITY_COUNT && terms->most_clients > 0);
        }
        assert_for_seed(seed,
                        !is_read || !key_file_read(&(struct key){0}, "tenants", NULL, &status));
        free(text);
    }
}

TEST(addresses_read_or_are_refused)
{
    static const char *const PIECES[] = {",", ":", "[", "]", "unix:", "tcp:", "99999", NULL};
    static const char LIST[] = "unix:/run/a.sock, tcp:[::1]:7300,tcp:gpus.example:1";
    struct address all[MOST_SERVERS];
    assert_int_equal(addresses_read(all, LIST, &status), 3);
    assert_string_equal(all[0].local.sun_path, "/run/a.sock");
    assert_string_equal(all[1].host, "::1");
    assert_string_equal(all[1].port, "7300");
    assert_int_equal(addresses_read(all, "tcp:a:65536", &status), 0);
    for (long seed = 1; seed <= rounds(5000); seed++) {
        uint64_t random = seed;
        char *text = mutated(&random, LIST, PIECES);
        for (int i = addresses_read(all, text, &status); i--;)
            assert_for_seed(seed, all[i].is_local ? *all[i].local.sun_path
                                                  : *all[i].host && *all[i].port);
        free(text);
    }
}

TEST(an_image_is_never_measured_past_its_end)
{
    static const char *const MAGICS[] = {"\x50\xed\x55\xba", "\177ELF", ".ver"};
    assert_int_equal(image_bytes("\x50\xed\x55\xba\1\0\x10\0\4\0\0\0\0\0\0\0body....", 24), 20);
    assert_int_equal(image_bytes(".version", 100), 9);
    for (long seed = 1; seed <= rounds(20000); seed++) {
        uint64_t random = seed;
        size_t bytes = between(&random, 4, 300);
        char *image = malloc(bytes);
        for (size_t i = 0; i < bytes; i++)
            image[i] = (char)(one_in(&random, 8) ? between(&random, 0, 255) : 0);
        memcpy(image, ONE_OF(&random, MAGICS), 4);
        assert_for_seed(seed, image_bytes(image, bytes) <= bytes);
        free(image);
    }
}

TEST(ranges_agree_with_a_map_of_bytes)
{
    enum { BYTES = 200 };
    struct ranges ranges = {0};
    int start_of[BYTES + 20] = {0};
    uint64_t random = 1;
    for (long round = 0; round < rounds(20000); round++) {
        int start = (int)between(&random, 1, BYTES), bytes = (int)between(&random, 1, 19), used = 0;
        for (int i = start; i < start + bytes; i++)
            used |= start_of[i];
        const struct range *holder = ranges_holding(&ranges, start, bytes);
        assert_int_equal(holder ? holder->start : 0,
                         start_of[start] == start_of[start + bytes - 1] ? start_of[start] : 0);
        if (holder) {
            memset(&start_of[holder->start], 0, holder->bytes * sizeof *start_of);
            ranges_remove(&ranges, holder);
            continue;
        }
        assert_int_equal(ranges_add(&ranges, (struct range){start, bytes, 0}), !used);
        for (int i = start; !used && i < start + bytes; i++)
            start_of[i] = start;
    }
    ranges_free(&ranges);
}

TEST(a_ring_keeps_its_bytes_in_order_and_survives_a_lying_peer)
{
    static struct ring ring;
    static unsigned char bytes[100000];
    uint32_t near_the_wrap = -3000000, put = 0, got = 0;
    struct ring_end in = {&ring, true, near_the_wrap, near_the_wrap, near_the_wrap}, out = in;
    uint64_t random = 1;
    out.writes = false;
    ring.written.bytes = ring.read.bytes = near_the_wrap;
    while (got < 6000000) {
        size_t count = between(&random, 1, sizeof bytes);
        for (size_t i = 0; i < count; i++)
            bytes[i] = (put + i) % 251;
        put += ring_put(&in, bytes, count);
        ring_show(&in);
        count = ring_get(&out, bytes, between(&random, 1, sizeof bytes / 2));
        for (size_t i = 0; i < count; i++)
            assert_for_seed(got, bytes[i] == got++ % 251);
    }
    for (int round = 0; round < 500; round++) {
        ring.written.bytes = ring.read.bytes = next_random(&random);
        assert_in_range(ring_put(&in, bytes, sizeof bytes), 0, sizeof bytes);
        assert_in_range(ring_get(&out, bytes, sizeof bytes), 0, sizeof bytes);
    }
}

/* Of the client library, these tests link only its link and its addresses. */
static struct CUctx_st first, second = {.next = &first};
_Atomic(CUcontext) contexts = &second;

CUresult current(CUcontext *context)
{
    *context = &first;
    return CUDA_SUCCESS;
}

static bool is_mapped(uint64_t address)
{
    return msync(pointer_at((int64_t)address), 1, MS_ASYNC) == 0;
}

TEST(a_devices_addresses_are_kept_from_the_host_and_from_other_contexts)
{
    uint64_t page = getpagesize();
    char *hosts = mmap(NULL, 4 * page, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    uint64_t start = (uintptr_t)hosts;
    assert_false(allocation_add(&first, start + 512, 512));
    munmap(hosts, 4 * page);
    assert_true(allocation_add(&first, start, 512));
    assert_true(allocation_add(&first, start + 512, 2 * page));
    assert_false(allocation_add(&second, start + page, 512));
    assert_ptr_equal(device_memory_at(start + page, 4, NULL), &first);
    allocation_remove(&first, start + 512);
    assert_true(is_mapped(start) && !is_mapped(start + page) && !is_mapped(start + 2 * page));
    addresses_forget(&first);
    assert_false(is_mapped(start));
}

TEST(random_replies_write_nothing_but_the_download)
{
    for (long seed = 1; seed <= rounds(300); seed++) {
        uint64_t random = seed;
        int pair[2];
        char host[24] = "", zeros[8] = "";
        struct link link = {0};
        struct channel *channel = malloc(sizeof *channel);
        socketpair(AF_UNIX, SOCK_STREAM, 0, pair);
        for (int i = 0; i < 3; i++) {
            struct reply reply = {.kind = one_in(&random, 4) ? REPLY_ANSWER : REPLY_DELIVERY,
                                  .slot = one_in(&random, 4) ? between(&random, 0, 99) : 0,
                                  .bytes = 8 * between(&random, 0, 2)};
            assert_true(write(pair[1], &reply, sizeof reply) > 0 &&
                        write(pair[1], "0123456789abcdef", reply.bytes) == reply.bytes);
        }
        shutdown(pair[1], SHUT_WR);
        channel_open(channel, pair[0]);
        link_init(&link);
        link_open(&link, channel, "here");
        struct rows to = {(uintptr_t)host + 8, 8, 8, 1};
        assert_int_equal(link_download(&link, to, to, 0), CUDA_SUCCESS);
        CUresult result = link_collect(&link, to.address, 8);
        assert_for_seed(seed, result ? result == LINK_BROKEN : starts_with(host + 8, "01234567"));
        assert_for_seed(seed, !memcmp(host, zeros, 8) && !memcmp(host + 16, zeros, 8));
        link_close(&link);
        close(pair[1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_tenants_file_reads_however_it_was_typed),
        SCRATCH_TEST(a_mistake_in_it_is_named_with_its_line),
        SCRATCH_TEST(a_damaged_file_is_refused_or_gives_sound_terms),
        cmocka_unit_test(addresses_read_or_are_refused),
        cmocka_unit_test(an_image_is_never_measured_past_its_end),
        cmocka_unit_test(ranges_agree_with_a_map_of_bytes),
        cmocka_unit_test(a_ring_keeps_its_bytes_in_order_and_survives_a_lying_peer),
        cmocka_unit_test(a_devices_addresses_are_kept_from_the_host_and_from_other_contexts),
        cmocka_unit_test(random_replies_write_nothing_but_the_download),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
