/* yoke-server: a program of its own, so that nothing else needs OpenSSL or libevent. */
#include "remote/commands/commands.h"
#include "remote/worker/work.h"

#include <stdlib.h>

int next_option(int count, char **words, const struct option *flags)
{
    opterr = 0;
    const char *word = optind < count ? words[optind] : "";
    int flag = getopt_long(count, words, "+:", flags, NULL);
    if (flag == ':')
        say("%s needs a value; see 'yoke %s --help'", word, words[0]);
    else if (flag == '?')
        say("%s does not take '%s'; see 'yoke %s --help'", words[0], word, words[0]);
    return flag == ':' ? FLAG_MISUSE : flag;
}

int misuse(const struct yoke_status *status)
{
    say("%s", status->message);
    return EXIT_MISUSE;
}

int failure(const struct yoke_status *status)
{
    say("%s", status->message);
    return EXIT_FAILURE;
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
