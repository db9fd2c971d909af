/* Analyses the loops while cc compiles. That takes a process of its own, since the text may not be
 * C at all, and nothing that it does to libclang may cost the user cc's answer. */
#include "compiler/driver/build.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/* A byte from `gate` says that cc has made the objects; its end, that cc has failed. */
static int lift_behind(struct build *build, survey_list surveys, const char *const *objects,
                       int gate)
{
    for (int i = 0; i < surveys.count; i++) {
        survey_read(build, &surveys.items[i]);
        survey_loops(build, &surveys.items[i]);
    }
    struct lifting *first = lift_start(build, &surveys.items[0]);
    bool lifted = !process_interruption() && read(gate, &(char){0}, 1) == 1;
    if (!lifted)
        lift_abandon(first);
    for (int i = 0; i < surveys.count && lifted; i++)
        lifted = lift_finish(i ? lift_start(build, &surveys.items[i]) : first, objects[i]);
    if (process_interruption())
        return SIGNALLED + process_interruption();
    return lifted ? 0 : EXIT_FAILURE;
}

/* An interrupted build's objects may be unlifted, and make would take them for finished. */
static int settle(int lifter_status, const char *const *objects, int count)
{
    int signal_number = lifter_status - SIGNALLED;
    if (signal_number == SIGINT || signal_number == SIGTERM || signal_number == SIGHUP) {
        for (int i = 0; i < count; i++)
            if (is_ordinary_file(objects[i]))
                unlink(objects[i]);
    } else if (signal_number > 0) {
        say("warning: loops stay as written, since lifting ended with signal %d (%s)",
            signal_number, strsignal(signal_number));
        return 0;
    }
    return lifter_status;
}

int compile_and_lift(struct build *build, const struct command *cc, survey_list surveys,
                     const char *const *objects)
{
    pid_t compiler = start_cc(build, cc);
    if (compiler < 0 || !surveys.count)
        return process_wait(compiler);
    int gate[2];
    build->lifters++;
    pid_t lifter = pipe2(gate, O_CLOEXEC) == 0 ? fork() : -1;
    if (lifter < 0) {
        say("warning: loops stay as written, since no process can start: %s", strerror(errno));
        return process_wait(compiler);
    }
    if (lifter == 0) {
        build->is_lifter = true;
        close(gate[1]);
        _exit(lift_behind(build, surveys, objects, gate[0]));
    }
    int status = process_wait(compiler);
    if (status == 0 && write(gate[1], "", 1) != 1)
        status = EXIT_FAILURE;
    close(gate[1]);
    int lifter_status = process_wait(lifter);
    close(gate[0]);
    return status ? status : settle(lifter_status, objects, surveys.count);
}
