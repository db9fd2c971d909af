#include "runtime/admission.h"

#include "base/common.h"
#include "runtime/cluster.h"
#include "runtime/protocol.h"
#include "runtime/record.h"
#include "runtime/registry.h"
#include "runtime/runtime.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>
#include <yoke/needs.h>

/* Ranks of different releases exchange it, so its layout never changes. */
struct papers {
    uint64_t runtime, loops;
    char host[64];
    char lacks[176]; /* instructions, each after a space */
};

/* Raise the version when a message changes its meaning, or a greeting its size. */
enum { PROTOCOL_VERSION = 2, MOST_NAMED = 8 };

static atomic_ulong needed;

EXPORT void yoke_need_instructions(unsigned long mask)
{
    atomic_fetch_or(&needed, mask);
}

#ifdef __aarch64__
#define INSTRUCTION(name, macro, word, bit) {name, getauxval(word) >> (bit) & 1},
#else
#define INSTRUCTION(name, macro, word, bit) {name, __builtin_cpu_supports(name)},
#endif

static void list_lacking(char *list, size_t bytes)
{
#ifndef __aarch64__
    __builtin_cpu_init();
#endif
    const struct {
        const char *name;
        bool present;
    } instructions[] = {YOKE_INSTRUCTIONS(INSTRUCTION)};
    for (int i = 0; i < COUNT(instructions); i++)
        if ((atomic_load(&needed) >> i & 1) && !instructions[i].present)
            snprintf(list + strlen(list), bytes - strlen(list), " %s", instructions[i].name);
}

/* Structs travel as they are, so runtimes must agree on them. */
static uint64_t runtime_stamp(void)
{
    const size_t traits[] = {YOKE_LOOP_ABI,
                             YOKE_TRANSPORT_ABI,
                             PROTOCOL_VERSION,
                             sizeof(struct request),
                             sizeof(struct reply),
                             sizeof(struct device_record),
                             sizeof(struct share_record)};
    uint64_t stamp = 0;
    for (int i = 0; i < COUNT(traits); i++) {
        stamp ^= traits[i];
        stamp = next_random(&stamp);
    }
    return stamp;
}

static struct papers own_papers(void)
{
    struct papers papers = {.runtime = runtime_stamp()};
    gethostname(papers.host, sizeof papers.host - 1);
    list_lacking(papers.lacks, sizeof papers.lacks);
    const struct entry *entry;
    for (int number = 1; (entry = registry_entry(number)); number++)
        papers.loops += entry->hash;
    return papers;
}

/* Returns whether there was anything to say. */
static bool remark_on(const struct papers *papers, int rank, const struct papers *first)
{
    if (papers->runtime != first->runtime)
        say("%s (rank %d) runs a build by another version of yoke; 'yoke run --hostfile' ships one "
            "build to all",
            papers->host, rank);
    else if (*papers->lacks)
        say("%s (rank %d) lacks instructions that the program was built to use:%s; build it "
            "without -march, and each host picks its own kernels",
            papers->host, rank, papers->lacks);
    else if (papers->loops != first->loops)
        say("warning: %s (rank %d) runs another build of the program, so it gets only the loops "
            "that are the same; 'yoke run --hostfile' ships one build to all",
            papers->host, rank);
    else
        return false;
    return true;
}

bool admit_ranks(const struct yoke_transport *transport, int size)
{
    struct scratch memory = {0};
    struct papers own = own_papers(),
                  *all = (struct papers *)cluster_reserve(&memory, (size_t)size * sizeof own);
    transport->gather(&own, all, sizeof own);
    bool admitted = true;
    for (int rank = 0, named = 0; rank < size; rank++) {
        bool fit = all[rank].runtime == all[0].runtime && !*all[rank].lacks;
        if (runtime.rank == 0 && (named < MOST_NAMED || (admitted && !fit)))
            named += remark_on(&all[rank], rank, all);
        admitted &= fit;
    }
    free(memory.bytes);
    return admitted;
}
