/* Puts calls into the user's preprocessed text. Each loop's own text stays, to run whenever the
 * launch declines. What is added is C89, and line markers keep the user's numbering. */
#include "compiler/analysis/shape.h"
#include "compiler/emit/emit.h"
#include "compiler/emit/handover.h"

static const char IF_LAST_PART[] = "if (yoke_part + 1 == yoke_parts.count) ";

struct splicer {
    struct writer out;
    const struct unit *unit;
    const char *text;
    size_t copied;
    const char *marker; /* of the directive in hand */
    int added;          /* the first line since the last copy or marker */
};

static void copy_to(struct splicer *splicer, size_t offset)
{
    struct writer *out = &splicer->out;
    PUSH(out->arena, out->lines,
         arena_copy(out->arena, splicer->text + splicer->copied, offset - splicer->copied));
    PUSH(out->arena, out->lines, "\n");
    splicer->copied = offset;
    splicer->added = out->lines.count;
}

/* Debuggers see all that was added as the directive's line. */
static void resume_at(struct splicer *splicer, struct spot spot)
{
    struct writer *out = &splicer->out;
    for (int i = splicer->added; i < out->lines.count; i++)
        out->lines.items[i] = TEXT(out, "%s\n%s", splicer->marker, out->lines.items[i]);
    put(out, "%s", spot.marker);
    splicer->added = out->lines.count;
    splicer->copied = spot.offset;
}

static void open_call(struct splicer *splicer, const struct site *site, int index)
{
    struct writer *out = &splicer->out;
    const struct kernel *kernel = site->kernel;
    put(out, "{");
    for (int d = 0; d < kernel->dimensions; d++)
        declare_bounds(out, &site->headers[d], d);
    for (int i = 0; i < site->results.count; i++)
        put(out, "%s yoke_result%d;", type_c_name(site->results.items[i].type), i);
    put(out, "union yoke_value yoke_arguments[%d], yoke_sums[%d];",
        kernel->arrays.count + site->shape->scalars.count + 1, kernel->sums.count + 1);
    put(out, "struct yoke_call yoke_call;");
    if (kernel->fatal)
        put(out, "long yoke_fatal = %ldL;", INT64_MAX);
    if (site->in_team)
        put(out, "struct yoke_parts yoke_parts; struct yoke_block yoke_block; long yoke_part;");
    put(out, "yoke_call.loop = yoke_loop_%016lx(%d);", splicer->unit->hash, index);
    put(out, "yoke_call.arguments = yoke_arguments; yoke_call.sums = yoke_sums;");
    put(out, "yoke_call.probed[0] = yoke_call.probed[1] = yoke_call.obstacle = yoke_call.has_rows "
             "= yoke_call.follow_up = 0; "
             "yoke_call.check = 0;");
    for (int d = 0; d < kernel->dimensions; d++)
        put(out, "yoke_call.counts[%d] = yoke_count%d;", d, d);
}

/* Runs, as written, the first iteration that would have ended the program. */
static void end_if_fatal(struct splicer *splicer, const struct site *site)
{
    struct writer *out = &splicer->out;
    if (!site->kernel->fatal)
        return;
    put(out, "if (yoke_fatal != %ldL) {", INT64_MAX);
    const char *rest = "yoke_fatal";
    for (int d = site->kernel->dimensions - 1; d >= 0; d--) {
        put(out, "%s", counter_at(out, site, d, TEXT(out, "(%s %% yoke_count%d)", rest, d)));
        rest = TEXT(out, "%s / yoke_count%d", rest, d);
    }
    put(out, "do {");
    resume_at(splicer, site->body);
    copy_to(splicer, site->body_end);
    put(out, "} while (0);");
    put(out, "__builtin_trap();");
    put(out, "}");
}

static void splice_launch(struct splicer *splicer, const struct site *site)
{
    struct writer *out = &splicer->out;
    pass_arguments(out, site);
    pass_sums(out, site->kernel);
    const char *threads = site->threads ? site->threads : "0";
    put(out, "if (yoke_launch(&yoke_call, (%s) ? (%s) : 1)) {",
        site->condition ? site->condition : "1", threads);
    take_results(out, site, "");
    end_if_fatal(splicer, site);
    finish_counters(out, site);
    put(out, "} else");
    resume_at(splicer, site->directive);
    if (site->region) {
        put(out, "#pragma omp parallel for%s", site->region_clauses);
        resume_at(splicer, site->after_directive);
    }
    copy_to(splicer, site->end.offset);
    follow_up(out, site, "");
}

static const char *identity_of(struct writer *out, const struct kernel *kernel)
{
    for (int i = 0; i < kernel->sums.count; i++)
        if (kernel->sums.items[i] != kernel->fatal)
            return TEXT(out, "&%s", kernel->sums.items[i]->source);
    return "0";
}

/* The program's OpenMP deals out parts in place of iterations, and so still does the private
 * copies, the reductions and the barrier. Part N of a static schedule holds the iterations that
 * the original would have given to the same thread. */
static void splice_parts(struct splicer *splicer, const struct site *site)
{
    struct writer *out = &splicer->out;
    put(out, "yoke_cut_parts(&yoke_parts, &yoke_call, %s);", site->chunk ? site->chunk : "0");
    if (site->level == LEVEL_ANYWHERE) {
        put(out, "if (yoke_parts.may_meet) {");
        pass_arguments(out, site);
        put(out, "yoke_meet(&yoke_parts, &yoke_call, %s);", identity_of(out, site->kernel));
        put(out, "}");
    }
    put(out, "#pragma omp for schedule(%s, 1)%s", site->dynamic ? "dynamic" : "static",
        site->team_clauses);
    put(out, "for (yoke_part = 0; yoke_part < yoke_parts.count; yoke_part++) {");
    pass_arguments(out, site);
    pass_sums(out, site->kernel);
    put(out, "if (yoke_run_part(&yoke_parts, &yoke_call, yoke_part)) {");
    take_results(out, site, IF_LAST_PART);
    end_if_fatal(splicer, site);
    put(out, "} else while (yoke_next_block(&yoke_parts, &yoke_call, &yoke_block)) {");
    for (int d = 0; d < site->kernel->dimensions; d++) {
        const char *type = type_c_name(site->headers[d].type), *counter = site->headers[d].counter;
        put(out, "long yoke_left%d = yoke_block.end[%d] - yoke_block.begin[%d];", d, d, d);
        put(out, "%s", counter_at(out, site, d, TEXT(out, "yoke_block.begin[%d]", d)));
        put(out, "for (; yoke_left%d > 0; yoke_left%d--, %s += (%s)%s) {", d, d, counter, type,
            same_text(site->headers[d].step, "1") ? (site->headers[d].step_is_negated ? "-1" : "1")
                                                  : TEXT(out, "yoke_step%d", d));
    }
    resume_at(splicer, site->body);
    copy_to(splicer, site->body_end);
    for (int d = 0; d <= site->kernel->dimensions; d++)
        put(out, "}");
    follow_up(out, site, IF_LAST_PART);
    finish_counters(out, site);
    put(out, "}");
}

static void write_prelude(struct splicer *splicer, const char *call_header)
{
    put(&splicer->out, "# 1 \"<yoke/call.h>\" 1 3");
    for (const char *line = call_header; *line; line += *line == '\n') {
        int length = (int)strcspn(line, "\n");
        put(&splicer->out, "%.*s", *line == '#' ? 0 : length, line);
        splicer->out.depth = 0;
        line += length;
    }
    put(&splicer->out,
        "struct yoke_loop *yoke_loop_%016lx(int index) __attribute__((visibility(\"hidden\")));",
        splicer->unit->hash);
}

const char *emit_host(const struct unit *unit, const char *text, size_t length,
                      const char *call_header)
{
    struct splicer splicer = {.out.arena = unit->arena, .unit = unit, .text = text};

    /* The first marker names the file, for debuggers; gcc may follow it with the directory. */
    size_t first_line = strcspn(text, "\n"), head = first_line;
    size_t second_line = text[head] ? strcspn(text + head + 1, "\n") : 0;
    if (second_line > 3 && starts_with(text + head + second_line - 2, "//\""))
        head += second_line + 1;
    copy_to(&splicer, head);
    write_prelude(&splicer, call_header);
    put(&splicer.out, "%.*s 2", (int)first_line, text);

    for (int i = 0; i < unit->sites.count; i++) {
        const struct site *site = unit->sites.items[i];
        if (site->region && site->region->dissolved &&
            site->region->directive.offset >= splicer.copied) {
            copy_to(&splicer, site->region->directive.offset);
            resume_at(&splicer, site->region->after_directive);
        }
        copy_to(&splicer, site->directive.offset);
        splicer.marker = site->directive.marker;
        open_call(&splicer, site, i);
        (site->in_team ? splice_parts : splice_launch)(&splicer, site);
        put(&splicer.out, "}");
        resume_at(&splicer, site->end);
    }
    copy_to(&splicer, length);
    return writer_text(&splicer.out);
}
