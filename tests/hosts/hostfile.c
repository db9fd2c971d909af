/* Lists of hosts as people and batch systems write them. */
#include "cli/hostfile.h"

#include "unit/support/mutate.h"
#include "unit/support/test.h"

static struct yoke_status status;

/* Each host as USER@NAME:PORT/SLOTS, or the message. */
static void expect_hosts(const char *text, const char *expected)
{
    struct arena arena = {0};
    const struct hosts *hosts = hostfile_parse(&arena, text, "hosts", &status);
    const char *found = hosts ? "" : status.message;
    for (int i = 0; hosts && i < hosts->count; i++) {
        const struct host *host = &hosts->items[i];
        found = arena_format(&arena, "%s%s%s@%s:%d/%d", found, i ? " " : "",
                             host->user ? host->user : "", host->name, host->port, host->slots);
    }
    if (hosts ? !same_text(found, expected) : !starts_with(found, expected))
        fail_msg("'%s' gave '%s', not '%s'", text, found, expected);
    arena_free(&arena);
}

TEST(each_dialect_gives_the_same_hosts)
{
    static const char *const TEXTS[] = {
        "a slots=2\nann@b\n", "a:2\nb user=ann", "a\na\nb username=ann\n",
        "\xef\xbb\xbf# two\r\n\r\n\"a\";Slots = 2\r\n,,\r\n\tann@b # last\r\n", "a\rann@b\rA\r"};
    for (int i = 0; i < COUNT(TEXTS); i++)
        expect_hosts(TEXTS[i], "@a:0/2 ann@b:0/0");
}

TEST(addresses_and_ports_are_kept)
{
    expect_hosts("fe80::1\n192.0.2.1:4 port=2222", "@fe80::1:0/0 @192.0.2.1:2222/4");
}

TEST(a_bad_line_is_named)
{
    static const char *const LINES[] = {"a b",  "a slots=0", "a slots=x", "a:",        "-v",
                                        "a@-v", "a@b@c",     "a;$(b)",    "a user=-v", "a:9999999"};
    for (int i = 0; i < COUNT(LINES); i++) {
        char text[64];
        snprintf(text, sizeof text, "good\n%s\n", LINES[i]);
        expect_hosts(text, "hosts:2: '");
    }
}

TEST(too_many_hosts_are_refused)
{
    static char text[4097 * sizeof "n4096"];
    for (int i = 0, length = 0; i < 4097; i++)
        length += sprintf(text + length, "n%d\n", i);
    expect_hosts(text, "the hostfile 'hosts' has more than the limit of 4096 hosts");
}

/* Names go to ssh and into mpirun's own files. */
static bool is_plain(const char *name)
{
    static const char ALLOWED[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-@:";
    return !name || (*name && *name != '-' && !name[strspn(name, ALLOWED)]);
}

TEST(damaged_files_give_plain_names_or_a_message)
{
    static const char *const PIECES[] = {"slots=", "@", ":", "\r\n", "#", "user=", "-", " ", NULL};
    long seeds = rounds(3000), refused = 0;
    for (long seed = 0; seed < seeds; seed++) {
        uint64_t random = (uint64_t)seed;
        struct arena arena = {0};
        char *text = mutated(&random, "node1 slots=2\nann@node2:4 # c\nnode3 port=22\n", PIECES);
        *status.message = '\0';
        const struct hosts *hosts = hostfile_parse(&arena, text, "hosts", &status);
        assert_for_seed(seed, hosts || *status.message);
        for (int i = 0; hosts && i < hosts->count; i++)
            assert_for_seed(seed, is_plain(hosts->items[i].name) && is_plain(hosts->items[i].user));
        refused += !hosts;
        free(text);
        arena_free(&arena);
    }
    assert_in_range(refused, seeds / 20, seeds - seeds / 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_dialect_gives_the_same_hosts),
        cmocka_unit_test(addresses_and_ports_are_kept),
        cmocka_unit_test(a_bad_line_is_named),
        cmocka_unit_test(too_many_hosts_are_refused),
        cmocka_unit_test(damaged_files_give_plain_names_or_a_message),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
