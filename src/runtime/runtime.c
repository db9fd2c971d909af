#include "runtime/runtime.h"

#include "base/clock.h"
#include "base/common.h"
#include "base/cores.h"
#include "runtime/check.h"
#include "runtime/cluster.h"
#include "runtime/drivers.h"
#include "runtime/guest.h"
#include "runtime/launcher.h"
#include "runtime/models.h"
#include "runtime/ranks.h"
#include "runtime/report.h"
#include "runtime/watch.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct runtime runtime;

/* `yoke cc` defines it when it links. */
extern const char yoke_plugin_folder[] __attribute__((weak, visibility("hidden")));

static atomic_bool owned;
static pid_t own_process;

bool runtime_try_own(void)
{
    return !atomic_exchange(&owned, true);
}

void runtime_disown(void)
{
    atomic_store(&owned, false);
}

static bool any_gpu_worked(const struct record *record)
{
    for (int i = 0; i < record->share_count; i++)
        if (record->shares[i].device != CPU_DEVICE && record->shares[i].iterations)
            return true;
    return false;
}

/* Only at exit is every library known. */
static void warn_of_unused_selection(void)
{
    uint64_t named = 0;
    const struct entry *entry;
    for (int number = 1; (entry = registry_entry(number)); number++)
        selection_picks(&runtime.settings.loops, entry->file, entry->line, &named);
    selection_warn_of_unused(&runtime.settings.loops, named);
}

/* It was registered first, so the program's own exit handlers have run. */
static void finish(int status, void *unused)
{
    (void)unused;
    if (getpid() != own_process || runtime.broken || atomic_exchange(&runtime.detached, true))
        return;

    /* A signal handler or another thread has called exit in the middle of a launch. */
    if (ranks_are_lent() || !runtime_try_own()) {
        fflush(NULL);
        cluster_abort(status);
        return;
    }
    drivers_close();
    struct record record = {0};
    if (runtime.recording)
        record_own(&record);
    ranks_stop(&record);
    models_keep();
    bool reported = !runtime.recording || report_run(&record);
    bool lacks_gpu = runtime.settings.require_gpu && !any_gpu_worked(&record);
    if (lacks_gpu)
        say("YOKE_REQUIRE is 'gpu', but no GPU did any work; 'yoke devices' and 'yoke explain' may "
            "tell why");
    bool differed = runtime.settings.check && !check_conclude();
    warn_of_unused_selection();
    record_free(&record);
    cluster_leave();
    if (status == 0 && (lacks_gpu || differed || !reported))
        exit(EXIT_FAILURE); /* glibc carries on with the remaining handlers */
}

static void detach_child(void)
{
    atomic_store(&runtime.detached, true);
}

static void initialise_once(void)
{
    struct settings *settings = &runtime.settings;
    runtime.broken = !settings_read(settings, environ, &runtime.complaint);
    if (!*settings->plugin_folder && yoke_plugin_folder)
        snprintf(settings->plugin_folder, sizeof settings->plugin_folder, "%s", yoke_plugin_folder);
    runtime.tracing = *settings->report || *settings->trace;
    runtime.recording =
        runtime.tracing || settings->summary || settings->require_gpu || settings->check;
    runtime.random = settings->split_seed;
    runtime.quota = cores_quota();
    runtime.start_s = clock_seconds();
    own_process = getpid();
    watch_decide();
    pthread_atfork(NULL, NULL, detach_child);
    on_exit(finish, NULL);
}

void runtime_initialise(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, initialise_once);
}

/* Only rank 0 complains and fails, or the launcher might end it before it had said why. */
EXPORT void yoke_start_program(void)
{
    runtime_initialise();
    bool speaks = launcher_rank() == 0;
    if (speaks)
        settings_warn_of_strangers(environ);
    if (runtime.broken || !report_check_path(speaks)) {
        if (speaks)
            say("%s", runtime.complaint.message);
        _exit(speaks ? EXIT_MISUSE : 0);
    }
    cluster_join();
    watch_decide();

    /* These belong to this run, not to the programs that it starts. */
    unsetenv("YOKE_REPORT");
    unsetenv("YOKE_TRACE");
    unsetenv("YOKE_SUMMARY");
    unsetenv("YOKE_REQUIRE");
    unsetenv("YOKE_JOURNAL");
    runtime.start_s = clock_seconds();
}
