/* `yoke serve` */
#include "remote/broker/serve.h"

#include "remote/broker/tenants.h"
#include "remote/commands/commands.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct option FLAGS[] = {
    {"listen", required_argument, NULL, 'l'},     {"socket-mode", required_argument, NULL, 'o'},
    {"metrics", required_argument, NULL, 'e'},    {"watchdog", required_argument, NULL, 'g'},
    {"drain", required_argument, NULL, 'd'},      {"tenants", required_argument, NULL, 't'},
    {"add-tenant", required_argument, NULL, 'a'}, {"weight", required_argument, NULL, 'W'},
    {"memory", required_argument, NULL, 'M'},     {"priority", required_argument, NULL, 'P'},
    {"clients", required_argument, NULL, 'C'},    {0},
};

struct wishes {
    struct serving serving;
    struct terms terms;
    const char *serving_flag, *terms_flag; /* the last of each kind */
};

static bool read_seconds(double *seconds, double least, const char *flag,
                         struct yoke_status *status)
{
    char *end;
    *seconds = strtod(optarg, &end);
    return (end > optarg && !*end && *seconds >= least && *seconds <= 1e9) ||
           status_fail(status, "--%s cannot be '%s'; use a number of seconds, at least %g", flag,
                       optarg, least);
}

static bool read_mode(mode_t *mode, struct yoke_status *status)
{
    char *end;
    long bits = strtol(optarg, &end, 8);
    *mode = (mode_t)bits;
    return (!*end && bits > 0 && bits <= 0777) ||
           status_fail(status, "--socket-mode cannot be '%s'; use octal, such as 660", optarg);
}

static bool read_metrics(struct address *address, struct yoke_status *status)
{
    char text[ADDRESS_BYTES + 1];
    snprintf(text, sizeof text, "%s%s", starts_with(optarg, "tcp:") ? "" : "tcp:", optarg);
    return address_read(address, text, status);
}

static bool take_serving_flag(struct serving *serving, const struct option *flag,
                              struct yoke_status *status)
{
    switch (flag->val) {
    case 'l':
        if (serving->address_count == MOST_SERVERS)
            return status_fail(status, "a server listens on at most %d addresses", MOST_SERVERS);
        return address_read(&serving->addresses[serving->address_count++], optarg, status);
    case 'o':
        return read_mode(&serving->socket_mode, status);
    case 'e':
        return read_metrics(&serving->metrics, status);
    case 'g':
        return read_seconds(&serving->watchdog_s, 0.1, flag->name, status);
    default:
        return read_seconds(&serving->drain_s, 0, flag->name, status);
    }
}

static bool take_flag(struct wishes *wishes, int letter, struct yoke_status *status)
{
    const struct option *flag = FLAGS;
    while (flag->val != letter)
        flag++;
    if (letter == 't') {
        wishes->serving.tenants_file = optarg;
        return true;
    }
    if (letter == 'a')
        return key_set_tenant(&wishes->terms.key, optarg, status);
    if (strchr("WMPC", letter)) {
        wishes->terms_flag = flag->name;
        return terms_set(&wishes->terms, flag->name, optarg, status);
    }
    wishes->serving_flag = flag->name;
    return take_serving_flag(&wishes->serving, flag, status);
}

static bool check(struct wishes *wishes, struct yoke_status *status)
{
    struct serving *serving = &wishes->serving;
    if (*wishes->terms.key.tenant) {
        if (wishes->serving_flag)
            return status_fail(status, "--add-tenant starts no server, so it does not take --%s",
                               wishes->serving_flag);
        return serving->tenants_file || status_fail(status, "--add-tenant needs --tenants FILE");
    }
    if (wishes->terms_flag)
        return status_fail(status, "--%s goes with --add-tenant NAME", wishes->terms_flag);
    for (int i = 0; i < serving->address_count; i++)
        if (!serving->addresses[i].is_local && !serving->tenants_file)
            return status_fail(status, "TCP needs --tenants FILE, which 'yoke serve --add-tenant "
                                       "NAME --tenants FILE' creates");
    return serving->address_count ||
           (serving->address_count = addresses_read(serving->addresses, NULL, status));
}

static int add_tenant(const char *path, struct terms *terms)
{
    struct yoke_status status;
    struct stat output;
    /* The shell has made the key file with the usual permissions. */
    if (fstat(STDOUT_FILENO, &output) == 0 && S_ISREG(output.st_mode) && !output.st_size)
        fchmod(STDOUT_FILENO, 0600);
    return roster_add(path, terms, stdout, &status) ? EXIT_SUCCESS : report_failure(&status);
}

int job_serve(int count, char **words)
{
    struct wishes wishes = {.serving = {.socket_mode = 0600, .watchdog_s = 60, .drain_s = 30},
                            .terms = usual_terms()};
    struct yoke_status status;
    for (int flag; (flag = next_option(count, words, FLAGS)) != -1;) {
        if (flag == FLAG_MISUSE)
            return EXIT_MISUSE;
        if (!take_flag(&wishes, flag, &status))
            return report_misuse(&status);
    }
    if (optind < count) {
        say("serve does not take '%s'; see 'yoke serve --help'", words[optind]);
        return EXIT_MISUSE;
    }
    if (!check(&wishes, &status))
        return report_misuse(&status);
    if (*wishes.terms.key.tenant)
        return add_tenant(wishes.serving.tenants_file, &wishes.terms);
    return serve(&wishes.serving, &status) ? EXIT_SUCCESS : report_failure(&status);
}
