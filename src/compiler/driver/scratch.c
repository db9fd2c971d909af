/* The files that one run of the compiler passes to cc and gets back. */
#include "base/files.h"
#include "compiler/driver/build.h"
#include "compiler/driver/response.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

/* Half of what Linux allows a command and its environment, however small the stack's limit. */
enum { LONGEST_COMMAND_BYTES = 1 << 16 };

const char *scratch_file(struct build *build, const char *suffix)
{
    return arena_format(build->arena, "%s/%d-%d%s", build->scratch,
                        build->is_lifter ? build->lifters : 0, ++build->files, suffix);
}

const char *read_text(struct build *build, const char *path, size_t *length)
{
    size_t bytes = 0;
    char *contents = file_read(path, &bytes);
    const char *text = contents ? arena_copy(build->arena, contents, bytes) : NULL;
    free(contents);
    if (length)
        *length = bytes;
    return text;
}

bool write_text(const char *path, const char *text)
{
    bool written = file_write(path, text, strlen(text));
    if (!written)
        say("cannot write '%s': %s", path, strerror(errno));
    return written;
}

bool is_ordinary_file(const char *path)
{
    struct stat about;
    return stat(path, &about) == 0 && S_ISREG(about.st_mode);
}

pid_t start_cc(struct build *build, const struct command *command)
{
    size_t bytes = 0;
    for (int i = 0; i < command->words.count; i++)
        bytes += strlen(command->words.items[i]) + 1 + sizeof(char *);
    if (bytes <= LONGEST_COMMAND_BYTES || !build->options.from_response_file)
        return command_start(command);

    struct command brief = *command;
    brief.words = host_compiler(&build->options, 0).words;
    const char *path = scratch_file(build, ".rsp"),
               *text = response_join(build->arena, command->words.items + brief.words.count,
                                     command->words.count - brief.words.count);
    command_add(&brief, arena_format(build->arena, "@%s", path), NULL);
    return write_text(path, text) ? command_start(&brief) : -1;
}

int run_cc(struct build *build, const struct command *command)
{
    return process_wait(start_cc(build, command));
}
