/* yoke-server: a program of its own, so that nothing else needs OpenSSL or libevent. */
#include "remote/commands/commands.h"
#include "remote/worker/work.h"

#include <stdlib.h>

int next_option(int count, char **words, const struct option *flags)
{
    return read_flag(words[0], count, words, "+:", flags);
}

int main(int argc, char **argv)
{
    const char *job = argc > 1 ? argv[1] : "";
    if (same_text(job, "worker"))
        work();
    int (*run)(int count, char **words) = same_text(job, "serve")    ? job_serve
                                          : same_text(job, "remote") ? job_remote
                                          : same_text(job, "top")    ? job_top
                                                                     : NULL;
    if (!run) {
        say("this program is run by 'yoke serve', 'yoke remote' and 'yoke top'");
        return EXIT_MISUSE;
    }
    int status = run(argc - 1, argv + 1);
    return fflush(stdout) == 0 || status ? status : EXIT_FAILURE;
}
