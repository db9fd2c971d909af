/* The readers of machines and of traffic, on the files in tests/placement/fixtures. */
#include "base/files.h"
#include "topology/read/files.h"
#include "unit/support/mutate.h"
#include "unit/support/test.h"

#include <math.h>

static struct arena arena;
static struct yoke_status status;

static const char *fixture(const char *name)
{
    char *text = file_read(arena_format(&arena, "%s/%s", FIXTURES, name), NULL);
    assert_non_null(text);
    const char *copy = arena_format(&arena, "%s", text);
    free(text);
    return copy;
}

static const char *edited(const char *text, const char *old, const char *new)
{
    const char *at = strstr(text, old);
    assert_non_null(at);
    return arena_format(&arena, "%.*s%s%s", (int)(at - text), text, new, at + strlen(old));
}

static struct machine *machine_in(const char *bytes)
{
    struct machine *machine = NEW(&arena, struct machine);
    struct text text;
    if (!text_from_bytes(&arena, bytes, strlen(bytes), &text, &status) ||
        !machine_read(&text, METRIC_BANDWIDTH, machine, &status))
        return NULL;
    machine_estimate(machine);
    return machine;
}

static struct traffic *traffic_in(const char *bytes, size_t count)
{
    struct traffic *traffic = NEW(&arena, struct traffic);
    struct text text;
    return text_from_bytes(&arena, bytes, count, &text, &status) &&
                   traffic_read(&text, 1, traffic, &status)
               ? traffic
               : NULL;
}

/* Each of these gives a result as text, or else the message. */

enum { LABELS = METRIC_COUNT };

static const char *row(const char *bytes, int what, int from)
{
    const struct machine *machine = machine_in(bytes);
    const char *text = "";
    for (int to = 0; machine && to < machine->gpus; to++) {
        const struct channel *channel = &machine->channels[from][to];
        char cell[32];
        if (what == LABELS)
            link_label(channel->link, cell);
        else
            snprintf(cell, sizeof cell, "%s%g",
                     channel->certainty[what] == VALUE_ESTIMATED ? "~" : "", channel->values[what]);
        text = arena_format(&arena, "%s%s%s", text, to ? "," : "", cell);
    }
    return machine ? text : status.message;
}

static const char *bytes_in(const char *bytes, size_t count)
{
    const struct traffic *traffic = traffic_in(bytes, count);
    const char *text = "";
    for (int pair = 0; traffic && pair < traffic->ranks * traffic->ranks; pair++) {
        double sum = 0;
        for (const struct flow *flow = traffic->flows.items;
             flow < traffic->flows.items + traffic->flows.count; flow++)
            sum += flow->from * traffic->ranks + flow->to == pair ? flow->bytes : 0;
        text = arena_format(&arena, "%s%s%.10g", text, pair ? " " : "", sum);
    }
    return traffic ? text : status.message;
}

static const char *bytes_of(const char *text)
{
    return bytes_in(text, strlen(text));
}

static void assert_has(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("'%s' lacks '%s'", text, part);
}

TEST(nvidia_smi_gives_links_and_cores_even_with_fused_cells)
{
    const char *text = fixture("smi.txt");
    assert_string_equal(row(text, LABELS, 2), "PXB,SYS,,NV12");
    assert_string_equal(row(text, METRIC_BANDWIDTH, 1), "~50,0,~10,~25");
    assert_string_equal(row(edited(text, "NV1\tNV12", "nv1NV12"), LABELS, 3), "SYS,NV1,NV12,");
    const struct machine *machine = machine_in(edited(text, "NIC0\tCPU", "NIC0CPU"));
    static const int CORES[] = {8, 0, 4, 1};
    for (int gpu = 0; gpu < COUNT(CORES); gpu++)
        assert_int_equal(CPU_COUNT(&machine->cards[gpu].cores), CORES[gpu]);
}

TEST(measurements_are_put_in_bus_order_and_follow_their_arrow)
{
    assert_string_equal(row(fixture("p2p.txt"), METRIC_BANDWIDTH, 0), "0,40,11.25");
    assert_string_equal(row(fixture("p2p.txt"), METRIC_LATENCY, 2), "7,7.5,0");
    assert_string_equal(machine_in(fixture("p2p.txt"))->cards[2].name, "Fast Card");
    assert_string_equal(row(fixture("nvbandwidth.txt"), METRIC_BANDWIDTH, 0), "0,80,~20");
    assert_string_equal(row(fixture("nvbandwidth.txt"), METRIC_LATENCY, 1), "0.75,0,0.5");
}

TEST(rocm_smi_and_xml_give_links)
{
    assert_string_equal(row(fixture("rocm.txt"), METRIC_BANDWIDTH, 0), "0,~200,~25,~10");
    assert_string_equal(row(fixture("rocm.txt"), METRIC_DISTANCE, 2), "30,15,0,40");
    assert_string_equal(row(fixture("nccl.xml"), LABELS, 0), ",PIX,SYS,NV4");
    assert_string_equal(row(fixture("nccl.xml"), LABELS, 2), "SYS,NV2,,PHB");
    assert_true(CPU_ISSET(32, &machine_in(fixture("nccl.xml"))->cards[1].cores));
    assert_string_equal(row(fixture("hwloc.xml"), LABELS, 0), ",PHB,XGMI");
    assert_string_equal(row(fixture("hwloc.xml"), METRIC_BANDWIDTH, 2), "~100,~10,0");
    assert_string_equal(row("Latency (us)\n0 3\n4 0\n", METRIC_LATENCY, 1), "4,0");
}

TEST(a_ragged_matrix_is_refused_with_its_row)
{
    static const char *const CASES[][4] = {
        {"smi.txt", "PXB\tSYS\t X ", "SYS\t X ", "row GPU2 (line 5) has 4 links"},
        {"smi.txt", "GPU3\tSYS", "NIC3\tSYS", "row GPU3 is missing"},
        {"smi.txt", "SYS\tNV1\tPHB", "SYS\tFOO\tPHB", "row GPU1 (line 4) has 'FOO'"},
        {"p2p.txt", "41.00 700.00", "41.00", "row 2 (line 14) has 2 values"},
        {"p2p.txt", "     1   8.00   1.00   2.25\n", "", "row 1 is missing"},
        {"rocm.txt", "GPU1   15 ", "GPU1 ", "row GPU1 (line 5) has 3 values"},
        {"hwloc.xml", "0 0 100000 0", "0 100000 0", "needs 9 values, not 8"},
        {"nccl.xml", "</cpu>", "", "the XML breaks at line"},
        {"bytes.csv", "4,0,", "4,", "row 1 (line 3) has 2 values"},
        {"bytes.csv", "1200", "#REF!", "row 0 (line 2) has '#REF!'"},
        {"bytes.csv", "60.5", "-1", "row 2 (line 4) has '-1'"},
    };
    for (int i = 0; i < COUNT(CASES); i++)
        assert_has(row(edited(fixture(CASES[i][0]), CASES[i][1], CASES[i][2]), LABELS, 0),
                   CASES[i][3]);
}

TEST(a_matrix_reads_the_same_however_it_was_saved)
{
    static const char *const SAME[] = {
        "0,1200\n3.5,0",
        "\357\273\2770,1200\r\n\r\n3.5,0\r\n",
        "Bytes sent, run 7\n\n,a,b\na,0,1200\n,,\nb,3.5,0\nMeasured on Monday\n",
        "sep=;\n0;1.200\n3,5;0\n",
        "\"0\",\"1,200\"\n\"3.5\",\"0\"\n",
        "# bytes\n   0   1.2e3\n   3.5   0\n",
        "\t0\t1\n0\t-\t1200\n1\t3.5\t-\n",
        "0,,1200\n3.5,,0\n",
        "r1,name,r0,note\n1200,r0,0,\n0,r1,3.5,-\n",
        "0,1\n0,1200\n3.5,0\n",
        ",1200\n3.5,\n",
        "[[0, 1200],\n [3.5, 0]]",
        "| | r1 | r0 |\n|---|---|---|\n| r0 | 1200 | 0 |\n| r1 | 0 | 3.5 |\n",
        "to,a,b,Total\na,0,1200,1200\nb,3.5,0,3.5\nTotal,3.5,1200,1203.5\n",
    };
    for (int i = 0; i < COUNT(SAME); i++)
        assert_string_equal(bytes_of(SAME[i]), "0 1200 3.5 0");
    static const char UTF16[] = "\xff\xfe"
                                "0\0,\0"
                                "1\0\n\0"
                                "2\0,\0"
                                "0";
    assert_string_equal(bytes_in(UTF16, sizeof UTF16), "0 1 2 0");
    assert_has(bytes_of("0;1,200\n3;0\n"), "may be a fraction or thousands");
    assert_has(bytes_of("0,1,5\n3,0,6\n"), "must be square");
}

TEST(monitoring_counts_each_message_once)
{
    const char *text = fixture("monitoring.prof");
    assert_string_equal(bytes_of(text), "0 1224 564 0");
    assert_has(bytes_of(edited(text, "procs: 0,1", "procs: 0,1,2")), "rank 2 is missing");
    assert_has(bytes_of(edited(fixture("traffic.json"), ": 1,", ": 2,")), "it has format 2");
    assert_has(bytes_of(edited(fixture("traffic.json"), "[3,1", "[4,1")), "row 2 of \"flows\"");
}

static bool is_sound(const char *bytes)
{
    const struct machine *machine = machine_in(bytes);
    const struct traffic *traffic = traffic_in(bytes, strlen(bytes));
    bool sound = true;
    for (int i = 0; machine && i < machine->gpus * machine->gpus * METRIC_COUNT; i++) {
        int pair = i / METRIC_COUNT;
        double price =
            machine_price(machine, i % METRIC_COUNT, pair / machine->gpus, pair % machine->gpus);
        sound &= isfinite(price) && price >= 0;
    }
    for (int i = 0; traffic && i < traffic->flows.count; i++) {
        const struct flow *flow = &traffic->flows.items[i];
        sound &= MIN(flow->from, flow->to) >= 0 && MAX(flow->from, flow->to) < traffic->ranks &&
                 flow->bytes >= 0;
    }
    struct text text;
    struct qap qap;
    if (text_from_bytes(&arena, bytes, strlen(bytes), &text, &status) &&
        qap_read(&text, &qap, &status))
        sound &= qap.price[qap.items * qap.items - 1] >= 0;
    return sound;
}

TEST(damaged_files_are_refused_or_sound)
{
    static const char *const FILES[] = {
        "smi.txt",   "p2p.txt",   "nvbandwidth.txt", "rocm.txt",     "nccl.xml",
        "hwloc.xml", "bytes.csv", "monitoring.prof", "traffic.json", "three.dat"};
    static const char *const PIECES[] = {
        "\n", "\t",   ",",   ";",     "\"",     "0",      "-1",    "1e999", "99999999999", "NV",
        "X",  "GPU9", "N/A", "\033[", "<gpu/>", "</pci>", "Total", ".",     NULL};
    static const char SAVED[] = "{\"format\": 1, \"gpus\": 2, \"cards\": [{\"cores\": \"0-3\"}], "
                                "\"bandwidth\": [[0, 5], [6, 0]], \"links\": [[\"\", \"NV2\"]]}";
    for (long seed = 0; seed < rounds(2200); seed++) {
        uint64_t random = seed;
        int which = (int)(seed % (COUNT(FILES) + 1));
        char *text = mutated(&random, which < COUNT(FILES) ? fixture(FILES[which]) : SAVED, PIECES);
        assert_for_seed(seed, is_sound(text));
        free(text);
        arena_free(&arena);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nvidia_smi_gives_links_and_cores_even_with_fused_cells),
        cmocka_unit_test(measurements_are_put_in_bus_order_and_follow_their_arrow),
        cmocka_unit_test(rocm_smi_and_xml_give_links),
        cmocka_unit_test(a_ragged_matrix_is_refused_with_its_row),
        cmocka_unit_test(a_matrix_reads_the_same_however_it_was_saved),
        cmocka_unit_test(monitoring_counts_each_message_once),
        cmocka_unit_test(damaged_files_are_refused_or_sound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
