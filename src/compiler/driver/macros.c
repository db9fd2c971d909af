/* Expands macros in the parentheses of `#pragma yoke` lines, which `cc -E` leaves as they are. cc
 * lists the definitions in their order, and then preprocesses those lines as ordinary text. */
#include "compiler/driver/build.h"
#include "compiler/front/words.h"

/* Keeps a word outside the parentheses, such as `in`, from meeting a macro of that name. */
#define SHIELD "yoke_pragma_"

static const char *past_line(const char *line)
{
    const char *end = strchrnul(line, '\n');
    return end + (*end != '\0');
}

static void add_shielded(struct writer *out, const char *line)
{
    const char *end = strchrnul(line, '\n'), *text = SHIELD;
    int depth = 0;
    for (const char *at = line + strlen(YOKE_PRAGMA), *next; at < end; at = next) {
        next = past_token(at, end);
        depth += (*at == '(') - (*at == ')');
        text = TEXT(out, "%s%s%.*s", text, !depth && is_word_character(*at) ? SHIELD : "",
                    (int)(next - at), at);
    }
    PUSH(out->arena, out->lines, TEXT(out, "%s\n", text));
}

static const char *definitions_and_pragmas(struct arena *arena, const char *text)
{
    struct writer out = {.arena = arena};
    for (const char *line = text; *line; line = past_line(line)) {
        if (is_yoke_pragma(line))
            add_shielded(&out, line);
        else if (starts_with(line, "#define ") || starts_with(line, "#undef "))
            PUSH(arena, out.lines, arena_copy(arena, line, (size_t)(past_line(line) - line)));
    }
    return writer_text(&out);
}

static const char *output_of(struct build *build, struct command *command, const char *source)
{
    const char *path = scratch_file(build, ".i");
    command->errors = "/dev/null";
    command_add(command, "-w", "-E", "-x", "c", source, "-o", path, NULL);
    return run_cc(build, command) == 0 ? read_text(build, path, NULL) : NULL;
}

static void add_unshielded(struct writer *out, const char *line)
{
    char *text = arena_copy(out->arena, line, strcspn(line, "\n"));
    for (char *at = text; (at = strstr(at, SHIELD));)
        memmove(at, at + strlen(SHIELD), strlen(at + strlen(SHIELD)) + 1);
    PUSH(out->arena, out->lines, TEXT(out, YOKE_PRAGMA "%s\n", text));
}

/* If cc cannot do it, the lines stay as they are, and a macro in one is reported as undeclared. */
void expand_pragmas(struct build *build, struct survey *survey, struct command *preprocessor)
{
    command_add(preprocessor, "-dD", NULL);
    const char *defined = output_of(build, preprocessor, survey->source->word);
    const char *path = scratch_file(build, ".c"), *expanded = NULL;
    struct command second = host_program(build->arena);
    command_add(&second, "-undef", "-nostdinc", "-P", NULL);
    if (defined && write_text(path, definitions_and_pragmas(build->arena, defined)))
        expanded = output_of(build, &second, path);

    struct writer out = {.arena = build->arena};
    const char *copied = survey->text;
    for (const char *line = copied; *line; line = past_line(line)) {
        if (!is_yoke_pragma(line))
            continue;
        if (!expanded || !(expanded = strstr(expanded, SHIELD)))
            return;
        PUSH(out.arena, out.lines, arena_copy(out.arena, copied, (size_t)(line - copied)));
        add_unshielded(&out, expanded);
        expanded = past_line(expanded);
        copied = past_line(line);
    }
    PUSH(out.arena, out.lines, copied);
    survey->text = writer_text(&out);
    survey->length = strlen(survey->text);
}
