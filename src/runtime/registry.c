#include "runtime/registry.h"

#include "backends/cpu/cpu.h"
#include "base/common.h"
#include "runtime/runtime.h"

#include <pthread.h>
#include <stdlib.h>

/* A thread that ends leaves its notebook for the next one. */
struct notebook {
    struct notebook *next;
    bool taken;
    struct notes **pages; /* by loop number */
    int page_count;
};

/* Until a launch has been timed. It errs low, so that nothing is started on a guess. */
static const double GUESSED_UNIT_S = 1e-10;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct entry **entries;
static int entry_count;
static struct notebook *notebooks;
static pthread_key_t notebook_key;
static _Thread_local struct notebook *own_notebook;

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

static void drop_lock(void)
{
    pthread_mutex_unlock(&lock);
}

static void leave_notebook(void *notebook)
{
    take_lock();
    ((struct notebook *)notebook)->taken = false;
    own_notebook = NULL;
    drop_lock();
}

static void prepare_threads(void)
{
    pthread_key_create(&notebook_key, leave_notebook);
    pthread_atfork(take_lock, drop_lock, drop_lock);
}

static void add_entry(struct yoke_loop *loop)
{
    struct entry **grown =
        (struct entry **)realloc((void *)entries, ((size_t)entry_count + 1) * sizeof(void *));
    entries = grown ? grown : entries;
    struct entry *entry = calloc(1, sizeof *entry);
    if (!grown || !entry || !(entry->file = strdup(loop->file))) {
        free(entry);
        return;
    }
    entry->loop = loop;
    entry->hash = loop->hash;
    entry->line = loop->line;
    entries[entry_count++] = entry;
    entry->is_mobile = loop->flags & YOKE_LOOP_ANYWHERE;
    loop->number = entry->number = entry_count;
}

EXPORT void yoke_register(int abi, struct yoke_loop *loops, int count)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare_threads);
    runtime_initialise();
    take_lock();
    for (int i = 0; i < count && abi == YOKE_LOOP_ABI; i++)
        add_entry(&loops[i]);
    drop_lock();
}

EXPORT void yoke_unregister(struct yoke_loop *loops, int count)
{
    take_lock();
    for (int i = 0; i < count; i++)
        if (loops[i].number)
            entries[loops[i].number - 1]->loop = NULL;
    drop_lock();
}

static struct notebook *take_notebook(void)
{
    struct notebook *notebook = notebooks;
    while (notebook && notebook->taken)
        notebook = notebook->next;
    if (!notebook && (notebook = calloc(1, sizeof *notebook))) {
        notebook->next = notebooks;
        notebooks = notebook;
    }
    if (notebook) {
        notebook->taken = true;
        pthread_setspecific(notebook_key, notebook);
    }
    return notebook;
}

static struct notes *open_page(const struct yoke_loop *loop)
{
    struct notebook *notebook = own_notebook = own_notebook ? own_notebook : take_notebook();
    if (!notebook)
        return NULL;
    if (notebook->page_count <= entry_count) {
        struct notes **pages = (struct notes **)realloc((void *)notebook->pages,
                                                        ((size_t)entry_count + 1) * sizeof(void *));
        if (!pages)
            return NULL;
        for (notebook->pages = pages; notebook->page_count <= entry_count;)
            pages[notebook->page_count++] = NULL;
    }
    struct notes **page = &notebook->pages[loop->number];
    if (!*page && (*page = calloc(1, sizeof **page))) {
        (*page)->kernel = &loop->cpu[cpu_choose(loop, runtime.settings.isa_cap)];
        (*page)->unit_s = GUESSED_UNIT_S;
        (*page)->excluded =
            !selection_picks(&runtime.settings.loops, loop->file, loop->line, &(uint64_t){0});
    }
    return *page;
}

/* An executable has already stopped on a bad setting; a library in another's program cannot. */
struct notes *notes_for(const struct yoke_loop *loop)
{
    static atomic_bool complained;
    const struct notebook *notebook = own_notebook;
    if (notebook && loop->number < notebook->page_count && notebook->pages[loop->number])
        return notebook->pages[loop->number];
    if (runtime.broken && !atomic_exchange(&complained, true))
        say("%s; loops run as written", runtime.complaint.message);
    if (runtime.broken || !loop->number)
        return NULL;
    take_lock();
    struct notes *notes = open_page(loop);
    drop_lock();
    return notes;
}

struct notes *notes_if_any(int number)
{
    return own_notebook && number < own_notebook->page_count ? own_notebook->pages[number] : NULL;
}

struct entry *registry_entry(int number)
{
    take_lock();
    struct entry *entry = number <= entry_count ? entries[number - 1] : NULL;
    drop_lock();
    return entry;
}

const struct yoke_loop *registry_find(uint64_t hash)
{
    const struct yoke_loop *loop = NULL;
    take_lock();
    for (int i = 0; i < entry_count && !loop; i++)
        loop = entries[i]->hash == hash ? entries[i]->loop : NULL;
    drop_lock();
    return loop;
}

const struct entry *registry_find_entry(uint64_t hash)
{
    const struct entry *entry;
    for (int number = 1; (entry = registry_entry(number)) && entry->hash != hash;)
        number++;
    return entry;
}

struct notes registry_totals(int number)
{
    struct notes totals = {0};
    take_lock();
    for (const struct notebook *notebook = notebooks; notebook; notebook = notebook->next) {
        const struct notes *notes = number < notebook->page_count ? notebook->pages[number] : NULL;
        if (!notes)
            continue;
        totals.launches += notes->launches;
        totals.declined += notes->declined;
        totals.seconds += notes->seconds;
        totals.errors += notes->errors;
        totals.predictions += notes->predictions;
        totals.predictor = notes->predictor ? notes->predictor : totals.predictor;
        totals.cpu.iterations += notes->cpu.iterations;
        totals.cpu.busy_s += notes->cpu.busy_s;
        if (*notes->why_declined)
            memcpy(totals.why_declined, notes->why_declined, sizeof totals.why_declined);
    }
    drop_lock();
    return totals;
}
