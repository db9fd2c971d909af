#include "common/progress.h"

#include "base/clock.h"

#include <stdio.h>
#include <unistd.h>

static const double TERMINAL_PERIOD_S = 0.2, LOG_PERIOD_S = 5;
static const char CLEAR_LINE[] = "\r\033[K";

struct progress progress_start(const char *job)
{
    double now_s = clock_seconds();
    bool on_terminal = isatty(STDERR_FILENO);
    return (struct progress){job, now_s, now_s + 1, on_terminal, false};
}

void progress_show(struct progress *progress, double done)
{
    double now_s = clock_seconds(), spent_s = now_s - progress->start_s;
    if (now_s < progress->next_s || !(done > 0))
        return;
    dprintf(STDERR_FILENO, "%syoke: %s: %.0f%% in %.0f s, about %.0f s to go%s",
            progress->on_terminal ? CLEAR_LINE : "", progress->job, 100 * done, spent_s,
            spent_s * (1 - done) / done, progress->on_terminal ? "" : "\n");
    progress->shown = true;
    /* A log of a run that takes days stays short. */
    progress->next_s =
        now_s + (progress->on_terminal ? TERMINAL_PERIOD_S : LOG_PERIOD_S + spent_s / 10);
}

void progress_end(struct progress *progress)
{
    if (progress->shown && progress->on_terminal)
        dprintf(STDERR_FILENO, "%s", CLEAR_LINE);
    progress->shown = false;
}
