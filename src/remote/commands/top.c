/* `yoke top` */
#include "remote/commands/commands.h"

#include <ctype.h>
#include <jansson.h>
#include <stdlib.h>
#include <unistd.h>

static double number(const json_t *row, const char *field)
{
    return json_number_value(json_object_get(row, field));
}

/* The text comes from the network, so it must not steer the terminal. */
static void print_text(const json_t *row, const char *field, int width)
{
    const char *text = json_string_value(json_object_get(row, field));
    for (; text && *text; text++, width--)
        putchar(isprint((unsigned char)*text) ? *text : '?');
    printf("%*s", MAX(width, 0), "");
}

static void print_use(const json_t *row, const char *limit)
{
    printf(" %7.0f %5.1f%% %10.1f %10.1f", number(row, "clients"), 100 * number(row, "busy"),
           number(row, "busy_s"), number(row, "used_bytes") / 0x1p20);
    if (json_is_number(json_object_get(row, limit)))
        printf(" %10.1f\n", number(row, limit) / 0x1p20);
    else
        printf(" %10s\n", "-");
}

static void print_tables(const json_t *root)
{
    const char *const HEADING = "%-40s clients   busy      GPU s   used MiB %10s\n";
    size_t i;
    const json_t *row;
    printf(HEADING, "GPU", "of MiB");
    json_array_foreach(json_object_get(root, "gpus"), i, row)
    {
        printf("%-3.0f", number(row, "gpu"));
        print_text(row, "name", 37);
        print_use(row, "memory_bytes");
    }
    putchar('\n');
    printf(HEADING, "tenant                   weight priority", "quota MiB");
    json_array_foreach(json_object_get(root, "tenants"), i, row)
    {
        print_text(row, "tenant", 23);
        printf(" %7g ", number(row, "weight"));
        print_text(row, "priority", 8);
        print_use(row, "quota_bytes");
    }
    printf("\n%.0f refused, %.0f ended by the watchdog, %.0f crashed\n", number(root, "refusals"),
           number(root, "watchdog_kills"), number(root, "crashes"));
}

static int show(const struct caller *caller, bool as_json, bool clears)
{
    struct yoke_status status;
    char *text = caller_ask(caller, 0, &status);
    if (!text)
        return report_failure(&status);
    json_t *root = json_loads(text, 0, NULL);
    free(text);
    if (!root) {
        say("the figures from %s are not JSON", caller->addresses->text);
        return EXIT_FAILURE;
    }
    if (as_json) {
        json_dumpf(root, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(12));
        putchar('\n');
    } else {
        fputs(clears ? "\033[H\033[J" : "", stdout);
        print_tables(root);
    }
    json_decref(root);
    return EXIT_SUCCESS;
}

int job_top(int count, char **words)
{
    static const struct option FLAGS[] = {
        CALLER_FLAGS, {"json", no_argument, NULL, 'j'}, {"once", no_argument, NULL, 'o'}, {0}};
    struct caller caller = {0};
    bool as_json = false, repeats = isatty(STDOUT_FILENO);
    for (int flag; (flag = next_option(count, words, FLAGS)) != -1;) {
        if (flag == FLAG_MISUSE)
            return EXIT_MISUSE;
        as_json |= flag == 'j';
        repeats &= caller_take_flag(&caller, flag);
    }
    if (optind < count || (caller.servers && strchr(caller.servers, ','))) {
        say("top shows one server, given as --server ADDRESS; see 'yoke top --help'");
        return EXIT_MISUSE;
    }
    int status = caller_prepare(&caller);
    while (!status && !(status = show(&caller, as_json, repeats)) && repeats) {
        fflush(stdout);
        sleep(1);
    }
    return status;
}
